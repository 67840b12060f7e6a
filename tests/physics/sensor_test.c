// What sensors see, and that each entry has one leaving.
#include "physics/convex_lab.h"
#include "physics/event_lab.h"
#include "physics/planar_lab.h"

static void falling_ball_enters_and_leaves_on_time_and_is_not_slowed(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id ball = add(&place, dynamic_at(VEC(0, 4, 0)), round_shape(kind, 0.5));
    const orr_body_id zone = add(&place, static_at(D3_ZERO), as_sensor(box(1, 1, 1)));
    const event_log log = run_logging(&place, 90);
    assert_sensed(log, 1, 1);
    assert_int_equal(log.ticks[ORR_EVENT_SENSOR_ENTERED], (int)ceil(sqrt(5 / GRAVITY) / TICK_S));
    assert_int_equal(log.ticks[ORR_EVENT_SENSOR_LEFT], (int)ceil(sqrt(11 / GRAVITY) / TICK_S));
    assert_int_equal(log.latest[ORR_EVENT_SENSOR_LEFT].a.body.value, zone.value);
    assert_int_equal(log.latest[ORR_EVENT_SENSOR_LEFT].b.body.value, ball.value);
    assert_within_share(state_of(&place, ball).velocity.y, -GRAVITY * 1.5, 1e-4);
    lab_close(&place);
}

// Each reaches from y = -1 to 1 on its axis.
static size_t shapes_of_every_kind(void **kind, orr_shape_def shapes[8])
{
    if (kind_of(kind) == ORR_SYSTEM_PLANAR) {
        static const orr_edge step[] = {{.to = {2, -1}}, {.to = {2, 0}},  {.to = {1, 0}},
                                        {.to = {1, 1}},  {.to = {-1, 1}}, {.to = {-1, -1}}};
        shapes[0] = circle(1);
        shapes[1] = oval(2, 1);
        shapes[2] = outline((orr_vec2){-1, -1}, step, 6);
        return 3;
    }
    static const orr_vec3 corners[] = {{0, 1, 0}, {0, -1, 0}, {3, 0, 0}, {-2, 0, 2}, {-2, 0, -2}};
    shapes[0] = sphere(1);
    shapes[1] = capsule(0.5, 0.5);
    shapes[2] = ellipsoid(2, 1, 3);
    shapes[3] = cylinder(1, 1);
    shapes[4] = cone(1, 1);
    shapes[5] = hull_shape(corners, 5);
    return 6;
}

static void every_kind_of_sensor_sees_every_kind_of_shape_slow_or_fast(void **kind)
{
    orr_shape_def shapes[8];
    const size_t count = shapes_of_every_kind(kind, shapes);
    for (size_t i = 0; i < count * count; i++) {
        lab place = lab_of(kind, 0);
        add(&place, static_at(D3_ZERO), as_sensor(shapes[i / count]));
        orr_body_def def = kinematic_at(VEC(0, 3.05, 0));
        def.velocity.y = -6;
        const orr_body_id body = add(&place, def, shapes[i % count]);
        const event_log log = run_logging(&place, 70);
        assert_sensed(log, 1, 1);
        assert_int_equal(log.ticks[ORR_EVENT_SENSOR_ENTERED], 11);
        assert_int_equal(log.ticks[ORR_EVENT_SENSOR_LEFT], 51);
        assert_ok(orr_body_set_state(place.system, body, NULL, NULL, &VEC(0, 600, 0), NULL));
        assert_sensed(run_logging(&place, 1), 1, 1);
        lab_close(&place);
    }
    orr_geometry_release(shapes[count - 1].geometry);
}

static void bullet_that_crosses_a_thin_sensor_within_a_tick_is_seen(void **kind)
{
    lab place = lab_of(kind, 0);
    add(&place, static_at(VEC(12, 0, 0)), as_sensor(box(0.005, 1, 1)));
    add(&place, moving(D3_ZERO, VEC(500, 0, 0)), round_shape(kind, 0.01));
    // This one's path passes 9 cm above, though the box of that path takes in the sensor.
    add(&place, moving(VEC(0, 13.1, 0), VEC(500, -500, 0)), round_shape(kind, 0.01));
    const event_log log = run_logging(&place, 4);
    assert_sensed(log, 1, 1);
    assert_int_equal(log.ticks[ORR_EVENT_SENSOR_ENTERED], 2);
    assert_int_equal(log.ticks[ORR_EVENT_SENSOR_LEFT], 2);
    lab_close(&place);
}

