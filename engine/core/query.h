// Queries with no checks, for the engine's own use, and what each kind of system supplies for them.
#ifndef ORRERY_CORE_QUERY_H
#define ORRERY_CORE_QUERY_H

#include "base/keyed.h"
#include "collision/ray.h"
#include "core/role.h"
#include "core/system.h"

/// All zeros sees everything but sensors.
typedef struct query_filter {
    uint32_t ignored_body;
    uint32_t ignores; ///< Layers.
    bool sensors;
    /// The caller's own test, and the records whose `user_data` it is given.
    bool (*sees)(const void *context, uint64_t user_data);
    const void *context;
    const body_record *bodies;
} query_filter;

static inline bool filter_sees(const query_filter *filter, uint32_t body, const shape_role *role)
{
    return body != filter->ignored_body && (role->filter.layers & ~filter->ignores) &&
           (filter->sensors || !role->is_sensor) &&
           (!filter->sees || filter->sees(filter->context, filter->bodies[body].user_data));
}

/// Orders shapes by what a restore keeps: their bodies' slots, and their places in those.
static inline uint64_t query_key(uint32_t body, const shape_role *role)
{
    return (uint64_t)body << 32 | role->index;
}

typedef struct query_hit {
    uint64_t key; ///< 0 if nothing was hit.
    cast_hit at;
} query_hit;

/// Takes a hit if it is nearer than the one so far, or as near and of a lower key.
static inline void keep_nearer(query_hit *nearest, uint64_t key, const cast_hit *found)
{
    if (!nearest->key || found->distance < nearest->at.distance ||
        (found->distance == nearest->at.distance && key < nearest->key)) {
        *nearest = (query_hit){key, *found};
    }
}

/// A shape of a system in three dimensions, as queries see it.
typedef struct placed_solid {
    const solid *solid;
    const shape_role *role;
    uint32_t body;
    pose at;
} placed_solid;

enum {
    /// The most pieces that one query tests, beyond one for each shape: triangles, or in a planar
    /// system looks at an outline.
    QUERY_BUDGET = 65536,
};

/// A shape that is asked about has passed its checks, and has a unit rotation. An operation with a
/// status may give ORR_OUT_OF_MEMORY, or ORR_OVER_LIMIT for running out of its budget.
typedef struct query_ops {
    /// Calls `add_stray` for each shape that the system's `shape_trees` lack, or that has left its
    /// box in them. Returns false if that does. May be null.
    bool (*find_strays)(orr_system *system);
    /// Null in a planar system.
    placed_solid (*place)(const orr_system *system, uint32_t shape);

    void (*cast_ray)(const orr_system *system, const cast_path *path, const query_filter *filter,
                     query_hit *hit);
    /// The path starts at the shape's position.
    orr_status (*cast_shape)(orr_system *system, const orr_shape_def *shape, const cast_path *path,
                             const query_filter *filter, query_hit *hit);
    /// Lists the keys, in the scratch memory of the system's index.
    orr_status (*overlap)(orr_system *system, const orr_shape_def *shape,
                          const query_filter *filter, keyed_list *found);
} query_ops;

const query_ops *query_ops_of(const orr_system *system);

/// Call it before a query, and again after a shape has come, moved or gone; it is quick if none
/// has. Returns false if there is no memory. It is allowed within a step, but not from a task.
bool queries_prepare(orr_system *system);

/// Returns false if there is no memory.
bool add_stray(orr_system *system, uint32_t shape, aabb box);

typedef void shape_visitor(void *context, uint32_t shape);

/// Visits the slot of each shape that may reach into `box`, once, in an order that must not show.
/// Which of the others it visits too must not show either.
void query_near(const orr_system *system, aabb box, shape_visitor *visit, void *context);

// The operations of the kinds in three dimensions, which differ only in their `place`.
void cast_ray_at_solids(const orr_system *system, const cast_path *path, const query_filter *filter,
                        query_hit *hit);
orr_status cast_shape_at_solids(orr_system *system, const orr_shape_def *shape,
                                const cast_path *path, const query_filter *filter, query_hit *hit);
orr_status overlap_solids(orr_system *system, const orr_shape_def *shape,
                          const query_filter *filter, keyed_list *found);

#endif
