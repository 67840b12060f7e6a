// A room's referee, whether an admin client or a script: messages, game state, hooks and floods.
#include "company.h"
#include "net/connection/connection.h"
#include "rules/library.h"
#include "rules/rules.h"

// An admin client

static void a_players_message_reaches_admins_and_an_admins_one_user_or_all(void **state)
{
    rig_open_room(*state, "room", STILL);
    talker *ann = enter(*state, "ann", "player");
    talker *bob = enter(*state, "bob", "player");
    talker *wes = enter(*state, "wes", "spectator");
    talker *admin = enter(*state, "ada", "admin");
    ask(ann, "'game_message': {'type': 'kick', 'json': '[1]', 'user': 'bob'}");
    ask(admin, "'game_message': {'type': 'card', 'to': 'bob'}");
    ask(admin, "'game_message': {'type': 'goal', 'json': '2'}");
    expect_heard(admin, "ann: kick [1]. ada: goal 2. ");
    expect_heard(ann, "bob joined. ada: goal 2. ");
    expect_heard(bob, "ada: card -. ada: goal 2. ");
    expect_heard(wes, "ada: goal 2. ");

    expect_refusal(try_to(wes, "'game_message': {'type': 'a'}"), WIRE_CODE(FORBIDDEN), "spectator");
    expect_refusal(try_to(ann, "'game_message': {'type': 'a', 'to': 'bob'}"), WIRE_CODE(FORBIDDEN),
                   "to");
    expect_refusal(try_to(ann, "'game_message': {'type': 'a', 'json': '[1'}"), WIRE_CODE(INVALID),
                   "json");
    expect_refusal(try_to(admin, "'game_message': {}"), WIRE_CODE(INVALID), "type");
    char json[4097] = "1";
    memset(json + 1, ' ', sizeof json - 2);
    Orrery__V1__ClientMessage *large = talker_compose(ann, "'game_message': {'type': 'a'}");
    large->game_message->json = json;
    expect_refusal(talker_reply(ann, talker_send(ann, large)), WIRE_CODE(LIMIT), "4096 bytes");
    expect_refusal(try_to(admin, "'game_message': {'type': 'a', 'to': 'cy'}"),
                   WIRE_CODE(WRONG_STATE), "\"cy\"");
    expect_heard(admin, "");
}

static void no_message_is_taken_while_the_only_referee_is_away(void **state)
{
    rig_open_room(*state, "room", STILL);
    talker *ann = enter(*state, "ann", "player");
    talker *old = enter(*state, "ada", "admin");
    const char *kick = "'game_message': {'type': 'kick'}";
    drop(old);
    expect_refusal(try_to(ann, "%s", kick), WIRE_CODE(WRONG_STATE), "away");
    talker *admin = enter(*state, "ada", "admin");
    ask(ann, "%s", kick);
    expect_heard(admin, "ann: kick -. ");
}

static void an_admin_keeps_the_games_state_and_only_admins_read_the_hidden_part(void **state)
{
    rig_open_room(*state, "room", STILL ", 'players': {}");
    talker *ann = enter(*state, "ann", "player");
    talker *admin = enter(*state, "ada", "admin");
    ask(admin, "'command': {'set_game_state': {'key': 'score', 'json': '3'}}");
    ask(admin, "'command': {'set_game_state': {'key': 'deck', 'json': '[7]', 'hidden': true}}");
    const Orrery__V1__GameState *shown = ask(ann, "'get_game_state': {}")->game_state;
    assert_true(shown->n_entries == 1 && strcmp(shown->entries[0]->json, "3") == 0);
    const char *peek = "'get_game_state': {'hidden': true}";
    assert_string_equal(ask(admin, "%s", peek)->game_state->entries[0]->key, "deck");
    expect_refusal(try_to(ann, "%s", peek), WIRE_CODE(FORBIDDEN), "hidden");
}

