// Rods and cables: pendulums, ropes, nets and bridges, against their formulas.
#include <stdlib.h>

#include "physics/particle_lab.h"

enum {
    LINKS = 50
};

static const orr_joint_kind link_kinds[] = {ORR_JOINT_ROD, ORR_JOINT_CABLE};

static void pendulum_keeps_its_period_and_swing_at_any_tick_rate_and_scale(void **unused)
{
    (void)unused;
    const double rates[] = {10, 60, 240, 60};
    const double angle = 0.5;
    const double period_s =
        2 * PI * sqrt(2 / GRAVITY) * (1 + angle * angle / 16 + 11 * pow(angle, 4) / 3072);
    for (int i = 0; i < 4; i++) {
        const double u = i == 3 ? 100 : 1;
        lab place = lab_from(orr_default_system(ORR_SYSTEM_PARTICLES, u));
        const orr_body_id bob =
            add_particle(&place, dynamic_at(VEC(2 * u * sin(angle), -2 * u * cos(angle), 0)), 1, 0);
        add_tether(&place, orr_default_joint(link_kinds[i % 2]), bob, D3_ZERO);
        double crossing_s = 0;
        for (int tick = 0, crossings = 0; crossings < 21; tick++) {
            const double before = state_of(&place, bob).position.x;
            assert_ok(orr_system_update(place.system, place.workspace, 1 / rates[i]));
            const double after = state_of(&place, bob).position.x;
            crossings += before > 0 && after <= 0;
            crossing_s = (tick + before / (before - after)) / rates[i];
        }
        assert_within_share(crossing_s / 20.25, period_s, 0.001);
        const orr_body_state state = state_of(&place, bob);
        const double top = state.position.y + d3_length_squared(state.velocity) / (2 * GRAVITY * u);
        assert_within_share(top + 2 * u, 2 * u * (1 - cos(angle)), 0.005);
        lab_close(&place);
    }
}

static void pendulum_at_one_hertz_goes_where_it_does_at_sixty(void **unused)
{
    (void)unused;
    orr_vec3 ends[2];
    for (int slow = 0; slow < 2; slow++) {
        lab place = particles_on_earth();
        const orr_body_id bob = add_particle(&place, dynamic_at(VEC(1, 0, 0)), 1, 0);
        add_tether(&place, orr_default_joint(ORR_JOINT_ROD), bob, D3_ZERO);
        for (int tick = 0; tick < (slow ? 5 : 300); tick++) {
            assert_ok(orr_system_update(place.system, place.workspace, slow ? 1 : TICK_S));
        }
        ends[slow] = state_of(&place, bob).position;
        lab_close(&place);
    }
    assert_near(d3_length(d3_sub(ends[0], ends[1])), 0, 0.002);
}

// A catenary with a = 2 m, from x = -2 m to 2 m. The chain starts as a straight line, too long.
static void chain_hangs_as_a_catenary_and_sleeps(void **unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        const double u = i < 2 ? 1 : 100;
        lab place = lab_from(orr_default_system(ORR_SYSTEM_PARTICLES, u));
        orr_body_id beads[LINKS + 1];
        for (int k = 0; k <= LINKS; k++) {
            orr_body_def def = dynamic_at(VEC(u * (4.0 * k / LINKS - 2), 0, 0));
            def.linear_damping = 2;
            beads[k] = add_particle(&place, def, k % LINKS ? 0.1 : 0, 0);
            orr_joint_def link = orr_default_joint(link_kinds[i % 2]);
            link.length = u * 4 * sinh(1) / LINKS;
            if (k > 0) {
                link.b = beads[k - 1];
                add_tether(&place, link, beads[k], link.anchor);
            }
        }
        run_until_asleep(&place, 900);
        assert_within_share(state_of(&place, beads[LINKS / 2]).position.y, -2 * u * (cosh(1) - 1),
                            0.005);
        lab_close(&place);
    }
}

