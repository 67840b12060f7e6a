// Bodies on their own, and on joints, against their formulas.
#include "physics/lab.h"

static void free_fall_follows_the_parabola_at_any_tick_rate(void **unused)
{
    (void)unused;
    const int rates[] = {1, 10, 30, 60, 144, 240};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++) {
        lab place = lab_on_earth();
        const orr_body_id ball = add(&place, moving(D3_ZERO, VEC(3, 4, 0)), sphere(0.5));
        for (int tick = 1; tick <= 2 * rates[i]; tick++) {
            const double t = (double)tick / rates[i];
            assert_ok(orr_system_update(place.system, place.workspace, 1.0 / rates[i]));
            assert_near(state_of(&place, ball).position.x, 3 * t, 1e-3);
            assert_near(state_of(&place, ball).position.y, 4 * t - GRAVITY * t * t / 2, 1e-3);
            assert_near(state_of(&place, ball).velocity.y, 4 - GRAVITY * t, 1e-3);
        }
        lab_close(&place);
    }
}

static void damping_decays_speed_exponentially(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = moving(D3_ZERO, VEC(10, 0, 0));
    def.angular_velocity = VEC(0, 10, 0);
    def.linear_damping = 0.5;
    def.angular_damping = 2;
    const orr_body_id ball = add(&place, def, sphere(0.5));
    run(&place, 60);
    assert_within_share(state_of(&place, ball).velocity.x, 10 * exp(-0.5), 1e-3);
    assert_within_share(state_of(&place, ball).position.x, 20 * (1 - exp(-0.5)), 1e-3);
    assert_within_share(state_of(&place, ball).angular_velocity.y, 10 * exp(-2), 1e-3);
    lab_close(&place);
}

static void tumbling_box_keeps_its_angular_momentum_and_energy_and_flips(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.angular_velocity = VEC(0.05, 8, 0.05); // Near the middle axis, which is unstable.
    const orr_body_id brick = add(&place, def, box(0.1, 0.3, 0.5));
    const totals before = totals_of(&place, &brick, 1);
    double least_uprightness = 1;
    for (int tick = 0; tick < 3600; tick++) {
        run(&place, 1);
        const totals now = totals_of(&place, &brick, 1);
        assert_near(d3_length(d3_sub(now.angular_momentum, before.angular_momentum)), 0,
                    2e-3 * d3_length(before.angular_momentum));
        assert_within_share(now.kinetic_energy, before.kinetic_energy, 5e-3);
        least_uprightness =
            fmin(least_uprightness, dquat_rotate(state_of(&place, brick).rotation, VEC(0, 1, 0)).y);
    }
    assert_near(least_uprightness, -1, 0.01);
    lab_close(&place);
}

static void symmetric_body_precesses_at_its_momentum_over_its_transverse_moment(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.mass = 3;
    def.angular_velocity = VEC(5, 40, 0);
    const orr_body_id slab = add(&place, def, box(1, 0.2, 1));
    const double across = 1 + 0.2 * 0.2;
    const orr_vec3 momentum = VEC(5 * across, 40 * 2.0, 0);
    run(&place, 60);
    const orr_vec3 expected =
        dquat_rotate(about(momentum, d3_length(momentum) / across), VEC(0, 1, 0));
    const orr_vec3 axis = dquat_rotate(state_of(&place, slab).rotation, VEC(0, 1, 0));
    assert_near(d3_length(d3_sub(axis, expected)), 0, 1e-3);
    lab_close(&place);
}

static void impulse_at_a_point_gives_both_kinds_of_momentum(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_shape_def shape = box(0.2, 0.3, 0.7);
    shape.position = VEC(1, 0, 0.5);
    shape.rotation = about(VEC(1, 2, 3), 1);
    const orr_body_id body = add(&place, dynamic_at(VEC(0, 1, 0)), shape);
    const orr_vec3 impulse = VEC(30, -20, 100);
    const orr_vec3 point = VEC(1.2, 1.4, 0.1);
    assert_ok(orr_body_apply_impulse(place.system, body, impulse, point));
    run(&place, 100);
    const totals sum = totals_of(&place, &body, 1);
    assert_near(d3_length(d3_sub(sum.momentum, impulse)), 0, 1e-3);
    assert_near(d3_length(d3_sub(sum.angular_momentum, d3_cross(point, impulse))), 0, 1e-2);
    lab_close(&place);
}

