// Bodies with locked axes, against the formulas for what freedom they have left.
#include "physics/event_lab.h"
#include "physics/force_lab.h"
#include "physics/planar_lab.h"

enum {
    FLAT = ORR_LOCK_Z | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y,
    NO_MOVING = ORR_LOCK_X | ORR_LOCK_Y | ORR_LOCK_Z,
    NO_TURNING = ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y | ORR_LOCK_ABOUT_Z,
};

static orr_body_def locked(orr_body_def def, uint32_t locks)
{
    def.locks = locks;
    return def;
}

static void assert_in_plane(const lab *place, orr_body_id body, double z)
{
    const orr_body_state state = state_of(place, body);
    assert_true(state.position.z == z && state.velocity.z == 0);
    assert_true(state.rotation.x == 0 && state.rotation.y == 0);
    assert_true(state.angular_velocity.x == 0 && state.angular_velocity.y == 0);
}

static void flat_pyramid_stands_and_no_blow_takes_a_bit_of_it_out_of_its_plane(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    orr_body_id boxes[55];
    int count = 0;
    for (int row = 0; row < 10; row++) {
        for (int i = 0; i < 10 - row; i++) {
            const orr_vec3 at = {1.05 * (i + row / 2.0), 0.25 + 0.5 * row, 0.25};
            boxes[count++] = add(&place, locked(dynamic_at(at), FLAT), box(0.5, 0.25, 0.4));
        }
    }
    run_until_asleep(&place, 200);
    assert_near(state_of(&place, boxes[54]).position.x, 1.05 * 4.5, 0.002);
    assert_near(state_of(&place, boxes[54]).position.y, 4.75, 0.01);

    add(&place, weighing(moving(VEC(-3, 3.5, 3), VEC(30, 0, -12)), 5000),
        with_surface(sphere(0.7), 0.5, 0.6));
    run(&place, 120);
    assert_true(state_of(&place, boxes[54]).position.y < 3);
    for (int i = 0; i < count; i++) {
        assert_in_plane(&place, boxes[i], 0.25);
    }
    lab_close(&place);
}

// A plank that lies aslant, with its moment about y.
static orr_body_id add_slanted_plank(lab *place, uint32_t locks, double *moment)
{
    orr_body_def def = locked(dynamic_at(D3_ZERO), locks);
    def.rotation = about(VEC(1, 0.3, 2), 0.7);
    const orr_body_id plank = add(place, def, box(1, 0.1, 0.3));
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place->system, plank, &mass));
    *moment = mass.inertia.m[1][1];
    return plank;
}

static void body_on_one_axis_answers_with_its_moment_about_that_axis(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    double moment = 0;
    const orr_body_id plank =
        add_slanted_plank(&place, NO_MOVING | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Z, &moment);
    assert_ok(orr_body_apply_central_impulse(place.system, plank, VEC(9, 9, 9), VEC(70, 50, -30)));
    assert_within_share(state_of(&place, plank).angular_velocity.y, 50 / moment, 1e-5);
    assert_ok(orr_body_set_sustained_force(place.system, plank, NULL, &VEC(-40, 100, 60)));
    run(&place, 60);
    const orr_body_state state = state_of(&place, plank);
    assert_within_share(state.angular_velocity.y, 150 / moment, 1e-4);
    assert_true(state.angular_velocity.x == 0 && state.angular_velocity.z == 0);
    assert_true(d3_is_zero(state.position) && d3_is_zero(state.velocity));
    lab_close(&place);
}

static void body_that_turns_about_two_axes_keeps_its_energy(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    double moment = 0;
    const orr_body_id plank = add_slanted_plank(&place, ORR_LOCK_ABOUT_Y, &moment);
    assert_ok(orr_body_set_state(place.system, plank, NULL, NULL, NULL, &VEC(3, 5, -2)));
    const double energy = totals_of(&place, &plank, 1).kinetic_energy;
    run(&place, 600);
    assert_within_share(totals_of(&place, &plank, 1).kinetic_energy, energy, 1e-3);
    assert_true(state_of(&place, plank).angular_velocity.y == 0);
    lab_close(&place);
}

