// Rooms of particles, and the ropes and nets that expand into them.
#include <string.h>

#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef false

// clang-format off
#define SPAN "start": {"position": [-5, 10, 0]}, "end": {"position": [5, 10, 0]}
#define SQUARE "corners": [0, 5, 0, 4, 5, 0, 4, 5, 3, 0, 5, 3]

static double distance(orr_vec3 a, orr_vec3 b)
{
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static double total_length(world *room)
{
    const Orrery__V1__Snapshot all = keyframe_of(room);
    double length = 0;
    for (size_t i = 0; i < all.n_added_joints; i++) {
        const Orrery__V1__Joint *joint = all.added_joints[i]->joint;
        const bool is_rod = joint->kind_case == ORRERY__V1__JOINT__KIND_ROD;
        length += is_rod ? joint->rod->length : joint->cable->length;
    }
    return length;
}

static void a_lantern_settles_below_its_rod_cable_and_spring(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES,
        "bodies": [{"name": "nail", "motion": "static", "position": [0, 5, 0]},
                   {"name": "ring", "position": [0.6, 4.2, 0], "mass": 0.4},
                   {"name": "lantern", "position": [1, 4, 0], "mass": 1},
                   {"name": "charm", "position": [1, 3.8, 0], "mass": 0.2}],
        "joints": [{"a": "nail", "b": "ring", "rod": {}},
                   {"a": "ring", "b": "lantern", "cable": {"length": 1.5, "restitution": 0.2}}],
        "forces": [{"spring": {"a": "lantern", "b": "charm", "stiffness": 30, "damping": 0.5,
                               "rest_length": 0.2}},
                   {"drag": {"linear": 0.8}}]}));
    assert_int_equal(world_describe(room).system, ORRERY__V1__SYSTEM__SYSTEM_PARTICLES);
    assert_near(total_length(room), 1 + 1.5, 1e-6);
    step(room, 900);
    assert_near(state_named(room, "lantern").position.y, 5 - 1 - 1.5, 0.01);
    assert_near(state_named(room, "charm").position.y, 2.5 - 0.2 - 0.2 * 9.81 / 30, 0.01);
}

static void a_cable_to_the_world_bounces_by_its_restitution(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, WEIGHTLESS,
        "bodies": [{"position": [2, 0, 0], "velocity": [4, 0, 0], "mass": 1}],
        "joints": [{"a": 1, "cable": {"anchor": [1, 0, 0], "length": 2, "restitution": 0.5}}]}));
    const Orrery__V1__AddedJoint *cable = keyframe_of(room).added_joints[0];
    assert_true(cable->local_anchor_a[0] == 0 && cable->local_anchor_b[0] == 1);
    step(room, 30);
    assert_near(state_of(room, 1).velocity.x, -2, 0.02);
}

static void a_slack_rope_is_that_much_longer_and_starts_at_rest(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "ropes": [
        {"name": "line", "start": {"position": [-5, 10, 0]}, "end": {"position": [3, 16, 0]},
         "links": 50, "slack": 0.1, "mass": 98, "joint": "rod"}]}));
    const Orrery__V1__Snapshot all = keyframe_of(room);
    assert_true(all.n_added_bodies == 51 && all.n_added_joints == 50);
    assert_string_equal(all.added_joints[49]->joint->name, "line-49/50");
    assert_near(all.added_bodies[1]->body->mass, 2, 1e-12);
    assert_near(total_length(room), 11, 1e-4);
    const orr_vec3 middle = state_named(room, "line-25").position;
    assert_true(middle.y < 12);
    step(room, 40);
    assert_near(distance(state_named(room, "line-25").position, middle), 0, 0.02);
}

static void an_upright_rope_takes_up_its_slack_sideways(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "ropes": [{"name": "line", "slack": 0.25,
        "start": {"position": [0, 10, 0]}, "end": {"position": [0, 6, 0], "pinned": false},
        "linear_damping": 3}]}));
    assert_near(total_length(room), 5, 1e-4);
    step(room, 600);
    assert_near(state_named(room, "line-20").position.y, 5, 0.05);
}

static void a_rope_carries_a_body_from_a_point_of_another_until_it_is_cut(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, "bodies": [
        {"name": "beam", "motion": "static", "position": [0, 10, 0], CUBIC},
        {"name": "load", "position": [0.5, 5, 0], "mass": 5}]}));
    assert_int_equal(apply(room, JSON({"add_rope": {"name": "line", "links": 4,
        "start": {"body": "beam", "position": [0.5, 9.5, 0]}, "end": {"body": "load"}}})), 3);
    assert_int_equal(world_describe(room).bodies, 2 + 3);
    step(room, 60);
    assert_near(distance(state_named(room, "load").position, (orr_vec3){0.5, 5, 0}), 0, 0.02);
    apply(room, JSON({"remove": {"joint": "line-1/2"}}));
    step(room, 60);
    assert_near(state_named(room, "load").velocity.y, -9.81, 0.1);
    assert_near(state_named(room, "line-1").position.y, 9.5 - 4.5 / 4, 0.02);
}

