// Joints at work together: ragdolls, a car, beams and chains.
#include "physics/joint_lab.h"

static double widest_gap(const lab *place, const orr_joint_id *joints, int count)
{
    double widest = 0;
    for (int i = 0; i < count; i++) {
        widest = fmax(widest, joint_gap(place, joints[i]));
    }
    return widest;
}

static double energy_of(const lab *place, const orr_body_id *bodies, size_t count)
{
    const totals sum = totals_of(place, bodies, count);
    return sum.kinetic_energy + GRAVITY * sum.weight_height;
}

static void assert_within_limits(const lab *place, const ragdoll *doll, double allowed)
{
    for (int i = 0; i < RAGDOLL_BODIES - 1; i++) {
        const orr_joint_def def = def_of_joint(place, doll->joints[i]);
        const orr_joint_state state = state_of_joint(place, doll->joints[i]);
        const double *angles = &state.positions[ORR_ABOUT_X];
        const bool is_hinge = def.kind == ORR_JOINT_HINGE;
        const orr_limit twist = is_hinge ? def.freedom.limit : def.twist;
        assert_near(angles[0], (twist.min + twist.max) / 2, (twist.max - twist.min) / 2 + allowed);
        assert_near(hypot(angles[1], angles[2]), 0, (is_hinge ? 0 : def.cone.max) + allowed);
    }
}

static void heap_of_ragdolls_holds_together_and_falls_asleep(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 6; trial++) {
        lab place = lab_on_earth();
        ragdoll dolls[4];
        add_ground(&place, 0.6, 0);
        for (int i = 0; i < 4; i++) {
            dolls[i] =
                add_ragdoll(&place, VEC(0, 2 + 3.6 * i, 0), random_rotation(&seed), 1 + trial % 2);
        }
        // The last lands at 16 m/s, which is 27 cm in a tick.
        for (int tick = 0; tick < 240; tick++) {
            run(&place, 1);
            for (int i = 0; i < 4; i++) {
                assert_near(widest_gap(&place, dolls[i].joints, RAGDOLL_BODIES - 1), 0, 0.27 / 2);
            }
        }
        run_until_asleep(&place, 900);
        for (int i = 0; i < 4; i++) {
            assert_near(widest_gap(&place, dolls[i].joints, RAGDOLL_BODIES - 1), 0, 0.005);
            assert_within_limits(&place, &dolls[i], 0.05);
        }
        lab_close(&place);
    }
}

typedef struct car {
    orr_body_id chassis, wheels[4];
    orr_joint_id axles[4], struts[4]; ///< The front ones first. A six_dof is both.
} car;

#define WHEEL_RADIUS 0.35
#define STRUT_STIFFNESS 30000.0

// It faces z. A strut is one six_dof, or else a six_dof to a hub that a hinge turns on.
static car add_car(lab *place, bool has_hubs)
{
    car made = {.chassis = add_weighing(place, dynamic_at(VEC(0, 0.7, 0)), box(0.7, 0.2, 2), 1200)};
    for (int i = 0; i < 4; i++) {
        const orr_vec3 centre = VEC(i % 2 ? 0.9 : -0.9, WHEEL_RADIUS, i < 2 ? 1.4 : -1.4);
        orr_body_def wheel = dynamic_at(centre);
        wheel.rotation = about(ALONG_Z, PI / 2);
        made.wheels[i] = add_weighing(
            place, wheel, with_surface(ellipsoid(WHEEL_RADIUS, 0.12, WHEEL_RADIUS), 1, 0), 20);
        const orr_body_id hub =
            has_hubs ? add_weighing(place, dynamic_at(centre), sphere(0.3), 10) : made.wheels[i];
        orr_joint_def strut = joint_at(ORR_JOINT_SIX_DOF, hub, made.chassis, centre);
        strut.freedoms[ORR_ALONG_Y].limit = between(-0.1, 0.25);
        strut.freedoms[ORR_ALONG_Y].spring.stiffness = STRUT_STIFFNESS;
        strut.freedoms[ORR_ALONG_Y].spring.damping = 3000;
        if (!has_hubs) {
            strut.freedoms[ORR_ABOUT_X] = orr_default_freedom();
        }
        made.struts[i] = join(place, strut);
        made.axles[i] =
            has_hubs ? join(place, hinge_at(made.wheels[i], hub, centre, ALONG_X)) : made.struts[i];
    }
    return made;
}

