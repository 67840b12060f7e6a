// Bodies on meshes and height fields: what holds them, from which side, and how it moves them.
#include "level_lab.h"
#include "particle_lab.h"

static void every_shape_dropped_on_hills_stays_on_them(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (ground_form form = 0; form < GROUND_FORMS; form++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO), make_ground(form, rolling_hills, 200, 0.5), 0.8);
        orr_body_id bodies[5 * RIDER_KINDS];
        double sizes[5 * RIDER_KINDS];
        for (int i = 0; i < 5 * RIDER_KINDS; i++) {
            const int row = i / RIDER_KINDS;
            orr_body_def def = moving(VEC(i % RIDER_KINDS * 7 - 25, 4, row * 7 - 14),
                                      VEC(0, -random_between(&seed, 0, 40), 0));
            def.rotation = random_rotation(&seed);
            def.linear_damping = def.angular_damping = 1;
            sizes[i] = 0.02 * pow(80, random_between(&seed, 0, 1));
            bodies[i] = add_rider(&place, def, (rider)(i % RIDER_KINDS), sizes[i], 0.8);
        }
        run(&place, 360);
        for (int i = 0; i < 5 * RIDER_KINDS; i++) {
            const orr_vec3 at = state_of(&place, bodies[i]).position;
            // Between its points the mesh is up to 3 cm from the formula.
            assert_near(at.y - rolling_hills(at.x, at.z), sizes[i], 0.65 * sizes[i] + 0.04);
        }
        lab_close(&place);
    }
}

static void box_pressed_into_a_corner_rests_on_all_three_faces_and_sleeps(void **state)
{
    (void)state;
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.gravity = VEC(-4, -9, -3);
    lab place = lab_from(def);
    const orr_body_id room = add_geometry(&place, static_at(VEC(3, 3, 3)),
                                          make_block(ORR_GEOMETRY_MESH, VEC(3, 3, 3)), 0);
    const orr_body_id cube = add_rider(&place, dynamic_at(VEC(1, 1, 1.2)), RIDER_CUBE, 0.5, 0);
    run_until_asleep(&place, 300);
    assert_near(d3_length(d3_sub(state_of(&place, cube).position, VEC(0.5, 0.5, 0.5))), 0, 0.003);

    assert_ok(orr_body_set_state(place.system, room, &VEC(-20, 3, 3), NULL, NULL, NULL));
    run(&place, 30);
    assert_near(state_of(&place, cube).position.y, 0.5 - 9 * 0.25 / 2, 0.06);
    lab_close(&place);
}

static double ridges(double x, double z)
{
    (void)z;
    return fabs(fabs(x) - 1) < 0.01 ? 0.5 : 0;
}

static void plank_and_log_lie_across_two_ridges(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * GROUND_FORMS; trial++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO),
                     make_ground((ground_form)(trial / 2), ridges, 16, 0.5), 0.6);
        orr_shape_def log = capsule(0.1, 2);
        log.rotation = about(VEC(0, 0, 1), PI / 2);
        const orr_body_id body =
            add(&place, dynamic_at(VEC(0.3, 1, 0.1)), trial % 2 ? log : box(2, 0.1, 0.3));
        run_until_asleep(&place, 300);
        assert_near(d3_length(d3_sub(state_of(&place, body).position, VEC(0.3, 0.6, 0.1))), 0,
                    0.01);
        lab_close(&place);
    }
}

static void large_body_rests_level_on_a_fine_mesh(void **state)
{
    (void)state;
    static const rider kinds[] = {RIDER_CUBE, RIDER_DRUM, RIDER_HULL, RIDER_CAPSULE};
    for (int trial = 0; trial < 8; trial++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO),
                     make_ground((ground_form)(trial / 4), level_ground, 120, 0.1), 0.6);
        const orr_body_id body =
            add_rider(&place, dynamic_at(VEC(0.03, 3.5, 0.04)), kinds[trial % 4], 3, 0.6);
        run_until_asleep(&place, 300);
        const orr_vec3 at = state_of(&place, body).position;
        assert_near(at.y, 3, 0.005);
        assert_near(hypot(at.x - 0.03, at.z - 0.04), 0, 0.05);
        lab_close(&place);
    }
}