#define NET_PINNED(...) \
    JSON({PARTICLES, "nets": [{"name": "net", SQUARE, "links": [4, 3], "pinned": __VA_ARGS__}]})

static void assert_net(const char *scene, uint32_t pinned_knots, size_t links)
{
    world *room = make_world(scene);
    assert_int_equal(world_describe(room).bodies, 5 * 4);
    assert_int_equal(world_describe(room).awake_bodies, 5 * 4 - pinned_knots);
    assert_int_equal(keyframe_of(room).n_added_joints, links);
    assert_near(distance(state_named(room, "net-3-1").position, (orr_vec3){3, 5, 1}), 0, 1e-6);
}

// The grid has 4 x 4 + 5 x 3 links, less those between two pinned knots.
static void each_pinning_holds_its_own_knots(void **state)
{
    (void)state;
    assert_net(NET_PINNED("none"), 0, 31);
    assert_net(NET_PINNED("corners"), 4, 31);
    assert_net(NET_PINNED("start"), 4, 31 - 3);
    assert_net(NET_PINNED("ends"), 8, 31 - 6);
    assert_net(NET_PINNED("edges"), 14, 31 - 14);
}

static void a_net_catches_a_ball_and_keeps_its_frame_flat(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES,
        "bodies": [{"name": "ball", "position": [2, 6, 1.5], "mass": 3, ROUND}],
        "timeline": [{"tick": 0,
                      "add_net": {"name": "net", SQUARE, "pinned": "edges", "slack": 0.05,
                                             "radius": 0.1, "material": "rubber", "mass": 10}}]}));
    step(room, 180);
    assert_near(state_named(room, "net-5-0").position.y, 5, 1e-6);
    assert_true(state_named(room, "net-5-5").position.y < 4.7);
    assert_near(state_named(room, "ball").position.y, 5, 0.4);
    assert_string_equal(keyframe_of(room).added_bodies[9]->body->shapes[0]->material, "rubber");
}

static void a_rope_that_fails_half_way_leaves_no_trace(void **state)
{
    (void)state;
    const char *scene = JSON({PARTICLES, "bodies": [{"name": "b-9", "mass": 1}],
                              "ropes": [{"name": "a", SPAN, "slack": 0.1, "radius": 0.1}],
                              "joints": [{"name": "c-7/8", "a": "b-9", "b": "a-3", "cable": {}}]});
    world *room = make_world(scene);
    world *twin = make_world(scene);
    step(room, 10);
    step(twin, 10);
    COMMAND_REFUSED(room, NAME_TAKEN, "add_rope: knot 9: name: \"b-9\" is already",
                    {"add_rope": {"name": "b", SPAN, "radius": 0.1}});
    COMMAND_REFUSED(room, NAME_TAKEN, "add_rope: link 7/8: name: ",
                    {"add_rope": {"name": "c", "start": {"body": "a-5"}, "end": {"body": "b-9"}}});
    COMMAND_REFUSED(room, LIMIT, "add_rope: knot 17: position",
                    {"add_rope": {"start": {"position": [0, 0, 0]},
                                  "end": {"position": [4900, 0, 0]}}});
    const char *good = JSON({"add_rope": {"name": "d", SPAN, "radius": 0.1}});
    assert_int_equal(apply(room, good), apply(twin, good));
    apply(room, JSON({"remove": {"body": "a-5"}}));
    apply(twin, JSON({"remove": {"body": "a-5"}}));
    step(room, 30);
    step(twin, 30);
    assert_int_equal(world_hash(room), world_hash(twin));
    const Orrery__V1__Snapshot ours = keyframe_of(room), theirs = keyframe_of(twin);
    assert_int_equal(ours.n_added_joints, theirs.n_added_joints);
    assert_int_equal(ours.added_bodies[30]->first_shape_id,
                     theirs.added_bodies[30]->first_shape_id);
}

static void a_timeline_can_tie_what_started_at_one_place(void **state)
{
    (void)state;
    world *room = make_world(JSON({PARTICLES, WEIGHTLESS,
        "bodies": [{"mass": 1, "velocity": [1, 0, 0]}, {"mass": 1, "velocity": [0, 2, 0]},
                   {"mass": 1, "velocity": [0, 0, 3]}, {"motion": "static"}],
        "timeline": [{"tick": 60, "add_joint": {"a": 4, "b": 1, "rod": {}}},
                     {"tick": 60, "add_joint": {"a": 2, "cable": {"anchor": [0, 0, 0]}}},
                     {"tick": 60, "add_rope": {"start": {"body": 3}, "end": {"body": 4}}}]}));
    step(room, 61);
    assert_near(total_length(room), 1 + 2 + 3, 1e-4);
    SCENE_REFUSED(INVALID, "timeline[0].add_rope.end: must not be where",
                  {PARTICLES, "bodies": [{"motion": "static"}], "timeline": [{"tick": 60,
                   "add_rope": {"start": {"body": 1}, "end": {"position": [0, 0, 0]}}}]});
}

