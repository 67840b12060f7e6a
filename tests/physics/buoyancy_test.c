// Floating, against Archimedes, and submerged volumes against counting points.
#include "core/forces/submerged.h"
#include "physics/convex_lab.h"
#include "physics/force_lab.h"

static orr_shape_def egg(double x, double y, double z)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_ELLIPSOID);
    shape.radii = VEC(x, y, z);
    return shape;
}

static bool is_inside(const orr_shape_def *shape, orr_vec3 p)
{
    if (shape->kind == ORR_SHAPE_BOX) {
        return true;
    }
    if (shape->kind == ORR_SHAPE_GEOMETRY) {
        return fabs(p.x) + fabs(p.y) / 0.5 + fabs(p.z) / 0.7 < 1;
    }
    if (shape->kind == ORR_SHAPE_CYLINDER || shape->kind == ORR_SHAPE_CONE) {
        const double share = shape->kind == ORR_SHAPE_CONE ? (1 - p.y / shape->half_height) / 2 : 1;
        return hypot(p.x, p.z) < share * shape->radius;
    }
    if (shape->kind == ORR_SHAPE_ELLIPSOID) {
        return d3_length(VEC(p.x / shape->radii.x, p.y / shape->radii.y, p.z / shape->radii.z)) < 1;
    }
    return d3_length(VEC(p.x, fmax(fabs(p.y) - shape->half_height, 0), p.z)) < shape->radius;
}

// Counts points of Roberts's low-discrepancy sequence within the shape's own box.
static submerged count_points(const orr_shape_def *shape, orr_vec3 half, orr_vec3 up, double depth)
{
    const int count = 100000;
    const double each = 8 * half.x * half.y * half.z / count;
    const double root = 1.22074408460575947536;
    submerged sum = {0};
    for (int i = 0; i < count; i++) {
        const orr_vec3 unit = {fmod(i / root, 1), fmod(i / (root * root), 1),
                               fmod(i / (root * root * root), 1)};
        const orr_vec3 point = d3_mul(half, d3_add_scaled(VEC(-1, -1, -1), unit, 2));
        if (d3_dot(point, up) < depth && is_inside(shape, point)) {
            sum.volume += each;
            sum.moment = d3_add_scaled(sum.moment, point, each);
        }
    }
    return sum;
}

