// What the public functions promise about input, handles, stages, forces, hits and mass.
#include <string.h>

#include "physics/lab.h"

static void assert_refused(lab *place, orr_body_def def, orr_shape_def shape, orr_status status,
                           const char *message)
{
    const uint64_t before = orr_system_hash(place->system);
    const orr_shape_def shapes[2] = {sphere(1), shape};
    def.shapes = shapes;
    def.shape_count = 2;
    assert_int_equal(orr_body_enter(place->system, &def, NULL), status);
    assert_string_equal(orr_system_error(place->system), message);
    assert_int_equal(orr_system_hash(place->system), before);
}

static void bad_body_is_refused_by_field_and_changes_nothing(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    orr_body_def def = dynamic_at(D3_ZERO);
    assert_refused(&place, def, sphere(-1), ORR_INVALID,
                   "shapes[1].sphere.radius: must be above 0, got -1");
    assert_refused(&place, def, box(1, NAN, 1), ORR_NOT_FINITE,
                   "shapes[1].box.half_extents[1]: must be finite, got NaN");
    assert_refused(&place, def, with_surface(sphere(1), 0, 2), ORR_INVALID,
                   "shapes[1].restitution: must be from 0 to 1, got 2");
    assert_refused(&place, def, plane(), ORR_INVALID,
                   "shapes[1].plane: is endless, so its body's motion must be static or kinematic");
    assert_refused(&place, moving(D3_ZERO, VEC(2000, 0, 0)), sphere(1), ORR_OVER_LIMIT,
                   "velocity: would give a speed of 2000, over the limit of 1000");
    def.rotation.w = 0;
    assert_refused(&place, def, sphere(1), ORR_INVALID,
                   "rotation: is all zeros; no rotation is [0, 0, 0, 1]");
    assert_refused(&place, (orr_body_def){0}, sphere(1), ORR_INVALID,
                   "size: a definition must come from its orr_default_ function");
    lab_close(&place);
}

static void absurd_push_is_refused_and_changes_nothing(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ground = add_ground(&place, 0.6, 0);
    const orr_body_id ball = add(&place, dynamic_at(VEC(0, 1, 0)), sphere(1));
    run_until_asleep(&place, 100);
    const uint64_t before = orr_system_hash(place.system);
    const double values[] = {1e30, 1e308, INFINITY, NAN};
    for (size_t i = 0; i < 4; i++) {
        const orr_status status = i < 2 ? ORR_OVER_LIMIT : ORR_NOT_FINITE;
        const orr_vec3 push = VEC(0, values[i], 0);
        assert_int_equal(orr_body_apply_impulse(place.system, ball, push, D3_ZERO), status);
        assert_int_equal(orr_body_apply_impulse(place.system, ball, VEC(1, 0, 0), push), status);
        assert_int_equal(orr_body_apply_central_impulse(place.system, ball, D3_ZERO, push), status);
        assert_int_equal(orr_body_set_sustained_force(place.system, ball, &push, NULL), status);
        assert_int_equal(orr_body_set_state(place.system, ball, &D3_ZERO, NULL, &push, NULL),
                         status);
    }
    assert_int_equal(orr_body_apply_impulse(place.system, ground, VEC(1, 0, 0), D3_ZERO),
                     ORR_INVALID);
    assert_int_equal(orr_system_hash(place.system), before);
    lab_close(&place);
}

static void stale_handle_names_nothing_after_its_slot_is_reused(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id first = add(&place, dynamic_at(D3_ZERO), sphere(1));
    orr_body_id latest = first;
    for (int i = 0; i < 70000; i++) {
        assert_ok(orr_body_leave(place.system, latest));
        latest = add(&place, dynamic_at(D3_ZERO), sphere(1));
        assert_int_equal(orr_body_apply_impulse(place.system, first, VEC(1, 0, 0), D3_ZERO),
                         ORR_NO_SUCH_BODY);
    }
    assert_int_equal(orr_body_leave(place.system, (orr_body_id){0}), ORR_NO_SUCH_BODY);
    assert_true(d3_is_zero(state_of(&place, latest).velocity));
    lab_close(&place);
}

static void definition_from_older_headers_gets_defaults_for_what_it_lacks(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    orr_shape_def shape = sphere(1);
    shape.size = offsetof(orr_shape_def, density);
    shape.density = -5;
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, add(&place, dynamic_at(D3_ZERO), shape), &mass));
    assert_within_share(mass.mass, 4000 * PI / 3, 1e-12);
    lab_close(&place);
}

