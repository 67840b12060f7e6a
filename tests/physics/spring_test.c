// Springs and bungees against their formulas, from the softest to the stiffest.
#include "physics/force_lab.h"

static const double tick_rates_hz[] = {1, 10, 60, 240};

typedef struct swing {
    double period_s, last_amplitude;
} swing;

// Watches x - `middle` from a turning point through ten periods.
static swing watch_swing(lab *place, orr_body_id body, double middle, double tick_hz)
{
    double crossings_s[11];
    double before = state_of(place, body).position.x - middle;
    swing seen = {0};
    for (int tick = 1, count = 0; count < 11; tick++) {
        assert_in_range(tick, 0, 100000);
        run_for(place, 1 / tick_hz, tick_hz);
        const double now = state_of(place, body).position.x - middle;
        if (before > 0 && now <= 0) {
            crossings_s[count++] = (tick + now / (before - now)) / tick_hz;
        }
        seen.last_amplitude = count > 6 ? fmax(seen.last_amplitude, fabs(now)) : 0;
        before = now;
    }
    seen.period_s = (crossings_s[10] - crossings_s[0]) / 10;
    return seen;
}

static void spring_keeps_its_period_and_amplitude(void **kind)
{
    // Stiffness and tick rate. The first turns round too slowly for speed alone to keep it awake.
    const double cases[][2] = {{0.5, 60}, {8, 10}, {80, 60}, {800, 60}, {8000, 240}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lab place = lab_from(space_of(kind));
        const orr_body_id bob = add_mass(&place, 2, VEC(1.2, 0, 0), D3_ZERO);
        add_force(&place, spring(bob, WORLD, cases[i][0], 0, 1));
        const swing seen = watch_swing(&place, bob, 1, cases[i][1]);
        assert_within_share(seen.period_s, 2 * PI * sqrt(2 / cases[i][0]), 0.003);
        assert_within_share(seen.last_amplitude, 0.2, 0.01);
        lab_close(&place);
    }
}

static void spring_follows_the_same_cosine_at_any_tick_rate(void **kind)
{
    for (int i = 0; i < 4; i++) {
        lab place = lab_from(space_of(kind));
        const orr_body_id bob = add_mass(&place, 1, VEC(1.5, 0, 0), D3_ZERO);
        add_force(&place, spring(bob, WORLD, 25, 0, 1));
        run_for(&place, 7, tick_rates_hz[i]);
        assert_near(state_of(&place, bob).position.x, 1 + 0.5 * cos(35), 0.005);
        lab_close(&place);
    }
}

static void two_bodies_swing_by_their_reduced_mass(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id pair[2] = {add_mass(&place, 1, VEC(1.3, 0, 0), D3_ZERO),
                                 add_mass(&place, 3, VEC(-0.1, 0, 0), D3_ZERO)};
    add_force(&place, spring(pair[0], pair[1], 30, 0, 1));
    const swing seen = watch_swing(&place, pair[0], 1, 60);
    assert_within_share(seen.period_s, 2 * PI * sqrt(0.75 / 30), 0.003);
    assert_within_share(seen.last_amplitude, 0.3, 0.01);
    assert_near(state_of(&place, pair[0]).velocity.x + 3 * state_of(&place, pair[1]).velocity.x, 0,
                1e-4);
    lab_close(&place);
}

static void damped_spring_decays_exponentially(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id bob = add_mass(&place, 2, VEC(1.5, 0, 0), D3_ZERO);
    // It decays at c / 2m = 0.4 a second, with a period of one second.
    add_force(&place, spring(bob, WORLD, 2 * (4 * PI * PI + 0.16), 1.6, 1));
    for (int second = 1; second <= 5; second++) {
        run(&place, 60);
        assert_within_share(state_of(&place, bob).position.x - 1, 0.5 * exp(-0.4 * second), 0.01);
    }
    lab_close(&place);
}