static void a_member_can_narrow_its_interest(void **state)
{
    rig_open_room(*state, "room", DRIFTING_BALL);
    talker *watcher = rig_member(*state, "room", "spectator", 60);
    expect_refusal(try_to(watcher, "'set_interest': {'point': [0, 0, 0], 'radius': -1}"),
                   WIRE_CODE(INVALID), "radius");
    ask(watcher, "'set_interest': {'point': [0, 90, 0], 'radius': 1}");
    while (watcher->snapshot->n_removed_bodies == 0 && watcher->snapshot->tick < 60)
        talker_await_tick(watcher, watcher->snapshot->tick + 1);
    assert_int_equal(watcher->snapshot->n_removed_bodies, 1);
}

static void flooding_players_cannot_get_a_slow_admin_closed(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", STILL);
    talker *players[60];
    for (size_t i = 0; i < 60; i++)
        players[i] = enter(server, "", "player");
    talker *admin = enter(server, "ada", "admin");
    for (int round = 0; round < 3; round++) {
        rig_let_read(admin, 10000);
        for (size_t i = 0; i < 60; i++) {
            Orrery__V1__ClientMessage *message = talker_compose(
                players[i], "'game_message': {'type': 'a', 'json': '\\\"%03000d\\\"'}", 0);
            for (int count = 0; count < 10; count++)
                talker_send(players[i], message);
        }
        rig_run_for(server, NS_PER_S);
    }
    expect_refusal(talker_reply(players[59], players[59]->sequence), WIRE_CODE(RATE_LIMITED),
                   "admins");
    rig_let_read(admin, SIZE_MAX);
    ask(admin, "'ping': {}");
    assert_null(admin->goodbye);
    ask(players[0], "'game_message': {'type': 'a'}");
}

static void one_players_messages_and_joins_are_bounded_in_rate(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", STILL);
    talker *ann = enter(server, "ann", "player");
    static const char large[] = "'game_message': {'type': 'a', 'json': '\\\"%04000d\\\"'}";
    // 16 of these leave something of the 64 KiB, so a 17th passes.
    for (int i = 0; i < 17; i++)
        ask(ann, large, 0);
    expect_refusal(try_to(ann, large, 0), WIRE_CODE(RATE_LIMITED), "KiB of messages");

    const char *join = "'join': {'room': 'room', 'role': 'player', 'snapshot_rate': 0}";
    for (int i = 1; i < 256; i++) {
        ask(ann, "'leave': {}");
        ask(ann, "%s", join);
    }
    ask(ann, "'leave': {}");
    expect_refusal(try_to(ann, "%s", join), WIRE_CODE(RATE_LIMITED), "joins a second");
    enter(server, "bob", "player");
}

// A script

static void open_room_with_rules(rig *server, const char *script)
{
    rules_library library = {0};
    wire_error error;
    assert_non_null(rules_library_add(&library, "game.lua", script, strlen(script), &error));
    world_settings settings = server->limits.world;
    settings.scripts = &library;
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const void *scene = read_test_json(
        &orrery__v1__scene__descriptor,
        "{" STILL ", 'rules': 'game.lua', 'players': {'leftovers': 'remove'}}", &arena);
    world *made = rules_create_world(scene, &settings, &error);
    if (!made || !hub_open_room(rig_hub(server), "room", made, false, &error))
        fail_msg("%s", error.message);
    wire_arena_release(&arena);
    rules_library_release(&library);
}

static void rules_hear_once_of_each_player_and_before_the_leftovers_go(void **state)
{
    open_room_with_rules(*state,
                         "function on_join(user) room.send(user, 'hello') end\n"
                         "function on_leave(user) room.broadcast('bye', #room.bodies()) end");
    talker *admin = enter(*state, "ada", "admin");
    talker *old = enter(*state, "ann", "player");
    ask(old, SPAWN);
    expect_heard(old, "rules: hello -. ");
    drop(old);
    talker *ann = come_back(old, "player");
    ask(ann, SPAWN);
    ask(ann, "'leave': {}");
    expect_heard(ann, "");
    expect_heard(admin, "ann joined. ann away. ann back. ann left. rules: bye 1. ");
    assert_int_equal(rig_room_info(admin, "room")->bodies, 0);
}

