// Each kind of joint, with its limits, motors, springs and strength, against formulas.
#include "physics/joint_lab.h"

// A rod of 1 m and 3 kg, whose moment of inertia about an end is 1 kg m^2 and a little.
#define ROD_INERTIA (1 + 3 * 0.02 * 0.02 / 12)

static orr_body_id add_rod(lab *place, double angle)
{
    orr_body_def def = dynamic_at(VEC(0.5 * cos(angle), 0.5 * sin(angle), 0));
    def.rotation = about(ALONG_Z, angle);
    return add_weighing(place, def, box(0.5, 0.01, 0.01), 3);
}

static orr_body_id add_block(lab *place, orr_vec3 position, double mass)
{
    return add_weighing(place, dynamic_at(position), box(0.25, 0.25, 0.25), mass);
}

// The mean time between the joint's upward crossings of `middle`, over ten seconds.
static double period_of(lab *place, orr_joint_id joint, double middle)
{
    double first = 0;
    double last = 0;
    int crossings = 0;
    for (int tick = 0; tick < 600; tick++) {
        const double before = state_of_joint(place, joint).position - middle;
        run(place, 1);
        const double after = state_of_joint(place, joint).position - middle;
        if (before < 0 && after >= 0) {
            last = (tick + before / (before - after)) * TICK_S;
            first = crossings++ ? first : last;
        }
    }
    assert_true(crossings > 2);
    return (last - first) / (crossings - 1);
}

static void hinged_rod_swings_with_the_period_of_a_compound_pendulum(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    const orr_body_id rod = add_rod(&place, 0.1 - PI / 2);
    const orr_joint_id hinge = join(&place, hinge_at(rod, WORLD, D3_ZERO, ALONG_Z));
    const double period = 2 * PI * sqrt(ROD_INERTIA / (3 * GRAVITY * 0.5)) * (1 + 0.1 * 0.1 / 16);
    assert_within_share(period_of(&place, hinge, -0.1), period, 0.002);
    const orr_joint_state end = state_of_joint(&place, hinge);
    assert_within_share(hypot(end.position + 0.1, end.speed * period / (2 * PI)), 0.1, 0.02);
    lab_close(&place);
}

static void motor_holds_its_speed_under_load_and_counts_its_turns(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_joint_def def = hinge_at(add_rod(&place, 0), WORLD, D3_ZERO, ALONG_Z);
    def.freedom.motor = (orr_motor){4, 2000};
    const orr_joint_id hinge = join(&place, def);
    for (int tick = 0; tick < 300; tick++) {
        run(&place, 1);
        const orr_joint_state now = state_of_joint(&place, hinge);
        assert_within_share(now.speed, 4, 0.002);
        assert_near(now.torque.z, 3 * GRAVITY * 0.5 * cos(now.position), 0.3);
    }
    assert_within_share(state_of_joint(&place, hinge).position, 20, 0.002);
    lab_close(&place);
}

static void weak_motor_gives_its_full_force_and_no_more(void **unused)
{
    (void)unused;
    for (int force = 50; force <= 150; force += 100) {
        lab place = restless_lab(GRAVITY);
        orr_joint_def def = slider_along(add_block(&place, D3_ZERO, 10), WORLD, ALONG_Y);
        def.freedom.motor = (orr_motor){100, force};
        const orr_joint_id lift = join(&place, def);
        run(&place, 60);
        assert_within_share(state_of_joint(&place, lift).speed, force / 10.0 - GRAVITY, 0.002);
        lab_close(&place);
    }
}

static void motor_stalls_where_the_load_matches_it_and_then_lets_its_island_sleep(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    orr_joint_def def = hinge_at(add_rod(&place, -PI / 2), WORLD, D3_ZERO, ALONG_Z);
    def.freedom.motor = (orr_motor){0.02, 3 * GRAVITY * 0.5 * sin(0.3)};
    def.freedom.spring.damping = 3;
    const orr_joint_id hinge = join(&place, def);
    run(&place, 600);
    assert_within_share(state_of_joint(&place, hinge).position, 0.2, 0.01);
    run_until_asleep(&place, 900);
    assert_within_share(state_of_joint(&place, hinge).position, 0.3, 0.02);
    assert_ok(orr_joint_set(place.system, hinge, &def));
    assert_true(orr_system_is_idle(place.system));
    def.freedom.motor.max_force = 100;
    assert_ok(orr_joint_set(place.system, hinge, &def));
    run(&place, 60);
    assert_within_share(state_of_joint(&place, hinge).speed, 0.02, 0.01);
    lab_close(&place);
}

