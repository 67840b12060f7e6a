// A character among things that move, and the calls that make and steer one.
#include <string.h>

#include "physics/character_lab.h"

static void assert_rides(const course *place, orr_body_id platform, orr_vec3 offset, double within)
{
    const orr_vec3 now = d3_sub(feet_of(place), place_of(place, platform));
    assert_near(d3_length(d3_sub(now, offset)), 0, within);
}

COURSE_TEST(it_rides_a_platform_that_starts_stops_rises_and_falls)
{
    const orr_vec3 velocities[] = {{3, 0, 1},  {-4, 0, 0}, {0, 4, 0},
                                   {0, -5, 0}, {2, 2, 0},  {0, 0, 0}};
    const orr_body_id platform = add_platform(place, VEC(0, -0.2, 0), VEC(1, 0.2, 1));
    add_walker(place, D3_ZERO);
    pass(place, 1.5);
    assert_false(state_of(&place->lab, place->walker).awake);
    for (size_t i = 0; i < sizeof velocities / sizeof *velocities; i++) {
        set_moving(place, platform, velocities[i], D3_ZERO);
        pass_on_foot(place, 1);
        assert_rides(place, platform, VEC(0, 0.2, 0), 5e-3);
        assert_int_equal(ground_of(place).value, platform.value);
    }
}

COURSE_TEST(it_keeps_to_its_circle_on_a_turntable)
{
    const orr_body_id table = add_platform(place, VEC(0, -0.2, 0), VEC(4, 0.2, 4));
    add_walker(place, VEC(3, 0, 0));
    tick(place);
    set_moving(place, table, D3_ZERO, VEC(0, 1.5, 0));
    pass_on_foot(place, 6);
    assert_rides(place, table, VEC(3 * cos(9), 0.2, -3 * sin(9)), 0.02);
}

COURSE_TEST(a_jump_keeps_the_velocity_of_the_platform)
{
    const orr_body_id platform = add_platform(place, VEC(0, -0.2, 0), VEC(1, 0.2, 1));
    add_walker(place, D3_ZERO);
    tick(place);
    set_moving(place, platform, VEC(5, 1, 0), D3_ZERO);
    pass(place, 0.5);
    jump(place);
    pass(place, 0.5);
    assert_rides(place, platform, VEC(0, 0.2 + 5 * 0.5 - GRAVITY * 0.5 * 0.5 / 2, 0), 0.02);
    pass(place, 1);
    assert_rides(place, platform, VEC(0, 0.2, 0), 0.02);
}

COURSE_TEST(it_rides_a_sledge)
{
    add_floor(place);
    const orr_body_id sledge = add_crate(place, VEC(0, 0.2, 0), VEC(2, 0.2, 1), 300);
    add_walker(place, VEC(0, 0.4, 0));
    pass(place, 1.5);
    set_moving(place, sledge, VEC(5, 0, 0), D3_ZERO);
    pass_on_foot(place, 2);
    assert_true(place_of(place, sledge).x > 1);
    // It is left behind only while it accelerates.
    assert_rides(place, sledge, VEC(0, 0.2, 0), 5.0 * 5 / (2 * 40));
}

COURSE_TEST(it_pushes_a_crate_whose_friction_is_under_its_push_force)
{
    // With a friction of 0.6, its weight moves up to 133 kg.
    const double masses[] = {1, 20, 100, 170, 2000};
    for (size_t i = 0; i < sizeof masses / sizeof *masses; i++) {
        clear_course(place);
        add_floor(place);
        const orr_body_id crate = add_crate(place, VEC(2, 0.4, 0), VEC(0.6, 0.4, 2), masses[i]);
        add_walker(place, D3_ZERO);
        steer(place, VEC(2, 0, 0));
        assert_near(highest_within(place, 4), 0, 0.01);
        if (0.6 * masses[i] < WALKER_MASS) {
            assert_near(speed_of(place, crate).x, 2, 0.25);
        } else {
            assert_near(place_of(place, crate).x, 2, 0.06);
        }
    }
}

