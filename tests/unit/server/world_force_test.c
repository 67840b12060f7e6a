// Forces and joints: each field, and their coming and going in a live room.
#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef false

// clang-format off
#define BALL(x, ...) {"name": __VA_ARGS__, "position": [x, 0, 0], "mass": 2, ROUND}

static void gravity_acts_only_in_its_region_or_on_its_body(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS,
        "bodies": [BALL(0, "a"), BALL(10, "b"), BALL(20, "c"), BALL(30, "d")],
        "forces": [
            {"gravity": {"acceleration": [0, 1, 0]}, "body": "a"},
            {"gravity": {"acceleration": [0, 2, 0]},
             "region": {"position": [10, 0, 0], "sphere": {"radius": 3}}},
            {"gravity": {"acceleration": [0, 3, 0]},
             "region": {"position": [24, 0, 0], "rotation": [0, 0.7071, 0, 0.7071],
                        "box": {"half_extents": [1, 3, 5]}}}]}));
    step(room, 60);
    for (uint32_t id = 1; id <= 4; id++)
        assert_near(state_of(room, id).velocity.y, id % 4, 1e-3);
}

static void drag_and_wind_give_their_terminal_velocities(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [BALL(0, "a"), BALL(10, "b"), BALL(20, "c")],
                                   "forces": [
        {"body": "a", "drag": {"linear": 4}}, {"body": "b", "drag": {"quadratic": 4}},
        {"body": "c", "wind": {"velocity": [0, 0, 7], "linear": 8}}]}));
    step(room, 300);
    assert_near(state_of(room, 1).velocity.y, -2 * 9.81 / 4, 0.05);
    assert_near(state_of(room, 2).velocity.y, -sqrt(2 * 9.81 / 4), 0.02);
    assert_near(state_of(room, 3).velocity.z, 7, 0.01);
}

static void a_spring_pushes_and_pulls_and_a_bungee_only_pulls(void **state)
{
    (void)state;
    world *room = make_world(JSON({"sleep": false,
        "bodies": [BALL(0, "a"), BALL(10, "b"), BALL(20, "c"),
                   {"name": "beam", "motion": "static", "position": [10, 5, 0]}],
        "forces": [
            {"spring": {"a": "a", "anchor": [0, 3, 0], "offset_a": [0, 0.5, 0], "stiffness": 100,
                        "damping": 20}},
            {"bungee": {"a": "b", "b": "beam", "offset_b": [0, -1, 0], "stiffness": 100,
                        "damping": 20, "rest_length": 6}},
            {"spring": {"a": "c", "anchor": [20, -4, 0], "stiffness": 100, "damping": 20}}]}));
    step(room, 30);
    assert_near(state_of(room, 2).velocity.y, -9.81 / 2, 0.01);
    step(room, 270);
    const double stretch = 2 * 9.81 / 100;
    assert_near(state_of(room, 1).position.y, -stretch, 0.003);
    assert_near(state_of(room, 2).position.y, 4 - 6 - stretch, 0.003);
    assert_near(state_of(room, 3).position.y, -stretch, 0.003);

    Orrery__V1__AddedForce **forces = keyframe_of(room).added_forces;
    assert_near(forces[0]->force->spring->rest_length, 2.5, 1e-12);
    assert_true(forces[1]->force->bungee->a->id == 2 && forces[1]->force->bungee->b->id == 4);
}

static void a_raft_floats_at_its_depth_and_drifts_with_the_current(void **state)
{
    (void)state;
    world *room = make_world(JSON({
        "bodies": [{"position": [0, 3, 0],
                    "shapes": [{"box": {"half_extents": [2, 0.5, 2]}, "density": 200}]}],
        "forces": [{"buoyancy": {"level": 3, "density": 800, "drag": 5, "velocity": [1, 0, 0]}}]}));
    step(room, 400);
    assert_near(state_of(room, 1).position.y, 3.5 - 200.0 / 800, 0.005);
    assert_near(state_of(room, 1).velocity.x, 1, 0.01);
}

static void a_blast_strikes_at_once_and_is_not_kept(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "bodies": [BALL(3, "a"), BALL(30, "b")]}));
    step_until_asleep(room);
    assert_int_equal(apply(room, JSON({"add_force": {"blast": {"centre": [1, 0, 0], "radius": 8,
                                                               "impulse": 32,
                                                               "falloff": "quadratic"}}})), 0);
    assert_near(state_of(room, 1).velocity.x, 32 * 0.75 * 0.75 / 2, 1e-4);
    assert_false(state_of(room, 2).awake);
    assert_int_equal(keyframe_of(room).n_added_forces, 0);
}

static void a_force_wakes_a_room_and_acts_from_its_adding_to_its_removal(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "bodies": [BALL(0, "a")], "timeline": [
        {"tick": 100, "add_force": {"name": "lift", "gravity": {"acceleration": [0, 6, 0]}}},
        {"tick": 130, "remove": {"force": "lift"}}]}));
    const uint64_t start = world_revision(room);
    step(room, 110);
    const uint64_t during = world_revision(room);
    assert_string_equal(changes_since(room, start).snapshot.added_forces[0]->force->name, "lift");
    step(room, 90);
    assert_near(state_of(room, 1).velocity.y, 3, 1e-4);
    assert_int_equal(changes_since(room, during).snapshot.removed_forces[0], 1);
    const Orrery__V1__Snapshot unseen = changes_since(room, start).snapshot;
    assert_true(unseen.n_added_forces == 0 && unseen.n_removed_forces == 0);
    assert_int_equal(apply(room, JSON({"add_force": {"name": "lift", "drag": {"linear": 1}}})), 2);
}