static void sustained_force_accelerates_however_slowly_until_it_is_zeroed(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.mass = 100;
    const orr_body_id ball = add(&place, def, sphere(1));
    assert_ok(orr_body_set_sustained_force(place.system, ball, &VEC(1, 0, 0), NULL));
    assert_ok(orr_body_set_sustained_force(place.system, ball, NULL, &VEC(0, 0.4, 0)));
    run(&place, 600);
    assert_within_share(state_of(&place, ball).position.x, 0.01 * 100 / 2, 1e-3);
    assert_within_share(state_of(&place, ball).angular_velocity.y, 0.4 / 40 * 10, 1e-3);
    assert_ok(orr_body_set_sustained_force(place.system, ball, &D3_ZERO, &D3_ZERO));
    run(&place, 60);
    assert_within_share(state_of(&place, ball).velocity.x, 0.1, 1e-3);
    lab_close(&place);
}

static void speed_is_clamped_and_a_body_that_leaves_the_bounds_is_reported(void **unused)
{
    (void)unused;
    orr_system_def settings = orr_default_system(ORR_SYSTEM_RIGID, 1);
    settings.max_speed = 5;
    settings.bounds_min.y = -20;
    lab place = lab_from(settings);
    orr_body_def def = dynamic_at(D3_ZERO);
    def.user_data = 77;
    const orr_body_id ball = add(&place, def, sphere(1));
    run(&place, 120);
    assert_near(state_of(&place, ball).velocity.y, -5, 1e-5);
    run_until_asleep(&place, 200);
    size_t count = 0;
    const orr_body_event *events = orr_system_body_events(place.system, &count);
    assert_int_equal(count, 1);
    assert_int_equal(events[0].kind, ORR_BODY_LEFT_BOUNDS);
    assert_int_equal(events[0].user_data, 77);
    assert_int_equal(orr_body_leave(place.system, ball), ORR_NO_SUCH_BODY);
    lab_close(&place);
}

static void pendulum_has_its_period_and_keeps_swinging(void **unused)
{
    (void)unused;
    const double length = 2;
    const double radius = 0.3;
    const double angle = 0.3;
    lab place = lab_on_earth();
    const orr_body_id bob =
        add(&place, dynamic_at(VEC(length * sin(angle), -length * cos(angle), 0)), sphere(radius));
    add_ball_joint(&place, bob, (orr_body_id){0}, D3_ZERO);
    double crossings[2] = {0, 0};
    int count = 0;
    double widest = 0;
    for (int tick = 1; count < 11 && tick < 6000; tick++) {
        const double before = state_of(&place, bob).position.x;
        run(&place, 1);
        const double x = state_of(&place, bob).position.x;
        widest = count == 10 ? fmax(widest, x) : 0;
        if (before > 0 && x <= 0) {
            crossings[count++ > 0] = (tick - x / (x - before)) * TICK_S;
        }
    }
    const double equivalent = length + 0.4 * radius * radius / length;
    const double period = 2 * PI * sqrt(equivalent / GRAVITY) * (1 + angle * angle / 16);
    assert_within_share((crossings[1] - crossings[0]) / 10, period, 2e-3);
    assert_within_share(widest, length * sin(angle), 0.02);
    lab_close(&place);
}

static void gyroscope_precesses_at_torque_over_momentum(void **unused)
{
    (void)unused;
    const double spin = 60;
    const double arm = 0.1;
    const double rate = GRAVITY * arm / (2 * 0.5 * 0.5 / 3 * spin);
    lab place = lab_on_earth();
    orr_body_def def = moving(VEC(arm, 0, 0), VEC(0, 0, -rate * arm));
    def.angular_velocity = VEC(spin, rate, 0);
    const orr_body_id wheel = add(&place, def, box(0.05, 0.5, 0.5));
    add_ball_joint(&place, wheel, (orr_body_id){0}, D3_ZERO);
    run(&place, 600);
    const orr_vec3 at = state_of(&place, wheel).position;
    assert_within_share(atan2(-at.z, at.x), rate * 10, 0.02);
    assert_near(at.y, 0, 0.05 * arm);
    lab_close(&place);
}

