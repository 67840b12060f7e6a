// Filters, gravity scale, a body's own inertia, and kinematic targets.
#include <string.h>

#include "physics/event_lab.h"
#include "physics/force_lab.h"
#include "physics/planar_lab.h"

static void shapes_pass_through_each_other_if_either_ignores_all_the_others_layers(void **kind)
{
    static const struct {
        orr_filter first, second;
        bool collide;
    } cases[] = {
        {{1, 0}, {2, 0}, true},  {{1, 2}, {2, 0}, false},
        {{1, 0}, {2, 1}, false}, {{1, 2}, {6, 0}, true},
        {{1, 6}, {6, 0}, false}, {{1U << 31, 1U << 31}, {1U << 31, 0}, false},
    };
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        lab place = lab_of(kind, 0);
        orr_body_def target = i % 2 ? static_at(D3_ZERO) : dynamic_at(D3_ZERO);
        orr_body_def shot = moving(VEC(-5, 0, 0), VEC(100, 0, 0));
        orr_shape_def own = round_shape(kind, 0.1);
        target.filter = cases[i / 2].first;
        shot.filter = (orr_filter){1, UINT32_MAX};
        own.filter = cases[i / 2].second;
        add(&place, target, round_shape(kind, 0.5));
        const orr_body_id ball = add(&place, shot, own);
        run(&place, 6);
        assert_int_equal(state_of(&place, ball).position.x < 4.99, cases[i / 2].collide);
        lab_close(&place);
    }
}

static void sleeper_falls_through_a_floor_that_comes_to_ignore_it(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id floor = add(&place, static_at(VEC(0, 4, 0)), box(2, 0.5, 2));
    add_ground(&place, 0.5, 0);
    const orr_body_id ball = add(&place, dynamic_at(VEC(0, 5, 0)), round_shape(kind, 0.5));
    run_until_asleep(&place, 200);
    assert_ok(orr_body_set_filter(place.system, floor, (orr_filter){1, 1}));
    run_until_asleep(&place, 300);
    assert_near(state_of(&place, ball).position.y, 0.5, 0.002);

    assert_ok(orr_body_set_filter(place.system, floor, (orr_filter){1, 0}));
    assert_ok(orr_body_set_state(place.system, ball, &VEC(0, 6, 0), NULL, NULL, NULL));
    run_until_asleep(&place, 300);
    assert_near(state_of(&place, ball).position.y, 5, 0.002);
    lab_close(&place);
}

static void weightless_body_sleeps_in_the_air_and_then_falls_at_its_new_scale(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    orr_body_def def = dynamic_at(D3_ZERO);
    def.gravity_scale = 0;
    const orr_body_id ball = add(&place, def, round_shape(kind, 0.5));
    run_until_asleep(&place, 100);
    assert_true(d3_is_zero(state_of(&place, ball).position));
    assert_ok(orr_body_set_gravity_scale(place.system, ball, -0.5));
    run(&place, 120);
    assert_within_share(state_of(&place, ball).position.y, 0.5 * GRAVITY * 2 * 2 / 2, 1e-4);
    lab_close(&place);
}

static void heavy_falling_ball_bounces_to_the_square_of_its_restitution(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    add_ground(&place, 0, 0.8);
    orr_body_def def = reporting(dynamic_at(VEC(0, 4.5, 0)));
    def.gravity_scale = 3;
    const orr_body_id ball = add(&place, def, with_surface(round_shape(kind, 0.5), 0, 0.8));
    assert_touched(run_logging(&place, 45), 1, 1);
    const orr_body_state state = state_of(&place, ball);
    const double rise = state.velocity.y * state.velocity.y / (2 * 3 * GRAVITY);
    assert_within_share(state.position.y + rise - 0.5, 0.8 * 0.8 * 4, 0.005);
    lab_close(&place);
}

static void dense_ball_at_half_gravity_floats_half_under(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    add_force(&place, orr_default_force(ORR_FORCE_BUOYANCY));
    orr_body_def def = dynamic_at(VEC(0, -1, 0));
    def.gravity_scale = 0.5;
    const orr_body_id ball = add(&place, def, round_shape(kind, 0.5));
    run_until_asleep(&place, 1500);
    assert_near(state_of(&place, ball).position.y, 0, 0.01);
    lab_close(&place);
}