typedef struct rope {
    lab place;
    orr_body_id beads[LINKS + 1];
    double length;
} rope;

// The links go by `even` and `odd` in turn, from a hook to a load of 100 beads.
static rope loaded_rope(orr_joint_kind kind, orr_vec3 even, orr_vec3 odd)
{
    rope made = {.place = particles_on_earth(), .length = LINKS * d3_length(even)};
    orr_vec3 at = D3_ZERO;
    made.beads[0] = add_particle(&made.place, static_at(at), 0, 0);
    for (int k = 1; k <= LINKS; k++) {
        at = d3_add(at, k % 2 ? odd : even);
        made.beads[k] = add_particle(&made.place, dynamic_at(at), k == LINKS ? 100 : 1, 0);
        add_link(&made.place, kind, made.beads[k - 1], made.beads[k]);
    }
    return made;
}

static void assert_never_stretches_or_gains_energy(rope tried)
{
    const double scale = 150 * GRAVITY * tried.length;
    double least_energy = energy_of(&tried.place, tried.beads, LINKS + 1);
    for (int tick = 0; tick < 400; tick++) {
        run(&tried.place, 1);
        double length = 0;
        for (int k = 0; k < LINKS; k++) {
            length += max_double(distance_between(&tried.place, tried.beads[k], tried.beads[k + 1]),
                                 tried.length / LINKS);
        }
        assert_within_share(length, tried.length, 0.005);
        const double energy = energy_of(&tried.place, tried.beads, LINKS + 1);
        assert_true(energy < least_energy + 0.002 * scale);
        least_energy = min_double(least_energy, energy);
    }
    lab_close(&tried.place);
}

static void loaded_rope_holds_its_length_when_it_swings_or_is_dropped(void **unused)
{
    (void)unused;
    for (int i = 0; i < 4; i++) {
        const orr_joint_kind kind = link_kinds[i % 2];
        const double l = i < 2 ? 0.1 : 0.02;
        const orr_vec3 above = VEC(0.28 * l, 0.96 * l, 0);
        assert_never_stretches_or_gains_energy(loaded_rope(kind, VEC(l, 0, 0), VEC(l, 0, 0)));
        assert_never_stretches_or_gains_energy(loaded_rope(kind, above, above));
        assert_never_stretches_or_gains_energy(
            loaded_rope(kind, VEC(l, -0.1 * l, 0), VEC(-l, -0.1 * l, 0)));
    }
}

static void loaded_rope_hangs_still_at_its_length(void **unused)
{
    (void)unused;
    for (int i = 0; i < 2; i++) {
        rope hung = loaded_rope(link_kinds[i], VEC(1e-5, -0.02, 0), VEC(-1e-5, -0.02, 0));
        run(&hung.place, 25);
        for (int k = 1; k <= LINKS; k++) {
            assert_near(d3_length(state_of(&hung.place, hung.beads[k]).velocity), 0, 0.001);
        }
        run_until_asleep(&hung.place, 30);
        assert_within_share(state_of(&hung.place, hung.beads[LINKS]).position.y, -1, 1e-4);
        lab_close(&hung.place);
    }
}

static void cable_bounces_by_its_restitution(void **unused)
{
    (void)unused;
    for (int tenths = 0; tenths <= 10; tenths += 5) {
        lab place = particles_on_earth();
        const orr_body_id weight = add_particle(&place, dynamic_at(D3_ZERO), 3, 0);
        orr_joint_def cable = orr_default_joint(ORR_JOINT_CABLE);
        cable.length = 2;
        cable.restitution = tenths / 10.0;
        add_tether(&place, cable, weight, D3_ZERO);
        if (tenths == 0) {
            run_until_asleep(&place, 90);
            assert_near(state_of(&place, weight).position.y, -2, 1e-4);
        } else {
            assert_within_share(next_apex(&place, weight) + 2, 2 * pow(cable.restitution, 2), 0.01);
        }
        lab_close(&place);
    }
}

