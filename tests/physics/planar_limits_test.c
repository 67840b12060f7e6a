// What a planar system does when it cannot be exact: it stays safe, and counts it.
#include "physics/planar_lab.h"

static void overlapping_bodies_part_gently_and_keep_no_speed(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 4; trial++) {
        lab place = planar_lab(0);
        const orr_shape_def shape = trial % 2 ? block(0.5, 0.5) : circle(0.5);
        const orr_body_id a = add(&place, dynamic_at(XY(0, 0)), shape);
        const orr_body_id b = add(&place, dynamic_at(XY(trial < 2 ? 0 : 0.3, 0)), shape);
        assert_true(run_counting(&place, 1, ORR_COUNT_DEEP_OVERLAPS) > 0);
        assert_near(d3_length(state_of(&place, a).position), 0, 3.001 * TICK_S);
        run(&place, 120);
        assert_near(deepest_overlap(&place), 0, 1e-4);
        assert_near(d3_length(d3_sub(state_of(&place, a).position, state_of(&place, b).position)),
                    1, 0.1);
        assert_near(d3_length(state_of(&place, a).velocity), 0, 1e-9);
        lab_close(&place);
    }
}

static void crowd_that_starts_at_one_point_spreads_out_within_its_walls(void **unused)
{
    (void)unused;
    enum {
        COUNT = 300
    };
    lab place = planar_lab(0);
    add_walls(&place, 1, 1, 0.01, 0.3, 0);
    orr_body_id bodies[COUNT];
    for (int i = 0; i < COUNT; i++) {
        bodies[i] = add(&place, dynamic_at(XY(0.8, 0)), circle(0.03));
    }
    assert_true(run_counting(&place, 1, ORR_COUNT_DEEP_OVERLAPS) >= COUNT);
    run(&place, 120);
    assert_near(deepest_overlap(&place), 0, 1e-3);
    for (int i = 0; i < COUNT; i++) {
        assert_near(state_of(&place, bodies[i]).position.x, 0, 0.971);
    }
    lab_close(&place);
}

static void pile_that_is_too_costly_to_move_gains_no_energy(void **unused)
{
    (void)unused;
    enum {
        SIDES = 1000,
        COUNT = 4
    };
    static orr_edge sides[SIDES];
    for (int i = 0; i < SIDES; i++) {
        const double angle = 2 * PI * (i + 1) / SIDES;
        sides[i].to = (orr_vec2){cos(angle) / 2, sin(angle) / 2};
    }
    lab place = planar_lab(10);
    add_walls(&place, 1.5, 5, 0.1, 0.6, 0);
    orr_body_id bodies[COUNT];
    for (int i = 0; i < COUNT; i++) {
        bodies[i] = add(&place, weighing(dynamic_at(XY(0.1 * i, 1.1 * i - 4.4)), 1),
                        outline((orr_vec2){0.5, 0}, sides, SIDES));
    }
    for (int stretch = 0; stretch < 9; stretch++) {
        const double before = total_energy(&place, bodies, COUNT, 10);
        run(&place, 10);
        assert_true(total_energy(&place, bodies, COUNT, 10) < before + 0.5);
    }
    lab_close(&place);
}

static void crushed_body_stays_on_its_side_of_a_thin_wall(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 8; trial++) {
        const bool is_kinematic = trial >= 4;
        const double restitution = trial % 2;
        lab place = planar_lab(0);
        add(&place, static_at(XY(-0.001, 0)), with_surface(block(0.001, 50), 0.3, restitution));
        const orr_body_id victim =
            add(&place, weighing(dynamic_at(XY(0.3, 0)), 1),
                with_surface(trial & 2 ? block(0.1, 0.1) : circle(0.1), 0.3, restitution));
        orr_body_def def = weighing(moving(XY(1.5, 0), XY(-2, 0)), 1e10);
        def.motion = is_kinematic ? ORR_MOTION_KINEMATIC : ORR_MOTION_DYNAMIC;
        const orr_body_id press = add(&place, def, with_surface(block(0.5, 2), 0.3, restitution));
        uint64_t fallbacks = 0;
        for (int tick = 0; tick < 90; tick++) {
            run(&place, 1);
            fallbacks += orr_system_count(place.system, ORR_COUNT_COLLAPSES) +
                         orr_system_count(place.system, ORR_COUNT_FAILED_SOLVES);
            assert_true(state_of(&place, victim).position.x > 0.095);
            assert_true(is_kinematic || state_of(&place, press).position.x > 0.69);
        }
        assert_true(fallbacks > 0 || (!is_kinematic && restitution == 0));
        assert_true(!is_kinematic || orr_system_diagnosis(place.system)[0] != 0);
        lab_close(&place);
    }
}

static void inelastic_collapse_ends_with_the_momentum_that_it_began_with(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    orr_body_id balls[30];
    for (int i = 0; i < 30; i++) {
        balls[i] = add(&place, weighing(moving(XY(0.201 * i, 0), XY(i ? 0 : 30, 0)), 1),
                       with_surface(circle(0.1), 0, 0.05));
    }
    run(&place, 60);
    assert_near(totals_of(&place, balls, 30).momentum.x, 30, 1e-8);
    assert_near(state_of(&place, balls[15]).velocity.x, 1, 0.1);
    assert_near(deepest_overlap(&place), 0, 1e-4);
    lab_close(&place);
}

static void island_too_large_for_pivoting_still_stands(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    add_ground(&place, 0.6, 0);
    orr_body_id top = {0};
    for (int row = 0; row < 16; row++) {
        for (int i = 0; i < 16 - row; i++) {
            top = add(&place, dynamic_at(XY(1.1 * (i + row / 2.0), 0.5 + row)), block(0.5, 0.5));
        }
    }
    assert_true(run_counting(&place, 180, ORR_COUNT_LARGE_ISLANDS) > 0);
    assert_near(state_of(&place, top).position.y, 15.5, 0.01);
    assert_near(d3_length(state_of(&place, top).velocity), 0, 0.02);
    lab_close(&place);
}

static void speed_is_limited_and_a_body_out_of_bounds_is_removed(void **unused)
{
    (void)unused;
    orr_system_def def = planar_def(GRAVITY);
    def.max_speed = 5;
    def.bounds_min.y = -10;
    lab place = lab_from(def);
    const orr_body_id body = add(&place, dynamic_at(XY(0, 0)), circle(0.1));
    run(&place, 60);
    assert_near(state_of(&place, body).velocity.y, -5, 1e-9);
    run(&place, 90);
    assert_int_equal(orr_system_count(place.system, ORR_COUNT_BODIES), 0);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_bodies_part_gently_and_keep_no_speed),
        cmocka_unit_test(crowd_that_starts_at_one_point_spreads_out_within_its_walls),
        cmocka_unit_test(pile_that_is_too_costly_to_move_gains_no_energy),
        cmocka_unit_test(crushed_body_stays_on_its_side_of_a_thin_wall),
        cmocka_unit_test(inelastic_collapse_ends_with_the_momentum_that_it_began_with),
        cmocka_unit_test(island_too_large_for_pivoting_still_stands),
        cmocka_unit_test(speed_is_limited_and_a_body_out_of_bounds_is_removed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
