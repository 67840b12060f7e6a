// Bodies that hit each other: momentum, restitution, overlap and tunnelling.
#include "physics/lab.h"

static void head_on_balls_leave_as_momentum_and_restitution_say(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (int trial = 0; trial < 50; trial++) {
        const double e = trial % 5 * 0.25;
        const double speed = trial < 45 ? random_between(&seed, 0.2, 20) : 200;
        lab place = lab_in_space();
        orr_body_def first = moving(VEC(-random_between(&seed, 0.11, 0.3), 0, 0), VEC(speed, 0, 0));
        orr_body_def second = dynamic_at(D3_ZERO);
        first.never_sleep = second.never_sleep = true;
        first.mass = random_between(&seed, 1, 10);
        second.mass = random_between(&seed, 1, 10);
        const orr_body_id a = add(&place, first, with_surface(sphere(0.05), 0.6, e));
        const orr_body_id b = add(&place, second, with_surface(sphere(0.05), 0.6, e));
        run(&place, 65);
        const double total = first.mass + second.mass;
        assert_near(state_of(&place, a).velocity.x, speed * (first.mass - e * second.mass) / total,
                    0.002 * speed);
        assert_near(state_of(&place, b).velocity.x, speed * first.mass * (1 + e) / total,
                    0.002 * speed);
        lab_close(&place);
    }
}

static void glancing_ball_sends_the_other_along_the_line_of_centres(void **unused)
{
    (void)unused;
    const double radius = 0.0286;
    for (int step = 1; step <= 12; step++) {
        const double cut = step * 0.11;
        lab place = lab_in_space();
        const orr_shape_def shape = with_surface(sphere(radius), 0, 1);
        add(&place, moving(VEC(-1 - 0.013 * step, 0, -2 * radius * sin(cut)), VEC(8, 0, 0)), shape);
        const orr_body_id target = add(&place, dynamic_at(D3_ZERO), shape);
        run(&place, 20);
        const orr_vec3 velocity = state_of(&place, target).velocity;
        assert_near(atan2(velocity.z, velocity.x), cut, 2e-3);
        assert_near(d3_length(velocity), 8 * cos(cut), 0.02);
        lab_close(&place);
    }
}

static void ball_that_only_passes_close_by_is_not_deflected(void **unused)
{
    (void)unused;
    for (int phase = 0; phase < 20; phase++) {
        lab place = lab_in_space();
        add(&place, static_at(D3_ZERO), phase % 2 ? sphere(0.1) : box(0.1, 0.1, 0.1));
        const orr_body_id ball =
            add(&place, moving(VEC(-2 - 0.025 * phase, 0.203, 0), VEC(30, 0, 0)), sphere(0.1));
        run(&place, 10);
        assert_near(d3_length(d3_sub(state_of(&place, ball).velocity, VEC(30, 0, 0))), 0, 1e-3);
        lab_close(&place);
    }
}

static void random_clusters_keep_their_momentum_and_gain_no_energy(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < 60; trial++) {
        uint64_t seed = trial;
        lab place = lab_in_space();
        orr_body_id bodies[8];
        double momentum_scale = 0;
        for (int i = 0; i < 8; i++) {
            const orr_vec3 corner = VEC(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
            orr_body_def def = moving(corner, d3_sub_scaled(random_vector(&seed, 0.5), corner, 3));
            def.rotation = random_rotation(&seed);
            def.angular_velocity = random_vector(&seed, 3);
            def.mass = random_between(&seed, 1, 10);
            def.never_sleep = true;
            const orr_shape_def shape = random_shape(&seed, 0.2, 0.45);
            bodies[i] =
                add(&place, def,
                    with_surface(shape, (double)(trial % 3) * 0.4, (double)(trial % 5) * 0.25));
            momentum_scale += def.mass * d3_length(def.velocity);
        }
        const totals before = totals_of(&place, bodies, 8);
        run(&place, 60);
        const totals after = totals_of(&place, bodies, 8);
        assert_near(d3_length(d3_sub(after.momentum, before.momentum)), 0, 1e-5 * momentum_scale);
        assert_near(d3_length(d3_sub(after.angular_momentum, before.angular_momentum)), 0,
                    0.02 * sqrt(3) * momentum_scale);
        assert_near(after.kinetic_energy, 0, 1.005 * before.kinetic_energy);
        lab_close(&place);
    }
}

static void ball_bounces_to_e_squared_of_its_drop_from_every_phase_of_a_tick(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 160; trial++) {
        const double e = 0.3 + 0.1 * (trial % 8) - 1e-12;
        const double height = 5 + 0.00107 * trial;
        lab place = lab_on_earth();
        add_ground(&place, 0.6, e);
        const orr_body_id ball =
            add(&place, dynamic_at(VEC(0, height + 0.5, 0)), with_surface(sphere(0.5), 0.6, e));
        assert_within_share(next_apex(&place, ball) - 0.5, e * e * height, 0.005);
        lab_close(&place);
    }
}

static void cube_dropped_flat_bounces_without_spinning_and_comes_to_rest(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add(&place, static_at(VEC(0, -1, 0)), with_surface(box(10, 1, 10), 0.6, 0.6));
    const orr_body_id cube =
        add(&place, dynamic_at(VEC(1, 5.5, 2)), with_surface(box(0.5, 0.5, 0.5), 0.6, 0.6));
    assert_within_share(next_apex(&place, cube) - 0.5, 0.36 * 5, 0.005);
    assert_near(d3_length(state_of(&place, cube).angular_velocity), 0, 1e-4);
    run_until_asleep(&place, 600);
    assert_near(state_of(&place, cube).position.y, 0.5, 1e-3);
    lab_close(&place);
}

