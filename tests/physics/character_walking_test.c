// A character on ground that stays where it is: floors, steps, slopes, walls and ceilings.
#include "physics/character_lab.h"
#include "physics/level_lab.h"

// The defaults, as character.h gives them.
#define STEP_HEIGHT 0.35
#define MAX_SLOPE 0.8
#define JUMP_HEIGHT (5.0 * 5.0 / (2 * GRAVITY))

static orr_vec3 heading(double speed, double angle)
{
    return VEC(speed * cos(angle), 0, speed * sin(angle));
}

// Where the feet of a capsule are that rests on a ramp, over `x`.
static orr_vec3 on_ramp(double x, double angle)
{
    return VEC(x, x * tan(angle) + WALKER_RADIUS * (1 / cos(angle) - 1), 0);
}

COURSE_TEST(it_moves_by_the_documented_rule)
{
    add_floor(place);
    add_walker(place, D3_ZERO);
    const int slices = (int)ceil(place->dt_s * 30 - 1e-6);
    const double h = place->dt_s / slices;
    uint64_t seed = 1;
    orr_vec3 at = D3_ZERO;
    orr_vec3 velocity = D3_ZERO;
    for (int order = 0; order < 12; order++) {
        orr_vec3 wish = order % 4 == 3 ? D3_ZERO : random_vector(&seed, 9);
        steer(place, wish);
        wish.y = 0;
        wish = d3_scale(wish, 8 / fmax(d3_length(wish), 8));
        for (int i = 0; i < 0.3 * place->style.rate_hz * slices; i++) {
            const orr_vec3 gap = d3_sub(wish, velocity);
            velocity = d3_add_scaled(velocity, gap, 40 * h / fmax(d3_length(gap), 40 * h));
            at = d3_add_scaled(at, velocity, h);
        }
        pass_on_foot(place, 0.3);
        assert_near(d3_length(d3_sub(feet_of(place), at)), 0, 2e-3);
        assert_near(d3_length(d3_sub(speed_of(place, place->walker), velocity)), 0, 5e-3);
    }
}

COURSE_TEST(a_jump_is_as_high_as_its_speed_gives_and_needs_ground)
{
    add_floor(place);
    add_walker(place, D3_ZERO);
    jump(place);
    pass(place, 0.2);
    jump(place);
    assert_near(highest_within(place, 1), JUMP_HEIGHT, 0.01);
    assert_near(highest_within(place, 0.5), 0, 1e-3);
}

COURSE_TEST(it_climbs_a_step_of_its_step_height_and_no_higher_one)
{
    const double speeds[] = {0.3, 2, 8};
    const double angles[] = {0, 0.7, 1.4};
    const double heights[] = {0.04, 0.2, STEP_HEIGHT, STEP_HEIGHT + 0.02};
    for (int i = 0; i < 36; i++) {
        const double speed = speeds[i % 3];
        const double angle = angles[i / 3 % 3];
        const double height = heights[i / 9];
        clear_course(place);
        add_floor(place);
        add_span(place, VEC(0, 0, -40), VEC(40, height, 40));
        add_walker(place, VEC(-0.31 - 0.1 * speed * cos(angle), 0, 0));
        steer(place, heading(speed, angle));
        pass_on_foot(place, 0.4 + 0.4 / (speed * cos(angle)));
        assert_near(feet_of(place).y, height <= STEP_HEIGHT ? height : 0, 2e-3);
    }
}

COURSE_TEST(it_takes_stairs_both_ways_at_full_pace_and_on_foot)
{
    const double speeds[] = {1.5, 8};
    const orr_vec2 flights[] = {{0.28, 0.17}, {0.25, 0.25}, {0.5, STEP_HEIGHT}};
    for (int i = 0; i < 12; i++) {
        const double speed = speeds[i % 2];
        const orr_vec2 step = flights[i / 2 % 3];
        const double angle = i < 6 ? 0 : 0.6;
        clear_course(place);
        add_floor(place);
        for (int n = 0; n < 8; n++) {
            add_span(place, VEC(n * step.x, n * step.y, -30), VEC(30, (n + 1) * step.y, 30));
        }
        add_walker(place, VEC(-2, 0, 0));
        steer(place, heading(speed, angle));
        const double time_s = 0.2 + (3 + 8 * step.x) / (speed * cos(angle));
        assert_near(highest_within(place, time_s), 8 * step.y, 2e-3);
        assert_true(feet_of(place).x > 8 * step.x + 0.5);
        steer(place, heading(-speed, angle));
        pass_on_foot(place, time_s + 0.3);
        assert_near(feet_of(place).y, 0, 2e-3);
    }
}

