// Materials, rolling and spinning friction, and changing a body's shapes.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "physics/lab.h"

static orr_shape_def made_of(orr_shape_def shape, const char *name)
{
    shape.material = name;
    return shape;
}

static orr_material_def between(lab *place, const char *name, const char *with)
{
    orr_material_def def = orr_default_material(name);
    def.with = with;
    assert_ok(orr_material_get(place->system, &def));
    return def;
}

static void library_has_the_rows_of_its_table(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    FILE *table = fopen(ORRERY_MATERIALS_TABLE, "r");
    assert_non_null(table);
    size_t rows = 0;
    for (char line[256]; fgets(line, sizeof line, table);) {
        // The table's own fallback is not ours.
        if (line[0] == '#' || line[0] == '-') {
            continue;
        }
        const char *name = strtok(line, " ");
        const char *with = strtok(NULL, " ");
        const orr_material_def found =
            with[0] == '-' ? between(&place, name, NULL) : between(&place, with, name);
        assert_near(found.static_friction, strtod(strtok(NULL, " "), NULL), 0);
        assert_near(found.friction, strtod(strtok(NULL, " "), NULL), 0);
        assert_near(found.restitution, strtod(strtok(NULL, " "), NULL), 0);
        assert_int_equal(found.friction_combine == ORR_COMBINE_MAXIMUM,
                         strcmp(strtok(NULL, " "), "maximum") == 0);
        rows++;
    }
    assert_int_equal(fclose(table), 0);
    // Beside those rows there are the default, and wet rubber, which the table has only in a pair.
    orr_material_def listed = orr_default_material(NULL);
    assert_true(orr_system_material(place.system, rows + 1, &listed));
    assert_false(orr_system_material(place.system, rows + 2, &listed));
    assert_near(between(&place, "wet-rubber", NULL).friction, 0.6, 0);
    lab_close(&place);
}

static void first_way_to_combine_that_either_side_asks_for_wins(void **unused)
{
    (void)unused;
    const double results[] = {0, 0.5, 0.2, 0.8, 0.16, 0.5};
    lab place = lab_on_earth();
    for (int trial = 0; trial < 25; trial++) {
        const orr_combine ways[2] = {(orr_combine)(1 + trial % 5), (orr_combine)(1 + trial / 5)};
        for (int side = 0; side < 2; side++) {
            orr_material_def def = orr_default_material(side ? "b" : "a");
            def.friction = def.restitution = side ? 0.8 : 0.2;
            def.friction_combine = ways[side];
            assert_ok(orr_material_set(place.system, &def));
        }
        assert_near(between(&place, "a", "b").static_friction,
                    results[ways[0] < ways[1] ? ways[0] : ways[1]], 1e-15);
        assert_near(between(&place, "a", "b").restitution, 0.5, 1e-15);
    }
    lab_close(&place);
}

static double deceleration_of(lab *place, orr_body_id body)
{
    run(place, 5);
    const double before = state_of(place, body).velocity.x;
    run(place, 30);
    return 2 * (before - state_of(place, body).velocity.x);
}

static void pair_wins_until_a_shape_gives_its_own_value_and_changes_apply_at_once(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add(&place, static_at(D3_ZERO), made_of(plane(), "ice"));
    orr_shape_def shape = made_of(box(0.5, 0.1, 0.5), "wood");
    const orr_body_id crate = add(&place, moving(VEC(0, 0.1, 0), VEC(20, 0, 0)), shape);
    assert_within_share(deceleration_of(&place, crate), 0.1 * GRAVITY, 0.01);

    orr_material_def pair = orr_default_material("ice");
    pair.with = "wood";
    pair.friction = 0;
    assert_ok(orr_material_set(place.system, &pair));
    assert_near(deceleration_of(&place, crate), 0, 1e-4);
    assert_near(between(&place, "wood", "ice").restitution, 0.3, 0);

    shape.friction = 0.5;
    assert_ok(orr_body_set_shapes(place.system, crate, &shape, 1, ORR_AUTO));
    assert_within_share(deceleration_of(&place, crate), (0.5 + 0.1) / 2 * GRAVITY, 0.01);
    lab_close(&place);
}

static void new_default_sets_a_sleeping_box_sliding(void **unused)
{
    (void)unused;
    orr_system_def settings = orr_default_system(ORR_SYSTEM_RIGID, 1);
    settings.gravity.x = 2;
    lab place = lab_from(settings);
    add(&place, static_at(D3_ZERO), plane());
    const orr_body_id crate = add(&place, dynamic_at(VEC(0, 0.5, 0)), box(0.5, 0.5, 0.5));
    run_until_asleep(&place, 100);
    orr_material_def slippery = orr_default_material("default");
    slippery.friction = 0;
    assert_ok(orr_material_set(place.system, &slippery));
    assert_within_share(deceleration_of(&place, crate), -2, 0.01);
    lab_close(&place);
}

static void bad_material_is_refused_and_changes_nothing(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ball = add(&place, dynamic_at(D3_ZERO), sphere(1));
    const uint64_t before = orr_system_hash(place.system);
    const orr_shape_def misspelt = made_of(sphere(1), "wod");
    assert_int_equal(orr_body_set_shapes(place.system, ball, &misspelt, 1, ORR_AUTO),
                     ORR_NO_SUCH_MATERIAL);
    assert_string_equal(orr_system_error(place.system), "shapes[0].material: no such material");
    orr_material_def def = orr_default_material("felt");
    def.with = "wood";
    assert_int_equal(orr_material_set(place.system, &def), ORR_NO_SUCH_MATERIAL);
    def.with = NULL;
    def.friction = -1;
    assert_int_equal(orr_material_set(place.system, &def), ORR_INVALID);
    assert_string_equal(orr_system_error(place.system), "friction: must be from 0 to 100, got -1");
    assert_int_equal(orr_system_hash(place.system), before);

    char name[16];
    def = orr_default_material(name);
    int added = 0;
    do {
        (void)snprintf(name, sizeof name, "m%d", added);
    } while (orr_material_set(place.system, &def) == ORR_OK && ++added < 1000);
    assert_string_equal(orr_system_error(place.system), "name: over the limit of 256 materials");
    lab_close(&place);
}

