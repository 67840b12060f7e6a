// A body's layers, locks, gravity scale, inertia and looks, and the commands that change or move
// it.
#include <stdio.h>
#include <string.h>

#include "unit/server/world_fixture.h"

// So that it stays a word in JSON.
#undef true

// clang-format off
static void a_body_falls_through_the_layers_that_it_ignores(void **state)
{
    (void)state;
    world *room = make_world(JSON({"layers": ["floor", "ghost"], "bodies": [
        {"motion": "static", "filter": {"layers": ["floor"]}, "shapes": [{"plane": {}}]},
        {"position": [0, 0.5, 0], "filter": {"ignores": ["floor"]}, ROUND},
        {"position": [3, 0.5, 0], "filter": {"ignores": ["ghost"]}, ROUND},
        {"position": [6, 0.5, 0], "filter": {"ignores": ["floor"]},
         "shapes": [{"sphere": {"radius": 0.5}, "filter": {}}]}]}));
    step(room, 60);
    assert_near(state_of(room, 2).velocity.y, -9.81, 0.01);
    assert_near(state_of(room, 3).position.y, 0.5, 0.01);
    assert_near(state_of(room, 4).position.y, 0.5, 0.01);

    apply(room, JSON({"set_body": {"body": 3, "filter": {"ignores": ["floor"]}}}));
    apply(room, JSON({"set_shape": {"body": 4, "to": {"filter": {"ignores": ["floor"]}}}}));
    step(room, 60);
    assert_near(state_of(room, 3).velocity.y, -9.81, 0.01);
    assert_near(state_of(room, 4).velocity.y, -9.81, 0.01);
}

static void bad_layers_are_refused_by_place(void **state)
{
    (void)state;
    SCENE_REFUSED(NO_SUCH_LAYER,
                  "bodies[0].shapes[0].filter.ignores[1]: unknown layer \"plyer\"; did you mean "
                  "\"player\"?",
                  {"layers": ["player"], "bodies": [{"shapes": [
                      {"sphere": {"radius": 1}, "filter": {"ignores": ["default", "plyer"]}}]}]});
    SCENE_REFUSED(NAME_TAKEN, "layers[2]: \"a\" is already layers[0]", {"layers": ["a", "b", "a"]});
    SCENE_REFUSED(INVALID, "layers[0]: must have", {"layers": [""]});

    char json[512] = "{\"layers\": [\"default\"";
    for (int i = 1; i <= 32; i++) {
        const size_t size = strlen(json);
        snprintf(json + size, sizeof json - size, ", \"%d\"]}", i);
        if (i >= 31)
            assert_true((try_world(json) != NULL) == (i == 31));
        json[strlen(json) - 2] = '\0';
    }
    assert_refusal(WIRE_CODE(LIMIT), "layers[32]: is over the limit of 31");
}

static void locks_and_gravity_scale_shape_a_flight(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [
        {"gravity_scale": 0.5, "locks": {"linear": "z", "angular": "XY"}, "mass": 1, ROUND}]}));
    apply(room, JSON({"impulse": {"body": 1, "linear": [1, 0, 1], "angular": [0.1, 0.1, 0.1]}}));
    step(room, 60);
    const orr_body_state ball = state_of(room, 1);
    assert_near(ball.velocity.x, 1, 1e-5);
    assert_near(ball.velocity.y, -9.81 / 2, 1e-3);
    assert_true(ball.position.z == 0 && ball.angular_velocity.x == 0 &&
        ball.angular_velocity.y == 0);
    assert_near(ball.angular_velocity.z, 0.1 / (0.4 * 0.25), 1e-3);

    apply(room, JSON({"set_body": {"body": 1, "locks": {"linear": "x"}, "gravity_scale": -0.5}}));
    step(room, 60);
    assert_near(state_of(room, 1).velocity.x, 0, 0);
    assert_near(state_of(room, 1).velocity.y, 0, 1e-3);
}

static void a_given_centre_and_inertia_decide_how_it_spins(void **state)
{
    (void)state;
    world *room = make_world(JSON({WEIGHTLESS, "bodies": [
        {"mass": 2, "centre_of_mass": [1, 0, 0], "inertia": [3, 4, 5], ROUND},
        {"position": [9, 0, 0], "mass": 2, "inertia": [3, 1, 0, 1, 3, 0, 0, 0, 5], ROUND}]}));
    apply(room, JSON({"impulse": {"body": 1, "linear": [0, 10, 0], "point": [0, 0, 0]}}));
    assert_near(state_of(room, 1).angular_velocity.z, -10.0 / 5, 1e-5);
    apply(room, JSON({"impulse": {"body": 2, "angular": [8, 0, 0]}}));
    assert_near(state_of(room, 2).angular_velocity.x, 3, 1e-5);
    assert_near(state_of(room, 2).angular_velocity.y, -1, 1e-5);
}

