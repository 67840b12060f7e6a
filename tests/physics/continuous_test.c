// Nothing passes through anything, at up to the speed limit.
#include "physics/query_lab.h"

typedef enum wall_kind {
    BOX_WALL,
    MESH_WALL,
    FIELD_WALL,
    WALL_KINDS,
} wall_kind;

// It lies in the plane x = 0 of its body, and faces towards -x.
static orr_body_id add_wall(lab *place, orr_body_def def, wall_kind kind, double restitution)
{
    static const double points[] = {-400, 0, -400, 400, 0, -400, -400, 0, 400, 400, 0, 400};
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3};
    static const double heights[9] = {0};
    orr_shape_def shape = box(400, 0.01, 400);
    if (kind != BOX_WALL) {
        orr_geometry_def sheet = orr_default_geometry(ORR_GEOMETRY_MESH);
        sheet.points = points;
        sheet.point_count = 4;
        sheet.indices = indices;
        sheet.triangle_count = 2;
        orr_geometry_def field = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
        field.heights = heights;
        field.rows = field.columns = 3;
        field.spacing = (orr_vec2){400, 400};
        shape = orr_default_shape(ORR_SHAPE_GEOMETRY);
        assert_ok(orr_geometry_create(kind == MESH_WALL ? &sheet : &field, &shape.geometry, NULL));
    }
    shape.rotation = about(VEC(0, 0, 1), PI / 2);
    const orr_body_id wall = add(place, def, with_surface(shape, 0.4, restitution));
    orr_geometry_release(shape.geometry);
    return wall;
}

static orr_body_id add_bullet(lab *place, uint64_t *seed, orr_body_def def, int kind,
                              double restitution)
{
    const model bullet =
        random_model(seed, (model_kind)(kind % SOLID_MODEL_KINDS), 0.02, 0.1, false);
    const orr_shape_def shape = with_surface(shape_of_model(&bullet, false), 0.4, restitution);
    const orr_body_id body = add(place, def, shape);
    orr_geometry_release(shape.geometry);
    return body;
}

// Of its centre of mass.
static double x_of(const lab *place, orr_body_id body)
{
    orr_body_mass mass;
    assert_ok(orr_body_get_mass(place->system, body, &mass));
    return mass.centre.x;
}

static void body_of_two_boxes_never_passes_a_thin_wall(void **unused)
{
    (void)unused;
    for (int offset = 0; offset < 100; offset++) {
        lab place = lab_on_earth();
        add(&place, static_at(D3_ZERO), box(0.01, 50, 50));
        orr_shape_def shapes[2] = {box(0.05, 0.05, 0.05), box(0.05, 0.05, 0.05)};
        shapes[1].position = VEC(0, 0.1, 0.05);
        orr_body_def def = moving(VEC(-2 - 200 * TICK_S * offset / 100, 0, 0), VEC(200, 0, 0));
        def.shapes = shapes;
        def.shape_count = 2;
        orr_body_id shot;
        assert_ok(orr_body_enter(place.system, &def, &shot));
        for (int tick = 0; tick < 20; tick++) {
            run(&place, 1);
            assert_true(x_of(&place, shot) < 0);
        }
        lab_close(&place);
    }
}

static void balls_that_meet_head_on_rebound_and_keep_their_momentum(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 300; trial++) {
        lab place = lab_in_space();
        const double speed = trial % 2 ? 100 : 1000;
        const double e = trial % 3 * 0.5;
        const orr_shape_def ball = with_surface(sphere(0.05), 0.6, e);
        const orr_body_id a =
            add(&place, moving(VEC(-1 - 0.11 * trial, 0, 0), VEC(speed, 0, 0)), ball);
        const orr_body_id b = add(&place, moving(VEC(1, 0, 0), VEC(-speed, 0, 0)), ball);
        for (int tick = 0; tick < 15; tick++) {
            run(&place, 1);
            assert_true(x_of(&place, a) < x_of(&place, b));
        }
        assert_near(state_of(&place, a).velocity.x, -e * speed, 1e-3 * speed);
        assert_near(state_of(&place, a).velocity.x + state_of(&place, b).velocity.x, 0,
                    1e-5 * speed);
        lab_close(&place);
    }
}

static void balls_whose_paths_cross_collide_only_if_they_come_together(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 100; trial++) {
        lab place = lab_in_space();
        const double start = 5 + 0.37 * trial;
        const double lag = trial % 2 * 0.2;
        const orr_shape_def ball = with_surface(sphere(0.05), 0, 1);
        const orr_body_id a = add(&place, moving(VEC(-start, 0, 0), VEC(700, 0, 0)), ball);
        add(&place, moving(VEC(0, -start - lag, 0), VEC(0, 700, 0)), ball);
        run(&place, 6);
        // Equal balls that meet at right angles swap their velocities.
        assert_near(state_of(&place, a).velocity.y, lag > 0 ? 0 : 700, 2);
        lab_close(&place);
    }
}