// The normal is at 45 degrees to the rail, so the bead answers with twice its mass.
static void ball_that_strikes_a_bead_on_a_rail_meets_its_effective_mass(void **unused)
{
    (void)unused;
    for (int bounces = 0; bounces < 2; bounces++) {
        lab place = lab_in_space();
        const orr_shape_def ball = with_surface(sphere(0.5), 0, bounces);
        const orr_vec3 normal = d3_normalise(VEC(1, 1, 0));
        const orr_body_id bead =
            add(&place, locked(weighing(dynamic_at(D3_ZERO), 1), ORR_LOCK_Y | ORR_LOCK_Z), ball);
        add(&place, weighing(moving(d3_scale(normal, -1.001), d3_scale(normal, 0.6)), 1), ball);
        run(&place, 2);
        const double impulse = (1 + bounces) * 0.6 / (1 + 0.5);
        assert_within_share(state_of(&place, bead).velocity.x, impulse * normal.x, 0.01);
        assert_true(state_of(&place, bead).position.y == 0);
        lab_close(&place);
    }
}

static void beads_that_overlap_across_their_rails_are_not_shot_out(void **unused)
{
    (void)unused;
    for (int i = 0; i < 13; i++) {
        const double offset = 1e-7 * pow(3, i);
        lab place = lab_in_space();
        const uint32_t rail = ORR_LOCK_Y | ORR_LOCK_Z;
        const orr_body_id bead = add(&place, locked(dynamic_at(D3_ZERO), rail), sphere(0.05));
        add(&place, locked(dynamic_at(VEC(offset, 0.05, 0)), rail), sphere(0.05));
        run(&place, 30);
        // Overlaps are undone at up to 3 m/s, and no wedge is sharper than 10 degrees.
        assert_near(state_of(&place, bead).velocity.x, 0, 3 / sin(PI / 18));
        lab_close(&place);
    }
}

static void pinned_wheel_that_is_sunk_in_the_ground_is_not_spun_by_it(void **unused)
{
    (void)unused;
    for (int i = 0; i < 7; i++) {
        lab place = lab_on_earth();
        // The normal passes the centre of mass by a hair, which is all that the wheel could give
        // by.
        add_ground(&place, 0, 0);
        orr_body_def def = locked(dynamic_at(VEC(0, 0.45, 0)), NO_MOVING);
        def.centre_of_mass = VEC(1e-10 * pow(10, i), 0, 0);
        const orr_body_id wheel = add(&place, def, with_surface(sphere(0.5), 0, 0));
        run(&place, 30);
        assert_near(state_of(&place, wheel).angular_velocity.z, 0, 0.1);
        lab_close(&place);
    }
}

static void light_body_that_cannot_give_holds_up_a_heavy_one(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add(&place, locked(weighing(dynamic_at(D3_ZERO), 1), ORR_LOCK_Y | NO_TURNING), box(1, 0.5, 1));
    const orr_body_id load = add(&place, weighing(dynamic_at(VEC(0, 2, 0)), 1e4), sphere(0.5));
    run(&place, 120);
    assert_near(state_of(&place, load).position.y, 1, 0.002);
    lab_close(&place);
}

static void ball_that_cannot_turn_slides_down_a_slope_as_a_block_does(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add(&place, turned(static_at(D3_ZERO), -0.5), with_surface(plane(), 0.3, 0));
    const orr_body_id ball =
        add(&place, locked(dynamic_at(VEC(0.5 * sin(0.5), 0.5 * cos(0.5), 0)), NO_TURNING),
            with_surface(sphere(0.5), 0.3, 0));
    run(&place, 60);
    assert_within_share(d3_length(state_of(&place, ball).velocity),
                        GRAVITY * (sin(0.5) - 0.3 * cos(0.5)), 0.01);
    lab_close(&place);
}

static void flat_pendulum_keeps_its_period_and_its_plane(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id bob =
        add(&place, locked(moving(VEC(0, -2, 0), VEC(0.3, 0, 0)), FLAT), sphere(0.2));
    add_ball_joint(&place, bob, WORLD, VEC(0, 0, 0.7));
    const double period_s = 2 * PI * sqrt((4 + 0.4 * 0.2 * 0.2) / (GRAVITY * 2));
    run(&place, 150);
    assert_near(state_of(&place, bob).velocity.x, 0.3 * cos(2 * PI * 2.5 / period_s), 0.006);
    assert_in_plane(&place, bob, 0);
    lab_close(&place);
}

