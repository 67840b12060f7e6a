// Flight and impacts in a planar system, against closed forms and the laws of conservation.
#include "physics/planar_lab.h"

static orr_shape_def elastic(orr_shape_def shape)
{
    return with_surface(shape, 0, 1);
}

static void table_of_ovals_keeps_its_energy_for_ten_minutes(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    add_walls(&place, 3, 1.5, 0.2, 0, 1);
    const orr_body_id bodies[] = {
        add(&place, weighing(moving(XY(-2, 0.1), XY(4, 0)), 1), elastic(circle(0.2))),
        add(&place, weighing(turned(dynamic_at(XY(0, 0)), 0.5), 1), elastic(oval(0.45, 0.25))),
        add(&place, weighing(turned(dynamic_at(XY(1.5, 0.2)), 2), 1), elastic(oval(0.5, 0.15)))};
    uint64_t impacts = 0;
    for (int second = 0; second < 600; second++) {
        impacts += run_counting(&place, 60, ORR_COUNT_IMPACT_IMPULSES);
        assert_within_share(total_energy(&place, bodies, 3, 0), 8, 1e-9);
        assert_near(deepest_overlap(&place), 0, 1e-6);
        for (int i = 0; i < 3; i++) {
            assert_near(state_of(&place, bodies[i]).position.x, 0, 3);
            assert_near(state_of(&place, bodies[i]).position.y, 0, 1.5);
        }
    }
    assert_true(impacts > 1000);
    lab_close(&place);
}

static void elastic_shapes_keep_their_energy_under_gravity(void **unused)
{
    (void)unused;
    static const orr_edge ell[] = {{.to = {0.5, 0}},   {.to = {0.5, 0.1}}, {.to = {0.1, 0.1}},
                                   {.to = {0.1, 0.4}}, {.to = {0, 0.4}},   {.to = {0, 0}}};
    const orr_shape_def shapes[] = {circle(0.2), oval(0.3, 0.1), block(0.3, 0.15),
                                    outline((orr_vec2){0, 0}, ell, 6)};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        lab place = planar_lab(GRAVITY);
        add_bowl(&place, 3, 0, 1);
        add_walls(&place, 3, 5, 0.001, 0, 1);
        orr_body_id bodies[4];
        uint64_t random = seed;
        for (int i = 0; i < 4; i++) {
            const orr_body_def def =
                turned(dynamic_at(XY(i - 1.6, 0)), random_between(&random, 0, 6));
            bodies[i] = add(&place, weighing(def, 1), elastic(shapes[i]));
        }
        const double energy = total_energy(&place, bodies, 4, GRAVITY);
        assert_int_equal(run_counting(&place, 1200, ORR_COUNT_COLLAPSES), 0);
        assert_near(total_energy(&place, bodies, 4, GRAVITY), energy, 1e-6);
        lab_close(&place);
    }
}

static uint64_t collisions_of_masses(double ratio, double gravity, double speed)
{
    lab place = planar_lab(gravity);
    add(&place, static_at(XY(0, 0)), elastic(plane()));
    add(&place, static_at(XY(-0.5, 0)), elastic(block(0.5, 5)));
    const double lift = gravity > 0 ? 0.5 : 1;
    add(&place, weighing(dynamic_at(XY(0.7, lift)), 1), elastic(block(0.5, 0.5)));
    add(&place, weighing(moving(XY(2, lift), XY(-speed, 0)), ratio), elastic(block(0.5, 0.5)));
    const uint64_t count = run_counting(&place, (int)ceil(600 / speed), ORR_COUNT_IMPACT_IMPULSES);
    lab_close(&place);
    return count;
}

// Galperin, "Playing Pool with Pi" (2003).
static void masses_in_front_of_a_wall_count_the_digits_of_pi(void **unused)
{
    (void)unused;
    for (int has_gravity = 0; has_gravity < 2; has_gravity++) {
        for (int speed = 1; speed <= 9; speed *= 3) {
            assert_int_equal(collisions_of_masses(1, has_gravity * GRAVITY, speed), 3);
            assert_int_equal(collisions_of_masses(100, has_gravity * GRAVITY, speed), 31);
            assert_int_equal(collisions_of_masses(10000, has_gravity * GRAVITY, speed), 314);
        }
    }
}

