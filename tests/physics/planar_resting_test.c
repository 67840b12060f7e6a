// Resting contacts, friction and joints in a planar system, against the textbook's formulas.
#include <stdlib.h>

#include "physics/planar_lab.h"

static double distance_down_a_slope(orr_shape_def shape, double slope)
{
    orr_system_def def = planar_def(0);
    def.gravity = XY(GRAVITY * sin(slope), -GRAVITY * cos(slope));
    lab place = lab_from(def);
    orr_shape_def ground = plane();
    ground.friction = shape.friction;
    ground.static_friction = shape.static_friction;
    add(&place, static_at(XY(0, 0)), ground);
    const orr_body_id body = add(&place, dynamic_at(XY(0, 0.25)), shape);
    run(&place, 120);
    const double distance = state_of(&place, body).position.x;
    lab_close(&place);
    return distance;
}

static void block_on_a_slope_holds_by_static_friction_and_slides_by_dynamic(void **unused)
{
    (void)unused;
    orr_shape_def shape = with_surface(block(0.5, 0.25), 0.25, 0);
    shape.static_friction = 0.5;
    assert_near(distance_down_a_slope(shape, atan(0.4999)), 0, 1e-9);
    const double slope = atan(0.5001);
    assert_near(distance_down_a_slope(shape, slope), 2 * GRAVITY * (sin(slope) - 0.25 * cos(slope)),
                1e-8);
}

static void disc_rolls_down_a_slope_at_two_thirds(void **unused)
{
    (void)unused;
    assert_near(distance_down_a_slope(with_surface(circle(0.25), 0.5, 0), 0.4),
                2 * GRAVITY * sin(0.4) * 2 / 3, 1e-8);
}

static void sliding_block_stops_where_its_energy_runs_out(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    add_ground(&place, 0.25, 0);
    const orr_body_id body =
        add(&place, moving(XY(0, 0.25), XY(3, 0)), with_surface(block(0.5, 0.25), 0.25, 0));
    run(&place, 120);
    assert_near(state_of(&place, body).position.x, 9 / (2 * 0.25 * GRAVITY), 1e-8);
    lab_close(&place);
}

static void skidding_disc_rolls_on_at_two_thirds_until_rolling_friction_stops_it(void **unused)
{
    (void)unused;
    for (int resists = 0; resists < 2; resists++) {
        orr_system_def def = planar_def(GRAVITY);
        def.sleep = true;
        lab place = lab_from(def);
        orr_shape_def ground = with_surface(plane(), 0.5, 0);
        orr_shape_def disc = with_surface(circle(0.25), 0.5, 0);
        ground.rolling_friction = disc.rolling_friction = resists / 16.0;
        add(&place, static_at(XY(0, 0)), ground);
        orr_body_def start = moving(XY(0, 0.25), XY(3, 0));
        start.angular_velocity.z = resists * -12;
        const orr_body_id body = add(&place, start, disc);
        if (resists) {
            run_until_asleep(&place, 600);
            assert_near(state_of(&place, body).position.x, 9 / (2 * GRAVITY / 16 * 2 / 3), 1e-7);
        } else {
            run(&place, 60);
            assert_near(state_of(&place, body).velocity.x, 2, 1e-9);
        }
        lab_close(&place);
    }
}

// By the mean of Gauss, for any amplitude.
static double pendulum_period(double length, double amplitude)
{
    double a = 1;
    double b = cos(amplitude / 2);
    for (int i = 0; i < 8; i++) {
        const double mean = (a + b) / 2;
        b = sqrt(a * b);
        a = mean;
    }
    return 2 * PI * sqrt(length / GRAVITY) / a;
}

// From the times at which it passes x = 0, over ten swings.
static double measured_period(lab *place, orr_body_id body)
{
    double times[21] = {0};
    int count = 0;
    for (int tick = 1; tick < 6000 && count < 21; tick++) {
        const double before = state_of(place, body).position.x;
        run(place, 1);
        const double after = state_of(place, body).position.x;
        if (before * after < 0) {
            times[count++] = (tick - after / (after - before)) * TICK_S;
        }
    }
    return (times[20] - times[0]) / 10;
}

