// The sequential truncating resolver: cradles, its laws, its settings and its bounds.
#include "core/impact_law.h"
#include "physics/lab.h"

enum {
    CRADLE_BALLS = 5
};

typedef struct cradle {
    int strikers;
    double gap, radius, speed;
    double length; ///< Of the strings, in radii; 0 for a row without strings or gravity.
    bool is_smooth;
} cradle;

// The speeds just after the blow.
static void strike_cradle(cradle setup, double speeds[CRADLE_BALLS])
{
    const double length = setup.length * setup.radius;
    lab place = length > 0 ? lab_on_earth() : lab_in_space();
    orr_body_id balls[CRADLE_BALLS];
    for (int i = 0; i < CRADLE_BALLS; i++) {
        const bool strikes = i < setup.strikers;
        const double x = i * (2 * setup.radius + setup.gap) - (strikes ? 0.002 : 0);
        orr_body_def def = moving(VEC(x, 0, 0), VEC(strikes ? setup.speed : 0, 0, 0));
        def.angular_velocity.z = length > 0 ? def.velocity.x / length : 0;
        orr_shape_def shape = sphere(setup.radius);
        shape.restitution = 1;
        shape.friction = setup.is_smooth ? 0 : ORR_AUTO;
        balls[i] = add(&place, def, shape);
        if (length > 0) {
            add_ball_joint(&place, balls[i], (orr_body_id){0}, VEC(x, length, 0));
        }
    }
    run(&place, 1 + (int)((0.002 + 4 * setup.gap) / setup.speed / TICK_S));
    for (int i = 0; i < CRADLE_BALLS; i++) {
        speeds[i] = state_of(&place, balls[i]).velocity.x;
    }
    lab_close(&place);
}

static void cradle_sends_off_as_many_balls_as_struck_it(void **unused)
{
    (void)unused;
    // Rough balls on short strings rub as they swing past each other, and so truly lose more.
    const double lengths[] = {0, 24, 6};
    for (int trial = 0; trial < 72; trial++) {
        const cradle setup = {1 + trial % 3,
                              trial / 3 % 2 * 0.001,
                              trial / 6 % 2 ? 0.1 : 0.5,
                              trial / 12 % 2 ? 2 : 0.5,
                              lengths[trial / 24],
                              trial >= 48};
        double speeds[CRADLE_BALLS];
        strike_cradle(setup, speeds);
        for (int i = 0; i < CRADLE_BALLS; i++) {
            assert_near(speeds[i] / setup.speed, i >= CRADLE_BALLS - setup.strikers, 0.01);
        }
    }
}

static void ball_turns_round_at_the_floor(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 40; trial++) {
        const double e = 0.3 + 0.1 * (trial % 8) - 1e-12;
        lab place = lab_on_earth();
        add_ground(&place, 0.6, e);
        const orr_body_id ball = add(&place, dynamic_at(VEC(0, 5.5 + 0.0043 * trial, 0)),
                                     with_surface(sphere(0.5), 0.6, e));
        orr_body_state before = state_of(&place, ball);
        orr_body_state after = before;
        for (int tick = 0; tick < 100 && after.velocity.y <= 0; tick++) {
            before = after;
            run(&place, 1);
            after = state_of(&place, ball);
        }
        // Where the parabola that leads in meets the one that leads out.
        const double rising = after.velocity.y + GRAVITY * TICK_S;
        const double out_start = after.position.y - rising * TICK_S + GRAVITY * TICK_S * TICK_S / 2;
        const double t = (before.position.y - out_start) / (rising - before.velocity.y);
        assert_near(before.position.y + before.velocity.y * t - GRAVITY * t * t / 2, 0.5, 0.01);
        lab_close(&place);
    }
}

// A ball of radius 0.5 that hits the ground at 45 degrees and 4 m/s each way.
static orr_body_state bounce_at_an_angle(orr_impact_def rules, double at_rest, double sliding)
{
    lab place = lab_in_space();
    assert_ok(orr_system_set_impacts(place.system, &rules));
    orr_shape_def shapes[2] = {with_surface(plane(), sliding, 0.5),
                               with_surface(sphere(0.5), sliding, 0.5)};
    shapes[0].static_friction = shapes[1].static_friction = at_rest;
    add(&place, static_at(D3_ZERO), shapes[0]);
    const orr_body_id ball = add(&place, moving(VEC(0, 0.6, 0), VEC(4, -4, 0)), shapes[1]);
    run(&place, 5);
    const orr_body_state state = state_of(&place, ball);
    lab_close(&place);
    assert_near(state.velocity.y, 2, 1e-4);
    return state;
}

