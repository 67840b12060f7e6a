// A planar system through the public calls: what it refuses, what it weighs, and what rays hit.
#include <string.h>

#include <orrery/orrery.h>

#include "support/test.h"

static const orr_vec3 zero = {0, 0, 0}, along_x = {1, 0, 0}, along_z = {0, 0, 1};

static orr_system *make_system(orr_system_kind kind)
{
    const orr_system_def def = orr_default_system(kind, 1);
    orr_system *system;
    assert_int_equal(orr_system_create(&def, &system, NULL), ORR_OK);
    return system;
}

static orr_body_id add(orr_system *system, orr_shape_def shape, orr_vec3 position, double angle)
{
    orr_body_def def = orr_default_body();
    def.position = position;
    def.rotation = orr_rotation_about_z(angle);
    def.shapes = &shape;
    def.shape_count = 1;
    orr_body_id body;
    assert_int_equal(orr_body_enter(system, &def, &body), ORR_OK);
    return body;
}

static orr_shape_def oval(double a, double b)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_OVAL);
    shape.radii = (orr_vec3){a, b, 0};
    return shape;
}

static orr_query_hit cast(orr_system *system, orr_vec3 origin, orr_vec3 direction)
{
    const orr_ray_def ray = orr_default_ray(origin, direction);
    orr_query_hit hit;
    assert_int_equal(orr_system_cast_ray(system, &ray, &hit), ORR_OK);
    return hit;
}

static void assert_refused(const orr_system *system, orr_status status, const char *start)
{
    assert_int_equal(status, ORR_INVALID);
    if (strncmp(orr_system_error(system), start, strlen(start)) != 0)
        fail_msg("expected \"%s...\", got: %s", start, orr_system_error(system));
}

static void no_call_takes_a_body_out_of_the_plane(void **state)
{
    (void)state;
    orr_system *system = make_system(ORR_SYSTEM_PLANAR);
    const orr_body_id body = add(system, oval(2, 1), zero, 0);
    const uint64_t before = orr_system_hash(system);
    const orr_quat tilt = {1, 0, 0, 1};
    assert_refused(system, orr_body_set_state(system, body, &along_z, NULL, NULL, NULL),
                   "position: z must be 0");
    assert_refused(system, orr_body_set_state(system, body, NULL, &tilt, NULL, NULL),
                   "rotation: must be about z");
    assert_refused(system, orr_body_set_state(system, body, NULL, NULL, &along_z, NULL),
                   "velocity: z must be 0");
    assert_refused(system, orr_body_set_state(system, body, NULL, NULL, NULL, &along_x),
                   "angular_velocity: must be about z");
    assert_refused(system, orr_body_apply_impulse(system, body, along_x, along_z), "point: z");
    assert_refused(system, orr_body_apply_central_impulse(system, body, along_z, zero),
                   "linear: z");
    assert_refused(system, orr_body_set_sustained_force(system, body, &along_z, NULL), "force: z");

    orr_joint_def pin = orr_default_joint(ORR_JOINT_BALL);
    pin.a = body;
    pin.anchor = along_z;
    assert_refused(system, orr_joint_enter(system, &pin, NULL), "ball.anchor: z");
    orr_force_def wind = orr_default_force(ORR_FORCE_WIND);
    wind.velocity = along_z;
    assert_refused(system, orr_force_enter(system, &wind, NULL), "wind.velocity: z");
    assert_int_equal(orr_system_hash(system), before);
    orr_system_destroy(system);
}

static void an_oval_weighs_as_a_slab_a_metre_thick_and_turns_only_about_z(void **state)
{
    (void)state;
    orr_system *system = make_system(ORR_SYSTEM_PLANAR);
    orr_body_mass mass;
    assert_int_equal(orr_body_get_mass(system, add(system, oval(2, 1), along_x, 0.7), &mass),
                     ORR_OK);
    assert_near(mass.mass, 2000 * acos(-1), 1e-9);
    assert_near(mass.centre.x, 1, 1e-12);
    double inertia[9];
    memcpy(inertia, &mass.inertia, sizeof inertia);
    for (int i = 0; i < 9; i++)
        assert_near(inertia[i], i == 8 ? mass.mass * (4 + 1) / 4 : 0, 1e-8);
    orr_system_destroy(system);
}

// In the frame in which the oval is a unit circle, the ray meets it where a quadratic says.
static double distance_to_oval(orr_vec3 centre, double angle, orr_vec3 radii, orr_vec3 origin,
                               double heading)
{
    const double dx = origin.x - centre.x, dy = origin.y - centre.y;
    const double x = (dx * cos(angle) + dy * sin(angle)) / radii.x;
    const double y = (dy * cos(angle) - dx * sin(angle)) / radii.y;
    const double u = cos(heading - angle) / radii.x, v = sin(heading - angle) / radii.y;
    const double a = u * u + v * v, b = x * u + y * v, c = x * x + y * y - 1;
    return c > 0 && b < 0 && b * b > a * c ? (-b - sqrt(b * b - a * c)) / a : INFINITY;
}

