// Ellipsoids in a rigid system: rocking, rolling, spinning and coming to rest.
#include "collision/manifold.h"
#include "physics/lab.h"

static orr_shape_def rough(orr_shape_def shape)
{
    return with_surface(shape, 1, 0);
}

// For each unit of mass, above that of resting with the centre at `height`.
static double energy_of(const lab *place, orr_body_id body, double height)
{
    const totals sum = totals_of(place, &body, 1);
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place->system, body, &mass));
    return (sum.kinetic_energy + GRAVITY * sum.weight_height) / mass.mass - GRAVITY * height;
}

// It rolls on a radius of curvature of a^2 / b, about a point b below its centre.
static void check_rocking(double a, double b, double tick_s, double units_per_metre)
{
    const double tilt = 0.04;
    const double period_s =
        2 * PI * sqrt(((a * a + b * b) / 5 + b * b) / (GRAVITY * (a * a / b - b)));
    const double u = units_per_metre;
    lab place = lab_from(orr_default_system(ORR_SYSTEM_RIGID, u));
    add_ground(&place, 1, 0);
    orr_body_def def = dynamic_at(VEC(0, u * hypot(a * sin(tilt), b * cos(tilt)), 0));
    def.rotation = about(VEC(0, 0, 1), tilt);
    def.never_sleep = true;
    const orr_body_id body = add(&place, def, rough(ellipsoid(u * a, u * b, u * (a + b) / 2)));

    double crossings_s[11];
    double angle = tilt;
    double last_swing = 0;
    for (int tick = 0, count = 0; count < 11; tick++) {
        assert_true(tick * tick_s < 12 * period_s);
        const double before = angle;
        assert_ok(orr_system_update(place.system, place.workspace, tick_s));
        angle = 2 * asin(state_of(&place, body).rotation.z);
        assert_true(fabs(angle) < 1.01 * tilt);
        last_swing = count == 10 ? fmax(last_swing, angle) : 0;
        if (before > 0 && angle <= 0) {
            crossings_s[count++] = (tick + before / (before - angle)) * tick_s;
        }
    }
    assert_within_share((crossings_s[10] - crossings_s[0]) / 10, period_s, 0.02);
    assert_within_share(last_swing, tilt, 0.15);
    lab_close(&place);
}

static void an_ellipsoid_rocks_with_the_period_of_its_curvature_and_keeps_its_swing(void **unused)
{
    (void)unused;
    check_rocking(0.5, 0.3, TICK_S, 1);
    check_rocking(2, 0.7, TICK_S, 1);
    check_rocking(0.03, 0.022, TICK_S, 1);
    check_rocking(0.5, 0.3, 1.0 / 20, 1);
    check_rocking(0.15, 0.1, 1.0 / 240, 1);
    check_rocking(0.15, 0.1, TICK_S, 100);
}

// Two weights inside turn its axes of inertia away from those of its curvature.
static double spin_of_rattleback_later(double skew, double spin)
{
    lab place = lab_on_earth();
    add_ground(&place, 1, 0);
    orr_shape_def shapes[3] = {rough(ellipsoid(0.5, 0.1, 0.15)), sphere(0.05), sphere(0.05)};
    shapes[0].density = 500;
    shapes[1].density = shapes[2].density = 8000;
    shapes[1].position = VEC(0.25, 0, skew);
    shapes[2].position = VEC(-0.25, 0, -skew);
    orr_body_def def = dynamic_at(VEC(0, 0.1, 0));
    def.angular_velocity = VEC(0.05, spin, 0.05);
    def.shapes = shapes;
    def.shape_count = 3;
    orr_body_id body;
    assert_ok(orr_body_enter(place.system, &def, &body));
    const double energy = energy_of(&place, body, 0.1);
    for (int tick = 0; tick < 8 * 60; tick++) {
        run(&place, 1);
        assert_true(energy_of(&place, body, 0.1) < 1.01 * energy);
    }
    const double later = state_of(&place, body).angular_velocity.y;
    lab_close(&place);
    return later / spin;
}

static void a_rattleback_reverses_the_spin_that_its_skew_opposes(void **unused)
{
    (void)unused;
    assert_true(spin_of_rattleback_later(0.06, 2) < -0.25);
    assert_true(spin_of_rattleback_later(-0.06, -2) < -0.25);
    assert_true(spin_of_rattleback_later(0.06, -2) > 0.9);
    assert_true(spin_of_rattleback_later(0, 2) > 0.9);
}