static void no_spinning_bullet_passes_any_kind_of_wall(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 1260; trial++) {
        uint64_t seed = (uint64_t)trial;
        lab place = lab_in_space();
        const double e = trial % 2 * 0.6;
        orr_body_def wall = static_at(D3_ZERO);
        if (trial % 5 == 0) {
            wall.motion = ORR_MOTION_KINEMATIC;
            wall.velocity.x = random_between(&seed, -20, 10);
        }
        const orr_body_id sheet = add_wall(&place, wall, (wall_kind)(trial % WALL_KINDS), e);
        orr_body_def def =
            moving(VEC(-random_between(&seed, 1, 17), 0, 0), random_vector(&seed, 50));
        def.velocity.x = random_between(&seed, 30, 990);
        def.angular_velocity = random_vector(&seed, 100);
        const orr_body_id shot = add_bullet(&place, &seed, def, trial, e);
        for (int tick = 0; tick < 15; tick++) {
            run(&place, 1);
            if (!(x_of(&place, shot) < x_of(&place, sheet))) {
                fail_msg("trial %d passed through in tick %d", trial, tick);
            }
        }
        lab_close(&place);
    }
}

// In the plate's frame.
static orr_vec3 seen_from(const lab *place, orr_body_id plate, orr_body_id body)
{
    const orr_body_state frame = state_of(place, plate);
    return dquat_unrotate(frame.rotation, d3_sub(state_of(place, body).position, frame.position));
}

static void bullets_hand_their_momentum_to_a_thin_loose_plate(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 420; trial++) {
        uint64_t seed = (uint64_t)trial;
        lab place = lab_in_space();
        const double e = trial % 2 * 0.6;
        orr_body_id bodies[2] = {
            add(&place, dynamic_at(D3_ZERO), with_surface(box(0.01, 3, 3), 0.4, e))};
        orr_body_def def = moving(random_vector(&seed, 0.5), D3_ZERO);
        def.position.x = -random_between(&seed, 1, 3);
        def.velocity.x = random_between(&seed, 100, 900);
        def.angular_velocity = random_vector(&seed, trial % 3 * 50);
        bodies[1] = add_bullet(&place, &seed, def, trial, e);
        const double momentum = totals_of(&place, bodies, 2).momentum.x;
        for (int tick = 0; tick < 10; tick++) {
            run(&place, 1);
            const orr_vec3 at = seen_from(&place, bodies[0], bodies[1]);
            if (fmax(fabs(at.y), fabs(at.z)) > 3) {
                break;
            }
            if (at.x > 0) {
                fail_msg("trial %d passed through in tick %d", trial, tick);
            }
        }
        assert_within_share(totals_of(&place, bodies, 2).momentum.x, momentum, 1e-3);
        assert_true(state_of(&place, bodies[0]).velocity.x > 0);
        lab_close(&place);
    }
}

static void row_of_balls_that_is_driven_into_a_wall_keeps_its_order(void **unused)
{
    (void)unused;
    enum {
        BALLS = 5
    };
    for (int trial = 0; trial < 240; trial++) {
        uint64_t seed = (uint64_t)trial;
        lab place = lab_in_space();
        const double e = trial % 4 / 3.0;
        orr_body_id row[BALLS + 1];
        row[0] = add_wall(&place, static_at(D3_ZERO), (wall_kind)(trial % WALL_KINDS), e);
        double x = 0;
        for (int i = 1; i <= BALLS; i++) {
            x -= random_between(&seed, 0.11, 1);
            const double speed = i == BALLS ? random_between(&seed, 50, 1000) : 0;
            orr_body_def def = moving(VEC(x, 3, 7), VEC(speed, 0, 0));
            def.locks = ORR_LOCK_Y | ORR_LOCK_Z;
            row[i] = add(&place, def, with_surface(sphere(0.05), 0, e));
        }
        for (int tick = 0; tick < 20; tick++) {
            run(&place, 1);
            for (int i = 1; i <= BALLS; i++) {
                if (!(x_of(&place, row[i]) < x_of(&place, row[i - 1]))) {
                    fail_msg("trial %d: ball %d passed through in tick %d", trial, i, tick);
                }
            }
        }
        lab_close(&place);
    }
}

