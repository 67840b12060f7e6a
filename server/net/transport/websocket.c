// Joins a connection to a channel that speaks WebSocket. A shared frame goes out as it is, with a
// WebSocket header in place of its length prefix.
#include "net/transport/websocket.h"

#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"
#include "net/transport/websocket_reader.h"

enum {
    // A header's first byte, for a final frame.
    FINAL_BINARY = 0x82,
    FINAL_CLOSE = 0x88,
    FINAL_PONG = 0x8a,
    // Its second.
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,

    VARINT_MORE = 0x80,
    /// A header and a payload for each frame. It is within IOV_MAX.
    MAX_BUFFERS = 2 * TRANSPORT_MAX_FRAMES,
};

typedef struct frame_header {
    uint8_t bytes[10];
    uint8_t size;
    /// Of the length prefix that it replaces.
    uint8_t prefix_size;
} frame_header;

typedef struct control_frame {
    size_t size;
    uint8_t bytes[2 + WEBSOCKET_MAX_CONTROL_BYTES];
} control_frame;

typedef struct websocket {
    channel *channel;
    connection *connection;
    websocket_reader reader;

    /// The message that the channel is in the middle of.
    shared_frame *writing;
    frame_header writing_header;
    /// How much of the first unfinished message the last `try_write` wrote, header and all.
    size_t partial_size;
    /// A control frame starts only when nothing is being written, so it is always the first done.
    control_frame *writing_control;
    /// Only the latest ping is answered while the client is not reading (RFC 6455, 5.5.3).
    control_frame *waiting_pong;

    /// 0 until there is a reason to close.
    uint16_t close_code;
    bool said_last_words, wants_to_close, sent_close;
} websocket;

// Control frames

static control_frame make_control(uint8_t first_byte, const uint8_t *payload, size_t size)
{
    control_frame made = {2 + size, {first_byte, (uint8_t)size}};
    memcpy(made.bytes + 2, payload, size);
    return made;
}

static control_frame make_close(const websocket *self)
{
    const unsigned code = self->close_code ? self->close_code : CLOSE_NORMAL;
    const uint8_t payload[] = {(uint8_t)(code >> 8), (uint8_t)code};
    return make_control(FINAL_CLOSE, payload, code == CLOSE_NO_STATUS ? 0 : sizeof payload);
}

static bool is_writing(const websocket *self)
{
    return self->writing || self->writing_control;
}

/// Takes the frame. A broken channel is left for the reading side, or a timeout, to notice.
static void start_control(websocket *self, control_frame *frame)
{
    channel *out = self->channel;
    uv_buf_t buffer = channel_buffer(frame->bytes, frame->size);
    const size_t written = out->calls->try_write(out, &buffer, 1);
    buffer = channel_buffer(frame->bytes + written, frame->size - written);
    if (buffer.len == 0) {
        free(frame);
        return;
    }
    self->writing_control = frame;
    if (!out->calls->write(out, &buffer, 1))
        out->calls->end_output(out);
}

/// Sends the control frames that are due, unless that would put them in the middle of another.
static void send_controls(websocket *self)
{
    if (self->waiting_pong && !is_writing(self)) {
        start_control(self, self->waiting_pong);
        self->waiting_pong = NULL;
    }
    if (self->wants_to_close && !self->sent_close && !is_writing(self)) {
        self->sent_close = true;
        control_frame *frame = malloc(sizeof *frame);
        if (frame) {
            *frame = make_close(self);
            start_control(self, frame);
        }
    }
    // The server is to close its half first (7.1.1). The client's answer ends with its own.
    if (self->sent_close && !is_writing(self))
        self->channel->calls->end_output(self->channel);
}

static void answer_ping(websocket *self)
{
    if (!self->waiting_pong)
        self->waiting_pong = malloc(sizeof *self->waiting_pong);
    if (self->waiting_pong)
        *self->waiting_pong =
            make_control(FINAL_PONG, self->reader.control, self->reader.control_size);
    send_controls(self);
}

// Messages out

static frame_header header_for(const shared_frame *frame)
{
    frame_header made = {.bytes = {FINAL_BINARY}, .prefix_size = 1};
    while (frame->pieces[0].data[made.prefix_size - 1] >= VARINT_MORE)
        made.prefix_size++;
    const uint64_t length = frame->size - made.prefix_size;
    size_t length_bytes = 0;
    if (length < LENGTH_IN_2_BYTES) {
        made.bytes[1] = (uint8_t)length;
    } else {
        length_bytes = length <= UINT16_MAX ? 2 : 8;
        made.bytes[1] = length <= UINT16_MAX ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    }
    for (size_t i = 0; i < length_bytes; i++)
        made.bytes[2 + i] = (uint8_t)(length >> 8 * (length_bytes - 1 - i));
    made.size = (uint8_t)(2 + length_bytes);
    return made;
}

