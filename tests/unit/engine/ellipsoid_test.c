// Ellipsoids' distances against pairs built round a known answer and against brute force, and the
// queries' refusals. tests/reference checks the queries' values.
#include "collision/manifold.h"
#include "physics/lab.h"

enum {
    TRIALS = 8000
};

// A box grown by an ellipsoid and a radius: any of the solids.
typedef struct convex {
    orr_vec3 half_extents, radii;
    double radius;
    orr_vec3 position;
    orr_quat rotation;
} convex;

static orr_vec3 farthest_along(const convex *shape, orr_vec3 normal)
{
    const orr_vec3 n = dquat_unrotate(shape->rotation, normal);
    const orr_vec3 h = shape->half_extents;
    const orr_vec3 stretched = d3_mul(shape->radii, n);
    orr_vec3 point = {copysign(h.x, n.x), copysign(h.y, n.y), copysign(h.z, n.z)};
    if (shape->radii.x > 0) {
        point = d3_mul(shape->radii, d3_normalise(stretched));
    }
    return d3_add(shape->position,
                  dquat_rotate(shape->rotation, d3_add_scaled(point, n, shape->radius)));
}

static double gap_along(const convex pair[2], orr_vec3 normal)
{
    return d3_dot(
        normal, d3_sub(farthest_along(&pair[1], d3_neg(normal)), farthest_along(&pair[0], normal)));
}

// Random walks that keep each step which widens the gap.
static double widest_by_brute_force(const convex pair[2], uint64_t *seed)
{
    double widest = -INFINITY;
    for (int start = 0; start < 6; start++) {
        orr_vec3 normal = D3_ZERO;
        double width = -INFINITY;
        double stride = 4;
        for (int step = 0; step < 150; step++) {
            const orr_vec3 tried = d3_normalise(d3_add(normal, random_vector(seed, stride)));
            const double found = gap_along(pair, tried);
            stride *= found > width ? 1.3 : 0.88;
            normal = found > width ? tried : normal;
            width = fmax(width, found);
        }
        widest = fmax(widest, width);
    }
    return widest;
}

static double draw_power(uint64_t *seed, double least, double most)
{
    return pow(10, random_between(seed, least, most));
}

// From nearly spherical to `decades` thinner than wide; some are spheroids, some unrotated.
static convex draw_ellipsoid(uint64_t *seed, double size, double decades)
{
    const double spread = random_below(seed, 5) ? decades : draw_power(seed, -12, -1);
    double r[3];
    for (int i = 0; i < 3; i++) {
        r[i] = random_below(seed, 3) ? size * draw_power(seed, -spread, 0) : size;
    }
    return (convex){.radii = {r[0], r[1], r[2]},
                    .rotation = random_below(seed, 4) ? random_rotation(seed) : DQUAT_IDENTITY};
}

// Moves the second so that the two face each other along `normal`, across `distance`.
static void face_off(convex pair[2], orr_vec3 normal, double distance)
{
    pair[1].position = D3_ZERO;
    pair[1].position = d3_sub(d3_add_scaled(farthest_along(&pair[0], normal), normal, distance),
                              farthest_along(&pair[1], d3_neg(normal)));
}

static orr_separation separation_of(const convex pair[2])
{
    orr_posed_ellipsoid posed[2];
    for (int i = 0; i < 2; i++) {
        posed[i] =
            (orr_posed_ellipsoid){.position = pair[i].position, .rotation = pair[i].rotation};
        assert_ok(orr_ellipsoid_set_radii(&posed[i].ellipsoid, pair[i].radii, NULL));
    }
    orr_separation found;
    assert_ok(orr_ellipsoid_distance(&posed[0], &posed[1], &found, NULL));
    return found;
}

static double sharpest_radius(const convex *shape)
{
    return pow(d3_least(shape->radii), 2) / d3_greatest(shape->radii);
}

// Returns the lesser size, or more where rounding at the greater would swamp it.
static double draw_two_ellipsoids(uint64_t *seed, convex pair[2])
{
    const double size = draw_power(seed, -20, 20);
    const double decades = 1 + random_below(seed, 5);
    pair[0] = draw_ellipsoid(seed, size, decades);
    const double other_size = size * (random_below(seed, 3) ? 1 : draw_power(seed, -4, 4));
    pair[1] = draw_ellipsoid(seed, other_size, decades);
    const double sizes[2] = {d3_greatest(pair[0].radii), d3_greatest(pair[1].radii)};
    return fmin(sizes[0], sizes[1]) + 1e-5 * (sizes[0] + sizes[1]);
}