static void spring_off_the_centre_moves_a_locked_body_only_as_it_may(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id slider = add(
        &place, locked(weighing(dynamic_at(VEC(1, 0, 0)), 2), ORR_LOCK_Y | ORR_LOCK_Z | NO_TURNING),
        box(0.5, 0.2, 0.1));
    orr_force_def tie = spring(slider, WORLD, 8, 0, 0);
    tie.offset_a = VEC(0, 0.4, 0.3);
    add_force(&place, tie);
    run(&place, 120);
    assert_near(state_of(&place, slider).position.x, cos(2 * 2.0), 0.01);
    assert_true(state_of(&place, slider).rotation.z == 0);
    assert_in_plane(&place, slider, 0);
    lab_close(&place);
}

static void body_that_is_locked_in_the_air_sleeps_and_falls_when_freed(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id body = add(&place, moving(D3_ZERO, VEC(0, 3, 0)), box(0.5, 0.5, 0.5));
    assert_ok(orr_body_set_locks(place.system, body, NO_MOVING | NO_TURNING));
    const orr_body_id load =
        add(&place, dynamic_at(VEC(0.2, 2, 0)), with_surface(box(0.4, 0.4, 0.4), 0.5, 0.5));
    run_until_asleep(&place, 400);
    assert_true(d3_is_zero(state_of(&place, body).position));
    assert_near(state_of(&place, load).position.y, 0.9, 0.002);
    assert_ok(orr_body_set_locks(place.system, body, 0));
    run(&place, 60);
    assert_within_share(state_of(&place, body).velocity.y, -GRAVITY, 0.01);
    lab_close(&place);
}

static void heap_with_random_locks_keeps_them_and_gains_no_energy(void **unused)
{
    (void)unused;
    for (uint64_t run_seed = 1; run_seed <= 20; run_seed++) {
        uint64_t seed = run_seed;
        lab place = lab_on_earth();
        add_ground(&place, 0.5, 0.3);
        orr_body_id bodies[18];
        orr_body_def defs[18];
        orr_vec3 starts[18];
        for (int i = 0; i < 18; i++) {
            const orr_vec3 jitter = random_vector(&seed, 0.4);
            defs[i] = locked(dynamic_at(VEC(jitter.x, 1.5 + 2 * i, jitter.z)),
                             (uint32_t)random_between(&seed, 0, 64));
            defs[i].rotation = random_rotation(&seed);
            defs[i].angular_velocity = random_vector(&seed, 3);
            bodies[i] = add(&place, defs[i], with_surface(random_shape(&seed, 0.2, 0.5), 0.5, 0.5));
            starts[i] = state_of(&place, bodies[i]).position;
        }
        const double energy = total_energy(&place, bodies, 18, GRAVITY);
        run(&place, 240);
        assert_true(total_energy(&place, bodies, 18, GRAVITY) < energy);
        for (int i = 0; i < 18; i++) {
            const orr_body_state state = state_of(&place, bodies[i]);
            const orr_vec3 moved = d3_sub(state.position, starts[i]);
            const orr_vec3 spin = state.angular_velocity;
            const double parts[6] = {moved.x, moved.y, moved.z, spin.x, spin.y, spin.z};
            for (int axis = 0; axis < 6; axis++) {
                assert_near(defs[i].locks >> axis & 1 ? parts[axis] : 0, 0, 0);
            }
        }
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flat_pyramid_stands_and_no_blow_takes_a_bit_of_it_out_of_its_plane),
        cmocka_unit_test(body_on_one_axis_answers_with_its_moment_about_that_axis),
        cmocka_unit_test(body_that_turns_about_two_axes_keeps_its_energy),
        cmocka_unit_test(ball_that_strikes_a_bead_on_a_rail_meets_its_effective_mass),
        cmocka_unit_test(beads_that_overlap_across_their_rails_are_not_shot_out),
        cmocka_unit_test(pinned_wheel_that_is_sunk_in_the_ground_is_not_spun_by_it),
        cmocka_unit_test(light_body_that_cannot_give_holds_up_a_heavy_one),
        cmocka_unit_test(ball_that_cannot_turn_slides_down_a_slope_as_a_block_does),
        cmocka_unit_test(flat_pendulum_keeps_its_period_and_its_plane),
        cmocka_unit_test(spring_off_the_centre_moves_a_locked_body_only_as_it_may),
        cmocka_unit_test(body_that_is_locked_in_the_air_sleeps_and_falls_when_freed),
        cmocka_unit_test(heap_with_random_locks_keeps_them_and_gains_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