static void hard_limit_stops_a_fall_and_a_motor_of_any_strength(void **unused)
{
    (void)unused;
    const double stops[] = {-0.7, -9};
    for (int i = 0; i < 2; i++) {
        lab place = lab_on_earth();
        orr_joint_def def = hinge_at(add_rod(&place, 0), WORLD, D3_ZERO, ALONG_Z);
        def.freedom.limit = between(stops[i], 1);
        def.freedom.motor = (orr_motor){-20, i ? ORR_UNLIMITED : 0};
        const orr_joint_id hinge = join(&place, def);
        for (int tick = 0; tick < 60; tick++) {
            run(&place, 1);
            assert_true(state_of_joint(&place, hinge).position > stops[i] - 0.005);
        }
        run_until_asleep(&place, 120);
        assert_near(state_of_joint(&place, hinge).position, stops[i], 0.001);
        lab_close(&place);
    }
}

static void soft_limit_gives_by_the_load_over_its_stiffness(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_joint_def def = slider_along(add_block(&place, D3_ZERO, 10), WORLD, ALONG_Y);
    def.freedom.limit = (orr_limit){-0.5, 0.5, 1000, 100};
    const orr_joint_id slider = join(&place, def);
    run(&place, 240);
    assert_within_share(state_of_joint(&place, slider).position + 0.5, -10 * GRAVITY / 1000, 0.005);
    lab_close(&place);
}

static void spring_keeps_its_period_and_its_swing(void **unused)
{
    (void)unused;
    for (int per_mass = 0; per_mass < 2; per_mass++) {
        lab place = restless_lab(0);
        orr_joint_def def = hinge_at(add_rod(&place, 0), WORLD, D3_ZERO, ALONG_Y);
        def.freedom.spring = (orr_joint_spring){40, 0, 0.5, 0, ORR_UNLIMITED, per_mass};
        const orr_joint_id hinge = join(&place, def);
        const double rate = sqrt(per_mass ? 40 : 40 / ROD_INERTIA);
        assert_within_share(period_of(&place, hinge, 0.5), 2 * PI / rate, 0.005);
        const orr_joint_state end = state_of_joint(&place, hinge);
        assert_within_share(hypot(end.position - 0.5, end.speed / rate), 0.5, 0.02);
        lab_close(&place);
    }
}

static void spring_of_any_stiffness_sags_by_its_load_or_as_little_as_a_lock(void **unused)
{
    (void)unused;
    for (int power = 2; power <= 30; power += power < 8 ? 1 : 11) {
        const double stiffness = pow(10, power);
        lab place = restless_lab(GRAVITY);
        orr_joint_def def = slider_along(add_block(&place, D3_ZERO, 10), WORLD, ALONG_Y);
        def.freedom.spring.stiffness = stiffness;
        def.freedom.spring.damping = 2 * sqrt(10 * stiffness);
        const orr_joint_id slider = join(&place, def);
        run(&place, 240);
        const double sag = 10 * GRAVITY / stiffness;
        assert_near(state_of_joint(&place, slider).position, -sag,
                    0.005 * sag + (power > 6) * 5e-5);
        assert_near(state_of_joint(&place, slider).speed, 0, 1e-3);
        lab_close(&place);
    }
}

// Whether a joint that bears 10 kg, 2 m out from its anchor, is gone after a second.
static bool breaks(orr_joint_kind kind, double force, double torque)
{
    lab place = lab_on_earth();
    const orr_vec3 position = kind == ORR_JOINT_FIXED ? VEC(2, 0, 0) : VEC(0, -2, 0);
    const orr_body_id block = add_block(&place, position, 10);
    orr_joint_def def = joint_at(kind, block, WORLD, D3_ZERO);
    def.axis = ALONG_Z;
    def.break_force = force;
    def.break_torque = torque;
    const orr_joint_id joint = join(&place, def);
    size_t events = 0;
    for (int tick = 0; tick < 60; tick++) {
        size_t count;
        run(&place, 1);
        const orr_event *event = orr_system_events(place.system, &count);
        assert_true(count == 0 ||
                    (event->kind == ORR_EVENT_JOINT_BROKE && event->joint.value == joint.value));
        events += count;
    }
    assert_int_equal(orr_system_count(place.system, ORR_COUNT_JOINTS), 1 - events);
    assert_near(state_of(&place, block).velocity.y, events ? -GRAVITY : 0, 0.2);
    lab_close(&place);
    return events;
}