static void pairs_that_are_apart_or_barely_overlap_give_back_what_they_were_built_on(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        convex pair[2];
        const double size = draw_two_ellipsoids(&seed, pair);
        const double shallow = (sharpest_radius(&pair[0]) + sharpest_radius(&pair[1])) / 2;
        const double distance =
            trial % 2 ? size * draw_power(&seed, -10, 3) : -shallow * draw_power(&seed, -6, 0);
        // Every third normal is one of a flat side, where the witness points are least sure.
        const orr_vec3 near = trial % 3 ? VEC(1, 1, 1) : d3_scale(pair[0].radii, 1 / size);
        const orr_vec3 own =
            d3_mul(random_vector(&seed, 1), VEC(1 / near.x, 1 / near.y, 1 / near.z));
        const orr_vec3 normal = dquat_rotate(pair[0].rotation, d3_normalise(own));
        face_off(pair, normal, distance);
        const orr_separation found = separation_of(pair);
        assert_near(found.distance / size, distance / size, 1e-9);
        assert_near(d3_length(d3_sub(found.normal, normal)), 0, 1e-4);
        assert_near(d3_length(d3_sub(found.point_a, farthest_along(&pair[0], normal))) / size, 0,
                    1e-5);
    }
}

static void no_direction_parts_a_deep_overlap_sooner_than_the_one_found(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS / 2; trial++) {
        convex pair[2];
        const double size = draw_two_ellipsoids(&seed, pair);
        const orr_vec3 normal = d3_normalise(random_vector(&seed, 1));
        face_off(pair, normal, 0);
        const double depth = trial % 10 ? draw_power(&seed, -4, 0) : 1;
        pair[1].position = d3_scale(pair[1].position, 1 - depth);
        const orr_separation found = separation_of(pair);
        assert_near(gap_along(pair, found.normal) / size, found.distance / size, 1e-9);
        assert_near(fmin(found.distance - widest_by_brute_force(pair, &seed), 0) / size, 0, 1e-7);
    }
}

static solid solid_of(solid_kind kind, const convex *shape)
{
    return (solid){.kind = kind,
                   .core = v3_narrow(d3_add(shape->half_extents, shape->radii)),
                   .radius = (float)shape->radius};
}

static convex draw_solid(uint64_t *seed, solid_kind kind)
{
    convex shape = draw_ellipsoid(seed, 1, 2);
    if (kind != SOLID_ELLIPSOID) {
        const orr_vec3 size = shape.radii;
        shape.radii = D3_ZERO;
        shape.half_extents = kind == SOLID_BOX ? size : VEC(0, size.y * (kind == SOLID_CAPSULE), 0);
        shape.radius = kind == SOLID_BOX ? 0 : size.x;
    }
    return shape;
}

static void an_ellipsoid_collides_with_each_solid_at_their_true_distance(void **unused)
{
    (void)unused;
    static const solid_kind kinds[][2] = {{SOLID_BOX, SOLID_ELLIPSOID},
                                          {SOLID_CAPSULE, SOLID_ELLIPSOID},
                                          {SOLID_ELLIPSOID, SOLID_ELLIPSOID},
                                          {SOLID_ELLIPSOID, SOLID_SPHERE}};
    uint64_t seed = 3;
    for (int trial = 0; trial < TRIALS / 2; trial++) {
        const solid_kind *kind = kinds[trial % 4];
        convex pair[2];
        pair[0] = draw_solid(&seed, kind[0]);
        pair[1] = draw_solid(&seed, kind[1]);
        pair[0].rotation = DQUAT_IDENTITY;
        // Scattered across a face, an edge or a corner, then moved to a chosen gap along its
        // normal.
        const orr_vec3 mask = {1, random_below(&seed, 2), random_below(&seed, 2)};
        const orr_vec3 normal = d3_normalise(d3_mul(mask, random_vector(&seed, 1)));
        const double gap = draw_power(&seed, -4, 0) * (random_below(&seed, 2) ? 1 : -0.1);
        face_off(pair, normal, gap);
        const orr_vec3 slide = d3_mul(d3_sub(VEC(1, 1, 1), mask), pair[0].half_extents);
        pair[1].position = d3_add(pair[1].position, d3_mul(slide, random_vector(&seed, 1.5)));

        const solid a = solid_of(kind[0], &pair[0]);
        const solid b = solid_of(kind[1], &pair[1]);
        manifold found;
        collide(&a, &b, (pose){v3_narrow(pair[1].position), quat_narrow(pair[1].rotation)}, 100,
                &found);
        const orr_vec3 found_normal = d3_normalise(d3_widen(found.normal));
        // The depth may be overstated once a capsule's very axis is inside.
        const bool is_pierced = a.kind == SOLID_CAPSULE && found.separation < -a.radius;
        const double tolerance = is_pierced ? 0.05 : 1e-5;
        assert_int_equal(found.count, 1);
        assert_near(found.separation, gap_along(pair, found_normal), 1e-5);
        assert_near(fmin(found.separation - fmax(gap, widest_by_brute_force(pair, &seed)), 0), 0,
                    tolerance);
        assert_near(d3_length(d3_sub(d3_widen(found.points[0].position),
                                     farthest_along(&pair[1], d3_neg(found_normal)))),
                    0, 1e-3);
    }
}

