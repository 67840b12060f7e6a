// Cylinders, cones and hulls in motion, against the formulas for rolling.
#include "physics/convex_lab.h"
#include "physics/level_lab.h"

static lab restless_lab(void)
{
    orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    def.sleep = false;
    return lab_from(def);
}

static orr_shape_def block_hull(double x, double y, double z, orr_vec3 centre)
{
    orr_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = d3_add(centre, VEC(i & 1 ? x : -x, i & 2 ? y : -y, i & 4 ? z : -z));
    }
    return hull_shape(corners, 8);
}

enum {
    FLOOR_KINDS = 4
};

// Its top is the plane through the origin that `rotation` gives.
static void add_floor(lab *place, int kind, orr_quat rotation)
{
    orr_shape_def floor = kind == 0   ? plane()
                          : kind == 1 ? box(200, 1, 200)
                          : kind == 2 ? cylinder(200, 1)
                                      : block_hull(200, 1, 200, D3_ZERO);
    floor.position.y = kind == 0 ? 0 : -1;
    orr_body_def def = static_at(D3_ZERO);
    def.rotation = rotation;
    add(place, def, floor);
    orr_geometry_release(floor.geometry);
}

// With its axis along z.
static orr_body_def lying_at(orr_vec3 position)
{
    orr_body_def def = dynamic_at(position);
    def.rotation = about(VEC(1, 0, 0), PI / 2);
    return def;
}

static orr_body_id add_roller(lab *place, orr_shape_def shape, double speed)
{
    orr_body_def def = lying_at(VEC(0, shape.radius, 0));
    def.velocity.x = speed;
    def.angular_velocity.z = -speed / shape.radius;
    return add(place, def, shape);
}

static double energy_of(const lab *place, orr_body_id body)
{
    const totals sum = totals_of(place, &body, 1);
    return sum.kinetic_energy + GRAVITY * sum.weight_height;
}

static void a_cylinder_rolls_straight_without_bumps_or_loss(void **unused)
{
    (void)unused;
    const double speeds[] = {0.05, 3, 40};
    for (int i = 0; i < 6 * FLOOR_KINDS; i++) {
        lab place = restless_lab();
        add_floor(&place, i / 6, DQUAT_IDENTITY);
        const double speed = speeds[i % 3];
        const orr_body_id roller = add_roller(&place, cylinder(0.3, i % 2 ? 0.1 : 1), speed);
        run(&place, 20);
        for (int tick = 0; tick < 220; tick++) {
            run(&place, 1);
            const orr_body_state now = state_of(&place, roller);
            assert_near(now.velocity.y, 0, 0.005);
            assert_near(now.position.y, 0.3, 0.001);
            assert_within_share(now.velocity.x, speed, 0.005);
            assert_near(now.position.z, 0, 0.002 * speed);
        }
        lab_close(&place);
    }
}

static void a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_sliding_rate(void **unused)
{
    (void)unused;
    const double radii[] = {0.02, 0.5, 10};
    const double slope = 0.3;
    for (int i = 0; i < 3 * FLOOR_KINDS; i++) {
        lab place = lab_on_earth();
        const orr_quat tilt = about(VEC(0, 0, 1), -slope);
        const double radius = radii[i % 3];
        add_floor(&place, i / 3, tilt);
        const orr_body_id roller =
            add(&place, lying_at(dquat_rotate(tilt, VEC(0, radius, 0))), cylinder(radius, radius));
        run(&place, 90);
        assert_within_share(d3_length(state_of(&place, roller).velocity),
                            2.0 / 3 * GRAVITY * sin(slope) * 1.5, 0.01);
        lab_close(&place);
    }
}

// The torque is the coefficient times the load and the radius, against 3/2 m r^2.
static void rolling_friction_stops_a_cylinder_where_the_formula_says(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    orr_shape_def shapes[2] = {plane(), cylinder(0.3, 0.2)};
    shapes[0].rolling_friction = shapes[1].rolling_friction = 0.05;
    add(&place, static_at(D3_ZERO), shapes[0]);
    const orr_body_id roller = add_roller(&place, shapes[1], 2);
    run_until_asleep(&place, 600);
    assert_within_share(state_of(&place, roller).position.x, 2 * 2 / (2 * 0.05 * GRAVITY / 1.5),
                        0.02);
    lab_close(&place);
}

static void drums_and_hulls_stand_in_stacks(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 3 * FLOOR_KINDS; trial++) {
        lab place = lab_on_earth();
        add_floor(&place, trial / 3, DQUAT_IDENTITY);
        const orr_shape_def block = block_hull(0.5, 0.4, 0.5, D3_ZERO);
        orr_body_id top = {0};
        orr_body_def def;
        for (int i = 0; i < 10; i++) {
            def = dynamic_at(
                d3_add(VEC(0, 0.4 + 0.8 * i, 0), d3_mul(random_vector(&seed, 0.03), VEC(1, 0, 1))));
            def.rotation = about(VEC(0, 1, 0), random_between(&seed, 0, 1));
            const bool is_block = trial % 3 == 0 || (trial % 3 == 1 && i % 2);
            top = add(&place, def, i == 9 ? cone(0.5, 0.4) : is_block ? block : cylinder(0.5, 0.4));
        }
        run_until_asleep(&place, 400);
        assert_near(d3_length(d3_sub(state_of(&place, top).position, def.position)), 0, 0.03);
        orr_geometry_release(block.geometry);
        lab_close(&place);
    }
}

