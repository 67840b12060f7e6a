// An ellipsoid about the origin, seen through its support function.
#include "geometry/ellipsoid.h"

// A handful is usual. Only a point very near a plane of symmetry, deep inside, needs dozens.
enum {
    MAX_NEWTON_STEPS = 100
};

ellipsoid_axes ellipsoid_from(orr_vec3 radii, orr_quat rotation)
{
    orr_vec3 axes[3];
    dquat_axes(rotation, axes);
    return (ellipsoid_axes){
        {d3_scale(axes[0], radii.x), d3_scale(axes[1], radii.y), d3_scale(axes[2], radii.z)}};
}

void tangents_of(orr_vec3 normal, orr_vec3 tangents[2])
{
    tangents[0] = d3_normalise(fabs(normal.x) > 0.6 ? (orr_vec3){normal.y, -normal.x, 0}
                                                    : (orr_vec3){0, normal.z, -normal.y});
    tangents[1] = d3_cross(normal, tangents[0]);
}

orr_vec3 tangent_form_greatest_direction(tangent_form form, const orr_vec3 tangents[2])
{
    const int nearer = form.second > form.first;
    const double lead = fabs(form.first - form.second) / 2 + tangent_form_spread(form);
    return d3_normalise(
        d3_add_scaled(tangents[nearer], tangents[!nearer], lead > 0 ? form.shared / lead : 0));
}

dsym3 ellipsoid_matrix(const ellipsoid_axes *shape)
{
    dsym3 sum = {0};
    for (int i = 0; i < 3; i++) {
        sum = dsym_add(sum, dsym_outer(shape->half_axes[i]));
    }
    return sum;
}

double ellipsoid_sharpest_radius(const ellipsoid_axes *shape)
{
    const orr_vec3 squares = {d3_length_squared(shape->half_axes[0]),
                              d3_length_squared(shape->half_axes[1]),
                              d3_length_squared(shape->half_axes[2])};
    return d3_is_zero(squares) ? 0 : d3_least(squares) / sqrt(d3_greatest(squares));
}

// The normal is along u = point / (radii^2 + k), for the one k above -(least radius)^2 that makes
// |radii u| = 1. Newton's method on 1 / |radii u| rises to that root without overshooting (More and
// Sorensen, 1983). `lift` is k + (least radius)^2, which keeps its digits near the pole.
orr_vec3 ellipsoid_nearest_normal(orr_vec3 radii, orr_vec3 point)
{
    const double least = d3_least(radii);
    // On a plane of symmetry the nearest place may lie to both sides; a nudge chooses one.
    const double nudge = 1e-20 * least;
    const double r[3] = {radii.x, radii.y, radii.z};
    double p[3] = {point.x, point.y, point.z};
    double excess[3];
    double lift = 0;
    for (int i = 0; i < 3; i++) {
        p[i] = r[i] == least && fabs(p[i]) < nudge ? nudge : p[i];
        excess[i] = (r[i] - least) * (r[i] + least);
        lift = max_double(lift, r[i] * fabs(p[i]) - excess[i]);
    }
    double u[3];
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        double square = 0;
        double slope = 0;
        for (int i = 0; i < 3; i++) {
            const double reciprocal = 1 / (excess[i] + lift);
            u[i] = p[i] * reciprocal;
            const double term = (r[i] * u[i]) * (r[i] * u[i]);
            square += term;
            slope += term * reciprocal;
        }
        if (square < 1 + 8 * DBL_EPSILON) {
            break;
        }
        lift += (sqrt(square) - 1) * square / slope;
    }
    return d3_normalise((orr_vec3){u[0], u[1], u[2]});
}