static lab lab_with_turning_friction(double rolling, double spinning)
{
    lab place = lab_on_earth();
    orr_material_def cloth = orr_default_material("default");
    cloth.rolling_friction = rolling;
    cloth.spinning_friction = spinning;
    assert_ok(orr_material_set(place.system, &cloth));
    add(&place, static_at(D3_ZERO), plane());
    return place;
}

static void rolling_ball_slows_at_five_sevenths_of_its_coefficient_times_g(void **unused)
{
    (void)unused;
    const double radii[] = {0.0286, 0.5};
    for (size_t i = 0; i < 2; i++) {
        lab place = lab_with_turning_friction(0.02, 0);
        orr_body_def def = moving(VEC(0, radii[i], 0), VEC(0.6, 0, 0.8));
        def.angular_velocity = d3_scale(VEC(0.8, 0, -0.6), 1 / radii[i]);
        const orr_body_id ball = add(&place, def, sphere(radii[i]));
        run_until_asleep(&place, 600);
        const double distance = 1 / (2 * 0.02 * GRAVITY * 5 / 7);
        assert_within_share(state_of(&place, ball).position.x, 0.6 * distance, 0.01);
        assert_within_share(state_of(&place, ball).position.z, 0.8 * distance, 0.01);
        lab_close(&place);
    }
}

static void spinning_ball_slows_by_its_torque_over_its_moment(void **unused)
{
    (void)unused;
    lab place = lab_with_turning_friction(0, 0.01);
    orr_body_def def = dynamic_at(VEC(0, 0.1, 0));
    def.angular_velocity.y = 10;
    const orr_body_id ball = add(&place, def, sphere(0.1));
    run(&place, 120);
    assert_within_share(10 - state_of(&place, ball).angular_velocity.y,
                        2 * 0.01 * GRAVITY / (0.4 * 0.1), 0.01);
    run_until_asleep(&place, 300);
    lab_close(&place);
}

static void capsule_rests_on_a_slope_only_under_its_rolling_friction(void **unused)
{
    (void)unused;
    for (int steep = 0; steep < 2; steep++) {
        lab place = lab_with_turning_friction(0.1, 0);
        orr_body_def def = dynamic_at(VEC(0, 0.2, 0));
        def.rotation = about(VEC(1, 0, 0), PI / 2);
        def.mass = 10;
        const orr_body_id log = add(&place, def, capsule(0.2, 0.6));
        assert_ok(orr_body_set_sustained_force(
            place.system, log, &VEC(10 * GRAVITY * (steep ? 0.11 : 0.09), 0, 0), NULL));
        run(&place, 180);
        assert_int_equal(state_of(&place, log).position.x > 0.01, steep);
        lab_close(&place);
    }
}

static void resized_body_keeps_its_pose_and_joints_and_lifts_what_lies_on_it(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id table = add(&place, static_at(D3_ZERO), box(2, 0.5, 2));
    const orr_body_id crate = add(&place, dynamic_at(VEC(0, 1, 0)), box(0.5, 0.5, 0.5));
    const orr_body_id lamp = add(&place, dynamic_at(VEC(5, 0, 0)), sphere(0.2));
    add_ball_joint(&place, lamp, (orr_body_id){0}, VEC(5, 1, 0));
    run_until_asleep(&place, 100);

    const orr_shape_def taller = box(2, 0.8, 2);
    orr_shape_def lower = box(0.1, 0.2, 0.3);
    lower.position.y = -0.5;
    lower.rotation = about(VEC(1, 1, 0), 1);
    assert_ok(orr_body_set_shapes(place.system, table, &taller, 1, ORR_AUTO));
    assert_ok(orr_body_set_shapes(place.system, lamp, &lower, 1, 7));
    run_until_asleep(&place, 200);
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, lamp, &mass));
    assert_near(state_of(&place, crate).position.y, 1.3, 1e-3);
    assert_near(d3_length(d3_sub(state_of(&place, lamp).position, VEC(5, 0, 0))), 0, 1e-3);
    assert_near(mass.centre.y, -0.5, 1e-3);
    assert_near(mass.mass, 7, 0);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(library_has_the_rows_of_its_table),
        cmocka_unit_test(first_way_to_combine_that_either_side_asks_for_wins),
        cmocka_unit_test(pair_wins_until_a_shape_gives_its_own_value_and_changes_apply_at_once),
        cmocka_unit_test(new_default_sets_a_sleeping_box_sliding),
        cmocka_unit_test(bad_material_is_refused_and_changes_nothing),
        cmocka_unit_test(rolling_ball_slows_at_five_sevenths_of_its_coefficient_times_g),
        cmocka_unit_test(spinning_ball_slows_by_its_torque_over_its_moment),
        cmocka_unit_test(capsule_rests_on_a_slope_only_under_its_rolling_friction),
        cmocka_unit_test(resized_body_keeps_its_pose_and_joints_and_lifts_what_lies_on_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
