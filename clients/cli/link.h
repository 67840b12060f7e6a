// A connection that comes back, with back-off, after it is lost.
#ifndef ORRERY_CLI_LINK_H
#define ORRERY_CLI_LINK_H

#include "cli.h"

/// Fill in the first three fields and zero the rest.
typedef struct server_link {
    const invocation *call;
    /// Gets each connection's events, less the replies that the loss of one makes up.
    void (*on_event)(struct server_link *link, const orr_client_event *event);
    void *owner;

    /// Null between connections.
    orr_client *client;
    /// How many handshakes have succeeded.
    uint32_t connections;
    uint32_t failures_in_a_row;
    uv_timer_t retry_timer;
    bool open;
} server_link;

void link_open(server_link *link, uv_loop_t *loop);

/// Drops the connection, and connects again after a wait that grows until a snapshot arrives.
void link_retry(server_link *link);

/// No event follows. The link's memory must last until the loop has run again.
void link_close(server_link *link);

/// Whether a connection or a room that ended for this reason may be back later.
bool worth_retrying(const orr_client_event *event);

#endif