COURSE_TEST(it_tips_a_see_saw_by_its_weight)
{
    for (int side = -1; side <= 1; side += 2) {
        clear_course(place);
        add_floor(place);
        const double u = place->style.units_per_metre;
        const orr_body_id plank = add_crate(place, VEC(0, 0.5, 0), VEC(3, 0.05, 0.6), 40);
        add_ball_joint(&place->lab, plank, (orr_body_id){0}, VEC(0, 0.5 * u, u));
        add_ball_joint(&place->lab, plank, (orr_body_id){0}, VEC(0, 0.5 * u, -u));
        add_crate(place, VEC(-2, 0.75, 0), VEC(0.3, 0.2, 0.3), WALKER_MASS * (1 - 0.15 * side));
        add_walker(place, VEC(2, 0.55, 0));
        pass(place, 4);
        assert_int_equal(ground_of(place).value, plank.value);
        assert_near(feet_of(place).y, 0.55 - side * 0.45 * 2 / 3, 0.03);
        assert_near(feet_of(place).x, 2, 0.15);
    }
}

COURSE_TEST(an_impulse_throws_it)
{
    add_floor(place);
    add_walker(place, D3_ZERO);
    pass(place, 1);
    const double u = place->style.units_per_metre;
    assert_ok(orr_body_apply_impulse(place->lab.system, place->walker,
                                     VEC(3 * WALKER_MASS * u, 4 * WALKER_MASS * u, 0), D3_ZERO));
    assert_near(highest_within(place, 1.5), 4 * 4 / (2 * GRAVITY), 0.01);
    assert_near(feet_of(place).x, 3.0 * 3 / (2 * 8), 0.06);
    assert_near(state_of(&place->lab, place->walker).rotation.w, 1, 1e-6);
}

COURSE_TEST(a_heavy_body_shoves_it_along)
{
    add_floor(place);
    orr_body_def ram = moving(VEC(-3, 1, 0), VEC(6, 0, 0));
    ram.mass = 20000;
    ram.gravity_scale = 0;
    const orr_body_id heavy = add_block(place, ram, VEC(1, 0.8, 1));
    add_walker(place, D3_ZERO);
    pass(place, 1.5);
    assert_true(place_of(place, heavy).x > 5);
    assert_near(feet_of(place).x - place_of(place, heavy).x, 1 + WALKER_RADIUS, 0.05);
}

COURSE_TEST(it_is_not_squeezed_through_a_wall_or_a_floor)
{
    for (int i = 0; i < 6; i++) {
        const orr_vec3 way = i < 3 ? VEC(1, 0, 0) : VEC(0, -1, 0);
        const double speed = (double[]){0.5, 3, 20}[i % 3];
        clear_course(place);
        add_span(place, VEC(-20, -0.02, -20), VEC(20, 0, 20));
        add_span(place, VEC(0.5, 0, -20), VEC(0.52, 20, 20));
        const orr_body_id press =
            add_platform(place, d3_sub_scaled(VEC(0, 1, 0), way, 4), VEC(3, 3, 3));
        add_walker(place, D3_ZERO);
        set_moving(place, press, d3_scale(way, speed), D3_ZERO);
        for (int n = 0; n < 3 / speed * place->style.rate_hz; n++) {
            tick(place);
            assert_true(feet_of(place).x < 0.5 - WALKER_RADIUS / 2);
            assert_true(feet_of(place).y > -WALKER_RADIUS / 2);
        }
    }
}

COURSE_TEST(another_character_holds_its_ground_and_is_walked_round)
{
    add_floor(place);
    const orr_body_id other = add_walker(place, VEC(3, 0, 0));
    add_walker(place, D3_ZERO);
    steer(place, VEC(6, 0, 0));
    pass_on_foot(place, 2);
    assert_near(place_of(place, other).x, 3, 0.02);
    assert_near(feet_of(place).x, 3 - 2 * WALKER_RADIUS, 0.02);
    steer(place, VEC(6, 0, 1));
    pass_on_foot(place, 1.5);
    assert_true(feet_of(place).x > 5);
    assert_near(place_of(place, other).x, 3, 0.1);
}

COURSE_TEST(it_sleeps_when_idle_and_wakes_to_walk_or_to_fall)
{
    const orr_body_id floor = add_floor(place);
    add_walker(place, D3_ZERO);
    pass(place, 1);
    steer(place, D3_ZERO);
    assert_true(orr_system_is_idle(place->lab.system));
    steer(place, VEC(0.01, 0, 0));
    pass(place, 2);
    assert_near(feet_of(place).x, 0.02, 1e-3);
    steer(place, D3_ZERO);
    pass(place, 1);
    assert_true(orr_system_is_idle(place->lab.system));
    assert_ok(orr_body_leave(place->lab.system, floor));
    assert_int_equal(ground_of(place).value, 0);
    pass(place, 1);
    assert_near(feet_of(place).y, -GRAVITY / 2, 0.01);
}

