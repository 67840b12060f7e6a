// Each limit refuses at once and by name, and bad input costs only its sender.
#include <stdlib.h>
#include <string.h>

#include "rig.h"

#define PUSH "'command': {'impulse': {'body': 1, 'linear': [0, 0, 0]}}"

static void send_text(talker *client, const char *bytes, size_t size)
{
    client->send(client, (wire_bytes){(const uint8_t *)bytes, size});
}

#define send_literal(client, bytes) send_text(client, bytes, sizeof(bytes) - 1)

/// A request to make a room of `count` static balls, at 20 bytes or so each.
static Orrery__V1__ClientMessage *large_scene(talker *client, const char *room, size_t count)
{
    Orrery__V1__ClientMessage *message = talker_compose(
        client,
        "'create_room': {'room': '%s', 'scene': {'bodies': [{'motion': 'static', " BALL "}]}}",
        room);
    Orrery__V1__Scene *scene = message->create_room->scene;
    Orrery__V1__Body **bodies = wire_arena_allocate(&client->kept, count, sizeof *bodies);
    for (size_t i = 0; i < count; i++)
        bodies[i] = scene->bodies[0];
    scene->bodies = bodies;
    scene->n_bodies = count;
    return message;
}

static void messages_out_of_order_end_the_connection_with_the_reason(void **state)
{
    rig *server = *state;
    const struct {
        bool greets;
        const char *message;
        Orrery__V1__ErrorCode code;
        const char *words;
    } cases[] = {
        {false, "'ping': {}", WIRE_CODE(PROTOCOL), "must be a hello"},
        {false, "'hello': {}", WIRE_CODE(UNSUPPORTED), "version 1"},
        {true, "'hello': {'version': 1}", WIRE_CODE(PROTOCOL), "only the first"},
        {true, "'sequence': 1, 'ping': {}", WIRE_CODE(PROTOCOL), "above 1, got 1"},
        {true, "'sequence': 0, 'ping': {}", WIRE_CODE(PROTOCOL), "above 1, got 0"},
        {true, "'sequence': 2, 'acknowledge': {}", WIRE_CODE(PROTOCOL), "has none"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        talker *client = cases[i].greets ? rig_client(server) : rig_connect(server);
        if (cases[i].greets)
            tell(client, "'ping': {}");
        tell(client, "%s", cases[i].message);
        tell(client, "'ping': {}");
        talker_expect_goodbye(client, cases[i].code, cases[i].words);
        assert_int_equal(client->reply_count, cases[i].greets);
    }
}

static void garbage_and_cut_off_messages_cost_only_their_sender(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    const talker *bystander = rig_member(server, "room", "spectator", 60);
    uint64_t seed = 5;
    for (int i = 0; i < 50; i++) {
        talker *sender = i % 2 ? rig_member(server, "room", "player", 60) : rig_connect(server);
        char noise[200];
        for (size_t k = 0; k < sizeof noise; k++)
            noise[k] = (char)random_below(&seed, 256);
        send_text(sender, noise, 1 + random_below(&seed, sizeof noise));
        connection_on_input_ended(link_of(sender)->connection);
        rig_run_for(server, 20 * NS_PER_MS);
        assert_non_null(sender->goodbye);
        assert_null(link_of(sender)->connection);
    }
    assert_int_equal(bystander->view.snapshots, 1 + 60);

    talker *cut_off = rig_client(server);
    send_literal(cut_off, "\x04\x08\x01");
    connection_on_input_ended(link_of(cut_off)->connection);
    talker_expect_goodbye(cut_off, WIRE_CODE(PROTOCOL), "middle of a message");
    talker *endless = rig_client(server);
    send_literal(endless, "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff");
    talker_expect_goodbye(endless, WIRE_CODE(PROTOCOL), "varint");
}

static void an_oversized_message_is_refused_from_its_first_bytes(void **state)
{
    rig *server = *state;
    talker *stranger = rig_connect(server);
    send_literal(stranger, "\x81\x20");
    talker_expect_goodbye(stranger, WIRE_CODE(LIMIT), "4097 bytes, over the limit of 4096");

    // 65,537 bytes, with sequence 1, and then the tag of a command.
    talker *player = rig_client(server);
    send_literal(player, "\x81\x80\x04\x08\x01\x1a");
    talker_expect_goodbye(player, WIRE_CODE(LIMIT), "65536 (--max-message-bytes)");

    talker *maker = rig_client(server);
    send_literal(maker, "\x81\x80\x80\x20");
    talker_expect_goodbye(maker, WIRE_CODE(LIMIT), "67108864 for a scene (--max-scene-bytes)");
    assert_true(rig_logged(server, "--max-handshake-bytes"));
}

static void a_large_scene_is_decoded_off_the_hubs_thread_and_keeps_its_place(void **state)
{
    rig *server = *state;
    server->limits.max_message_bytes = 1024;
    talker *maker = rig_client(server);
    server->chores_held = true;
    const wire_bytes frame = talker_frame(maker, large_scene(maker, "large", 200));
    for (size_t i = 0; i < frame.size; i++)
        maker->send(maker, (wire_bytes){frame.data + i, 1});
    free((void *)frame.data);
    const uint64_t joined = tell(maker, "'join': {'room': 'large'}");
    talker *other = rig_client(server);
    assert_int_equal(ask(other, "'list_rooms': {}")->room_list->n_rooms, 0);

    server->chores_held = false;
    assert_int_equal(expect_success(talker_reply(maker, joined))->joined->room->bodies, 200);
    talker_send(other, large_scene(other, "large", 200));
    expect_refusal(talker_reply(other, 2), WIRE_CODE(NAME_TAKEN), "large");
}

static void unfinished_scenes_hold_bounded_memory_together(void **state)
{
    rig *server = *state;
    server->limits.max_message_bytes = 1024;
    server->limits.max_scene_bytes = 4096;
    // A length of 4,096, the tag of create_room, and not quite enough bytes.
    const char most_of_a_scene[4090] = "\x80\x20\x3a";
    talker *clients[10];
    for (size_t i = 0; i < 10; i++) {
        clients[i] = rig_client(server);
        if (i == 9)
            connection_drop(link_of(clients[0])->connection);
        rig_settle(server);
        send_text(clients[i], most_of_a_scene, sizeof most_of_a_scene);
        rig_settle(server);
        assert_true((clients[i]->goodbye != NULL) == (i == 8));
    }
    expect_error(clients[8]->goodbye, WIRE_CODE(RATE_LIMITED), "--max-scene-bytes");
}

static void a_client_has_five_seconds_to_say_hello_however_it_trickles(void **state)
{
    talker *client = rig_connect(*state);
    for (int i = 0; i < 4; i++) {
        send_literal(client, "\x7f");
        rig_run_for(*state, 1200 * NS_PER_MS);
    }
    assert_null(client->goodbye);
    rig_run_for(*state, 500 * NS_PER_MS);
    expect_error(client->goodbye, WIRE_CODE(TIMED_OUT), "--handshake-timeout-ms");
    // It never closes its end, and is not waited for without end.
    rig_run_for(*state, 6 * NS_PER_S);
    assert_null(link_of(client)->connection);
}

static void a_silent_client_is_probed_and_dropped_unless_it_answers(void **state)
{
    rig *server = *state;
    server->limits.silence_timeout_ms = 30000;
    const talker *dead = rig_client(server);
    talker *alive = rig_client(server);
    rig_run_for(server, 14 * NS_PER_S);
    assert_int_equal(dead->probes, 0);
    rig_run_for(server, 15 * NS_PER_S);
    assert_int_equal(dead->probes, 1);
    assert_null(dead->goodbye);
    ask(alive, "'ping': {}");
    rig_run_for(server, 2 * NS_PER_S);
    expect_error(dead->goodbye, WIRE_CODE(TIMED_OUT), "--silence-timeout-ms");
    assert_null(alive->goodbye);
}

static size_t count_accepted(talker *player, size_t sent)
{
    Orrery__V1__ClientMessage *push = talker_compose(player, PUSH);
    size_t accepted = 0;
    for (size_t i = 0; i < sent; i++) {
        const reply *answer = talker_reply(player, talker_send(player, push));
        if (answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR)
            expect_refusal(answer, WIRE_CODE(RATE_LIMITED), "--max-command-rate");
        else
            accepted++;
    }
    return accepted;
}

static void a_player_gets_a_burst_of_1000_commands_and_then_240_a_second(void **state)
{
    rig *server = *state;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *greedy = rig_member(server, "room", "player", 0);
    talker *other = rig_member(server, "room", "player", 0);
    rig_run_for(server, 60 * NS_PER_S);
    assert_int_equal(count_accepted(greedy, 1200), 1000);
    assert_int_equal(count_accepted(other, 10), 10);
    ask(greedy, "'ping': {}");
    rig_run_for(server, NS_PER_S);
    assert_int_equal(count_accepted(greedy, 500), 240);
}

static void a_client_that_outruns_its_room_is_not_read_until_the_room_catches_up(void **state)
{
    rig *server = *state;
    server->limits.max_command_burst = 1000000;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *player = rig_member(server, "room", "player", 0);
    Orrery__V1__ClientMessage *push = talker_compose(player, PUSH);
    for (int i = 0; i < 5000; i++)
        talker_send(player, push);
    assert_false(link_of(player)->reading);
    rig_settle(server);
    assert_int_equal(player->reply_count, player->sequence);
    assert_null(player->goodbye);
}

static talker *send_20000_pings_and_read_nothing(rig *server)
{
    server->limits.silence_timeout_ms = 30000;
    talker *client = rig_client(server);
    rig_let_read(client, 0);
    Orrery__V1__ClientMessage *ping = talker_compose(client, "'ping': {}");
    for (int i = 0; i < 20000; i++)
        talker_send(client, ping);
    rig_settle(server);
    return client;
}

static void a_client_on_a_slow_link_is_read_only_as_fast_as_it_takes_its_replies(void **state)
{
    talker *client = send_20000_pings_and_read_nothing(*state);
    assert_false(link_of(client)->reading);
    for (int second = 0; second < 40; second++) {
        rig_let_read(client, 4000);
        rig_run_for(*state, NS_PER_S);
    }
    rig_let_read(client, SIZE_MAX);
    // So many at once use up the intake, and the last few wait for a sweep.
    rig_run_for(*state, HUB_SWEEP_PERIOD_MS * NS_PER_MS);
    assert_null(client->goodbye);
    assert_int_equal(client->reply_count, 20000);
}

static void a_client_that_leaves_its_replies_unread_is_told_that_it_is_too_slow(void **state)
{
    talker *client = send_20000_pings_and_read_nothing(*state);
    rig_run_for(*state, 31 * NS_PER_S);
    rig_let_read(client, SIZE_MAX);
    talker_expect_goodbye(client, WIRE_CODE(TOO_SLOW), "--silence-timeout-ms");
    assert_in_range(client->reply_count, 500, 3000);
}

static void unread_replies_from_a_room_cannot_outgrow_the_queue(void **state)
{
    rig *server = *state;
    server->limits.max_queue_bytes = 1024;
    rig_open_room(server, "room", DRIFTING_BALL);
    talker *player = rig_member(server, "room", "player", 0);
    rig_let_read(player, 0);
    for (int i = 0; i < 100; i++)
        tell(player, PUSH);
    rig_settle(server);
    rig_let_read(player, SIZE_MAX);
    talker_expect_goodbye(player, WIRE_CODE(TOO_SLOW), "--max-queue-bytes");
}

static void a_list_of_rooms_longer_than_the_queue_arrives_among_other_replies(void **state)
{
    rig *server = *state;
    server->limits.max_queue_bytes = 1024;
    for (char name[] = "a"; name[0] <= 'z'; name[0]++)
        rig_open_room(server, name, "");
    talker *client = rig_client(server);
    rig_let_read(client, 0);
    for (int i = 0; i < 2; i++) {
        tell(client, "'ping': {}");
        rig_settle(server);
    }
    const uint64_t listing = tell(client, "'list_rooms': {}");
    const uint64_t last = tell(client, "'ping': {}");
    rig_settle(server);
    rig_let_read(client, SIZE_MAX);
    expect_success(talker_reply(client, last));
    assert_int_equal(talker_reply(client, listing)->room_list->n_rooms, 26);
    assert_null(client->goodbye);
}

static void a_room_beyond_the_limit_is_refused_until_one_closes(void **state)
{
    rig *server = *state;
    server->limits.max_rooms = 1;
    rig_open_room(server, "only", "");
    talker *client = rig_client(server);
    const char *create = "'create_room': {'room': 'next', 'scene': {}}";
    expect_refusal(try_to(client, "%s", create), WIRE_CODE(LIMIT), "--max-rooms");
    ask(client, "'close_room': {'room': 'only'}");
    ask(client, "%s", create);
}

static void clients_beyond_the_limit_are_told_so_and_few_hold_a_descriptor(void **state)
{
    rig *server = *state;
    server->limits.max_connections = 1;
    talker *admitted = rig_client(server);
    for (size_t i = 0; i < 2 * (size_t)MAX_REFUSED_CONNECTIONS; i++) {
        talker *refused = rig_connect(server);
        talker_expect_goodbye(refused, WIRE_CODE(LIMIT), "--max-connections");
        assert_true((link_of(refused)->connection != NULL) == (i < MAX_REFUSED_CONNECTIONS));
    }
    connection_drop(link_of(admitted)->connection);
    assert_null(rig_client(server)->goodbye);
}

static void a_scene_beyond_the_operators_caps_is_refused(void **state)
{
    rig *server = *state;
    server->limits.world.max_bodies = 1;
    server->limits.world.max_tick_rate = 60;
    server->limits.world.max_bounds_m = 10;
    server->limits.world.max_speed_m_s = 20;
    talker *client = rig_client(server);
    const char *cases[][2] = {
        {"'tick_rate': 61", "--max-tick-rate"},
        {"'bounds': {'min': [-11, 0, 0], 'max': [1, 1, 1]}", "--max-bounds"},
        {"'max_speed': 21", "--max-speed"},
        {RESTING_BALL, "--max-bodies"},
    };
    static const char format[] = "'create_room': {'room': 'room', 'scene': {%s}}";
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(try_to(client, format, cases[i][0]), WIRE_CODE(LIMIT), cases[i][1]);

    // A scene that states no bounds gets the cap, which the ball reaches in ten seconds.
    ask(client, format, DRIFTING_BALL);
    rig_run_for(server, 9 * NS_PER_S);
    assert_int_equal(rig_room_info(client, "room")->bodies, 1);
    rig_run_for(server, 2 * NS_PER_S);
    assert_int_equal(rig_room_info(client, "room")->bodies, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(messages_out_of_order_end_the_connection_with_the_reason),
        rig_test(garbage_and_cut_off_messages_cost_only_their_sender),
        rig_test(an_oversized_message_is_refused_from_its_first_bytes),
        rig_test(a_large_scene_is_decoded_off_the_hubs_thread_and_keeps_its_place),
        rig_test(unfinished_scenes_hold_bounded_memory_together),
        rig_test(a_client_has_five_seconds_to_say_hello_however_it_trickles),
        rig_test(a_silent_client_is_probed_and_dropped_unless_it_answers),
        rig_test(a_player_gets_a_burst_of_1000_commands_and_then_240_a_second),
        rig_test(a_client_that_outruns_its_room_is_not_read_until_the_room_catches_up),
        rig_test(a_client_on_a_slow_link_is_read_only_as_fast_as_it_takes_its_replies),
        rig_test(a_client_that_leaves_its_replies_unread_is_told_that_it_is_too_slow),
        rig_test(unread_replies_from_a_room_cannot_outgrow_the_queue),
        rig_test(a_list_of_rooms_longer_than_the_queue_arrives_among_other_replies),
        rig_test(a_room_beyond_the_limit_is_refused_until_one_closes),
        rig_test(clients_beyond_the_limit_are_told_so_and_few_hold_a_descriptor),
        rig_test(a_scene_beyond_the_operators_caps_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
