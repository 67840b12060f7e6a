// Heavy bodies on light ones: they stand, slide, tip and keep momentum as if the masses were alike.
#include "physics/lab.h"

#define MOST_SAG_M 0.02

static lab lab_without_sleep(orr_vec3 gravity)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.gravity = gravity;
    def.sleep = false;
    return lab_from(def);
}

static orr_body_id add_with_mass(lab *place, orr_body_def def, orr_shape_def shape, double mass)
{
    def.mass = mass;
    return add(place, def, with_surface(shape, 0.6, 0));
}

static orr_body_id add_cube(lab *place, orr_vec3 position, double mass)
{
    return add_with_mass(place, dynamic_at(position), box(0.5, 0.5, 0.5), mass);
}

static void expect_at_rest(const lab *place, orr_body_id body, orr_vec3 position, double tolerance)
{
    const orr_body_state state = state_of(place, body);
    assert_near(d3_length(d3_sub(state.position, position)), 0, tolerance);
    assert_near(d3_length(state.velocity), 0, 0.01);
}

static void a_cube_stands_on_one_that_is_thousands_of_times_lighter(void **unused)
{
    (void)unused;
    static const double ratios[] = {26, 300, 5000};
    for (size_t i = 0; i < sizeof ratios / sizeof *ratios; i++) {
        lab place = lab_without_sleep(VEC(0, -GRAVITY, 0));
        add_ground(&place, 0.6, 0);
        add_cube(&place, VEC(0, 0.5, 0), 1);
        const orr_body_id heavy = add_cube(&place, VEC(0.2, 1.5, -0.1), ratios[i]);
        run(&place, 120);
        expect_at_rest(&place, heavy, VEC(0.2, 1.5, -0.1), MOST_SAG_M);
        lab_close(&place);
    }
}

static void the_load_goes_down_a_column_and_over_four_legs(void **unused)
{
    (void)unused;
    lab place = lab_without_sleep(VEC(0, -GRAVITY, 0));
    add_ground(&place, 0.6, 0);
    for (int level = 0; level < 3; level++) {
        add_cube(&place, VEC(0, 0.5 + level, 0), 1);
    }
    const orr_body_id top = add_cube(&place, VEC(0, 3.5, 0), 1000);
    for (int leg = 0; leg < 4; leg++) {
        add_with_mass(&place, dynamic_at(VEC(leg & 1 ? 9 : 11, 0.25, leg & 2 ? -1 : 1)),
                      leg ? box(0.25, 0.25, 0.25) : sphere(0.25), 2);
    }
    const orr_body_id slab =
        add_with_mass(&place, dynamic_at(VEC(10, 0.75, 0)), box(1.5, 0.25, 1.5), 4000);
    run(&place, 240);
    expect_at_rest(&place, top, VEC(0, 3.5, 0), MOST_SAG_M);
    expect_at_rest(&place, slab, VEC(10, 0.75, 0), MOST_SAG_M);
    lab_close(&place);
}

static void a_light_cube_stops_a_heavy_one_that_is_dropped_on_it(void **unused)
{
    (void)unused;
    lab place = lab_without_sleep(VEC(0, -GRAVITY, 0));
    add_ground(&place, 0.6, 0);
    const orr_body_id light = add_cube(&place, VEC(0, 0.5, 0), 1);
    const orr_body_id heavy = add_cube(&place, VEC(0, 2.5, 0), 1000);
    run(&place, 240);
    assert_near(state_of(&place, heavy).position.y, 1.5, MOST_SAG_M);
    // The blow shifts them a little sideways.
    expect_at_rest(&place, heavy, VEC(0, 1.5, 0), 0.15);
    expect_at_rest(&place, light, VEC(0, 0.5, 0), 0.15);
    lab_close(&place);
}

// Gravity is tilted instead of the ground. The plate is flat, so that it slides and does not roll.
static double slide_on_light_plate(double slope)
{
    lab place = lab_without_sleep(VEC(GRAVITY * sin(slope), -GRAVITY * cos(slope), 0));
    add_ground(&place, 0.3, 0);
    orr_body_def plate = dynamic_at(VEC(0, 0.25, 0));
    plate.mass = 1;
    add(&place, plate, with_surface(box(2, 0.25, 2), 0.3, 0));
    const orr_body_id heavy =
        add_with_mass(&place, dynamic_at(VEC(0, 0.75, 0)), box(1, 0.25, 1), 1000);
    run(&place, 120);
    const double speed = state_of(&place, heavy).velocity.x;
    lab_close(&place);
    return speed;
}

static void friction_under_the_light_body_bears_the_whole_load(void **unused)
{
    (void)unused;
    assert_near(slide_on_light_plate(0.2), 0, 0.01);
    const double slope = 0.36;
    assert_within_share(slide_on_light_plate(slope), 2 * GRAVITY * (sin(slope) - 0.3 * cos(slope)),
                        0.1);
}

