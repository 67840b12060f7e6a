// Sliding, holding, rolling and stacking, against their formulas.
#include "bench/orrery_engine.h"
#include "bench/scenes.h"
#include "physics/lab.h"

static orr_shape_def with_frictions(orr_shape_def shape, double at_rest, double sliding)
{
    shape.static_friction = at_rest;
    shape.friction = sliding;
    return shape;
}

static void box_slides_v_squared_over_2_mu_g_in_a_straight_line(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 20; trial++) {
        const double mu = random_between(&seed, 0.1, 0.7);
        const double speed = random_between(&seed, 2, 10);
        const double heading = random_between(&seed, 0, 2 * PI);
        const orr_vec3 way = VEC(cos(heading), 0, sin(heading));
        lab place = lab_on_earth();
        add(&place, static_at(VEC(0, -1, 0)), with_frictions(box(100, 1, 100), 1.3 * mu, mu));
        const orr_body_id crate = add(&place, moving(VEC(0, 0.3, 0), d3_scale(way, speed)),
                                      with_frictions(box(0.5, 0.3, 0.8), 1.3 * mu, mu));
        run_until_asleep(&place, 1000);
        const double distance = speed * speed / (2 * mu * GRAVITY);
        const orr_vec3 end = d3_add_scaled(VEC(0, 0.3, 0), way, distance);
        assert_near(d3_length(d3_sub(state_of(&place, crate).position, end)), 0, 0.02 * distance);
        lab_close(&place);
    }
}

// Returns the speed after two seconds.
static double released_on_slope(orr_shape_def shape, double height, double angle, double *distance)
{
    lab place = lab_on_earth();
    orr_body_def slope = static_at(D3_ZERO);
    slope.rotation = about(VEC(0, 0, 1), angle);
    add(&place, slope, with_frictions(plane(), 0.6, 0.4));
    orr_body_def def = dynamic_at(dquat_rotate(slope.rotation, VEC(0, height, 0)));
    def.rotation = slope.rotation;
    def.never_sleep = true;
    const orr_body_id body = add(&place, def, with_frictions(shape, 0.6, 0.4));
    run(&place, 120);
    const orr_body_state state = state_of(&place, body);
    lab_close(&place);
    *distance = d3_length(d3_sub(state.position, def.position));
    return d3_length(state.velocity);
}

static void box_holds_on_a_slope_just_under_its_static_friction(void **unused)
{
    (void)unused;
    double distance = 0;
    assert_near(released_on_slope(box(0.5, 0.5, 0.5), 0.5, atan(0.6 * 0.98), &distance), 0, 1e-4);
    assert_near(distance, 0, 2e-3);
}

static void box_slips_just_over_it_and_then_feels_dynamic_friction(void **unused)
{
    (void)unused;
    double distance = 0;
    assert_true(released_on_slope(box(0.5, 0.5, 0.5), 0.5, atan(0.6 * 1.02), &distance) > 2);
    const double angle = atan(0.8);
    assert_within_share(released_on_slope(box(0.5, 0.5, 0.5), 0.5, angle, &distance),
                        2 * GRAVITY * (sin(angle) - 0.4 * cos(angle)), 0.01);
}

static void ball_rolls_down_a_slope_at_five_sevenths_of_g_sine(void **unused)
{
    (void)unused;
    double distance = 0;
    assert_within_share(released_on_slope(sphere(0.2), 0.2, 0.4, &distance),
                        2 * GRAVITY * sin(0.4) * 5 / 7, 0.005);
}

static void sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed(void **unused)
{
    (void)unused;
    const double radii[] = {0.0286, 0.5, 3};
    for (size_t i = 0; i < 3; i++) {
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0);
        const orr_body_id ball =
            add(&place, moving(VEC(0, radii[i], 0), VEC(7, 0, 0)), sphere(radii[i]));
        run(&place, 300);
        assert_within_share(state_of(&place, ball).velocity.x, 5, 0.005);
        assert_within_share(state_of(&place, ball).angular_velocity.z, -5 / radii[i], 0.005);
        lab_close(&place);
    }
}

static void frictionless_cube_crosses_flush_tiles_without_catching(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    for (int tile = 0; tile < 20; tile++) {
        add(&place, static_at(VEC(tile, -0.5, 0)), with_surface(box(0.5, 0.5, 2), 0, 0));
    }
    const orr_body_id cube =
        add(&place, moving(VEC(0, 0.4, 0), VEC(5, 0, 0)), with_surface(box(0.4, 0.4, 0.4), 0, 0));
    run(&place, 210);
    assert_near(state_of(&place, cube).velocity.x, 5, 0.05);
    assert_near(state_of(&place, cube).rotation.z, 0, 0.005);
    lab_close(&place);
}