static void ball_rises_to_the_square_of_its_restitution_at_any_tick_rate_and_scale(void **unused)
{
    (void)unused;
    const int rates[] = {1, 7, 60, 240};
    for (int i = 0; i < 4; i++) {
        const double u = i % 2 ? 100 : 1;
        lab place = lab_from(orr_default_system(ORR_SYSTEM_PLANAR, u));
        add_ground(&place, 0.3, 0.75);
        const orr_body_id ball =
            add(&place, dynamic_at(XY(0, 3.5 * u)), with_surface(circle(0.5 * u), 0.3, 0.75));
        for (int tick = 0; tick < rates[i]; tick++) {
            assert_ok(orr_system_update(place.system, place.workspace, 1.0 / rates[i]));
        }
        const double fall_s = sqrt(2 * 3 / GRAVITY);
        const double rise_s = 1 - fall_s;
        assert_near(state_of(&place, ball).position.y / u,
                    0.5 + GRAVITY * rise_s * (0.75 * fall_s - rise_s / 2), 1e-7);
        lab_close(&place);
    }
}

static void cradle_passes_the_blow_to_its_last_ball_touching_or_not(void **unused)
{
    (void)unused;
    const double gaps[] = {0, 1e-5, 1e-3};
    for (int trial = 0; trial < 6; trial++) {
        lab place = planar_lab(GRAVITY);
        orr_body_id balls[5];
        for (int i = 0; i < 5; i++) {
            const double x = i * (0.2 + gaps[trial % 3]);
            balls[i] = add(&place, dynamic_at(i ? XY(x, 0) : XY(-0.6, 0.2)), elastic(circle(0.1)));
            tie_to_world(&place, trial < 3 ? ORR_JOINT_ROD : ORR_JOINT_CABLE, balls[i], XY(x, 1), 1,
                         0);
        }
        const double energy = total_energy(&place, balls, 5, GRAVITY);
        run(&place, 60);
        assert_within_share(total_energy(&place, &balls[4], 1, GRAVITY), energy, 1e-4);
        lab_close(&place);
    }
}

static void sharp_tips_that_slide_along_the_floor_meet_and_rebound(void **unused)
{
    (void)unused;
    static const orr_edge diamond[] = {{.to = {0.3, 0}},    {.to = {1, 0.25}},  {.to = {0.3, 0.5}},
                                       {.to = {-0.3, 0.5}}, {.to = {-1, 0.25}}, {.to = {-0.3, 0}}};
    static const orr_edge wedge[] = {{.to = {1, 0}}, {.to = {0, 0.3}}, {.to = {-1, 0}}};
    const orr_shape_def shapes[] = {outline((orr_vec2){-0.3, 0}, diamond, 6),
                                    outline((orr_vec2){-1, 0}, wedge, 3)};
    for (int i = 0; i < 2; i++) {
        lab place = planar_lab(GRAVITY);
        add_ground(&place, 0, 1);
        const orr_body_id left = add(&place, moving(XY(-1.503, 0), XY(1, 0)), elastic(shapes[i]));
        const orr_body_id right = add(&place, moving(XY(1.503, 0), XY(-1, 0)), elastic(shapes[i]));
        run(&place, 60);
        // The wedges are struck below their centres, and so are set rocking too.
        assert_near(state_of(&place, left).velocity.x, -1, i ? 0.2 : 1e-9);
        assert_near(state_of(&place, right).velocity.x, 1, i ? 0.2 : 1e-9);
        lab_close(&place);
    }
}

static void block_that_lands_flat_does_not_start_to_spin(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    add_ground(&place, 0.5, 0.5);
    const orr_body_id body =
        add(&place, dynamic_at(XY(0, 2)), with_surface(block(0.5, 0.25), 0.5, 0.5));
    assert_near(next_apex(&place, body), 0.25 + 1.75 / 4, 1e-6);
    run(&place, 200);
    assert_near(state_of(&place, body).rotation.z, 0, 1e-7);
    assert_near(state_of(&place, body).position.y, 0.25, 1e-7);
    lab_close(&place);
}

