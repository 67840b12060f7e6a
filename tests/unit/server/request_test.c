// Each request gets one reply, and the right one, whatever becomes of its room.
#include <string.h>

#include "rig.h"
#include "room/access.h"

#define PUSH "'command': {'impulse': {'body': 'ball', 'linear': [1, 0, 0]}}"

static void a_newer_client_is_welcomed_at_this_servers_version(void **state)
{
    talker *client = rig_connect(*state);
    tell(client, "'hello': {'version': 7, 'token': 'ignored'}");
    rig_settle(*state);
    assert_int_equal(client->welcome->version, 1);
    assert_string_equal(client->welcome->server_version, ORRERY_VERSION);
}

static void a_pong_has_the_servers_time_and_in_a_room_its_tick(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *client = rig_client(server);
    rig_run_for(server, 2 * NS_PER_S);
    const reply *outside = ask(client, "'ping': {}");
    assert_int_equal(outside->pong->server_time_us, server->now_ns / 1000);
    assert_false(outside->has_tick);
    assert_int_equal(ask(client, "'join': {'room': 'room'}")->joined->room->tick, 120);
    assert_int_equal(ask(client, "'ping': {}")->tick, 120);
}

static void rooms_are_made_listed_in_order_of_name_and_run_at_their_own_rates(void **state)
{
    talker *client = rig_client(*state);
    assert_int_equal(ask(client, "'list_rooms': {}")->room_list->n_rooms, 0);
    const char *names[] = {"Hof", "a b/c", "\xe5\xba\xad"};
    const uint32_t rates[] = {1, 240, 37};
    for (size_t i = 3; i-- > 0;)
        ask(client, "'create_room': {'room': '%s', 'scene': {'tick_rate': %u, " DRIFTING_BALL "}}",
            names[i], rates[i]);
    ask(client, "'create_room': {'room': '\xf0\x9f\x8e\xb1', 'paused': true, 'scene': {}}");
    rig_run_for(*state, 3 * NS_PER_S);
    const Orrery__V1__RoomList *list = ask(client, "'list_rooms': {}")->room_list;
    assert_int_equal(list->n_rooms, 4);
    for (size_t i = 0; i < 3; i++) {
        assert_string_equal(list->rooms[i]->name, names[i]);
        assert_int_equal(list->rooms[i]->tick, 3 * rates[i]);
        assert_int_equal(list->rooms[i]->awake_bodies, 1);
        assert_int_equal(list->rooms[i]->overruns, 0);
    }
    assert_int_equal(list->rooms[3]->tick, 0);
}

static void requests_sent_without_waiting_apply_in_order(void **state)
{
    talker *client = rig_client(*state);
    for (int round = 0; round < 2; round++) {
        tell(client, "'create_room': {'room': 'r', 'paused': true, 'scene': {" DRIFTING_BALL "}}");
        tell(client, "'join': {'room': 'r', 'role': 'player'}");
        tell(client, PUSH);
        tell(client, "'step': {}");
        tell(client, "'leave': {}");
        tell(client, "'close_room': {'room': 'r'}");
    }
    talker_reply(client, 12);
    for (size_t i = 0; i < 12; i++)
        assert_int_equal(expect_success(client->replies[i])->sequence, i + 1);
    assert_null(client->room_closed);
}