static void disc_in_a_bowl_and_bob_on_a_rod_have_the_period_of_a_pendulum(void **unused)
{
    (void)unused;
    const double amplitudes[] = {0.05, 0.5, 1.4};
    for (int trial = 0; trial < 9; trial++) {
        const double amplitude = amplitudes[trial % 3];
        const bool rolls = trial / 3 == 2 && amplitude < 1;
        lab place = planar_lab(GRAVITY);
        const orr_body_id disc =
            add(&place, dynamic_at(XY(0.8 * sin(amplitude), -0.8 * cos(amplitude))),
                with_surface(circle(0.2), rolls, 0));
        if (trial < 3) {
            tie_to_world(&place, ORR_JOINT_ROD, disc, XY(0, 0), ORR_AUTO, 0);
        } else {
            add_bowl(&place, 1, rolls, 0);
        }
        const double energy = total_energy(&place, &disc, 1, GRAVITY);
        assert_within_share(measured_period(&place, disc),
                            pendulum_period(rolls ? 1.2 : 0.8, amplitude), 1e-4);
        assert_within_share(total_energy(&place, &disc, 1, GRAVITY), energy, 1e-6);
        lab_close(&place);
    }
}

static void double_pendulum_and_chain_keep_their_energy_and_their_pins(void **unused)
{
    (void)unused;
    for (int count = 2; count <= 10; count += 8) {
        lab place = planar_lab(GRAVITY);
        orr_body_id links[10];
        const double half = 1.0 / count;
        for (int i = 0; i < count; i++) {
            orr_shape_def bar = with_surface(block(half / 2, 0.001), 0, 1);
            links[i] = add(&place, weighing(dynamic_at(XY((2 * i + 1) * half, 0)), half), bar);
            add_ball_joint(&place, links[i], i ? links[i - 1] : (orr_body_id){0},
                           XY(2 * i * half, 0));
        }
        run(&place, count == 2 ? 3600 : 120);
        assert_near(total_energy(&place, links, (size_t)count, GRAVITY) / GRAVITY, 0,
                    count == 2 ? 1e-4 : 2e-2);
        assert_near(d3_length(state_of(&place, links[0]).position), half, 1e-5);
        lab_close(&place);
    }
}

static void disc_leaves_a_dome_at_two_thirds_of_its_height(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    add(&place, static_at(XY(0, 0)), with_surface(circle(0.9), 0, 0));
    const orr_body_id disc =
        add(&place, dynamic_at(XY(sin(0.01), cos(0.01))), with_surface(circle(0.1), 0, 0));
    run(&place, 180);
    const double height = 2 * cos(0.01) / 3;
    assert_within_share(state_of(&place, disc).velocity.x, sqrt(GRAVITY * height) * height, 1e-3);
    lab_close(&place);
}

static void disc_runs_from_a_floor_up_a_ramp_and_back_with_all_its_energy(void **unused)
{
    (void)unused;
    static const orr_edge ramp[] = {{.to = {0, 0}},  {.to = {1, 1}, .radii = {1, 1}},
                                    {.to = {1, 3}},  {.to = {2, 3}},
                                    {.to = {2, -1}}, {.to = {-20, -1}},
                                    {.to = {-20, 0}}};
    lab place = planar_lab(GRAVITY);
    add(&place, static_at(XY(0, 0)), with_surface(outline((orr_vec2){-20, 0}, ramp, 7), 0, 0));
    const orr_body_id disc =
        add(&place, moving(XY(-1.03, 0.1), XY(6, 0)), with_surface(circle(0.1), 0, 0));
    run(&place, 150);
    assert_near(state_of(&place, disc).velocity.x, -6, 1e-4);
    lab_close(&place);
}

static void block_slides_over_the_seams_of_a_floor(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    for (int i = 0; i < 10; i++) {
        add(&place, static_at(XY(i, -0.5)), with_surface(block(0.5, 0.5), 0, 0));
    }
    const orr_body_id body =
        add(&place, moving(XY(0, 0.25), XY(3, 0)), with_surface(block(0.3, 0.25), 0, 0));
    run(&place, 150);
    assert_near(state_of(&place, body).position.x, 7.5, 1e-6);
    lab_close(&place);
}

