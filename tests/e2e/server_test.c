// The real server, through real sockets.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "socket_client.h"
#include "support/test.h"

#define RINK "--room", rink
#define CRATE 2
#define BALL "'shapes': [{'sphere': {'radius': 0.5}}]"

static const char rink[] = "rink=" RINK_SCENE;
static server_process server;

/// Sends all that a player has to say in two pieces, cut `cut` bytes in. Returns its length.
static size_t play_in_two_pieces(talker *player, size_t cut, talker *bystander)
{
    Orrery__V1__ClientMessage *messages[] = {
        talker_compose(player, "'hello': {'version': 1}"),
        talker_compose(player, "'join': {'room': 'rink', 'role': 'player', 'snapshot_rate': 0}"),
        talker_compose(player, "'command': {'impulse': {'body': 'crate', 'linear': [1, 0, 0]}}"),
        // Long enough for its prefix to have two bytes.
        talker_compose(player,
                       "'command': {'spawn': {'name': '%080zu', 'motion': 'static', "
                       "'position': [%zu, 9, 0], " BALL "}}",
                       cut, cut),
    };
    uint8_t script[512];
    size_t size = 0;
    for (size_t i = 0; i < 4; i++) {
        const wire_bytes frame = talker_frame(player, messages[i]);
        memcpy(script + size, frame.data, frame.size);
        size += frame.size;
        free((void *)frame.data);
    }
    player->send(player, (wire_bytes){script, cut});
    // Round trips on another socket, so that the server has read the first piece by itself.
    ask(bystander, "'ping': {}");
    ask(bystander, "'ping': {}");
    player->send(player, (wire_bytes){script + cut, size - cut});
    return size;
}

static void a_spectator_sees_a_push_and_a_spawn_wherever_the_frames_are_cut(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK));
    talker *spectator = client_greet(&server);
    socket_of(spectator)->read_bytes = 1;
    ask(spectator, "'join': {'room': 'rink', 'snapshot_rate': 60, 'velocities': true}");

    for (size_t cut = 0, size = 1; cut < size; cut++) {
        talker *player = client_connect(&server);
        size = play_in_two_pieces(player, cut, spectator);
        expect_success(talker_reply(player, 2));
        const reply *spawned = expect_success(talker_reply(player, 3));
        talker_await_tick(spectator, spawned->tick + 1);
        assert_near(view_get(&spectator->view, spawned->id)->position[0], (double)cut, 0);
        // Each push of 1 N s adds 0.1 m/s.
        assert_near(view_get(&spectator->view, CRATE)->velocity[0], 0.1 * (double)(cut + 1), 0.01);
        client_close(player);
    }
    assert_true(view_get(&spectator->view, CRATE)->position[0] > 1);
    client_close(spectator);
    server_process_stop(&server);
}

static void a_thousand_pings_are_each_answered_while_a_room_streams(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK, "--threads", "1"));
    talker *player = client_join(&server, "rink", "player");
    ask(player, "'command': {'impulse': {'body': 'crate', 'linear': [10, 0, 0]}}");
    uint64_t time_us = 0;
    for (int i = 0; i < 1000; i++) {
        if (i % 100 == 0)
            talker_await_snapshot(player, player->view.snapshots);
        const reply *pong = ask(player, "'ping': {}");
        assert_true(pong->pong->server_time_us >= time_us);
        time_us = pong->pong->server_time_us;
    }
    client_close(player);
    server_process_stop(&server);
}

static void a_goodbye_arrives_though_its_client_sends_megabytes_more(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK));
    talker *bystander = client_join(&server, "rink", "spectator");
    const struct {
        const char *start;
        Orrery__V1__ErrorCode code;
    } cases[] = {{"\x03\xff\xff\xff", WIRE_CODE(PROTOCOL)},
                 {"\x02\x2a", WIRE_CODE(PROTOCOL)},
                 {"\x80\x80\x40\x1a", WIRE_CODE(LIMIT)},
                 {"\xff\xff\xff\xff\x7f", WIRE_CODE(LIMIT)}};
    static uint8_t bytes[2 << 20];
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        talker *sender = client_join(&server, "rink", "player");
        memcpy(bytes, cases[i].start, strlen(cases[i].start) + 1);
        sender->send(sender, (wire_bytes){bytes, sizeof bytes});
        talker_expect_goodbye(sender, cases[i].code, "");
        client_close(sender);
    }
    talker *cut_off = client_greet(&server);
    cut_off->send(cut_off, (wire_bytes){(const uint8_t *)"\x09\x08", 2});
    shutdown(socket_of(cut_off)->descriptor, SHUT_WR);
    talker_expect_goodbye(cut_off, WIRE_CODE(PROTOCOL), "middle of a message");
    client_close(cut_off);

    talker_await_tick(bystander, ask(bystander, "'ping': {}")->tick + 1);
    client_close(bystander);
    server_process_stop(&server);
}

/// Makes a paused room of drifting balls, from one message of about 70 bytes a ball.
static void create_crowd(talker *maker, size_t count)
{
    Orrery__V1__ClientMessage *message = talker_compose(
        maker, "'create_room': {'room': 'crowd', 'paused': true, 'scene': {'gravity': [0, 0, 0]}}");
    Orrery__V1__Scene *scene = message->create_room->scene;
    scene->bodies = wire_arena_allocate(&maker->kept, count, sizeof *scene->bodies);
    for (size_t i = 0; i < count; i++) {
        const Orrery__V1__ClientMessage *spawn = talker_compose(
            maker,
            "'command': {'spawn': {'position': [0, %zu, %zu], 'velocity': [6, 0, 0], " BALL "}}",
            2 * (i / 50), 2 * (i % 50));
        scene->bodies[scene->n_bodies++] = spawn->command->spawn;
    }
    expect_success(talker_reply(maker, talker_send(maker, message)));
}

