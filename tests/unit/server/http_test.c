// HTTP and WebSocket where a real socket will not do: on a fake clock, with bytes cut at will, and
// with readers that stall. tests/e2e/http.test.ts and websocket.test.ts have the rest.
#include <stdlib.h>
#include <string.h>

#include "fake_channel.h"
#include "net/connection/connection.h"
#include "net/transport/websocket.h"
#include "rig.h"

#define http_test(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
#define COUNT(array) (sizeof(array) / sizeof *(array))

#define MAX_SESSIONS 3
#define MAX_BODY_BYTES 20
#define GET "GET /echo HTTP/1.1\r\nHost: localhost\r\n\r\n"
#define PUT "PUT /echo HTTP/1.1\r\nHost: localhost\r\n"
#define CHUNKED PUT "Transfer-Encoding: chunked\r\n\r\n"
#define HANDSHAKE                                                                                  \
    "GET /ws HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"         \
    "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n\r\n"

static rig *server;
static http_server *http;
static fake_channel *clients[32];
static size_t client_count;
/// The state of the generator that cuts what clients send, or 0 to send it whole.
static uint64_t cutting_seed;

// The server

static void echo(void *user, http_request *request)
{
    (void)user;
    http_respond(request, &(http_response){.status = 200, .body = request->body});
}

static void read_then_echo(void *user, http_request *request)
{
    (void)user;
    http_read_body(request, MAX_BODY_BYTES, "--some-flag", echo);
}

static int64_t read_wall_clock(void *user)
{
    (void)user;
    return 784111777; // The date in RFC 9110, section 5.6.7.
}

static int set_up(void **state)
{
    static const http_route echo_route = {"/echo", "GET, PUT", read_then_echo};
    if (rig_set_up(state) != 0)
        return -1;
    server = *state;
    server->limits.silence_timeout_ms = 30000;
    const http_settings settings = {.max_sessions = MAX_SESSIONS, .now_s = read_wall_clock};
    http = http_create(rig_hub(server), &settings);
    client_count = 0;
    cutting_seed = 0;
    const bool is_ready = http && http_add_routes(http, &echo_route, 1, NULL) &&
                          http_add_routes(http, &websocket_route, 1, NULL);
    return is_ready ? 0 : -1;
}

static void settle(void)
{
    rig_settle(server);
    for (size_t i = 0; i < client_count; i++)
        fake_channel_let_read(clients[i], clients[i]->window_bytes);
    rig_settle(server);
}

static void run_for_ms(unsigned duration_ms)
{
    for (unsigned i = 0; i < duration_ms / HUB_SWEEP_PERIOD_MS; i++) {
        rig_run_for(server, HUB_SWEEP_PERIOD_MS * NS_PER_MS);
        http_sweep(http);
        settle();
    }
}

static int tear_down(void **state)
{
    http_stop(http);
    run_for_ms(2000);
    assert_true(http_has_stopped(http));
    assert_int_equal(server->hub->upload_bytes, 0);
    http_destroy(http);
    const int status = rig_tear_down(state);
    for (size_t i = 0; i < client_count; i++)
        fake_channel_destroy(clients[i]);
    return status;
}

// Its clients

static void send_bytes(fake_channel *client, const void *bytes, size_t size)
{
    for (size_t sent = 0, part = 0; sent < size; sent += part) {
        part = cutting_seed ? 1 + random_below(&cutting_seed, 7) : size;
        part = part < size - sent ? part : size - sent;
        fake_channel_send(client, (const char *)bytes + sent, part);
        settle();
    }
}

static void send_text(fake_channel *client, const char *text)
{
    send_bytes(client, text, strlen(text));
}

static fake_channel *connect_and_send(const char *text)
{
    assert_true(client_count < COUNT(clients));
    fake_channel *client = clients[client_count++] = fake_channel_create();
    http_accept(http, &client->channel, "fake");
    send_text(client, text);
    return client;
}

/// Checks that what has come is an answer with this status that ends so, and forgets it.
static void expect_answer(fake_channel *client, long status, const char *ending)
{
    assert_true(client->received_size > strlen("HTTP/1.1 ") + strlen(ending));
    assert_int_equal(strtol(client->received + strlen("HTTP/1.1 "), NULL, 10), status);
    assert_string_equal(client->received + client->received_size - strlen(ending), ending);
    client->received_size = 0;
}

