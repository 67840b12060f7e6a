// Gravity, drag, wind and blasts against their formulas; regions, sleep, units and bad input.
#include <string.h>

#include "physics/force_lab.h"

static const double tick_rates_hz[] = {1, 10, 60, 240};

static void gravity_field_adds_to_the_systems_whatever_the_mass(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id light = add_mass(&place, 0.01, D3_ZERO, D3_ZERO);
    const orr_body_id heavy = add_mass(&place, 500, VEC(0, 0, 1), D3_ZERO);
    orr_body_def def = moving(VEC(0, 0, 2), VEC(0, 0, 1));
    def.motion = ORR_MOTION_KINEMATIC;
    const orr_body_id immovable = add(&place, def, sphere(0.1));
    add_force(&place, gravity_field(VEC(3, 1, 0)));
    run(&place, 120);
    assert_near(state_of(&place, light).position.x, 6, 1e-3);
    assert_near(state_of(&place, heavy).position.x, 6, 1e-3);
    assert_near(state_of(&place, heavy).position.y, 2 * (1 - GRAVITY), 1e-3);
    assert_near(state_of(&place, immovable).position.x, 0, 0);
    lab_close(&place);
}

static void fall_through_drag_follows_its_formula_at_any_tick_rate(void **kind)
{
    for (int i = 0; i < 4; i++) {
        lab place = lab_from(earth_of(kind));
        orr_force_def linear = drag(3, 0);
        orr_force_def quadratic = drag(0, 0.2);
        linear.body = add_mass(&place, 2, D3_ZERO, D3_ZERO);
        quadratic.body = add_mass(&place, 2, VEC(1, 0, 0), D3_ZERO);
        add_force(&place, linear);
        add_force(&place, quadratic);
        const double terminal = sqrt(2 * GRAVITY / 0.2);
        for (int t = 1; t <= 8; t++) {
            run_for(&place, 1, tick_rates_hz[i]);
            const orr_body_state second = state_of(&place, quadratic.body);
            assert_within_share(state_of(&place, linear.body).velocity.y,
                                -2 * GRAVITY / 3 * (1 - exp(-1.5 * t)), 1e-3);
            assert_within_share(second.velocity.y, -terminal * tanh(GRAVITY * t / terminal), 1e-3);
            assert_within_share(second.position.y, -10 * log(cosh(GRAVITY * t / terminal)), 1e-3);
        }
        lab_close(&place);
    }
}

static void drag_of_any_strength_reaches_terminal_speed_without_overshoot_or_sleep(void **kind)
{
    for (uint64_t trial = 0; trial < 60; trial++) {
        uint64_t seed = trial;
        const double k1 = trial % 3 == 0 ? 0 : pow(10, random_between(&seed, 0.5, 5));
        const double k2 = trial % 3 == 1 ? 0 : pow(10, random_between(&seed, 0, 9));
        const double terminal = 2 * GRAVITY / (k1 + sqrt(k1 * k1 + 4 * k2 * GRAVITY));
        const double tick_hz = tick_rates_hz[trial % 4];
        lab place = lab_from(earth_of(kind));
        const orr_body_id dropped = add_mass(&place, 1, D3_ZERO, D3_ZERO);
        const orr_body_id thrown = add_mass(&place, 1, VEC(1, 0, 0), VEC(200, 0, 0));
        add_force(&place, drag(k1, k2));
        for (int tick = 0; tick < 4 * (int)tick_hz; tick++) {
            run_for(&place, 1 / tick_hz, tick_hz);
            assert_true(state_of(&place, dropped).velocity.y >= -1.001 * terminal);
            assert_true(state_of(&place, thrown).velocity.x >= -1e-3);
        }
        assert_within_share(state_of(&place, dropped).velocity.y, -terminal, 0.002);
        assert_within_share(state_of(&place, thrown).velocity.y, -terminal, 0.01);
        lab_close(&place);
    }
}