COURSE_TEST(it_runs_off_a_cliff_on_a_parabola)
{
    add_span(place, VEC(-10, -1, -1), VEC(0, 0, 1));
    add_walker(place, VEC(-2, 0, 0));
    steer(place, VEC(5, 0, 0));
    pass(place, 1.2);
    const double flown_s = feet_of(place).x / 5;
    assert_near(speed_of(place, place->walker).x, 5, 0.01);
    assert_near(speed_of(place, place->walker).y, -GRAVITY * flown_s, GRAVITY / 30);
    assert_int_equal(ground_of(place).value, 0);
}

// A slab that rises along x, and whose top ends at the origin.
static void add_slab(course *place, double angle, double thickness)
{
    orr_body_def def = static_at(VEC(-5 * cos(angle) + thickness / 2 * sin(angle),
                                     -5 * sin(angle) - thickness / 2 * cos(angle), 0));
    def.rotation = about(VEC(0, 0, 1), angle);
    add_block(place, def, VEC(5, thickness / 2, 8));
}

// It leaves when the centre of its lower cap is square over the end, and may notice a slice late.
COURSE_TEST(it_runs_off_the_end_of_a_ramp_on_a_parabola)
{
    const double angles[] = {-0.3, 0.1, 0.35, 0.7};
    const double thicknesses[] = {0.02, 0.2, 3};
    const orr_vec2 runs[] = {{2.5, 0}, {4, 0}, {4, 5}, {7.9, 0}};
    for (int i = 0; i < 48; i++) {
        const double angle = angles[i % 4];
        const orr_vec2 run = runs[i / 12];
        clear_course(place);
        add_slab(place, angle, thicknesses[i / 4 % 3]);
        add_walker(place, on_ramp(-0.3 * run.x - 0.003 * i, angle));
        steer(place, VEC(run.x, 0, run.y));
        const double end_x = -WALKER_RADIUS * sin(angle);
        for (int ticks = 0; ticks < 0.8 * place->style.rate_hz; ticks++) {
            tick(place);
            const orr_vec3 feet = feet_of(place);
            const double flown_s = (feet.x - end_x) / run.x;
            const double late_s = fmin(place->dt_s, 1.0 / 30) + 0.003;
            if (flown_s > late_s) {
                const double fallen = on_ramp(feet.x, angle).y - feet.y;
                const double least = GRAVITY * pow(flown_s - late_s, 2) / 2;
                const double most = GRAVITY * pow(flown_s, 2) / 2;
                assert_near(fallen, (least + most) / 2, (most - least) / 2 + 0.015);
                assert_int_equal(ground_of(place).value, 0);
            }
        }
        assert_true(feet_of(place).x > 0.3 * run.x);
        assert_near(speed_of(place, place->walker).x, run.x, 0.01);
    }
}

// Below the square root of g times its radius, 1.7 m/s, a ball rolls round an edge.
COURSE_TEST(it_never_rises_again_once_it_has_crept_over_the_end_of_a_ramp)
{
    const double angles[] = {0.1, 0.35, 0.7};
    const double thicknesses[] = {0.02, 0.2, 3};
    for (int i = 0; i < 18; i++) {
        const double angle = angles[i % 3];
        const double speed = i < 9 ? 0.5 : 1.2;
        clear_course(place);
        add_slab(place, angle, thicknesses[i / 3 % 3]);
        add_walker(place, on_ramp(-0.3, angle));
        steer(place, VEC(speed, 0, 0));
        for (int ticks = 0; feet_of(place).y > -0.5; ticks++) {
            assert_true(ticks < 3 * place->style.rate_hz);
            const orr_vec3 before = feet_of(place);
            tick(place);
            assert_true(feet_of(place).y < 1e-3);
            if (before.x > 0.02) {
                assert_true(feet_of(place).y < before.y + 1e-3);
                assert_true(speed_of(place, place->walker).y < 0.01);
            }
        }
    }
}