static bool contains(const orr_shape_def *shape, orr_vec3 point)
{
    const orr_vec3 p = dquat_unrotate(shape->rotation, d3_sub(point, shape->position));
    if (shape->kind == ORR_SHAPE_BOX) {
        const orr_vec3 half = shape->half_extents;
        return fabs(p.x) < half.x && fabs(p.y) < half.y && fabs(p.z) < half.z;
    }
    return d3_length(VEC(p.x, fmax(fabs(p.y) - shape->half_height, 0), p.z)) < shape->radius;
}

// Sums over a grid of cells, about the centre that the engine reports.
static orr_body_mass integrate(const orr_shape_def *shapes, size_t count, orr_vec3 centre)
{
    const int cells = 120;
    const double side = 3.0 / cells;
    orr_body_mass sum = {0};
    for (int cell = 0; cell < cells * cells * cells; cell++) {
        const int place[3] = {cell % cells, cell / cells % cells, cell / cells / cells};
        const orr_vec3 point =
            d3_add_scaled(VEC(-1.5, -1.5, -1.5), VEC(place[0], place[1], place[2]), side);
        for (size_t i = 0; i < count; i++) {
            if (!contains(&shapes[i], point)) {
                continue;
            }
            const double mass = shapes[i].density * side * side * side;
            const orr_vec3 arm = d3_sub(point, centre);
            const double r[3] = {arm.x, arm.y, arm.z};
            sum.mass += mass;
            sum.centre = d3_add_scaled(sum.centre, arm, mass);
            for (int at = 0; at < 9; at++) {
                sum.inertia.m[at / 3][at % 3] +=
                    mass * ((at % 4 == 0) * d3_length_squared(arm) - r[at / 3] * r[at % 3]);
            }
        }
    }
    return sum;
}

static void mass_of_several_shapes_agrees_with_numerical_integration(void **unused)
{
    (void)unused;
    uint64_t seed = 5;
    orr_shape_def shapes[3] = {sphere(0.4), box(0.5, 0.2, 0.3), capsule(0.25, 0.5)};
    for (size_t i = 0; i < 3; i++) {
        shapes[i].position = random_vector(&seed, 0.7);
        shapes[i].rotation = random_rotation(&seed);
        shapes[i].density = random_between(&seed, 200, 3000);
    }
    lab place = lab_on_earth();
    orr_body_def def = dynamic_at(D3_ZERO);
    def.shapes = shapes;
    def.shape_count = 3;
    orr_body_id body;
    orr_body_mass found;
    assert_ok(orr_body_enter(place.system, &def, &body));
    assert_ok(orr_body_get_mass(place.system, body, &found));
    const orr_body_mass sum = integrate(shapes, 3, found.centre);
    assert_within_share(found.mass, sum.mass, 3e-3);
    assert_near(d3_length(sum.centre) / sum.mass, 0, 2e-3);
    for (int at = 0; at < 9; at++) {
        assert_near(found.inertia.m[at / 3][at % 3], sum.inertia.m[at / 3][at % 3],
                    5e-3 * sum.inertia.m[0][0]);
    }
    assert_near(d3_length(state_of(&place, body).position), 0, 1e-6);
    assert_near(fabs(state_of(&place, body).rotation.w), 1, 1e-6);
    lab_close(&place);
}

static void stages_run_only_in_order_and_lock_out_changes(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ball = add(&place, dynamic_at(D3_ZERO), sphere(1));
    assert_int_equal(orr_system_advance(place.system, place.workspace), ORR_WRONG_STAGE);
    assert_int_equal(orr_body_add_force(place.system, ball, D3_ZERO, D3_ZERO), ORR_WRONG_STAGE);
    assert_ok(orr_system_start_frame(place.system, TICK_S));
    assert_int_equal(orr_body_leave(place.system, ball), ORR_WRONG_STAGE);
    assert_int_equal(orr_system_finish(place.system, place.workspace), ORR_WRONG_STAGE);
    assert_ok(orr_body_add_force(place.system, ball, VEC(4000 * PI / 3, 0, 0), D3_ZERO));
    assert_ok(orr_system_generate_hits(place.system, place.workspace));
    assert_ok(orr_system_advance(place.system, place.workspace));
    assert_ok(orr_system_finish(place.system, place.workspace));
    // The accumulator is cleared, so the force has acted for one step only.
    run(&place, 10);
    assert_within_share(state_of(&place, ball).velocity.x, TICK_S, 1e-5);
    lab_close(&place);
}

