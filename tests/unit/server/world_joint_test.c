// Joints through scenes and commands: their fields, their frames, changing them and breaking them.
#include "unit/server/world_fixture.h"
#include "world/vectors.h"

// clang-format off
#define WHEEL {"name": "wheel", "mass": 2, ROUND}
#define AXLE "anchor": [0, 0, 0], "axis": [0, 0, 1]

static void a_motor_is_changed_in_part_and_streams_are_told(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [WHEEL], "joints": [
        {"name": "axle", "a": "wheel",
            "hinge": {AXLE, "motor": {"speed": 100, "max_force": 0.1}}}]}));
    // The wheel's inertia is 0.2, so its speed changes by 0.5 each second.
    step(room, 120);
    assert_near(state_of(room, 1).angular_velocity.z, 1, 0.01);
    const uint64_t before = world_revision(room);
    apply(room, JSON({"set_joint": {"joint": "axle",
        "to": {"hinge": {"motor": {"speed": -100}}}}}));
    step(room, 60);
    assert_near(state_of(room, 1).angular_velocity.z, 0.5, 0.01);
    apply(room, JSON({"set_joint": {"joint": "axle", "motor": {"max_force": 0.4}}}));
    step(room, 60);
    assert_near(state_of(room, 1).angular_velocity.z, -1.5, 0.02);

    const Orrery__V1__Snapshot changes = changes_since(room, before).snapshot;
    assert_true(changes.n_changed_joints == 1 && changes.n_added_joints == 0);
    const Orrery__V1__AddedJoint *both[] = {changes.changed_joints[0],
                                            keyframe_of(room).added_joints[0]};
    for (size_t i = 0; i < 2; i++) {
        const Orrery__V1__Motor *motor = both[i]->joint->hinge->motor;
        assert_true(motor->speed == -100 && motor->max_force == 0.4);
    }
}

static void limits_and_springs_hold_where_they_say(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [
        {"mass": 2, ROUND}, {"position": [2, 0, 0], "mass": 2, ROUND},
        {"position": [4, 0, 0], "mass": 2, ROUND}, {"position": [6, 0, 0], "mass": 2, ROUND},
        {"position": [8, 0, 0], "mass": 2, ROUND}], "joints": [
        {"a": 1, "slider": {"axis": [0, 1, 0], "limit": {"min": -0.75}}},
        {"a": 2, "slider": {"axis": [0, 1, 0],
            "spring": {"stiffness": 100, "damping": 20, "target": 1}}},
        {"a": 3, "six_dof": {"y": {"limit": {"min": -0.25, "max": 0}}}},
        {"a": 4, "fixed": {}},
        {"a": 5, "cable": {"anchor": [8, 1, 0], "length": 1.5}}]}));
    step(room, 240);
    const double heights[] = {-0.75, 1 - 2 * 9.81 / 100, -0.25, 0, -0.5};
    for (uint32_t i = 0; i < 5; i++)
        assert_near(state_of(room, i + 1).position.y, heights[i], 0.01);

    apply(room, JSON({"set_joint": {"joint": 3,
        "to": {"six_dof": {"y": {"limit": {"min": -1}}}}}}));
    apply(room, JSON({"set_joint": {"joint": 5, "to": {"cable": {"length": 3}}}}));
    step(room, 120);
    assert_near(state_of(room, 3).position.y, -1, 0.01);
    assert_near(state_of(room, 5).position.y, -2, 0.01);
}

static void what_places_a_joint_cannot_be_changed(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [WHEEL],
        "joints": [{"a": 1, "hinge": {AXLE, "limit": {"min": -1, "max": 1}}},
            {"a": 1, "fixed": {}}]}));
    COMMAND_REFUSED(room, INVALID, "set_joint.to.hinge.axis: cannot be changed",
                    {"set_joint": {"joint": 1, "to": {"hinge": {"axis": [1, 0, 0]}}}});
    COMMAND_REFUSED(room, INVALID, "set_joint.to.slider: the joint is a hinge",
                    {"set_joint": {"joint": 1, "to": {"slider": {}}}});
    COMMAND_REFUSED(room, INVALID, "set_joint.to.b: cannot",
        {"set_joint": {"joint": 1, "to": {"b": 1}}});
    COMMAND_REFUSED(room, INVALID, "set_joint.to.hinge.limit",
                    {"set_joint": {"joint": 1, "to": {"hinge": {"limit": {"min": 2}}}}});
    COMMAND_REFUSED(room, INVALID, "set_joint.motor: is for a hinge",
        {"set_joint": {"joint": 2, "motor": {}}});
    COMMAND_REFUSED(room, INVALID, "set_joint.to: is missing", {"set_joint": {"joint": 1}});
    COMMAND_REFUSED(room, NO_SUCH_JOINT, "set_joint.joint", {"set_joint": {"joint": 3, "to": {}}});
    SCENE_REFUSED(INVALID, "joints[0].hinge.axis",
        {"bodies": [WHEEL], "joints": [{"a": 1, "hinge": {"anchor": [0, 0, 0]}}]});
    SCENE_REFUSED(INVALID, "joints[0].six_dof.rotation_a: must be a quaternion",
                  {"bodies": [WHEEL], "joints": [{"a": 1, "six_dof": {"rotation_a": [0, 0, 1]}}]});
}

static orr_vec3 x_of(const double q[4])
{
    return world_rotate((orr_quat){q[0], q[1], q[2], q[3]}, (orr_vec3){1, 0, 0});
}

