// When contacts begin and end, and what their events say.
#include "physics/event_lab.h"
#include "physics/planar_lab.h"

static orr_body_id add_ball(void **kind, lab *place, orr_body_def def, double restitution)
{
    return add(place, weighing(def, 2), with_surface(round_shape(kind, 0.5), 0.5, restitution));
}

static orr_vec3 push_on(const orr_event *began, orr_body_id body)
{
    return d3_scale(began->normal, began->a.body.value == body.value ? 1 : -1);
}

static void dropped_ball_begins_one_contact_as_it_lands_and_keeps_it_asleep(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id ground = add_ground(&place, 0.5, 0);
    orr_body_def def = reporting(dynamic_at(VEC(3, 2.5, 0)));
    def.user_data = 77;
    const orr_body_id ball = add_ball(kind, &place, def, 0);
    const event_log log = run_logging(&place, 300);
    assert_true(orr_system_is_idle(place.system));
    assert_touched(log, 1, 0);

    const int tick = log.ticks[ORR_EVENT_CONTACT_BEGAN];
    const orr_event *began = &log.latest[ORR_EVENT_CONTACT_BEGAN];
    assert_int_equal(tick, (int)ceil(sqrt(2 * 2 / GRAVITY) / TICK_S));
    assert_int_equal(began->a.body.value, ground.value);
    assert_int_equal(began->b.body.value, ball.value);
    assert_int_equal(began->b.user_data, 77);
    assert_near(d3_length(d3_sub(began->point, VEC(3, 0, 0))), 0, 0.005);
    assert_near(push_on(began, ball).y, 1, 1e-6);
    // All that gravity has given it by the end of that tick.
    assert_within_share(began->impulse, 2 * GRAVITY * tick * TICK_S, 0.02);

    assert_ok(orr_body_apply_central_impulse(place.system, ball, VEC(0, 10, 0), D3_ZERO));
    assert_touched(run_logging(&place, 1), 0, 1);
    lab_close(&place);
}

static void slow_room_in_centimetres_reports_the_whole_of_a_landing(void **kind)
{
    orr_system_def def = orr_default_system(kind_of(kind), 100);
    lab place = lab_from(def);
    add_ground(&place, 0.5, 0);
    add(&place, weighing(reporting(dynamic_at(VEC(0, 100, 0))), 2), round_shape(kind, 50));
    // It lands after 0.32 s, in the second step.
    for (size_t tick = 1; tick <= 6; tick++) {
        assert_ok(orr_system_update(place.system, place.workspace, 0.25));
        size_t count = 0;
        const orr_event *events = orr_system_events(place.system, &count);
        assert_int_equal(count, tick == 2);
        if (count) {
            assert_within_share(events->impulse, 2 * 100 * GRAVITY * 0.5, 0.02);
        }
    }
    lab_close(&place);
}

static void bounce_within_one_tick_gives_a_beginning_and_then_an_end(void **kind)
{
    lab place = lab_of(kind, 0);
    const orr_body_id left =
        add_ball(kind, &place, reporting(moving(VEC(-1.05, 1, 0), VEC(6, 0, 0))), 1);
    add_ball(kind, &place, moving(VEC(0.55, 1, 0), VEC(-2, 0, 0)), 1);
    assert_touched(run_logging(&place, 4), 0, 0);
    const event_log log = run_logging(&place, 1);
    assert_touched(log, 1, 1);
    size_t count = 0;
    assert_int_equal(orr_system_events(place.system, &count)->kind, ORR_EVENT_CONTACT_BEGAN);

    // They meet after 0.6 m / 8 m/s, and swap velocities.
    const orr_event *began = &log.latest[ORR_EVENT_CONTACT_BEGAN];
    assert_near(d3_length(d3_sub(began->point, VEC(-0.55 + 6 * 0.075, 1, 0))), 0, 0.002);
    assert_near(push_on(began, left).x, -1, 1e-6);
    assert_within_share(began->impulse, 2 * 8, 1e-4);
    assert_touched(run_logging(&place, 30), 0, 0);
    lab_close(&place);
}

static void ball_that_passes_within_a_centimetre_touches_nothing(void **kind)
{
    lab place = lab_of(kind, 0);
    add_ground(&place, 0.5, 0);
    add(&place, static_at(VEC(3, 2.02, 0)), box(1, 1, 1));
    add_ball(kind, &place, reporting(moving(VEC(0, 0.51, 0), VEC(5, 0, 0))), 0);
    assert_touched(run_logging(&place, 90), 0, 0);
    lab_close(&place);
}

