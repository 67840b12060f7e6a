// Queries on the surface of an ellipsoid, and the distance between two. They need no system.
//
// A call that fails changes nothing and says why in `error`, which may be null.
#ifndef ORRERY_ELLIPSOID_H
#define ORRERY_ELLIPSOID_H

#include <orrery/base.h>

/// Centred on the origin. Read its fields freely; set them with `orr_ellipsoid_set_radii`.
typedef struct orr_ellipsoid {
    /// The half axes a, b and c, along x, y and z.
    orr_vec3 radii;
    /// 1/a, 1/b and 1/c. These are not curvatures: those at the x tip are a/b^2 and a/c^2.
    orr_vec3 reciprocal_radii;
} orr_ellipsoid;

/// Each radius is from 1e-50 to 1e50.
ORR_API orr_status orr_ellipsoid_set_radii(orr_ellipsoid *ellipsoid, orr_vec3 radii,
                                           orr_error *error);

/// (x/a)^2 + (y/b)^2 + (z/c)^2 - 1: below 0 inside, and above 0 outside.
ORR_API orr_status orr_ellipsoid_implicit(const orr_ellipsoid *ellipsoid, orr_vec3 point,
                                          double *value, orr_error *error);

/// The point of the surface in `direction` from the centre. Any length but 0 will do.
ORR_API orr_status orr_ellipsoid_point_in_direction(const orr_ellipsoid *ellipsoid,
                                                    orr_vec3 direction, orr_vec3 *point,
                                                    orr_error *error);

/// The point of the surface whose outward normal is `normal`. Any length but 0 will do.
ORR_API orr_status orr_ellipsoid_point_with_normal(const orr_ellipsoid *ellipsoid, orr_vec3 normal,
                                                   orr_vec3 *point, orr_error *error);

/// The outward unit normal. A point off the surface stands for the one in the same direction.
ORR_API orr_status orr_ellipsoid_normal_at(const orr_ellipsoid *ellipsoid, orr_vec3 point,
                                           orr_vec3 *normal, orr_error *error);

/// The surface near a point: -2 z = max_curvature x^2 + min_curvature y^2.
typedef struct orr_paraboloid {
    orr_vec3 point;
    /// That x, y and z: a right-handed frame of unit vectors.
    orr_vec3 max_direction, min_direction, normal;
    /// max_curvature >= min_curvature > 0.
    double max_curvature, min_curvature;
} orr_paraboloid;

/// The osculating paraboloid. A point off the surface stands for the one in the same direction.
/// `normal` is null, or the normal there if you know it; its direction is taken on trust.
ORR_API orr_status orr_ellipsoid_paraboloid_at(const orr_ellipsoid *ellipsoid, orr_vec3 point,
                                               const orr_vec3 *normal, orr_paraboloid *paraboloid,
                                               orr_error *error);

typedef struct orr_posed_ellipsoid {
    orr_ellipsoid ellipsoid;
    orr_vec3 position;
    orr_quat rotation;
} orr_posed_ellipsoid;

typedef struct orr_separation {
    /// The gap; for an overlap, minus the length of the shortest move that ends it.
    double distance;
    /// Of unit length, from a towards b.
    orr_vec3 normal;
    /// On the two surfaces: point_b - point_a = distance normal.
    orr_vec3 point_a, point_b;
} orr_separation;

/// The signed distance, at any depth of overlap. Where several normals are equally good, as for two
/// spheres with one centre, it gives one of them.
ORR_API orr_status orr_ellipsoid_distance(const orr_posed_ellipsoid *a,
                                          const orr_posed_ellipsoid *b, orr_separation *separation,
                                          orr_error *error);

#endif
