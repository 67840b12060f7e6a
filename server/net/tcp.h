// The TCP transport, on libuv.
#ifndef ORRERY_NET_TCP_H
#define ORRERY_NET_TCP_H

#include "net/address.h"
#include "net/transport.h"

/// One read gives each client's turn on the loop: about a millisecond of the smallest requests.
#define TCP_READ_BYTES 16384

/// It must outlive its connections.
typedef struct tcp_listener {
    uv_tcp_t socket;
    hub *hub;
    /// Whether a client has been left waiting for want of memory.
    bool accept_pending;
    /// Shared, so that an idle connection has no buffer.
    uint8_t read_buffer[TCP_READ_BYTES];
} tcp_listener;

/// Listens at `*where`, and sets that to the address in use. Returns 0 or a libuv error. Close
/// `self->socket` either way.
int tcp_listen(tcp_listener *self, uv_loop_t *loop, hub *owner, address *where);

/// Accepts the client who was left waiting, if any: libuv reports no other until then.
void tcp_retry_accept(tcp_listener *self);

#endif