static void joint_breaks_within_a_hundredth_of_its_strength(void **unused)
{
    (void)unused;
    for (orr_joint_kind kind = ORR_JOINT_BALL; kind <= ORR_JOINT_SIX_DOF; kind++) {
        assert_true(breaks(kind, 0.99 * 10 * GRAVITY, ORR_UNLIMITED));
        assert_false(breaks(kind, 1.01 * 10 * GRAVITY, ORR_UNLIMITED));
    }
    assert_true(breaks(ORR_JOINT_FIXED, ORR_UNLIMITED, 0.99 * 20 * GRAVITY));
    assert_false(breaks(ORR_JOINT_FIXED, ORR_UNLIMITED, 1.01 * 20 * GRAVITY));
}

static void rod_that_breaks_takes_no_more_than_its_strength_from_a_spinning_body(void **unused)
{
    (void)unused;
    lab place = restless_lab(0);
    orr_body_def top = dynamic_at(D3_ZERO);
    top.angular_velocity = VEC(0, 0, 100);
    const orr_body_id spinner = add_weighing(&place, top, sphere(0.25), 1);
    const orr_body_id flier =
        add_weighing(&place, moving(VEC(2, 0, 0), VEC(20, 0, 0)), sphere(0.25), 1);
    orr_joint_def rod = joint_at(ORR_JOINT_ROD, flier, spinner, VEC(ORR_AUTO, 0, 0));
    rod.break_force = 30;
    join(&place, rod);
    run(&place, 1);
    assert_int_equal(orr_system_count(place.system, ORR_COUNT_JOINTS), 0);
    assert_near(d3_length(state_of(&place, spinner).velocity), 0, rod.break_force * TICK_S);
    lab_close(&place);
}

static void cone_and_twist_stop_a_ball_joint_at_their_angles(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_body_def arm = dynamic_at(VEC(0.5, 0, 0));
    arm.angular_damping = arm.linear_damping = 2;
    const orr_body_id body = add_weighing(&place, arm, box(0.5, 0.1, 0.1), 3);
    orr_joint_def def = joint_at(ORR_JOINT_BALL, body, WORLD, D3_ZERO);
    def.cone.max = 0.6;
    join(&place, def);
    orr_body_def spinning = dynamic_at(VEC(0, -5, 0));
    spinning.angular_velocity = VEC(0, -5, 0);
    const orr_body_id knob = add(&place, spinning, box(0.25, 0.25, 0.25));
    def = joint_at(ORR_JOINT_BALL, knob, WORLD, VEC(0, -4, 0));
    def.twist = between(-0.3, 0.4);
    join(&place, def);
    run(&place, 240);
    assert_near(state_of(&place, body).position.y, -0.5 * sin(0.6), 0.001);
    assert_near(2 * asin(state_of(&place, knob).rotation.y), -0.4, 0.002);
    lab_close(&place);
}

static void ball_friction_slows_a_spin_evenly_and_holds_a_smaller_load(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_body_def top = dynamic_at(VEC(0, 5, 0));
    top.angular_velocity = VEC(3, 0, 4);
    const orr_body_id ball = add_weighing(&place, top, sphere(0.5), 10);
    orr_joint_def def = joint_at(ORR_JOINT_BALL, ball, WORLD, top.position);
    def.friction = 2;
    join(&place, def);
    const orr_body_id rod = add_rod(&place, 0);
    def = joint_at(ORR_JOINT_BALL, rod, WORLD, D3_ZERO);
    def.friction = 1.02 * 3 * GRAVITY * 0.5;
    join(&place, def);
    run(&place, 60);
    assert_within_share(state_of(&place, ball).angular_velocity.z, 0.8 * (5 - 2), 0.005);
    assert_near(state_of(&place, rod).position.y, 0, 0.002);
    lab_close(&place);
}

static void rod_swings_as_a_simple_pendulum_and_is_winched_in(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    const orr_body_id bob = add(&place, dynamic_at(VEC(2, 0, 0)), sphere(0.05));
    orr_joint_def def = joint_at(ORR_JOINT_ROD, bob, WORLD, D3_ZERO);
    const orr_joint_id rod = join(&place, def);
    // From the level, a period is 1.18034 times that of small swings.
    run(&place, (int)round(2 * PI * sqrt(2 / GRAVITY) * 1.18034 / TICK_S));
    assert_near(d3_length(d3_sub(state_of(&place, bob).position, VEC(2, 0, 0))), 0, 0.02);
    def.length = 1;
    assert_ok(orr_joint_set(place.system, rod, &def));
    run(&place, 15);
    assert_near(state_of_joint(&place, rod).position, 1, 0.001);
    // It is not flung. It has the angular momentum that gravity gave it, coming in at 10 m/s.
    assert_within_share(d3_length(state_of(&place, bob).velocity), (0.1 * 1.5 + 0.15) * GRAVITY,
                        0.02);
    lab_close(&place);
}