static void each_law_gives_a_ball_its_textbook_rebound(void **unused)
{
    (void)unused;
    orr_impact_def rules = orr_default_impacts();
    for (rules.law = ORR_IMPACT_CHATTERJEE_RUINA; rules.law <= ORR_IMPACT_FRICTIONAL_NEWTON;
         rules.law++) {
        const double grip = rules.law != ORR_IMPACT_NEWTON;
        // Gripping takes 2/7 of the speed; that needs a friction of (8/7) / 6.
        assert_near(bounce_at_an_angle(rules, 0.2, 0.05).velocity.x, 4 - grip * 8 / 7, 1e-4);
        assert_near(bounce_at_an_angle(rules, 0.18, 0.05).velocity.x, 4 - grip * 0.05 * 6, 1e-4);
        assert_near(bounce_at_an_angle(rules, 0, 0).velocity.x, 4, 1e-4);
    }
    rules = orr_default_impacts();
    rules.tangential_restitution = 1;
    const orr_body_state superball = bounce_at_an_angle(rules, 1, 1);
    assert_near(superball.velocity.x + 0.5 * superball.angular_velocity.z, -4, 1e-4);
}

static collision random_collision(uint64_t *seed)
{
    const orr_vec3 moments = d3_add(VEC(10, 10, 10), random_vector(seed, 9.9));
    const dsym3 inertia = dsym_from_principal(random_rotation(seed), moments);
    collision hit = {.response = dsym_point_response(1, inertia, random_vector(seed, 1))};
    hit.normal = d3_normalise(random_vector(seed, 1));
    hit.velocity = random_vector(seed, 5);
    hit.velocity = d3_dot(hit.velocity, hit.normal) < 0 ? hit.velocity : d3_neg(hit.velocity);
    hit.restitution = random_between(seed, 0, 1);
    hit.dynamic_friction = random_below(seed, 5) ? random_between(seed, 0, 2) : 0;
    hit.static_friction = hit.dynamic_friction * random_between(seed, 1, 1.5);
    return hit;
}

static void laws_push_within_the_cone_and_only_frictional_newton_adds_energy(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    int gains[ORR_IMPACT_FRICTIONAL_NEWTON + 1] = {0};
    for (int trial = 0; trial < 30000; trial++) {
        const collision hit = random_collision(&seed);
        const orr_impact_law law = (orr_impact_law)(1 + trial % 3);
        const orr_vec3 impulse = collision_impulse(&hit, law, random_between(&seed, -1, 1));
        const orr_vec3 after = d3_add(hit.velocity, dsym_apply(hit.response, impulse));
        const double push = d3_dot(impulse, hit.normal);
        assert_true(d3_length(d3_cross(impulse, hit.normal)) <= hit.static_friction * push + 1e-9);
        assert_near(d3_dot(after, hit.normal), -hit.restitution * d3_dot(hit.velocity, hit.normal),
                    1e-9);
        gains[law] += d3_dot(impulse, d3_add(hit.velocity, after)) > 1e-9;
    }
    assert_int_equal(gains[ORR_IMPACT_CHATTERJEE_RUINA] + gains[ORR_IMPACT_NEWTON], 0);
    assert_true(gains[ORR_IMPACT_FRICTIONAL_NEWTON] > 0);
}

static uint64_t impulses(const lab *place)
{
    return orr_system_count(place->system, ORR_COUNT_IMPACT_IMPULSES);
}

static uint64_t truncations(const lab *place)
{
    return orr_system_count(place->system, ORR_COUNT_IMPACT_TRUNCATIONS);
}

static void touching_clusters_keep_momentum_gain_no_energy_and_end_within_the_bound(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < 100; trial++) {
        uint64_t seed = trial;
        lab place = lab_in_space();
        orr_body_id bodies[27];
        for (int i = 0; i < 27; i++) {
            const int cell[3] = {i % 3, i / 3 % 3, i / 9};
            orr_body_def def = moving(VEC(cell[0], cell[1], cell[2]), random_vector(&seed, 3));
            def.mass = random_between(&seed, 0.5, 20);
            const orr_shape_def shape = trial % 2 && i % 2 ? box(0.5, 0.5, 0.5) : sphere(0.5);
            const double friction = random_between(&seed, 0, 1);
            bodies[i] =
                add(&place, def,
                    with_surface(shape, friction, trial % 3 ? random_between(&seed, 0.1, 1) : 1));
        }
        const totals start = totals_of(&place, bodies, 27);
        double energy = start.kinetic_energy;
        for (int tick = 0; tick < 10; tick++) {
            run(&place, 1);
            const uint64_t contacts = orr_system_count(place.system, ORR_COUNT_CONTACTS);
            const totals now = totals_of(&place, bodies, 27);
            assert_in_range(impulses(&place), tick == 0, 2048 + 20 + contacts + contacts / 4);
            assert_near(d3_length(d3_sub(now.momentum, start.momentum)), 0, 2e-3);
            assert_near(now.kinetic_energy, 0, energy * (1 + 1e-4));
            energy = now.kinetic_energy;
        }
        lab_close(&place);
    }
}

