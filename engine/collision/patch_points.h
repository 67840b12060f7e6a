// Choosing, of the many points that a solid has on near-coplanar triangles, the few that hold it.
#ifndef ORRERY_COLLISION_PATCH_POINTS_H
#define ORRERY_COLLISION_PATCH_POINTS_H

#include "collision/manifold.h"

typedef struct point_pool {
    int count;
    manifold_point points[6 * MANIFOLD_MAX_POINTS];
} point_pool;

/// Moves to `result`, whose normal is set, up to four points that span the rest. In the pool it
/// leaves only those that would touch sooner than these do, by over `tolerance`, as a bump would.
void point_pool_take_outline(point_pool *pool, float tolerance, manifold *result);

/// Adds a manifold's points. A full pool is first thinned to three outlines along `normal`.
void point_pool_add(point_pool *pool, const manifold *added, vec3 normal, float tolerance);

#endif