static void single_sheet_stops_fast_bodies_from_either_side(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 8 * RIDER_KINDS; trial++) {
        const double side = trial / RIDER_KINDS % 2 ? 1 : -1;
        lab place = lab_in_space();
        add_geometry(&place, static_at(D3_ZERO), make_ground(GROUND_MESH, level_ground, 40, 1),
                     0.5);
        orr_body_def def =
            moving(VEC(random_between(&seed, 0, 1), side * random_between(&seed, 1, 4), 0.3),
                   VEC(10, -side * random_between(&seed, 20, 200), 0));
        def.rotation = random_rotation(&seed);
        const orr_body_id body = add_rider(&place, def, (rider)(trial % RIDER_KINDS), 0.05, 0.5);
        run(&place, 20);
        assert_true(side * state_of(&place, body).position.y > 0);
        lab_close(&place);
    }
}

static void spinning_body_that_is_thrown_at_a_floor_from_below_stays_below(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 1000; trial++) {
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO), make_ground(GROUND_MESH, level_ground, 2, 100),
                     0.6);
        orr_body_def def = moving(VEC(3, -1, 1), random_vector(&seed, 50));
        def.velocity.y += 55;
        def.angular_velocity = random_vector(&seed, 200);
        def.rotation = random_rotation(&seed);
        orr_shape_def egg = orr_default_shape(ORR_SHAPE_ELLIPSOID);
        egg.radii = d3_add(VEC(0.2, 0.2, 0.2), random_vector(&seed, 0.1));
        const orr_body_id body = add(&place, def, egg);
        run(&place, 60);
        assert_true(state_of(&place, body).position.y < 0);
        lab_close(&place);
    }
}

static void body_under_a_floor_or_a_height_field_comes_up(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * RIDER_KINDS; trial++) {
        const ground_form form = (ground_form)(trial % 2);
        lab place = lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO), make_ground(form, level_ground, 60, 0.5), 0.6);
        const orr_body_def def = dynamic_at(VEC(0.1, form == GROUND_MESH ? -0.1 : -2, 0.2));
        const orr_body_id body = add_rider(&place, def, (rider)(trial / 2), 0.5, 0.6);
        run(&place, 180);
        assert_near(state_of(&place, body).position.y, 0.5, 0.01);
        lab_close(&place);
    }
}

static void ball_bounces_on_an_inner_edge_to_the_square_of_its_restitution(void **state)
{
    (void)state;
    for (ground_form form = 0; form < GROUND_FORMS; form++) {
        lab place = lab_on_earth();
        orr_geometry *ground = make_ground(form, level_ground, 4, 1);
        add(&place, static_at(D3_ZERO), with_surface(shape_of(ground), 0, 0.8));
        orr_geometry_release(ground);
        const orr_body_id ball = add(&place, dynamic_at(VEC(0, 2.25, 0.01 * (int)form)),
                                     with_surface(sphere(0.25), 0, 0.8));
        run(&place, 45);
        assert_within_share(next_apex(&place, ball) - 0.25, 2 * 0.8 * 0.8, 0.01);
        assert_near(state_of(&place, ball).velocity.z, 0, 0.01);
        lab_close(&place);
    }
}