static void body_that_is_teleported_past_a_sensor_is_not_seen(void **kind)
{
    lab place = lab_of(kind, 0);
    add(&place, static_at(D3_ZERO), as_sensor(box(1, 1, 1)));
    const orr_body_id ball = add(&place, dynamic_at(VEC(-5, 0, 0)), round_shape(kind, 0.5));
    run(&place, 2);
    assert_ok(orr_body_set_state(place.system, ball, &VEC(5, 0, 0), NULL, NULL, NULL));
    assert_sensed(run_logging(&place, 5), 0, 0);
    lab_close(&place);
}

typedef enum parting {
    REMOVED,
    TELEPORTED,
    REFILTERED,
    RESHAPED,
    PARTING_COUNT,
} parting;

static orr_status part(orr_system *system, orr_body_id body, parting how, orr_shape_def shape)
{
    switch (how) {
    case REMOVED:
        return orr_body_leave(system, body);
    case TELEPORTED:
        return orr_body_set_state(system, body, &VEC(50, 0.5, 0), NULL, NULL, NULL);
    case REFILTERED:
        return orr_body_set_filter(system, body, (orr_filter){1, 2});
    default:
        return orr_body_set_shapes(system, body, &shape, 1, ORR_AUTO);
    }
}

static void sleep_ends_nothing_and_each_way_of_parting_ends_once(void **kind)
{
    for (int i = 0; i < 2 * PARTING_COUNT; i++) {
        lab place = lab_of(kind, GRAVITY);
        add_ground(&place, 0.5, 0);
        const orr_shape_def shapes[2] = {round_shape(kind, 0.5), as_sensor(box(1, 1, 1))};
        orr_body_def defs[2] = {dynamic_at(VEC(1.4, 3, 0)), static_at(VEC(0, 0.5, 0))};
        defs[0].filter.layers = defs[1].filter.layers = 2;
        const orr_body_id bodies[2] = {add(&place, defs[0], shapes[0]),
                                       add(&place, defs[1], shapes[1])};
        assert_sensed(run_logging(&place, 400), 1, 0);
        assert_true(orr_system_is_idle(place.system));
        assert_int_equal(orr_system_touching(place.system, NULL, 0), 1);

        const orr_shape_def small = round_shape(kind, 0.1);
        assert_ok(
            part(place.system, bodies[i % 2], (parting)(i / 2), i % 2 ? as_sensor(small) : small));
        assert_sensed(run_logging(&place, 1), 0, 1);
        assert_sensed(run_logging(&place, 400), 0, 0);
        assert_true(orr_system_is_idle(place.system));
        lab_close(&place);
    }
}

static void body_that_leaves_the_bounds_leaves_its_sensor_in_that_tick(void **kind)
{
    orr_system_def def = orr_default_system(kind_of(kind), 1);
    def.bounds_min.y = -5;
    lab place = lab_from(def);
    add(&place, static_at(VEC(0, -2, 0)), as_sensor(plane()));
    add(&place, dynamic_at(D3_ZERO), round_shape(kind, 0.5));
    const event_log log = run_logging(&place, 200);
    assert_sensed(log, 1, 1);
    assert_int_equal(log.ticks[ORR_EVENT_SENSOR_LEFT], (int)ceil(sqrt(10 / GRAVITY) / TICK_S));
    lab_close(&place);
}

static void moving_sensor_sees_sleepers_and_kinematic_bodies_and_wakes_none(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    add_ground(&place, 0.5, 0);
    const orr_body_id sleeper = add(&place, dynamic_at(VEC(0, 0.5, 0)), round_shape(kind, 0.5));
    add(&place, kinematic_at(VEC(3, 0.5, 0)), box(0.5, 0.5, 0.5));
    add(&place, static_at(VEC(6, 0.5, 0)), box(0.5, 0.5, 0.5));
    add(&place, kinematic_at(VEC(9, 0.5, 0)), as_sensor(box(0.5, 0.5, 0.5)));
    run_until_asleep(&place, 200);
    orr_body_def scanner = kinematic_at(VEC(-3, 0.5, 0));
    scanner.velocity.x = 10;
    add(&place, scanner, as_sensor(box(0.2, 2, 2)));
    assert_sensed(run_logging(&place, 20), 1, 0);
    assert_false(state_of(&place, sleeper).awake);
    assert_sensed(run_logging(&place, 70), 1, 2);
    lab_close(&place);
}

