// The libuv transport, against a listener of the test's own on loopback.
#include <orrery/client_uv.h>

#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

#include "address.h"
#include "play_server.h"

typedef struct rig {
    uv_loop_t loop;
    uv_tcp_t listener, peer;
    char address[32];
    bool accepted;
    size_t received_bytes;
    char last_byte;
    /// How many events of each kind there have been, and the last of all.
    int events[ORR_CLIENT_EVENT_DISCONNECTED + 1];
    orr_client_status status;
    char message[256];
    orr_client_event_kind destroy_on;
} rig;

static void on_event(void *user, orr_client *client, const orr_client_event *event)
{
    rig *self = user;
    self->events[event->kind]++;
    self->status = event->status;
    snprintf(self->message, sizeof self->message, "%s", event->message);
    if (event->kind == self->destroy_on)
        orr_client_destroy(client);
}

static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    (void)handle, (void)suggested_size;
    static char space[65536];
    *buffer = uv_buf_init(space, sizeof space);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    rig *self = stream->loop->data;
    if (size <= 0)
        return;
    self->received_bytes += (size_t)size;
    self->last_byte = buffer->base[size - 1];
}

static void on_connection(uv_stream_t *listener, int status)
{
    rig *self = listener->loop->data;
    assert_int_equal(status, 0);
    uv_tcp_init(&self->loop, &self->peer);
    assert_int_equal(uv_accept(listener, (uv_stream_t *)&self->peer), 0);
    uv_read_start((uv_stream_t *)&self->peer, on_allocate, on_read);
    self->accepted = true;
}

// The port is bound but refuses connections until a test listens on it.
static int set_up(void **state)
{
    rig *self = *state = calloc(1, sizeof *self);
    uv_loop_init(&self->loop);
    self->loop.data = self;
    struct sockaddr_in address;
    int size = sizeof address;
    uv_ip4_addr("127.0.0.1", 0, &address);
    uv_tcp_init(&self->loop, &self->listener);
    uv_tcp_bind(&self->listener, (struct sockaddr *)&address, 0);
    int status = uv_tcp_getsockname(&self->listener, (struct sockaddr *)&address, &size);
    snprintf(self->address, sizeof self->address, "127.0.0.1:%d", ntohs(address.sin_port));
    return status;
}

// Fails unless the client has left nothing on the loop.
static int tear_down(void **state)
{
    rig *self = *state;
    uv_close((uv_handle_t *)&self->listener, NULL);
    if (self->accepted && !uv_is_closing((uv_handle_t *)&self->peer))
        uv_close((uv_handle_t *)&self->peer, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    int status = uv_loop_close(&self->loop);
    free(self);
    return status;
}

#define RUN_UNTIL(self, condition)                                                                 \
    while (!(condition))                                                                           \
    assert_true(uv_run(&(self)->loop, UV_RUN_ONCE) || (condition))

static void tell(rig *self, const char *json)
{
    static wire_text text;
    text.size = 0;
    append_message(&text, json);
    uv_buf_t buffer = uv_buf_init((char *)text.bytes, (unsigned)text.size);
    assert_int_equal(uv_try_write((uv_stream_t *)&self->peer, &buffer, 1), text.size);
}

static orr_client *connect_and_welcome(rig *self)
{
    assert_int_equal(uv_listen((uv_stream_t *)&self->listener, 1, on_connection), 0);
    orr_client_def def = orr_default_client();
    def.reconnect_for_us = 0;
    orr_client *client = orr_client_uv_connect(&self->loop, self->address, &def, on_event, self);
    RUN_UNTIL(self, self->received_bytes > 0);
    tell(self, "{'welcome':{'version':1}}");
    RUN_UNTIL(self, self->events[ORR_CLIENT_EVENT_CONNECTED]);
    return client;
}

static void count_sockets_without_nagle(uv_handle_t *handle, void *count)
{
    uv_os_fd_t descriptor;
    int off = 0;
    socklen_t size = sizeof off;
    if (handle->type == UV_TCP && uv_fileno(handle, &descriptor) == 0)
        getsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &off, &size);
    *(int *)count += off != 0;
}

static void the_clients_socket_has_nagle_off(void **state)
{
    rig *self = *state;
    orr_client *client = connect_and_welcome(self);
    int count = 0;
    uv_walk(&self->loop, count_sockets_without_nagle, &count);
    assert_int_equal(count, 1);
    orr_client_destroy(client);
}