static void load_sleeps_at_its_weight_over_the_stiffness_even_in_heavy_drag(void **kind)
{
    for (int i = 0; i < 8; i++) {
        lab place = lab_from(earth_of(kind));
        const orr_body_id bob = add_mass(&place, 2, VEC(0, -1, 0), D3_ZERO);
        add_force(&place, spring(bob, WORLD, 100, 5, ORR_AUTO));
        add_force(&place, drag(i < 4 ? 0 : 100, 0));
        run_for(&place, 12, tick_rates_hz[i % 4]);
        assert_true(orr_system_is_idle(place.system));
        assert_within_share(-1 - state_of(&place, bob).position.y, 2 * GRAVITY / 100, 0.005);
        lab_close(&place);
    }
}

static void bungee_lets_a_body_fall_freely_and_throws_it_back_as_high(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id jumper = add_mass(&place, 70, VEC(0, -1, 0), D3_ZERO);
    orr_force_def cord = spring(jumper, WORLD, 200, 0, 11);
    cord.kind = ORR_FORCE_BUNGEE;
    add_force(&place, cord);
    run(&place, 60);
    assert_near(state_of(&place, jumper).position.y, -1 - GRAVITY / 2, 1e-3);
    double lowest = 0;
    for (int tick = 0; tick < 150; tick++) {
        run(&place, 1);
        lowest = fmin(lowest, state_of(&place, jumper).position.y);
    }
    // m g (10 + s) = k s^2 / 2
    const double sag = 70 * GRAVITY / 200;
    assert_within_share(-11 - lowest, sag + sqrt(sag * sag + 20 * sag), 0.005);
    for (int bounce = 0; bounce < 20; bounce++) {
        assert_near(next_apex(&place, jumper), -1, 0.01);
    }
    lab_close(&place);
}

static void damped_bungee_never_pushes(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id body = add_mass(&place, 1, VEC(2, 0, 0), VEC(-1, 0, 0));
    orr_force_def cord = spring(body, WORLD, 1, 50, 1);
    cord.kind = ORR_FORCE_BUNGEE;
    add_force(&place, cord);
    run(&place, 90);
    assert_near(state_of(&place, body).velocity.x, -1, 1e-6);
    lab_close(&place);
}

static void stiff_spring_swings_as_a_pendulum(void **kind)
{
    const double cases[][2] = {{1e6, 0}, {1e9, 1e3}, {1e12, 0}, {1e12, 1e12}, {1e30, 1e30}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        lab place = lab_from(earth_of(kind));
        const orr_body_id bob = add_mass(&place, 1, VEC(sin(0.2), -cos(0.2), 0), D3_ZERO);
        add_force(&place, spring(bob, WORLD, cases[i][0], cases[i][1], 1));
        const swing seen = watch_swing(&place, bob, 0, 60);
        assert_within_share(seen.period_s, 2 * PI / sqrt(GRAVITY) * (1 + 0.04 / 16), 0.002);
        assert_within_share(seen.last_amplitude, sin(0.2), 0.01);
        assert_near(d3_length(state_of(&place, bob).position), 1, 2e-5);
        lab_close(&place);
    }
}

static void stiff_spring_that_starts_stretched_comes_to_its_length(void **kind)
{
    for (int i = 0; i < 4; i++) {
        lab place = lab_from(earth_of(kind));
        const orr_body_id bob = add_mass(&place, 1, VEC(0, -3, 0), D3_ZERO);
        add_force(&place, spring(bob, WORLD, 1e12, 0, 1));
        run_for(&place, 2, tick_rates_hz[i]);
        assert_near(state_of(&place, bob).position.y, -1, 2e-5);
        assert_true(orr_system_is_idle(place.system));
        lab_close(&place);
    }
}