static void a_refused_request_gets_a_typed_error_and_the_connection_goes_on(void **state)
{
    rig_open_room(*state, "room", DRIFTING_BALL);
    talker *client = rig_client(*state);
    const struct {
        const char *request;
        Orrery__V1__ErrorCode code;
        const char *words;
    } cases[] = {
        {PUSH, WIRE_CODE(WRONG_STATE), "join a room first"},
        {"'leave': {}", WIRE_CODE(WRONG_STATE), "join a room first"},
        {"", WIRE_CODE(UNSUPPORTED), "no request"},
        {"'join': {'room': 'Room'}", WIRE_CODE(NO_SUCH_ROOM), "\"Room\""},
        {"'join': {}", WIRE_CODE(INVALID), "needs a name"},
        {"'close_room': {'room': 'other'}", WIRE_CODE(NO_SUCH_ROOM), "\"other\""},
        {"'create_room': {'room': 'room', 'scene': {}}", WIRE_CODE(NAME_TAKEN), "\"room\""},
        {"'create_room': {'room': 'a\\nb', 'scene': {}}", WIRE_CODE(INVALID), "\"a\\nb\""},
        {"'create_room': {'room': 'new'}", WIRE_CODE(INVALID), "needs a scene"},
        {"'create_room': {'room': 'new', 'scene': {'bodies': [{'shapes': [{'sphere': "
         "{'radius': -1}}]}]}}",
         WIRE_CODE(INVALID), "bodies[0].shapes[0].sphere.radius"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(try_to(client, "%s", cases[i].request), cases[i].code, cases[i].words);
    expect_refusal(try_to(client, "'create_room': {'room': '%0129d', 'scene': {}}", 0),
                   WIRE_CODE(INVALID), "128 bytes");

    Orrery__V1__ClientMessage *join =
        talker_compose(client, "'join': {'room': 'room', 'role': 'player'}");
    join->join->role = ROLE_STRANGER;
    expect_refusal(talker_reply(client, talker_send(client, join)), WIRE_CODE(INVALID), "role");
    ask(client, "'join': {'room': 'room'}");
    expect_refusal(try_to(client, "'join': {'room': 'room'}"), WIRE_CODE(WRONG_STATE), "leave");
    assert_int_equal(ask(client, "'list_rooms': {}")->room_list->n_rooms, 1);
}

static void a_spectator_changes_nothing(void **state)
{
    const world *room = rig_open_room(*state, "room", DRIFTING_BALL);
    talker *spectator = rig_member(*state, "room", "spectator", 30);
    const uint64_t revision = world_revision(room);
    const char *requests[] = {PUSH, "'pause': {}", "'resume': {}", "'step': {}"};
    for (size_t i = 0; i < 4; i++)
        expect_refusal(try_to(spectator, "%s", requests[i]), WIRE_CODE(FORBIDDEN), "spectator");
    assert_int_equal(world_revision(room), revision);
    talker_await_tick(spectator, 10);
}

static void a_role_or_an_action_that_nobody_thought_of_is_denied(void **state)
{
    world *room = rig_make_world(*state, DRIFTING_BALL);
    talker *client = rig_client(*state);
    Orrery__V1__ClientMessage *push = talker_compose(client, PUSH);
    const Orrery__V1__Role roles[] = {ROLE_PLAYER, ROLE_STRANGER, (Orrery__V1__Role)9};
    wire_error error;
    for (size_t i = 0; i < 3; i++) {
        const access_actor actor = {"ann", roles[i], ROLE_ADMIN, false};
        assert_int_equal(access_check_in_room(&actor, room, push, NULL, &error), i == 0);
    }
    push->request_case = (Orrery__V1__ClientMessage__RequestCase)99;
    const access_actor player = {"ann", ROLE_PLAYER, ROLE_ADMIN, false};
    assert_false(access_check_in_room(&player, room, push, NULL, &error));
    world_destroy(room);
}

static void requests_in_flight_when_a_room_closes_are_each_answered_once(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *player = rig_member(server, "room", "player", 30);
    talker *closers[] = {rig_client(server), rig_client(server)};
    talker *joiner = rig_client(server);
    const uint64_t before = tell(player, PUSH);
    tell(closers[0], "'close_room': {'room': 'room'}");
    tell(closers[1], "'close_room': {'room': 'room'}");
    const uint64_t after = tell(player, PUSH);
    tell(joiner, "'join': {'room': 'room'}");

    expect_success(talker_reply(player, before));
    expect_refusal(talker_reply(player, after), WIRE_CODE(ROOM_CLOSED), "closed");
    expect_success(talker_reply(closers[0], 1));
    expect_refusal(talker_reply(closers[1], 1), WIRE_CODE(ROOM_CLOSED), "closed");
    expect_refusal(talker_reply(joiner, 1), WIRE_CODE(ROOM_CLOSED), "closed");
    assert_string_equal(player->room_closed->room, "room");
    expect_error(player->room_closed->reason, WIRE_CODE(ROOM_CLOSED), "closed");
    expect_refusal(try_to(player, PUSH), WIRE_CODE(WRONG_STATE), "join");
    ask(player, "'create_room': {'room': 'room', 'scene': {}}");
}

static void a_room_that_fails_stops_alone_with_its_reason_and_answers_everyone(void **state)
{
    rig *server = *state;
    server->limits.world.max_memory_bytes = 1 << 20;
    rig_open_room(server, "doomed", "");
    rig_open_room(server, "other", DRIFTING_BALL);
    talker *player = rig_member(server, "doomed", "player", 30);
    talker *bystander = rig_member(server, "other", "spectator", 30);
    // Cubes at one point touch in every pair, and 45,000 contacts do not fit.
    ask(player, "'pause': {}");
    for (int i = 0; i < 300; i++)
        ask(player, "'command': {'spawn': {" CUBE "}}");
    const uint64_t step = tell(player, "'step': {}");
    expect_refusal(try_to(player, "'resume': {}"), WIRE_CODE(ROOM_FAILED), "memory");
    expect_refusal(talker_reply(player, step), WIRE_CODE(ROOM_FAILED), "memory");
    expect_error(player->room_closed->reason, WIRE_CODE(ROOM_FAILED), "memory");
    assert_true(rig_logged(server, "error room \"doomed\": failed at tick"));

    rig_run_for(server, NS_PER_S);
    assert_int_equal(bystander->view.snapshots, 31);
    assert_int_equal(ask(player, "'list_rooms': {}")->room_list->n_rooms, 1);
}

static void a_timeline_command_that_cannot_apply_is_logged_and_skipped(void **state)
{
    rig_open_room(*state, "room",
                  DRIFTING_BALL ", 'timeline': [{'tick': 5, 'remove': {'body': 'ball'}}]");
    talker *player = rig_member(*state, "room", "player", 60);
    ask(player, "'command': {'remove': {'body': 'ball'}}");
    talker_await_tick(player, 10);
    assert_true(rig_logged(*state, "skipped timeline[0]"));
}

static void rooms_and_io_go_on_while_a_scene_is_built_and_one_name_makes_one_room(void **state)
{
    rig *server = *state;
    rig_open_room(server, "running", DRIFTING_BALL);
    talker *watcher = rig_member(server, "running", "spectator", 30);
    talker *makers[] = {rig_client(server), rig_client(server), rig_client(server)};
    server->chores_held = true;
    for (size_t i = 0; i < 3; i++)
        tell(makers[i], "'create_room': {'room': 'new', 'scene': {}}");
    connection_drop(link_of(makers[2])->connection);
    rig_run_for(server, NS_PER_S);
    ask(watcher, "'ping': {}");
    assert_int_equal(watcher->view.snapshots, 31);
    assert_int_equal(makers[0]->reply_count, 0);

    server->chores_held = false;
    expect_success(talker_reply(makers[0], 1));
    expect_refusal(talker_reply(makers[1], 1), WIRE_CODE(NAME_TAKEN), "new");
}

static void a_client_that_vanishes_at_any_point_leaves_no_member_behind(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    const char *script[] = {"'join': {'room': 'room', 'role': 'player'}", PUSH, "'leave': {}"};
    for (size_t last = 0; last < 3; last++) {
        talker *client = rig_client(server);
        for (size_t i = 0; i < last; i++)
            ask(client, "%s", script[i]);
        tell(client, "%s", script[last]);
        connection_drop(link_of(client)->connection);
        rig_run_for(server, 100 * NS_PER_MS);
    }
    // Two never left, and their seats are kept for the default grace.
    talker *observer = rig_client(server);
    assert_int_equal(rig_room_info(observer, "room")->players, 2);
    rig_run_for(server, 30 * NS_PER_S);
    assert_int_equal(rig_room_info(observer, "room")->players, 0);
}

static void a_client_that_half_closes_still_gets_its_replies(void **state)
{
    rig_open_room(*state, "room", DRIFTING_BALL);
    talker *client = rig_member(*state, "room", "player", 30);
    const uint64_t pushed = tell(client, PUSH);
    connection_on_input_ended(link_of(client)->connection);
    rig_settle(*state);
    expect_success(talker_reply(client, pushed));
    assert_null(link_of(client)->connection);
    assert_null(client->goodbye);
}

static void stopping_answers_what_is_in_flight_and_then_says_why(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *player = rig_member(server, "room", "player", 30);
    talker *maker = rig_client(server);
    talker *silent = rig_connect(server);
    const uint64_t pushed = tell(player, PUSH);
    tell(maker, "'create_room': {'room': 'new', 'scene': {}}");
    hub_stop(server->hub);

    talker *clients[] = {player, maker, silent};
    for (size_t i = 0; i < 3; i++)
        talker_expect_goodbye(clients[i], WIRE_CODE(SHUTTING_DOWN), "shutting down");
    expect_refusal(talker_reply(player, pushed), WIRE_CODE(SHUTTING_DOWN), "");
    expect_refusal(talker_reply(maker, 1), WIRE_CODE(SHUTTING_DOWN), "");
    assert_null(player->room_closed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(a_newer_client_is_welcomed_at_this_servers_version),
        rig_test(a_pong_has_the_servers_time_and_in_a_room_its_tick),
        rig_test(rooms_are_made_listed_in_order_of_name_and_run_at_their_own_rates),
        rig_test(requests_sent_without_waiting_apply_in_order),
        rig_test(a_refused_request_gets_a_typed_error_and_the_connection_goes_on),
        rig_test(a_spectator_changes_nothing),
        rig_test(a_role_or_an_action_that_nobody_thought_of_is_denied),
        rig_test(requests_in_flight_when_a_room_closes_are_each_answered_once),
        rig_test(a_room_that_fails_stops_alone_with_its_reason_and_answers_everyone),
        rig_test(a_timeline_command_that_cannot_apply_is_logged_and_skipped),
        rig_test(rooms_and_io_go_on_while_a_scene_is_built_and_one_name_makes_one_room),
        rig_test(a_client_that_vanishes_at_any_point_leaves_no_member_behind),
        rig_test(a_client_that_half_closes_still_gets_its_replies),
        rig_test(stopping_answers_what_is_in_flight_and_then_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
