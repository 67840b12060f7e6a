// A script's hooks and its `room`, and the ball game that is written with them.
#include <stdio.h>
#include <string.h>

#include "unit/rules/rules_fixture.h"
#include "world/body_reading.h"
#include "world/players.h"

static void commands_and_queries_read_like_a_scene_file(void **state)
{
    (void)state;
    world *game = make_game(
        RESTING_BALL,
        "local function near(a, b) assert(math.abs(a - b) < 1e-4, a) end\n"
        "function on_start()\n"
        "  local id = room.spawn{name = 'post', motion = 'static', position = {5, 1, 0}, tag = "
        "'t',\n"
        "    filter = {ignores = {}}, shapes = {{box = {half_extents = {1, 1, 1}}}}}\n"
        "  assert(id == 3 and room.body(3).tag == 't' and room.body('post').motion == 'static')\n"
        "  assert(not room.body('nobody') and table.concat(room.bodies()) == '123')\n"
        "  local hit = room.cast_ray{origin = {2, 1, 0}, direction = {1, 0, 0}}\n"
        "  assert(hit.body == id and hit.body_name == 'post') near(hit.distance, 2)\n"
        "  assert(room.cast_ray{origin = {2, 1, 0}, direction = {0, 1, 0}} == nil)\n"
        "  local probe = {position = {5, 2.2, 0}, sphere = {radius = 0.5}}\n"
        "  assert(#room.overlap{shape = probe} == 1)\n"
        "  probe.position[2] = 4 assert(#room.overlap{shape = probe} == 0)\n"
        "  near(room.cast_shape{shape = probe, direction = {0, -1, 0}}.distance, 1.5)\n"
        "  local joint = room.add_joint{a = 'ball', b = id, rod = {}}\n"
        "  near(room.get_joint{joint = joint}.position, math.sqrt(25.25))\n"
        "  room.remove{joint = joint} room.impulse{body = 'ball', linear = {10, 0, 0}}\n"
        "  near(room.body('ball').velocity[1], 5) near(room.body('ball').mass, 2)\n"
        "  assert(not pcall(room.remove, {body = 99}))\n"
        "end");
    assert_near(state_named(game, "ball").velocity.x, 10.0 / 2, 1e-6);
    assert_tick_fails("", "room.spawn{postion = {}}",
                      "game.lua:3: spawn: unknown field \"postion\"; did you mean \"position\"?");
    assert_tick_fails("", "room.spawn{shapes = {{sphere = {radius = -1}}}}",
                      "game.lua:3: spawn.shapes[0].sphere.radius: must be above 0");
    assert_tick_fails("", "room.impulse{body = 2, linear = {0/0, 0, 0}}", "must be finite");
}

static void events_come_with_their_bodies(void **state)
{
    (void)state;
    world *game = make_game(
        RESTING_BALL,
        "function on_start()\n"
        "  room.spawn{name = 'gate', motion = 'static', position = {9, 3, 0},\n"
        "    shapes = {{sensor = true, box = {half_extents = {1, 0.1, 1}}}}}\n"
        "  room.spawn{name = 'stone', position = {9, 5.5, 0}, mass = 1, contact_events = true,\n"
        "    shapes = {{sphere = {radius = 0.5}}}}\n"
        "  room.add_joint{a = 'stone', fixed = {}, break_force = 1} end\n"
        "function on_joint_break(a, b, event) print('broke', a.name, b, event.joint) end\n"
        "function on_sensor(sensor, body) print('in', sensor.name, body.name) end\n"
        "function on_sensor_end(sensor, body) print('out', sensor.name, body.name) end\n"
        "function on_contact(a, b, contact) print('hit', math.floor(contact.impulse + 0.5))\n"
        "  room.remove{body = 'stone'} end\n"
        "function on_contact_end(a, b) print('parted', a.name or a.id, b.name or b.id) end");
    play(game, 90);
    // From 5 m, it lands at 9.9 m/s.
    assert_string_equal(heard.printed, "game.lua:7: broke stone nil 1\n"
                                       "game.lua:8: in gate stone\n"
                                       "game.lua:9: out gate stone\n"
                                       "game.lua:10: hit 10\n"
                                       "game.lua:12: parted ground 4\n");
}

