// Islands falling asleep and waking, and scenes in other units.
#include "physics/lab.h"

static void sleeping_box_falls_when_its_support_is_removed_or_teleported(void **unused)
{
    (void)unused;
    for (int variant = 0; variant < 4; variant++) {
        lab place = lab_on_earth();
        orr_body_def def = static_at(VEC(0, -0.5, 0));
        def.motion = variant & 1 ? ORR_MOTION_STATIC : ORR_MOTION_KINEMATIC;
        const orr_body_id platform = add(&place, def, box(2, 0.5, 2));
        const orr_body_id cube = add(&place, dynamic_at(VEC(0, 0.5, 0)), box(0.5, 0.5, 0.5));
        run_until_asleep(&place, 100);
        assert_ok(variant & 2 ? orr_body_leave(place.system, platform)
                              : orr_body_set_state(place.system, platform, &VEC(50, 0, 0), NULL,
                                                   NULL, NULL));
        run(&place, 30);
        assert_near(0.5 - state_of(&place, cube).position.y, GRAVITY * 0.25 / 2, 1e-3);
        lab_close(&place);
    }
}

static void impulse_wakes_its_whole_island_and_no_other(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    orr_body_def def = dynamic_at(VEC(0, 0.5, 0));
    def.mass = 2;
    const orr_body_id bottom = add(&place, def, box(0.5, 0.5, 0.5));
    def.position.y = 1.5;
    const orr_body_id top = add(&place, def, sphere(0.5));
    const orr_body_id other = add(&place, dynamic_at(VEC(5, 0.5, 0)), box(0.5, 0.5, 0.5));
    run_until_asleep(&place, 200);
    assert_ok(orr_body_apply_central_impulse(place.system, top, VEC(10, 0, 0), D3_ZERO));
    assert_near(state_of(&place, top).velocity.x, 5, 0);
    assert_true(state_of(&place, bottom).awake);
    assert_false(state_of(&place, other).awake);
    orr_body_id awake[3];
    assert_int_equal(orr_system_awake_bodies(place.system, awake, 3), 2);
    assert_int_equal(awake[0].value + awake[1].value, top.value + bottom.value);
    lab_close(&place);
}

static void one_restless_body_keeps_its_island_awake(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    orr_body_def def = dynamic_at(VEC(0, 1.5, 0));
    def.never_sleep = true;
    const orr_body_id below = add(&place, dynamic_at(VEC(0, 0.5, 0)), box(0.5, 0.5, 0.5));
    const orr_body_id restless = add(&place, def, box(0.5, 0.5, 0.5));
    const orr_body_id alone = add(&place, dynamic_at(VEC(5, 0.5, 0)), box(0.5, 0.5, 0.5));
    run(&place, 200);
    assert_true(state_of(&place, below).awake);
    assert_false(state_of(&place, alone).awake);
    assert_ok(orr_body_leave(place.system, restless));
    run_until_asleep(&place, 100);
    size_t count = 0;
    const orr_body_event *events = orr_system_body_events(place.system, &count);
    assert_int_equal(count, 1);
    assert_int_equal(events[0].kind, ORR_BODY_FELL_ASLEEP);
    assert_int_equal(events[0].body.value, below.value);
    lab_close(&place);
}

static void sleeper_is_woken_by_what_hits_it_or_appears_inside_it(void **unused)
{
    (void)unused;
    for (int variant = 0; variant < 3; variant++) {
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0);
        const orr_body_id crate = add(&place, dynamic_at(VEC(0, 0.5, 0)), box(0.5, 0.5, 0.5));
        run_until_asleep(&place, 100);
        orr_body_def def =
            variant ? moving(VEC(-1.5, 0.5, 0), VEC(6, 0, 0)) : static_at(VEC(-0.7, 0.5, 0));
        def.motion = variant == 2 ? ORR_MOTION_KINEMATIC : def.motion;
        add(&place, def, box(0.5, 0.5, 0.5));
        run(&place, 30);
        assert_true(state_of(&place, crate).position.x > 0.29);
        lab_close(&place);
    }
}

static void slowly_falling_body_does_not_sleep_in_the_air(void **unused)
{
    (void)unused;
    orr_system_def settings = orr_default_system(ORR_SYSTEM_RIGID, 1);
    settings.gravity.y = -0.01;
    lab place = lab_from(settings);
    const orr_body_id speck = add(&place, dynamic_at(D3_ZERO), sphere(0.1));
    run(&place, 600);
    assert_within_share(state_of(&place, speck).position.y, -0.5, 1e-3);
    lab_close(&place);
}

static void idle_step_leaves_the_hash_as_it_was(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    add(&place, dynamic_at(VEC(0, 1, 0)), box(0.5, 0.5, 0.5));
    const uint64_t start = orr_system_hash(place.system);
    run_until_asleep(&place, 200);
    const uint64_t asleep = orr_system_hash(place.system);
    run(&place, 10);
    assert_int_not_equal(asleep, start);
    assert_int_equal(orr_system_hash(place.system), asleep);
    lab_close(&place);
}

// Returns the number of ticks until it sleeps.
static int throw_box(double u, orr_vec3 *end_m, double *mass_kg)
{
    lab place = lab_from(orr_default_system(ORR_SYSTEM_RIGID, u));
    add_ground(&place, 0.5, 0.4);
    const orr_body_id crate = add(&place, moving(VEC(0, 2 * u, 0), VEC(3 * u, 0, 0)),
                                  with_surface(box(0.5 * u, 0.1 * u, 0.4 * u), 0.5, 0.4));
    int ticks = 0;
    for (; ticks < 1000 && !orr_system_is_idle(place.system); ticks++) {
        run(&place, 1);
    }
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, crate, &mass));
    *mass_kg = mass.mass;
    *end_m = d3_scale(mass.centre, 1 / u);
    lab_close(&place);
    return ticks;
}

static void scene_in_centimetres_behaves_as_in_metres(void **unused)
{
    (void)unused;
    orr_vec3 ends[2];
    double masses[2];
    assert_near(throw_box(100, &ends[0], &masses[0]), throw_box(1, &ends[1], &masses[1]), 1);
    assert_near(d3_length(d3_sub(ends[0], ends[1])), 0, 1e-3);
    assert_within_share(masses[0], 160, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sleeping_box_falls_when_its_support_is_removed_or_teleported),
        cmocka_unit_test(impulse_wakes_its_whole_island_and_no_other),
        cmocka_unit_test(one_restless_body_keeps_its_island_awake),
        cmocka_unit_test(sleeper_is_woken_by_what_hits_it_or_appears_inside_it),
        cmocka_unit_test(slowly_falling_body_does_not_sleep_in_the_air),
        cmocka_unit_test(idle_step_leaves_the_hash_as_it_was),
        cmocka_unit_test(scene_in_centimetres_behaves_as_in_metres),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
