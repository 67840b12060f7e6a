// The materials that every system starts with. The figures are from the Trial game engine, by
// Yukari Hafner and Janne Pakarinen; they are game tuning, not measurements. A save names these by
// index, and holds their values only if one was changed: add only at the end.
#include <orrery/material.h>

#include "core/surface.h"

enum {
    METAL = DEFAULT_MATERIAL + 1,
    LUBRICATED_METAL,
    DIRT,
    WOOD,
    SLIME,
    GLASS,
    CONCRETE,
    ICE,
    RUBBER,
    TIRE,
    VELCRO,
    WET_RUBBER,
};

#define VALUES(at_rest, sliding, restitution)                                                      \
    {                                                                                              \
        at_rest, sliding, restitution, INHERITED, INHERITED                                        \
    }
#define ANY ORR_COMBINE_NO_PREFERENCE

static const material materials[] = {
    [DEFAULT_MATERIAL] = {"default", {0.6, 0.6, 0, 0, 0}, ANY, ANY},
    [METAL] = {"metal", VALUES(0.8, 0.8, 0.25), ANY, ANY},
    [LUBRICATED_METAL] = {"lubricated-metal", VALUES(0.1, 0.1, 0.15), ANY, ANY},
    [DIRT] = {"dirt", VALUES(0.8, 0.8, 0.01), ANY, ANY},
    [WOOD] = {"wood", VALUES(0.8, 0.8, 0.1), ANY, ANY},
    [SLIME] = {"slime", VALUES(0.9, 0.9, 0.1), ANY, ANY},
    [GLASS] = {"glass", VALUES(0.5, 0.5, 0.2), ANY, ANY},
    [CONCRETE] = {"concrete", VALUES(0.8, 0.8, 0.2), ANY, ANY},
    [ICE] = {"ice", VALUES(0.1, 0.1, 0.1), ANY, ANY},
    [RUBBER] = {"rubber", VALUES(0.8, 0.8, 0.2), ANY, ANY},
    [TIRE] = {"tire", VALUES(1.0, 1.0, 0.2), ANY, ANY},
    [VELCRO] = {"velcro", VALUES(6.0, 4.0, 0.0), ORR_COMBINE_MAXIMUM, ANY},
    [WET_RUBBER] = {"wet-rubber", VALUES(INHERITED, INHERITED, INHERITED), ANY, ANY},
};

static const material_pair pairs[] = {
    {{WOOD, WOOD}, VALUES(0.5, 0.5, 0.3)},
    {{WOOD, CONCRETE}, VALUES(0.5, 0.4, 0.5)},
    {{WOOD, ICE}, VALUES(0.2, 0.1, 0.3)},
    {{ICE, ICE}, VALUES(0.1, 0.03, 0.4)},
    {{GLASS, ICE}, VALUES(0.1, 0.03, 0.4)},
    {{GLASS, GLASS}, VALUES(0.95, 0.4, 0.4)},
    {{METAL, METAL}, VALUES(0.6, 0.4, 0.4)},
    {{LUBRICATED_METAL, METAL}, VALUES(0.1, 0.05, 0.4)},
    {{RUBBER, CONCRETE}, VALUES(1.0, 0.8, 0.9)},
    {{WET_RUBBER, CONCRETE}, VALUES(0.7, 0.5, 0.85)},
    {{TIRE, CONCRETE}, VALUES(1.5, 1.0, 0.8)},
    {{VELCRO, VELCRO}, VALUES(6.0, 4.0, 0.0)},
};

const material_view material_library = {materials, pairs, sizeof materials / sizeof *materials,
                                        sizeof pairs / sizeof *pairs};