static void an_added_joint_has_its_frames_in_its_bodies(void **state)
{
    (void)state;
    // The first body is turned a quarter about y, so that its x is the world's -z.
    world *room = make_world(JSON({"bodies": [
        {"position": [2, 0, 0], "rotation": [0, 1, 0, 1], ROUND}, {"position": [0, 4, 0], ROUND}],
        "joints": [{"a": 1, "hinge": {"anchor": [2, 0, 1], "axis": [0, 0, 3]}},
                   {"a": 1, "b": 2, "fixed": {}},
                   {"a": 2, "ball": {"anchor": [0, 5, 0], "cone": 1}},
                   {"a": 2, "slider": {"axis": [-1, 0, 0]}}]}));
    Orrery__V1__AddedJoint *const *joints = keyframe_of(room).added_joints;
    assert_near(joints[0]->local_anchor_a[0], -1, 1e-6);
    assert_near(joints[0]->local_anchor_b[2], 1, 1e-6);
    assert_near(x_of(joints[0]->local_rotation_a).x, -1, 1e-6);
    assert_near(x_of(joints[0]->local_rotation_b).z, 1, 1e-6);
    assert_near(joints[1]->local_anchor_b[0], 1, 1e-6);
    assert_near(joints[1]->local_anchor_b[1], -2, 1e-6);
    assert_near(x_of(joints[2]->local_rotation_a).y, -1, 1e-6);
    assert_near(joints[3]->local_anchor_b[1], 4, 1e-6);
    assert_near(x_of(joints[3]->local_rotation_b).x, -1, 1e-6);
}

static void a_ball_that_gains_a_cone_is_drawn_where_the_cone_holds(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [{"position": [0, -1, 0], ROUND}],
        "joints": [{"a": 1, "ball": {"anchor": [0, 0, 0]}}]}));
    apply(room, JSON({"set_state": {"body": 1, "position": [1, 0, 0], "rotation": [0, 0, 1, 1]}}));
    const double cones[] = {0.25, 0.5};
    apply(room, JSON({"set_joint": {"joint": 1, "to": {"ball": {"cone": 0.25}}}}));
    for (size_t i = 0; i < 2; i++) {
        step(room, 120);
        assert_near(state_of(room, 1).position.y, -sin(cones[i]), 0.01);
        const Orrery__V1__AddedJoint *joint = keyframe_of(room).added_joints[0];
        assert_near(x_of(joint->local_rotation_a).y, -1, 1e-6);
        assert_near(x_of(joint->local_rotation_b).x, 1, 1e-6);
        apply(room, JSON({"set_joint": {"joint": 1, "to": {"ball": {"cone": 0.5}}}}));
    }
}

static void a_joint_that_breaks_leaves_the_room_with_an_event(void **state)
{
    (void)state;
    // The wheel weighs 19.62 N.
    world *room = make_world(JSON({"bodies": [WHEEL], "joints": [
        {"name": "glue", "a": "wheel", "fixed": {}, "break_force": 25}]}));
    step(room, 60);
    const uint64_t before = world_revision(room);
    apply(room, JSON({"set_joint": {"joint": "glue", "to": {"break_force": 15}}}));
    step(room, 1);
    size_t count = 0;
    const world_event *event = world_events(room, &count);
    assert_int_equal(count, 1);
    assert_int_equal(event->kind, ORRERY__V1__EVENT_KIND__EVENT_KIND_JOINT_BROKE);
    assert_true(event->tick == 61 && event->joint == 1 && event->bodies[0] == 1 &&
        !event->bodies[1]);
    const Orrery__V1__Snapshot changes = changes_since(room, before).snapshot;
    assert_true(changes.n_removed_joints == 1 && changes.n_changed_joints == 0);
    assert_int_equal(apply(room, JSON({"add_joint": {"name": "glue", "a": 1, "fixed": {}}})), 2);
}

static void a_joint_that_overflows_halts_only_its_own_bodies(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [{ROUND}, {ROUND}, {"position": [9, 0, 0], ROUND}],
        "joints": [{"a": 1, "b": 2, "ball": {"anchor": [-0.3, 1, -1]}},
            {"a": 1, "six_dof": {"z": {"spring": {"stiffness": 55, "target": -1e12}}}}]}));
    int halts = 0;
    for (int tick = 0; tick < 30; tick++) {
        step(room, 1);
        halts += state_of(room, 1).velocity.z == 0 && state_of(room, 2).velocity.z == 0;
    }
    assert_true(halts > 0);
    assert_near(state_of(room, 3).position.y, -9.81 * 0.5 * 0.5 / 2, 1e-4);
}

static void a_planar_hinge_is_a_pin(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR, "bodies": [{"position": [1, 0], DISC}], "joints": [
        {"a": 1, "hinge": {"anchor": [0, 0]}}]}));
    step(room, 30);
    const orr_vec3 at = state_of(room, 1).position;
    assert_near(hypot(at.x, at.y), 1, 1e-3);
    assert_true(at.y < -0.5);
    apply(room, JSON({"add_joint": {"a": 1, "hinge": {"anchor": [0, 0], "axis": [0, 0, 1]}}}));
}

// clang-format on
int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_motor_is_changed_in_part_and_streams_are_told),
        WORLD_TEST(limits_and_springs_hold_where_they_say),
        WORLD_TEST(what_places_a_joint_cannot_be_changed),
        WORLD_TEST(an_added_joint_has_its_frames_in_its_bodies),
        WORLD_TEST(a_ball_that_gains_a_cone_is_drawn_where_the_cone_holds),
        WORLD_TEST(a_joint_that_breaks_leaves_the_room_with_an_event),
        WORLD_TEST(a_joint_that_overflows_halts_only_its_own_bodies),
        WORLD_TEST(a_planar_hinge_is_a_pin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