static void a_client_that_stops_reading_is_skipped_and_then_resynced(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK, "--silence-timeout-ms", "600000"));
    talker *player = client_greet(&server);
    create_crowd(player, 2000);
    ask(player, "'join': {'room': 'crowd', 'role': 'player'}");
    talker *stalled = client_join(&server, "crowd", "spectator");

    // Some 3.6 MB of snapshots, which the kernel would take whole if it were let.
    for (uint64_t tick = 1; tick <= 60; tick++) {
        ask(player, "'step': {}");
        talker_await_tick(player, tick);
    }
    assert_int_equal(player->view.snapshots, 61);
    talker_await_tick(stalled, 60);
    assert_int_equal(stalled->view.keyframes, 1);
    assert_true(stalled->view.snapshots < 12);
    assert_near(view_get(&stalled->view, 2000)->position[0], 6, 1e-3);
    client_close(stalled);
    client_close(player);
    server_process_stop(&server);
}

static void rooms_and_clients_that_come_and_go_leave_the_server_sound(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK, "--threads", "4"));
    talker *owner = client_greet(&server);
    static const char spawn[] = "'command': {'spawn': {'position': [%d, 0, 0], " BALL "}}";
    for (int round = 0; round < 30; round++) {
        ask(owner, "'create_room': {'room': 'brief', 'scene': {'tick_rate': 240}}");
        talker *staying = client_join(&server, "brief", "player");
        talker *vanishing = client_join(&server, "brief", "player");
        for (int i = 0; i < 20; i++) {
            if (i == round % 20)
                tell(owner, "'close_room': {'room': 'brief'}");
            tell(staying, spawn, 2 * i);
            tell(vanishing, spawn, 2 * i);
        }
        const struct linger reset = {1, 0};
        setsockopt(socket_of(vanishing)->descriptor, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
        client_close(vanishing);
        expect_success(talker_reply(owner, owner->sequence));
        for (uint64_t sequence = 1; sequence <= staying->sequence; sequence++)
            talker_reply(staying, sequence);
        ask(staying, "'ping': {}");
        assert_non_null(staying->room_closed);
        client_close(staying);
    }
    assert_int_equal(ask(owner, "'list_rooms': {}")->room_list->n_rooms, 1);
    client_close(owner);
    server_process_stop(&server);
}

static void timeouts_and_the_connection_limit_follow_their_flags(void **state)
{
    (void)state;
    server_process_start(&server, ARGUMENTS(RINK, "--handshake-timeout-ms", "1"));
    talker *mute = client_connect(&server);
    talker_expect_goodbye(mute, WIRE_CODE(TIMED_OUT), "--handshake-timeout-ms");
    client_close(mute);
    server_process_stop(&server);

    server_process_start(&server, ARGUMENTS(RINK, "--silence-timeout-ms=2", "--max-connections=1"));
    talker *quiet = client_greet(&server);
    talker *extra = client_connect(&server);
    tell(extra, "'hello': {'version': 1}");
    talker_expect_goodbye(extra, WIRE_CODE(LIMIT), "--max-connections");
    talker_expect_goodbye(quiet, WIRE_CODE(TIMED_OUT), "--silence-timeout-ms");
    assert_int_equal(quiet->probes, 1);
    client_close(extra);
    client_close(quiet);
    server_process_stop(&server);
}

static void a_signal_stops_the_server_cleanly_and_clients_hear_why(void **state)
{
    (void)state;
    const int signals[] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < 2; i++) {
        server_process_start(&server, ARGUMENTS(RINK));
        talker *leaving = client_join(&server, "rink", "player");
        talker *lingering = client_greet(&server);
        assert_int_equal(kill(server.pid, signals[i]), 0);
        talker_expect_goodbye(leaving, WIRE_CODE(SHUTTING_DOWN), "shutting down");
        client_close(leaving);
        assert_int_equal(server_process_wait(&server), 0);
        assert_non_null(strstr(server.log, " info stopped\n"));
        talker_expect_goodbye(lingering, WIRE_CODE(SHUTTING_DOWN), "shutting down");
        client_close(lingering);
    }
}

static void a_full_log_pipe_holds_up_neither_clients_nor_the_stop(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    while (write(ends[1], "\n", 1) == 1)
        continue;
    assert_int_equal(fcntl(ends[1], F_SETFL, 0), 0);

    server_process_start_logging_to(&server, ends[1], ARGUMENTS(RINK));
    talker *player = client_join(&server, "rink", "player");
    ask(player, "'create_room': {'room': 'logged', 'scene': {}}");
    talker_await_tick(player, ask(player, "'ping': {}")->tick + 1);
    client_close(player);
    server_process_stop(&server);
    close(ends[0]);
    close(ends[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spectator_sees_a_push_and_a_spawn_wherever_the_frames_are_cut),
        cmocka_unit_test(a_thousand_pings_are_each_answered_while_a_room_streams),
        cmocka_unit_test(a_goodbye_arrives_though_its_client_sends_megabytes_more),
        cmocka_unit_test(a_client_that_stops_reading_is_skipped_and_then_resynced),
        cmocka_unit_test(rooms_and_clients_that_come_and_go_leave_the_server_sound),
        cmocka_unit_test(timeouts_and_the_connection_limit_follow_their_flags),
        cmocka_unit_test(a_signal_stops_the_server_cleanly_and_clients_hear_why),
        cmocka_unit_test(a_full_log_pipe_holds_up_neither_clients_nor_the_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
