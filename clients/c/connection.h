// A client's state, which the library's files share.
#ifndef ORRERY_CLIENT_CONNECTION_H
#define ORRERY_CLIENT_CONNECTION_H

#include <orrery/client.h>

#include "room_mirror.h"
#include "wire/arena.h"
#include "wire/frame.h"

#define PROTOCOL_VERSION 1
// Keeps the round trip fresh, and is far within the silence that a server allows.
#define KEEP_ALIVE_INTERVAL_US 2000000

/// The size of a definition struct up to and including `field`. Its `size` counts the padding
/// after that too, so a field that is added later must start beyond it.
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

typedef struct pending_request {
    uint64_t sequence;
    /// Its last byte's place in the whole stream, and when that was sent.
    uint64_t end_offset, sent_us;
    orr_client_request_kind kind;
    /// A keep-alive, whose reply is no event.
    bool internal;
} pending_request;

/// How a transport that owns a client hears of the caller's calls.
typedef struct client_transport {
    void (*output_ready)(struct client_transport *transport);
    /// Must lead to `client_free`.
    void (*close)(struct client_transport *transport);
} client_transport;

typedef enum client_phase {
    PHASE_GREETING,
    PHASE_OPEN,
    PHASE_ENDING, ///< Failing the pending requests.
    PHASE_ENDED,
} client_phase;

struct orr_client {
    orr_client_def def;
    client_phase phase;
    client_transport *transport;

    byte_queue input;
    wire_reader reader;
    /// Holds the message that `event` points into.
    wire_arena arena;
    uint64_t received_us;
    /// No more will arrive: the connection ends once `input` is read.
    bool input_closed;

    byte_queue output;
    /// The hello is the first `hello_bytes` of the stream; the rest waits for the welcome.
    uint64_t hello_bytes, sent_bytes, hello_sent_us;
    /// `pending_request`s in order of sequence. The last `unsent_requests` have no `sent_us` yet.
    byte_queue pending;
    size_t unsent_requests;
    uint64_t last_sequence;

    uint64_t round_trip_us;
    uint64_t keep_alive_due_us, acknowledge_due_us;
    bool keep_alive_pending, acknowledge_owed;
    /// Whether the server owes a sign of life, and since when.
    bool awaiting;
    uint64_t awaiting_since_us;

    room_mirror mirror;
    /// A snapshot's event waits here until its other events are out. Its kind is 0 otherwise.
    orr_client_event held_event;
    /// Its incidents that are not yet out, which are in `arena`, and the one that `event` has.
    Orrery__V1__Event *const *incidents;
    size_t incident_count;
    orr_client_incident incident;
    orr_client_event event;

    orr_client_status end_status;
    /// Their messages are: why the connection ended, and why a request could not be made.
    wire_error end_reason, request_error;
};

void client_free(orr_client *client);

/// Ends the connection, unless it has ended already. What is not yet read is dropped.
WIRE_PRINTF(3)
void client_end(orr_client *client, orr_client_status status, const char *format, ...);

/// Queues a message that gets no reply. Returns false with `request_error` set.
bool client_send(orr_client *client, const Orrery__V1__ClientMessage *message);

/// Numbers and queues a request. Returns 0 with `request_error` set.
uint64_t client_request(orr_client *client, Orrery__V1__ClientMessage *message,
                        orr_client_request_kind kind, bool internal);

/// Takes the sent request with this number out of those pending.
bool client_take_pending(orr_client *client, uint64_t sequence, pending_request *request);

/// Queues a ping whose reply is no event, unless one is pending.
void client_keep_alive(orr_client *client);

/// Acts on the next whole message, which may set `event` or `held_event`. False if there is none.
bool client_read_message(orr_client *client);

#endif
