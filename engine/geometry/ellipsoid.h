// An ellipsoid about the origin, seen through its support function.
#ifndef ORRERY_GEOMETRY_ELLIPSOID_H
#define ORRERY_GEOMETRY_ELLIPSOID_H

#include "math/double3.h"

/// All zeros is a point.
typedef struct ellipsoid_axes {
    orr_vec3 half_axes[3];
} ellipsoid_axes;

/// The place on an ellipsoid that has a given outward normal.
typedef struct ellipsoid_spot {
    double height; ///< Along the normal: the support function.
    orr_vec3 point;
    orr_vec3 on_ball; ///< The point, in the space where the ellipsoid is the unit ball.
} ellipsoid_spot;

ellipsoid_axes ellipsoid_from(orr_vec3 radii, orr_quat rotation);

/// `direction`'s product with each half axis.
MATH_INLINE orr_vec3 ellipsoid_stretch(const ellipsoid_axes *shape, orr_vec3 direction)
{
    return (orr_vec3){d3_dot(shape->half_axes[0], direction),
                      d3_dot(shape->half_axes[1], direction),
                      d3_dot(shape->half_axes[2], direction)};
}

MATH_INLINE ellipsoid_spot ellipsoid_spot_at(const ellipsoid_axes *shape, orr_vec3 normal)
{
    const orr_vec3 stretched = ellipsoid_stretch(shape, normal);
    ellipsoid_spot spot = {d3_length(stretched), D3_ZERO, D3_ZERO};
    if (spot.height > 0) {
        spot.on_ball = d3_scale(stretched, 1 / spot.height);
        spot.point = d3_add_scaled(d3_add_scaled(d3_scale(shape->half_axes[0], spot.on_ball.x),
                                                 shape->half_axes[1], spot.on_ball.y),
                                   shape->half_axes[2], spot.on_ball.z);
    }
    return spot;
}

/// A symmetric matrix on two tangents.
typedef struct tangent_form {
    double first, second, shared;
} tangent_form;

/// The radii of curvature: how far the spot moves along each tangent as the normal tilts to each.
MATH_INLINE tangent_form ellipsoid_flatness(const ellipsoid_axes *shape, const ellipsoid_spot *spot,
                                            const orr_vec3 tangents[2])
{
    const orr_vec3 u = d3_cross(ellipsoid_stretch(shape, tangents[0]), spot->on_ball);
    const orr_vec3 v = d3_cross(ellipsoid_stretch(shape, tangents[1]), spot->on_ball);
    const double scale = spot->height > 0 ? 1 / spot->height : 0;
    return (tangent_form){d3_dot(u, u) * scale, d3_dot(v, v) * scale, d3_dot(u, v) * scale};
}

/// Half the difference of the two eigenvalues.
MATH_INLINE double tangent_form_spread(tangent_form form)
{
    const double half = (form.first - form.second) / 2;
    return sqrt(half * half + form.shared * form.shared);
}

/// The unit eigenvector of the greater eigenvalue.
orr_vec3 tangent_form_greatest_direction(tangent_form form, const orr_vec3 tangents[2]);

/// With the unit `normal`, a right-handed frame. No component loses digits, however small it is.
void tangents_of(orr_vec3 normal, orr_vec3 tangents[2]);

/// The matrix M for which the support function is sqrt(n . M n).
dsym3 ellipsoid_matrix(const ellipsoid_axes *shape);

/// The least radius of curvature: a ball of that radius rolls freely inside.
double ellipsoid_sharpest_radius(const ellipsoid_axes *shape);

/// The outward normal at the nearest place to `point`, inside or out, on an unrotated ellipsoid.
orr_vec3 ellipsoid_nearest_normal(orr_vec3 radii, orr_vec3 point);

#endif