static void chain_with_a_heavy_end_gains_no_energy(void **unused)
{
    (void)unused;
    const double end_masses[] = {150, 1500};
    for (size_t i = 0; i < 2; i++) {
        lab place = lab_on_earth();
        orr_body_id links[6];
        for (int link = 0; link < 6; link++) {
            orr_body_def def = moving(VEC(0, -0.5 - link, 0), link == 5 ? VEC(1, 0, 0.5) : D3_ZERO);
            def.mass = link == 5 ? end_masses[i] : 15;
            links[link] = add(&place, def, link == 5 ? sphere(0.4) : capsule(0.08, 0.4));
            add_ball_joint(&place, links[link], link ? links[link - 1] : (orr_body_id){0},
                           VEC(0, -link, 0));
        }
        const double start = totals_of(&place, links, 6).kinetic_energy;
        run(&place, 600);
        for (int tick = 0; tick < 3000; tick++) {
            run(&place, 1);
            assert_near(totals_of(&place, links, 6).kinetic_energy, 0, 1.05 * start);
        }
        lab_close(&place);
    }
}

static void joint_that_is_torn_open_closes_at_a_bounded_speed(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    const orr_body_id hook = add(&place, static_at(D3_ZERO), sphere(0.1));
    const orr_body_id ball = add(&place, dynamic_at(VEC(1, 0, 0)), sphere(0.3));
    add_ball_joint(&place, ball, hook, D3_ZERO);
    assert_ok(orr_body_set_state(place.system, hook, &VEC(-50, 0, 0), NULL, NULL, NULL));
    run(&place, 60);
    const double pulled = 1 - state_of(&place, ball).position.x;
    assert_true(pulled > 1 && pulled < 10.1);
    run_until_asleep(&place, 1200);
    assert_near(state_of(&place, ball).position.x, -49, 1e-3);
    lab_close(&place);
}

static void jointed_bodies_collide_only_once_the_joint_has_left(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    const orr_body_id a = add(&place, dynamic_at(VEC(-0.3, 0, 0)), sphere(0.5));
    const orr_body_id b = add(&place, dynamic_at(VEC(0.3, 0, 0)), sphere(0.5));
    const orr_joint_id joint = add_ball_joint(&place, a, b, VEC(0, 1, 0));
    run_until_asleep(&place, 100);
    assert_near(state_of(&place, b).position.x, 0.3, 1e-5);
    assert_ok(orr_joint_leave(place.system, joint));
    assert_int_equal(orr_joint_leave(place.system, joint), ORR_NO_SUCH_JOINT);
    run(&place, 60);
    assert_near(state_of(&place, b).position.x, 0.5, 1e-3);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(free_fall_follows_the_parabola_at_any_tick_rate),
        cmocka_unit_test(damping_decays_speed_exponentially),
        cmocka_unit_test(tumbling_box_keeps_its_angular_momentum_and_energy_and_flips),
        cmocka_unit_test(symmetric_body_precesses_at_its_momentum_over_its_transverse_moment),
        cmocka_unit_test(impulse_at_a_point_gives_both_kinds_of_momentum),
        cmocka_unit_test(sustained_force_accelerates_however_slowly_until_it_is_zeroed),
        cmocka_unit_test(speed_is_clamped_and_a_body_that_leaves_the_bounds_is_reported),
        cmocka_unit_test(pendulum_has_its_period_and_keeps_swinging),
        cmocka_unit_test(gyroscope_precesses_at_torque_over_momentum),
        cmocka_unit_test(chain_with_a_heavy_end_gains_no_energy),
        cmocka_unit_test(joint_that_is_torn_open_closes_at_a_bounded_speed),
        cmocka_unit_test(jointed_bodies_collide_only_once_the_joint_has_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