/// It reports only whole frames, and keeps the rest of the count for `write_rest`.
static size_t try_write(void *link, shared_frame *const *frames, size_t frame_count)
{
    websocket *self = link;
    frame_header headers[TRANSPORT_MAX_FRAMES];
    uv_buf_t buffers[MAX_BUFFERS];
    size_t listed = 0, count = 0;
    do {
        frame_header *header = &headers[listed];
        *header = header_for(frames[listed]);
        buffers[count++] = channel_buffer(header->bytes, header->size);
        count += channel_list_frame(frames[listed], header->prefix_size, buffers + count,
                                    MAX_BUFFERS - count);
    } while (++listed < frame_count && count < MAX_BUFFERS);
    self->partial_size = self->channel->calls->try_write(self->channel, buffers, count);

    size_t whole_bytes = 0;
    for (size_t i = 0; i < listed; i++) {
        const size_t size = headers[i].size + frames[i]->size - headers[i].prefix_size;
        if (self->partial_size < size)
            break;
        self->partial_size -= size;
        whole_bytes += frames[i]->size;
    }
    return whole_bytes;
}

static bool write_rest(void *link, shared_frame *frame, size_t offset)
{
    (void)offset;
    websocket *self = link;
    self->writing = frame;
    self->writing_header = header_for(frame);
    const frame_header *header = &self->writing_header;
    const size_t of_header = self->partial_size < header->size ? self->partial_size : header->size;
    return channel_write_frame(self->channel,
                               (wire_bytes){header->bytes + of_header, header->size - of_header},
                               frame, header->prefix_size + self->partial_size - of_header);
}

static void on_written(void *link)
{
    websocket *self = link;
    if (self->writing_control) {
        free(self->writing_control);
        self->writing_control = NULL;
    } else {
        shared_frame_release(self->writing);
        self->writing = NULL;
        connection_on_written(self->connection);
    }
    send_controls(self);
}

// Messages in

static unframed unframe(void *link, wire_bytes *input, message_piece *part, wire_error *error)
{
    websocket *self = link;
    const websocket_event event = websocket_reader_next(&self->reader, input, part, error);
    switch (event) {
    case WEBSOCKET_NEED_MORE:
        return UNFRAMED_NOTHING;
    case WEBSOCKET_PIECE:
        return UNFRAMED_PIECE;
    case WEBSOCKET_PING:
        answer_ping(self);
        return UNFRAMED_CONTROL;
    case WEBSOCKET_PONG:
        return UNFRAMED_CONTROL;
    case WEBSOCKET_CLOSE:
    case WEBSOCKET_FAULT:
        break;
    }
    self->close_code = self->reader.close_code;
    return event == WEBSOCKET_CLOSE ? UNFRAMED_END : UNFRAMED_FAULT;
}

static void on_bytes(void *link, wire_bytes input)
{
    connection_on_bytes(((websocket *)link)->connection, input);
}

static void on_input_ended(void *link)
{
    connection_on_input_ended(((websocket *)link)->connection);
}

static void set_reading(void *link, bool reading)
{
    channel *in = ((websocket *)link)->channel;
    in->calls->set_reading(in, reading);
}

// Closing

/// Whether a limit on connections has refused it: the server's, as it opened, or its user's.
static bool is_one_too_many(const connection *client)
{
    return !client ||
           (client->identity.authority && client->identity.role != ROLE_ADMIN && !client->counted);
}

static close_code close_code_for(const websocket *self, Orrery__V1__ErrorCode reason)
{
    switch (reason) {
    case WIRE_CODE(SHUTTING_DOWN):
        return CLOSE_GOING_AWAY;
    case WIRE_CODE(PROTOCOL):
        return CLOSE_PROTOCOL_ERROR;
    case WIRE_CODE(LIMIT):
        return is_one_too_many(self->connection) ? CLOSE_TRY_AGAIN_LATER : CLOSE_TOO_BIG;
    case WIRE_CODE(RATE_LIMITED):
        return CLOSE_TRY_AGAIN_LATER;
    default:
        return CLOSE_POLICY_VIOLATION;
    }
}

static void note_goodbye(void *link, Orrery__V1__ErrorCode reason)
{
    websocket *self = link;
    if (!self->close_code)
        self->close_code = (uint16_t)close_code_for(self, reason);
}

static void stop_pacing(void *link)
{
    websocket *self = link;
    self->said_last_words = true;
    self->channel->calls->stop_pacing(self->channel);
}

static void end_output(void *link)
{
    websocket *self = link;
    self->wants_to_close = true;
    send_controls(self);
}

static void close_link(void *link)
{
    websocket *self = link;
    // A connection that cannot linger gets one try at its close frame.
    if (self->said_last_words && !self->sent_close)
        end_output(self);
    self->channel->calls->close(self->channel);
    shared_frame_release(self->writing);
    free(self->writing_control);
    free(self->waiting_pong);
    self->channel = NULL;
    // While it is still being opened, that frees it.
    if (self->connection)
        free(self);
}

static void on_broken(void *link)
{
    connection_drop(((websocket *)link)->connection);
}

void websocket_open(hub *owner, channel *carrier, const char *peer, wire_bytes early)
{
    static const channel_events events = {on_bytes, on_written, on_input_ended, on_broken};
    static const transport framed = {try_write,  write_rest, set_reading, stop_pacing,
                                     end_output, close_link, unframe,     note_goodbye};
    websocket *self = calloc(1, sizeof *self);
    if (!self) {
        carrier->calls->close(carrier);
        return;
    }
    self->channel = carrier;
    carrier->events = &events;
    carrier->user = self;
    self->connection = connection_open(owner, &framed, self, peer);
    if (!self->connection)
        carrier->calls->close(carrier);
    if (!self->connection || !self->channel)
        free(self);
    else if (early.size > 0)
        connection_on_bytes(self->connection, early);
}