static void bad_properties_are_refused_by_place(void **state)
{
    (void)state;
    SCENE_REFUSED(INVALID, "bodies[0].locks.angular: must be some of the letters",
                  {"bodies": [{"locks": {"angular": "xw"}, ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].colour: must be \"#rrggbb\"",
                  {"bodies": [{"colour": "red", ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].colour", {"bodies": [{"colour": "#12345g", ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].inertia: must be 3 moments",
                  {"bodies": [{"inertia": [1, 2], ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].inertia", {"bodies": [{"inertia": [1, 1, -1], ROUND}]});
    SCENE_REFUSED(INVALID, "bodies[0].shapes: a character has one capsule",
        {"bodies": [{"character": {}, CUBIC}]});

    world *room = make_world(JSON({"bodies": [{ROUND}]}));
    Orrery__V1__Command *command = read_command(JSON({"set_body": {"body": 1}}));
    char tag[258] = "";
    command->set_body->tag = memset(tag, 'x', 256);
    assert_true(try_command(room, command));
    tag[256] = 'x';
    assert_false(try_command(room, command));
    assert_refusal(WIRE_CODE(LIMIT), "set_body.tag: has 257 bytes");
}

static void set_body_applies_whole_or_not_at_all(void **state)
{
    (void)state;
    world *room = make_world(JSON({PLANAR, "bodies": [{DISC}]}));
    COMMAND_REFUSED(room, INVALID, "set_body.locks",
                    {"set_body": {"body": 1, "gravity_scale": 2, "locks": {"linear": "x"}}});
    COMMAND_REFUSED(room, INVALID, "set_body.gravity_scale",
                    {"set_body": {"body": 1, "gravity_scale": 1e30, "locks": {"linear": "z"}}});
    COMMAND_REFUSED(room, NO_SUCH_LAYER, "set_body.filter.layers[0]",
                    {"set_body": {"body": 1, "gravity_scale": 2, "filter": {"layers": ["x"]}}});
}

static void streams_and_late_joiners_see_a_body_as_it_now_is(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND,
        {"colour": "#FF8800", "tag": "007", ROUND}]}));
    const uint64_t before = world_revision(room);
    apply(room, JSON({"set_body": {"body": 2, "colour": "#0000ff"}}));
    const uint64_t between = world_revision(room);
    apply(room, JSON({"set_shape": {"body": 2, "to": {"friction": 0.25}}}));

    const Orrery__V1__Snapshot both = changes_since(room, before).snapshot;
    assert_true(both.n_changed_bodies == 1 && both.n_changed_shapes == 1);
    assert_true(both.changed_bodies[0]->id == 2 && both.changed_bodies[0]->body->n_shapes == 0);
    assert_string_equal(both.changed_bodies[0]->body->colour, "#0000ff");
    assert_string_equal(both.changed_bodies[0]->body->tag, "007");
    assert_int_equal(changes_since(room, between).snapshot.n_changed_bodies, 0);

    const Orrery__V1__Snapshot keyframe = keyframe_of(room);
    assert_int_equal(keyframe.n_changed_bodies, 0);
    assert_string_equal(keyframe.added_bodies[1]->body->colour, "#0000ff");
    assert_near(keyframe.added_bodies[1]->body->shapes[0]->friction, 0.25, 0);
}

static void a_kinematic_body_goes_evenly_to_its_target_and_stops(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND,
        {"name": "lift", "motion": "kinematic", CUBIC}],
        "timeline": [{"tick": 0, "move_to": {"body": "lift", "position": [0, 4, 0],
                                             "rotation": [0, 1, 0, 1], "duration": 2}}]}));
    step(room, 30);
    assert_near(state_of(room, 2).position.y, 1, 1e-3);
    step(room, 120);
    assert_near(state_of(room, 2).position.y, 4, 1e-5);
    assert_near(state_of(room, 2).rotation.y, sqrt(0.5), 1e-4);
    assert_false(state_of(room, 2).awake);
    apply(room, JSON({"move_to": {"body": 2, "position": [1, 4, 0]}}));
    step(room, 1);
    assert_near(state_of(room, 2).position.x, 1, 1e-5);
    COMMAND_REFUSED(room, INVALID, "move_to.body", {"move_to": {"body": 1, "position": [1, 0, 0]}});
}

static void a_character_keeps_its_pace_through_a_jump(void **state)
{
    (void)state;
    world *room = make_world(JSON({"bodies": [GROUND,
        {"name": "hero", "position": [0, 0.9, 0], "character": {"max_speed": 3, "jump_speed": 4},
         "shapes": [{"capsule": {"radius": 0.3, "half_height": 0.6}}]}]}));
    apply(room, JSON({"steer": {"body": "hero", "velocity": [5, 0, 0]}}));
    step(room, 60);
    assert_near(state_of(room, 2).velocity.x, 3, 0.05);
    apply(room, JSON({"steer": {"body": "hero", "jump": true}}));
    step(room, 24);
    assert_near(state_of(room, 2).position.y, 0.9 + 4 * 4 / (2 * 9.81), 0.06);
    assert_near(state_of(room, 2).velocity.x, 3, 0.05);
    COMMAND_REFUSED(room, INVALID, "steer.body", {"steer": {"body": "ground", "jump": true}});
}

// clang-format on
int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(a_body_falls_through_the_layers_that_it_ignores),
        WORLD_TEST(bad_layers_are_refused_by_place),
        WORLD_TEST(locks_and_gravity_scale_shape_a_flight),
        WORLD_TEST(a_given_centre_and_inertia_decide_how_it_spins),
        WORLD_TEST(bad_properties_are_refused_by_place),
        WORLD_TEST(set_body_applies_whole_or_not_at_all),
        WORLD_TEST(streams_and_late_joiners_see_a_body_as_it_now_is),
        WORLD_TEST(a_kinematic_body_goes_evenly_to_its_target_and_stops),
        WORLD_TEST(a_character_keeps_its_pace_through_a_jump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