static void block_dragged_into_a_wall_for_a_minute_does_not_pass(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 4; trial++) {
        lab place = planar_lab(GRAVITY);
        add_ground(&place, 0.3, 0.5);
        add(&place, static_at(XY(2.005, 0)), with_surface(block(0.005, 50), 0.3, 0.5));
        const orr_body_id body =
            add(&place, weighing(turned(dynamic_at(XY(0, 0.8)), 0.3 * trial), 1),
                with_surface(block(0.5, 0.5), 0.3, 0.5));
        orr_force_def spring = orr_default_force(ORR_FORCE_SPRING);
        spring.a = body;
        spring.offset_a = XY(0.4, 0.3);
        spring.anchor = XY(10, 1);
        spring.stiffness = 200;
        spring.rest_length = 0;
        assert_ok(trial % 2 ? orr_force_enter(place.system, &spring, NULL)
                            : orr_body_set_sustained_force(place.system, body,
                                                           &XY(trial ? 1e5 : 50, 0), NULL));
        for (int tick = 0; tick < 3600; tick++) {
            run(&place, 1);
            assert_true(state_of(&place, body).position.x < 1.501);
        }
        assert_true(state_of(&place, body).position.x > 1.25);
        lab_close(&place);
    }
}

static void tower_bears_a_million_times_its_weight_without_sinking(void **unused)
{
    (void)unused;
    lab place = planar_lab(GRAVITY);
    add_ground(&place, 0.6, 0);
    orr_body_id top = {0};
    for (int i = 0; i < 20; i++) {
        top = add(&place, weighing(dynamic_at(XY(0, 0.5 + i)), i == 19 ? 1e6 : 1), block(0.5, 0.5));
    }
    assert_int_equal(run_counting(&place, 300, ORR_COUNT_FAILED_SOLVES), 0);
    assert_near(state_of(&place, top).position.y, 19.5, 1e-6);
    lab_close(&place);
}

// ORRERY_PILE_SEEDS asks for more.
static void blocks_dropped_into_a_pit_come_to_rest_without_overlap(void **unused)
{
    (void)unused;
    const char *asked = getenv("ORRERY_PILE_SEEDS");
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : 10); seed++) {
        lab place = planar_lab(GRAVITY);
        orr_body_id blocks[PILE_BLOCKS];
        add_pile(&place, seed, PI / 4, 0.6, 0.6, blocks);
        run(&place, 480);
        const double energy = total_energy(&place, blocks, PILE_BLOCKS, GRAVITY);
        run(&place, 60);
        assert_within_share(total_energy(&place, blocks, PILE_BLOCKS, GRAVITY), energy, 1e-9);
        assert_near(totals_of(&place, blocks, PILE_BLOCKS).kinetic_energy / energy, 0, 1e-12);
        assert_near(deepest_overlap(&place), 0, 2e-4);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(block_on_a_slope_holds_by_static_friction_and_slides_by_dynamic),
        cmocka_unit_test(disc_rolls_down_a_slope_at_two_thirds),
        cmocka_unit_test(sliding_block_stops_where_its_energy_runs_out),
        cmocka_unit_test(skidding_disc_rolls_on_at_two_thirds_until_rolling_friction_stops_it),
        cmocka_unit_test(disc_in_a_bowl_and_bob_on_a_rod_have_the_period_of_a_pendulum),
        cmocka_unit_test(double_pendulum_and_chain_keep_their_energy_and_their_pins),
        cmocka_unit_test(disc_leaves_a_dome_at_two_thirds_of_its_height),
        cmocka_unit_test(disc_runs_from_a_floor_up_a_ramp_and_back_with_all_its_energy),
        cmocka_unit_test(block_slides_over_the_seams_of_a_floor),
        cmocka_unit_test(block_dragged_into_a_wall_for_a_minute_does_not_pass),
        cmocka_unit_test(tower_bears_a_million_times_its_weight_without_sinking),
        cmocka_unit_test(blocks_dropped_into_a_pit_come_to_rest_without_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
