// A shape's part in its body, the same in every kind of system: its place, its filter, and whether
// it is a sensor.
#ifndef ORRERY_CORE_ROLE_H
#define ORRERY_CORE_ROLE_H

#include <orrery/body.h>

#include "base/archive.h"

enum {
    MOST_BODY_SHAPES = UINT16_MAX + 1
};

typedef struct shape_role {
    orr_filter filter; ///< The one that holds: its own, or else its body's.
    uint16_t index;    ///< Among its body's shapes, from 0.
    bool is_sensor, has_own_filter;
} shape_role;

static inline shape_role role_of_shape(const orr_body_def *body, const orr_shape_def *shape,
                                       size_t index)
{
    const bool has_own_filter = shape->filter.layers != 0;
    return (shape_role){has_own_filter ? shape->filter : body->filter, (uint16_t)index,
                        shape->sensor, has_own_filter};
}

static inline void inherit_filter(shape_role *role, orr_filter filter)
{
    role->filter = role->has_own_filter ? role->filter : filter;
}

static inline bool filters_agree(orr_filter a, orr_filter b)
{
    return (a.layers & ~b.ignores) && (b.layers & ~a.ignores);
}

/// As far as the two shapes themselves go: their bodies or a joint may still rule it out.
static inline bool shapes_may_collide(const shape_role *a, const shape_role *b)
{
    return !a->is_sensor && !b->is_sensor && filters_agree(a->filter, b->filter);
}

static inline void archive_filter(archive *file, orr_filter *filter)
{
    archive_u32(file, &filter->layers);
    archive_u32(file, &filter->ignores);
}

/// All but the index.
static inline void archive_role(archive *file, shape_role *role)
{
    archive_filter(file, &role->filter);
    archive_bool(file, &role->is_sensor);
    archive_bool(file, &role->has_own_filter);
}

#endif
