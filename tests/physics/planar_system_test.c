// What a planar system shares with the others: forces, sleep, hits and changes to bodies.
#include "physics/planar_lab.h"

static lab sleepy_lab(double gravity)
{
    orr_system_def def = planar_def(gravity);
    def.sleep = true;
    return lab_from(def);
}

static void damping_and_drag_slow_a_puck_exponentially_through_its_bounces(void **unused)
{
    (void)unused;
    for (int by_drag = 0; by_drag < 2; by_drag++) {
        lab place = planar_lab(0);
        add_walls(&place, 0.5, 0.5, 0.1, 0, 1);
        orr_body_def def = weighing(moving(XY(0, 0), XY(8, 6)), 2);
        def.linear_damping = by_drag ? 0 : 0.5;
        const orr_body_id puck = add(&place, def, with_surface(circle(0.1), 0, 1));
        orr_force_def drag = orr_default_force(ORR_FORCE_DRAG);
        drag.linear = by_drag;
        assert_ok(orr_force_enter(place.system, &drag, NULL));
        run(&place, 120);
        assert_within_share(d3_length(state_of(&place, puck).velocity), 10 * exp(-1), 2e-4);
        lab_close(&place);
    }
}

static void sleeper_that_is_struck_answers_as_an_awake_body_does(void **unused)
{
    (void)unused;
    double reached[2];
    for (int sleeps = 0; sleeps < 2; sleeps++) {
        lab place = sleeps ? sleepy_lab(GRAVITY) : planar_lab(GRAVITY);
        orr_force_def drag = orr_default_force(ORR_FORCE_DRAG);
        drag.quadratic = 20;
        assert_ok(orr_force_enter(place.system, &drag, NULL));
        add_ground(&place, 0.2, 0);
        const orr_shape_def shape = with_surface(block(0.5, 0.25), 0.2, 0.8);
        const orr_body_id struck = add(&place, dynamic_at(XY(0, 0.25)), shape);
        add(&place, dynamic_at(XY(0, 0.75)), shape);
        run(&place, 60);
        assert_int_equal(orr_system_is_idle(place.system), sleeps);
        add(&place, moving(XY(-0.8, 0.2), XY(9, 0)), with_surface(circle(0.2), 0, 0.8));
        run(&place, 10);
        reached[sleeps] = state_of(&place, struck).position.x;
        lab_close(&place);
    }
    assert_true(reached[0] > 0.05);
    assert_near(reached[1], reached[0], 1e-7);
}

static void pile_sleeps_and_a_sleeper_falls_when_its_support_leaves(void **unused)
{
    (void)unused;
    lab place = sleepy_lab(GRAVITY);
    orr_body_id blocks[PILE_BLOCKS];
    add_pile(&place, 1, PI / 4, 0.6, 0.6, blocks);
    const orr_body_id shelf = add(&place, static_at(XY(50, 0)), block(1, 0.1));
    const orr_body_id body = add(&place, dynamic_at(XY(50, 0.6)), block(0.5, 0.5));
    run_until_asleep(&place, 600);
    assert_ok(orr_body_leave(place.system, shelf));
    run(&place, 60);
    assert_near(state_of(&place, body).position.y, 0.6 - GRAVITY / 2, 1e-9);
    assert_int_equal(orr_system_count(place.system, ORR_COUNT_AWAKE_BODIES), 1);
    lab_close(&place);
}

static void mass_on_a_spring_keeps_its_period_and_its_energy(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    orr_force_def spring = orr_default_force(ORR_FORCE_SPRING);
    spring.a = add(&place, weighing(dynamic_at(XY(1.5, 0)), 1), circle(0.1));
    spring.stiffness = 4 * PI * PI;
    spring.rest_length = 1;
    assert_ok(orr_force_enter(place.system, &spring, NULL));
    run(&place, 600);
    assert_near(state_of(&place, spring.a).position.x, 1.5, 1e-4);
    run(&place, 15);
    assert_near(state_of(&place, spring.a).position.x, 1, 2e-3);
    lab_close(&place);
}

static void plank_floats_as_deep_as_its_density_says(void **unused)
{
    (void)unused;
    lab place = sleepy_lab(GRAVITY);
    orr_force_def water = orr_default_force(ORR_FORCE_BUOYANCY);
    assert_ok(orr_force_enter(place.system, &water, NULL));
    orr_shape_def plank = block(1, 0.2);
    plank.density = 750;
    const orr_body_id body = add(&place, turned(dynamic_at(XY(0, 1)), 0.4), plank);
    run_until_asleep(&place, 1200);
    assert_near(state_of(&place, body).position.y, -0.1, 2e-3);
    lab_close(&place);
}

