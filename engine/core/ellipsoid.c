// The public queries on ellipsoids.
#include <orrery/ellipsoid.h>

#include "collision/gap.h"
#include "core/checks.h"

// Thinner than this share of its width, an ellipsoid is flat to within rounding.
static const double least_radius_share = 1e-14;
// Of the distance between centres and the sizes: a few dozen roundings.
static const double tolerance_share = 1e-13;

static void check_ellipsoid(checker *check, const char *field, const orr_ellipsoid *shape)
{
    const orr_vec3 r = shape->radii;
    const orr_vec3 k = shape->reciprocal_radii;
    if (!(d3_least(r) >= LEAST_MEASURE && d3_greatest(r) <= GREATEST_MEASURE && k.x == 1 / r.x &&
          k.y == 1 / r.y && k.z == 1 / r.z)) {
        refuse(check, ORR_INVALID, field, "must be set by orr_ellipsoid_set_radii");
    }
}

// Returns it with unit length. No length is too great or too small.
static orr_vec3 check_direction(checker *check, const char *field, orr_vec3 direction)
{
    check_vector(check, field, direction);
    const double largest = d3_greatest(d3_abs(direction));
    if (largest == 0) {
        refuse(check, ORR_INVALID, field, "is all zeros, so it has no direction");
    }
    if (check->status != ORR_OK) {
        return direction;
    }
    return d3_normalise(
        (orr_vec3){direction.x / largest, direction.y / largest, direction.z / largest});
}

// The checks that most queries start with. Gives `*direction` unit length.
static orr_status check_query(const orr_ellipsoid *shape, const char *field, orr_vec3 *direction,
                              orr_error *error)
{
    checker check = checker_for(error);
    check_ellipsoid(&check, "ellipsoid", shape);
    *direction = check_direction(&check, field, *direction);
    return check.status;
}

orr_status orr_ellipsoid_set_radii(orr_ellipsoid *ellipsoid, orr_vec3 radii, orr_error *error)
{
    checker check = checker_for(error);
    check_sizes(&check, "radii", radii, LEAST_MEASURE, GREATEST_MEASURE);
    if (check.status == ORR_OK) {
        *ellipsoid = (orr_ellipsoid){radii, {1 / radii.x, 1 / radii.y, 1 / radii.z}};
    }
    return check.status;
}

orr_status orr_ellipsoid_implicit(const orr_ellipsoid *ellipsoid, orr_vec3 point, double *value,
                                  orr_error *error)
{
    checker check = checker_for(error);
    check_ellipsoid(&check, "ellipsoid", ellipsoid);
    check_place(&check, "point", point);
    if (check.status == ORR_OK) {
        *value = d3_length_squared(d3_mul(point, ellipsoid->reciprocal_radii)) - 1;
    }
    return check.status;
}

static orr_vec3 point_towards(const orr_ellipsoid *shape, orr_vec3 direction)
{
    return d3_scale(direction, 1 / d3_length(d3_mul(direction, shape->reciprocal_radii)));
}

// Half the gradient of the implicit function.
static orr_vec3 slope_at(const orr_ellipsoid *shape, orr_vec3 point)
{
    return d3_mul(d3_mul(point, shape->reciprocal_radii), shape->reciprocal_radii);
}

orr_status orr_ellipsoid_point_in_direction(const orr_ellipsoid *ellipsoid, orr_vec3 direction,
                                            orr_vec3 *point, orr_error *error)
{
    const orr_status status = check_query(ellipsoid, "direction", &direction, error);
    if (status == ORR_OK) {
        *point = point_towards(ellipsoid, direction);
    }
    return status;
}

orr_status orr_ellipsoid_point_with_normal(const orr_ellipsoid *ellipsoid, orr_vec3 normal,
                                           orr_vec3 *point, orr_error *error)
{
    const orr_status status = check_query(ellipsoid, "normal", &normal, error);
    if (status == ORR_OK) {
        const ellipsoid_axes shape = ellipsoid_from(ellipsoid->radii, DQUAT_IDENTITY);
        *point = ellipsoid_spot_at(&shape, normal).point;
    }
    return status;
}