static void submerged_part_of_every_shape_matches_a_count_of_points(void **unused)
{
    (void)unused;
    const orr_vec3 octahedron[] = {{1, 0, 0},    {-1, 0, 0},  {0, 0.5, 0},
                                   {0, -0.5, 0}, {0, 0, 0.7}, {0, 0, -0.7}};
    const orr_shape_def shapes[] = {
        sphere(0.7),        box(0.3, 1, 0.6), capsule(0.4, 0.7),        egg(1, 0.3, 0.6),
        cylinder(0.6, 0.5), cone(0.7, 0.6),   hull_shape(octahedron, 6)};
    const orr_vec3 halves[] = {{0.7, 0.7, 0.7}, {0.3, 1, 0.6},   {0.4, 1.1, 0.4}, {1, 0.3, 0.6},
                               {0.6, 0.5, 0.6}, {0.7, 0.6, 0.7}, {1, 0.5, 0.7}};
    const orr_vec3 square_on[] = {{1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
    uint64_t seed = 1;
    for (int trial = 0; trial < 105; trial++) {
        const solid shape = solid_from_def(&shapes[trial % 7]);
        const orr_vec3 up =
            trial < 21 ? square_on[trial / 7] : d3_normalise(random_vector(&seed, 1));
        const double depth = random_between(&seed, -1, 1.1) * solid_reach(&shape, up);
        const submerged found = submerged_part(&shape, up, depth);
        const submerged counted = count_points(&shapes[trial % 7], halves[trial % 7], up, depth);
        assert_near(found.volume, counted.volume, 2e-3);
        assert_near(d3_length(d3_sub(found.moment, counted.moment)), 0, 2e-3);
    }
    orr_geometry_release(shapes[6].geometry);
}

static orr_force_def water_at(double level)
{
    orr_force_def def = orr_default_force(ORR_FORCE_BUOYANCY);
    def.level = level;
    return def;
}

// Drops the shape tilted into water whose surface is at y = 2, and returns how it falls asleep.
static orr_body_state settle(void **kind, orr_shape_def shape, double density, double tick_hz)
{
    lab place = lab_from(earth_of(kind));
    orr_body_def def = dynamic_at(VEC(0, 3, 0));
    if (earth_of(kind).kind == ORR_SYSTEM_RIGID) {
        def.rotation = about(VEC(1, 0, 2), 0.6);
    }
    shape.density = density;
    const orr_body_id body = add(&place, def, shape);
    add_force(&place, water_at(2));
    run_for(&place, 30, tick_hz);
    const orr_body_state state = state_of(&place, body);
    assert_false(state.awake);
    lab_close(&place);
    return state;
}

static double tilt_sine(orr_body_state state)
{
    const orr_vec3 axis = dquat_rotate(state.rotation, VEC(0, 1, 0));
    return hypot(axis.x, axis.z);
}

// The share of a ball's volume that is under water, by the share of its height.
static double cap_share(double depth_share)
{
    return depth_share * depth_share * (3 - 2 * depth_share);
}

static void sphere_floats_at_the_depth_of_its_cap(void **kind)
{
    // The share of its height that is wet, and the tick rate. The first is a beach ball.
    const double cases[][2] = {{0.05, 60}, {0.3, 1}, {0.5, 240}, {0.8, 60}};
    for (int i = 0; i < 4; i++) {
        const orr_body_state ball =
            settle(kind, sphere(0.25), 1000 * cap_share(cases[i][0]), cases[i][1]);
        assert_within_share(2.25 - ball.position.y, 0.5 * cases[i][0], 0.01);
    }
}

static void stone_sinks_at_the_speed_that_drag_allows_and_drifts_with_the_current(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_shape_def shape = sphere(0.1);
    shape.density = 1005;
    const orr_body_id stone = add(&place, dynamic_at(D3_ZERO), shape);
    orr_force_def river = water_at(2);
    const orr_force_id force = add_force(&place, river);
    run(&place, 300);
    assert_within_share(state_of(&place, stone).velocity.y, -0.005 * GRAVITY / river.drag, 0.01);
    river.velocity.x = 1.5;
    assert_ok(orr_force_set(place.system, force, &river));
    run(&place, 300);
    assert_within_share(state_of(&place, stone).velocity.x, 1.5, 0.01);
    lab_close(&place);
}

static void pool_floats_what_is_in_it_up_to_its_brim(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_shape_def shape = sphere(0.25);
    shape.density = 1000 * cap_share(0.2);
    const orr_body_id in = add(&place, dynamic_at(VEC(0, 1, 0)), shape);
    const orr_body_id out = add(&place, dynamic_at(VEC(3, 1, 0)), shape);
    orr_force_def pool = water_at(0);
    pool.region.kind = ORR_REGION_BOX;
    pool.region.position.y = -1;
    pool.region.half_extents = VEC(2, 1, 2);
    add_force(&place, pool);
    run(&place, 600);
    assert_near(state_of(&place, in).position.y, 0.15, 1e-3);
    assert_within_share(state_of(&place, out).velocity.y, -10 * GRAVITY, 1e-3);
    lab_close(&place);
}

static void flat_box_rights_itself_and_floats_by_its_density(void **kind)
{
    // Half height, density and tick rate. The last two are sheets of foam.
    const double cases[][3] = {
        {0.15, 500, 60}, {0.1, 800, 1}, {0.1, 200, 240}, {0.02, 30, 60}, {0.005, 20, 10}};
    for (int i = 0; i < 5; i++) {
        const double half = cases[i][0];
        const orr_body_state raft = settle(kind, box(1, half, 0.6), cases[i][1], cases[i][2]);
        assert_within_share(2 + half - raft.position.y, 2 * half * cases[i][1] / 1000, 0.01);
        assert_near(tilt_sine(raft), 0, 0.01);
    }
}

static void capsule_floats_on_its_side(void **kind)
{
    // With a quarter of its height wet, the segment of its cylinder spans 120 degrees.
    const double cylinder = PI * 0.2 * 0.2 * 1.2;
    const double ball = PI * 0.2 * 0.2 * 0.2 * 4 / 3;
    const double wet = cylinder * (1.0 / 3 - sqrt(3) / (4 * PI)) + ball * cap_share(0.25);
    const orr_body_state trunk =
        settle(kind, capsule(0.2, 0.6), 1000 * wet / (cylinder + ball), 60);
    assert_within_share(2.2 - trunk.position.y, 0.1, 0.01);
    assert_near(tilt_sine(trunk), 1, 1e-4);
}

static void ellipsoid_floats_on_its_flat_side(void **kind)
{
    const orr_body_state pebble = settle(kind, egg(0.6, 0.15, 0.4), 1000 * cap_share(0.4), 60);
    assert_within_share(2.15 - pebble.position.y, 0.12, 0.01);
    assert_near(tilt_sine(pebble), 0, 0.01);
}

static void ballast_keeps_a_buoy_upright(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_shape_def parts[2] = {box(0.2, 0.5, 0.2), box(0.1, 0.1, 0.1)};
    parts[0].density = 100;
    parts[1].density = 7000;
    parts[1].position.y = -0.6;
    orr_body_def def = dynamic_at(D3_ZERO);
    def.rotation = about(VEC(1, 0, 0), 2);
    def.shapes = parts;
    def.shape_count = 2;
    orr_body_id buoy;
    assert_ok(orr_body_enter(place.system, &def, &buoy));
    add_force(&place, water_at(0));
    run_until_asleep(&place, 1800);
    // Of its 72 kg, the ballast's own volume bears 8, and 0.4 m of the hull the rest.
    assert_near(state_of(&place, buoy).position.y, 0.1, 0.004);
    assert_near(tilt_sine(state_of(&place, buoy)), 0, 0.01);
    lab_close(&place);
}

static void box_bobs_in_water_without_drag_as_on_a_spring(void **kind)
{
    lab place = lab_from(earth_of(kind));
    orr_shape_def shape = box(1, 0.25, 1);
    shape.density = 500;
    const orr_body_id raft = add(&place, dynamic_at(VEC(0, 0.1, 0)), shape);
    orr_force_def water = water_at(0);
    water.drag = 0;
    add_force(&place, water);
    for (int tick = 1; tick <= 300; tick++) {
        run(&place, 1);
        assert_near(state_of(&place, raft).position.y,
                    0.1 * cos(sqrt(GRAVITY / 0.25) * tick * TICK_S), 0.002);
    }
    lab_close(&place);
}

static void random_floats_are_never_thrown_higher_than_they_were_dropped_from(void **kind)
{
    for (uint64_t trial = 0; trial < 105; trial++) {
        uint64_t seed = trial;
        lab place = lab_from(earth_of(kind));
        orr_body_def def = dynamic_at(VEC(0, 1, 0));
        def.rotation = random_rotation(&seed);
        orr_shape_def shape = random_shape(&seed, 0.01, trial % 2 ? 0.05 : 0.5);
        shape.density = pow(10, random_between(&seed, 0, 2.9));
        const orr_body_id body = add(&place, def, shape);
        orr_force_def water = water_at(0);
        water.drag = trial % 3 ? 0 : 2;
        add_force(&place, water);
        for (int tick = 0; tick < 600; tick++) {
            run_for(&place, 1.0 / 30, trial % 5 ? 60 : 30);
            assert_true(state_of(&place, body).position.y < 1.3);
        }
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest any_kind[] = {
        cmocka_unit_test(sphere_floats_at_the_depth_of_its_cap),
        cmocka_unit_test(stone_sinks_at_the_speed_that_drag_allows_and_drifts_with_the_current),
        cmocka_unit_test(pool_floats_what_is_in_it_up_to_its_brim),
    };
    const struct CMUnitTest shaped[] = {
        cmocka_unit_test(submerged_part_of_every_shape_matches_a_count_of_points),
        cmocka_unit_test(flat_box_rights_itself_and_floats_by_its_density),
        cmocka_unit_test(capsule_floats_on_its_side),
        cmocka_unit_test(ellipsoid_floats_on_its_flat_side),
        cmocka_unit_test(ballast_keeps_a_buoy_upright),
        cmocka_unit_test(box_bobs_in_water_without_drag_as_on_a_spring),
        cmocka_unit_test(random_floats_are_never_thrown_higher_than_they_were_dropped_from),
    };
    return cmocka_run_group_tests_name("rigid", any_kind, use_rigid, NULL) +
           cmocka_run_group_tests_name("particles", any_kind, use_particles, NULL) +
           cmocka_run_group_tests_name("shaped", shaped, use_rigid, NULL);
}