static void parachute_bears_a_load_that_is_joined_to_it(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const bool is_rigid = earth_of(kind).kind == ORR_SYSTEM_RIGID;
    orr_force_def canopy = drag(0, 30);
    canopy.body = add_mass(&place, 4, VEC(0, 0.2, 0), D3_ZERO);
    orr_joint_def line = orr_default_joint(is_rigid ? ORR_JOINT_BALL : ORR_JOINT_ROD);
    line.a = add_mass(&place, 80, D3_ZERO, D3_ZERO);
    line.b = canopy.body;
    assert_ok(orr_joint_enter(place.system, &line, NULL));
    add_force(&place, canopy);
    run(&place, 300);
    assert_within_share(state_of(&place, line.a).velocity.y, -sqrt(84 * GRAVITY / 30), 0.01);
    lab_close(&place);
}

static void body_drifts_with_the_faintest_wind_and_sleeps_when_it_drops(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id leaf = add_mass(&place, 0.5, D3_ZERO, D3_ZERO);
    run_until_asleep(&place, 60);
    orr_force_def air = wind(VEC(0.01, 0, -0.02), 0.5, 0);
    const orr_force_id force = add_force(&place, air);
    run(&place, 180);
    assert_within_share(state_of(&place, leaf).velocity.x, 0.01 * (1 - exp(-3)), 1e-3);
    assert_within_share(state_of(&place, leaf).position.z, -0.02 * (2 + exp(-3)), 1e-3);
    air.velocity = D3_ZERO;
    assert_ok(orr_force_set(place.system, force, &air));
    run_until_asleep(&place, 60);
    lab_close(&place);
}

static void friction_holds_a_body_asleep_until_the_wind_is_too_strong(void **kind)
{
    lab place = lab_from(earth_of(kind));
    add_ground(&place, 0.5, 0);
    orr_body_def def = dynamic_at(VEC(0, 0.1, 0));
    def.mass = 10;
    const bool is_rigid = earth_of(kind).kind == ORR_SYSTEM_RIGID;
    const orr_body_id crate =
        add(&place, def, with_surface(is_rigid ? box(0.3, 0.1, 0.3) : sphere(0.1), 0.5, 0));
    const double breaking_speed = sqrt(0.5 * 10 * GRAVITY / 2);
    orr_force_def air = wind(VEC(0.95 * breaking_speed, 0, 0), 0, 2);
    const orr_force_id force = add_force(&place, air);
    run_until_asleep(&place, 120);
    assert_near(state_of(&place, crate).position.x, 0, 1e-3);
    air.velocity.x = breaking_speed + 3;
    assert_ok(orr_force_set(place.system, force, &air));
    run(&place, 300);
    assert_within_share(state_of(&place, crate).velocity.x, 3, 0.01);
    lab_close(&place);
}

static void blast_strikes_once_by_its_falloff_and_is_not_kept(void **kind)
{
    for (int power = 0; power <= 2; power++) {
        lab place = lab_from(space_of(kind));
        const orr_body_id inner = add_mass(&place, 2, VEC(1, 1, 0), D3_ZERO);
        const orr_body_id outer = add_mass(&place, 4, VEC(1, 0, -3), D3_ZERO);
        const orr_body_id beyond = add_mass(&place, 1, VEC(5.1, 0, 0), D3_ZERO);
        const orr_body_id speck = add_mass(&place, 1e-5, VEC(1, 0, 0), D3_ZERO);
        run_until_asleep(&place, 60);
        orr_force_def blast = orr_default_force(ORR_FORCE_BLAST);
        blast.centre.x = 1;
        blast.radius = 4;
        blast.impulse = 80;
        blast.falloff = (orr_falloff)(ORR_FALLOFF_NONE + power);
        assert_int_equal(add_force(&place, blast).value, 0);
        assert_within_share(state_of(&place, speck).velocity.y, 1000, 1e-6);
        assert_ok(orr_body_leave(place.system, speck));
        assert_false(state_of(&place, beyond).awake);
        run(&place, 10);
        assert_within_share(state_of(&place, inner).velocity.y, 40 * pow(0.75, power), 1e-5);
        assert_within_share(state_of(&place, outer).velocity.z, -20 * pow(0.25, power), 1e-5);
        lab_close(&place);
    }
}

