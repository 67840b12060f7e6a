// Messages on a byte stream: each follows its length as a varint.
#ifndef ORRERY_WIRE_FRAME_H
#define ORRERY_WIRE_FRAME_H

#include <stddef.h>
#include <stdint.h>

#include <protobuf-c/protobuf-c.h>

typedef struct wire_bytes {
    const uint8_t *data;
    size_t size;
} wire_bytes;

/// Start with `wire_reader reader = {.limit_bytes = N}`. It holds memory only while a frame is
/// split across reads, and then in proportion to what has arrived, not to what was declared.
typedef struct wire_reader {
    /// The largest frame, less its prefix. Change it at any time; it applies from the next prefix.
    size_t limit_bytes;
    /// The current frame's declared length. Read it after WIRE_READ_TOO_LARGE.
    uint64_t length;
    // The rest is private.
    uint8_t *buffer;
    size_t buffered, capacity;
    uint8_t prefix_bytes, phase;
} wire_reader;

typedef enum wire_read_result {
    WIRE_READ_FRAME,     ///< `*frame` is one whole message.
    WIRE_READ_NEED_MORE, ///< The input is used up.
    // After these the stream cannot be read further.
    WIRE_READ_TOO_LARGE,  ///< The declared length is over the limit. None of it was buffered.
    WIRE_READ_BAD_PREFIX, ///< The length is no varint.
    WIRE_READ_OUT_OF_MEMORY,
} wire_read_result;

/// Takes the next frame from the front of `*input`, and advances `*input`. Call it until it returns
/// something other than WIRE_READ_FRAME. The frame points into the input where it can, and is valid
/// until the next call.
wire_read_result wire_reader_next(wire_reader *reader, wire_bytes *input, wire_bytes *frame);

/// Drops any partial frame. The reader keeps its limit and can start on a new stream.
void wire_reader_release(wire_reader *reader);

/// The size of `message` with its prefix.
size_t wire_framed_size(const ProtobufCMessage *message);

/// Writes `message` with its prefix to `out`, which holds `wire_framed_size`, and returns that
/// size.
size_t wire_frame_pack(const ProtobufCMessage *message, uint8_t *out);

/// The same, piece by piece.
void wire_frame_pack_to_buffer(const ProtobufCMessage *message, ProtobufCBuffer *out);

#endif