static void kinematic_body_moves_evenly_arrives_exactly_and_stops(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id door = add(&place, kinematic_at(D3_ZERO), box(1, 0.1, 1));
    const orr_quat turn = orr_rotation_about_z(-2.5);
    assert_ok(orr_body_move_to(place.system, door, &VEC(3.25, -1.5, 0), &turn, 1));
    run(&place, 15);
    assert_near(state_of(&place, door).position.x, 3.25 / 4, 1e-5);
    assert_near(state_of(&place, door).angular_velocity.z, -2.5, 1e-4);
    run(&place, 45);
    assert_true(d3_is_zero(d3_sub(state_of(&place, door).position, VEC(3.25, -1.5, 0))));
    assert_near(state_of(&place, door).rotation.z, turn.z, 1e-7);
    run(&place, 1);
    size_t count = 0;
    assert_int_equal(orr_system_body_events(place.system, &count)->kind, ORR_BODY_FELL_ASLEEP);
    assert_true(orr_system_is_idle(place.system));
    assert_true(state_of(&place, door).position.x == 3.25);
    assert_true(d3_is_zero(state_of(&place, door).velocity));
    lab_close(&place);
}

static void move_keeps_to_the_speed_limit_and_setting_a_state_calls_it_off(void **kind)
{
    lab place = lab_of(kind, 0);
    const orr_body_id body = add(&place, kinematic_at(D3_ZERO), box(1, 1, 1));
    assert_ok(orr_body_move_to(place.system, body, &VEC(100, 0, 0), NULL, 0));
    run(&place, 3);
    assert_near(state_of(&place, body).position.x, 3 * TICK_S * 1000, 1e-3);
    assert_ok(orr_body_set_state(place.system, body, &VEC(1, 0, 0), NULL, NULL, NULL));
    run(&place, 10);
    assert_true(state_of(&place, body).position.x == 1 && orr_system_is_idle(place.system));
    lab_close(&place);
}

static void lift_that_is_given_a_target_in_each_tick_carries_a_sleeper(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id lift = add(&place, kinematic_at(VEC(0, -0.5, 0)), box(2, 0.5, 2));
    const orr_body_id ball = add(&place, dynamic_at(VEC(0, 0.5, 0)), round_shape(kind, 0.5));
    run_until_asleep(&place, 200);
    for (int tick = 1; tick <= 120; tick++) {
        const double height = 1 - cos(PI * tick / 120);
        assert_ok(orr_body_move_to(place.system, lift, &VEC(0, height - 0.5, 0), NULL, 0));
        run(&place, 1);
        assert_near(state_of(&place, ball).position.y, height + 0.5, 0.005);
    }
    run_until_asleep(&place, 200);
    lab_close(&place);
}

static void given_centre_and_inertia_rule_the_response_and_outlast_new_shapes(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    const orr_mat3 inertia = {{{2, 1, 0}, {1, 2, 0}, {0, 0, 5}}};
    orr_body_def def = weighing(dynamic_at(D3_ZERO), 4);
    def.centre_of_mass = VEC(0, -1, 0);
    def.inertia = &inertia;
    orr_body_id body;
    assert_ok(orr_body_enter(place.system, &def, &body));
    const orr_shape_def crate = box(1, 2, 3);
    assert_ok(orr_body_set_shapes(place.system, body, &crate, 1, 4));
    // A torque of 3 about x; the matrix's inverse has the column (2, -1, 0) / 3.
    assert_ok(orr_body_apply_impulse(place.system, body, VEC(0, 0, 3), D3_ZERO));
    const orr_body_state state = state_of(&place, body);
    assert_near(state.velocity.z, 0.75, 1e-6);
    assert_near(d3_length(d3_sub(state.angular_velocity, VEC(2, -1, 0))), 0, 1e-5);
    lab_close(&place);
}

static void ball_with_a_low_centre_of_mass_rights_itself(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 1, 0);
    orr_body_def def = turned(dynamic_at(VEC(0, 0.5, 0)), 2);
    def.centre_of_mass = VEC(0, -0.3, 0);
    def.angular_damping = 3;
    const orr_body_id ball = add(&place, def, sphere(0.5));
    run_until_asleep(&place, 2000);
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, ball, &mass));
    assert_near(mass.centre.y, 0.2, 0.002);
    assert_within_share(mass.inertia.m[2][2], mass.mass * (0.4 * 0.25 + 0.09), 1e-5);
    lab_close(&place);
}