static void kinematic_platform_carries_what_is_on_it(void **unused)
{
    (void)unused;
    lab place = sleepy_lab(GRAVITY);
    orr_body_def def = static_at(XY(0, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    const orr_body_id platform = add(&place, def, block(2, 0.1));
    const orr_body_id load = add(&place, dynamic_at(XY(0, 0.35)), block(0.5, 0.25));
    run_until_asleep(&place, 120);
    assert_ok(orr_body_set_state(place.system, platform, NULL, NULL, &XY(0.01, 0.5), NULL));
    run(&place, 120);
    assert_near(state_of(&place, load).position.x, 0.02, 1e-6);
    assert_near(state_of(&place, load).position.y, 1.35, 1e-6);
    lab_close(&place);
}

static void added_hits_hold_a_body_up_and_found_ones_are_listed(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    const orr_body_id ground = add_ground(&place, 0.5, 0);
    const orr_body_id resting = add(&place, dynamic_at(XY(5, 0.5)), circle(0.5));
    const orr_body_id held = add(&place, dynamic_at(XY(0, 3)), circle(0.5));
    for (int tick = 0; tick < 60; tick++) {
        orr_hit hit;
        assert_ok(orr_system_start_frame(place.system, TICK_S));
        assert_ok(orr_system_generate_hits(place.system, place.workspace));
        assert_int_equal(orr_system_hits(place.system, &hit, 1), 1);
        assert_true(hit.a.value == resting.value && hit.b.value == ground.value);
        assert_near(hit.normal.y, 1, 1e-12);
        const double bottom = state_of(&place, held).position.y - 0.5;
        hit = (orr_hit){
            .a = held, .location = XY(0, bottom), .normal = XY(0, 1), .depth = 2 - bottom};
        assert_ok(orr_system_add_hit(place.system, &hit));
        assert_ok(orr_system_advance(place.system, place.workspace));
        assert_ok(orr_system_finish(place.system, place.workspace));
    }
    assert_near(state_of(&place, held).position.y, 2.5, 1e-7);
    lab_close(&place);
}

static void body_with_new_shapes_hangs_from_the_same_pin(void **unused)
{
    (void)unused;
    lab place = sleepy_lab(GRAVITY);
    orr_body_def def = dynamic_at(XY(0, -1));
    def.linear_damping = 2;
    const orr_body_id bob = add(&place, def, circle(0.1));
    add_ball_joint(&place, bob, (orr_body_id){0}, XY(0, 0));
    orr_shape_def shifted = block(0.1, 0.1);
    shifted.position = XY(1, 0);
    assert_ok(orr_body_set_shapes(place.system, bob, &shifted, 1, ORR_AUTO));
    run_until_asleep(&place, 1200);
    assert_near(state_of(&place, bob).position.x, -sqrt(0.5), 0.01);
    assert_near(d3_length(state_of(&place, bob).position), 1, 1e-6);
    lab_close(&place);
}

static void rod_of_another_length_reels_its_body_in_without_throwing_it(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    const orr_body_id bob = add(&place, dynamic_at(XY(3, 0)), circle(0.2));
    tie_to_world(&place, ORR_JOINT_ROD, bob, XY(0, 0), 1, 0);
    run(&place, 60);
    assert_near(state_of(&place, bob).position.x, 1, 1e-6);
    assert_near(state_of(&place, bob).velocity.x, 0, 1e-9);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damping_and_drag_slow_a_puck_exponentially_through_its_bounces),
        cmocka_unit_test(sleeper_that_is_struck_answers_as_an_awake_body_does),
        cmocka_unit_test(pile_sleeps_and_a_sleeper_falls_when_its_support_leaves),
        cmocka_unit_test(mass_on_a_spring_keeps_its_period_and_its_energy),
        cmocka_unit_test(plank_floats_as_deep_as_its_density_says),
        cmocka_unit_test(kinematic_platform_carries_what_is_on_it),
        cmocka_unit_test(added_hits_hold_a_body_up_and_found_ones_are_listed),
        cmocka_unit_test(body_with_new_shapes_hangs_from_the_same_pin),
        cmocka_unit_test(rod_of_another_length_reels_its_body_in_without_throwing_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
