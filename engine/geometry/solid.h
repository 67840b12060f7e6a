// A solid as collision sees it: a convex core grown by a radius.
#ifndef ORRERY_GEOMETRY_SOLID_H
#define ORRERY_GEOMETRY_SOLID_H

#include <orrery/body.h>

#include "geometry/aabb.h"
#include "geometry/hull.h"

/// From flattest to roundest. Of two solids that collide, the earlier kind comes first.
typedef enum solid_kind {
    SOLID_PLANE,
    /// These two are not convex. They collide one triangle at a time.
    SOLID_HEIGHTFIELD,
    SOLID_MESH,
    /// It has no thickness and two sides, and is never a body's shape.
    SOLID_TRIANGLE,
    SOLID_BOX,
    SOLID_HULL,
    SOLID_CYLINDER,
    SOLID_CONE,
    SOLID_CAPSULE,
    SOLID_ELLIPSOID,
    SOLID_SPHERE,
    SOLID_KIND_COUNT,
} solid_kind;

/// Each convex kind but the triangle holds its own origin.
typedef struct solid {
    solid_kind kind;
    /// Half extents of the box about the origin that holds the core. Not set for a triangle.
    vec3 core;
    float radius; ///< Only a capsule and a sphere have one.
    union {
        /// Of a hull, a mesh or a height field; else null.
        orr_geometry *geometry;
        /// The same address: a geometry begins with its hull.
        const hull *hull;
        /// A triangle's three.
        const vec3 *corners;
    };
} solid;

/// A shape with a geometry has been through `resolve_geometry`.
solid solid_from_def(const orr_shape_def *def);

static inline solid solid_of_ball(float radius)
{
    return (solid){.kind = SOLID_SPHERE, .radius = radius};
}

static inline solid solid_of_hull(const hull *shape)
{
    return (solid){.kind = SOLID_HULL, .core = shape->half_extents, .hull = shape};
}

/// `corners` must outlast it.
static inline solid solid_of_triangle(const vec3 corners[3])
{
    return (solid){.kind = SOLID_TRIANGLE, .corners = corners};
}

static inline bool solid_is_made_of_triangles(const solid *shape)
{
    return shape->kind == SOLID_HEIGHTFIELD || shape->kind == SOLID_MESH;
}

/// Whether it is a cylinder or a cone: round about y, with sharp rims.
static inline bool solid_has_rim(const solid *shape)
{
    return shape->kind == SOLID_CYLINDER || shape->kind == SOLID_CONE;
}

/// Whether it is a bounded solid that can stand on a flat face.
static inline bool solid_has_faces(const solid *shape)
{
    return shape->kind >= SOLID_BOX && shape->kind <= SOLID_CONE;
}

/// The point of a convex solid that lies farthest in a direction, of any length but 0.
vec3 solid_support(const solid *shape, vec3 direction);

/// A plane's is endless: use `plane_reaches` for it. That of a mesh or a height field is loose.
aabb solid_bounds(const solid *shape, pose at);

/// Whether any of `box` is on the solid side of the plane at `at`.
bool plane_reaches(pose at, const aabb *box);

/// The radius of the largest ball about its origin that it holds. It is endless for a plane, and
/// for whatever is made of triangles, so that the other solid of a pair sets the tolerances.
static inline float solid_thickness(const solid *shape)
{
    const vec3 core = shape->core;
    if (shape->kind < SOLID_BOX) {
        return FLT_MAX;
    }
    if (shape->kind == SOLID_HULL) {
        return shape->hull->inner_radius;
    }
    if (shape->kind == SOLID_CONE) {
        return core.x * core.y / sqrtf(core.x * core.x + 4 * core.y * core.y);
    }
    return v3_least(core) + shape->radius;
}

/// The radius that it rolls on; 0 for a solid with only flat faces.
static inline float solid_roundness(const solid *shape)
{
    if (solid_has_rim(shape)) {
        return shape->kind == SOLID_CONE ? shape->core.x / 2 : shape->core.x;
    }
    return shape->kind == SOLID_ELLIPSOID ? v3_least(shape->core) : shape->radius;
}

/// How far its surface moves along any normal, at most, for each radian that it turns on the spot.
static inline float solid_turning_radius(const solid *shape)
{
    const vec3 core = shape->core;
    if (shape->kind == SOLID_HULL) {
        return shape->hull->outer_radius;
    }
    if (solid_has_rim(shape)) {
        return sqrtf(core.x * core.x + core.y * core.y);
    }
    return shape->kind == SOLID_ELLIPSOID ? v3_get(core, v3_greatest_axis(core)) - v3_least(core)
                                          : v3_length(core);
}

/// The greatest speed of any point of the core, when the solid lies at `at` and turns about the
/// origin at `spin`. Turning moves the surface no faster than that.
float solid_turning_speed(const solid *shape, pose at, vec3 spin);

#endif
