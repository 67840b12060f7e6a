// How a planar room reads scenes and commands, and what it streams.
#include <string.h>

#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef true

// clang-format off
#define SPACE PLANAR, "gravity": [0, 0]
#define OUTLINED(...) "bodies": [{"shapes": [{"outline": {__VA_ARGS__}}]}]

static void short_forms_make_the_same_room_as_long_ones(void **state)
{
    (void)state;
    world *brief = make_world(JSON({PLANAR, "gravity": [1, -5],
        "bounds": {"min": [-9, -9], "max": [9, 9]},
        "bodies": [{"position": [1, 2], "angle": 0, "velocity": [3, 0], "angular_velocity": 2,
                    "shapes": [{"position": [0.1, 0], "box": {"half_extents": [0.5, 0.2]}}]}],
        "joints": [{"a": 1, "cable": {"anchor": [0, 4], "anchor_a": [1.2, 2]}}],
        "forces": [{"wind": {"velocity": [1, 1], "linear": 9}}],
        "timeline": [{"tick": 3, "impulse": {"body": 1, "linear": [0, 9], "point": [1, 2], "angular": [4]}},
                     {"tick": 4, "set_force": {"body": 1, "force": [5, 0], "torque": -3}}]}));
    world *full = make_world(JSON({PLANAR, "gravity": [1, -5, 0],
        "bounds": {"min": [-9, -9, 0], "max": [9, 9, 0]},
        "bodies": [{"position": [1, 2, 0], "velocity": [3, 0, 0], "angular_velocity": [0, 0, 2],
                    "shapes": [{"position": [0.1, 0, 0], "box": {"half_extents": [0.5, 0.2, 7]}}]}],
        "joints": [{"a": 1, "cable": {"anchor": [0, 4, 0], "anchor_a": [1.2, 2, 0]}}],
        "forces": [{"wind": {"velocity": [1, 1, 0], "linear": 9}}],
        "timeline": [{"tick": 3, "impulse": {"body": 1, "linear": [0, 9, 0], "point": [1, 2, 0],
                                             "angular": [0, 0, 4]}},
                     {"tick": 4, "set_force": {"body": 1, "force": [5, 0, 0], "torque": [0, 0, -3]}}]}));
    step(brief, 30);
    step(full, 30);
    assert_int_equal(the.skipped, 0);
    assert_int_equal(world_hash(brief), world_hash(full));
}

static void an_angle_is_a_rotation_about_z_and_descriptions_are_in_three_dimensions(void **state)
{
    (void)state;
    world *room = make_world(JSON({SPACE, "bodies": [{"angle": 1, "shapes": [
        {"position": [1, 2], "angle": -3, "oval": {"radii": [2, 1]}}]}]}));
    assert_near(state_of(room, 1).rotation.z, sin(0.5), 1e-15);
    const Orrery__V1__Body *body = keyframe_of(room).added_bodies[0]->body;
    const Orrery__V1__Shape *shape = body->shapes[0];
    assert_false(body->has_angle || shape->has_angle);
    assert_true(shape->n_position == 3 && shape->n_rotation == 4 && shape->oval->n_radii == 3);
    assert_near(shape->rotation[2], sin(-1.5), 1e-15);
    assert_near(shape->rotation[3], cos(-1.5), 1e-15);

    apply(room, JSON({"set_state": {"body": 1, "angle": 2}}));
    assert_near(state_of(room, 1).rotation.w, cos(1), 1e-15);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"angle": 0}}}));
    assert_near(keyframe_of(room).added_bodies[0]->body->shapes[0]->rotation[3], 1, 0);
}