static void drive(lab *place, const car *it, double speed, double torque, double steering)
{
    for (int i = 0; i < 4; i++) {
        orr_joint_def def = def_of_joint(place, it->axles[i]);
        def.freedom.motor = def.freedoms[ORR_ABOUT_X].motor =
            (orr_motor){speed / WHEEL_RADIUS, torque};
        assert_ok(orr_joint_set(place->system, it->axles[i], &def));
        def = def_of_joint(place, it->struts[i]);
        // Ackermann's angles, at which all four wheels roll about one centre.
        const double inwards = (i % 2 ? 0.9 : -0.9) / 2.8;
        const double angle = i < 2 ? atan(tan(steering) / (1 - inwards * tan(steering))) : 0;
        def.freedoms[ORR_ABOUT_Y].limit = between(angle, angle);
        assert_ok(orr_joint_set(place->system, it->struts[i], &def));
    }
}

static void car_sags_on_its_springs_runs_straight_at_speed_and_steers(void **unused)
{
    (void)unused;
    for (int has_hubs = 0; has_hubs < 2; has_hubs++) {
        lab place = lab_on_earth();
        add_ground(&place, 1, 0);
        const car it = add_car(&place, has_hubs);
        run_until_asleep(&place, 300);
        assert_within_share(state_of_joint(&place, it.struts[0]).positions[ORR_ALONG_Y],
                            300 * GRAVITY / STRUT_STIFFNESS, 0.005);
        drive(&place, &it, 100 * WHEEL_RADIUS, 500, 0);
        run(&place, 720);
        const orr_body_state flat_out = state_of(&place, it.chassis);
        assert_within_share(flat_out.velocity.z, 100 * WHEEL_RADIUS, 0.001);
        assert_near(flat_out.velocity.x, 0, 0.15);
        assert_near(flat_out.velocity.y, 0, 0.002);
        assert_near(state_of_joint(&place, it.axles[0]).positions[ORR_ABOUT_Z], 0, 0.001);

        drive(&place, &it, 4, 500, 0);
        run(&place, 600);
        // It coasts: four wheels driven at one speed would fight the turn.
        drive(&place, &it, 0, 0, 0.1);
        run(&place, 120);
        const orr_body_state turning = state_of(&place, it.chassis);
        assert_within_share(turning.angular_velocity.y,
                            d3_length(turning.velocity) * tan(0.1) / 2.8, has_hubs ? 0.025 : 0.01);
        drive(&place, &it, 0, 500, 0.1);
        run_until_asleep(&place, 600);
        lab_close(&place);
    }
}

static void wheel_on_a_ball_joint_with_a_cone_precesses_as_a_gyroscope(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    // Precession is m g r / (I w), and a solid ellipsoid's I is 2/5 m a^2.
    const double rate = GRAVITY * 0.2 / (0.4 * 0.5 * 0.5 * 100);
    orr_body_def def = moving(VEC(0.2, 0, 0), VEC(0, 0, -0.2 * rate));
    def.angular_velocity = VEC(100, rate, 0);
    const orr_body_id wheel = add(&place, def, ellipsoid(0.05, 0.5, 0.5));
    orr_joint_def pivot = joint_at(ORR_JOINT_BALL, wheel, WORLD, D3_ZERO);
    pivot.cone.max = 2;
    join(&place, pivot);
    run(&place, 300);
    const orr_vec3 centre = state_of(&place, wheel).position;
    assert_within_share(atan2(-centre.z, centre.x), 5 * rate, 0.005);
    assert_near(centre.y, 0, 0.001);
    lab_close(&place);
}

// By virtual work. A weld gives by what its load would accelerate its two blocks, over the square
// of its angular frequency.
static double sag_of_cantilever(void)
{
    const double mass = 100;
    const double inertia = mass * (1 + 0.5 * 0.5) / 12;
    const double omega = 2 * PI * 100;
    double sum = 0;
    for (int i = 0; i < 6; i++) {
        const double shear = (6 - i) * mass * GRAVITY;
        for (int side = 0; side < (i ? 2 : 1); side++) {
            const double centre = i + 0.5 - side;
            sum += shear / mass + shear * ((6 + i) / 2.0 - centre) * (5.5 - centre) / inertia;
        }
    }
    return sum / (omega * omega);
}

static void cantilever_of_welds_comes_to_rest_and_its_root_bears_its_moment(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_body_id last = WORLD;
    orr_joint_id welds[6];
    for (int i = 0; i < 6; i++) {
        const orr_body_id block =
            add_weighing(&place, dynamic_at(VEC(i + 0.5, 0, 0)), box(0.5, 0.25, 0.25), 100);
        welds[i] = join(&place, joint_at(ORR_JOINT_FIXED, block, last, VEC(i, 0, 0)));
        last = block;
    }
    run(&place, 900);
    assert_near(d3_length(state_of(&place, last).velocity), 0, 0.001);
    assert_within_share(state_of(&place, last).position.y, -sag_of_cantilever(), 0.04);
    assert_within_share(state_of_joint(&place, welds[0]).force.y, 600 * GRAVITY, 0.01);
    assert_within_share(state_of_joint(&place, welds[0]).torque.z, 600 * GRAVITY * 3, 0.01);
    lab_close(&place);
}