static void rules_judge_players_commands_at_their_tick_and_messages_before_admins(void **state)
{
    open_room_with_rules(
        *state, "function on_command() if room.tick() < 9 then return false, 'early' end end\n"
                "function on_message(user, kind) if kind == 'b' then return false, 'rude' end end");
    talker *ann = enter(*state, "ann", "player");
    talker *admin = enter(*state, "ada", "admin");
    ask(admin, SPAWN);
    expect_refusal(try_to(ann, SPAWN), WIRE_CODE(REFUSED), "early");
    ask(ann, "'command': {'tick': 9, 'spawn': {'position': [5, 0, 0], " BALL "}}");
    ask(ann, "'game_message': {'type': 'a'}");
    expect_refusal(try_to(ann, "'game_message': {'type': 'b'}"), WIRE_CODE(REFUSED), "rude");
    expect_heard(admin, "ann: a -. ");
}

static void an_admin_that_stops_reading_keeps_no_message_from_the_rules(void **state)
{
    rig *server = *state;
    open_room_with_rules(server, "function on_message() end");
    talker *ann = enter(server, "ann", "player");
    talker *admin = enter(server, "ada", "admin");
    rig_let_read(admin, 0);
    for (size_t sent = 0; sent < server->limits.max_queue_bytes; sent += 3000) {
        ask(ann, "'game_message': {'type': 'a', 'json': '\\\"%03000d\\\"'}", 0);
        rig_run_for(server, NS_PER_S / 10);
        if (link_of(admin)->connection->phase != CONNECTION_OPEN)
            break;
    }
    ask(ann, "'game_message': {'type': 'a'}");
    admin->on_message = NULL;
    rig_let_read(admin, SIZE_MAX);
    rig_settle(server);
    assert_non_null(admin->goodbye);
    assert_int_equal(admin->goodbye->code, WIRE_CODE(TOO_SLOW));
}

static void a_hook_that_fails_ends_its_room_and_all_that_waited_is_answered(void **state)
{
    const char *hooks[] = {"on_command", "on_message", "on_leave", "on_join", "on_tick"};
    for (size_t i = 0; i < 5; i++) {
        char script[128];
        snprintf(script, sizeof script,
                 "function %s() if room.tick() >= 30 then error('broken') end end", hooks[i]);
        open_room_with_rules(*state, script);
        talker *ann = enter(*state, "ann", "player");
        talker *bob = enter(*state, "bob", "player");
        talker *late = visitor(*state, "cy");
        const uint64_t waiting = tell(ann, "'command': {'tick': 900, 'spawn': {" BALL "}}");
        tell(ann, "'command': {'tick': 30, 'spawn': {" BALL "}}");
        rig_run_for(*state, NS_PER_S);
        try_to(bob, "'game_message': {'type': 'a'}");
        try_to(bob, "'leave': {}");
        try_to(late, "'join': {'room': 'room', 'role': 'player'}");
        expect_refusal(talker_reply(ann, waiting), WIRE_CODE(ROOM_FAILED), "game.lua:1");
        rig_settle(*state);
        assert_non_null(ann->room_closed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_players_message_reaches_admins_and_an_admins_one_user_or_all),
        rig_test(no_message_is_taken_while_the_only_referee_is_away),
        rig_test(an_admin_keeps_the_games_state_and_only_admins_read_the_hidden_part),
        rig_test(a_member_can_narrow_its_interest),
        rig_test(flooding_players_cannot_get_a_slow_admin_closed),
        rig_test(one_players_messages_and_joins_are_bounded_in_rate),
        rig_test(rules_hear_once_of_each_player_and_before_the_leftovers_go),
        rig_test(rules_judge_players_commands_at_their_tick_and_messages_before_admins),
        rig_test(an_admin_that_stops_reading_keeps_no_message_from_the_rules),
        rig_test(a_hook_that_fails_ends_its_room_and_all_that_waited_is_answered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
