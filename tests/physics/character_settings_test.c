// Characters of other builds and settings, in other places, and with a body's other features.
#include "physics/character_lab.h"
#include "support/random.h"

static void any_build_climbs_its_own_step_height_anywhere(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        const double rate_hz = round(random_between(&seed, 20, 240));
        course place = {lab_on_earth(), {rate_hz, 1, trial % 3 == 0}, {0}, 1 / rate_hz};
        const orr_vec3 at = random_vector(&seed, trial % 4 < 2 ? 1 : 500);
        const double radius = random_between(&seed, 0.1, 0.8);
        const double speed = random_between(&seed, 0.5, 8);
        const double angle = random_between(&seed, -1.2, 1.2);
        orr_character_def settings = orr_default_character();
        settings.step_height = random_between(&seed, 0.3, 1.5) * radius;
        const bool is_low = trial % 2;
        const double height = settings.step_height * (is_low ? 0.98 : 1.05);
        add_span(&place, d3_add(at, VEC(-9, -1, -30)), d3_add(at, VEC(9, 0, 30)));
        add_span(&place, d3_add(at, VEC(0, 0, -30)), d3_add(at, VEC(9, height, 30)));
        orr_body_def def = dynamic_at(d3_add(at, VEC(-radius - 0.2, radius + 0.5, 0)));
        def.character = &settings;
        place.walker = add(&place.lab, def, capsule(radius, 0.5));
        steer(&place, VEC(speed * cos(angle), 0, speed * sin(angle)));
        pass(&place, 0.3 + (radius + 0.4) / (speed * cos(angle)));
        const double risen = place_of(&place, place.walker).y - def.position.y;
        if (fabs(risen - (is_low ? height : 0)) > 3e-3) {
            fail_msg("trial %d rose %g at a step of %g", trial, risen, height);
        }
        lab_close(&place.lab);
    }
}

COURSE_TEST(it_steps_over_a_log_and_a_thin_rail)
{
    const double u = place->style.units_per_metre;
    add_floor(place);
    orr_body_def log = static_at(VEC(u, 0.15 * u, 0));
    log.rotation = about(VEC(1, 0, 0), PI / 2);
    add(&place->lab, log, capsule(0.15 * u, 5 * u));
    add_span(place, VEC(3, 0, -5), VEC(3.02, 0.25, 5));
    add_walker(place, D3_ZERO);
    steer(place, VEC(2, 0, 0));
    pass_on_foot(place, 2.5);
    assert_near(feet_of(place).x, 5, 0.1);
}

COURSE_TEST(a_jump_reaches_a_ledge_that_is_as_high_and_not_one_far_higher)
{
    for (int is_high = 0; is_high < 2; is_high++) {
        const double height = 5.0 * 5 / (2 * GRAVITY) + (is_high ? 0.2 : -0.1);
        clear_course(place);
        add_floor(place);
        add_span(place, VEC(1, 0, -5), VEC(20, height, 5));
        add_walker(place, D3_ZERO);
        steer(place, VEC(3, 0, 0));
        pass(place, 1);
        jump(place);
        pass(place, 2);
        assert_near(feet_of(place).y, is_high ? 0 : height, 2e-3);
    }
}

COURSE_TEST(it_stands_in_a_wind_and_is_lifted_by_an_updraught)
{
    const double weight = WALKER_MASS * GRAVITY * place->style.units_per_metre;
    add_floor(place);
    add_walker(place, D3_ZERO);
    orr_system *system = place->lab.system;
    assert_ok(orr_body_set_sustained_force(system, place->walker, &VEC(2 * weight, 0, 0), NULL));
    pass_on_foot(place, 2);
    assert_near(feet_of(place).x, 0, 1e-3);
    assert_ok(orr_body_set_sustained_force(system, place->walker, &VEC(0, 1.2 * weight, 0), NULL));
    pass(place, 1);
    assert_within_share(feet_of(place).y, 0.2 * GRAVITY / 2, 0.05);
}

