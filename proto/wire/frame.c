// Reads and writes varint length prefixes, and joins frames that arrive in pieces.
#include "wire/frame.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    VARINT_BITS = 7,
    VARINT_MORE = 0x80,
    LONGEST_VARINT_BYTES = 10,
};

enum phase {
    IN_PREFIX,
    IN_BODY,
    DELIVERED,
};

static void advance(wire_bytes *bytes, size_t count)
{
    bytes->data += count;
    bytes->size -= count;
}

// Returns WIRE_READ_FRAME once the prefix is whole and allowed.
static wire_read_result read_prefix(wire_reader *reader, wire_bytes *input)
{
    while (input->size > 0) {
        const uint8_t byte = input->data[0];
        // The last byte of a 64-bit varint has room for one bit.
        if (reader->prefix_bytes == LONGEST_VARINT_BYTES - 1 && byte > 1)
            return WIRE_READ_BAD_PREFIX;
        advance(input, 1);
        reader->length |= (uint64_t)(byte % VARINT_MORE) << (VARINT_BITS * reader->prefix_bytes);
        reader->prefix_bytes++;
        if (byte < VARINT_MORE)
            return reader->length > reader->limit_bytes ? WIRE_READ_TOO_LARGE : WIRE_READ_FRAME;
    }
    return WIRE_READ_NEED_MORE;
}

static bool reserve(wire_reader *reader, size_t needed)
{
    if (needed <= reader->capacity)
        return true;
    const size_t capacity = needed < reader->length / 2 ? 2 * needed : (size_t)reader->length;
    uint8_t *buffer = realloc(reader->buffer, capacity);
    if (!buffer)
        return false;
    reader->buffer = buffer;
    reader->capacity = capacity;
    return true;
}

static wire_read_result read_body(wire_reader *reader, wire_bytes *input, wire_bytes *frame)
{
    const size_t length = (size_t)reader->length;
    if (reader->buffered == 0 && input->size >= length) {
        *frame = (wire_bytes){input->data, length};
        advance(input, length);
        return WIRE_READ_FRAME;
    }
    if (input->size == 0)
        return WIRE_READ_NEED_MORE;

    const size_t missing = length - reader->buffered;
    const size_t taken = input->size < missing ? input->size : missing;
    if (!reserve(reader, reader->buffered + taken))
        return WIRE_READ_OUT_OF_MEMORY;
    memcpy(reader->buffer + reader->buffered, input->data, taken);
    reader->buffered += taken;
    advance(input, taken);
    if (taken < missing)
        return WIRE_READ_NEED_MORE;
    *frame = (wire_bytes){reader->buffer, length};
    return WIRE_READ_FRAME;
}

wire_read_result wire_reader_next(wire_reader *reader, wire_bytes *input, wire_bytes *frame)
{
    if (reader->phase == DELIVERED)
        wire_reader_release(reader);
    if (reader->phase == IN_PREFIX) {
        const wire_read_result result = read_prefix(reader, input);
        if (result != WIRE_READ_FRAME)
            return result;
        reader->phase = IN_BODY;
    }
    const wire_read_result result = read_body(reader, input, frame);
    if (result == WIRE_READ_FRAME)
        reader->phase = DELIVERED;
    return result;
}

void wire_reader_release(wire_reader *reader)
{
    free(reader->buffer);
    reader->buffer = NULL;
    reader->length = reader->buffered = reader->capacity = 0;
    reader->prefix_bytes = 0;
    reader->phase = IN_PREFIX;
}

static size_t write_varint(size_t value, uint8_t *out)
{
    size_t size = 0;
    for (; value >= VARINT_MORE; value >>= VARINT_BITS)
        out[size++] = (uint8_t)(value | VARINT_MORE);
    out[size++] = (uint8_t)value;
    return size;
}

size_t wire_framed_size(const ProtobufCMessage *message)
{
    uint8_t prefix[LONGEST_VARINT_BYTES];
    const size_t size = protobuf_c_message_get_packed_size(message);
    return write_varint(size, prefix) + size;
}

size_t wire_frame_pack(const ProtobufCMessage *message, uint8_t *out)
{
    const size_t prefix_size = write_varint(protobuf_c_message_get_packed_size(message), out);
    return prefix_size + protobuf_c_message_pack(message, out + prefix_size);
}

void wire_frame_pack_to_buffer(const ProtobufCMessage *message, ProtobufCBuffer *out)
{
    uint8_t prefix[LONGEST_VARINT_BYTES];
    out->append(out, write_varint(protobuf_c_message_get_packed_size(message), prefix), prefix);
    protobuf_c_message_pack_to_buffer(message, out);
}