// About its long axis it has a ball's inertia, so it rolls at 5/7 of g sin(slope).
static void an_egg_rolls_down_a_plane_or_a_box_as_a_ball_does(void **unused)
{
    (void)unused;
    const double slope = 0.2;
    for (int on_box = 0; on_box < 2; on_box++) {
        lab place = lab_on_earth();
        orr_body_def ramp = static_at(D3_ZERO);
        ramp.rotation = about(VEC(1, 0, 0), slope);
        add(&place, ramp, rough(on_box ? box(20, 1, 20) : plane()));
        const orr_vec3 start = dquat_rotate(ramp.rotation, VEC(0, on_box + 0.1, 0));
        const orr_body_id egg = add(&place, dynamic_at(start), rough(ellipsoid(0.15, 0.1, 0.1)));
        run(&place, 180);
        const orr_body_state state = state_of(&place, egg);
        const double speed = 3 * GRAVITY * sin(slope) * 5 / 7;
        assert_within_share(d3_length(state.velocity), speed, 0.01);
        assert_within_share(state.angular_velocity.x, speed / 0.1, 0.01);
        lab_close(&place);
    }
}

// Half a turn covers half the ellipse, whose length is Ramanujan's formula.
static void an_egg_rolling_end_over_end_covers_its_own_perimeter(void **unused)
{
    (void)unused;
    const double a = 0.6;
    const double b = 0.5;
    lab place = lab_on_earth();
    add_ground(&place, 1, 0);
    orr_body_def def = moving(VEC(0, b, 0), VEC(3 * b, 0, 0));
    def.angular_velocity.z = -3;
    const orr_body_id egg = add(&place, def, rough(ellipsoid(a, b, b)));
    const double energy = energy_of(&place, egg, b);
    orr_body_state before = state_of(&place, egg);
    orr_body_state now = before;
    for (int tick = 0; tick < 300 && now.rotation.w > 0; tick++) {
        before = now;
        run(&place, 1);
        now = state_of(&place, egg);
    }
    const double share = before.rotation.w / (before.rotation.w - now.rotation.w);
    assert_within_share(before.position.x + share * (now.position.x - before.position.x),
                        PI / 2 * (3 * (a + b) - sqrt((3 * a + b) * (a + 3 * b))), 0.005);
    assert_within_share(energy_of(&place, egg, b), energy, 0.02);
    lab_close(&place);
}

// In space, it spins end over end with its tips passing `clearance` above a floor.
static orr_body_state after_spinning_by(orr_shape_def floor, double clearance, double spin)
{
    lab place = lab_in_space();
    add(&place, static_at(VEC(0, -floor.half_extents.y, 0)), floor);
    orr_body_def def = moving(VEC(0, 0.5 + clearance, 0), VEC(1, 0, 0));
    def.angular_velocity.z = spin;
    const orr_body_id body = add(&place, def, ellipsoid(0.5, 0.1, 0.2));
    run(&place, 60);
    const orr_body_state state = state_of(&place, body);
    lab_close(&place);
    return state;
}

static void a_fast_spinner_strikes_a_floor_only_if_its_tips_reach_it(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 24; trial++) {
        const orr_shape_def floor = trial % 2 ? plane() : box(5, 1, 5);
        const double spin = 4 + 5 * trial;
        const orr_body_state clear = after_spinning_by(floor, 0.005, spin);
        assert_near(clear.velocity.y, 0, 1e-4);
        assert_within_share(clear.angular_velocity.z, spin, 1e-4);
        assert_true(after_spinning_by(floor, -0.05, spin).velocity.y > 0.05);
    }
}

static double gap_between(const lab *place, const orr_body_id *bodies, const orr_shape_def *shapes,
                          int first, int second)
{
    const solid a = solid_from_def(&shapes[first]);
    const solid b = solid_from_def(&shapes[second]);
    const orr_body_state at_a = state_of(place, bodies[first]);
    const orr_body_state at_b = state_of(place, bodies[second]);
    vec3 normal;
    return separation_between(&a, (pose){v3_narrow(at_a.position), quat_narrow(at_a.rotation)}, &b,
                              (pose){v3_narrow(at_b.position), quat_narrow(at_b.rotation)},
                              &normal);
}

static orr_shape_def random_ellipsoid(uint64_t *seed)
{
    const orr_vec3 powers = random_vector(seed, 1.2);
    return ellipsoid(0.12 * exp(powers.x), 0.12 * exp(powers.y), 0.12 * exp(powers.z));
}

static void ellipsoids_dropped_on_and_under_every_shape_come_to_rest_on_the_surface(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 160; trial++) {
        lab place = lab_on_earth();
        orr_shape_def shapes[3] = {plane()};
        orr_body_id bodies[3] = {add(&place, static_at(D3_ZERO), plane())};
        shapes[1 + trial % 2] = random_ellipsoid(&seed);
        shapes[2 - trial % 2] =
            trial / 2 % 4 ? random_shape(&seed, 0.08, 0.3) : random_ellipsoid(&seed);
        for (int i = 1; i < 3; i++) {
            orr_body_def def =
                dynamic_at(d3_add(VEC(0, 1.4 * i - 0.7, 0), random_vector(&seed, 0.08)));
            def.rotation = random_rotation(&seed);
            def.angular_velocity = random_vector(&seed, 3);
            // Without losses, rocking and rolling rightly go on for ever.
            def.linear_damping = 0.3;
            def.angular_damping = 1;
            def.mass = random_between(&seed, 2, 20);
            bodies[i] = add(&place, def, shapes[i]);
        }
        run_until_asleep(&place, 60 * 60);
        for (int i = 0; i < 3; i++) {
            assert_true(gap_between(&place, bodies, shapes, i, (i + 1) % 3) > -0.002);
        }
        lab_close(&place);
    }
}

