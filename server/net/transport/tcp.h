// TCP sockets on libuv, as channels.
#ifndef ORRERY_NET_TCP_H
#define ORRERY_NET_TCP_H

#include "net/transport/address.h"
#include "net/transport/channel.h"

/// One read gives each client's turn on the loop: about a millisecond of the smallest requests.
#define TCP_READ_BYTES 16384

typedef struct tcp_traffic {
    uint64_t accepted, received_bytes, sent_bytes;
} tcp_traffic;

/// It must outlive its channels.
typedef struct tcp_listener {
    uv_tcp_t socket;
    channel_acceptor acceptor;
    /// Whether a client has been left waiting, for want of memory or of room.
    bool accept_pending;
    /// Of all its channels.
    tcp_traffic traffic;
    /// Shared, so that an idle channel has no buffer.
    uint8_t read_buffer[TCP_READ_BYTES];
} tcp_listener;

/// Listens at `*where`, and sets that to the address in use. Returns 0 or a libuv error. Close
/// `self->socket` either way.
int tcp_listen(tcp_listener *self, uv_loop_t *loop, channel_acceptor acceptor, address *where);

/// The same on the socket of a listener whose own loop is not running.
int tcp_listen_for(tcp_listener *self, uv_loop_t *loop, channel_acceptor acceptor,
                   const tcp_listener *absent);

/// Accepts the client who was left waiting, if any: libuv reports no other until then.
void tcp_retry_accept(tcp_listener *self);

#endif