static void it_stands_against_any_gravity(void **state)
{
    (void)state;
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.gravity = VEC(0, 0, -4);
    course place = {lab_from(def), {60, 1, false}, {0}, TICK_S};
    add_span(&place, VEC(-9, -9, -2), VEC(9, 9, -1));
    add_span(&place, VEC(1, -9, -1), VEC(9, 9, -0.7));
    add_walker(&place, D3_ZERO);
    steer(&place, VEC(2, 0, 0));
    pass(&place, 2);
    const orr_body_state now = state_of(&place.lab, place.walker);
    assert_near(fabs(dquat_rotate(now.rotation, VEC(0, 1, 0)).z), 1, 1e-6);
    assert_near(now.position.z, -0.7 + WALKER_HEIGHT / 2, 2e-3);
    lab_close(&place.lab);
}

static void it_walks_through_sensors_and_layers_that_it_ignores(void **state)
{
    (void)state;
    course place = {lab_on_earth(), {60, 1, false}, {0}, TICK_S};
    add_floor(&place);
    orr_shape_def ghosts[] = {box(0.3, 0.2, 2), box(0.3, 2, 2)};
    ghosts[0].sensor = true;
    ghosts[1].filter = (orr_filter){2, 1};
    add(&place.lab, static_at(VEC(1, 0, 0)), ghosts[0]);
    add(&place.lab, static_at(VEC(2, 0, 0)), ghosts[1]);
    add_walker(&place, D3_ZERO);
    steer(&place, VEC(2, 0, 0));
    assert_near(highest_within(&place, 2), 0, 1e-3);
    assert_near(feet_of(&place).x, 4, 0.1);
    lab_close(&place.lab);
}

static void assert_refused(const lab *place, orr_status status, const char *start)
{
    assert_int_not_equal(status, ORR_OK);
    assert_memory_equal(orr_system_error(place->system), start, strlen(start));
}

static void what_cannot_be_a_character_is_refused_by_name(void **state)
{
    (void)state;
    orr_character_def settings = orr_default_character();
    orr_shape_def shape = sphere(1);
    orr_body_def def = orr_default_body();
    def.character = &settings;
    def.shapes = &shape;
    def.shape_count = 1;
    lab place = lab_from(orr_default_system(ORR_SYSTEM_PARTICLES, 1));
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "character: only a rigid");
    lab_close(&place);
    shape.kind = ORR_SHAPE_CIRCLE;
    place = lab_from(orr_default_system(ORR_SYSTEM_PLANAR, 1));
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "character: only a rigid");
    lab_close(&place);

    place = lab_on_earth();
    shape = box(1, 1, 1);
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "shapes: a character has");
    const orr_body_id crate = add(&place, dynamic_at(D3_ZERO), shape);
    assert_refused(&place, orr_character_steer(place.system, crate, NULL, true), "body: is not a");
    const orr_body_id walker = add(&place, def, capsule(0.3, 0.6));
    assert_refused(&place, orr_body_set_shapes(place.system, walker, &shape, 1, 80), "shapes: a");
    assert_refused(&place, orr_character_steer(place.system, walker, &VEC(NAN, 0, 0), false),
                   "velocity");
    shape = capsule(0.3, 0.6);
    settings.max_slope = 45;
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "character.max_slope: must");
    def.motion = ORR_MOTION_KINEMATIC;
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "character: its body's");
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_rides_a_platform_that_starts_stops_rises_and_falls),
        cmocka_unit_test(it_keeps_to_its_circle_on_a_turntable),
        cmocka_unit_test(a_jump_keeps_the_velocity_of_the_platform),
        cmocka_unit_test(it_rides_a_sledge),
        cmocka_unit_test(it_pushes_a_crate_whose_friction_is_under_its_push_force),
        cmocka_unit_test(it_tips_a_see_saw_by_its_weight),
        cmocka_unit_test(an_impulse_throws_it),
        cmocka_unit_test(a_heavy_body_shoves_it_along),
        cmocka_unit_test(it_is_not_squeezed_through_a_wall_or_a_floor),
        cmocka_unit_test(another_character_holds_its_ground_and_is_walked_round),
        cmocka_unit_test(it_sleeps_when_idle_and_wakes_to_walk_or_to_fall),
        cmocka_unit_test(it_stands_against_any_gravity),
        cmocka_unit_test(it_walks_through_sensors_and_layers_that_it_ignores),
        cmocka_unit_test(what_cannot_be_a_character_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