static void rolling_ball_does_not_flicker(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    add(&place, turned(static_at(D3_ZERO), -0.6), plane());
    const orr_vec3 start = {0.5 * sin(0.6), 0.5 * cos(0.6), 0};
    add_ball(kind, &place, reporting(dynamic_at(start)), 0);
    assert_touched(run_logging(&place, 300), 1, 0);
    lab_close(&place);
}

static void contacts_are_reported_only_while_a_body_asks_for_them(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    const orr_body_id ground = add_ground(&place, 0.5, 0);
    add_ball(kind, &place, dynamic_at(VEC(0, 1, 0)), 0);
    assert_touched(run_logging(&place, 300), 0, 0);
    assert_ok(orr_body_set_contact_events(place.system, ground, true));
    assert_touched(run_logging(&place, 300), 1, 0);
    assert_ok(orr_body_set_contact_events(place.system, ground, false));
    assert_touched(run_logging(&place, 300), 0, 1);
    lab_close(&place);
}

static void event_names_the_shape_that_was_hit(void **kind)
{
    lab place = lab_of(kind, GRAVITY);
    orr_shape_def steps[3];
    for (int i = 0; i < 3; i++) {
        steps[i] = box(1, 0.5, 1);
        steps[i].position.x = 3 * i;
    }
    orr_body_def def = reporting(static_at(D3_ZERO));
    def.shapes = steps;
    def.shape_count = 3;
    assert_ok(orr_body_enter(place.system, &def, NULL));
    const orr_body_id ball = add_ball(kind, &place, dynamic_at(VEC(6, 2, 0)), 0);
    assert_int_equal(run_logging(&place, 300).latest[ORR_EVENT_CONTACT_BEGAN].a.shape, 2);

    assert_ok(orr_body_leave(place.system, ball));
    const event_log log = run_logging(&place, 5);
    assert_touched(log, 0, 1);
    assert_int_equal(log.latest[ORR_EVENT_CONTACT_ENDED].a.shape, 2);
    assert_int_equal(log.latest[ORR_EVENT_CONTACT_ENDED].b.body.value, ball.value);
    lab_close(&place);
}

static void reporting_contacts_does_not_change_the_motion(void **kind)
{
    orr_vec3 ends[2];
    for (int reports = 0; reports < 2; reports++) {
        lab place = lab_of(kind, GRAVITY);
        add_ground(&place, 0.5, 0.5);
        orr_body_id last = {0};
        for (int i = 0; i < 6; i++) {
            orr_body_def def = dynamic_at(VEC(0.1 * i, 1 + 1.2 * i, 0));
            def.contact_events = reports;
            last = add_ball(kind, &place, def, 0.3);
        }
        run(&place, 150);
        ends[reports] = state_of(&place, last).position;
        lab_close(&place);
    }
    assert_true(d3_is_zero(d3_sub(ends[0], ends[1])));
}

static void box_that_slides_over_many_triangles_has_one_contact(void **unused)
{
    (void)unused;
    static const double heights[40 * 8] = {0};
    orr_geometry_def grid = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
    grid.heights = heights;
    grid.rows = 8;
    grid.columns = 40;
    grid.spacing = (orr_vec2){0.4, 0.4};
    orr_shape_def field = orr_default_shape(ORR_SHAPE_GEOMETRY);
    assert_ok(orr_geometry_create(&grid, &field.geometry, NULL));
    lab place = lab_on_earth();
    add(&place, static_at(D3_ZERO), with_surface(field, 0.2, 0));
    orr_geometry_release(field.geometry);
    const orr_body_id crate = add(&place, reporting(moving(VEC(-5, 0.6, 0), VEC(5, 0, 0))),
                                  with_surface(box(0.5, 0.5, 0.5), 0.2, 0));
    assert_touched(run_logging(&place, 400), 1, 0);
    assert_true(state_of(&place, crate).position.x > 0);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dropped_ball_begins_one_contact_as_it_lands_and_keeps_it_asleep),
        cmocka_unit_test(slow_room_in_centimetres_reports_the_whole_of_a_landing),
        cmocka_unit_test(bounce_within_one_tick_gives_a_beginning_and_then_an_end),
        cmocka_unit_test(ball_that_passes_within_a_centimetre_touches_nothing),
        cmocka_unit_test(rolling_ball_does_not_flicker),
        cmocka_unit_test(contacts_are_reported_only_while_a_body_asks_for_them),
        cmocka_unit_test(event_names_the_shape_that_was_hit),
        cmocka_unit_test(reporting_contacts_does_not_change_the_motion),
    };
    const struct CMUnitTest rigid_tests[] = {
        cmocka_unit_test(box_that_slides_over_many_triangles_has_one_contact),
    };
    return run_on_every_kind(tests) + cmocka_run_group_tests(rigid_tests, NULL, NULL);
}