static void whatever_would_leave_the_plane_is_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "gravity: z must be 0", {PLANAR, "gravity": [0, 0, -9]});
    SCENE_REFUSED(INVALID, "gravity: must be 2 numbers (x, y) or 3, got 1", {PLANAR, "gravity": [9]});
    SCENE_REFUSED(INVALID, "bounds: must hold z = 0", {PLANAR, "bounds": {"min": [0, 0, 1]}});
    SCENE_REFUSED(INVALID, "bodies[0].rotation: must be about z",
                  {PLANAR, "bodies": [{"rotation": [1, 0, 0, 1], DISC}]});
    SCENE_REFUSED(INVALID, "bodies[0].angle: stands for `rotation`",
                  {PLANAR, "bodies": [{"rotation": [0, 0, 0, 1], "angle": 0, DISC}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].sphere", {PLANAR, "bodies": [{ROUND}]});
    SCENE_REFUSED(INVALID, "ropes[0]: is made of particles", {PLANAR, "ropes": [{}]});
    SCENE_REFUSED(INVALID, "timeline[0].impulse.point: z must be 0", {PLANAR, "bodies": [{DISC}],
                  "timeline": [{"tick": 5, "impulse": {"body": 1, "point": [0, 0, 1]}}]});

    world *room = make_world(JSON({SPACE, "bodies": [{DISC}]}));
    COMMAND_REFUSED(room, INVALID, "impulse.angular: must be about z",
                    {"impulse": {"body": 1, "angular": [1, 0, 0]}});
    COMMAND_REFUSED(room, INVALID, "set_force.torque: must be 1 number (about z) or 3, got 2",
                    {"set_force": {"body": 1, "torque": [1, 0]}});
    COMMAND_REFUSED(room, INVALID, "set_state.angle: must be from",
                    {"set_state": {"body": 1, "angle": 1e300}});
    COMMAND_REFUSED(room, INVALID, "add_force.region.rotation: must be about z", {"add_force":
                    {"drag": {}, "region": {"rotation": [0, 1, 0, 1], "box": {"half_extents": [1, 1]}}}});
}

static void other_rooms_refuse_the_planar_forms(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "gravity: must be 3 numbers", {"gravity": [0, -9]});
    SCENE_REFUSED(INVALID, "bodies[0].angle: is for planar rooms", {"bodies": [{"angle": 1, ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].angular_velocity: must be 3 numbers",
                  {"bodies": [{"angular_velocity": 1, ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].circle", {"bodies": [{DISC}]});
    SCENE_REFUSED(INVALID, "forces[0].region.circle: needs a planar system",
                  {"forces": [{"drag": {}, "region": {"circle": {"radius": 1}}}]});
    SCENE_REFUSED(INVALID, "joints[0].rod.anchor_a: needs a rigid or planar", {PARTICLES,
                  "bodies": [{"mass": 1}],
                  "joints": [{"a": 1, "rod": {"anchor": [0, 1, 0], "anchor_a": [1, 0, 0]}}]});
}

static double mass_of(world *room)
{
    apply(room, JSON({"set_state": {"body": 1, "velocity": [0, 0]}}));
    apply(room, JSON({"impulse": {"body": 1, "linear": [1, 0]}}));
    return 1 / state_of(room, 1).velocity.x;
}

static void an_outline_is_replaced_whole_in_either_form_and_weighs_its_area(void **state)
{
    (void)state;
    world *room = make_world(JSON({SPACE, OUTLINED("points": [0, 0, 0, 3, 4, 0, 0, 0])}));
    assert_near(mass_of(room), 6000, 1e-8);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"outline": {"start": [2, 0], "edges": [
        {"to": [-2, 0], "radii": [2, 1]}, {"to": [-0.5, 0]},
        {"to": [0.5, 0], "radius": 0.5, "clockwise": true}, {"to": [2, 0]}]}}}}));
    assert_near(mass_of(room), 1000 * acos(-1) * (2 - 0.25) / 2, 1e-8);
    apply(room, JSON({"set_shape": {"body": 1, "to": {"outline": {"points": [0, 0, 1, 0, 0, 1]}}}}));
    assert_near(mass_of(room), 500, 1e-9);
}

static void assert_refusal_has(const char *words)
{
    if (!strstr(the.error.message, words))
        fail_msg("\"%s\" is not in: %s", words, the.error.message);
}

