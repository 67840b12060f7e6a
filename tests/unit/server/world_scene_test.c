// Building a world from a scene, and refusing one with its place and cause.
#include <stdio.h>
#include <string.h>

#include "unit/server/world_fixture.h"

// clang-format off
static void tick_0_is_the_scene_as_written(void **state)
{
    (void)state;
    world *room = make_world(JSON({
        "tick_rate": 30,
        "bodies": [GROUND, {"name": "ball", "position": [1, 2, 3], "velocity": [4, 5, 6],
                            "angular_velocity": [7, 8, 9], ROUND}],
        "timeline": [{"tick": 0, "remove": {"body": "ball"}}]}));
    const orr_body_state ball = state_of(room, 2);
    assert_true(ball.position.x == 1 && ball.position.y == 2 && ball.position.z == 3);
    assert_true(ball.velocity.y == 5 && ball.angular_velocity.z == 9);
    assert_int_equal(world_tick(room), 0);
    assert_int_equal(world_describe(room).tick_rate, 30);
    assert_int_equal(world_describe(room).awake_bodies, 1);
}

static void tick_rate_and_units_set_how_fast_a_body_falls(void **state)
{
    (void)state;
    world *room = make_world(JSON({"tick_rate": 240, "units_per_metre": 100, "bodies": [
        {"shapes": [{"sphere": {"radius": 10}}]},
        {"position": [100, 0, 0], "linear_damping": 2, "shapes": [{"sphere": {"radius": 10}}]}]}));
    step(room, 240);
    assert_near(state_of(room, 1).velocity.y, -981, 1);
    // v = g (1 - exp(-k t)) / k
    assert_near(state_of(room, 2).velocity.y, -981 * (1 - exp(-2)) / 2, 8);
}

static void a_friction_of_zero_differs_from_none_given(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [
        {"motion": "static", "shapes": [{"plane": {}, "friction": 0}]},
        {"position": [0, 0.5, 0], "velocity": [5, 0, 0],
         "shapes": [{"box": {"half_extents": [0.5, 0.5, 0.5]}, "friction": 0}]},
        {"position": [0, 0.5, 3], "velocity": [5, 0, 0], CUBIC}]}));
    step(room, 60);
    assert_near(state_of(room, 2).velocity.x, 5, 0.01);
    // The average of 0 and the default 0.6, for a second.
    assert_near(state_of(room, 3).velocity.x, 5 - 0.3 * 9.81, 0.1);

    Orrery__V1__AddedBody **added = changes_since(room, WORLD_FROM_NOTHING).snapshot.added_bodies;
    assert_true(added[1]->body->shapes[0]->has_friction);
    assert_false(added[2]->body->shapes[0]->has_friction);
}

static void bad_settings_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "tick_rate: must be from 1 to 240, got 0", {"tick_rate": 0});
    SCENE_REFUSED(INVALID, "tick_rate: must be from 1 to 240, got 241", {"tick_rate": 241});
    SCENE_REFUSED(INVALID, "gravity: must be 3 numbers", {"gravity": [0, -9.81]});
    SCENE_REFUSED(INVALID, "units_per_metre: ", {"units_per_metre": 0});
    SCENE_REFUSED(INVALID, "max_speed: ", {"max_speed": -1});
    SCENE_REFUSED(INVALID, "bounds", {"bounds": {"min": [1, 1, 1], "max": [0, 0, 0]}});
    SCENE_REFUSED(INVALID, "json: system: unknown word \"soft\"", {"system": "soft"});
}