static void a_ray_hits_the_nearest_oval_that_it_does_not_start_in(void **state)
{
    (void)state;
    enum {
        OVALS = 12
    };
    uint64_t seed = 1;
    orr_system *system = make_system(ORR_SYSTEM_PLANAR);
    orr_vec3 centres[OVALS], radii[OVALS];
    orr_body_id bodies[OVALS];
    for (int i = 0; i < OVALS; i++) {
        double numbers[4];
        for (int k = 0; k < 4; k++)
            numbers[k] = random_between(&seed, 0.1, 2);
        centres[i] = (orr_vec3){5 * numbers[0], 5 * numbers[1], 0};
        radii[i] = (orr_vec3){numbers[2], numbers[3], 0};
        bodies[i] = add(system, oval(radii[i].x, radii[i].y), centres[i], i);
    }
    int hits = 0;
    for (int trial = 0; trial < 2000; trial++) {
        orr_vec3 origin = {random_between(&seed, 0, 10), 0, 0};
        origin.y = random_between(&seed, 0, 10);
        const double heading = random_between(&seed, 0, 7);
        double nearest = INFINITY;
        orr_body_id expected = {0};
        for (int i = 0; i < OVALS; i++) {
            const double distance = distance_to_oval(centres[i], i, radii[i], origin, heading);
            expected = distance < nearest ? bodies[i] : expected;
            nearest = fmin(nearest, distance);
        }
        const orr_query_hit hit = cast(system, origin, (orr_vec3){cos(heading), sin(heading), 0});
        assert_int_equal(hit.body.value, expected.value);
        if (expected.value)
            assert_near(hit.distance, nearest, 1e-8);
        hits += expected.value != 0;
    }
    assert_in_range(hits, 500, 1900);
    orr_system_destroy(system);
}

static void a_ray_into_a_bowl_meets_its_hollow_side_and_one_from_within_sees_nothing(void **state)
{
    (void)state;
    const orr_edge edges[] = {{.to = {-2, 0}},
                              {.to = {2, 0}, .radii = {2, 2}},
                              {.to = {1, 0}},
                              {.to = {-1, 0}, .radii = {1, 1}, .clockwise = true}};
    orr_shape_def bowl = orr_default_shape(ORR_SHAPE_OUTLINE);
    bowl.start = (orr_vec2){-1, 0};
    bowl.edges = edges;
    bowl.edge_count = 4;
    orr_system *system = make_system(ORR_SYSTEM_PLANAR);
    add(system, bowl, zero, 0);
    const orr_query_hit hit = cast(system, (orr_vec3){0.6, 5, 0}, (orr_vec3){0, -1e300, 0});
    assert_near(hit.distance, 5.8, 1e-12);
    assert_near(hit.normal.x, -0.6, 1e-12);
    assert_near(hit.normal.y, 0.8, 1e-12);
    assert_int_equal(cast(system, (orr_vec3){-1.5, -0.3, 0}, along_x).body.value, 0);
    orr_system_destroy(system);
}

static orr_system *make_tumble(bool proximity_test)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_PLANAR, 1);
    def.proximity_test = proximity_test;
    orr_system *system;
    assert_int_equal(orr_system_create(&def, &system, NULL), ORR_OK);
    const orr_shape_def plane = orr_default_shape(ORR_SHAPE_PLANE);
    orr_body_def ground = orr_default_body();
    ground.motion = ORR_MOTION_STATIC;
    ground.shapes = &plane;
    ground.shape_count = 1;
    assert_int_equal(orr_body_enter(system, &ground, NULL), ORR_OK);
    for (int i = 0; i < 20; i++)
        add(system, oval(0.5, 0.25), (orr_vec3){i % 4 + 0.01 * i, 1 + 0.3 * i, 0}, i);
    return system;
}

static void rays_find_moving_bodies_alike_with_and_without_the_proximity_test(void **state)
{
    (void)state;
    const orr_workspace_def def = orr_default_workspace();
    orr_workspace *workspace;
    assert_int_equal(orr_workspace_create(&def, &workspace, NULL), ORR_OK);
    orr_system *quick = make_tumble(true), *thorough = make_tumble(false);
    uint64_t seed = 2;
    for (int tick = 0; tick < 100; tick++) {
        assert_int_equal(orr_system_update(quick, workspace, 1.0 / 60), ORR_OK);
        assert_int_equal(orr_system_update(thorough, workspace, 1.0 / 60), ORR_OK);
        for (int trial = 0; trial < 50; trial++) {
            const orr_vec3 origin = {random_between(&seed, -3, 6), 4, 0};
            const orr_vec3 direction = {random_between(&seed, -2, 2), -1, 0};
            const orr_query_hit a = cast(quick, origin, direction);
            const orr_query_hit b = cast(thorough, origin, direction);
            assert_true(a.body.value != 0 && a.body.value == b.body.value);
            assert_near(a.distance, b.distance, 0);
        }
    }
    orr_system_destroy(quick);
    orr_system_destroy(thorough);
    orr_workspace_destroy(workspace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_call_takes_a_body_out_of_the_plane),
        cmocka_unit_test(an_oval_weighs_as_a_slab_a_metre_thick_and_turns_only_about_z),
        cmocka_unit_test(a_ray_hits_the_nearest_oval_that_it_does_not_start_in),
        cmocka_unit_test(a_ray_into_a_bowl_meets_its_hollow_side_and_one_from_within_sees_nothing),
        cmocka_unit_test(rays_find_moving_bodies_alike_with_and_without_the_proximity_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