static void chain_of_springs_hangs_by_the_sum_of_its_loads(void **kind)
{
    const double stiffnesses[] = {2000, 1e5, 1e12};
    for (int i = 0; i < 3; i++) {
        orr_system_def def = earth_of(kind);
        def.sleep = false;
        lab place = lab_from(def);
        orr_body_id last = WORLD;
        for (int link = 1; link <= 20; link++) {
            const orr_body_id body = add_mass(&place, 1, VEC(0, -0.25 * link, 0), D3_ZERO);
            add_force(&place, spring(body, last, stiffnesses[i], 0, ORR_AUTO));
            last = body;
        }
        add_force(&place, drag(4, 0));
        run(&place, 300);
        const double stretch = -5 - state_of(&place, last).position.y;
        const double expected = 210 * GRAVITY / stiffnesses[i];
        assert_near(stretch, expected, i < 2 ? 0.01 * expected : 0.006);
        lab_close(&place);
    }
}

static void spring_carries_a_load_that_rests_on_a_light_foot(void **kind)
{
    lab place = lab_from(earth_of(kind));
    add_ground(&place, 0.6, 0);
    const orr_body_id foot = add_mass(&place, 1, VEC(0, 0.01, 0), D3_ZERO);
    const orr_body_id load = add_mass(&place, 400, VEC(0, 1.01, 0), D3_ZERO);
    add_force(&place, spring(load, foot, 40000, 1000, 1));
    run_until_asleep(&place, 600);
    const double length = state_of(&place, load).position.y - state_of(&place, foot).position.y;
    assert_within_share(1 - length, 400 * GRAVITY / 40000, 0.01);
    lab_close(&place);
}

static double power_of_ten_between(uint64_t *seed, double low, double high)
{
    return pow(10, random_between(seed, low, high));
}

enum {
    NET_BODIES = 10
};

// Bodies of unequal mass and shape, each tied to some of those before it, at rest length.
static void build_net(lab *place, void **kind, uint64_t *seed, orr_body_id *bodies)
{
    const bool turns = earth_of(kind).kind == ORR_SYSTEM_RIGID;
    for (uint32_t i = 0; i < NET_BODIES; i++) {
        orr_body_def def = dynamic_at(d3_add(VEC(i, 0, 0), random_vector(seed, 0.3)));
        def.position.y *= 8;
        def.velocity = random_vector(seed, 3);
        def.mass = power_of_ten_between(seed, -1, 2);
        bodies[i] = add(place, def, turns ? random_shape(seed, 0.03, 0.15) : sphere(0.05));
        for (uint32_t ties = i ? 1 + random_below(seed, 3) : 0; ties > 0; ties--) {
            orr_force_def tie = spring(bodies[i], bodies[random_below(seed, i)], 0, 0, ORR_AUTO);
            tie.kind = random_below(seed, 4) ? ORR_FORCE_SPRING : ORR_FORCE_BUNGEE;
            tie.stiffness = power_of_ten_between(seed, 0, 12);
            tie.damping = random_below(seed, 3) ? 0 : power_of_ten_between(seed, -2, 12);
            tie.offset_a = turns ? random_vector(seed, 0.1) : D3_ZERO;
            add_force(place, tie);
        }
    }
}

static void random_nets_keep_their_momentum_and_gain_no_energy(void **kind)
{
    for (uint64_t trial = 0; trial < 24; trial++) {
        uint64_t seed = trial;
        lab place = lab_from(space_of(kind));
        orr_body_id bodies[NET_BODIES];
        build_net(&place, kind, &seed, bodies);
        const totals first = totals_of(&place, bodies, NET_BODIES);
        for (int second = 0; second < 6; second++) {
            run_for(&place, 1, tick_rates_hz[trial % 4]);
            const totals now = totals_of(&place, bodies, NET_BODIES);
            assert_near(now.kinetic_energy / first.kinetic_energy, 0, 1.02);
            assert_near(d3_length(d3_sub(now.momentum, first.momentum)), 0, 0.05);
        }
        lab_close(&place);
    }
}