static void a_bad_outline_is_refused_by_its_edge_or_its_point(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.edges[2]", {PLANAR,
                  OUTLINED("start": [0, 0], "edges": [{"to": [1, 0]}, {"to": [1, 1]}, {"to": [0, 1]}])});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.points: the edge from point", {PLANAR,
                  OUTLINED("points": [0, 0, 3, 2, 3, 0, 0, 1])});
    assert_refusal_has("point 0 (0, 0)");
    assert_refusal_has("point 2 (3, 0)");
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.points: point 1: must be from", {PLANAR,
                  OUTLINED("points": [0, 0, 1e9, 0, 0, 1])});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.points: must be 2 numbers", {PLANAR,
                  OUTLINED("points": [0, 0, 1, 0, 1, 1, 0])});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.points: stands for", {PLANAR,
                  OUTLINED("start": [0, 0], "points": [0, 0, 1, 0, 1, 1])});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.edges[0]: is described as an arc", {PLANAR,
                  OUTLINED("start": [0, 0], "edges": [{"to": [1, 0], "clockwise": true}])});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].outline.edges[0].radius: must be above 0", {PLANAR,
                  OUTLINED("start": [0, 0], "edges": [{"to": [1, 0], "radius": 0}])});

    world *room = make_world(JSON({SPACE, "bodies": [{DISC}]}));
    COMMAND_REFUSED(room, INVALID, "set_shape.to.outline.points: the edge from point",
        {"set_shape": {"body": 1, "to": {"outline": {"points": [0, 0, 3, 2, 3, 0, 0, 1]}}}});
}

static bool try_polygon(world *room, size_t corners)
{
    Orrery__V1__Command *spawn = read_command(JSON({"spawn": {"shapes": [{"outline": {}}]}}));
    Orrery__V1__Outline *outline = spawn->spawn->shapes[0]->outline;
    outline->n_points = 2 * corners;
    outline->points = wire_arena_allocate(&the.arena, 2 * corners, sizeof(double));
    for (size_t i = 0; i < corners; i++) {
        const double angle = 2 * acos(-1) * (double)i / (double)corners;
        outline->points[2 * i] = 10 * cos(angle);
        outline->points[2 * i + 1] = 10 * sin(angle);
    }
    return try_command(room, spawn);
}

static void a_huge_outline_meets_a_limit_and_leaves_no_memory_behind(void **state)
{
    (void)state;
    assert_false(try_polygon(make_world(JSON({SPACE})), 100000));
    assert_refusal(WIRE_CODE(LIMIT), "spawn.shapes[0].outline.points");

    the.settings.max_memory_bytes = 128 << 10;
    world *room = make_world(JSON({SPACE}));
    assert_true(try_polygon(room, 8));
    const size_t before = world_describe(room).memory_bytes;
    assert_false(try_polygon(room, 100000));
    assert_refusal_has("--max-room-bytes");
    assert_false(try_polygon(room, 1000));
    assert_refusal_has("--max-room-bytes");
    assert_in_range(world_describe(room).memory_bytes, before, before + 4096);
}

static void a_rod_holds_its_body_at_anchor_a_and_says_so(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR,
        "bodies": [{"position": [3, 0], "linear_damping": 3, "angular_damping": 3, DISC}],
        "joints": [{"a": 1, "rod": {"anchor": [0, 0], "anchor_a": [2.5, 0]}}]}));
    const Orrery__V1__AddedJoint *rod = keyframe_of(room).added_joints[0];
    assert_near(rod->joint->rod->length, 2.5, 1e-15);
    assert_near(rod->local_anchor_a[0], -0.5, 1e-15);
    step_until_asleep(room);
    assert_near(state_of(room, 1).position.y, -3, 0.002);
    assert_near(state_of(room, 1).rotation.z / state_of(room, 1).rotation.w, -1, 0.03);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(short_forms_make_the_same_room_as_long_ones),
        WORLD_TEST(an_angle_is_a_rotation_about_z_and_descriptions_are_in_three_dimensions),
        WORLD_TEST(whatever_would_leave_the_plane_is_refused),
        WORLD_TEST(other_rooms_refuse_the_planar_forms),
        WORLD_TEST(an_outline_is_replaced_whole_in_either_form_and_weighs_its_area),
        WORLD_TEST(a_bad_outline_is_refused_by_its_edge_or_its_point),
        WORLD_TEST(a_huge_outline_meets_a_limit_and_leaves_no_memory_behind),
        WORLD_TEST(a_rod_holds_its_body_at_anchor_a_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