COURSE_TEST(it_steps_down_from_the_end_of_a_low_ramp)
{
    const double angles[] = {0.1, 0.2, 0.35};
    for (int i = 0; i < 9; i++) {
        const double speed = (const double[]){1, 4, 8}[i / 3];
        clear_course(place);
        add_span(place, VEC(-40, -1, -40), VEC(40, -0.25, 40));
        add_slab(place, angles[i % 3], 1);
        add_walker(place, VEC(-3, -0.25, 0));
        steer(place, VEC(speed, 0, 0));
        pass_on_foot(place, 0.2 + 4 / speed);
        assert_near(feet_of(place).y, -0.25, 2e-3);
        steer(place, VEC(-speed, 0, 0));
        pass_on_foot(place, 0.4 + 4.5 / speed);
        assert_true(feet_of(place).x < -2.5);
    }
}

COURSE_TEST(it_stands_and_walks_on_a_slope_within_its_limit)
{
    const double angle = MAX_SLOPE - 0.01;
    add_ramp(place, angle);
    add_walker(place, on_ramp(0, angle));
    pass_on_foot(place, 2);
    assert_near(d3_length(d3_sub(feet_of(place), on_ramp(0, angle))), 0, 2e-3);
    assert_false(state_of(&place->lab, place->walker).awake);
    orr_vec3 normal;
    assert_ok(orr_character_get_ground(place->lab.system, place->walker, NULL, &normal));
    assert_near(normal.x, -sin(angle), 1e-3);
    for (int way = 0; way < 4; way++) {
        const orr_vec3 wish = heading(6, way * PI / 2);
        steer(place, wish);
        pass_on_foot(place, 0.6);
        assert_near(speed_of(place, place->walker).x, wish.x, 0.02);
        assert_near(speed_of(place, place->walker).z, wish.z, 0.02);
    }
}

COURSE_TEST(it_stays_near_where_it_lands_on_a_slope)
{
    add_ramp(place, 0.7);
    add_walker(place, d3_add(on_ramp(0, 0.7), VEC(0, 2, 0)));
    pass(place, 2);
    assert_near(feet_of(place).x, 0, 0.12);
}

COURSE_TEST(it_keeps_its_pace_and_its_feet_over_a_ridge)
{
    add_floor(place);
    orr_body_def ridge = static_at(D3_ZERO);
    ridge.rotation = about(VEC(0, 0, 1), PI / 4);
    add_block(place, ridge, VEC(2, 2, 2));
    add_walker(place, VEC(-6, 0, 0));
    steer(place, VEC(8, 0, 0));
    pass_on_foot(place, 1.5);
    assert_near(feet_of(place).x, -6 + 8 * 1.5 - 8.0 * 8 / (2 * 40), 0.2);
    assert_near(feet_of(place).y, 0, 2e-3);
}

COURSE_TEST(it_can_neither_walk_nor_jump_up_a_steeper_slope)
{
    const double angles[] = {MAX_SLOPE + 0.02, 1.1, 1.5};
    for (int i = 0; i < 6; i++) {
        clear_course(place);
        add_floor(place);
        add_ramp(place, angles[i % 3]);
        orr_character_def nimble = orr_default_character();
        nimble.air_acceleration = 100 * place->style.units_per_metre;
        add_walker_as(place, VEC(-2, 0, -10), nimble);
        steer(place, heading(8, i < 3 ? 0 : 0.5));
        assert_near(highest_within(place, 1), 0, 0.01);
        for (int tries = 0; tries < 30; tries++) {
            jump(place);
            assert_true(highest_within(place, 0.1) < JUMP_HEIGHT + 0.03);
        }
        pass(place, 1.5);
        assert_near(feet_of(place).y, 0, 0.01);
    }
}

COURSE_TEST(it_can_jump_out_of_a_crevice)
{
    add_ramp(place, 1.1);
    add_ramp(place, -1.0);
    add_walker(place, VEC(0, 0.6, 0));
    pass(place, 1);
    const double bottom = feet_of(place).y;
    jump(place);
    assert_near(highest_within(place, 1) - bottom, JUMP_HEIGHT, 0.02);
}

COURSE_TEST(it_slides_along_a_tiled_wall_over_a_tiled_floor)
{
    for (int i = -1; i < 14; i++) {
        add_span(place, VEC(i, -1, -2), VEC(i + 1, 0, 2));
        add_span(place, VEC(i, 0, 1), VEC(i + 1, 4, 2));
    }
    add_walker(place, VEC(0, 0, 0.5));
    steer(place, VEC(4, 0, 4));
    pass(place, 0.6);
    for (int i = 0; i < 1.5 * place->style.rate_hz; i++) {
        assert_near(highest_within(place, place->dt_s), 0, 1e-3);
        assert_near(speed_of(place, place->walker).x, 4, 0.03);
    }
    assert_near(feet_of(place).z, 1 - WALKER_RADIUS, 3e-3);
    jump(place);
    assert_near(highest_within(place, 1.1), JUMP_HEIGHT, 0.015);
    assert_near(feet_of(place).y, 0, 1e-3);
}

