// Particles in flight and in collision, and what a system of them refuses.
#include <string.h>

#include "physics/particle_lab.h"

static void particle_bounces_to_restitution_squared_of_its_drop(void **unused)
{
    (void)unused;
    const double rates[] = {60, 30, 240, 60};
    for (int i = 0; i < 16; i++) {
        const double e = 1 - (i % 4) * 0.7 / 3;
        const double u = i / 4 == 3 ? 100 : 1;
        lab place = lab_from(orr_default_system(ORR_SYSTEM_PARTICLES, u));
        add_ground(&place, 0.6, e);
        const orr_body_id ball =
            add(&place, dynamic_at(VEC(0, 5.1 * u, 0)), with_surface(sphere(0.1 * u), 0.6, e));
        orr_body_state state = state_of(&place, ball);
        while (state.velocity.y <= 0) {
            assert_ok(orr_system_update(place.system, place.workspace, 1 / rates[i / 4]));
            state = state_of(&place, ball);
            assert_true(state.position.y > 0.099 * u && state.awake);
        }
        const double apex = state.position.y + pow(state.velocity.y, 2) / (2 * GRAVITY * u);
        assert_within_share(apex - 0.1 * u, 5 * u * e * e, 0.005);
        lab_close(&place);
    }
}

static void bouncing_particle_comes_to_rest_on_the_ground(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    add_ground(&place, 0.6, 0.7);
    const orr_body_id ball =
        add(&place, moving(VEC(0, 2, 0), VEC(1, 0, 0)), with_surface(sphere(0.1), 0.6, 0.7));
    run_until_asleep(&place, 400);
    assert_near(state_of(&place, ball).position.y, 0.1, 1e-4);
    lab_close(&place);
}

static void assert_cradle_sends_off(int strikers, double gap, orr_joint_kind kind)
{
    lab place = particles_on_earth();
    orr_body_id balls[5];
    const double angle = 0.5;
    for (int i = 0; i < 5; i++) {
        const orr_vec3 hook = VEC(i * (0.2 + gap), 0, 0);
        const orr_vec3 string = i < strikers ? VEC(-sin(angle), -cos(angle), 0) : VEC(0, -1, 0);
        balls[i] = add(&place, dynamic_at(d3_add(hook, string)), with_surface(sphere(0.1), 0.6, 1));
        add_tether(&place, orr_default_joint(kind), balls[i], hook);
    }
    run(&place, 40);
    const double speed = sqrt(2 * GRAVITY * (1 - cos(angle)));
    for (int i = 0; i < 5; i++) {
        const orr_body_state state = state_of(&place, balls[i]);
        const double at_the_bottom =
            sqrt(fabs(d3_length_squared(state.velocity) + 2 * GRAVITY * (state.position.y + 1)));
        assert_near(at_the_bottom, i >= 5 - strikers ? speed : 0, 0.01 * speed);
    }
    lab_close(&place);
}

static void cradle_sends_off_as_many_as_struck_it(void **unused)
{
    (void)unused;
    for (int strikers = 1; strikers <= 3; strikers++) {
        assert_cradle_sends_off(strikers, 0, ORR_JOINT_ROD);
        assert_cradle_sends_off(strikers, 0.001, ORR_JOINT_ROD);
        assert_cradle_sends_off(strikers, 0, ORR_JOINT_CABLE);
    }
}

static void swarm_of_elastic_particles_keeps_its_momentum_and_stays_apart(void **unused)
{
    (void)unused;
    enum {
        COUNT = 600
    };
    static orr_body_id bodies[COUNT];
    lab place = particles_in_space();
    uint64_t seed = 3;
    for (int i = 0; i < COUNT; i++) {
        const int row = i / 10 % 10;
        const int layer = i / 100;
        const orr_vec3 velocity = d3_add(VEC(20, 0, 0), random_vector(&seed, 1));
        bodies[i] = add(&place, moving(d3_scale(VEC(i % 10, row, layer), 0.25), velocity),
                        with_surface(sphere(random_between(&seed, 0.05, 0.12)), 0, 1));
    }
    const totals before = totals_of(&place, bodies, COUNT);
    run(&place, 30);
    const totals after = totals_of(&place, bodies, COUNT);
    assert_near(d3_length(d3_sub(after.momentum, before.momentum)), 0,
                1e-5 * d3_length(before.momentum));
    assert_within_share(after.kinetic_energy, before.kinetic_energy, 1e-3);
    for (int i = 0; i < COUNT; i++) {
        for (int k = 0; k < i; k++) {
            assert_true(distance_between(&place, bodies[i], bodies[k]) > 0.095);
        }
    }
    lab_close(&place);
}