static void the_last_snapshot_is_acknowledged_though_no_other_follows(void **state)
{
    rig *self = *state;
    orr_client *client = connect_and_welcome(self);
    const orr_client_join_def join = orr_default_client_join("a", ORR_CLIENT_ROLE_SPECTATOR);
    orr_client_join(client, &join);
    tell(self, "{'reply':{'sequence':1,'joined':{'room':{'name':'a','tick_rate':60}}}}");
    tell(self, "{'snapshot':{'tick':98,'keyframe':true}}");
    tell(self, "{'snapshot':{'tick':99}}");
    // An acknowledgement ends with its tick.
    RUN_UNTIL(self, self->last_byte == 99);
    orr_client_destroy(client);
}

static void a_request_larger_than_the_sockets_buffers_arrives_whole(void **state)
{
    rig *self = *state;
    orr_client *client = connect_and_welcome(self);
    enum {
        SIZE = 24 << 20
    };
    char *name = calloc(SIZE + 1, 1);
    assert_int_not_equal(orr_client_close_room(client, memset(name, 'a', SIZE)), 0);
    free(name);
    RUN_UNTIL(self, self->received_bytes > SIZE);
    assert_int_equal(self->events[ORR_CLIENT_EVENT_DISCONNECTED], 0);
    orr_client_destroy(client);
}

static void writing_to_a_server_that_has_gone_fails_each_request(void **state)
{
    rig *self = *state;
    orr_client *client = connect_and_welcome(self);
    uv_close((uv_handle_t *)&self->peer, NULL);
    for (int i = 0; i < 50; i++)
        assert_int_not_equal(orr_client_ping(client), 0);
    assert_int_equal(self->events[ORR_CLIENT_EVENT_REPLY], 0);
    RUN_UNTIL(self, self->events[ORR_CLIENT_EVENT_DISCONNECTED]);
    assert_int_equal(self->events[ORR_CLIENT_EVENT_REPLY], 50);
    assert_int_equal(self->status, ORR_CLIENT_CONNECTION_LOST);
    orr_client_destroy(client);
}

static void a_refused_connection_says_so_and_lets_the_loop_end(void **state)
{
    rig *self = *state;
    orr_client *client = orr_client_uv_connect(&self->loop, self->address, NULL, on_event, self);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    assert_string_equal(self->message, "cannot connect: connection refused");
    orr_client_destroy(client);
}

static void a_client_can_be_destroyed_in_its_callback_or_at_any_turn_of_the_loop(void **state)
{
    rig *self = *state;
    for (int turns = 0; turns < 50; turns++) {
        orr_client *client =
            orr_client_uv_connect(&self->loop, self->address, NULL, on_event, self);
        for (int i = 0; i < turns; i++)
            uv_run(&self->loop, UV_RUN_NOWAIT);
        int before = self->events[ORR_CLIENT_EVENT_DISCONNECTED];
        orr_client_destroy(client);
        uv_run(&self->loop, UV_RUN_DEFAULT);
        assert_int_equal(self->events[ORR_CLIENT_EVENT_DISCONNECTED], before);
    }
    self->destroy_on = ORR_CLIENT_EVENT_CONNECTED;
    connect_and_welcome(self);
}

static void addresses_are_split_or_refused(void **state)
{
    (void)state;
    static const char *const good[][3] = {
        {"example", "example", "7400"}, {"a.b:65535", "a.b", "65535"}, {"[::1]:8", "::1", "8"},
        {"[::1]", "::1", "7400"},       {"::1", "::1", "7400"},
    };
    static const char *const bad[] = {"",     ":1",   "a:",   "a:0",    "a:65536",
                                      "a:-1", "a:1x", "[::1", "[::1]8", "tcp://a:1"};
    server_address address;
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        assert_true(server_address_parse(good[i][0], &address));
        assert_string_equal(address.host, good[i][1]);
        assert_string_equal(address.port, good[i][2]);
    }
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_false(server_address_parse(bad[i], &address));
}

#define RIG_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(the_clients_socket_has_nagle_off),
        RIG_TEST(the_last_snapshot_is_acknowledged_though_no_other_follows),
        RIG_TEST(a_request_larger_than_the_sockets_buffers_arrives_whole),
        RIG_TEST(writing_to_a_server_that_has_gone_fails_each_request),
        RIG_TEST(a_refused_connection_says_so_and_lets_the_loop_end),
        RIG_TEST(a_client_can_be_destroyed_in_its_callback_or_at_any_turn_of_the_loop),
        cmocka_unit_test(addresses_are_split_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