static void rod_of_the_wrong_length_takes_it_up_gently(void **unused)
{
    (void)unused;
    for (int i = 0; i < 3; i++) {
        lab place = particles_in_space();
        const orr_body_id end = add_particle(&place, dynamic_at(VEC(1.5 * i, 0, 0)), 1, 0);
        orr_joint_def rod = orr_default_joint(ORR_JOINT_ROD);
        rod.length = 2;
        add_tether(&place, rod, end, D3_ZERO);
        for (int tick = 0; tick < 150; tick++) {
            run(&place, 1);
            assert_true(d3_length(state_of(&place, end).velocity) < 6);
        }
        assert_near(d3_length(state_of(&place, end).position), 2, 0.005);
        lab_close(&place);
    }
}

static void kinematic_body_tows_a_sleeping_particle_by_its_anchor(void **unused)
{
    (void)unused;
    lab place = particles_in_space();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.motion = ORR_MOTION_KINEMATIC;
    orr_joint_def rod = orr_default_joint(ORR_JOINT_ROD);
    rod.b = add_particle(&place, def, 0, 0);
    const orr_body_id towed = add_particle(&place, dynamic_at(VEC(1, -2, 0)), 1, 0);
    add_tether(&place, rod, towed, VEC(1, 0, 0));
    run_until_asleep(&place, 60);
    assert_ok(orr_body_set_state(place.system, rod.b, NULL, NULL, &VEC(0, 3, 0), &VEC(0, 0, 1)));
    run(&place, 120);
    const orr_vec3 anchor = VEC(cos(2), 6 + sin(2), 0);
    assert_near(d3_length(d3_sub(state_of(&place, towed).position, anchor)), 2, 1e-3);
    lab_close(&place);
}

static void hub_of_a_hundred_spokes_keeps_them_all(void **unused)
{
    (void)unused;
    lab place = particles_in_space();
    orr_body_id bodies[101] = {add_particle(&place, dynamic_at(D3_ZERO), 10, 0)};
    uint64_t seed = 5;
    for (int i = 1; i <= 100; i++) {
        const orr_vec3 at = d3_normalise(random_vector(&seed, 1));
        bodies[i] = add_particle(&place, moving(at, random_vector(&seed, 2)), 1, 0);
        add_link(&place, ORR_JOINT_ROD, bodies[0], bodies[i]);
    }
    const totals before = totals_of(&place, bodies, 101);
    run(&place, 120);
    for (int i = 1; i <= 100; i++) {
        assert_near(distance_between(&place, bodies[0], bodies[i]), 1, 1e-3);
    }
    const totals after = totals_of(&place, bodies, 101);
    assert_near(d3_length(d3_sub(after.momentum, before.momentum)), 0, 0.01);
    lab_close(&place);
}

static void net_catches_a_ball_a_hundred_times_as_heavy_as_a_knot(void **unused)
{
    (void)unused;
    enum {
        SIDE = 15
    };
    for (int kind = 0; kind < 2; kind++) {
        lab place = particles_on_earth();
        orr_body_id knots[SIDE][SIDE];
        for (int i = 0; i < SIDE * SIDE; i++) {
            const int x = i / SIDE;
            const int z = i % SIDE;
            const bool is_free = x % (SIDE - 1) && z % (SIDE - 1);
            knots[x][z] = add_particle(&place, dynamic_at(VEC(0.1 * x, 0, 0.1 * z)),
                                       is_free ? 0.05 : 0, 0.03);
            if (x > 0 && z % (SIDE - 1)) {
                add_link(&place, link_kinds[kind], knots[x - 1][z], knots[x][z]);
            }
            if (z > 0 && x % (SIDE - 1)) {
                add_link(&place, link_kinds[kind], knots[x][z - 1], knots[x][z]);
            }
        }
        const orr_body_id ball = add_particle(&place, dynamic_at(VEC(0.73, 3, 0.72)), 5, 0.2);
        run_until_asleep(&place, 1200);
        assert_near(state_of(&place, ball).position.y, 0.2, 0.08);
        lab_close(&place);
    }
}