static void send_frame(fake_channel *client, uint8_t first_byte, wire_bytes payload)
{
    uint8_t frame[6 + 125];
    send_bytes(client, frame, write_client_frame(frame, first_byte, payload));
}

static void send_ping(fake_channel *client, const char *text)
{
    send_frame(client, 0x89, (wire_bytes){(const uint8_t *)text, strlen(text)});
}

static fake_channel *channel_of(talker *client)
{
    return (fake_channel *)(void *)((char *)client - offsetof(fake_channel, talker));
}

static void send_message(talker *client, wire_bytes delimited)
{
    send_frame(channel_of(client), 0x82, (wire_bytes){delimited.data + 1, delimited.size - 1});
}

static bool take_messages(talker *client)
{
    const bool has_news = channel_of(client)->received_size > 0;
    fake_channel_read_frames(channel_of(client));
    return has_news;
}

static fake_channel *open_websocket(void)
{
    fake_channel *client = connect_and_send(HANDSHAKE);
    expect_answer(client, 101, "\r\n\r\n");
    client->talker = (talker){.send = send_message, .wait = take_messages};
    return client;
}

static const connection_output *newest_output(void)
{
    return &LIST_FIRST(&server->hub->connections)->output;
}

// HTTP

static void bodies_read_the_same_however_their_bytes_are_cut(void **state)
{
    (void)state;
    static const char *const requests[] = {
        PUT "Content-Length: 8\r\n\r\n\none\rtw\n",
        CHUNKED "8\r\n\none\rtw\n\r\n0\r\n\r\n",
        CHUNKED "1;a=b\r\n\n\r\n04\r\none\r\r\n3\r\ntw\n\r\n0\r\nTrailer: x\r\n\r\n",
    };
    fake_channel *client = connect_and_send("");
    for (uint64_t seed = 0; seed < 300; seed++) {
        cutting_seed = seed / COUNT(requests);
        send_text(client, requests[seed % COUNT(requests)]);
        assert_non_null(strstr(client->received, "\r\nDate: Sun, 06 Nov 1994 08:49:37 GMT\r\n"));
        expect_answer(client, 200, "\r\n\r\n\none\rtw\n");
    }
}

static void a_malformed_chunk_gets_400_however_its_bytes_are_cut(void **state)
{
    (void)state;
    static const char *const requests[] = {
        CHUNKED "x\r\n",
        CHUNKED "10000000000000000\r\n",
        CHUNKED "1\rxa\r\n0\r\n\r\n",
        CHUNKED "1\r\nabc0\r\n\r\n",
        CHUNKED "1\r\na\rx0\r\n\r\n",
        CHUNKED "1;a\nb\r\nc\r\n0\r\n\r\n",
        CHUNKED "0\r\n\rx",
        PUT "Content-Length: 1\r\n\rxa",
    };
    for (size_t i = 0; i < 4 * COUNT(requests); i++) {
        cutting_seed = i / COUNT(requests);
        fake_channel *client = connect_and_send(requests[i % COUNT(requests)]);
        expect_answer(client, 400, "}\n");
        assert_true(client->output_ended);
    }
}

static void a_body_is_asked_for_only_if_it_is_within_the_limit(void **state)
{
    (void)state;
    fake_channel *client =
        connect_and_send(PUT "Expect: 100-continue\r\nContent-Length: 20\r\n\r\n");
    expect_answer(client, 100, "Continue\r\n\r\n");
    send_text(client, "exactly twenty bytes");
    expect_answer(client, 200, "exactly twenty bytes");
    send_text(client, PUT "Expect: 100-continue\r\nContent-Length: 21\r\n\r\n");
    expect_answer(client, 413, "20 bytes (--some-flag)\"}\n");
    expect_answer(connect_and_send(CHUNKED "14\r\nexactly twenty bytes\r\n1\r\n!"), 413, "}\n");
}

