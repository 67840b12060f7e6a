// The points of a solid that lie over a triangle. On a smooth surface they tell all that a search
// for the nearest points would, in most cases and for a fraction of the work.
#ifndef ORRERY_COLLISION_OVER_FACE_H
#define ORRERY_COLLISION_OVER_FACE_H

#include "collision/nearby.h"

/// What the lowest of those points is.
typedef struct lowest_point {
    /// A bit for each edge of the triangle that it is over: none for a corner of the solid, and two
    /// at a corner of the triangle.
    uint32_t edges;
    int index;       ///< Among the manifold's points.
    vec3 normal;     ///< Over an edge: that of the two features that meet there, of any length.
    bool is_on_side; ///< Of a cylinder or a cone.
} lowest_point;

/// Finds those within `margin` of the plane, for a solid with no radius that is at `at`. The
/// triangle is taken to be wider by `overhang`.
lowest_point clip_to_face(const near_triangle *face, const solid *shape, pose at, float margin,
                          float overhang, manifold *result);

#endif