static void a_flat_pebble_lies_still_with_no_damping_even_under_a_load(void **unused)
{
    (void)unused;
    const double thicknesses[] = {0.001, 0.003, 0.008};
    for (int trial = 0; trial < 6; trial++) {
        const double thickness = thicknesses[trial / 2];
        lab place = lab_on_earth();
        add(&place, static_at(VEC(0, -1, 0)), box(5, 1, 5));
        orr_body_def def = dynamic_at(VEC(0, 0.2, 0));
        def.rotation = about(VEC(0.3, 0, 1), 0.3);
        def.mass = 1;
        const orr_body_id pebble = add(&place, def, ellipsoid(0.2, thickness, 0.15));
        run(&place, 60);
        const orr_vec3 load = {0, trial % 2 * -5 * GRAVITY, 0};
        assert_ok(orr_body_set_sustained_force(place.system, pebble, &load, NULL));
        run(&place, 180);
        const orr_body_state state = state_of(&place, pebble);
        assert_near(d3_length(state.angular_velocity), 0, 0.02);
        assert_near(state.position.y, thickness, 5e-4);
        lab_close(&place);
    }
}

static void small_things_rest_on_a_broad_hill(void **unused)
{
    (void)unused;
    const orr_shape_def things[] = {box(0.05, 0.05, 0.05), box(0.1, 0.01, 0.2),
                                    ellipsoid(0.1, 0.005, 0.08)};
    const double heights[] = {0.05, 0.01, 0.005};
    for (int i = 0; i < 3; i++) {
        lab place = lab_on_earth();
        add(&place, static_at(VEC(0, -2, 0)), ellipsoid(20, 2, 15));
        orr_body_def def = dynamic_at(VEC(0.1, 0.3, 0));
        def.rotation = about(VEC(1, 1, 1), 0.2);
        const orr_body_id thing = add(&place, def, things[i]);
        run_until_asleep(&place, 300);
        assert_near(state_of(&place, thing).position.y, heights[i], 0.001);
        lab_close(&place);
    }
}

static void a_fast_egg_does_not_pass_through_a_thin_wall(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    for (int trial = 0; trial < 60; trial++) {
        lab place = lab_in_space();
        add(&place, static_at(D3_ZERO), trial % 2 ? box(0.01, 30, 30) : ellipsoid(0.02, 30, 30));
        orr_body_def def = moving(VEC(-5, 0, 0), VEC(random_between(&seed, 20, 300), 0, 0));
        def.rotation = random_rotation(&seed);
        def.angular_velocity = random_vector(&seed, 40);
        const orr_body_id body = add(&place, def, ellipsoid(0.2, 0.1, 0.13));
        run(&place, 20);
        assert_true(state_of(&place, body).position.x < 0);
        lab_close(&place);
    }
}

static void an_ellipsoid_resized_where_it_lies_rests_at_its_new_height(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    const orr_body_id body = add(&place, dynamic_at(VEC(0, 0.2, 0)), ellipsoid(0.4, 0.2, 0.3));
    const double heights[] = {0.25, 0.1};
    for (int i = 0; i < 2; i++) {
        run_until_asleep(&place, 300);
        const orr_shape_def resized = ellipsoid(0.5, heights[i], 0.4);
        assert_ok(orr_body_set_shapes(place.system, body, &resized, 1, ORR_AUTO));
        run(&place, 120);
        orr_body_mass mass;
        assert_ok(orr_body_get_mass(place.system, body, &mass));
        assert_within_share(mass.mass, 1000 * 4 * PI / 3 * 0.5 * heights[i] * 0.4, 1e-6);
        assert_near(state_of(&place, body).position.y, heights[i], 0.001);
    }
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ellipsoid_rocks_with_the_period_of_its_curvature_and_keeps_its_swing),
        cmocka_unit_test(a_rattleback_reverses_the_spin_that_its_skew_opposes),
        cmocka_unit_test(an_egg_rolls_down_a_plane_or_a_box_as_a_ball_does),
        cmocka_unit_test(an_egg_rolling_end_over_end_covers_its_own_perimeter),
        cmocka_unit_test(a_fast_spinner_strikes_a_floor_only_if_its_tips_reach_it),
        cmocka_unit_test(ellipsoids_dropped_on_and_under_every_shape_come_to_rest_on_the_surface),
        cmocka_unit_test(a_flat_pebble_lies_still_with_no_damping_even_under_a_load),
        cmocka_unit_test(small_things_rest_on_a_broad_hill),
        cmocka_unit_test(a_fast_egg_does_not_pass_through_a_thin_wall),
        cmocka_unit_test(an_ellipsoid_resized_where_it_lies_rests_at_its_new_height),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