static void bad_bodies_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "bodies[1].shapes[0].sphere.radius: must be above 0, got -1",
                  {"bodies": [GROUND, {"shapes": [{"sphere": {"radius": -1}}]}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].capsule.half_height: is missing",
                  {"bodies": [{"shapes": [{"capsule": {"radius": 1}}]}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0].box.half_extents: must be 3 numbers",
                  {"bodies": [{"shapes": [{"box": {"half_extents": [1]}}]}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes[0]: needs one of: sphere, box, capsule, plane",
                  {"bodies": [{"shapes": [{"friction": 1}]}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes: ", {"bodies": [{}]});
    SCENE_REFUSED(INVALID, "bodies[0].mass: ", {"bodies": [{"mass": 0, ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].rotation: must be a quaternion",
                  {"bodies": [{"rotation": [0, 90, 0], ROUND}]});
    SCENE_REFUSED(LIMIT, "bodies[0].position: ", {"bodies": [{"position": [0, 5000, 0], ROUND}]});
}

static void names_are_unique_within_their_kind(void **state)
{
    (void)state;
    SCENE_REFUSED(NAME_TAKEN, "bodies[1].name: \"ground\" is already the name of the body with id 1",
                  {"bodies": [GROUND, GROUND]});
    SCENE_REFUSED(NAME_TAKEN, "bodies[0].shapes[2].name: \"a\" is already the name of shapes[0]",
                  {"bodies": [{"motion": "static", "shapes": [
                       {"name": "a", "plane": {}}, {"plane": {}}, {"name": "a", "plane": {}}]}]});
    SCENE_REFUSED(NAME_TAKEN, "joints[1].name: ",
                  {"bodies": [{"name": "a", ROUND}],
                    "joints": [{"name": "a", "a": "a", "ball": {"anchor": [0, 1, 0]}},
                               {"name": "a", "a": "a", "ball": {"anchor": [0, 2, 0]}}]});
    SCENE_REFUSED(INVALID, "bodies[0].name: must not be empty", {"bodies": [{"name": "", ROUND}]});
}

static void bad_joints_are_refused(void **state)
{
    (void)state;
    SCENE_REFUSED(NO_SUCH_BODY, "joints[0].b: no such body: \"hook\"",
                  {"bodies": [{ROUND}], "joints": [{"a": 1, "b": "hook", "ball": {}}]});
    SCENE_REFUSED(INVALID, "joints[0].a: is missing", {"joints": [{"ball": {}}]});
    SCENE_REFUSED(INVALID, "joints[0]: needs one of: ball",
                  {"bodies": [{ROUND}], "joints": [{"a": 1}]});
    SCENE_REFUSED(INVALID, "joints[0].ball.anchor: is missing",
                  {"bodies": [{ROUND}], "joints": [{"a": 1, "ball": {}}]});
    SCENE_REFUSED(INVALID, "joints[0]",
                  {"bodies": [GROUND], "joints": [{"a": 1, "ball": {"anchor": [0, 0, 0]}}]});
}

static void a_timeline_that_can_never_work_is_refused_at_load(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "timeline[0].tick: is missing", {"timeline": [{"spawn": {ROUND}}]});
    SCENE_REFUSED(INVALID, "timeline[0]: needs one of: spawn, remove", {"timeline": [{"tick": 1}]});
    SCENE_REFUSED(INVALID, "timeline[0].spawn.mass: ",
                  {"timeline": [{"tick": 9, "spawn": {"mass": -1, ROUND}}]});
    SCENE_REFUSED(NO_SUCH_BODY, "timeline[1].impulse.body: no such body: \"late\"",
                  {"timeline": [{"tick": 9, "spawn": {"name": "late", ROUND}},
                                 {"tick": 8, "impulse": {"body": "late"}}]});
    SCENE_REFUSED(NO_SUCH_BODY, "timeline[1].remove.body: ",
                  {"bodies": [GROUND], "timeline": [{"tick": 1, "remove": {"body": 1}},
                                                     {"tick": 1, "remove": {"body": 1}}]});
    SCENE_REFUSED(LIMIT, "timeline[0].impulse.linear: ",
                  {"bodies": [{ROUND}],
                    "timeline": [{"tick": 1, "impulse": {"body": 1, "linear": [1e30, 0, 0]}}]});
}

static void a_timeline_is_not_refused_for_what_the_ticks_between_would_mend(void **state)
{
    (void)state;
    // Each impulse has been damped away before the next; the point is where the body has got to.
    step(make_world(JSON({WEIGHTLESS, "max_speed": 10,
        "bodies": [{"mass": 1, "linear_damping": 10, ROUND},
                  {"mass": 1, "position": [0, 0, 9], "velocity": [5, 0, 0],
                    "shapes": [{"sphere": {"radius": 0.05}}]}],
        "timeline": [{"tick": 0, "impulse": {"body": 1, "linear": [8, 0, 0]}},
                     {"tick": 60, "impulse": {"body": 1, "linear": [8, 0, 0]}},
                     {"tick": 120, "impulse": {"body": 2, "linear": [0, 5, 0], "point": [10, 0, 9]}}]
    })), 121);
    // The first body has fallen out of the bounds before the second comes.
    the.settings.max_bodies = 1;
    step(make_world(JSON({"bounds": {"min": [-2, -2, -2]}, "bodies": [{ROUND}],
                          "timeline": [{"tick": 100, "spawn": {ROUND}}]})), 101);
    assert_int_equal(the.skipped, 0);
}

static void a_scene_over_the_body_limit_is_refused(void **state)
{
    (void)state;
    the.settings.max_bodies = 2;
    make_world(JSON({"bodies": [{ROUND}, {ROUND}]}));
    SCENE_REFUSED(LIMIT, "bodies[2]: over the limit of 2 bodies",
                  {"bodies": [{ROUND}, {ROUND}, {ROUND}]});
}

static const char full_scene[] = JSON({
    "bodies": [GROUND, {"name": "a", ROUND}, {"name": "b", "position": [0, 2, 0], CUBIC}],
    "joints": [{"name": "j", "a": "a", "b": "b", "ball": {"anchor": [0, 1, 0]}}],
    "timeline": [{"tick": 1, "spawn": {"name": "c", "position": [3, 3, 3], ROUND}}]});
// clang-format on

// Under a leak checker this also shows that each failure on the way frees everything.
static void every_memory_cap_too_small_for_a_scene_is_named(void **state)
{
    (void)state;
    the.settings.max_memory_bytes = 0;
    world *room = NULL;
    while (!(room = try_world(full_scene))) {
        assert_int_equal(the.error.code, WIRE_CODE(LIMIT));
        char limit[64];
        snprintf(limit, sizeof limit, "limit of %zu bytes", the.settings.max_memory_bytes);
        assert_non_null(strstr(the.error.message, limit));
        the.settings.max_memory_bytes += 40;
    }
    assert_in_range(world_describe(room).memory_bytes, 1000, the.settings.max_memory_bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(tick_0_is_the_scene_as_written),
        WORLD_TEST(tick_rate_and_units_set_how_fast_a_body_falls),
        WORLD_TEST(a_friction_of_zero_differs_from_none_given),
        WORLD_TEST(bad_settings_are_refused),
        WORLD_TEST(bad_bodies_are_refused),
        WORLD_TEST(names_are_unique_within_their_kind),
        WORLD_TEST(bad_joints_are_refused),
        WORLD_TEST(a_timeline_that_can_never_work_is_refused_at_load),
        WORLD_TEST(a_timeline_is_not_refused_for_what_the_ticks_between_would_mend),
        WORLD_TEST(a_scene_over_the_body_limit_is_refused),
        WORLD_TEST(every_memory_cap_too_small_for_a_scene_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
