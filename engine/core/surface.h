// How surfaces rub and bounce: a system's materials, a shape's surface, and two that meet.
#ifndef ORRERY_CORE_SURFACE_H
#define ORRERY_CORE_SURFACE_H

#include <orrery/body.h>

#include "base/archive.h"
#include "base/memory.h"

/// Far above any real material, and low enough that friction limits stay finite.
#define MAX_FRICTION 100.0

enum {
    STATIC_FRICTION,
    DYNAMIC_FRICTION,
    RESTITUTION,
    ROLLING_FRICTION,
    SPINNING_FRICTION,
    SURFACE_VALUE_COUNT,
};

/// A value that is left to the material, the default or the combination.
#define INHERITED (-1.0)

/// As a shape's static friction: nothing rubs on it, whatever the other surface says.
#define NO_GRIP (-2.0F)

enum {
    DEFAULT_MATERIAL = 0,
    MAX_MATERIAL_NAME_BYTES = 63,
    MAX_MATERIALS = 256,
    MAX_MATERIAL_PAIRS = 1024,
};

typedef struct material {
    char name[MAX_MATERIAL_NAME_BYTES + 1];
    double values[SURFACE_VALUE_COUNT];
    uint32_t friction_combine, restitution_combine; ///< Each an `orr_combine`.
} material;

typedef struct material_pair {
    uint32_t materials[2];
    double values[SURFACE_VALUE_COUNT];
} material_pair;

/// Empty until something is set: most systems only read the library.
typedef struct material_table {
    ARRAY(material) materials;
    ARRAY(material_pair) pairs;
} material_table;

typedef struct material_view {
    const material *materials;
    const material_pair *pairs;
    uint32_t material_count, pair_count;
} material_view;

extern const material_view material_library;

material_view materials_of(const orr_system *system);

/// These return the count if there is none.
uint32_t find_material(material_view table, const char *name);
uint32_t find_material_pair(material_view table, uint32_t a, uint32_t b);

void archive_materials(orr_system *system, archive *file);

/// What a shape says of its surface.
typedef struct shape_surface {
    uint32_t material;
    float values[SURFACE_VALUE_COUNT];
} shape_surface;

/// The definition has been checked.
shape_surface surface_of_shape(const orr_system *system, const orr_shape_def *def);

/// A surface of that material, with no values of its own.
shape_surface plain_surface(uint32_t index);

void archive_shape_surface(const orr_system *system, archive *file, shape_surface *shape);

/// What holds where two shapes meet.
typedef struct surface {
    float static_friction, dynamic_friction, restitution;
} surface;

/// A round shape's resistance to turning, as torque over load, over its radius.
typedef struct turning_friction {
    float rolling, spinning;
} turning_friction;

void surface_values_between(material_view table, const shape_surface *a, const shape_surface *b,
                            double values[SURFACE_VALUE_COUNT]);

/// `turning` may be null. It searches the pairs, so keep the result while a contact lasts.
surface surface_between(const orr_system *system, const shape_surface *a, const shape_surface *b,
                        turning_friction *turning);

/// The largest that a value may be.
static inline double surface_value_limit(int which)
{
    return which == RESTITUTION ? 1 : MAX_FRICTION;
}

/// Reads the five values of a shape's or a material's definition, with ORR_AUTO as it is.
#define SURFACE_VALUES_OF(def)                                                                     \
    {                                                                                              \
        (def)->static_friction == ORR_AUTO ? (def)->friction : (def)->static_friction,             \
            (def)->friction, (def)->restitution, (def)->rolling_friction, (def)->spinning_friction \
    }

#endif