static void a_net_over_a_limit_is_refused_and_the_room_goes_on(void **state)
{
    (void)state;
    the.settings.max_bodies = 2000;
    the.settings.max_memory_bytes = 400000;
    world *room = make_world(JSON({PARTICLES, "ropes": [{SPAN}]}));
    COMMAND_REFUSED(room, LIMIT, "add_net: over the limit of 2000 bodies",
                    {"add_net": {SQUARE, "links": [50, 50]}});
    COMMAND_REFUSED(room, LIMIT, "add_net: over the limit of 2000 bodies",
                    {"add_net": {SQUARE, "links": [4294967295, 4294967295]}});
    COMMAND_REFUSED(room, LIMIT, "add_net: ", {"add_net": {SQUARE, "links": [40, 40]}});
    assert_non_null(strstr(the.error.message, "--max-room-bytes"));
    apply(room, JSON({"add_net": {SQUARE, "links": [4, 4]}}));
    step(room, 10);
    SCENE_REFUSED(LIMIT, "timeline[0].add_rope: over the limit of ",
                  {PARTICLES, "timeline": [{"tick": 1, "add_rope": {SPAN, "links": 2000}}]});
}

static void bad_ropes_nets_and_rods_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "ropes[0]: is made of particles", {"ropes": [{SPAN}]});
    SCENE_REFUSED(INVALID, "nets[0].corners: must be 12 numbers", {PARTICLES, "nets": [{}]});
    world *room = make_world(JSON({PARTICLES, "bodies": [{"mass": 1}]}));
    COMMAND_REFUSED(room, INVALID, "add_joint.rod.length: ",
                    {"add_joint": {"a": 1, "rod": {"anchor": [1, 0, 0], "length": -1}}});
    COMMAND_REFUSED(room, INVALID, "add_joint.cable.anchor: ",
                    {"add_joint": {"a": 1, "cable": {"length": 1}}});
    COMMAND_REFUSED(room, INVALID, "add_rope.start: is missing", {"add_rope": {}});
    COMMAND_REFUSED(room, INVALID, "add_rope.start: needs a ", {"add_rope": {"start": {}}});
    COMMAND_REFUSED(room, INVALID, "add_rope.start.pinned: ",
                    {"add_rope": {"start": {"body": 1, "pinned": false}}});
    COMMAND_REFUSED(room, INVALID, "add_rope.start.position: is not for a particle",
                    {"add_rope": {"start": {"body": 1, "position": [0, 1, 0]}}});
    COMMAND_REFUSED(room, NO_SUCH_BODY, "add_rope.end.body: ",
                    {"add_rope": {"start": {"body": 1}, "end": {"body": 2}}});
    COMMAND_REFUSED(room, INVALID, "add_rope.end: must not be where",
                    {"add_rope": {"start": {"body": 1}, "end": {"body": 1}}});
    COMMAND_REFUSED(room, INVALID, "add_rope.links: must be 2 or more, got 1",
                    {"add_rope": {SPAN, "links": 1}});
    COMMAND_REFUSED(room, INVALID, "add_rope.mass: must be above 0, got 0",
                    {"add_rope": {SPAN, "mass": 0}});
    COMMAND_REFUSED(room, INVALID, "add_rope.radius: ", {"add_rope": {SPAN, "radius": -1}});
    COMMAND_REFUSED(room, INVALID, "add_rope.slack: ", {"add_rope": {SPAN, "slack": -0.1}});
    COMMAND_REFUSED(room, NO_SUCH_MATERIAL, "add_rope.material: ",
                    {"add_rope": {SPAN, "material": "hemp"}});
    COMMAND_REFUSED(room, INVALID, "add_net.links: must be 2 numbers",
                    {"add_net": {SQUARE, "links": [3, 0]}});
    COMMAND_REFUSED(room, INVALID, "add_net.links: too few",
                    {"add_net": {SQUARE, "links": [1, 1]}});
    COMMAND_REFUSED(room, INVALID, "add_net.slack: ",
                    {"add_net": {SQUARE, "links": [1, 4], "slack": 1}});
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_lantern_settles_below_its_rod_cable_and_spring),
        WORLD_TEST(a_cable_to_the_world_bounces_by_its_restitution),
        WORLD_TEST(a_slack_rope_is_that_much_longer_and_starts_at_rest),
        WORLD_TEST(an_upright_rope_takes_up_its_slack_sideways),
        WORLD_TEST(a_rope_carries_a_body_from_a_point_of_another_until_it_is_cut),
        WORLD_TEST(each_pinning_holds_its_own_knots),
        WORLD_TEST(a_net_catches_a_ball_and_keeps_its_frame_flat),
        WORLD_TEST(a_rope_that_fails_half_way_leaves_no_trace),
        WORLD_TEST(a_timeline_can_tie_what_started_at_one_place),
        WORLD_TEST(a_net_over_a_limit_is_refused_and_the_room_goes_on),
        WORLD_TEST(bad_ropes_nets_and_rods_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