static void cable_rebounds_to_the_square_of_its_restitution(void **unused)
{
    (void)unused;
    for (int i = 0; i < 20; i++) {
        lab place = restless_lab(GRAVITY);
        const double drop = 1 + 0.04 * i;
        const orr_body_id bob = add(&place, dynamic_at(VEC(0, drop - 2, 0)), sphere(0.05));
        orr_joint_def def = joint_at(ORR_JOINT_CABLE, bob, WORLD, D3_ZERO);
        def.length = 2;
        def.restitution = 0.7;
        join(&place, def);
        assert_within_share(next_apex(&place, bob) + 2, 0.49 * drop, 0.02);
        run(&place, 400);
        assert_near(state_of(&place, bob).position.y, -2, 0.001);
        lab_close(&place);
    }
}

static void six_dof_pulls_its_frames_to_where_they_are_locked(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (int trial = 0; trial < 20; trial++) {
        lab place = restless_lab(GRAVITY);
        const orr_body_id block = add(&place, dynamic_at(D3_ZERO), random_shape(&seed, 0.2, 0.5));
        orr_joint_def def = joint_at(ORR_JOINT_SIX_DOF, block, WORLD, random_vector(&seed, 2));
        def.anchor_a = D3_ZERO;
        def.rotation = trial ? random_rotation(&seed) : (orr_quat){0, 1, 0, 0};
        def.rotation_a = DQUAT_IDENTITY;
        const int axis = trial % 3;
        def.freedoms[axis].limit = between(1, 1);
        def.freedoms[ORR_ABOUT_X + axis].limit = between(0.5, 0.5);
        join(&place, def);
        run(&place, 60);
        const orr_vec3 unit = d3_widen(v3_along(axis, 1));
        const orr_body_state state = state_of(&place, block);
        const orr_vec3 expected = d3_add(def.anchor, dquat_rotate(def.rotation, unit));
        const orr_quat turned = dquat_mul(def.rotation, about(unit, 0.5));
        assert_near(d3_length(d3_sub(state.position, expected)), 0, 0.001);
        assert_near(fabs(dquat_mul(dquat_inverse(turned), state.rotation).w), 1, 1e-6);
        assert_near(d3_length(state.velocity), 0, 0.001);
        lab_close(&place);
    }
}

static void six_dof_turns_without_end_about_any_one_axis(void **unused)
{
    (void)unused;
    for (int axis = 0; axis < 3; axis++) {
        lab place = restless_lab(GRAVITY);
        const orr_body_id block = add_block(&place, VEC(1, 1, 1), 5);
        orr_joint_def def = joint_at(ORR_JOINT_SIX_DOF, block, WORLD, D3_ZERO);
        def.freedoms[ORR_ABOUT_X + axis] = orr_default_freedom();
        def.freedoms[ORR_ABOUT_X + axis].motor = (orr_motor){5, ORR_UNLIMITED};
        const orr_joint_id joint = join(&place, def);
        run(&place, 120);
        const orr_vec3 expected =
            dquat_rotate(about(d3_widen(v3_along(axis, 1)), 10), VEC(1, 1, 1));
        assert_near(d3_length(d3_sub(state_of(&place, block).position, expected)), 0, 0.02);
        assert_near(state_of_joint(&place, joint).positions[ORR_ABOUT_X + axis], 10, 0.02);
        assert_near(fabs(def_of_joint(&place, joint).rotation.w), 1, 1e-6);
        assert_near(def_of_joint(&place, joint).freedoms[ORR_ABOUT_X + axis].motor.speed, 5, 0);
        lab_close(&place);
    }
}

static void radial_limit_counts_only_the_axes_that_have_no_limit(void **unused)
{
    (void)unused;
    lab place = restless_lab(0);
    const orr_body_id block = add(&place, moving(D3_ZERO, VEC(3, 1, 4)), sphere(0.1));
    orr_joint_def def = joint_at(ORR_JOINT_SIX_DOF, block, WORLD, D3_ZERO);
    def.freedoms[ORR_ALONG_X] = def.freedoms[ORR_ALONG_Z] = orr_default_freedom();
    def.freedoms[ORR_ALONG_Y].limit = between(-5, 5);
    def.distance.max = 1;
    join(&place, def);
    run(&place, 120);
    assert_near(d3_length(d3_sub(state_of(&place, block).position, VEC(0.6, 2, 0.8))), 0, 0.002);
    lab_close(&place);
}