static void a_light_body_between_two_heavy_ones_passes_on_momentum_and_adds_no_energy(void **unused)
{
    (void)unused;
    lab place = lab_without_sleep(VEC(0, 0, 0));
    const orr_body_id bodies[] = {
        add_with_mass(&place, moving(VEC(-1.2, 0, 0), VEC(1, 0, 0)), box(0.5, 0.5, 0.5), 1000),
        add_cube(&place, VEC(0, 0, 0), 1), add_cube(&place, VEC(1, 0, 0), 1000)};
    const totals before = totals_of(&place, bodies, 3);
    run(&place, 90);
    const totals after = totals_of(&place, bodies, 3);
    assert_within_share(after.momentum.x, before.momentum.x, 1e-3);
    assert_true(after.kinetic_energy < 0.6 * before.kinetic_energy);
    assert_true(state_of(&place, bodies[2]).position.x - state_of(&place, bodies[0]).position.x >
                2 - MOST_SAG_M);
    lab_close(&place);
}

static void heaps_of_any_masses_stay_above_ground_and_gain_no_energy(void **unused)
{
    (void)unused;
    enum {
        COUNT = 12
    };
    for (uint64_t trial = 1; trial <= 3; trial++) {
        uint64_t seed = trial;
        lab place = lab_without_sleep(VEC(0, -GRAVITY, 0));
        add_ground(&place, 0.6, 0);
        orr_body_id bodies[COUNT];
        for (int i = 0; i < COUNT; i++) {
            orr_body_def def =
                dynamic_at(d3_add(random_vector(&seed, 0.2), VEC(0, 1 + 1.6 * i, 0)));
            def.rotation = random_rotation(&seed);
            bodies[i] = add_with_mass(&place, def, random_shape(&seed, 0.25, 0.35),
                                      pow(10, random_between(&seed, 0, 3)));
        }
        const totals start = totals_of(&place, bodies, COUNT);
        for (int tick = 0; tick < 180; tick++) {
            run(&place, 1);
            const totals now = totals_of(&place, bodies, COUNT);
            assert_true(now.kinetic_energy + GRAVITY * now.weight_height <
                        1.001 * GRAVITY * start.weight_height);
        }
        for (int i = 0; i < COUNT; i++) {
            assert_true(state_of(&place, bodies[i]).position.y > 0.15);
        }
        lab_close(&place);
    }
}

static uint64_t hash_after_saving(orr_simd simd, bool restores)
{
    lab place = lab_without_sleep(VEC(0, -GRAVITY, 0));
    orr_workspace_def def = orr_default_workspace();
    def.simd = simd;
    orr_workspace_destroy(place.workspace);
    assert_ok(orr_workspace_create(&def, &place.workspace, NULL));
    add_ground(&place, 0.6, 0);
    uint64_t seed = 7;
    for (int i = 0; i < 27; i++) {
        const orr_vec3 cell = VEC(i % 3, 0.5 + (int)(i / 9), (int)(i / 3) % 3);
        add_cube(&place, d3_add(d3_scale(cell, 1.02), random_vector(&seed, 0.005)),
                 i < 18 ? 1 : 200);
    }
    run(&place, 15);
    if (restores) {
        static uint8_t bytes[1 << 20];
        size_t size = 0;
        assert_ok(orr_system_save(place.system, bytes, sizeof bytes, &size));
        orr_system_destroy(place.system);
        assert_ok(orr_system_restore(bytes, size, NULL, &place.system, NULL));
    }
    run(&place, 15);
    const uint64_t hash = orr_system_hash(place.system);
    lab_close(&place);
    return hash;
}

static void burdens_depend_on_no_lane_and_on_nothing_that_a_save_leaves_out(void **unused)
{
    (void)unused;
    assert_int_equal(hash_after_saving(ORR_SIMD_SCALAR, false),
                     hash_after_saving(ORR_SIMD_AUTO, true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cube_stands_on_one_that_is_thousands_of_times_lighter),
        cmocka_unit_test(the_load_goes_down_a_column_and_over_four_legs),
        cmocka_unit_test(a_light_cube_stops_a_heavy_one_that_is_dropped_on_it),
        cmocka_unit_test(friction_under_the_light_body_bears_the_whole_load),
        cmocka_unit_test(a_light_body_between_two_heavy_ones_passes_on_momentum_and_adds_no_energy),
        cmocka_unit_test(heaps_of_any_masses_stay_above_ground_and_gain_no_energy),
        cmocka_unit_test(burdens_depend_on_no_lane_and_on_nothing_that_a_save_leaves_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