static void kinematic_platform_carries_its_load_and_is_not_slowed(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    orr_body_def def = static_at(VEC(0, -0.5, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    const orr_body_id platform = add(&place, def, box(3, 0.5, 3));
    const orr_body_id crate = add(&place, dynamic_at(VEC(0, 0.5, 0)), box(0.5, 0.5, 0.5));
    run_until_asleep(&place, 100);
    assert_ok(orr_body_set_state(place.system, platform, NULL, NULL, &VEC(1, 0, 0), NULL));
    run(&place, 300);
    assert_near(state_of(&place, platform).position.x, 5, 1e-3);
    assert_near(state_of(&place, crate).position.x, 5 - 1 / (2 * 0.6 * GRAVITY), 5e-3);
    lab_close(&place);
}

static void crate_on_a_turntable_keeps_its_radius(void **unused)
{
    (void)unused;
    const double spins[] = {0.05, 0.3, 1.5};
    for (size_t i = 0; i < 6; i++) {
        const double spin = spins[i / 2];
        lab place = lab_on_earth();
        orr_body_def def = dynamic_at(VEC(0, -0.5, 0));
        def.angular_velocity.y = spin;
        if (i % 2)
            def.motion = ORR_MOTION_KINEMATIC;
        else
            def.locks = ORR_LOCK_X | ORR_LOCK_Y | ORR_LOCK_Z | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Z;
        add(&place, def, box(3, 0.5, 3));
        def = moving(VEC(1, 0.2, 0), VEC(0, 0, -spin));
        def.angular_velocity.y = spin;
        const orr_body_id crate = add(&place, def, box(0.2, 0.2, 0.2));
        run(&place, 3600);
        const orr_vec3 end = state_of(&place, crate).position;
        // It strays by under 0.003% of the way that it is carried.
        assert_near(d3_length(VEC(end.x, 0, end.z)), 1, 3e-5 * spin * 60);
        lab_close(&place);
    }
}

static void box_topples_only_when_its_centre_is_past_the_edge(void **unused)
{
    (void)unused;
    for (int past = 0; past < 2; past++) {
        lab place = lab_on_earth();
        add(&place, static_at(VEC(-2, -1, 0)), box(2, 1, 2));
        const orr_body_id crate =
            add(&place, dynamic_at(VEC(past ? 0.01 : -0.01, 0.5, 0)), box(0.5, 0.5, 0.5));
        run(&place, 240);
        assert_int_equal(state_of(&place, crate).position.y < 0, past);
        lab_close(&place);
    }
}

static void platform_holds_more_crates_than_there_are_colours(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    add(&place, dynamic_at(VEC(0, 0.25, 0)), box(6, 0.25, 6));
    orr_body_id crates[100];
    for (int i = 0; i < 100; i++) {
        const int row = i / 10;
        crates[i] = add(&place, dynamic_at(VEC(i % 10 - 4.5, 0.9, row - 4.5)), box(0.3, 0.3, 0.3));
    }
    run_until_asleep(&place, 200);
    for (int i = 0; i < 100; i++) {
        assert_near(state_of(&place, crates[i]).position.y, 0.8, 2e-3);
    }
    lab_close(&place);
}

// How far the last body of a scene moves.
static double displacement_of_top(bench_scene scene, int ticks)
{
    orr_body_id *bodies = bench_allocate(scene.body_count, sizeof *bodies);
    lab place = lab_on_earth();
    orr_system_destroy(place.system);
    place.system = bench_build_system(&scene, bodies);
    const orr_vec3 start = state_of(&place, bodies[scene.body_count - 1]).position;
    run(&place, ticks);
    const orr_vec3 end = state_of(&place, bodies[scene.body_count - 1]).position;
    lab_close(&place);
    free(bodies);
    bench_scene_free(&scene);
    return d3_length(d3_sub(end, start));
}

static void crooked_column_of_twenty_cubes_stands(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    bench_scene scene = bench_column(20);
    for (size_t i = 0; i < scene.body_count; i++) {
        scene.bodies[i].position.x += random_between(&seed, -0.03, 0.03);
        scene.bodies[i].position.z += random_between(&seed, -0.03, 0.03);
    }
    assert_near(displacement_of_top(scene, 3600), 0, 0.1);
}

static void pyramid_of_forty_rows_stands(void **unused)
{
    (void)unused;
    assert_near(displacement_of_top(bench_pyramid(40), 600), 0, 0.11);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(box_slides_v_squared_over_2_mu_g_in_a_straight_line),
        cmocka_unit_test(box_holds_on_a_slope_just_under_its_static_friction),
        cmocka_unit_test(box_slips_just_over_it_and_then_feels_dynamic_friction),
        cmocka_unit_test(ball_rolls_down_a_slope_at_five_sevenths_of_g_sine),
        cmocka_unit_test(sliding_ball_ends_up_rolling_at_five_sevenths_of_its_speed),
        cmocka_unit_test(frictionless_cube_crosses_flush_tiles_without_catching),
        cmocka_unit_test(kinematic_platform_carries_its_load_and_is_not_slowed),
        cmocka_unit_test(crate_on_a_turntable_keeps_its_radius),
        cmocka_unit_test(box_topples_only_when_its_centre_is_past_the_edge),
        cmocka_unit_test(platform_holds_more_crates_than_there_are_colours),
        cmocka_unit_test(crooked_column_of_twenty_cubes_stands),
        cmocka_unit_test(pyramid_of_forty_rows_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