static void bouncing_dumbbell_gains_no_energy(void **kind)
{
    for (int power = 1; power <= 8; power++) {
        lab place = lab_from(earth_of(kind));
        add_ground(&place, 0, 1);
        const double stiffness = pow(10, power);
        orr_body_id ends[2];
        for (int i = 0; i < 2; i++) {
            orr_body_def def = dynamic_at(VEC(0.6 * i, 2 + 0.8 * i, 0));
            def.mass = 1;
            ends[i] = add(&place, def, with_surface(sphere(0.1), 0, 1));
        }
        add_force(&place, spring(ends[0], ends[1], stiffness, 0, 1));
        for (int tick = 0; tick < 1800; tick++) {
            run(&place, 1);
            const totals now = totals_of(&place, ends, 2);
            assert_near(now.kinetic_energy + GRAVITY * now.weight_height, 0, 1.1 * GRAVITY * 4.8);
        }
        lab_close(&place);
    }
}

static void stiff_spring_leaves_another_bodys_bounce_alone(void **kind)
{
    lab place = lab_from(earth_of(kind));
    add_ground(&place, 0, 0.8);
    const orr_body_id ball =
        add(&place, dynamic_at(VEC(5, 2.1, 0)), with_surface(sphere(0.1), 0, 0.8));
    orr_force_def rod = spring(add_mass(&place, 1, VEC(1, 3, 0), D3_ZERO), WORLD, 1e12, 0, 1);
    rod.anchor.y = 3;
    add_force(&place, rod);
    assert_within_share(next_apex(&place, ball) - 0.1, 2 * 0.64, 0.002);
    assert_within_share(next_apex(&place, ball) - 0.1, 2 * 0.64 * 0.64, 0.002);
    lab_close(&place);
}

static void net_that_is_dropped_on_the_ground_gains_no_energy(void **kind)
{
    for (uint64_t trial = 0; trial < 8; trial++) {
        uint64_t seed = trial;
        lab place = lab_from(earth_of(kind));
        add(&place, static_at(VEC(0, -3, 0)), plane());
        orr_body_id bodies[NET_BODIES];
        build_net(&place, kind, &seed, bodies);
        const totals first = totals_of(&place, bodies, NET_BODIES);
        add_force(&place, drag(20, 0));
        for (int second = 0; second < 10; second++) {
            run(&place, 60);
            const totals now = totals_of(&place, bodies, NET_BODIES);
            assert_true(now.kinetic_energy + GRAVITY * now.weight_height <
                        first.kinetic_energy + GRAVITY * first.weight_height);
        }
        lab_close(&place);
    }
}

static void drag_damps_a_vibration_that_is_faster_than_the_ticks(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id bob = add_mass(&place, 1, VEC(1.1, 0, 0), D3_ZERO);
    add_force(&place, spring(bob, WORLD, 120 * 120, 0, 1));
    add_force(&place, drag(2, 0));
    run_for(&place, 2, 30);
    double amplitude = 0;
    for (int tick = 0; tick < 16; tick++) {
        run_for(&place, 1.0 / 300, 300);
        amplitude = fmax(amplitude, fabs(state_of(&place, bob).position.x - 1));
    }
    assert_within_share(amplitude, 0.1 * exp(-2), 0.06);
    lab_close(&place);
}

static void tied_pair_falls_at_its_terminal_speed(void **kind)
{
    for (int i = 0; i < 4; i++) {
        lab place = lab_from(earth_of(kind));
        orr_force_def canopy = wind(VEC(2, 0, 0), 0, i < 2 ? 30 : 3e5);
        canopy.body = add_mass(&place, 4, VEC(0, 1, 0), D3_ZERO);
        const orr_body_id load = add_mass(&place, 80, D3_ZERO, D3_ZERO);
        add_force(&place, spring(load, canopy.body, 1e4, 500, 1));
        add_force(&place, canopy);
        canopy.body = load;
        canopy.quadratic = 0;
        canopy.linear = 100;
        add_force(&place, canopy);
        run_for(&place, 15, i % 2 ? 1 : 60);
        const double terminal =
            168 * GRAVITY / (100 + sqrt(1e4 + 336 * GRAVITY * (i < 2 ? 30 : 3e5)));
        assert_within_share(state_of(&place, load).velocity.y, -terminal, 0.01);
        assert_within_share(state_of(&place, load).velocity.x, 2, 0.01);
        lab_close(&place);
    }
}