static const Orrery__V1__Command *judge(world *game, const char *user, const char *json)
{
    return rules_judge(rules_of(game), user, read_command(json), &the.error);
}

static void a_command_is_allowed_changed_or_refused(void **state)
{
    (void)state;
    world *game =
        make_game(RESTING_BALL, "function on_command(user, command) public.last = user\n"
                                "  if user == 'cheat' then return false, 'not your turn' end\n"
                                "  if user == 'odd' then return 7 end\n"
                                "  if command.impulse and command.impulse.body == 'ball' then\n"
                                "    command.impulse.linear[1] = 2 return command end end");
    static const char push[] = "{\"impulse\": {\"body\": \"ball\", \"linear\": [50, 0, 0]}}";
    assert_true(try_command(game, judge(game, "al", push)));
    assert_near(state_named(game, "ball").velocity.x, 2.0 / 2, 1e-6);
    const Orrery__V1__Command *other = read_command("{\"remove\": {\"body\": 2}}");
    assert_ptr_equal(rules_judge(rules_of(game), "al", other, &the.error), other);
    assert_null(judge(game, "cheat", push));
    assert_refusal(WIRE_CODE(REFUSED), "not your turn");
    assert_string_equal(public_json(game, "last"), "\"cheat\"");
    Orrery__V1__Command *spoilt = read_command(push);
    spoilt->impulse->linear[2] = INFINITY;
    assert_null(rules_judge(rules_of(game), "al", spoilt, &the.error));
    assert_refusal(WIRE_CODE(INVALID), "game.lua:1: on_command.impulse.linear[3]: must be finite");
    assert_null(judge(game, "odd", push));
    assert_refusal(WIRE_CODE(ROOM_FAILED), "failed at tick 0: game.lua:1: on_command must return");
}

static void players_come_talk_and_go(void **state)
{
    (void)state;
    world *game = make_game(
        "{}", "function on_join(user) room.broadcast('here', room.players()) end\n"
              "function on_leave(user) room.broadcast('gone', {user, #room.players()}) end\n"
              "function on_message(user, kind, data) if kind ~= 'echo' then return false end\n"
              "  room.send(user, 'echoed', data) end");
    join(game, "bo");
    join(game, "al");
    assert_true(try_say(game, "al", "echo", "{\"n\": [1, 2.0]}"));
    assert_true(try_say(game, "bo", "echo", NULL));
    assert_false(try_say(game, "bo", "other", NULL));
    assert_refusal(WIRE_CODE(REFUSED), "the room's rules do not allow that");
    assert_true(rules_leave(rules_of(game), "bo", &the.error));
    assert_string_equal(heard.sent, "* here [\"bo\"]\n* here [\"bo\",\"al\"]\n"
                                    "al echoed {\"n\":[1,2.0]}\nbo echoed -\n* gone [\"bo\",1]\n");
}

static void only_a_tick_hook_or_an_alarm_keeps_a_world_from_parking(void **state)
{
    (void)state;
    assert_int_equal(world_idle_until(make_game("{}", "function on_tick() end")), 0);
    world *game =
        make_game("{}", "function on_join() room.set_alarm('a', 1) room.set_alarm('b', 1)\n"
                        "  room.set_alarm('c', 2) end\n"
                        "function on_alarm(name) print(name, room.tick())\n"
                        "  room.set_alarm('b', nil) end");
    assert_true(world_idle_until(game) == UINT64_MAX);
    join(game, "al");
    for (int i = 0; i < 2; i++) {
        world_skip_to(game, 1000);
        play(game, 1);
    }
    assert_string_equal(heard.printed, "game.lua:3: a 60\ngame.lua:3: c 120\n");
    assert_true(world_idle_until(game) == UINT64_MAX);
}

// The ball game

static orr_vec3 position_of(world *game, uint32_t id)
{
    Orrery__V1__Ref ref = ORRERY__V1__REF__INIT;
    ref.key_case = ORRERY__V1__REF__KEY_ID;
    ref.id = id;
    body_reading body;
    assert_true(world_read_body(game, &ref, &the.arena, &body));
    return body.state.position;
}