static void bridge_settles_sleeps_and_falls_when_it_is_cut(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_body_id deck[21][2];
    orr_joint_id last_cables[2];
    for (int i = 0; i < 42; i++) {
        const int x = i / 2;
        const int side = i % 2;
        orr_body_def def = dynamic_at(VEC(0.5 * x, 0.1 * abs(x - 10) - 1, side));
        def.linear_damping = 0.5;
        deck[x][side] = add_particle(&place, def, x % 20 ? 5 : 0, 0);
        if (x > 0) {
            last_cables[side] = add_link(&place, ORR_JOINT_CABLE, deck[x - 1][side], deck[x][side]);
        }
        if (side && x % 20) {
            add_link(&place, ORR_JOINT_ROD, deck[x][0], deck[x][1]);
        }
    }
    assert_ok(orr_body_apply_impulse(place.system, deck[6][0], VEC(0, -20, 10), D3_ZERO));
    run_until_asleep(&place, 1500);
    // A shallow cable that is longer than its span by e sags by sqrt(3 span e / 8).
    const double sag = sqrt(3 * 10 * (20 * sqrt(0.26) - 10) / 8);
    assert_within_share(state_of(&place, deck[10][0]).position.y, -sag, 0.02);
    assert_ok(orr_joint_leave(place.system, last_cables[0]));
    assert_ok(orr_joint_leave(place.system, last_cables[1]));
    run(&place, 120);
    assert_true(state_of(&place, deck[19][0]).position.y < -5);
    lab_close(&place);
}

static void pendulum_far_from_the_origin_swings_as_one_near_it(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_body_id bobs[2];
    for (int i = 0; i < 2; i++) {
        bobs[i] = add_particle(&place, dynamic_at(VEC(3000.0 * i + 0.1, 0, 0)), 1, 0);
        add_tether(&place, orr_default_joint(ORR_JOINT_ROD), bobs[i], VEC(3000.0 * i, 0, 0));
    }
    run(&place, 300);
    assert_near(distance_between(&place, bobs[0], bobs[1]), 3000, 1e-3);
    lab_close(&place);
}

static void line_that_is_too_short_for_its_span_lies_straight_and_still(void **unused)
{
    (void)unused;
    for (int i = 0; i < 2; i++) {
        lab place = particles_on_earth();
        orr_joint_def link = orr_default_joint(link_kinds[i]);
        link.length = 0.09;
        link.b = add_particle(&place, static_at(D3_ZERO), 0, 0);
        orr_body_id bead = {0};
        for (int k = 1; k < LINKS; k++) {
            orr_body_def def = dynamic_at(VEC(0.1 * k, 0, 0));
            def.never_sleep = true;
            bead = add_particle(&place, def, 1, 0);
            add_tether(&place, link, bead, link.anchor);
            link.b = bead;
        }
        link.b = (orr_body_id){0};
        add_tether(&place, link, bead, VEC(5, 0, 0));
        run(&place, 300);
        const orr_body_state state = state_of(&place, bead);
        assert_near(d3_length(d3_sub(state.position, VEC(4.9, 0, 0))), 0, 0.002);
        assert_near(d3_length(state.velocity), 0, 0.03);
        lab_close(&place);
    }
}

// Atwood's machine: the weights speed up by their difference over all the mass.
static void rope_over_a_smooth_bar_runs_as_atwoods_machine(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_shape_def bar = with_surface(capsule(0.47, 1), 0, 0);
    bar.rotation = about(VEC(1, 0, 0), PI / 2);
    add(&place, static_at(D3_ZERO), bar);
    orr_body_id bead = {0};
    for (int k = 0; k <= 80; k++) {
        const double angle = PI * min_double(max_double(k - 30, 0), 20) / 20;
        const double drop = 0.08 * max_double(abs(k - 40) - 10, 0);
        orr_body_def def = dynamic_at(VEC(0.5 * cos(angle), 0.5 * sin(angle) - drop, 0));
        def.mass = 0.1 + (k == 0) * 3 + (k == 80) * 5;
        const orr_body_id previous = bead;
        bead = add(&place, def, with_surface(sphere(0.03), 0, 0));
        if (k > 0) {
            add_link(&place, ORR_JOINT_CABLE, previous, bead);
        }
    }
    run(&place, 20);
    assert_within_share(state_of(&place, bead).velocity.y, -GRAVITY / 3 * 2 / 16.1, 0.05);
    lab_close(&place);
}