static void field_acts_only_across_its_region(void **kind)
{
    for (int is_box = 0; is_box < 2; is_box++) {
        lab place = lab_from(space_of(kind));
        const orr_body_id through = add_mass(&place, 1, D3_ZERO, VEC(1, 0, 0));
        const orr_body_id past = add_mass(&place, 1, VEC(0, 2.1, 0), VEC(1, 0, 0));
        orr_force_def boost = within_sphere(gravity_field(VEC(1, 0, 0)), VEC(3, 0, 0), 2);
        if (is_box) {
            boost.region.kind = ORR_REGION_BOX;
            boost.region.half_extents = VEC(0.5, 2, 0.5);
            boost.region.rotation = about(VEC(0, 0, 1), PI / 2);
        }
        add_force(&place, boost);
        run(&place, 360);
        assert_within_share(state_of(&place, through).velocity.x, sqrt(1 + 2 * 4), 0.01);
        assert_near(state_of(&place, past).velocity.x, 1, 0);
        lab_close(&place);
    }
}

static void push_along_x(void *calls, orr_system *system, orr_body_id body, double dt_s)
{
    (void)dt_s;
    ++*(int *)calls;
    assert_ok(orr_body_add_force(system, body, VEC(0.1, 0, 0), D3_ZERO));
}

static void forces_wake_and_call_on_just_what_they_reach(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id inside = add_mass(&place, 1, D3_ZERO, D3_ZERO);
    const orr_body_id outside = add_mass(&place, 1, VEC(5, 0, 0), D3_ZERO);
    run_until_asleep(&place, 60);
    int calls = 0;
    orr_force_def custom = within_sphere(orr_default_force(ORR_FORCE_CUSTOM), D3_ZERO, 1);
    custom.apply = push_along_x;
    custom.user = &calls;
    const orr_force_id force = add_force(&place, custom);
    assert_false(state_of(&place, outside).awake);
    assert_ok(orr_body_set_state(place.system, outside, NULL, NULL, &VEC(1, 0, 0), NULL));
    run(&place, 60);
    assert_int_equal(calls, 60);
    assert_near(state_of(&place, inside).velocity.x, 0.1, 1e-5);

    custom.region.kind = ORR_REGION_EVERYWHERE;
    custom.body = outside;
    assert_ok(orr_force_set(place.system, force, &custom));
    run(&place, 60);
    assert_near(state_of(&place, inside).velocity.x, 0.1, 1e-5);
    assert_near(state_of(&place, outside).velocity.x, 1.1, 1e-4);
    assert_ok(orr_body_leave(place.system, outside));
    assert_int_equal(orr_force_leave(place.system, force), ORR_NO_SUCH_FORCE);
    lab_close(&place);
}

static void body_sleeps_where_gravity_is_cancelled_and_falls_once_it_is_not(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id body = add_mass(&place, 1, D3_ZERO, D3_ZERO);
    const orr_force_id lift = add_force(&place, gravity_field(VEC(0, GRAVITY, 0)));
    run_until_asleep(&place, 60);
    assert_ok(orr_force_leave(place.system, lift));
    run(&place, 60);
    assert_near(state_of(&place, body).velocity.y, -GRAVITY, 1e-3);
    lab_close(&place);
}

// A ball on a mooring, which a blast throws into windy water.
static orr_body_id build_mooring(lab *place, double u)
{
    orr_body_def def = dynamic_at(VEC(0, u, 0));
    def.mass = 10;
    const orr_body_id buoy = add(place, def, sphere(0.2 * u));
    orr_force_def line = spring(buoy, WORLD, 80, 4, ORR_AUTO);
    line.anchor = VEC(u, 0, 0);
    orr_force_def blast = orr_default_force(ORR_FORCE_BLAST);
    blast.radius = 3 * u;
    blast.impulse = 20 * u;
    add_force(place, line);
    add_force(place, blast);
    add_force(place, orr_default_force(ORR_FORCE_BUOYANCY));
    add_force(place, within_sphere(wind(VEC(-3 * u, 0, u), 1, 2 / u), D3_ZERO, 9 * u));
    return buoy;
}