static void headers_have_five_seconds_however_they_trickle(void **state)
{
    (void)state;
    fake_channel *silent = connect_and_send("");
    fake_channel *slow = connect_and_send(PUT "Cookie: ");
    for (int i = 0; i < 20; i++) {
        assert_false(silent->closed || slow->received_size > 0);
        send_text(slow, "c");
        run_for_ms(250);
    }
    assert_true(silent->closed && silent->received_size == 0);
    expect_answer(slow, 408, "5000 ms (--handshake-timeout-ms)\"}\n");
    assert_true(slow->output_ended && !slow->closed);
    run_for_ms(5000);
    assert_true(slow->closed);
}

static void idleness_a_stalled_body_and_an_unread_answer_each_have_thirty_seconds(void **state)
{
    (void)state;
    fake_channel *idle = connect_and_send(GET);
    expect_answer(idle, 200, "\r\n\r\n");
    fake_channel *stalled = connect_and_send(PUT "Content-Length: 2\r\n\r\na");
    fake_channel *deaf = connect_and_send("");
    fake_channel_let_read(deaf, 0);
    send_text(deaf, GET GET GET);
    run_for_ms(29750);
    assert_false(idle->closed || stalled->output_ended || deaf->closed || deaf->reading);
    run_for_ms(250);
    assert_true(idle->closed && idle->received_size == 0 && deaf->closed);
    expect_answer(stalled, 408, "30000 ms (--silence-timeout-ms)\"}\n");
}

static void on_a_full_server_the_longest_stalled_gives_way_after_a_second(void **state)
{
    (void)state;
    fake_channel *busy = connect_and_send(GET);
    fake_channel *stalled = connect_and_send("GET /");
    const fake_channel *upgraded = open_websocket();
    assert_true(http_make_room(http));
    const fake_channel *idle = connect_and_send(GET);
    run_for_ms(750);
    assert_false(http_make_room(http));
    send_text(busy, GET);
    run_for_ms(250);
    assert_true(http_make_room(http) && stalled->closed);
    assert_false(busy->closed || idle->closed || upgraded->closed);
}

static void stopping_closes_the_idle_and_refuses_the_half_sent(void **state)
{
    (void)state;
    const fake_channel *idle = connect_and_send(GET);
    fake_channel *half = connect_and_send(PUT "Content-Length: 2\r\n\r\na");
    http_stop(http);
    settle();
    assert_true(idle->closed && half->output_ended);
    expect_answer(half, 503, "shutting down\"}\n");
}

// WebSocket

static void pings_do_not_put_off_the_hellos_deadline(void **state)
{
    (void)state;
    fake_channel *client = open_websocket();
    for (int i = 0; i < 20; i++) {
        assert_false(client->output_ended);
        send_ping(client, "");
        run_for_ms(250);
    }
    talker_expect_goodbye(&client->talker, WIRE_CODE(TIMED_OUT), "--handshake-timeout-ms");
    assert_true(client->pong_count == 20 && client->close_code == 1008 && client->output_ended);
    run_for_ms(5000);
    assert_true(client->closed);
}

static void a_silent_websocket_is_probed_and_then_dropped(void **state)
{
    (void)state;
    fake_channel *client = open_websocket();
    talker_greet(&client->talker);
    run_for_ms(29750);
    fake_channel_read_frames(client);
    assert_true(client->talker.probes == 1 && !client->talker.goodbye);
    run_for_ms(250);
    talker_expect_goodbye(&client->talker, WIRE_CODE(TIMED_OUT), "--silence-timeout-ms");
    assert_int_equal(client->close_code, 1008);
}

static void a_stalled_websocket_queues_no_snapshots_and_only_its_latest_pong(void **state)
{
    (void)state;
    rig_open_room(server, "room", DRIFTING_BALL);
    fake_channel *client = open_websocket();
    talker *member = &client->talker;
    talker_greet(member);
    ask(member, "'join': {'room': 'room', 'snapshot_rate': 60}");
    talker_await_snapshot(member, 0);
    fake_channel_let_read(client, 0);
    for (int i = 0; i < 240; i++) {
        run_for_ms(250);
        send_ping(client, i < 239 ? "earlier" : "latest");
        assert_int_equal(newest_output()->count, 0);
    }
    fake_channel_let_read(client, SIZE_MAX);
    rig_run_for(server, NS_PER_S / 50);
    fake_channel_read_frames(client);
    assert_int_equal(client->pong_count, 1);
    assert_string_equal(client->last_pong, "latest");
    // The keyframe, the one that stalled, and fresh ones.
    assert_in_range(member->view.snapshots, 3, 4);
    assert_near(view_get(&member->view, 1)->position[0], 60, 0.05);
}