static void elastic_blow_meets_a_door_with_its_inertia_about_the_hinge(void **unused)
{
    (void)unused;
    lab place = restless_lab(0);
    const orr_body_id door =
        add_weighing(&place, dynamic_at(VEC(0.5, 1, 0)), with_surface(box(0.5, 1, 0.02), 0, 1), 30);
    const orr_joint_id hinge = join(&place, hinge_at(door, WORLD, D3_ZERO, ALONG_Y));
    const orr_body_id ball = add_weighing(&place, moving(VEC(0.8, 1.7, 0.5), VEC(0, 0, -5)),
                                          with_surface(sphere(0.1), 0, 1), 4);
    run(&place, 10);
    const double met = 30 * (1.0 / 3 + 0.04 * 0.04 / 12) / (0.8 * 0.8);
    assert_within_share(state_of(&place, ball).velocity.z, 5 * (met - 4) / (met + 4), 0.005);
    assert_within_share(state_of_joint(&place, hinge).speed, 5 * 2 * 4 / (met + 4) / 0.8, 0.005);
    lab_close(&place);
}

static void blow_on_a_welded_pair_keeps_momentum_and_may_break_the_weld(void **unused)
{
    (void)unused;
    for (int is_weak = 0; is_weak < 2; is_weak++) {
        lab place = restless_lab(0);
        const orr_shape_def bouncy = with_surface(sphere(0.25), 0, 1);
        const orr_body_id bodies[3] = {add(&place, moving(VEC(-1, 0, 0), VEC(5, 0, 0)), bouncy),
                                       add(&place, dynamic_at(D3_ZERO), bouncy),
                                       add(&place, dynamic_at(VEC(0.3, 0.5, 0)), bouncy)};
        orr_joint_def weld = joint_at(ORR_JOINT_FIXED, bodies[1], bodies[2], VEC(ORR_AUTO, 0, 0));
        weld.break_force = is_weak ? 100 : 1e6;
        join(&place, weld);
        const totals before = totals_of(&place, bodies, 3);
        run(&place, 20);
        const totals after = totals_of(&place, bodies, 3);
        assert_within_share(after.momentum.x, before.momentum.x, 1e-4);
        assert_near(d3_length(after.angular_momentum), 0, 0.01 * before.momentum.x);
        assert_true(after.kinetic_energy < before.kinetic_energy);
        assert_int_equal(orr_system_count(place.system, ORR_COUNT_JOINTS), !is_weak);
        const double spin = state_of(&place, bodies[1]).angular_velocity.z;
        assert_near(state_of(&place, bodies[2]).angular_velocity.z, spin, is_weak ? 0.1 : 1e-3);
        assert_true(is_weak ? state_of(&place, bodies[1]).velocity.x > 4.9 : spin > 1);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hinged_rod_swings_with_the_period_of_a_compound_pendulum),
        cmocka_unit_test(motor_holds_its_speed_under_load_and_counts_its_turns),
        cmocka_unit_test(weak_motor_gives_its_full_force_and_no_more),
        cmocka_unit_test(motor_stalls_where_the_load_matches_it_and_then_lets_its_island_sleep),
        cmocka_unit_test(hard_limit_stops_a_fall_and_a_motor_of_any_strength),
        cmocka_unit_test(soft_limit_gives_by_the_load_over_its_stiffness),
        cmocka_unit_test(spring_keeps_its_period_and_its_swing),
        cmocka_unit_test(spring_of_any_stiffness_sags_by_its_load_or_as_little_as_a_lock),
        cmocka_unit_test(joint_breaks_within_a_hundredth_of_its_strength),
        cmocka_unit_test(rod_that_breaks_takes_no_more_than_its_strength_from_a_spinning_body),
        cmocka_unit_test(cone_and_twist_stop_a_ball_joint_at_their_angles),
        cmocka_unit_test(ball_friction_slows_a_spin_evenly_and_holds_a_smaller_load),
        cmocka_unit_test(rod_swings_as_a_simple_pendulum_and_is_winched_in),
        cmocka_unit_test(cable_rebounds_to_the_square_of_its_restitution),
        cmocka_unit_test(six_dof_pulls_its_frames_to_where_they_are_locked),
        cmocka_unit_test(six_dof_turns_without_end_about_any_one_axis),
        cmocka_unit_test(radial_limit_counts_only_the_axes_that_have_no_limit),
        cmocka_unit_test(elastic_blow_meets_a_door_with_its_inertia_about_the_hinge),
        cmocka_unit_test(blow_on_a_welded_pair_keeps_momentum_and_may_break_the_weld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