static void tied_bodies_sleep_and_wake_together_and_follow_their_anchor(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id hook = add(&place, static_at(D3_ZERO), sphere(0.01));
    const orr_body_id upper = add_mass(&place, 1, VEC(0, -1, 0), D3_ZERO);
    const orr_body_id lower = add_mass(&place, 1, VEC(0, -2, 0), D3_ZERO);
    const orr_force_id top = add_force(&place, spring(hook, upper, 200, 30, 1));
    const orr_force_id bottom = add_force(&place, spring(upper, lower, 200, 30, 1));
    run_until_asleep(&place, 600);
    assert_ok(orr_body_set_state(place.system, hook, &VEC(0, 0.5, 0), NULL, NULL, NULL));
    assert_true(state_of(&place, lower).awake);
    run_until_asleep(&place, 600);
    assert_near(state_of(&place, lower).position.y, -1.5 - 3 * GRAVITY / 200, 0.002);

    assert_ok(orr_body_leave(place.system, upper));
    assert_int_equal(orr_force_leave(place.system, top), ORR_NO_SUCH_FORCE);
    assert_int_equal(orr_force_leave(place.system, bottom), ORR_NO_SUCH_FORCE);
    run(&place, 60);
    assert_near(state_of(&place, lower).velocity.y, -GRAVITY, 1e-3);
    lab_close(&place);
}