static void ball_squeezed_between_two_walls_is_truncated_after_the_limit(void **unused)
{
    (void)unused;
    orr_impact_def rules = orr_default_impacts();
    for (rules.limit = 20; rules.limit > 0; rules.limit /= 4) {
        lab place = lab_in_space();
        assert_ok(orr_system_set_impacts(place.system, &rules));
        add(&place, static_at(VEC(-1, 0, 0)), with_surface(box(0.5, 2, 2), 0, 1));
        add(&place, static_at(VEC(1, 0, 0)), with_surface(box(0.5, 2, 2), 0, 1));
        const orr_body_id ball =
            add(&place, moving(D3_ZERO, VEC(5, 0, 0)), with_surface(sphere(0.5), 0, 1));
        run(&place, 1);
        assert_int_equal(impulses(&place), 2 * rules.limit + 1);
        assert_int_equal(truncations(&place), 1);
        run_until_asleep(&place, 60);
        assert_near(state_of(&place, ball).position.x, 0, 1e-4);
        lab_close(&place);
    }
}

static void fraction_is_judged_within_each_group_of_contacts(void **unused)
{
    (void)unused;
    for (int joined = 0; joined < 2; joined++) {
        lab place = lab_in_space();
        orr_impact_def rules = orr_default_impacts();
        rules.fraction = 10;
        assert_ok(orr_system_set_impacts(place.system, &rules));
        const orr_shape_def shape = with_surface(sphere(0.5), 0, 1);
        add(&place, moving(VEC(-1, 0, joined ? 0 : 5), VEC(20, 0, 0)), shape);
        add(&place, dynamic_at(VEC(0, 0, joined ? 0 : 5)), shape);
        if (!joined) {
            add(&place, dynamic_at(D3_ZERO), shape);
        }
        const orr_body_id slow = add(&place, moving(VEC(0, 1, 0), VEC(0, -1, 0)), shape);
        run(&place, 1);
        assert_int_equal(truncations(&place), joined);
        assert_near(state_of(&place, slow).velocity.y, joined ? -0.5 : 0, 1e-3);
        lab_close(&place);
    }
}

static void bouncy_stack_of_twenty_is_truncated_and_comes_to_rest(void **unused)
{
    (void)unused;
    for (int cubes = 0; cubes < 2; cubes++) {
        lab place = lab_on_earth();
        add_ground(&place, 0.6, 0.7);
        orr_body_id stack[20];
        for (int i = 0; i < 20; i++) {
            stack[i] = add(&place, dynamic_at(VEC(0, 1.5 + i, 0)),
                           with_surface(cubes ? box(0.5, 0.5, 0.5) : sphere(0.5), 0.6, 0.7));
        }
        const double start = GRAVITY * totals_of(&place, stack, 20).weight_height;
        uint64_t truncated = 0;
        for (int tick = 0; tick < 300; tick++) {
            run(&place, 1);
            const totals now = totals_of(&place, stack, 20);
            assert_near(GRAVITY * now.weight_height + now.kinetic_energy, 0, start * (1 + 1e-5));
            truncated += truncations(&place);
        }
        assert_true(truncated > 0);
        run_until_asleep(&place, 1500);
        assert_near(state_of(&place, stack[19]).position.y, 19.5, 0.1);
        lab_close(&place);
    }
}

static void resting_elastic_bodies_do_not_bounce_on_gravity(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 1);
    for (int i = 0; i < 5; i++) {
        add(&place, dynamic_at(VEC(0, 0.5 + i, 0)), with_surface(box(0.5, 0.5, 0.5), 0.6, 1));
    }
    for (int tick = 0; tick < 100; tick++) {
        run(&place, 1);
        assert_int_equal(impulses(&place), 0);
    }
    assert_true(orr_system_is_idle(place.system));
    lab_close(&place);
}

static void blow_on_a_jointed_body_passes_through_its_joint(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    const orr_shape_def shape = with_surface(sphere(0.5), 0, 1);
    const orr_body_id bodies[3] = {add(&place, moving(VEC(-1.01, 0, 0), VEC(4, 0, 0)), shape),
                                   add(&place, dynamic_at(D3_ZERO), shape),
                                   add(&place, dynamic_at(VEC(2, 0, 0)), shape)};
    add_ball_joint(&place, bodies[1], bodies[2], VEC(1, 0, 0));
    run(&place, 1);
    // The first two swap speeds, and the joint, which does not bounce, shares that between its two.
    assert_int_equal(impulses(&place), 2);
    for (int i = 0; i < 3; i++) {
        assert_near(state_of(&place, bodies[i]).velocity.x, i ? 2 : 0, 1e-4);
    }
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cradle_sends_off_as_many_balls_as_struck_it),
        cmocka_unit_test(ball_turns_round_at_the_floor),
        cmocka_unit_test(each_law_gives_a_ball_its_textbook_rebound),
        cmocka_unit_test(laws_push_within_the_cone_and_only_frictional_newton_adds_energy),
        cmocka_unit_test(touching_clusters_keep_momentum_gain_no_energy_and_end_within_the_bound),
        cmocka_unit_test(ball_squeezed_between_two_walls_is_truncated_after_the_limit),
        cmocka_unit_test(fraction_is_judged_within_each_group_of_contacts),
        cmocka_unit_test(bouncy_stack_of_twenty_is_truncated_and_comes_to_rest),
        cmocka_unit_test(resting_elastic_bodies_do_not_bounce_on_gravity),
        cmocka_unit_test(blow_on_a_jointed_body_passes_through_its_joint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