static void body_with_only_a_mass_falls_freely(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    add_ground(&place, 0.5, 0);
    const orr_body_def def = weighing(dynamic_at(VEC(0, 1, 0)), 3);
    orr_body_id body;
    assert_ok(orr_body_enter(place.system, &def, &body));
    run(&place, 60);
    assert_near(state_of(&place, body).position.y, 1 - GRAVITY / 2, 1e-3);
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, body, &mass));
    const double ball_moment = kind_of(kind) == ORR_SYSTEM_PARTICLES ? 0 : 0.4 * 3 * 0.5 * 0.5;
    assert_near(mass.inertia.m[2][2], ball_moment, 1e-6);
    lab_close(&place);
}

static void assert_refused(const lab *place, orr_status status, const char *field)
{
    assert_int_not_equal(status, ORR_OK);
    assert_memory_equal(orr_system_error(place->system), field, strlen(field));
}

static void bad_options_are_refused_by_name_and_change_nothing(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    orr_system *system = place.system;
    const orr_body_id ball = add(&place, dynamic_at(D3_ZERO), round_shape(kind, 1));
    const orr_body_id lift = add(&place, kinematic_at(D3_ZERO), box(1, 1, 1));
    const uint64_t hash = orr_system_hash(system);
    assert_refused(&place, orr_body_set_gravity_scale(system, ball, NAN), "gravity_scale");
    assert_refused(&place, orr_body_set_locks(system, ball, 64), "locks");
    assert_refused(&place, orr_body_set_filter(system, WORLD, (orr_filter){1, 0}), "body");
    assert_refused(&place, orr_body_move_to(system, ball, NULL, NULL, 1), "body");
    assert_refused(&place, orr_body_move_to(system, lift, &VEC(1e9, 0, 0), NULL, 1), "position");
    assert_refused(&place, orr_body_move_to(system, lift, NULL, NULL, -1), "duration");
    if (kind_of(kind) != ORR_SYSTEM_RIGID) {
        assert_refused(&place, orr_body_set_locks(system, ball, ORR_LOCK_X), "locks");
    }
    const orr_shape_def zone = as_sensor(round_shape(kind, 1));
    assert_refused(&place, orr_body_set_shapes(system, ball, &zone, 1, ORR_AUTO), "shapes");

    static const orr_mat3 bad[] = {{{{1, 0, 0}, {0, 1, 0}, {0, 0, 0}}},
                                   {{{1, 0.5, 0}, {0, 1, 0}, {0, 0, 1}}},
                                   {{{1, 0, 0}, {0, NAN, 0}, {0, 0, 1}}}};
    orr_body_def def = weighing(dynamic_at(D3_ZERO), 1);
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        def.inertia = &bad[i];
        assert_refused(&place, orr_body_enter(system, &def, NULL), "inertia");
    }
    def.inertia = NULL;
    def.centre_of_mass = VEC(0, INFINITY, 0);
    assert_refused(&place, orr_body_enter(system, &def, NULL), "centre_of_mass");
    assert_int_equal(orr_system_hash(system), hash);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_pass_through_each_other_if_either_ignores_all_the_others_layers),
        cmocka_unit_test(sleeper_falls_through_a_floor_that_comes_to_ignore_it),
        cmocka_unit_test(weightless_body_sleeps_in_the_air_and_then_falls_at_its_new_scale),
        cmocka_unit_test(heavy_falling_ball_bounces_to_the_square_of_its_restitution),
        cmocka_unit_test(dense_ball_at_half_gravity_floats_half_under),
        cmocka_unit_test(kinematic_body_moves_evenly_arrives_exactly_and_stops),
        cmocka_unit_test(move_keeps_to_the_speed_limit_and_setting_a_state_calls_it_off),
        cmocka_unit_test(lift_that_is_given_a_target_in_each_tick_carries_a_sleeper),
        cmocka_unit_test(body_with_only_a_mass_falls_freely),
        cmocka_unit_test(bad_options_are_refused_by_name_and_change_nothing),
    };
    const struct CMUnitTest rigid_tests[] = {
        cmocka_unit_test(given_centre_and_inertia_rule_the_response_and_outlast_new_shapes),
        cmocka_unit_test(ball_with_a_low_centre_of_mass_rights_itself),
    };
    return run_on_every_kind(tests) + cmocka_run_group_tests(rigid_tests, NULL, NULL);
}
