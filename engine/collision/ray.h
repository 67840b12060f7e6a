// Where a ray enters a solid.
#ifndef ORRERY_COLLISION_RAY_H
#define ORRERY_COLLISION_RAY_H

#include "geometry/solid.h"
#include "math/double3.h"

/// Where a cast goes.
typedef struct cast_path {
    orr_vec3 origin;
    orr_vec3 direction; ///< Of unit length.
    double reach;       ///< Finite. It decides whether a hit counts, and never where that is.
} cast_path;

typedef struct cast_hit {
    double distance;
    orr_vec3 point, normal; ///< On the solid that stands still.
    double depth;           ///< Of an overlap that a solid starts in.
    uint32_t triangle;
} cast_hit;

/// The path as seen from `frame`.
static inline cast_path path_within(pose frame, const cast_path *path)
{
    const orr_quat rotation = dquat_widen(frame.rotation);
    return (cast_path){dquat_unrotate(rotation, d3_sub(path->origin, d3_widen(frame.position))),
                       dquat_unrotate(rotation, path->direction), path->reach};
}

/// A ray that starts inside a convex solid misses it; its surface is not inside. A mesh is hit from
/// both sides, and a height field from above.
bool cast_ray_at(const solid *target, pose at, const cast_path *path, cast_hit *hit);

#endif
