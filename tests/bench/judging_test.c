// The benchmark judges every engine, so its scenes and formulas are checked on their own.
#include "support/test.h"

#include "bench/mechanics.h"
#include "bench/scenes.h"

static const double pi = 3.14159265358979323846;

static void assert_at(bench_vec3 actual, bench_vec3 expected)
{
    assert_near(bench_distance(actual, expected), 0, 1e-12);
}

static void pyramid_has_820_cubes_of_a_tonne(void **state)
{
    (void)state;
    bench_scene scene = bench_pyramid(40);
    assert_int_equal(scene.body_count, 820);
    assert_at(scene.bodies[0].position, (bench_vec3){-19.5, 0.5, 0});
    assert_at(scene.bodies[819].position, (bench_vec3){0, 39.5, 0});
    assert_near(scene.bodies[819].mass, 1000, 1e-9);
    bench_scene_free(&scene);
}

static void pile_has_4000_bodies_of_three_shapes_within_walls_at_17_m(void **state)
{
    (void)state;
    bench_scene scene = bench_pile(20);
    assert_int_equal(scene.body_count, 4000);
    assert_int_equal(scene.bodies[3997].shape, BENCH_BOX);
    assert_int_equal(scene.bodies[3998].shape, BENCH_CAPSULE);
    assert_int_equal(scene.bodies[3999].shape, BENCH_SPHERE);
    assert_at(scene.bodies[1].position, (bench_vec3){-14.25, 1, -12.75});
    assert_at(scene.bodies[3999].position, (bench_vec3){14.5, 14.5, 14.5});
    assert_int_equal(scene.static_count, 5);
    assert_near(scene.statics[4].position.z - scene.statics[4].half_extents.z, 17, 1e-12);
    bench_scene_free(&scene);
}

static void each_chain_hangs_from_the_world_by_its_first_link(void **state)
{
    (void)state;
    bench_scene scene = bench_chains(100);
    assert_int_equal(scene.joint_count, 3000);
    assert_true(scene.joints[30].b == BENCH_THE_WORLD);
    assert_at(scene.joints[30].anchor, (bench_vec3){0, 20, -48.5});
    assert_int_equal(scene.joints[31].a, 31);
    assert_int_equal(scene.joints[31].b, 30);
    assert_at(scene.joints[31].anchor, (bench_vec3){0.5, 20, -48.5});
    bench_scene_free(&scene);
}

static void a_quarter_turn_about_z_carries_x_to_y(void **state)
{
    (void)state;
    const bench_body body = {.position = {1, 2, 3}};
    const bench_state now = {.position = {10, 0, 0}, .rotation = {0, 0, sqrt(0.5), sqrt(0.5)}};
    assert_at(bench_carried_point(&body, &now, (bench_vec3){2, 2, 3}), (bench_vec3){10, 1, 0});
}

static void a_spinning_box_has_the_energy_of_the_axis_that_it_turns_about(void **state)
{
    (void)state;
    const bench_body box = {.shape = BENCH_BOX, .half_extents = {1, 2, 3}, .mass = 12};
    // A third of a turn about (1, 1, 1) lays the box's x along the world's y.
    const bench_state now = {
        .rotation = {0.5, 0.5, 0.5, 0.5}, .velocity = {3, 0, 4}, .angular_velocity = {0, 2, 0}};
    const double inertia = 12.0 * (4 * 4 + 6 * 6) / 12;
    assert_near(bench_kinetic_energy(&box, &now), 12 * 25 / 2.0 + inertia * 4 / 2, 1e-9);
}

static void a_capsule_has_the_volume_and_energy_of_its_slices(void **state)
{
    (void)state;
    const double r = 0.3, h = 0.4;
    const int slices = 20000;
    const double thickness = 2 * (r + h) / slices;
    double volume = 0, along = 0, across = 0; // At a density of 1.
    for (int i = 0; i < slices; i++) {
        const double y = (i + 0.5) * thickness - (r + h), into_cap = fmax(fabs(y) - h, 0);
        const double radius_squared = r * r - into_cap * into_cap;
        const double disc = pi * radius_squared * thickness;
        volume += disc;
        along += disc * radius_squared / 2;
        across += disc * (radius_squared / 4 + y * y);
    }
    const bench_body body = {.shape = BENCH_CAPSULE, .radius = r, .half_height = h, .mass = volume};
    const bench_state now = {.rotation = {0, 0, 0, 1}, .angular_velocity = {1, 2, 0}};
    assert_near(bench_volume(&body), volume, 1e-7);
    assert_near(bench_kinetic_energy(&body, &now), (across + 4 * along) / 2, 1e-7);
}

static void a_rolling_disc_has_half_as_much_energy_again_as_a_sliding_one(void **state)
{
    (void)state;
    const bench_body disc = {.shape = BENCH_SPHERE, .radius = 0.5, .mass = 4};
    const bench_state rolling = {
        .position = {0, 2, 0}, .velocity = {3, 0, 0}, .angular_velocity = {0, 0, -6}};
    assert_near(bench_flat_energy(&disc, &rolling, 10), 1.5 * 4 * 9 / 2 + 4 * 10 * 2, 1e-12);
}

static void the_pit_has_its_faces_on_the_diagonals_and_its_blocks_clear_of_them(void **state)
{
    (void)state;
    bench_scene scene = bench_blocks(7);
    assert_int_equal(scene.body_count, 20);
    for (size_t i = 0; i < 2; i++) {
        const bench_body *slab = &scene.statics[i];
        assert_near((fabs(slab->position.x) - slab->position.y) / sqrt(2), slab->half_extents.y,
                    1e-12);
        assert_near(slab->angle, copysign(pi / 4, slab->position.x), 1e-12);
    }
    for (size_t i = 0; i < scene.body_count; i++) {
        const bench_body *block = &scene.bodies[i];
        assert_true((block->position.y - fabs(block->position.x)) / sqrt(2) >
                    hypot(block->half_extents.x, block->half_extents.y));
    }
    bench_scene_free(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pyramid_has_820_cubes_of_a_tonne),
        cmocka_unit_test(pile_has_4000_bodies_of_three_shapes_within_walls_at_17_m),
        cmocka_unit_test(each_chain_hangs_from_the_world_by_its_first_link),
        cmocka_unit_test(a_quarter_turn_about_z_carries_x_to_y),
        cmocka_unit_test(a_spinning_box_has_the_energy_of_the_axis_that_it_turns_about),
        cmocka_unit_test(a_capsule_has_the_volume_and_energy_of_its_slices),
        cmocka_unit_test(a_rolling_disc_has_half_as_much_energy_again_as_a_sliding_one),
        cmocka_unit_test(the_pit_has_its_faces_on_the_diagonals_and_its_blocks_clear_of_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