static void a_joint_holds_from_its_adding_to_its_removal(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [BALL(0, "a")]}));
    assert_int_equal(apply(room, JSON({"add_joint": {"name": "hook", "a": "a",
                                                     "ball": {"anchor": [0, 1, 0]}}})), 1);
    step_until_asleep(room);
    assert_near(state_of(room, 1).position.y, 0, 0.01);
    const uint64_t hanging = world_revision(room);
    apply(room, JSON({"remove": {"joint": "hook"}}));
    step(room, 30);
    assert_near(state_of(room, 1).velocity.y, -9.81 / 2, 0.01);
    assert_int_equal(changes_since(room, hanging).snapshot.removed_joints[0], 1);
    apply(room, JSON({"remove": {"body": "a"}}));
    assert_int_equal(changes_since(room, hanging).snapshot.n_removed_joints, 1);
}

static void forces_leave_with_their_bodies_however_those_go(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "bounds": {"max": [40, 40, 40]},
        "bodies": [BALL(0, "a"), BALL(10, "b"), BALL(39, "c")],
        "forces": [{"spring": {"a": "a", "b": "b", "stiffness": 1}}, {"drag": {"linear": 0.1}},
                   {"body": "c", "gravity": {"acceleration": [50, 0, 0]}}]}));
    const uint64_t start = world_revision(room);
    apply(room, JSON({"remove": {"body": "b"}}));
    step(room, 30);
    const Orrery__V1__Snapshot news = changes_since(room, start).snapshot;
    assert_int_equal(news.n_removed_forces, 2);
    assert_true(news.removed_forces[0] == 1 && news.removed_forces[1] == 3);
    assert_int_equal(keyframe_of(room).n_added_forces, 1);
    COMMAND_REFUSED(room, NO_SUCH_FORCE, "remove.force: no such force: 3",
                    {"remove": {"force": 3}});
}

static void bad_forces_and_joints_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(NO_SUCH_BODY, "forces[0].bungee.b: no such body: \"z\"",
                  {"bodies": [BALL(0, "a")],
                   "forces": [{"bungee": {"a": "a", "b": "z", "stiffness": 1}}]});
    SCENE_REFUSED(NO_SUCH_JOINT, "timeline[0].remove.joint: no such joint: \"z\"",
                  {"timeline": [{"tick": 1, "remove": {"joint": "z"}}]});
    world *room = make_world(JSON({"bodies": [BALL(0, "a"), BALL(3, "b")],
                                   "forces": [{"name": "air", "drag": {"linear": 1}}]}));
#define FORCE_REFUSED(code, start, ...) \
    COMMAND_REFUSED(room, code, "add_force" start, {"add_force": __VA_ARGS__})
    FORCE_REFUSED(INVALID, ": needs one of: gravity, drag, wind, spring, bungee, buoyancy, blast",
                  {});
    FORCE_REFUSED(NAME_TAKEN, ".name: \"air\" is already the name of the force",
                  {"name": "air", "drag": {}});
    FORCE_REFUSED(INVALID, ".drag.linear: ", {"drag": {"linear": -1}});
    FORCE_REFUSED(INVALID, ".gravity.acceleration: is missing", {"gravity": {}});
    FORCE_REFUSED(INVALID, ".wind: pushes by drag", {"wind": {"velocity": [1, 0, 0]}});
    FORCE_REFUSED(INVALID, ".blast.impulse: is missing", {"blast": {"radius": 1}});
    FORCE_REFUSED(INVALID, ".spring: needs `b` or `anchor`", {"spring": {"a": 1, "stiffness": 1}});
    FORCE_REFUSED(INVALID, ".spring.stiffness: is missing", {"spring": {"a": 1, "b": 2}});
    FORCE_REFUSED(INVALID, ".spring.anchor: ", {"spring": {"a": 1, "b": 2, "anchor": [0, 0, 0]}});
    FORCE_REFUSED(INVALID, ".spring.offset_b: ", {"spring": {"a": 1, "offset_b": [0, 0, 0]}});
    FORCE_REFUSED(INVALID, ".body: ", {"body": 1, "spring": {"a": 1, "b": 2, "stiffness": 1}});
    FORCE_REFUSED(NO_SUCH_BODY, ".body: no such body: 9", {"body": 9, "drag": {}});
    FORCE_REFUSED(INVALID, ".region: needs one of: sphere, box", {"drag": {}, "region": {}});
    FORCE_REFUSED(INVALID, ".region.sphere.radius: ",
                  {"drag": {}, "region": {"sphere": {"radius": -1}}});
    COMMAND_REFUSED(room, NO_SUCH_BODY, "add_joint.b: ",
                    {"add_joint": {"a": 1, "b": 9, "ball": {"anchor": [0, 0, 0]}}});
    assert_int_equal(apply(room, JSON({"add_force": {"drag": {"linear": 1}}})), 2);
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(gravity_acts_only_in_its_region_or_on_its_body),
        WORLD_TEST(drag_and_wind_give_their_terminal_velocities),
        WORLD_TEST(a_spring_pushes_and_pulls_and_a_bungee_only_pulls),
        WORLD_TEST(a_raft_floats_at_its_depth_and_drifts_with_the_current),
        WORLD_TEST(a_blast_strikes_at_once_and_is_not_kept),
        WORLD_TEST(a_force_wakes_a_room_and_acts_from_its_adding_to_its_removal),
        WORLD_TEST(a_joint_holds_from_its_adding_to_its_removal),
        WORLD_TEST(forces_leave_with_their_bodies_however_those_go),
        WORLD_TEST(bad_forces_and_joints_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