static void creeping_kinematic_anchor_keeps_its_load_awake(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_body_def def = moving(D3_ZERO, VEC(0, 0.01, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    const orr_body_id crane = add(&place, def, sphere(0.01));
    const orr_body_id load = add_mass(&place, 1, VEC(0, -1, 0), D3_ZERO);
    add_force(&place, spring(load, crane, 1e9, 0, 1));
    run(&place, 600);
    assert_near(state_of(&place, load).position.y, -0.9, 1e-3);
    lab_close(&place);
}

static void changed_spring_keeps_the_length_that_it_was_tied_at(void **kind)
{
    lab place = lab_from(earth_of(kind));
    const orr_body_id bob = add_mass(&place, 1, VEC(0, -1, 0), D3_ZERO);
    orr_force_def def = spring(bob, WORLD, 50, 10, ORR_AUTO);
    const orr_force_id force = add_force(&place, def);
    run_until_asleep(&place, 600);
    assert_ok(orr_force_set(place.system, force, &def));
    assert_true(orr_system_is_idle(place.system));
    def.stiffness = 100;
    assert_ok(orr_force_set(place.system, force, &def));
    run_until_asleep(&place, 600);
    assert_near(state_of(&place, bob).position.y, -1 - GRAVITY / 100, 1e-3);
    lab_close(&place);
}

static void spring_acts_only_while_its_end_is_in_its_region(void **kind)
{
    lab place = lab_from(space_of(kind));
    const orr_body_id bob = add_mass(&place, 1, VEC(2, 0, 0), D3_ZERO);
    add_force(&place, within_sphere(spring(bob, WORLD, 1, 0, 0), VEC(2, 0, 0), 1));
    run(&place, 150);
    assert_within_share(state_of(&place, bob).velocity.x, -sqrt(2 * 2 - 1 * 1), 0.01);
    lab_close(&place);
}

static void springs_at_offsets_rock_a_plank_by_its_inertia(void **kind)
{
    lab place = lab_from(space_of(kind));
    orr_body_def def = dynamic_at(D3_ZERO);
    def.mass = 3;
    def.angular_velocity.z = 0.2;
    const orr_body_id plank = add(&place, def, box(1, 0.1, 0.2));
    for (int side = -1; side <= 1; side += 2) {
        orr_force_def support = spring(plank, WORLD, 20, 0, ORR_AUTO);
        support.offset_a = VEC(side, 0, 0);
        support.anchor = VEC(side, 5, 0);
        add_force(&place, support);
    }
    const double omega = sqrt(2 * 20 / 1.01);
    for (int tick = 1; tick <= 240; tick++) {
        run(&place, 1);
        assert_near(2 * state_of(&place, plank).rotation.z,
                    0.2 / omega * sin(omega * tick * TICK_S), 5e-4);
    }
    lab_close(&place);
}

static void box_hangs_with_its_centre_under_the_tied_corner(void **kind)
{
    const double stiffnesses[] = {1e4, 1e12};
    for (int i = 0; i < 2; i++) {
        lab place = lab_from(earth_of(kind));
        orr_body_def def = dynamic_at(VEC(-0.1, -1.2, -0.2));
        def.angular_damping = 3;
        def.linear_damping = 3;
        const orr_body_id crate = add(&place, def, box(0.1, 0.2, 0.2));
        orr_force_def tie = spring(crate, WORLD, stiffnesses[i], 300, 1);
        tie.offset_a = VEC(0.1, 0.2, 0.2);
        add_force(&place, tie);
        run_until_asleep(&place, 1200);
        const orr_vec3 expected = {0, -1.3 - 32 * GRAVITY / stiffnesses[i], 0};
        assert_near(d3_length(d3_sub(state_of(&place, crate).position, expected)), 0, 0.01);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest any_kind[] = {
        cmocka_unit_test(spring_keeps_its_period_and_amplitude),
        cmocka_unit_test(spring_follows_the_same_cosine_at_any_tick_rate),
        cmocka_unit_test(two_bodies_swing_by_their_reduced_mass),
        cmocka_unit_test(damped_spring_decays_exponentially),
        cmocka_unit_test(load_sleeps_at_its_weight_over_the_stiffness_even_in_heavy_drag),
        cmocka_unit_test(bungee_lets_a_body_fall_freely_and_throws_it_back_as_high),
        cmocka_unit_test(damped_bungee_never_pushes),
        cmocka_unit_test(stiff_spring_swings_as_a_pendulum),
        cmocka_unit_test(stiff_spring_that_starts_stretched_comes_to_its_length),
        cmocka_unit_test(chain_of_springs_hangs_by_the_sum_of_its_loads),
        cmocka_unit_test(spring_carries_a_load_that_rests_on_a_light_foot),
        cmocka_unit_test(random_nets_keep_their_momentum_and_gain_no_energy),
        cmocka_unit_test(bouncing_dumbbell_gains_no_energy),
        cmocka_unit_test(stiff_spring_leaves_another_bodys_bounce_alone),
        cmocka_unit_test(net_that_is_dropped_on_the_ground_gains_no_energy),
        cmocka_unit_test(drag_damps_a_vibration_that_is_faster_than_the_ticks),
        cmocka_unit_test(tied_pair_falls_at_its_terminal_speed),
        cmocka_unit_test(tied_bodies_sleep_and_wake_together_and_follow_their_anchor),
        cmocka_unit_test(creeping_kinematic_anchor_keeps_its_load_awake),
        cmocka_unit_test(changed_spring_keeps_the_length_that_it_was_tied_at),
        cmocka_unit_test(spring_acts_only_while_its_end_is_in_its_region),
    };
    const struct CMUnitTest turning[] = {
        cmocka_unit_test(springs_at_offsets_rock_a_plank_by_its_inertia),
        cmocka_unit_test(box_hangs_with_its_centre_under_the_tied_corner),
    };
    return cmocka_run_group_tests_name("rigid", any_kind, use_rigid, NULL) +
           cmocka_run_group_tests_name("particles", any_kind, use_particles, NULL) +
           cmocka_run_group_tests_name("turning", turning, use_rigid, NULL);
}