static void no_shot_or_spin_gets_through_a_thin_wall(void **unused)
{
    (void)unused;
    const orr_shape_def shapes[] = {circle(0.005), block(0.3, 0.005), oval(0.2, 0.01),
                                    block(0.01, 0.01)};
    for (uint64_t seed = 0; seed < 16; seed++) {
        uint64_t random = seed;
        lab place = planar_lab(GRAVITY);
        const double restitution = seed < 8 ? 0.9 : 0;
        add_walls(&place, 1, 1, 0.001, 0.3, restitution);
        const double aim = random_between(&random, 0, 2 * PI);
        orr_body_def def = moving(XY(0, 0), XY(999 * cos(aim), 999 * sin(aim)));
        def.angular_velocity.z = random_between(&random, -1400, 1400);
        const orr_body_id shot = add(&place, def, with_surface(shapes[seed % 4], 0.3, restitution));
        for (int tick = 0; tick < 60; tick++) {
            run(&place, 1);
            assert_near(state_of(&place, shot).position.x, 0, 1);
            assert_near(state_of(&place, shot).position.y, 0, 1);
        }
        lab_close(&place);
    }
}

static void kinematic_bat_sends_a_sleeping_ball_off_at_twice_its_speed(void **unused)
{
    (void)unused;
    orr_system_def def = planar_def(0);
    def.sleep = true;
    lab place = lab_from(def);
    const orr_body_id ball = add(&place, dynamic_at(XY(0, 0)), elastic(circle(0.1)));
    run_until_asleep(&place, 60);
    orr_body_def bat = moving(XY(-1.21, 0), XY(2, 0));
    bat.motion = ORR_MOTION_KINEMATIC;
    add(&place, bat, elastic(block(0.1, 1)));
    run(&place, 60);
    assert_near(state_of(&place, ball).position.x, 4 * (1 - 0.505), 1e-8);
    lab_close(&place);
}

static void ball_that_hits_a_hinged_bar_keeps_the_energy_of_both(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    const orr_body_id bodies[] = {
        add(&place, weighing(dynamic_at(XY(1, 0)), 3), elastic(block(1, 0.05))),
        add(&place, weighing(moving(XY(0.7, -1), XY(0, 2)), 1), elastic(circle(0.1)))};
    add_ball_joint(&place, bodies[0], (orr_body_id){0}, XY(0, 0));
    run(&place, 40);
    assert_within_share(total_energy(&place, bodies, 2, 0), 2, 1e-6);
    assert_within_share(totals_of(&place, bodies, 2).angular_momentum.z, 1.4, 1e-6);
    assert_true(state_of(&place, bodies[0]).angular_velocity.z > 0.1);
    lab_close(&place);
}

static void cable_snaps_taut_with_its_restitution(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    const orr_body_id bob = add(&place, dynamic_at(XY(0, -1)), circle(0.1));
    tie_to_world(&place, ORR_JOINT_CABLE, bob, XY(0, 0), 2, 0.5);
    assert_near(next_apex(&place, bob), -2 + 0.25, 1e-7);
    run(&place, 200);
    assert_near(state_of(&place, bob).position.y, -2, 1e-7);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(table_of_ovals_keeps_its_energy_for_ten_minutes),
        cmocka_unit_test(elastic_shapes_keep_their_energy_under_gravity),
        cmocka_unit_test(masses_in_front_of_a_wall_count_the_digits_of_pi),
        cmocka_unit_test(ball_rises_to_the_square_of_its_restitution_at_any_tick_rate_and_scale),
        cmocka_unit_test(cradle_passes_the_blow_to_its_last_ball_touching_or_not),
        cmocka_unit_test(sharp_tips_that_slide_along_the_floor_meet_and_rebound),
        cmocka_unit_test(block_that_lands_flat_does_not_start_to_spin),
        cmocka_unit_test(no_shot_or_spin_gets_through_a_thin_wall),
        cmocka_unit_test(kinematic_bat_sends_a_sleeping_ball_off_at_twice_its_speed),
        cmocka_unit_test(ball_that_hits_a_hinged_bar_keeps_the_energy_of_both),
        cmocka_unit_test(cable_snaps_taut_with_its_restitution),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
