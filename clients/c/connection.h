// A client's state, which the library's files share.
#ifndef ORRERY_CLIENT_CONNECTION_H
#define ORRERY_CLIENT_CONNECTION_H

#include <orrery/client.h>

#include "internal/orrery/client_raw.h"
#include "join_gate.h"
#include "outbound.h"
#include "room_mirror.h"
#include "route.h"
#include "stay.h"
#include "text_copy.h"
#include "timing.h"
#include "wire/arena.h"
#include "wire/frame.h"

#define PROTOCOL_VERSION 1
// Keeps the round trip fresh, and is far within the silence that a server allows.
#define KEEP_ALIVE_INTERVAL_US 2000000

/// The size of a definition struct up to and including `field`. Its `size` counts the padding
/// after that too, so a field that is added later must start beyond it.
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

/// How a transport that owns a client hears of the caller's calls.
typedef struct client_transport {
    void (*output_ready)(struct client_transport *transport);
    /// Must lead to `client_free`.
    void (*close)(struct client_transport *transport);
} client_transport;

typedef enum client_phase {
    PHASE_GREETING,
    PHASE_REJOINING, ///< Welcomed after a drop, and not yet back in the room.
    PHASE_OPEN,
    PHASE_WAITING, ///< Between connections.
    PHASE_ENDING,  ///< Failing the pending requests.
    PHASE_ENDED,
} client_phase;

/// The time between two connections that are of use. It is all zeros otherwise.
typedef struct client_outage {
    bool under_way;
    /// Whether it began with the room's move, and whether the caller has had a DROPPED event.
    bool is_move, is_told;
    back_off tries;
    uint64_t since_us, dial_due_us;
} client_outage;

struct orr_client {
    orr_client_def def;
    char *token, *user;
    orr_client_role highest_role;
    /// Of the poll that is under way, or the last.
    uint64_t now_us;
    client_phase phase;
    client_transport *transport;
    /// Null unless it hands messages on.
    client_raw_fn *on_raw_message;
    void *raw_user;

    byte_queue input;
    wire_reader reader;
    /// Holds the message that `event` points into.
    wire_arena arena;
    uint64_t received_us;
    /// No more will arrive: the connection ends once `input` is read.
    bool input_closed;

    byte_queue output;
    uint64_t sent_bytes, hello_sent_us;
    /// `pending_request`s in order: those that are sent, then `unsent_requests` that are in
    /// `output`, then `held_requests` that are not yet.
    byte_queue pending;
    size_t unsent_requests, held_requests, packed_bytes;
    uint64_t last_number;
    /// A request's sequence is its number plus this: each further try of a join takes one.
    uint64_t sequence_offset;
    join_gate join;
    /// For the next command, or 0.
    uint64_t aimed_tick;

    bool ever_connected, token_refused;
    client_outage outage;
    client_route route;
    /// How long nothing has been heard, counted up to `quiet_counted_us`.
    uint64_t quiet_us, quiet_counted_us;

    uint64_t round_trip_us;
    uint64_t keep_alive_due_us;
    bool keep_alive_pending;
    /// The acknowledgement of `taken_tick` is due at UINT64_MAX unless it has been put off.
    uint64_t taken_tick, acknowledged_us, acknowledge_due_us;
    /// Whether the server owes a sign of life, and since when.
    bool awaiting;
    uint64_t awaiting_since_us;

    room_mirror mirror;
    room_stay stay;
    client_timing timing;
    /// `orr_client_event`s that follow the mirror's changes. They may point into `arena`.
    byte_queue queued_events;
    /// A snapshot's event waits here until its other events are out. Its kind is 0 otherwise.
    orr_client_event held_event;
    orr_client_event event;

    orr_client_status end_status;
    /// Their messages are: why the connection ended, and why a request could not be made.
    wire_error end_reason, request_error;
};

void client_free(orr_client *client);

/// Ends the connection, unless it has ended already. What is not yet read is dropped.
WIRE_PRINTF(3)
void client_end(orr_client *client, orr_client_status status, const char *format, ...);

/// A null message becomes an empty one. If memory is out it ends the connection, and returns false.
bool client_queue_event(orr_client *client, orr_client_event event);

static inline void client_note_life(orr_client *client)
{
    client->awaiting = false;
    client->quiet_us = 0;
}

/// From the last poll until the next is needed for a try or an acknowledgement. It may be huge.
uint64_t client_wait_us(const orr_client *client);

/// Queues a ping whose reply is no event, unless one is pending.
void client_keep_alive(orr_client *client);

/// Acts on the next whole message, which may set `event` or `held_event`. False if there is none.
bool client_read_message(orr_client *client);

#endif