static void kinematic_mesh_carries_and_pushes(void **state)
{
    (void)state;
    lab place = lab_on_earth();
    orr_body_def def = moving(D3_ZERO, VEC(0, 0.5, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    def.angular_velocity = VEC(0, 0.3, 0);
    add_geometry(&place, def, make_ground(GROUND_MESH, level_ground, 20, 1), 1);
    const orr_body_id carried = add_rider(&place, dynamic_at(VEC(4, 0.5, 0)), RIDER_CUBE, 0.5, 1);
    run(&place, 180);
    assert_near(state_of(&place, carried).position.y, 0.5 + 0.5 * 3, 0.01);
    assert_within_share(d3_length(state_of(&place, carried).velocity), hypot(0.5, 4 * 0.3), 0.02);
    lab_close(&place);

    place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    const orr_body_id pushed = add_rider(&place, dynamic_at(VEC(3, 0.5, 0)), RIDER_CUBE, 0.5, 0.6);
    run_until_asleep(&place, 100);
    def = moving(VEC(0, 1, 0), VEC(1, 0, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    add_geometry(&place, def, make_block(ORR_GEOMETRY_MESH, VEC(1, 1, 2)), 0);
    run(&place, 240);
    assert_near(state_of(&place, pushed).position.x, 4 + 1 + 0.5, 0.02);
    lab_close(&place);
}

static double valley(double x, double z)
{
    (void)z;
    return fabs(x);
}

static void ball_and_particle_rest_on_both_sides_of_a_valley(void **state)
{
    (void)state;
    for (int trial = 0; trial < 2 * GROUND_FORMS; trial++) {
        lab place = trial % 2 ? particles_on_earth() : lab_on_earth();
        add_geometry(&place, static_at(D3_ZERO),
                     make_ground((ground_form)(trial / 2), valley, 8, 1), 0);
        orr_body_def def = dynamic_at(VEC(1.2, 3, 0.3));
        def.mass = 1;
        const orr_body_id ball = add(&place, def, with_surface(sphere(0.2), 0, 0));
        run(&place, 240);
        assert_near(d3_length(d3_sub(state_of(&place, ball).position, VEC(0, 0.2 * sqrt(2), 0.3))),
                    0, 0.003);
        lab_close(&place);
    }
}

static void run_backwards(void *user, orr_task_fn *task, void *context, uint32_t count)
{
    (void)user;
    while (count > 0) {
        task(context, --count);
    }
}

static void restores_and_the_order_of_tasks_change_no_bit(void **state)
{
    (void)state;
    static uint8_t bytes[1 << 20];
    uint64_t seed = 3;
    lab first = lab_on_earth();
    add_geometry(&first, static_at(VEC(-8, 0, 0)), make_ground(GROUND_SOUP, rolling_hills, 16, 1),
                 0.6);
    add_geometry(&first, static_at(VEC(8, 0, 0)),
                 make_ground(GROUND_HEIGHTFIELD, rolling_hills, 32, 0.5), 0.6);
    for (int i = 0; i < 80; i++) {
        const int row = i / 10;
        orr_body_def def = dynamic_at(VEC(i % 10 * 2 - 9, 1.5, row * 1.6 - 6));
        def.rotation = random_rotation(&seed);
        add_rider(&first, def, (rider)(i % RIDER_KINDS), 0.4, 0.6);
    }
    orr_workspace_def backwards = orr_default_workspace();
    backwards.task_runner.parallel_for = run_backwards;
    for (int round = 0; round < 8; round++) {
        lab second;
        size_t size = 0;
        assert_ok(orr_system_save(first.system, bytes, sizeof bytes, &size));
        assert_ok(orr_system_restore(bytes, size, NULL, &second.system, NULL));
        assert_ok(orr_workspace_create(&backwards, &second.workspace, NULL));
        run(&first, 37);
        run(&second, 37);
        assert_true(orr_system_hash(first.system) == orr_system_hash(second.system));
        lab_close(&second);
    }
    lab_close(&first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_dropped_on_hills_stays_on_them),
        cmocka_unit_test(box_pressed_into_a_corner_rests_on_all_three_faces_and_sleeps),
        cmocka_unit_test(plank_and_log_lie_across_two_ridges),
        cmocka_unit_test(large_body_rests_level_on_a_fine_mesh),
        cmocka_unit_test(single_sheet_stops_fast_bodies_from_either_side),
        cmocka_unit_test(spinning_body_that_is_thrown_at_a_floor_from_below_stays_below),
        cmocka_unit_test(body_under_a_floor_or_a_height_field_comes_up),
        cmocka_unit_test(ball_bounces_on_an_inner_edge_to_the_square_of_its_restitution),
        cmocka_unit_test(kinematic_mesh_carries_and_pushes),
        cmocka_unit_test(ball_and_particle_rest_on_both_sides_of_a_valley),
        cmocka_unit_test(restores_and_the_order_of_tasks_change_no_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