static void scene_in_centimetres_moves_and_sleeps_as_in_metres(void **kind)
{
    lab metres = lab_from(earth_of(kind));
    lab centimetres = lab_from(orr_default_system(earth_of(kind).kind, 100));
    const orr_body_id small = build_mooring(&metres, 1);
    const orr_body_id large = build_mooring(&centimetres, 100);
    for (int second = 0; second < 40; second++) {
        run(&metres, 60);
        run(&centimetres, 60);
        const orr_vec3 scaled = d3_scale(state_of(&centimetres, large).position, 0.01);
        assert_near(d3_length(d3_sub(scaled, state_of(&metres, small).position)), 0, 1e-3);
        assert_int_equal(state_of(&centimetres, large).awake, state_of(&metres, small).awake);
    }
    assert_true(orr_system_is_idle(centimetres.system));
    lab_close(&metres);
    lab_close(&centimetres);
}

static void restored_forces_go_on_to_the_bit(void **kind)
{
    lab place = lab_from(earth_of(kind));
    build_mooring(&place, 1);
    run(&place, 50);
    uint8_t bytes[16384];
    size_t size = 0;
    lab copy = {.workspace = place.workspace};
    assert_ok(orr_system_save(place.system, bytes, sizeof bytes, &size));
    assert_ok(orr_system_restore(bytes, size, NULL, &copy.system, NULL));
    run(&place, 100);
    run(&copy, 100);
    assert_int_equal(orr_system_hash(copy.system), orr_system_hash(place.system));
    add_force(&place, drag(1, 0));
    add_force(&copy, drag(2, 0));
    assert_int_not_equal(orr_system_hash(copy.system), orr_system_hash(place.system));
    orr_system_destroy(copy.system);
    lab_close(&place);
}

static double extreme(uint64_t *seed, double greatest_power)
{
    const double power = random_between(seed, -12, greatest_power + 4);
    return power < -9 ? 0 : pow(10, fmin(power, greatest_power));
}

static orr_force_def extreme_force(uint64_t *seed, const orr_body_id *bodies)
{
    orr_force_def def =
        orr_default_force((orr_force_kind)(ORR_FORCE_GRAVITY + random_below(seed, 7)));
    const uint32_t first = random_below(seed, 4);
    def.a = bodies[first];
    def.b = random_below(seed, 2) ? bodies[(first + 1) % 4] : WORLD;
    def.offset_a = random_vector(seed, extreme(seed, 3));
    def.acceleration = random_vector(seed, extreme(seed, 4));
    def.velocity = random_vector(seed, extreme(seed, 2.7));
    def.linear = def.stiffness = extreme(seed, 29.9);
    def.quadratic = def.damping = extreme(seed, 29.9);
    def.drag = def.impulse = extreme(seed, 29.9);
    def.rest_length = extreme(seed, 7);
    def.level = extreme(seed, 7);
    def.density = 1e-9 + extreme(seed, 8.9);
    def.radius = 100;
    return def;
}

static void no_legal_force_breaks_a_system(void **kind)
{
    const bool is_rigid = earth_of(kind).kind == ORR_SYSTEM_RIGID;
    for (uint64_t trial = 0; trial < 300; trial++) {
        uint64_t seed = trial;
        lab place = lab_from(earth_of(kind));
        add_ground(&place, 0.5, 0.5);
        orr_body_id bodies[4];
        for (int i = 0; i < 4; i++) {
            orr_body_def def = dynamic_at(VEC(i, 0.5, 0));
            def.mass = 1e-6 + extreme(&seed, 9);
            bodies[i] = add(&place, def, is_rigid ? random_shape(&seed, 0.002, 0.4) : sphere(0.2));
        }
        for (int i = 0; i < 4; i++) {
            add_force(&place, extreme_force(&seed, bodies));
        }
        run_for(&place, 1, tick_rates_hz[trial % 3]);
        lab_close(&place);
    }
}

static void assert_refused(lab *place, orr_force_def def, orr_status status, const char *start)
{
    const uint64_t before = orr_system_hash(place->system);
    assert_int_equal(orr_force_enter(place->system, &def, NULL), status);
    if (strncmp(orr_system_error(place->system), start, strlen(start)) != 0) {
        fail_msg("%s", orr_system_error(place->system));
    }
    assert_int_equal(orr_system_hash(place->system), before);
}