static void a_websocket_that_leaves_its_replies_unread_is_not_read_and_then_dropped(void **state)
{
    (void)state;
    fake_channel *client = open_websocket();
    talker_greet(&client->talker);
    fake_channel_let_read(client, 0);
    while (client->reading && client->talker.sequence < 10000)
        tell(&client->talker, "'ping': {}");
    assert_false(client->reading);
    const uint64_t quarter_bytes = server->limits.max_queue_bytes / 4;
    assert_in_range(newest_output()->other_bytes, quarter_bytes, quarter_bytes + 100);
    run_for_ms(30000);
    fake_channel_let_read(client, SIZE_MAX);
    settle();
    talker_expect_goodbye(&client->talker, WIRE_CODE(TOO_SLOW), "unread");
    assert_int_equal(client->talker.reply_count, client->talker.sequence - 1);
    assert_int_equal(client->close_code, 1008);
}

static void a_flood_of_frames_that_hold_no_message_is_throttled(void **state)
{
    (void)state;
    // Unasked pongs, and empty fragments.
    static const uint8_t first_bytes[] = {0x8a, 0x00};
    for (size_t i = 0; i < COUNT(first_bytes); i++) {
        fake_channel *client = open_websocket();
        talker_greet(&client->talker);
        const wire_bytes nothing = {NULL, 0};
        send_frame(client, 0x02, nothing);
        for (int sent = 0; client->reading && sent < 100000; sent++)
            send_frame(client, first_bytes[i], nothing);
        assert_false(client->reading);
        run_for_ms(250);
        assert_true(client->reading);
    }
}

static void frames_stay_whole_however_reads_and_writes_are_cut(void **state)
{
    (void)state;
    // A keyframe of these needs a length of two bytes, and a reply does not.
    rig_open_room(server, "room", RESTING_BALL);
    for (uint64_t round = 1; round <= 8; round++) {
        uint64_t seed = cutting_seed = round;
        fake_channel *client = open_websocket();
        talker *member = &client->talker;
        talker_greet(member);
        char text[32];
        for (int i = 0; i < 200; i++) {
            fake_channel_let_read(client, random_below(&seed, 4) ? random_below(&seed, 5) : 500);
            tell(member, "%s", i % 2 ? "'leave': {}" : "'join': {'room': 'room'}");
            snprintf(text, sizeof text, "ping %d", i);
            send_ping(client, text);
            fake_channel_read_frames(client);
        }
        send_frame(client, 0x88, (wire_bytes){(const uint8_t *)"\x0f\xa0", 2});
        for (int i = 0; i < 100000 && !client->output_ended; i++) {
            fake_channel_let_read(client, 3);
            settle();
        }
        fake_channel_read_frames(client);
        assert_int_equal(member->reply_count, 200);
        assert_true(member->view.snapshots > 0 && member->view.body_count == 2);
        assert_string_equal(client->last_pong, text);
        assert_true(client->close_code == 4000 && client->received_size == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        http_test(bodies_read_the_same_however_their_bytes_are_cut),
        http_test(a_malformed_chunk_gets_400_however_its_bytes_are_cut),
        http_test(a_body_is_asked_for_only_if_it_is_within_the_limit),
        http_test(headers_have_five_seconds_however_they_trickle),
        http_test(idleness_a_stalled_body_and_an_unread_answer_each_have_thirty_seconds),
        http_test(on_a_full_server_the_longest_stalled_gives_way_after_a_second),
        http_test(stopping_closes_the_idle_and_refuses_the_half_sent),
        http_test(pings_do_not_put_off_the_hellos_deadline),
        http_test(a_silent_websocket_is_probed_and_then_dropped),
        http_test(a_stalled_websocket_queues_no_snapshots_and_only_its_latest_pong),
        http_test(a_websocket_that_leaves_its_replies_unread_is_not_read_and_then_dropped),
        http_test(a_flood_of_frames_that_hold_no_message_is_throttled),
        http_test(frames_stay_whole_however_reads_and_writes_are_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