static void balls_that_are_knocked_at_each_other_within_a_tick_do_not_pass(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 200; trial++) {
        uint64_t seed = (uint64_t)trial;
        lab place = lab_in_space();
        const orr_shape_def ball = with_surface(sphere(0.05), 0, trial % 2);
        const double starts[4] = {-random_between(&seed, 1.2, 4), -1, 1,
                                  random_between(&seed, 1.2, 4)};
        const double speeds[4] = {900, 0, 0, -600};
        orr_body_id row[4];
        for (int i = 0; i < 4; i++) {
            row[i] = add(&place, moving(VEC(starts[i], 0, 0), VEC(speeds[i], 0, 0)), ball);
        }
        const double momentum = totals_of(&place, row, 4).momentum.x;
        for (int tick = 0; tick < 15; tick++) {
            run(&place, 1);
            for (int i = 0; i < 3; i++) {
                if (!(x_of(&place, row[i]) < x_of(&place, row[i + 1]))) {
                    fail_msg("trial %d: ball %d passed through in tick %d", trial, i, tick);
                }
            }
        }
        assert_within_share(totals_of(&place, row, 4).momentum.x, momentum, 1e-4);
        lab_close(&place);
    }
}

static void whirling_paddle_hits_a_ball_that_it_would_jump_over(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 200; trial++) {
        uint64_t seed = (uint64_t)trial;
        lab place = lab_in_space();
        orr_body_def def = dynamic_at(D3_ZERO);
        def.motion = trial % 2 ? ORR_MOTION_KINEMATIC : ORR_MOTION_DYNAMIC;
        def.angular_velocity.z = random_between(&seed, 30, 170);
        add(&place, def, box(1, 0.02, 0.3));
        const double angle = random_between(&seed, 0.2, 2.9);
        const orr_body_id ball =
            add(&place, dynamic_at(VEC(0.8 * cos(angle), 0.8 * sin(angle), 0)), sphere(0.03));
        run(&place, 2 + (int)(angle / def.angular_velocity.z / TICK_S));
        // It leaves at about the speed of the blade.
        assert_true(d3_length(state_of(&place, ball).velocity) > 0.4 * def.angular_velocity.z);
        run(&place, 10);
        assert_true(d3_length(state_of(&place, ball).position) > 1.1);
        lab_close(&place);
    }
}

static void struck_ball_flies_through_sensors_and_what_it_ignores(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 6; trial++) {
        lab place = lab_in_space();
        orr_body_def screen = dynamic_at(VEC(1, 0, 0));
        screen.motion = trial % 2 ? ORR_MOTION_STATIC : ORR_MOTION_KINEMATIC;
        screen.angular_velocity.x = trial % 2 ? 0 : 20;
        screen.filter = (orr_filter){2, trial / 2 == 0};
        orr_shape_def sheet = box(0.01, 5, 5);
        sheet.sensor = trial / 2 == 1;
        add(&place, screen, sheet);
        const orr_shape_def ball = with_surface(sphere(0.05), 0, 1);
        add(&place, moving(VEC(-1.1, 0, 0), VEC(300, 0, 0)), ball);
        orr_body_def def = dynamic_at(D3_ZERO);
        def.filter.ignores = trial / 2 == 2 ? 2 : 0;
        const orr_body_id struck = add(&place, def, ball);
        run(&place, 1);
        assert_near(x_of(&place, struck), 300 * TICK_S - 1, 0.01);
        lab_close(&place);
    }
}

static void collision_in_a_crowd_that_flies_as_one_holds_nobody_back(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    const orr_shape_def ball = with_surface(sphere(0.05), 0, 1);
    orr_body_id row[3];
    for (int i = 0; i < 3; i++) {
        row[i] = add(&place, moving(VEC(0.3 * i, 0, 0), VEC(i == 0 ? 60 : 0, 500, 0)), ball);
    }
    run(&place, 4);
    for (int i = 0; i < 3; i++) {
        assert_near(state_of(&place, row[i]).position.y, 500 * 4 * TICK_S, 0.01);
    }
    assert_near(state_of(&place, row[2]).velocity.x, 60, 0.5);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(body_of_two_boxes_never_passes_a_thin_wall),
        cmocka_unit_test(balls_that_meet_head_on_rebound_and_keep_their_momentum),
        cmocka_unit_test(balls_whose_paths_cross_collide_only_if_they_come_together),
        cmocka_unit_test(no_spinning_bullet_passes_any_kind_of_wall),
        cmocka_unit_test(bullets_hand_their_momentum_to_a_thin_loose_plate),
        cmocka_unit_test(row_of_balls_that_is_driven_into_a_wall_keeps_its_order),
        cmocka_unit_test(balls_that_are_knocked_at_each_other_within_a_tick_do_not_pass),
        cmocka_unit_test(whirling_paddle_hits_a_ball_that_it_would_jump_over),
        cmocka_unit_test(struck_ball_flies_through_sensors_and_what_it_ignores),
        cmocka_unit_test(collision_in_a_crowd_that_flies_as_one_holds_nobody_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