enum {
    LINKS = 40
};

// Links of 1 kg and half a metre, let go from the level, of which the last weighs `load`.
static void assert_chain_holds(orr_joint_kind odd_kind, uint32_t locks, double load, double allowed)
{
    lab place = restless_lab(GRAVITY);
    orr_body_id links[LINKS];
    orr_joint_id joints[LINKS];
    for (int i = 0; i < LINKS; i++) {
        orr_body_def def = dynamic_at(VEC(0.5 * i + 0.25, 0, 0));
        const orr_shape_def shape = box(0.25, 0.02, 0.03);
        def.locks = locks;
        def.filter.ignores = UINT32_MAX;
        links[i] = add_weighing(&place, def, shape, i == LINKS - 1 ? load : 1);
        orr_joint_def joint = joint_at(i % 2 ? odd_kind : ORR_JOINT_HINGE, links[i],
                                       i ? links[i - 1] : WORLD, VEC(0.5 * i, 0, 0));
        joint.axis = joint.kind == ORR_JOINT_HINGE ? ALONG_Z : joint.axis;
        joints[i] = join(&place, joint);
    }
    for (int tick = 0; tick < 600; tick++) {
        run(&place, 1);
        assert_near(widest_gap(&place, joints, LINKS), 0, allowed);
        assert_true(energy_of(&place, links, LINKS) < 0.002 * (LINKS + load) * GRAVITY * 20);
        assert_true(!locks || state_of(&place, links[LINKS - 1]).position.z == 0);
    }
    lab_close(&place);
}

static void long_chain_of_hinges_swings_without_parting_or_gaining_energy(void **unused)
{
    (void)unused;
    assert_chain_holds(ORR_JOINT_HINGE, 0, 1, 0.05);
    assert_chain_holds(ORR_JOINT_BALL, 0, 1, 0.05);
    assert_chain_holds(ORR_JOINT_HINGE, 0, 100, 0.05);
}

static void chain_of_bodies_locked_to_a_plane_does_the_same(void **unused)
{
    (void)unused;
    const uint32_t flat = ORR_LOCK_Z | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y;
    assert_chain_holds(ORR_JOINT_HINGE, flat, 1, 0.05);
    assert_chain_holds(ORR_JOINT_BALL, flat, 1, 0.05);
}

static void welded_beam_with_a_heavy_end_gains_no_energy(void **unused)
{
    (void)unused;
    for (int load = 50; load <= 3200; load *= 2) {
        lab place = restless_lab(GRAVITY);
        orr_body_id blocks[10];
        for (int i = 0; i < 10; i++) {
            blocks[i] = add_weighing(&place, dynamic_at(VEC(0.5 * i + 0.25, 0, 0)),
                                     box(0.25, 0.02, 0.03), i == 9 ? load : 1);
            join(&place, joint_at(ORR_JOINT_FIXED, blocks[i], i ? blocks[i - 1] : WORLD,
                                  VEC(0.5 * i, 0, 0)));
        }
        for (int tick = 0; tick < 600; tick++) {
            run(&place, 1);
            assert_true(energy_of(&place, blocks, 10) < 0.002 * load * GRAVITY * 5);
        }
        lab_close(&place);
    }
}

static void wheel_that_is_locked_in_place_turns_on_its_hinge(void **unused)
{
    (void)unused;
    lab place = restless_lab(GRAVITY);
    orr_body_def def = dynamic_at(VEC(10.1, 3.3, 0.7));
    def.locks = ORR_LOCK_X | ORR_LOCK_Y | ORR_LOCK_Z | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y;
    const orr_body_id wheel = add_weighing(&place, def, sphere(0.5), 10);
    orr_joint_def hinge = hinge_at(wheel, WORLD, def.position, ALONG_Z);
    hinge.freedom.motor = (orr_motor){100, 2};
    hinge.break_force = 1;
    const orr_joint_id joint = join(&place, hinge);
    run(&place, 60);
    assert_within_share(state_of_joint(&place, joint).speed, 2 / (0.4 * 10 * 0.25), 0.002);
    lab_close(&place);
}

