// Materials: named surfaces, and what happens where two of them meet.
//
// Each system starts with a library of them, and with "default", which is what a shape is made of
// when it names none. A value comes from the shape if it gives one, else from its material, else
// from the default. Where two shapes touch, an explicit pair of their materials wins, unless either
// shape gives that value itself. Otherwise the two values are combined.
#ifndef ORRERY_MATERIAL_H
#define ORRERY_MATERIAL_H

#include <orrery/base.h>

/// Of two materials that ask for different ways, the one that comes first here wins. If neither
/// asks, it is the average.
typedef enum orr_combine {
    ORR_COMBINE_UNCHANGED = 0, ///< Only in a definition that is being set.
    ORR_COMBINE_AVERAGE = 1,
    ORR_COMBINE_MINIMUM = 2,
    ORR_COMBINE_MAXIMUM = 3,
    ORR_COMBINE_MULTIPLY = 4,
    ORR_COMBINE_NO_PREFERENCE = 5,
} orr_combine;

/// The numbers mean what they do in `orr_shape_def`.
typedef struct orr_material_def {
    size_t size;
    /// From 1 to 63 bytes.
    const char *name;
    /// Null for one material. Otherwise this is the explicit pair of the two, in either order.
    const char *with;
    double friction, static_friction, restitution, rolling_friction, spinning_friction;
    /// The first serves all four kinds of friction. A pair has neither.
    orr_combine friction_combine, restitution_combine;
} orr_material_def;

static inline orr_material_def orr_default_material(const char *name)
{
    orr_material_def def = {sizeof def,
                            name,
                            NULL,
                            ORR_AUTO,
                            ORR_AUTO,
                            ORR_AUTO,
                            ORR_AUTO,
                            ORR_AUTO,
                            ORR_COMBINE_UNCHANGED,
                            ORR_COMBINE_UNCHANGED};
    return def;
}

/// Adds or changes a material or a pair, for the shapes that are there already too, and wakes every
/// body. Values that are ORR_AUTO stay as they are, but that `friction` alone sets both frictions.
/// A pair's materials must exist. A system holds up to 256 materials and 1,024 pairs.
ORR_API orr_status orr_material_set(orr_system *system, const orr_material_def *def);

/// Fills in the values of `def->name`, or those that hold where it meets `def->with`, whether or
/// not the two have an explicit pair.
ORR_API orr_status orr_material_get(orr_system *system, orr_material_def *def);

/// Lists the materials and then the explicit pairs: fills in the one at `index`, or returns false
/// past the last. `def` comes from `orr_default_material`; its names last until the next set.
ORR_API bool orr_system_material(const orr_system *system, size_t index, orr_material_def *def);

#endif
