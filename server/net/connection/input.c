// Cuts a client's bytes into messages, and holds them back while the connection is busy.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"

/// A scene of the smallest bodies decodes to about 30 times its size.
#define DECODED_BYTES_PER_BYTE 64
#define MIN_DECODED_BYTES 4096

void input_decode(wire_bytes bytes, const server_limits *limits, received *message)
{
    size_t limit_bytes = MIN_DECODED_BYTES + DECODED_BYTES_PER_BYTE * bytes.size;
    const bool is_held_to_a_room =
        bytes.size > limits->max_message_bytes && limit_bytes > limits->world.max_memory_bytes;
    if (is_held_to_a_room)
        limit_bytes = limits->world.max_memory_bytes;
    ProtobufCMessage *decoded = NULL;
    message->size = bytes.size;
    message->arena = (wire_arena){.limit_bytes = limit_bytes};
    message->verdict = wire_decode(&orrery__v1__client_message__descriptor, bytes, WIRE_STRICT,
                                   &message->arena, &decoded, &message->error);
    message->message = (const Orrery__V1__ClientMessage *)decoded;
    if (is_held_to_a_room && message->arena.exhausted)
        wire_fail(&message->error, WIRE_CODE(LIMIT),
                  "a scene of %zu bytes needs more than the limit of %zu bytes to decode "
                  "(--max-room-bytes)",
                  bytes.size, limit_bytes);
}

void input_handle(connection *self, wire_bytes bytes)
{
    received message;
    input_decode(bytes, &self->hub->limits, &message);
    requests_handle(self, &message);
    wire_arena_release(&message.arena);
}

void input_begin_large(connection *self, uint64_t length)
{
    wire_reader *reader = &self->input.reader;
    if (self->phase == CONNECTION_GREETING)
        connection_dismiss(self, WIRE_CODE(LIMIT),
                           "the first message has %" PRIu64
                           " bytes, over the limit of %zu (--max-handshake-bytes)",
                           length, reader->limit_bytes);
    else
        upload_begin(self, length);
    wire_reader_release(reader);
}

static void read_message(connection *self, wire_bytes *input)
{
    wire_bytes frame;
    const wire_read_result result = wire_reader_next(&self->input.reader, input, &frame);
    self->input.within_message = result == WIRE_READ_NEED_MORE;
    switch (result) {
    case WIRE_READ_FRAME:
        input_handle(self, frame);
        wire_reader_release(&self->input.reader);
        break;
    case WIRE_READ_NEED_MORE:
        break;
    case WIRE_READ_TOO_LARGE:
        input_begin_large(self, self->input.reader.length);
        break;
    case WIRE_READ_BAD_PREFIX:
        connection_dismiss(self, WIRE_CODE(PROTOCOL), "a message's length is not a varint");
        break;
    case WIRE_READ_OUT_OF_MEMORY:
        connection_drop(self);
        break;
    }
}

/// Returns what has to wait.
static wire_bytes consume(connection *self, wire_bytes input)
{
    while (input.size > 0 && self->phase <= CONNECTION_OPEN) {
        if (connection_is_busy(self))
            return input;
        if (self->transport->unframe)
            pieces_receive(self, &input);
        else if (self->input.upload)
            upload_feed(self, &input);
        else
            read_message(self, &input);
    }
    return (wire_bytes){NULL, 0};
}

void connection_on_bytes(connection *self, wire_bytes input)
{
    const wire_bytes rest = consume(self, input);
    if (self->phase == CONNECTION_OPEN)
        connection_reset_silence(self);
    if (rest.size == 0)
        return;
    self->input.held = malloc(rest.size);
    if (!self->input.held) {
        connection_drop(self);
        return;
    }
    memcpy(self->input.held, rest.data, rest.size);
    self->input.held_size = rest.size;
    self->transport->set_reading(self->link, false);
}

void connection_on_input_ended(connection *self)
{
    self->input.ended = true;
    connection_touch(self);
}

static void release_held_bytes(connection *self)
{
    free(self->input.held);
    self->input.held = NULL;
    if (self->phase != CONNECTION_CLOSED)
        self->transport->set_reading(self->link, true);
}

void input_resume(connection *self)
{
    connection_input *input = &self->input;
    if (input->held && !connection_is_busy(self)) {
        const wire_bytes rest = consume(self, (wire_bytes){input->held, input->held_size});
        input->held_size = rest.size;
        if (rest.size > 0)
            memmove(input->held, rest.data, rest.size);
        else
            release_held_bytes(self);
        if (self->phase == CONNECTION_OPEN)
            connection_reset_silence(self);
    }
    if (!input->ended || connection_is_busy(self))
        return;
    if (input->within_message || input->upload)
        connection_dismiss(self, WIRE_CODE(PROTOCOL), "the input ended in the middle of a message");
    else
        connection_end(self, NULL);
}

void input_release(connection *self)
{
    wire_reader_release(&self->input.reader);
    pieces_release(self);
    if (self->input.upload)
        upload_abandon(self);
    if (self->input.held)
        release_held_bytes(self);
}