COURSE_TEST(it_comes_to_rest_in_a_corner)
{
    add_floor(place);
    for (int side = -1; side <= 1; side += 2) {
        orr_body_def wall = static_at(VEC(sin(0.4), 1, side * cos(0.4)));
        wall.rotation = about(VEC(0, 1, 0), side * 0.4);
        add_block(place, wall, VEC(10, 2, 1));
    }
    add_walker(place, VEC(-4, 0, 0.5));
    steer(place, VEC(8, 0, 1));
    assert_near(highest_within(place, 2), 0, 1e-3);
    assert_near(feet_of(place).x, -WALKER_RADIUS / sin(0.4), 0.01);
    assert_near(d3_length(speed_of(place, place->walker)), 0, 0.01);
}

COURSE_TEST(a_ceiling_ends_a_jump_and_bars_a_step)
{
    add_floor(place);
    add_span(place, VEC(-5, 2, -5), VEC(5, 2.1, 5));
    add_span(place, VEC(1, 0, -5), VEC(5, 0.3, 5));
    add_walker(place, D3_ZERO);
    jump(place);
    assert_near(highest_within(place, 0.3), 2 - WALKER_HEIGHT, 0.01);
    assert_near(feet_of(place).y, 0, 1e-3);
    steer(place, VEC(4, 0, 0));
    pass_on_foot(place, 1);
    assert_true(feet_of(place).x < 1);
}

static double moguls(double x, double z)
{
    return 0.6 * sin(0.8 * z) * cos(x);
}

static void it_crosses_a_height_field_on_foot(void **state)
{
    (void)state;
    const orr_shape_def field = shape_of(make_ground(GROUND_HEIGHTFIELD, moguls, 64, 0.5));
    for (int way = 0; way < 12; way++) {
        course place = {lab_on_earth(), {60, 1, true}, {0}, TICK_S};
        add(&place.lab, static_at(D3_ZERO), field);
        add_walker(&place, VEC(0, 0.7, 0));
        pass(&place, 1);
        const orr_vec3 start = feet_of(&place);
        steer(&place, heading(6, way * PI / 6));
        pass_on_foot(&place, 2);
        const orr_vec3 gone = d3_sub(feet_of(&place), start);
        assert_near(hypot(gone.x, gone.z), 6 * 2 - 6.0 * 6 / (2 * 40), 0.15);
        lab_close(&place.lab);
    }
    orr_geometry_release(field.geometry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_moves_by_the_documented_rule),
        cmocka_unit_test(a_jump_is_as_high_as_its_speed_gives_and_needs_ground),
        cmocka_unit_test(it_climbs_a_step_of_its_step_height_and_no_higher_one),
        cmocka_unit_test(it_takes_stairs_both_ways_at_full_pace_and_on_foot),
        cmocka_unit_test(it_runs_off_a_cliff_on_a_parabola),
        cmocka_unit_test(it_runs_off_the_end_of_a_ramp_on_a_parabola),
        cmocka_unit_test(it_never_rises_again_once_it_has_crept_over_the_end_of_a_ramp),
        cmocka_unit_test(it_steps_down_from_the_end_of_a_low_ramp),
        cmocka_unit_test(it_stands_and_walks_on_a_slope_within_its_limit),
        cmocka_unit_test(it_stays_near_where_it_lands_on_a_slope),
        cmocka_unit_test(it_keeps_its_pace_and_its_feet_over_a_ridge),
        cmocka_unit_test(it_can_neither_walk_nor_jump_up_a_steeper_slope),
        cmocka_unit_test(it_can_jump_out_of_a_crevice),
        cmocka_unit_test(it_slides_along_a_tiled_wall_over_a_tiled_floor),
        cmocka_unit_test(it_comes_to_rest_in_a_corner),
        cmocka_unit_test(a_ceiling_ends_a_jump_and_bars_a_step),
        cmocka_unit_test(it_crosses_a_height_field_on_foot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