static void logs_lie_in_a_pyramid_between_two_stops(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_floor(&place, 0, DQUAT_IDENTITY);
    add(&place, static_at(VEC(-1.35, 0, 0)), box(0.1, 0.5, 2));
    add(&place, static_at(VEC(1.35, 0, 0)), box(0.1, 0.5, 2));
    orr_body_id top = {0};
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i < 5 - row; i++) {
            const orr_vec3 at = {-1 + 0.25 * row + 0.5 * i, 0.25 + 0.25 * sqrt(3) * row, 0.05 * i};
            top = add(&place, lying_at(at), cylinder(0.25, 1.5));
        }
    }
    run_until_asleep(&place, 300);
    assert_near(d3_length(d3_sub(state_of(&place, top).position, VEC(0, 0.25 + sqrt(3), 0))), 0,
                0.01);
    lab_close(&place);
}

static void a_coin_spins_and_topples_without_gaining_energy(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (uint64_t trial = 0; trial < trial_count(24); trial++) {
        lab place = restless_lab();
        add_floor(&place, (int)(trial % FLOOR_KINDS), DQUAT_IDENTITY);
        const double radius = 0.012 * pow(100, random_between(&seed, 0, 1));
        const double half = radius * random_between(&seed, 0.04, 0.15);
        const double tilt = random_between(&seed, 0.3, 1.3);
        orr_body_def def = dynamic_at(VEC(0, radius * sin(tilt) + half * cos(tilt), 0));
        def.rotation = about(VEC(1, 0, 0), tilt);
        def.angular_velocity.y = random_between(&seed, 0, 3) * sqrt(GRAVITY / radius);
        const orr_body_id coin = add(&place, def, cylinder(radius, half));
        const double start = energy_of(&place, coin);
        for (int tick = 0; tick < 1200; tick++) {
            run(&place, 1);
            assert_true(energy_of(&place, coin) < 1.02 * start);
            assert_true(state_of(&place, coin).position.y > 0.5 * half);
        }
        lab_close(&place);
    }
}

// A disc that is tilted by a from flat, with its centre at rest, wobbles at sqrt(4 g / (r sin a)).
static void a_tilted_disc_wobbles_at_the_rate_of_eulers(void **unused)
{
    (void)unused;
    lab place = restless_lab();
    add_ground(&place, 1, 0);
    const double radius = 1;
    const double tilt = 0.7;
    const double rate = sqrt(4 * GRAVITY / (radius * sin(tilt)));
    orr_body_def def = dynamic_at(VEC(0, radius * sin(tilt) + 0.005 * cos(tilt), 0));
    def.rotation = about(VEC(0, 0, 1), tilt);
    def.angular_velocity = d3_scale(VEC(cos(tilt), sin(tilt), 0), rate * sin(tilt));
    const orr_body_id disc = add(&place, def, with_surface(cylinder(radius, 0.005), 1, 0));
    const double start = energy_of(&place, disc);
    orr_vec3 axis = dquat_rotate(def.rotation, VEC(0, 1, 0));
    double turned = 0;
    for (int tick = 0; tick < 30; tick++) {
        run(&place, 1);
        const orr_vec3 next = dquat_rotate(state_of(&place, disc).rotation, VEC(0, 1, 0));
        turned += atan2(d3_cross(axis, next).y, axis.x * next.x + axis.z * next.z);
        axis = next;
    }
    assert_within_share(turned, rate / 2, 0.05);
    assert_near(energy_of(&place, disc) / start, 0.95, 0.05);
    lab_close(&place);
}

static void a_cone_rolls_in_a_circle_about_its_tip(void **unused)
{
    (void)unused;
    for (int floor = 0; floor < FLOOR_KINDS; floor++) {
        lab place = restless_lab();
        add_floor(&place, floor, DQUAT_IDENTITY);
        // Its tip is at the origin, and it lies along -x.
        const double half_angle = atan2(0.3, 1);
        const orr_vec3 to_base = {-cos(half_angle), sin(half_angle), 0};
        orr_body_def def = dynamic_at(d3_scale(to_base, 0.5));
        def.rotation = about(VEC(0, 0, 1), -PI / 2 - half_angle);
        def.angular_velocity.x = 4;
        def.velocity = d3_cross(def.angular_velocity, d3_scale(to_base, 0.75));
        const orr_body_id body = add(&place, def, cone(0.3, 0.5));
        for (int tick = 1; tick <= 300; tick++) {
            run(&place, 1);
            const orr_body_state now = state_of(&place, body);
            const orr_vec3 tip = d3_add(now.position, dquat_rotate(now.rotation, VEC(0, 0.5, 0)));
            assert_near(d3_length(tip), 0, 0.01);
            const double angle = 4 * tan(half_angle) * tick * TICK_S;
            assert_near(now.position.z, 0.5 * cos(half_angle) * sin(angle), 0.002 + 0.01 * angle);
        }
        lab_close(&place);
    }
}

