// Slender bodies, whose long axis turns a thousand times more easily than the others.
#include "physics/lab.h"

static double energy_of(const lab *place, const orr_body_id *bodies, size_t count)
{
    const totals sum = totals_of(place, bodies, count);
    return sum.kinetic_energy + GRAVITY * sum.weight_height;
}

static void ropes_of_thin_links_gain_no_energy(void **unused)
{
    (void)unused;
    const struct {
        int links;
        double length, radius;
    } ropes[] = {{2, 1, 0.01}, {10, 0.5, 0.01}, {20, 0.1, 0.01}, {50, 0.5, 0.05}};
    for (size_t i = 0; i < sizeof ropes / sizeof *ropes; i++) {
        lab place = lab_on_earth();
        orr_body_id links[50];
        const double length = ropes[i].length;
        for (int link = 0; link < ropes[i].links; link++) {
            const double x = (link + 0.5) * length;
            orr_body_def def = moving(VEC(x, 0, 0), VEC(0, 0, 0.1 * x));
            def.rotation = about(VEC(0, 0, 1), PI / 2);
            def.mass = 1;
            links[link] = add(&place, def, capsule(ropes[i].radius, length / 2 - ropes[i].radius));
            add_ball_joint(&place, links[link], link ? links[link - 1] : (orr_body_id){0},
                           VEC(link * length, 0, 0));
        }
        const size_t count = (size_t)ropes[i].links;
        const double start = energy_of(&place, links, count);
        const double fall = GRAVITY * ropes[i].links * ropes[i].links * length / 2;
        for (int tick = 0; tick < 1500; tick++) {
            run(&place, 1);
            assert_true(energy_of(&place, links, count) < start + 0.01 * fall);
        }
        lab_close(&place);
    }
}

static void thin_bodies_on_long_side_arms_gain_no_energy(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id rods[2] = {add(&place, dynamic_at(VEC(0.5, 0, 0)), capsule(0.005, 0.3)),
                                 add(&place, dynamic_at(VEC(1.5, 0, 0.01)), capsule(0.005, 0.3))};
    add_ball_joint(&place, rods[0], (orr_body_id){0}, D3_ZERO);
    add_ball_joint(&place, rods[1], rods[0], VEC(1, 0, 0));
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, rods[0], &mass));
    for (int tick = 0; tick < 600; tick++) {
        run(&place, 1);
        assert_true(energy_of(&place, rods, 2) < 0.05 * mass.mass * GRAVITY * 2);
    }
    lab_close(&place);
}

static void thrown_stick_gains_no_energy_and_comes_to_rest(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < 200; trial++) {
        uint64_t seed = trial;
        const double e = trial % 2 ? 0.5 : 0;
        lab place = lab_on_earth();
        add_ground(&place, 0.6, e);
        orr_body_def def = moving(VEC(0, 2, 0), random_vector(&seed, 3));
        def.rotation = random_rotation(&seed);
        def.angular_velocity = random_vector(&seed, 10);
        const orr_body_id stick = add(&place, def, with_surface(box(0.02, 1, 0.02), 0.6, e));
        const double start = energy_of(&place, &stick, 1);
        for (int tick = 0; tick < 200; tick++) {
            run(&place, 1);
            assert_near(energy_of(&place, &stick, 1), 0, 1.02 * start);
        }
        run_until_asleep(&place, 1200);
        lab_close(&place);
    }
}

static void slender_body_that_spins_does_not_work_its_way_through_a_wall(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < 3000; trial++) {
        uint64_t seed = trial;
        lab place = lab_in_space();
        add(&place, static_at(D3_ZERO), box(0.01, 30, 30));
        orr_body_def def = moving(VEC(-5, 0, 0), VEC(random_between(&seed, 20, 100), 0, 0));
        def.rotation = random_rotation(&seed);
        def.angular_velocity = random_vector(&seed, 40);
        const orr_vec3 scale = random_vector(&seed, 1.2);
        const orr_shape_kind kinds[] = {ORR_SHAPE_BOX, ORR_SHAPE_CAPSULE, ORR_SHAPE_ELLIPSOID};
        orr_shape_def shape = orr_default_shape(kinds[trial % 3]);
        shape.half_extents = shape.radii =
            d3_scale(VEC(exp(scale.x), exp(scale.y), exp(scale.z)), 0.12);
        shape.radius = shape.radii.x;
        shape.half_height = shape.radii.y;
        shape.restitution = (double)(trial % 2);
        const orr_body_id shot = add(&place, def, shape);
        run(&place, 25);
        assert_true(state_of(&place, shot).position.x < 0);
        lab_close(&place);
    }
}

static void free_box_keeps_its_momentum_at_a_fast_tumble(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.angular_velocity = VEC(30, 50, 20);
    const orr_body_id brick = add(&place, def, box(0.1, 0.3, 0.5));
    const orr_vec3 start = totals_of(&place, &brick, 1).angular_momentum;
    run(&place, 3600);
    assert_near(d3_length(d3_sub(totals_of(&place, &brick, 1).angular_momentum, start)), 0,
                0.01 * d3_length(start));
    lab_close(&place);
}

static void needle_that_swings_from_a_distant_joint_gains_no_energy(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int i = 0; i < 20; i++) {
        lab place = lab_on_earth();
        orr_body_def def = dynamic_at(D3_ZERO);
        def.rotation = random_rotation(&seed);
        def.mass = 1;
        const orr_body_id needle = add(&place, def, box(0.3, 0.002, 0.002));
        add_ball_joint(&place, needle, (orr_body_id){0}, random_vector(&seed, 10));
        for (int tick = 0; tick < 60; tick++) {
            run(&place, 1);
            assert_true(energy_of(&place, &needle, 1) < 1);
        }
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ropes_of_thin_links_gain_no_energy),
        cmocka_unit_test(thin_bodies_on_long_side_arms_gain_no_energy),
        cmocka_unit_test(needle_that_swings_from_a_distant_joint_gains_no_energy),
        cmocka_unit_test(thrown_stick_gains_no_energy_and_comes_to_rest),
        cmocka_unit_test(slender_body_that_spins_does_not_work_its_way_through_a_wall),
        cmocka_unit_test(free_box_keeps_its_momentum_at_a_fast_tumble),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
