// A talker on a real socket, to a server that the test has started on loopback.
#ifndef ORRERY_TESTS_E2E_SOCKET_CLIENT_H
#define ORRERY_TESTS_E2E_SOCKET_CLIENT_H

#include "support/server_process.h"
#include "support/talker.h"

typedef struct socket_client {
    talker talker;
    int descriptor;
    /// The most that one read takes.
    size_t read_bytes;
} socket_client;

/// Connects, and says nothing. Its kernel buffer is small, so that the server soon sees a stall.
talker *client_connect(const server_process *server);

/// Connects, and is welcomed.
talker *client_greet(const server_process *server);

/// The same, and joins a room and waits for the keyframe.
talker *client_join(const server_process *server, const char *room, const char *role);

static inline socket_client *socket_of(talker *client)
{
    return (socket_client *)client;
}

/// Waits for some bytes, and returns 0 at the end. A reset fails the test: the server is to close
/// in good order.
size_t client_read(talker *client, void *buffer, size_t capacity);

void client_close(talker *client);

#endif
