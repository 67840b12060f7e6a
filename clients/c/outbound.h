// The bytes that wait to be sent, and the requests that wait for their replies.
#ifndef ORRERY_CLIENT_OUTBOUND_H
#define ORRERY_CLIENT_OUTBOUND_H

#include <orrery/client.h>

#include "orrery/v1/protocol.pb-c.h"

/// A `ClientMessage` with no sequence, from malloc.
typedef struct packed_request {
    uint8_t *bytes;
    size_t size;
} packed_request;

typedef struct pending_request {
    /// What the caller knows it by, and what the server does. That is 0 until it first goes out.
    uint64_t number, sequence;
    /// Its last byte's place in this connection's stream, and when that was sent.
    uint64_t end_offset, sent_us;
    packed_request packed;
    orr_client_request_kind kind;
    /// A keep-alive, whose reply is no event.
    bool internal;
    /// On any connection, so it may have applied.
    bool was_sent;
} pending_request;

/// Starts a connection's output afresh, with the hello. Every request is held from here.
bool client_greet(orr_client *client);

/// Queues a message as it is, ahead of held requests. Returns false with `request_error` set.
bool client_send(orr_client *client, const Orrery__V1__ClientMessage *message);

/// One for tick 0 follows each join, to say from the start that this client acknowledges.
bool client_acknowledge(orr_client *client, uint64_t tick);

/// Numbers and queues a request. Returns 0 with `request_error` set.
uint64_t client_request(orr_client *client, Orrery__V1__ClientMessage *message,
                        orr_client_request_kind kind, bool internal);

/// Moves held requests to the output, as far as they may go now.
void client_release_requests(orr_client *client);

/// Drops the output, and holds every request.
void client_hold_requests(orr_client *client);

size_t client_pending_count(const orr_client *client);
bool client_has_pending(const orr_client *client, orr_client_request_kind kind);

/// Looks among those sent on this connection. Returns null if none has that sequence.
pending_request *client_find_pending(orr_client *client, uint64_t sequence);

/// The caller frees `packed`. Those after it keep their addresses.
pending_request client_take_pending(orr_client *client, pending_request *request);

#endif