static void bad_forces_are_refused_by_the_name_of_the_field(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id ground = add_ground(&place, 0.5, 0);
    const orr_body_id ball = add_mass(&place, 1, VEC(0, 1, 0), D3_ZERO);
    assert_refused(&place, spring(ball, WORLD, -1, 0, 1), ORR_INVALID, "spring.stiffness: ");
    assert_refused(&place, spring(ball, WORLD, 1, NAN, 1), ORR_NOT_FINITE, "spring.damping: ");
    assert_refused(&place, spring(ball, WORLD, 1, 0, -1), ORR_INVALID, "spring.rest_length: ");
    assert_refused(&place, spring(ball, ball, 1, 0, 1), ORR_INVALID, "spring.b: ");
    assert_refused(&place, spring(ground, WORLD, 1, 0, 1), ORR_INVALID, "spring.a: ");
    assert_refused(&place, spring(WORLD, ball, 1, 0, 1), ORR_NO_SUCH_BODY, "spring.a: ");
    assert_refused(&place, drag(0, -1), ORR_INVALID, "drag.quadratic: ");
    assert_refused(&place, wind(VEC(1e4, 0, 0), 1, 0), ORR_OVER_LIMIT, "wind.velocity: ");
    assert_refused(&place, gravity_field(VEC(0, INFINITY, 0)), ORR_NOT_FINITE,
                   "gravity.acceleration: ");
    assert_refused(&place, within_sphere(drag(1, 0), D3_ZERO, 0), ORR_INVALID,
                   "region.sphere.radius: ");
    assert_refused(&place, orr_default_force((orr_force_kind)99), ORR_INVALID, "kind: ");
    orr_force_def def = spring(ball, ground, 1, 0, 1);
    def.kind = ORR_FORCE_BUNGEE;
    def.anchor.y = 3;
    assert_refused(&place, def, ORR_INVALID, "bungee.anchor: ");
    def = orr_default_force(ORR_FORCE_BUOYANCY);
    def.body = ground;
    assert_refused(&place, def, ORR_INVALID, "body: is static");
    def = orr_default_force(ORR_FORCE_BLAST);
    assert_refused(&place, def, ORR_INVALID, "blast.radius: must be above 0");
    def.radius = 1;
    assert_int_equal(orr_force_set(place.system, add_force(&place, drag(1, 0)), &def), ORR_INVALID);
    lab_close(&place);
}

static void damped_body_settles_at_the_top_of_an_updraught(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_body_def def = dynamic_at(D3_ZERO);
    def.linear_damping = 0.5;
    const orr_body_id ball = add(&place, def, sphere(0.1));
    add_force(&place, within_sphere(gravity_field(VEC(0, 2 * GRAVITY, 0)), D3_ZERO, 1));
    run(&place, 3600);
    for (int tick = 0; tick < 120; tick++) {
        run(&place, 1);
        assert_near(state_of(&place, ball).position.y, 1, 0.05);
    }
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gravity_field_adds_to_the_systems_whatever_the_mass),
        cmocka_unit_test(fall_through_drag_follows_its_formula_at_any_tick_rate),
        cmocka_unit_test(drag_of_any_strength_reaches_terminal_speed_without_overshoot_or_sleep),
        cmocka_unit_test(parachute_bears_a_load_that_is_joined_to_it),
        cmocka_unit_test(body_drifts_with_the_faintest_wind_and_sleeps_when_it_drops),
        cmocka_unit_test(friction_holds_a_body_asleep_until_the_wind_is_too_strong),
        cmocka_unit_test(blast_strikes_once_by_its_falloff_and_is_not_kept),
        cmocka_unit_test(field_acts_only_across_its_region),
        cmocka_unit_test(damped_body_settles_at_the_top_of_an_updraught),
        cmocka_unit_test(forces_wake_and_call_on_just_what_they_reach),
        cmocka_unit_test(body_sleeps_where_gravity_is_cancelled_and_falls_once_it_is_not),
        cmocka_unit_test(scene_in_centimetres_moves_and_sleeps_as_in_metres),
        cmocka_unit_test(restored_forces_go_on_to_the_bit),
        cmocka_unit_test(no_legal_force_breaks_a_system),
        cmocka_unit_test(bad_forces_are_refused_by_the_name_of_the_field),
    };
    return cmocka_run_group_tests_name("rigid", tests, use_rigid, NULL) +
           cmocka_run_group_tests_name("particles", tests, use_particles, NULL);
}
