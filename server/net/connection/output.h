// A connection's way out: messages to bytes, and the pace of its snapshots.
#ifndef ORRERY_NET_OUTPUT_H
#define ORRERY_NET_OUTPUT_H

#include "net/connection/ack_window.h"
#include "net/transport/transport.h"
#include "room/parcel.h"

typedef struct connection_output {
    shared_frame **queue;
    size_t count, capacity;
    /// Of the queue.
    size_t snapshot_bytes, other_bytes;
    /// Whether the transport is in the middle of a frame.
    bool writing;
    bool ended;

    ack_window window;
    /// Of the last snapshot.
    uint64_t sent_tick;
    bool paused;
} connection_output;

Orrery__V1__Error output_error(const wire_error *error);

/// A reply that says nothing yet.
Orrery__V1__Reply output_reply_to(uint64_t sequence);

void output_send_reply(connection *self, Orrery__V1__Reply *reply);

/// Replies with `error`, or with success if that is null.
void output_send_outcome(connection *self, Orrery__V1__Reply reply, const wire_error *error);

/// For what the client must not miss. One who is too far behind for that is dismissed.
void output_send(connection *self, const Orrery__V1__ServerMessage *message);

/// Takes a reference to the frame, and queues it whatever the limits.
void output_enqueue(connection *self, shared_frame *frame);

/// Starts on the snapshots of a room that the client has just joined.
void output_start_stream(connection *self, uint32_t snapshot_rate);

/// Queues it for each of its recipients, and frees it.
void output_deliver(parcel *sent);

void output_acknowledge(connection *self, uint64_t tick);

/// Writes what the transport will take now.
void output_flush(connection *self);

bool output_is_drained(const connection *self);

/// Whether so many replies wait that no more should be caused.
bool output_is_backed_up(const connection *self);

/// Tells the room whether the client is ready for another snapshot.
void output_pace(connection *self);

void output_release(connection *self);

#endif