static void tangle_of_any_masses_and_lengths_stays_finite(void **unused)
{
    (void)unused;
    for (uint64_t round = 1; round <= 30; round++) {
        uint64_t seed = round;
        lab place = particles_on_earth();
        add_ground(&place, 0.6, 0.5);
        orr_body_id bodies[24];
        for (uint32_t i = 0; i < 24; i++) {
            const orr_vec3 at = random_vector(&seed, (double)(round % 3));
            const double mass = pow(10, random_between(&seed, -0.3, 0.4) * (double)round);
            bodies[i] = add_particle(&place, moving(at, random_vector(&seed, i ? 50 : 0)),
                                     i ? mass : 0, 0.2 * (i % 2));
            for (int links = 0; i > 0 && links < 2; links++) {
                orr_joint_def link = orr_default_joint(link_kinds[random_below(&seed, 2)]);
                link.b = bodies[random_below(&seed, i)];
                link.length = pow(10, random_between(&seed, -4, 1));
                link.restitution = link.kind == ORR_JOINT_CABLE ? links : 0;
                add_tether(&place, link, bodies[i], link.anchor);
            }
        }
        run(&place, 60);
        lab_close(&place);
    }
}

static void chain_that_starts_at_one_point_hangs_down_at_its_length(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_body_def knot = dynamic_at(D3_ZERO);
    knot.linear_damping = 1;
    orr_joint_def rod = orr_default_joint(ORR_JOINT_ROD);
    rod.length = 0.5;
    rod.b = add_particle(&place, static_at(D3_ZERO), 0, 0);
    for (int i = 0; i < 5; i++) {
        rod.a = rod.b;
        rod.b = add_particle(&place, knot, 1, 0);
        assert_ok(orr_joint_enter(place.system, &rod, NULL));
    }
    run_until_asleep(&place, 1800);
    assert_within_share(state_of(&place, rod.b).position.y, -2.5, 0.01);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pendulum_keeps_its_period_and_swing_at_any_tick_rate_and_scale),
        cmocka_unit_test(pendulum_at_one_hertz_goes_where_it_does_at_sixty),
        cmocka_unit_test(chain_hangs_as_a_catenary_and_sleeps),
        cmocka_unit_test(loaded_rope_holds_its_length_when_it_swings_or_is_dropped),
        cmocka_unit_test(loaded_rope_hangs_still_at_its_length),
        cmocka_unit_test(cable_bounces_by_its_restitution),
        cmocka_unit_test(rod_of_the_wrong_length_takes_it_up_gently),
        cmocka_unit_test(chain_that_starts_at_one_point_hangs_down_at_its_length),
        cmocka_unit_test(kinematic_body_tows_a_sleeping_particle_by_its_anchor),
        cmocka_unit_test(hub_of_a_hundred_spokes_keeps_them_all),
        cmocka_unit_test(net_catches_a_ball_a_hundred_times_as_heavy_as_a_knot),
        cmocka_unit_test(bridge_settles_sleeps_and_falls_when_it_is_cut),
        cmocka_unit_test(pendulum_far_from_the_origin_swings_as_one_near_it),
        cmocka_unit_test(line_that_is_too_short_for_its_span_lies_straight_and_still),
        cmocka_unit_test(rope_over_a_smooth_bar_runs_as_atwoods_machine),
        cmocka_unit_test(tangle_of_any_masses_and_lengths_stays_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