// Two blocks that turn as one about their middle, with their centres `apart`.
static void add_whirling_pair(lab *place, orr_joint_kind kind, double apart, orr_body_id pair[2],
                              orr_joint_id *joint)
{
    for (int i = 0; i < 2; i++) {
        pair[i] = add_weighing(place, dynamic_at(VEC(i - 0.5, 0, 0)), box(0.2, 0.25, 0.3), 20);
    }
    orr_joint_def def = joint_at(kind, pair[0], pair[1], D3_ZERO);
    def.axis = ALONG_X;
    def.freedom.limit = between(-0.3, 0.4);
    *joint = join(place, def);
    const orr_vec3 spin = VEC(0, 6, 20);
    for (int i = 0; i < 2; i++) {
        const orr_vec3 centre = VEC((i - 0.5) * apart, 0, 0);
        const orr_vec3 velocity = d3_cross(spin, centre);
        assert_ok(orr_body_set_state(place->system, pair[i], &centre, NULL, &velocity, &spin));
    }
}

static void whirling_pair_gains_no_energy_even_while_its_torn_joint_closes(void **unused)
{
    (void)unused;
    const orr_joint_kind kinds[] = {ORR_JOINT_SLIDER, ORR_JOINT_HINGE, ORR_JOINT_FIXED};
    for (int trial = 0; trial < 6; trial++) {
        lab place = restless_lab(0);
        orr_body_id pair[2];
        orr_joint_id joint;
        add_whirling_pair(&place, kinds[trial / 2], trial % 2 ? 5 : 1, pair, &joint);
        const double start = totals_of(&place, pair, 2).kinetic_energy;
        for (int tick = 0; tick < 90; tick++) {
            run(&place, 1);
            assert_near(totals_of(&place, pair, 2).kinetic_energy, 0, 1.01 * start);
        }
        assert_near(joint_gap(&place, joint), kinds[trial / 2] == ORR_JOINT_SLIDER ? 0.3 : 0, 0.05);
        lab_close(&place);
    }
}

static void rod_that_breaks_does_not_kick_its_load(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 40; trial++) {
        lab place = restless_lab(0);
        const orr_vec3 velocity = random_vector(&seed, 20);
        const orr_body_id bob =
            add_weighing(&place, moving(VEC(0.5, 0, 0), velocity), sphere(0.1), 10);
        orr_joint_def rod = joint_at(ORR_JOINT_ROD, bob, WORLD, D3_ZERO);
        rod.break_force = 30;
        join(&place, rod);
        run(&place, 2);
        // It pulls with no more than its strength, for no more than a tick.
        assert_near(d3_length(d3_sub(state_of(&place, bob).velocity, velocity)), 0,
                    rod.break_force * TICK_S / 10);
        lab_close(&place);
    }
}

static void welded_plates_that_meet_at_speed_do_not_pass_through_each_other(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        lab place = restless_lab(0);
        const double speed = random_between(&seed, 5, 100);
        const double ratio = random_between(&seed, 1, 30);
        orr_body_id plates[2][2];
        for (int side = 0; side < 2; side++) {
            const double x = side ? 2 : -2;
            for (int i = 0; i < 2; i++) {
                const orr_body_def def = moving(VEC(x, i - 0.5, 0), VEC(-x / 4 * speed, 0, 0));
                plates[side][i] = add_weighing(&place, def, box(0.02, 0.5, 0.5), side ? ratio : 1);
            }
            join(&place, joint_at(ORR_JOINT_FIXED, plates[side][0], plates[side][1], VEC(x, 0, 0)));
        }
        run(&place, 1 + (int)(4 / speed / TICK_S) + 3);
        for (int i = 0; i < 2; i++) {
            assert_true(state_of(&place, plates[0][i]).position.x <
                        state_of(&place, plates[1][i]).position.x);
        }
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(heap_of_ragdolls_holds_together_and_falls_asleep),
        cmocka_unit_test(car_sags_on_its_springs_runs_straight_at_speed_and_steers),
        cmocka_unit_test(wheel_on_a_ball_joint_with_a_cone_precesses_as_a_gyroscope),
        cmocka_unit_test(cantilever_of_welds_comes_to_rest_and_its_root_bears_its_moment),
        cmocka_unit_test(long_chain_of_hinges_swings_without_parting_or_gaining_energy),
        cmocka_unit_test(chain_of_bodies_locked_to_a_plane_does_the_same),
        cmocka_unit_test(welded_beam_with_a_heavy_end_gains_no_energy),
        cmocka_unit_test(wheel_that_is_locked_in_place_turns_on_its_hinge),
        cmocka_unit_test(whirling_pair_gains_no_energy_even_while_its_torn_joint_closes),
        cmocka_unit_test(rod_that_breaks_does_not_kick_its_load),
        cmocka_unit_test(welded_plates_that_meet_at_speed_do_not_pass_through_each_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