static void slope_holds_by_static_friction_and_slows_by_dynamic(void **unused)
{
    (void)unused;
    for (int steep = 0; steep < 2; steep++) {
        const double angle = atan(steep ? 0.62 : 0.58);
        lab place = particles_on_earth();
        orr_shape_def shapes[2] = {plane(), sphere(0.1)};
        for (int i = 0; i < 2; i++) {
            shapes[i].friction = 0.3;
            shapes[i].static_friction = 0.6;
        }
        shapes[0].rotation = about(VEC(0, 0, 1), angle);
        add(&place, static_at(D3_ZERO), shapes[0]);
        const orr_vec3 start = VEC(-0.1 * sin(angle), 0.1 * cos(angle), 0);
        const orr_body_id bead = add(&place, dynamic_at(start), shapes[1]);
        run(&place, 60);
        const double expected = steep ? GRAVITY * (sin(angle) - 0.3 * cos(angle)) / 2 : 0;
        assert_near(d3_length(d3_sub(state_of(&place, bead).position, start)), expected,
                    0.01 * expected + 1e-4);
        lab_close(&place);
    }
}

static void pyramid_of_particles_stands_and_sleeps(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    add_ground(&place, 0.6, 0);
    orr_body_id top = {0};
    for (int level = 0; level < 5; level++) {
        for (int i = 0; i < (5 - level) * (5 - level); i++) {
            const int row = i / (5 - level);
            const orr_vec3 at = VEC(0.2 * (i % (5 - level)) + 0.1 * level,
                                    0.1 + 0.1 * sqrt(2) * level, 0.2 * row + 0.1 * level);
            top = add_particle(&place, dynamic_at(at), 1, 0.1);
        }
    }
    run_until_asleep(&place, 120);
    assert_near(state_of(&place, top).position.y, 0.1 + 0.4 * sqrt(2), 0.005);
    lab_close(&place);
}

static void fast_particle_stops_at_a_thin_shape_of_any_kind(void **unused)
{
    (void)unused;
    const orr_shape_def walls[] = {box(0.005, 1, 1), capsule(0.01, 1), sphere(0.01),
                                   ellipsoid(0.005, 1, 1)};
    for (int i = 0; i < 40; i++) {
        lab place = particles_in_space();
        add(&place, static_at(D3_ZERO), walls[i % 4]);
        const orr_body_id shot =
            add_particle(&place, moving(VEC(-3 - 0.37 * i, 0, 0), VEC(900, 0, 0)), 1, 0.01);
        run(&place, 4);
        assert_near(state_of(&place, shot).position.x, -0.015, 0.006);
        lab_close(&place);
    }
}

static void particle_that_is_struck_at_a_thin_wall_stays_on_its_side(void **unused)
{
    (void)unused;
    lab place = particles_in_space();
    add(&place, static_at(D3_ZERO), box(0.005, 1, 1));
    const orr_shape_def ball = with_surface(sphere(0.02), 0, 1);
    const orr_body_id struck = add(&place, dynamic_at(VEC(-0.5, 0, 0)), ball);
    add(&place, moving(VEC(-1, 0, 0), VEC(300, 0, 0)), ball);
    for (int tick = 0; tick < 5; tick++) {
        run(&place, 1);
        assert_true(state_of(&place, struck).position.x < 0);
    }
    lab_close(&place);
}

static void moving_paddle_wakes_a_particle_and_sends_it_off_at_twice_its_speed(void **unused)
{
    (void)unused;
    lab place = particles_in_space();
    orr_body_def def = moving(VEC(-3, 0, 0), VEC(2, 0, 0));
    def.motion = ORR_MOTION_KINEMATIC;
    add(&place, def, with_surface(box(0.1, 1, 1), 0, 1));
    const orr_body_id ball = add(&place, dynamic_at(D3_ZERO), with_surface(sphere(0.1), 0, 1));
    run(&place, 60);
    assert_false(state_of(&place, ball).awake);
    run(&place, 60);
    assert_near(state_of(&place, ball).velocity.x, 4, 1e-3);
    lab_close(&place);
}

