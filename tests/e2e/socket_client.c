// Blocking reads and writes for a talker.
#include "socket_client.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "support/test.h"

#define BUFFER_BYTES 65536
/// Only so that a test which would hang fails with a message.
#define PATIENCE_S 120

static void send_all(talker *client, wire_bytes bytes)
{
    for (size_t at = 0; at < bytes.size;) {
        const ssize_t sent =
            send(socket_of(client)->descriptor, bytes.data + at, bytes.size - at, MSG_NOSIGNAL);
        if (sent < 0)
            fail_msg("send: %s", strerror(errno));
        at += (size_t)sent;
    }
}

size_t client_read(talker *client, void *buffer, size_t capacity)
{
    const int descriptor = socket_of(client)->descriptor;
    ssize_t size = 0;
    // With a timeout set, a pause of this process interrupts it.
    do
        size = recv(descriptor, buffer, capacity, 0);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        fail_msg("recv: %s", strerror(errno));
    return size < 0 ? 0 : (size_t)size;
}

static bool receive_some(talker *client)
{
    static uint8_t buffer[BUFFER_BYTES];
    const size_t size = client_read(client, buffer, socket_of(client)->read_bytes);
    talker_receive(client, (wire_bytes){buffer, size});
    return size > 0;
}

talker *client_connect(const server_process *server)
{
    const bool is_v6 = server->address[0] == '[';
    socket_client *self = malloc(sizeof *self);
    if (!self)
        abort();
    *self = (socket_client){.talker = {.send = send_all, .wait = receive_some},
                            .descriptor = socket(is_v6 ? AF_INET6 : AF_INET, SOCK_STREAM, 0),
                            .read_bytes = BUFFER_BYTES};
    const int on = 1;
    const int buffer_bytes = BUFFER_BYTES;
    const struct timeval patience = {PATIENCE_S, 0};
    setsockopt(self->descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(self->descriptor, SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes);
    setsockopt(self->descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);

    const struct sockaddr_in v4 = {.sin_family = AF_INET,
                                   .sin_port = htons(server->port),
                                   .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const struct sockaddr_in6 v6 = {
        .sin6_family = AF_INET6, .sin6_port = v4.sin_port, .sin6_addr = in6addr_loopback};
    const int status = is_v6 ? connect(self->descriptor, (const struct sockaddr *)&v6, sizeof v6)
                             : connect(self->descriptor, (const struct sockaddr *)&v4, sizeof v4);
    assert_int_equal(status, 0);
    return &self->talker;
}

talker *client_greet(const server_process *server)
{
    talker *client = client_connect(server);
    talker_greet(client);
    return client;
}

talker *client_join(const server_process *server, const char *room, const char *role)
{
    talker *client = client_greet(server);
    ask(client, "'join': {'room': '%s', 'role': '%s', 'snapshot_rate': 60}", room, role);
    talker_await_snapshot(client, 0);
    return client;
}

void client_close(talker *client)
{
    close(socket_of(client)->descriptor);
    talker_release(client);
    free(client);
}
