// The TCP transport on a real socket: the options that it sets, and frames in many pieces.
#include <netinet/tcp.h>
#include <unistd.h>

#include "net/transport/delimited.h"
#include "net/transport/tcp.h"
#include "rig.h"

static void find_accepted_socket(uv_handle_t *handle, void *descriptor)
{
    address peer;
    int size = sizeof peer;
    if (uv_tcp_getpeername((uv_tcp_t *)handle, &peer.any, &size) == 0)
        uv_fileno(handle, descriptor);
}

static int option_of(int descriptor, int name)
{
    int value = 0;
    socklen_t size = sizeof value;
    assert_int_equal(getsockopt(descriptor, IPPROTO_TCP, name, &value, &size), 0);
    return value;
}

// A client at the far end of a socket.
typedef struct caller {
    talker talker;
    rig *rig;
    uv_loop_t loop;
    tcp_listener listener;
    int socket, accepted;
} caller;

static bool run_and_read(talker *client)
{
    caller *self = (caller *)client;
    uv_run(&self->loop, UV_RUN_NOWAIT);
    rig_settle(self->rig);
    uint8_t bytes[4096];
    const ssize_t size = recv(self->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size > 0)
        talker_receive(client, (wire_bytes){bytes, (size_t)size});
    return size != 0;
}

static void send_all(talker *client, wire_bytes bytes)
{
    while (bytes.size > 0) {
        const ssize_t size = send(((caller *)client)->socket, bytes.data, bytes.size, MSG_DONTWAIT);
        if (size > 0)
            bytes = (wire_bytes){bytes.data + size, bytes.size - (size_t)size};
        run_and_read(client);
    }
}

static void call(caller *self, rig *server)
{
    *self =
        (caller){.talker = {.send = send_all, .wait = run_and_read}, .rig = server, .accepted = -1};
    address where;
    assert_int_equal(uv_loop_init(&self->loop), 0);
    assert_true(address_parse("127.0.0.1", 0, &where));
    assert_int_equal(
        tcp_listen(&self->listener, &self->loop, delimited_acceptor(rig_hub(server)), &where), 0);
    self->socket = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(self->socket, &where.any, sizeof where.v4), 0);
    while (self->accepted < 0) {
        uv_run(&self->loop, UV_RUN_ONCE);
        uv_walk(&self->loop, find_accepted_socket, &self->accepted);
    }
}

static void hang_up(caller *self)
{
    close(self->socket);
    uv_close((uv_handle_t *)&self->listener.socket, NULL);
    while (uv_run(&self->loop, UV_RUN_ONCE) != 0)
        rig_settle(self->rig);
    rig_settle(self->rig);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    assert_int_equal(uv_loop_close(&self->loop), 0);
    talker_release(&self->talker);
}

static void nagle_is_off_and_the_kernel_holds_little_unsent_data(void **state)
{
    static caller client;
    call(&client, *state);
    assert_int_equal(option_of(client.accepted, TCP_NODELAY), 1);
    assert_in_range(option_of(client.accepted, TCP_NOTSENT_LOWAT), 1, 65536);
    hang_up(&client);
}

static void a_keyframe_of_more_pieces_than_one_write_takes_arrives_whole(void **state)
{
    enum {
        SHAPES = 2 * TRANSPORT_MAX_FRAMES,
        HEIGHTS = 400
    };
    static caller on_socket;
    static double heights[SHAPES + HEIGHTS];
    static Orrery__V1__Heightfield fields[SHAPES];
    static Orrery__V1__Shape shapes[SHAPES], *list[SHAPES];
    uint64_t seed = 3;
    for (size_t i = 0; i < SHAPES + HEIGHTS; i++)
        heights[i] = (double)(random_bits(&seed) % 1000) / 1000;
    for (size_t i = 0; i < SHAPES; i++) {
        orrery__v1__heightfield__init(&fields[i]);
        fields[i].heights = &heights[i];
        fields[i].n_heights = HEIGHTS;
        orrery__v1__shape__init(list[i] = &shapes[i]);
        shapes[i].geometry_case = ORRERY__V1__SHAPE__GEOMETRY_HEIGHTFIELD;
        shapes[i].heightfield = &fields[i];
    }
    call(&on_socket, *state);
    talker *client = &on_socket.talker;
    talker_greet(client);
    Orrery__V1__ClientMessage *create = talker_compose(
        client, "'create_room': {'room': 'r', 'scene': {'bodies': [{'motion': 'static'}]}}");
    create->create_room->scene->bodies[0]->shapes = list;
    create->create_room->scene->bodies[0]->n_shapes = SHAPES;
    expect_success(talker_reply(client, talker_send(client, create)));
    tell(client, "'join': {'room': 'r'}");
    talker_await_snapshot(client, 0);
    const Orrery__V1__Body *body = client->snapshot->added_bodies[0]->body;
    assert_int_equal(body->n_shapes, SHAPES);
    for (size_t i = 0; i < SHAPES; i++)
        assert_memory_equal(body->shapes[i]->heightfield->heights, &heights[i],
                            HEIGHTS * sizeof(double));
    hang_up(&on_socket);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        rig_test(nagle_is_off_and_the_kernel_holds_little_unsent_data),
        rig_test(a_keyframe_of_more_pieces_than_one_write_takes_arrives_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