static void sleeper_follows_a_support_that_shrinks_and_falls_when_it_leaves(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    const orr_body_id table = add(&place, static_at(D3_ZERO), box(1, 1, 1));
    const orr_body_id ball = add_particle(&place, dynamic_at(VEC(0, 1.1, 0)), 1, 0.1);
    run_until_asleep(&place, 60);
    const orr_shape_def lower = box(1, 0.5, 1);
    assert_ok(orr_body_set_shapes(place.system, table, &lower, 1, ORR_AUTO));
    run_until_asleep(&place, 90);
    assert_near(state_of(&place, ball).position.y, 0.6, 1e-4);
    const orr_shape_def larger = sphere(0.2);
    assert_ok(orr_body_set_shapes(place.system, ball, &larger, 1, 2));
    run_until_asleep(&place, 120);
    assert_near(state_of(&place, ball).position.y, 0.7, 1e-3);
    assert_ok(orr_body_leave(place.system, table));
    run(&place, 60);
    assert_near(state_of(&place, ball).position.y, 0.7 - GRAVITY / 2, 0.02);
    lab_close(&place);
}

static void balls_on_a_cable_clack_unless_they_overlapped_when_it_entered(void **unused)
{
    (void)unused;
    for (int overlapping = 0; overlapping < 2; overlapping++) {
        lab place = particles_in_space();
        const double start = overlapping ? 0.15 : 1;
        const orr_shape_def ball = with_surface(sphere(0.1), 0, 1);
        const orr_body_id a = add(&place, moving(VEC(-start, 0, 0), VEC(0.2, 0, 0)), ball);
        const orr_body_id b = add(&place, dynamic_at(D3_ZERO), ball);
        add_link(&place, ORR_JOINT_CABLE, a, b);
        run(&place, overlapping ? 60 : 270);
        assert_near(state_of(&place, b).velocity.x, overlapping ? 0 : 0.2, 1e-4);
        lab_close(&place);
    }
}

static void hits_are_listed_and_an_added_one_acts_for_its_step(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    const orr_body_id ground = add_ground(&place, 0.4, 0);
    const orr_body_id ball = add_particle(&place, dynamic_at(VEC(0, 0.1, 0)), 1, 0.1);
    const orr_body_id point = add_particle(&place, moving(VEC(5, 1, 0), VEC(4, 0, 0)), 1, 0);
    assert_ok(orr_system_start_frame(place.system, TICK_S));
    assert_ok(orr_system_generate_hits(place.system, place.workspace));
    orr_hit hit;
    assert_int_equal(orr_system_hits(place.system, &hit, 1), 1);
    assert_true(hit.a.value == ball.value && hit.b.value == ground.value);
    assert_near(d3_length(d3_sub(hit.normal, VEC(0, 1, 0))) + d3_length(hit.location), 0, 1e-6);
    assert_near(hit.dynamic_friction, 0.5, 1e-6);
    hit = (orr_hit){
        .a = point, .location = VEC(5, 1, 0), .normal = VEC(-1, 0, 0), .restitution = 0.5};
    assert_ok(orr_system_add_hit(place.system, &hit));
    assert_int_equal(orr_system_hits(place.system, NULL, 0), 2);
    assert_ok(orr_system_advance(place.system, place.workspace));
    assert_ok(orr_system_finish(place.system, place.workspace));
    assert_near(state_of(&place, point).velocity.x, -2, 1e-5);
    assert_int_equal(orr_system_hits(place.system, NULL, 0), 1);
    assert_ok(orr_body_leave(place.system, ground));
    assert_int_equal(orr_system_hits(place.system, NULL, 0), 0);
    lab_close(&place);
}

static void particle_is_held_to_the_speed_limit_and_leaves_at_the_bounds(void **unused)
{
    (void)unused;
    orr_system_def def = orr_default_system(ORR_SYSTEM_PARTICLES, 1);
    def.max_speed = 5;
    def.bounds_min.y = -10;
    lab place = lab_from(def);
    const orr_body_id body = add_particle(&place, dynamic_at(D3_ZERO), 1, 0);
    add_link(&place, ORR_JOINT_ROD, body, add_particle(&place, dynamic_at(VEC(1, 0, 0)), 1, 0));
    run(&place, 60);
    assert_near(state_of(&place, body).velocity.y, -5, 1e-4);
    run_until_asleep(&place, 90);
    size_t count = 0;
    assert_int_equal(orr_system_body_events(place.system, &count)->kind, ORR_BODY_LEFT_BOUNDS);
    assert_int_equal(count, 2);
    assert_int_equal(orr_system_count(place.system, ORR_COUNT_JOINTS), 0);
    lab_close(&place);
}

