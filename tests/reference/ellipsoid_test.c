// The ellipsoid's queries against Simbody's and mpmath's answers. The tables' headers give the
// columns.
#include "physics/lab.h"
#include "reference/table.h"

static const double query_share = 1e-12;
static const double distance_share = 1e-6;

enum {
    NO_SURE_DIRECTION = 1 | 4
};

static orr_vec3 vector_at(const double *numbers)
{
    return VEC(numbers[0], numbers[1], numbers[2]);
}

static bool is_within(orr_vec3 found, const double *expected, double tolerance)
{
    return d3_length(d3_sub(found, vector_at(expected))) <= tolerance;
}

static bool matches(orr_vec3 found, const double *expected)
{
    return is_within(found, expected, query_share * d3_length(vector_at(expected)));
}

static const char *check_paraboloid(const orr_ellipsoid *shape, const double *row,
                                    const orr_vec3 *normal)
{
    orr_paraboloid found;
    assert_ok(orr_ellipsoid_paraboloid_at(shape, vector_at(row + 13), normal, &found, NULL));
    if (!matches(found.point, row + 13) || !matches(found.normal, row + 7) ||
        !is_within(d3_cross(found.max_direction, found.min_direction), row + 7, query_share)) {
        return "frame";
    }
    if (!(fabs(found.max_curvature / row[21] - 1) <= query_share &&
          fabs(found.min_curvature / row[22] - 1) <= query_share &&
          found.max_curvature >= found.min_curvature)) {
        return "curvature";
    }
    // The table vouches for its own direction to 1e-9 radians.
    const double sine = d3_length(d3_cross(found.max_direction, vector_at(row + 18)));
    return ((int)row[0] & NO_SURE_DIRECTION) || sine <= 2e-9 ? NULL : "direction of curvature";
}

static const char *check_queries(const double *row)
{
    const orr_vec3 query = vector_at(row + 4);
    orr_ellipsoid shape;
    orr_vec3 normal;
    orr_vec3 support;
    orr_vec3 point;
    double value;
    assert_ok(orr_ellipsoid_set_radii(&shape, vector_at(row + 1), NULL));
    assert_ok(orr_ellipsoid_normal_at(&shape, query, &normal, NULL));
    assert_ok(orr_ellipsoid_point_with_normal(&shape, query, &support, NULL));
    assert_ok(orr_ellipsoid_point_in_direction(&shape, query, &point, NULL));
    assert_ok(orr_ellipsoid_implicit(&shape, vector_at(row + 13), &value, NULL));
    if (!matches(normal, row + 7)) {
        return "normal";
    }
    if (!matches(support, row + 10)) {
        return "point with normal";
    }
    if (!matches(point, row + 13) || !(fabs(value) <= query_share)) {
        return "point in direction";
    }
    const char *wrong = check_paraboloid(&shape, row, NULL);
    return wrong ? wrong : check_paraboloid(&shape, row, &normal);
}

static orr_posed_ellipsoid posed_at(const double *numbers)
{
    orr_posed_ellipsoid posed = {.position = vector_at(numbers),
                                 .rotation = {numbers[7], numbers[8], numbers[9], numbers[6]}};
    assert_ok(orr_ellipsoid_set_radii(&posed.ellipsoid, vector_at(numbers + 3), NULL));
    return posed;
}

static const char *check_distance(const double *row)
{
    const orr_posed_ellipsoid a = posed_at(row);
    const orr_posed_ellipsoid b = posed_at(row + 10);
    const double tolerance =
        distance_share * fmin(d3_greatest(a.ellipsoid.radii), d3_greatest(b.ellipsoid.radii));
    orr_separation forth;
    orr_separation back;
    assert_ok(orr_ellipsoid_distance(&a, &b, &forth, NULL));
    assert_ok(orr_ellipsoid_distance(&b, &a, &back, NULL));
    if (!(fabs(forth.distance - row[20]) <= tolerance &&
          fabs(back.distance - row[20]) <= tolerance)) {
        return "distance";
    }
    if (!is_within(forth.normal, row + 21, distance_share) ||
        !is_within(d3_neg(back.normal), row + 21, distance_share)) {
        return "normal";
    }
    return is_within(forth.point_a, row + 24, tolerance) &&
                   is_within(forth.point_b, row + 27, tolerance)
               ? NULL
               : "witness point";
}

static void surface_queries_match_the_table(void **unused)
{
    (void)unused;
    check_table("ellipsoid.txt", 23, check_queries);
}

static void distances_match_the_table_both_ways_round(void **unused)
{
    (void)unused;
    check_table("ellipsoid_distance.txt", 30, check_distance);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surface_queries_match_the_table),
        cmocka_unit_test(distances_match_the_table_both_ways_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