static void pull_to_origin(void *stiffness, orr_system *system, orr_body_id body, double dt_s)
{
    orr_body_state state;
    assert_ok(orr_body_get_state(system, body, &state));
    const orr_vec3 midway = d3_add_scaled(state.position, state.velocity, dt_s / 2);
    assert_ok(orr_body_add_force(system, body, d3_scale(midway, -*(double *)stiffness), D3_ZERO));
}

static void custom_force_wakes_a_body_and_acts_until_it_leaves(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_body_def def = dynamic_at(VEC(1, 0, 0));
    def.mass = 2;
    const orr_body_id ball = add(&place, def, sphere(0.1));
    run_until_asleep(&place, 100);
    double stiffness = 2 * PI * PI; // A period of two seconds.
    orr_force_def spring = orr_default_force(ORR_FORCE_CUSTOM);
    spring.apply = pull_to_origin;
    spring.user = &stiffness;
    orr_force_id force;
    assert_ok(orr_force_enter(place.system, &spring, &force));
    run(&place, 90);
    assert_near(state_of(&place, ball).position.x, 0, 2e-3);
    assert_ok(orr_force_leave(place.system, force));
    assert_int_equal(orr_force_set(place.system, force, &spring), ORR_NO_SUCH_FORCE);
    run(&place, 60);
    assert_near(state_of(&place, ball).position.x, PI, 5e-3);
    lab_close(&place);
}

static void added_hits_make_a_floor_that_bounces_and_then_holds(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ball = add(&place, dynamic_at(VEC(0, 2.5, 0)), sphere(0.5));
    double apex = 0;
    for (int tick = 0; tick < 240; tick++) {
        const orr_body_state state = state_of(&place, ball);
        const orr_hit floor = {.a = ball,
                               .location = d3_sub(state.position, VEC(0, 0.5, 0)),
                               .normal = VEC(0, 1, 0),
                               .depth = 0.5 - state.position.y,
                               .restitution = 0.5};
        assert_ok(orr_system_start_frame(place.system, TICK_S));
        assert_ok(orr_system_generate_hits(place.system, place.workspace));
        assert_ok(orr_system_add_hit(place.system, &floor));
        assert_ok(orr_system_advance(place.system, place.workspace));
        assert_ok(orr_system_finish(place.system, place.workspace));
        apex = tick > 40 ? fmax(apex, state.position.y - 0.5) : 0;
    }
    assert_within_share(apex, 0.5, 0.02);
    assert_near(state_of(&place, ball).position.y, 0.5, 2e-3);
    assert_int_equal(orr_system_hits(place.system, NULL, 0), 0);
    lab_close(&place);
}

static void hits_report_place_normal_depth_and_combined_surface(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id ground = add_ground(&place, 0.2, 0);
    const orr_body_id ball =
        add(&place, dynamic_at(VEC(3, 0.4, 0)), with_surface(sphere(0.5), 0.8, 0.5));
    assert_ok(orr_system_start_frame(place.system, TICK_S));
    assert_ok(orr_system_generate_hits(place.system, place.workspace));
    orr_hit hit;
    assert_int_equal(orr_system_hits(place.system, &hit, 1), 1);
    assert_int_equal(hit.a.value, ball.value);
    assert_int_equal(hit.b.value, ground.value);
    assert_near(d3_length(d3_sub(hit.location, VEC(3, -0.1, 0))), 0, 1e-6);
    assert_near(hit.normal.y, 1, 1e-6);
    assert_near(hit.depth, 0.1, 1e-6);
    assert_near(hit.dynamic_friction, 0.5, 1e-6);
    assert_near(hit.restitution, 0.25, 1e-6);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_body_is_refused_by_field_and_changes_nothing),
        cmocka_unit_test(absurd_push_is_refused_and_changes_nothing),
        cmocka_unit_test(stale_handle_names_nothing_after_its_slot_is_reused),
        cmocka_unit_test(definition_from_older_headers_gets_defaults_for_what_it_lacks),
        cmocka_unit_test(mass_of_several_shapes_agrees_with_numerical_integration),
        cmocka_unit_test(stages_run_only_in_order_and_lock_out_changes),
        cmocka_unit_test(custom_force_wakes_a_body_and_acts_until_it_leaves),
        cmocka_unit_test(added_hits_make_a_floor_that_bounces_and_then_holds),
        cmocka_unit_test(hits_report_place_normal_depth_and_combined_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