static void queries_hold_at_the_ends_of_the_range_of_doubles(void **unused)
{
    (void)unused;
    const double scales[] = {1e-49, 1, 1e49};
    const double lengths[] = {5e-324, 1, 1e308};
    for (int i = 0; i < 9; i++) {
        const double scale = scales[i / 3];
        orr_ellipsoid shape;
        orr_paraboloid tip;
        assert_ok(orr_ellipsoid_set_radii(&shape, d3_scale(VEC(3, 2, 1), scale), NULL));
        assert_ok(
            orr_ellipsoid_paraboloid_at(&shape, VEC(-lengths[i % 3], 0, 0), NULL, &tip, NULL));
        assert_within_share(tip.point.x, -3 * scale, 1e-14);
        assert_within_share(tip.max_curvature, 3 / scale, 1e-14);
        assert_within_share(tip.min_curvature, 0.75 / scale, 1e-14);
        assert_within_share(shape.reciprocal_radii.y, 0.5 / scale, 1e-14);
    }
}

static void bad_input_is_refused_by_name_and_changes_nothing(void **unused)
{
    (void)unused;
    orr_error error;
    orr_posed_ellipsoid posed = {.rotation = DQUAT_IDENTITY};
    orr_ellipsoid *shape = &posed.ellipsoid;
    orr_vec3 point = {7, 7, 7};
    assert_int_equal(orr_ellipsoid_normal_at(shape, point, &point, &error), ORR_INVALID);
    assert_string_equal(error.message, "ellipsoid: must be set by orr_ellipsoid_set_radii");
    assert_ok(orr_ellipsoid_set_radii(shape, VEC(1, 2, 3), NULL));
    assert_int_equal(orr_ellipsoid_set_radii(shape, VEC(5, -1, 5), &error), ORR_INVALID);
    assert_string_equal(error.message, "radii[1]: must be above 0, got -1");
    assert_int_equal(orr_ellipsoid_set_radii(shape, VEC(5, 5, NAN), NULL), ORR_NOT_FINITE);
    assert_int_equal(orr_ellipsoid_point_in_direction(shape, D3_ZERO, &point, &error), ORR_INVALID);
    assert_string_equal(error.message, "direction: is all zeros, so it has no direction");
    assert_int_equal(orr_ellipsoid_point_with_normal(shape, VEC(INFINITY, 0, 0), &point, NULL),
                     ORR_NOT_FINITE);
    assert_true(shape->radii.x == 1 && point.x == 7);

    orr_posed_ellipsoid other = posed;
    orr_separation found;
    other.rotation.w = 0;
    assert_int_equal(orr_ellipsoid_distance(&posed, &other, &found, &error), ORR_INVALID);
    assert_string_equal(error.message, "b.rotation: is all zeros; no rotation is [0, 0, 0, 1]");

    lab place = lab_on_earth();
    const orr_shape_def flat = ellipsoid(1, 1, 0);
    orr_body_def def = orr_default_body();
    def.shapes = &flat;
    def.shape_count = 1;
    assert_int_equal(orr_body_enter(place.system, &def, NULL), ORR_INVALID);
    assert_string_equal(orr_system_error(place.system),
                        "shapes[0].ellipsoid.radii[2]: must be above 0, got 0");
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_that_are_apart_or_barely_overlap_give_back_what_they_were_built_on),
        cmocka_unit_test(no_direction_parts_a_deep_overlap_sooner_than_the_one_found),
        cmocka_unit_test(an_ellipsoid_collides_with_each_solid_at_their_true_distance),
        cmocka_unit_test(queries_hold_at_the_ends_of_the_range_of_doubles),
        cmocka_unit_test(bad_input_is_refused_by_name_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