orr_status orr_ellipsoid_normal_at(const orr_ellipsoid *ellipsoid, orr_vec3 point, orr_vec3 *normal,
                                   orr_error *error)
{
    const orr_status status = check_query(ellipsoid, "point", &point, error);
    if (status == ORR_OK) {
        *normal = d3_normalise(slope_at(ellipsoid, point));
    }
    return status;
}

// The curvatures are the eigenvalues of the implicit function's Hessian on the tangent plane, over
// its slope. The lesser comes from their known product, since a difference would lose its digits.
static orr_paraboloid osculate(const orr_ellipsoid *shape, orr_vec3 point, orr_vec3 normal)
{
    const orr_vec3 k = shape->reciprocal_radii;
    orr_vec3 tangents[2];
    tangents_of(normal, tangents);
    const orr_vec3 u = d3_mul(tangents[0], k);
    const orr_vec3 v = d3_mul(tangents[1], k);
    const tangent_form bend = {d3_dot(u, u), d3_dot(v, v), d3_dot(u, v)};
    const double spread = tangent_form_spread(bend);
    const double slope = d3_length(slope_at(shape, point));
    const double greatest = ((bend.first + bend.second) / 2 + spread) / slope;
    const double geometric_mean = k.x * k.y * k.z / (slope * slope);
    const orr_vec3 steepest = tangent_form_greatest_direction(bend, tangents);
    return (orr_paraboloid){.point = point,
                            .max_direction = steepest,
                            .min_direction = d3_cross(normal, steepest),
                            .normal = normal,
                            .max_curvature = greatest,
                            .min_curvature =
                                min_double(geometric_mean * (geometric_mean / greatest), greatest)};
}

orr_status orr_ellipsoid_paraboloid_at(const orr_ellipsoid *ellipsoid, orr_vec3 point,
                                       const orr_vec3 *normal, orr_paraboloid *paraboloid,
                                       orr_error *error)
{
    checker check = checker_for(error);
    check_ellipsoid(&check, "ellipsoid", ellipsoid);
    const orr_vec3 direction = check_direction(&check, "point", point);
    const orr_vec3 outward = normal ? check_direction(&check, "normal", *normal)
                                    : d3_normalise(slope_at(ellipsoid, direction));
    if (check.status == ORR_OK) {
        *paraboloid = osculate(ellipsoid, point_towards(ellipsoid, direction), outward);
    }
    return check.status;
}

static ellipsoid_axes scaled(const orr_ellipsoid *shape, double scale, orr_quat rotation)
{
    const orr_vec3 r = d3_scale(shape->radii, scale);
    const double least = least_radius_share * d3_greatest(r);
    return ellipsoid_from(
        (orr_vec3){max_double(r.x, least), max_double(r.y, least), max_double(r.z, least)},
        rotation);
}

orr_status orr_ellipsoid_distance(const orr_posed_ellipsoid *a, const orr_posed_ellipsoid *b,
                                  orr_separation *separation, orr_error *error)
{
    checker check = checker_for(error);
    orr_quat rotation_a = a->rotation;
    orr_quat rotation_b = b->rotation;
    check_ellipsoid(&check, "a.ellipsoid", &a->ellipsoid);
    check_place(&check, "a.position", a->position);
    check_rotation(&check, "a.rotation", &rotation_a);
    check_ellipsoid(&check, "b.ellipsoid", &b->ellipsoid);
    check_place(&check, "b.position", b->position);
    check_rotation(&check, "b.rotation", &rotation_b);
    if (check.status != ORR_OK) {
        return check.status;
    }
    const orr_vec3 offset = d3_sub(b->position, a->position);
    const double size =
        d3_length(offset) + d3_greatest(a->ellipsoid.radii) + d3_greatest(b->ellipsoid.radii);
    const smooth_pair pair = {.a = scaled(&a->ellipsoid, 1 / size, rotation_a),
                              .b = scaled(&b->ellipsoid, 1 / size, rotation_b),
                              .offset = d3_scale(offset, 1 / size),
                              .tolerance = tolerance_share};
    const gap found = widest_gap(&pair);
    const double distance = found.width * size;
    const orr_vec3 point_b = d3_add_scaled(b->position, found.point_b, size);
    *separation = (orr_separation){distance, found.normal,
                                   d3_sub_scaled(point_b, found.normal, distance), point_b};
    return ORR_OK;
}