static void driven_wheels_carry_a_car_over_a_mesh_at_their_rim_speed(void **unused)
{
    (void)unused;
    const double speed = 25;
    const double radius = 0.35;
    lab place = lab_on_earth();
    add_geometry(&place, static_at(D3_ZERO), make_ground(GROUND_MESH, level_ground, 150, 2), 1);
    orr_body_def def = dynamic_at(VEC(-140, 0.5, 0.3));
    def.mass = 800;
    const orr_body_id chassis = add(&place, def, box(1.8, 0.2, 0.6));
    for (int i = 0; i < 4; i++) {
        def = lying_at(VEC(i & 1 ? -138.6 : -141.4, radius, i & 2 ? 1.1 : -0.5));
        def.mass = 30;
        orr_joint_def axle = orr_default_joint(ORR_JOINT_HINGE);
        axle.a = add(&place, def, with_surface(cylinder(radius, 0.12), 1, 0));
        axle.b = chassis;
        axle.anchor = def.position;
        axle.axis = VEC(0, 0, 1);
        axle.freedom.motor = (orr_motor){-speed / radius, 400};
        orr_joint_id joint;
        assert_ok(orr_joint_enter(place.system, &axle, &joint));
    }
    run(&place, 400);
    for (int tick = 0; tick < 200; tick++) {
        run(&place, 1);
        const orr_body_state now = state_of(&place, chassis);
        assert_within_share(now.velocity.x, speed, 0.02);
        assert_near(now.position.y, 0.5, 0.01);
        assert_near(now.velocity.y, 0, 0.05);
    }
    lab_close(&place);
}

// Left to rock on the true points, it would sink by its own size.
static void a_tiny_solid_comes_to_rest_on_top_of_a_huge_round_one(void **unused)
{
    (void)unused;
    const orr_shape_def smalls[] = {box(0.02, 0.01, 0.02), cylinder(0.02, 0.01), cone(0.02, 0.01)};
    const orr_shape_def larges[] = {sphere(5), capsule(5, 2), cylinder(5, 2), ellipsoid(6, 4, 5)};
    for (int i = 0; i < 12; i++) {
        lab place = lab_on_earth();
        orr_body_def def = lying_at(VEC(0, -5, 0));
        def.motion = ORR_MOTION_STATIC;
        add(&place, def, larges[i / 3]);
        def = dynamic_at(VEC(0.1, 0.05, 0.1));
        def.rotation = about(VEC(1, 0, 1), 0.2);
        const orr_body_id body = add(&place, def, smalls[i % 3]);
        run_until_asleep(&place, 200);
        assert_near(state_of(&place, body).position.y, 0.008, 0.002);
        lab_close(&place);
    }
}

static void a_hull_far_from_its_origin_rests_and_weighs_as_a_box_does(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    add_ground(&place, 0.6, 0);
    const orr_shape_def block = block_hull(0.5, 0.25, 1, VEC(30, 10, -20));
    const orr_body_id body = add(&place, dynamic_at(D3_ZERO), block);
    orr_geometry_release(block.geometry);
    run_until_asleep(&place, 300);
    assert_near(d3_length(d3_sub(state_of(&place, body).position, VEC(0, -9.75, 0))), 0, 0.02);
    assert_within_share(totals_of(&place, &body, 1).weight_height, 1000 * 0.25, 0.005);
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cylinder_rolls_straight_without_bumps_or_loss),
        cmocka_unit_test(a_cylinder_rolls_down_a_slope_at_two_thirds_of_the_sliding_rate),
        cmocka_unit_test(rolling_friction_stops_a_cylinder_where_the_formula_says),
        cmocka_unit_test(drums_and_hulls_stand_in_stacks),
        cmocka_unit_test(logs_lie_in_a_pyramid_between_two_stops),
        cmocka_unit_test(a_coin_spins_and_topples_without_gaining_energy),
        cmocka_unit_test(a_tilted_disc_wobbles_at_the_rate_of_eulers),
        cmocka_unit_test(a_cone_rolls_in_a_circle_about_its_tip),
        cmocka_unit_test(driven_wheels_carry_a_car_over_a_mesh_at_their_rim_speed),
        cmocka_unit_test(a_tiny_solid_comes_to_rest_on_top_of_a_huge_round_one),
        cmocka_unit_test(a_hull_far_from_its_origin_rests_and_weighs_as_a_box_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
