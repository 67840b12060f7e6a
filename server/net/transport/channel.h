// A stream of bytes both ways, between a socket, or a test's stand-in, and whatever speaks on it.
//
// A channel never raises an event from within a call to it.
#ifndef ORRERY_NET_CHANNEL_H
#define ORRERY_NET_CHANNEL_H

#include <uv.h>

#include "room/shared_frame.h"

typedef struct channel channel;

typedef struct channel_calls {
    /// Writes as much as it can without waiting, and returns how many bytes that was: none while a
    /// `write` is under way.
    size_t (*try_write)(channel *self, const uv_buf_t *buffers, size_t count);
    /// Writes it all, after any earlier writes, and then raises `on_written`. The bytes must stay
    /// until then or until `close`, but the list need not. Returns false if the channel is broken.
    bool (*write)(channel *self, const uv_buf_t *buffers, size_t count);
    void (*set_reading)(channel *self, bool reading);
    /// Lets the system buffer all that it can.
    void (*stop_pacing)(channel *self);
    /// Tells the peer that no more will come. No write may be under way. Reading goes on.
    void (*end_output)(channel *self);
    /// No event follows.
    void (*close)(channel *self);
} channel_calls;

typedef struct channel_events {
    void (*on_bytes)(void *user, wire_bytes input);
    void (*on_written)(void *user);
    /// The peer will send no more, but may still be reading.
    void (*on_input_ended)(void *user);
    /// All that is left to do is to close it.
    void (*on_broken)(void *user);
} channel_events;

struct channel {
    const channel_calls *calls;
    /// Whoever takes the channel sets these.
    const channel_events *events;
    void *user;
};

typedef struct channel_acceptor {
    /// Takes a new channel, which is reading, or closes it. `peer` is for the log.
    void (*accept)(void *user, channel *link, const char *peer);
    /// While this returns false, new clients wait. May be null.
    bool (*make_room)(void *user);
    void *user;
} channel_acceptor;

static inline uv_buf_t channel_buffer(const void *bytes, size_t size)
{
    return (uv_buf_t){.base = (char *)bytes, .len = size};
}

/// Lists the frame's bytes from `offset` on, as far as there is room. Returns how many buffers.
size_t channel_list_frame(const shared_frame *frame, size_t offset, uv_buf_t *buffers, size_t room);

/// A `write` of `head`, which may be empty, and then of the frame from `offset` on.
bool channel_write_frame(channel *self, wire_bytes head, const shared_frame *frame, size_t offset);

#endif