static void sensor_on_a_dynamic_body_weighs_nothing_and_rides_along(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.5, 0);
    add(&place, dynamic_at(VEC(2, 0.5, 0)), box(0.5, 0.5, 0.5));
    orr_shape_def shapes[2] = {box(0.5, 0.5, 0.5), as_sensor(sphere(1))};
    shapes[1].position.x = 1;
    orr_body_def def = dynamic_at(VEC(0, 4, 0));
    def.shapes = shapes;
    def.shape_count = 2;
    orr_body_id body;
    assert_ok(orr_body_enter(place.system, &def, &body));
    const event_log log = run_logging(&place, 300);
    assert_sensed(log, 1, 0);
    assert_int_equal(log.latest[ORR_EVENT_SENSOR_ENTERED].a.shape, 1);
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place.system, body, &mass));
    assert_within_share(mass.mass, 1000, 1e-9);
    assert_near(d3_length(d3_sub(mass.centre, VEC(0, 0.5, 0))), 0, 0.002);
    lab_close(&place);
}

static void walking_character_is_sensed_and_its_contacts_do_not_flicker(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.5, 0);
    add(&place, static_at(VEC(3, 1, 0)), as_sensor(box(0.5, 1, 1)));
    add(&place, static_at(VEC(8, 1, 0)), box(0.5, 1, 5));
    const orr_character_def settings = orr_default_character();
    orr_body_def def = reporting(dynamic_at(VEC(0, 1.5, 0)));
    def.character = &settings;
    const orr_body_id walker = add(&place, def, capsule(0.3, 0.6));
    assert_touched(run_logging(&place, 40), 1, 0);
    assert_ok(orr_character_steer(place.system, walker, &VEC(4, 0, 0), false));
    const event_log log = run_logging(&place, 240);
    assert_sensed(log, 1, 1);
    assert_touched(log, 1, 0);
    lab_close(&place);
}

// An octahedron with its corners 3 m out, or with `faces` of 4 only its upper half.
static orr_shape_def mesh_sensor(size_t faces)
{
    static const double points[] = {3, 0, 0, 0, 0, -3, -3, 0, 0, 0, 0, 3, 0, 3, 0, 0, -3, 0};
    static const uint32_t indices[] = {0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4,
                                       1, 0, 5, 2, 1, 5, 3, 2, 5, 0, 3, 5};
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
    def.points = points;
    def.point_count = 6;
    def.indices = indices;
    def.triangle_count = faces;
    orr_shape_def shape = as_sensor(orr_default_shape(ORR_SHAPE_GEOMETRY));
    assert_ok(orr_geometry_create(&def, &shape.geometry, NULL));
    return shape;
}

static void closed_mesh_holds_what_is_inside_and_an_open_one_what_touches_it(void **unused)
{
    (void)unused;
    for (size_t faces = 4; faces <= 8; faces += 4) {
        lab place = lab_in_space();
        const orr_shape_def shape = mesh_sensor(faces);
        add(&place, static_at(D3_ZERO), shape);
        orr_geometry_release(shape.geometry);
        add(&place, moving(VEC(-4, 1, 0), VEC(2, 0, 0)), sphere(0.1));
        assert_sensed(run_logging(&place, 120), 1, faces == 4);
        assert_sensed(run_logging(&place, 120), faces == 4, 1);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(falling_ball_enters_and_leaves_on_time_and_is_not_slowed),
        cmocka_unit_test(every_kind_of_sensor_sees_every_kind_of_shape_slow_or_fast),
        cmocka_unit_test(bullet_that_crosses_a_thin_sensor_within_a_tick_is_seen),
        cmocka_unit_test(body_that_is_teleported_past_a_sensor_is_not_seen),
        cmocka_unit_test(sleep_ends_nothing_and_each_way_of_parting_ends_once),
        cmocka_unit_test(body_that_leaves_the_bounds_leaves_its_sensor_in_that_tick),
        cmocka_unit_test(moving_sensor_sees_sleepers_and_kinematic_bodies_and_wakes_none),
    };
    const struct CMUnitTest rigid_tests[] = {
        cmocka_unit_test(sensor_on_a_dynamic_body_weighs_nothing_and_rides_along),
        cmocka_unit_test(walking_character_is_sensed_and_its_contacts_do_not_flicker),
        cmocka_unit_test(closed_mesh_holds_what_is_inside_and_an_open_one_what_touches_it),
    };
    return run_on_every_kind(tests) + cmocka_run_group_tests(rigid_tests, NULL, NULL);
}