static void box_dropped_flat_without_bounce_stays_where_it_lands(void **unused)
{
    (void)unused;
    for (int phase = 0; phase < 20; phase++) {
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0);
        const orr_body_id crate = add(&place, dynamic_at(VEC(0, 2 + 0.013 * phase, 0)),
                                      box(0.5, 0.1 + 0.04 * phase, 0.3));
        run_until_asleep(&place, 120);
        const orr_vec3 end = state_of(&place, crate).position;
        assert_near(d3_length(VEC(end.x, 0, end.z)), 0, 1e-3);
        lab_close(&place);
    }
}

static void
overlapping_balls_part_within_two_seconds_at_three_metres_a_second_at_most(void **unused)
{
    (void)unused;
    const double offsets[] = {0, 1e-9, 0.3};
    for (size_t i = 0; i < 3; i++) {
        lab place = lab_in_space();
        const orr_body_id a = add(&place, dynamic_at(D3_ZERO), with_surface(sphere(0.5), 0.6, 1));
        const orr_body_id b =
            add(&place, dynamic_at(VEC(offsets[i], 0, 0)), with_surface(sphere(0.5), 0.6, 1));
        double distance = offsets[i];
        for (int tick = 0; tick < 120; tick++) {
            run(&place, 1);
            const double now =
                d3_length(d3_sub(state_of(&place, a).position, state_of(&place, b).position));
            assert_near(now - distance, 0, 3.001 * TICK_S);
            distance = now;
        }
        assert_near(distance, 1, 1e-3);
        lab_close(&place);
    }
}

static void nothing_fast_passes_through_a_thin_wall(void **unused)
{
    (void)unused;
    uint64_t seed = 4;
    for (int trial = 0; trial < 300; trial++) {
        lab place = lab_in_space();
        const double e = trial % 2 * 0.5;
        add(&place, static_at(D3_ZERO), with_surface(box(0.01, 500, 500), 0.6, e));
        orr_shape_def shapes[2] = {with_surface(random_shape(&seed, 0.02, 0.1), 0.6, e),
                                   box(0.05, 0.05, 0.05)};
        shapes[1].position = VEC(0, 0.2, 0);
        orr_body_def def = moving(VEC(-random_between(&seed, 1, 6), 0, 0),
                                  d3_add(VEC(250, 0, 0), random_vector(&seed, 50)));
        def.rotation = random_rotation(&seed);
        def.angular_velocity = random_vector(&seed, trial % 3 * 50);
        def.shapes = shapes;
        def.shape_count = trial % 4 < 2 ? 1 : 2;
        orr_body_id shot;
        assert_ok(orr_body_enter(place.system, &def, &shot));
        for (int tick = 0; tick < 30; tick++) {
            run(&place, 1);
            assert_true(state_of(&place, shot).position.x < 0);
        }
        lab_close(&place);
    }
}

static void ball_struck_in_mid_tick_does_not_pass_through_a_wall(void **unused)
{
    (void)unused;
    for (int phase = 0; phase < 40; phase++) {
        lab place = lab_in_space();
        const orr_shape_def shape = with_surface(sphere(0.05), 0, phase % 2);
        orr_body_def wall = static_at(VEC(0.5, 0, 0));
        wall.motion = phase < 20 ? ORR_MOTION_STATIC : ORR_MOTION_KINEMATIC;
        add(&place, wall, box(0.01, 5, 5));
        add(&place, moving(VEC(-3 - 0.15 * phase, 0, 0), VEC(200, 0, 0)), shape);
        const orr_body_id struck = add(&place, dynamic_at(D3_ZERO), shape);
        run(&place, 10);
        assert_true(state_of(&place, struck).position.x < 0.5);
        lab_close(&place);
    }
}

static void every_shape_dropped_on_every_other_comes_to_rest_above_the_ground(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < 60; trial++) {
        uint64_t seed = trial;
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0);
        orr_body_id bodies[4];
        for (int i = 0; i < 4; i++) {
            orr_body_def def =
                dynamic_at(d3_add(VEC(0, 1.5 + 2.5 * i, 0), random_vector(&seed, 0.1)));
            def.rotation = random_rotation(&seed);
            def.linear_damping = def.angular_damping = 0.5;
            bodies[i] = add(&place, def, random_shape(&seed, 0.15, 0.5));
        }
        run_until_asleep(&place, 2400);
        for (int i = 0; i < 4; i++) {
            assert_true(state_of(&place, bodies[i]).position.y > 0.14);
        }
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(head_on_balls_leave_as_momentum_and_restitution_say),
        cmocka_unit_test(glancing_ball_sends_the_other_along_the_line_of_centres),
        cmocka_unit_test(ball_that_only_passes_close_by_is_not_deflected),
        cmocka_unit_test(random_clusters_keep_their_momentum_and_gain_no_energy),
        cmocka_unit_test(ball_bounces_to_e_squared_of_its_drop_from_every_phase_of_a_tick),
        cmocka_unit_test(cube_dropped_flat_bounces_without_spinning_and_comes_to_rest),
        cmocka_unit_test(box_dropped_flat_without_bounce_stays_where_it_lands),
        cmocka_unit_test(
            overlapping_balls_part_within_two_seconds_at_three_metres_a_second_at_most),
        cmocka_unit_test(nothing_fast_passes_through_a_thin_wall),
        cmocka_unit_test(ball_struck_in_mid_tick_does_not_pass_through_a_wall),
        cmocka_unit_test(every_shape_dropped_on_every_other_comes_to_rest_above_the_ground),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
