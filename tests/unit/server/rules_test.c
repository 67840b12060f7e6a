// Rules in live rooms: what players see of them, and what their failures do to others.
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "rules/library.h"
#include "rules/rules.h"
#include "simulate.h"
#include "unit/proto/capture.h"
#include "unit/server/rig.h"

// The room keeps no pointer into the library.
static world *open_game(rig *self, const char *name, const char *script)
{
    rules_library scripts = {0};
    world_settings settings = self->limits.world;
    settings.scripts = &scripts;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    wire_error error;
    const ProtobufCMessage *scene = read_test_json(
        &orrery__v1__scene__descriptor, "{'rules': 'game.lua', " RESTING_BALL "}", &arena);
    rules_library_add(&scripts, "game.lua", script, strlen(script), &error);
    world *made = rules_create_world((const Orrery__V1__Scene *)scene, &settings, &error);
    wire_arena_release(&arena);
    rules_library_release(&scripts);
    if (!made || !hub_open_room(rig_hub(self), name, made, false, &error))
        fail_msg("%s", error.message);
    return made;
}

static void an_endless_or_hungry_script_stops_only_its_room(void **state)
{
    rig *self = *state;
    open_game(self, "endless", "function on_tick(tick)\n while tick == 30 do end end");
    open_game(self, "hungry",
              "function on_message() local all = {}\n"
              "  while true do all[#all + 1] = ('x'):rep(500000) end end");
    open_game(self, "sound", "function on_tick(tick) public.tick = tick end");
    talker *endless = rig_member(self, "endless", "spectator", 60);
    talker *hungry = rig_member(self, "hungry", "player", 60);
    talker *sound = rig_member(self, "sound", "spectator", 60);

    expect_refusal(try_to(hungry, "'game_message': {'type': 'eat'}"), WIRE_CODE(ROOM_FAILED),
                   "game.lua:2: over the limit of 33554432 bytes of memory");
    talker_await_tick(sound, 60);
    expect_error(hungry->room_closed->reason, WIRE_CODE(ROOM_FAILED), "game.lua:2");
    expect_error(endless->room_closed->reason, WIRE_CODE(ROOM_FAILED),
                 "tick 30: game.lua:2: over the limit of 2000000 instructions");
    assert_true(rig_logged(self, "game.lua:2: over the limit of 2000000"));
    assert_null(sound->room_closed);
    assert_int_equal(sound->snapshot->n_game_state, 1);
    assert_int_equal(strtoull(sound->snapshot->game_state[0]->json, NULL, 10),
                     sound->snapshot->tick);
}

static void players_are_judged_and_admins_are_not(void **state)
{
    rig *self = *state;
    open_game(self, "game",
              "function on_start() private.secret = 7 end\n"
              "function on_command(user) print('judged') return false, 'no' end");
    static const char push[] = "'command': {'impulse': {'body': 'ball', 'linear': [1, 0, 0]}}";
    talker *player = rig_member(self, "game", "player", 60);
    talker *admin = rig_member(self, "game", "admin", 60);
    expect_refusal(try_to(player, "%s", push), WIRE_CODE(REFUSED), "no");
    assert_true(rig_logged(self, "game.lua:2: judged"));
    ask(admin, "%s", push);
    assert_int_equal(ask(player, "'get_game_state': {}")->game_state->n_entries, 0);
    assert_string_equal(
        ask(admin, "'get_game_state': {'hidden': true}")->game_state->entries[0]->json, "7");
}

// It sleeps between alarms, so the live room parks and the simulation skips.
static const char hopping[] = "function on_start() room.set_alarm('hop', 2) end\n"
                              "function on_alarm() public.hopped = room.tick()\n"
                              "  room.impulse{body = 'ball', linear = {0, 1 + math.random(), 0}}\n"
                              "  room.set_alarm('hop', 3) end";

static void write_text(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (; *text; text++)
        fputc(*text == '\'' ? '"' : *text, file);
    assert_int_equal(fclose(file), 0);
}

static void simulate_gives_a_live_rooms_hash(void **state)
{
    rig *self = *state;
    const world *live = open_game(self, "game", hopping);
    talker *client = rig_client(self);
    rig_run_for(self, 1900 * NS_PER_MS);
    assert_int_equal(rig_room_info(client, "game")->state,
                     ORRERY__V1__ROOM_STATE__ROOM_STATE_PARKED);
    rig_run_for(self, 3200 * NS_PER_MS);

    write_text("hopping.lua", hopping);
    write_text("hopping.json", "{'rules': 'hopping.lua', " RESTING_BALL "}");
    const simulate_options options = {.scene_path = "hopping.json",
                                      .ticks = world_tick(live),
                                      .events = true,
                                      .settings = world_default_settings()};
    capture out;
    const int status = simulate(&options, self->workspace, capture_start(&out), stderr);
    unlink("hopping.lua");
    unlink("hopping.json");
    char *text = capture_end(&out);
    char hash[32];
    snprintf(hash, sizeof hash, "%016" PRIx64, world_hash(live));
    assert_int_equal(status, 0);
    assert_non_null(strstr(text, hash));
    assert_non_null(strstr(text, "{\"game_state\":{\"key\":\"hopped\",\"json\":\"300\"}}"));
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(an_endless_or_hungry_script_stops_only_its_room),
        rig_test(players_are_judged_and_admins_are_not),
        rig_test(simulate_gives_a_live_rooms_hash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
