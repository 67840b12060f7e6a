// The support function of a convex solid's core, in double, for searches that call it many times.
#ifndef ORRERY_GEOMETRY_SOLID_SUPPORT_H
#define ORRERY_GEOMETRY_SOLID_SUPPORT_H

#include "geometry/solid.h"

/// The point of a circle about the y axis that lies farthest in a direction.
MATH_INLINE orr_vec3 rim_support(double radius, double y, orr_vec3 direction)
{
    const double across = sqrt(direction.x * direction.x + direction.z * direction.z);
    const double scale = across > 0 ? radius / across : 0;
    return (orr_vec3){direction.x * scale, y, direction.z * scale};
}

MATH_INLINE orr_vec3 triangle_support(const vec3 corners[3], orr_vec3 direction)
{
    const double heights[3] = {d3_dot(d3_widen(corners[0]), direction),
                               d3_dot(d3_widen(corners[1]), direction),
                               d3_dot(d3_widen(corners[2]), direction)};
    const int better = heights[1] > heights[0];
    return d3_widen(corners[heights[2] > heights[better] ? 2 : better]);
}

/// A point of the core that lies farthest in a direction, of any length but 0.
MATH_INLINE orr_vec3 core_support(const solid *shape, orr_vec3 direction)
{
    const orr_vec3 core = d3_widen(shape->core);
    switch (shape->kind) {
    case SOLID_TRIANGLE:
        return triangle_support(shape->corners, direction);
    case SOLID_HULL:
        return d3_widen(
            shape->hull->vertices[hull_farthest_vertex(shape->hull, v3_narrow(direction))]);
    case SOLID_CYLINDER:
        return rim_support(core.x, copysign(core.y, direction.y), direction);
    case SOLID_CONE: {
        const orr_vec3 rim = rim_support(core.x, -core.y, direction);
        return d3_dot(rim, direction) < core.y * direction.y ? (orr_vec3){0, core.y, 0} : rim;
    }
    case SOLID_ELLIPSOID:
        return d3_mul(core, d3_normalise(d3_mul(core, direction)));
    default:
        return (orr_vec3){copysign(core.x, direction.x), copysign(core.y, direction.y),
                          copysign(core.z, direction.z)};
    }
}

#endif