COURSE_TEST(it_walks_on_and_off_a_lift_that_is_sent_to_a_pose)
{
    const double u = place->style.units_per_metre;
    add_floor(place);
    add_span(place, VEC(3.02, 0, -5), VEC(9, 3, 5));
    const orr_body_id lift = add_platform(place, VEC(2, 0, 0), VEC(1, 0.1, 1));
    add_walker(place, D3_ZERO);
    steer(place, VEC(2, 0, 0));
    pass_on_foot(place, 1);
    steer(place, D3_ZERO);
    pass_on_foot(place, 1);
    assert_ok(orr_body_move_to(place->lab.system, lift, &VEC(2 * u, 2.9 * u, 0), NULL, 0.5));
    pass_on_foot(place, 1);
    steer(place, VEC(2, 0, 0));
    pass_on_foot(place, 1);
    assert_near(d3_length(d3_sub(feet_of(place), VEC(4, 3, 0))), 0, 0.1);
}

COURSE_TEST(locked_along_z_it_keeps_to_its_plane_and_stays_upright)
{
    add_floor(place);
    add_span(place, VEC(1, 0, -5), VEC(9, 0.3, 5));
    add_crate(place, VEC(3, 0.6, 0), VEC(0.3, 0.3, 2), 10);
    add_walker(place, D3_ZERO);
    assert_ok(orr_body_set_locks(place->lab.system, place->walker, ORR_LOCK_Z));
    steer(place, VEC(2, 0, 2));
    pass_on_foot(place, 2);
    assert_near(feet_of(place).z, 0, 0);
    assert_near(feet_of(place).x, 4, 0.15);
    assert_near(state_of(&place->lab, place->walker).rotation.w, 1, 0);
}

COURSE_TEST(a_shorter_capsule_passes_under_a_beam)
{
    const double u = place->style.units_per_metre;
    add_floor(place);
    add_span(place, VEC(1, 1.3, -5), VEC(2, 3, 5));
    add_walker(place, D3_ZERO);
    steer(place, VEC(2, 0, 0));
    pass_on_foot(place, 1);
    assert_near(feet_of(place).x, 1 - WALKER_RADIUS, 2e-3);
    orr_shape_def crouched = capsule(WALKER_RADIUS * u, 0.3 * u);
    crouched.position.y = -0.3 * u;
    assert_ok(orr_body_set_shapes(place->lab.system, place->walker, &crouched, 1, WALKER_MASS));
    pass_on_foot(place, 1);
    assert_near(feet_of(place).x, 3 - WALKER_RADIUS, 0.1);
}

COURSE_TEST(its_contact_with_a_floor_and_with_a_wall_each_begin_once)
{
    add_floor(place);
    add_span(place, VEC(2, 0, -20), VEC(3, 3, 20));
    add_walker(place, D3_ZERO);
    assert_ok(orr_body_set_contact_events(place->lab.system, place->walker, true));
    steer(place, VEC(5, 0, 3));
    size_t total = 0;
    for (int i = 0; i < 2 * place->style.rate_hz; i++) {
        tick(place);
        size_t count = 0;
        (void)orr_system_events(place->lab.system, &count);
        total += count;
    }
    assert_int_equal(total, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_build_climbs_its_own_step_height_anywhere),
        cmocka_unit_test(it_steps_over_a_log_and_a_thin_rail),
        cmocka_unit_test(a_jump_reaches_a_ledge_that_is_as_high_and_not_one_far_higher),
        cmocka_unit_test(it_stands_in_a_wind_and_is_lifted_by_an_updraught),
        cmocka_unit_test(it_walks_on_and_off_a_lift_that_is_sent_to_a_pose),
        cmocka_unit_test(locked_along_z_it_keeps_to_its_plane_and_stays_upright),
        cmocka_unit_test(a_shorter_capsule_passes_under_a_beam),
        cmocka_unit_test(its_contact_with_a_floor_and_with_a_wall_each_begin_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
