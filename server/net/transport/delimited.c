// Joins a connection to a channel. A shared frame has its length prefix, so bytes pass unchanged.
#include "net/transport/delimited.h"

#include <stdlib.h>

typedef struct delimited_link {
    channel *channel;
    connection *connection;
    /// The frame that the channel is in the middle of.
    shared_frame *writing;
} delimited_link;

// The channel's events

static void on_bytes(void *link, wire_bytes input)
{
    connection_on_bytes(((delimited_link *)link)->connection, input);
}

static void on_written(void *link)
{
    delimited_link *self = link;
    shared_frame_release(self->writing);
    self->writing = NULL;
    connection_on_written(self->connection);
}

static void on_input_ended(void *link)
{
    connection_on_input_ended(((delimited_link *)link)->connection);
}

static void on_broken(void *link)
{
    connection_drop(((delimited_link *)link)->connection);
}

// The connection's calls

static size_t try_write(void *link, shared_frame *const *frames, size_t frame_count)
{
    channel *out = ((delimited_link *)link)->channel;
    uv_buf_t buffers[TRANSPORT_MAX_FRAMES];
    size_t count = channel_list_frame(frames[0], 0, buffers, TRANSPORT_MAX_FRAMES);
    for (size_t i = 1; i < frame_count; i++)
        count += channel_list_frame(frames[i], 0, buffers + count, TRANSPORT_MAX_FRAMES - count);
    return out->calls->try_write(out, buffers, count);
}

static bool write_rest(void *link, shared_frame *frame, size_t offset)
{
    delimited_link *self = link;
    self->writing = frame;
    return channel_write_frame(self->channel, (wire_bytes){NULL, 0}, frame, offset);
}

static void set_reading(void *link, bool reading)
{
    channel *in = ((delimited_link *)link)->channel;
    in->calls->set_reading(in, reading);
}

static void stop_pacing(void *link)
{
    channel *out = ((delimited_link *)link)->channel;
    out->calls->stop_pacing(out);
}

static void end_output(void *link)
{
    channel *out = ((delimited_link *)link)->channel;
    out->calls->end_output(out);
}

static void close_link(void *link)
{
    delimited_link *self = link;
    self->channel->calls->close(self->channel);
    self->channel = NULL;
    shared_frame_release(self->writing);
    // While it is still being opened, that frees it.
    if (self->connection)
        free(self);
}

static void accept_client(void *owner, channel *carrier, const char *peer)
{
    static const channel_events events = {on_bytes, on_written, on_input_ended, on_broken};
    static const transport delimited = {.try_write = try_write,
                                        .write_rest = write_rest,
                                        .set_reading = set_reading,
                                        .stop_pacing = stop_pacing,
                                        .end_output = end_output,
                                        .close = close_link};
    delimited_link *self = calloc(1, sizeof *self);
    if (!self) {
        carrier->calls->close(carrier);
        return;
    }
    self->channel = carrier;
    carrier->events = &events;
    carrier->user = self;
    self->connection = connection_open(owner, &delimited, self, peer);
    if (!self->connection)
        carrier->calls->close(carrier);
    if (!self->connection || !self->channel)
        free(self);
}

channel_acceptor delimited_acceptor(hub *owner)
{
    return (channel_acceptor){.accept = accept_client, .user = owner};
}