static void assert_refused(const lab *place, orr_status status, const char *start)
{
    assert_int_equal(status, ORR_INVALID);
    assert_memory_equal(orr_system_error(place->system), start, strlen(start));
}

static void what_a_particle_cannot_be_is_refused(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_shape_def shapes[2] = {box(1, 1, 1), sphere(1)};
    orr_body_def def = dynamic_at(D3_ZERO);
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "mass: a particle needs");
    def.shapes = shapes;
    def.shape_count = 2;
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "shapes: a particle has one");
    def.shape_count = 1;
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "shapes[0]: ");
    def.shapes = &shapes[1];
    def.angular_velocity.x = 1;
    assert_refused(&place, orr_body_enter(place.system, &def, NULL), "angular_velocity: ");
    const orr_body_id body = add_particle(&place, dynamic_at(D3_ZERO), 1, 0);
    assert_refused(&place, orr_body_set_sustained_force(place.system, body, NULL, &VEC(1, 0, 0)),
                   "torque: a particle does not turn");
    lab_close(&place);
}

static void joint_that_makes_no_sense_in_its_system_is_refused(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    orr_joint_def def = orr_default_joint(ORR_JOINT_BALL);
    const orr_body_id a = def.a = add_particle(&place, dynamic_at(D3_ZERO), 1, 0);
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "ball: needs a rigid");
    def = orr_default_joint(ORR_JOINT_CABLE);
    def.a = a;
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "cable.anchor: is needed");
    def.b = add_particle(&place, dynamic_at(D3_ZERO), 1, 0);
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "cable.length: is needed");
    def.length = -1;
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "cable.length: must be");
    def.anchor = VEC(1, 0, 0);
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "cable.anchor: is a point");
    lab_close(&place);

    place = lab_on_earth();
    def = orr_default_joint(ORR_JOINT_ROD);
    def.a = add(&place, dynamic_at(D3_ZERO), sphere(1));
    assert_refused(&place, orr_joint_enter(place.system, &def, NULL), "rod.anchor: is needed");
    lab_close(&place);
}

static void particles_that_start_at_one_point_spread_gently_over_the_ground(void **unused)
{
    (void)unused;
    lab place = particles_on_earth();
    add_ground(&place, 0.6, 0);
    orr_body_id heap[40];
    for (int i = 0; i < 40; i++) {
        heap[i] = add_particle(&place, dynamic_at(VEC(0, 1, 0)), 1, 0.1);
    }
    for (int tick = 0; tick < 120; tick++) {
        run(&place, 1);
        for (int i = 0; i < 40; i++) {
            assert_true(state_of(&place, heap[i]).position.y < 3);
        }
    }
    run_until_asleep(&place, 600);
    for (int i = 0; i < 40; i++) {
        assert_true(state_of(&place, heap[i]).position.y < 0.5);
    }
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(particle_bounces_to_restitution_squared_of_its_drop),
        cmocka_unit_test(bouncing_particle_comes_to_rest_on_the_ground),
        cmocka_unit_test(cradle_sends_off_as_many_as_struck_it),
        cmocka_unit_test(swarm_of_elastic_particles_keeps_its_momentum_and_stays_apart),
        cmocka_unit_test(slope_holds_by_static_friction_and_slows_by_dynamic),
        cmocka_unit_test(pyramid_of_particles_stands_and_sleeps),
        cmocka_unit_test(particles_that_start_at_one_point_spread_gently_over_the_ground),
        cmocka_unit_test(fast_particle_stops_at_a_thin_shape_of_any_kind),
        cmocka_unit_test(particle_that_is_struck_at_a_thin_wall_stays_on_its_side),
        cmocka_unit_test(moving_paddle_wakes_a_particle_and_sends_it_off_at_twice_its_speed),
        cmocka_unit_test(sleeper_follows_a_support_that_shrinks_and_falls_when_it_leaves),
        cmocka_unit_test(balls_on_a_cable_clack_unless_they_overlapped_when_it_entered),
        cmocka_unit_test(hits_are_listed_and_an_added_one_acts_for_its_step),
        cmocka_unit_test(particle_is_held_to_the_speed_limit_and_leaves_at_the_bounds),
        cmocka_unit_test(what_a_particle_cannot_be_is_refused),
        cmocka_unit_test(joint_that_makes_no_sense_in_its_system_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