static void run_at_ball_and_kick(world *game, const char *user, double goal_x)
{
    size_t count = 0;
    const uint32_t body = *world_owned_bodies(game, user, &count);
    const orr_vec3 at = position_of(game, body);
    const orr_vec3 ball = position_of(game, 2);
    char json[128];
    snprintf(json, sizeof json, "{\"steer\": {\"body\": %u, \"velocity\": [%f, 0, %f]}}", body,
             5 * (ball.x - at.x), 5 * (ball.z - at.z));
    apply(game, json);
    snprintf(json, sizeof json, "[%f, 0, %f]", goal_x - ball.x, -ball.z);
    assert_true(try_say(game, user, "kick", json));
    wire_arena_release(&the.arena);
}

static void simple_bots_finish_a_match_and_another_begins(void **state)
{
    (void)state;
    static const char *const users[] = {"a", "b", "c", "d", "e", "f"};
    for (size_t count = 1; count <= 6; count += 5) {
        world *game = load_builtin("ball");
        listen_to(game);
        for (size_t i = 0; i < count; i++)
            join(game, users[i]);
        while (strcmp(public_json(game, "winner"), "null") == 0) {
            assert_true(world_tick(game) < 90 * 60);
            for (size_t i = 0; i < count; i++)
                run_at_ball_and_kick(game, users[i], i % 2 ? -13 : 13);
            play(game, 6);
        }
        char three[16];
        snprintf(three, sizeof three, "%s:3", public_json(game, "winner"));
        assert_non_null(strstr(public_json(game, "score"), three));
        if (count == 1)
            assert_string_equal(public_json(game, "winner"), "\"red\"");
        play(game, 5 * 60);
        assert_string_equal(public_json(game, "winner"), "null");
        assert_string_equal(public_json(game, "score"), "{\"blue\":0,\"red\":0}");
    }
}

static void nothing_that_a_player_does_stops_the_ball_game(void **state)
{
    (void)state;
    static const char *const aims[] = {NULL,          "7",
                                       "\"x\"",       "[]",
                                       "[0,0,0]",     "[1e308,0,-1e308]",
                                       "[null,1,{}]", "{\"direction\":5}"};
    char long_name[256] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    world *game = load_builtin("ball");
    join(game, "ball");
    join(game, long_name);
    for (size_t i = 0; i < sizeof aims / sizeof *aims; i++) {
        apply(game, "{\"set_state\": {\"body\": \"player:ball\", \"position\": [-1, 0.9, 0]}}");
        apply(game, "{\"set_state\": {\"body\": \"ball\", \"position\": [0, 0.5, 0]}}");
        assert_true(try_say(game, "ball", "kick", aims[i]));
        const orr_vec3 velocity = state_named(game, "ball").velocity;
        assert_near(hypot(velocity.x, velocity.z), 14, 1e-3);
        play(game, 25);
    }
    apply(game, "{\"set_state\": {\"body\": \"ball\", \"position\": [-1, 4, 0], "
                "\"velocity\": [0, 0, 0]}}");
    assert_true(try_say(game, "ball", "kick", NULL));
    assert_near(state_named(game, "ball").velocity.y, 0, 0);
    apply(game, "{\"set_state\": {\"body\": \"ball\", \"position\": [0, 0.5, 12]}}");
    play(game, 2);
    assert_near(state_named(game, "ball").position.z, 0, 0.1);
    assert_true(rules_leave(rules_of(game), long_name, &the.error));
    assert_string_equal(public_json(game, "teams"), "{\"ball\":\"red\"}");
    assert_true(rules_leave(rules_of(game), "ball", &the.error));
    play(game, 900);
    assert_true(world_idle_until(game) == UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RULES_TEST(commands_and_queries_read_like_a_scene_file),
        RULES_TEST(events_come_with_their_bodies),
        RULES_TEST(a_command_is_allowed_changed_or_refused),
        RULES_TEST(players_come_talk_and_go),
        RULES_TEST(only_a_tick_hook_or_an_alarm_keeps_a_world_from_parking),
        RULES_TEST(simple_bots_finish_a_match_and_another_begins),
        RULES_TEST(nothing_that_a_player_does_stops_the_ball_game),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
