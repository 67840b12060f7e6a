// Encodes and counts references to shared frames. One block holds a frame, its pieces, the
// geometries that it holds and its own bytes.
#include "room/shared_frame.h"

#include <stdlib.h>
#include <string.h>

/// A smaller geometry costs less to copy than to write as a piece of its own.
#define SMALLEST_PIECE_BYTES 1024

// Takes what protobuf-c packs, and leaves out the geometries, which it knows by their addresses.
typedef struct splicer {
    ProtobufCBuffer base;
    stored_geometry *const *geometries;
    size_t geometries_left;
    /// Null while it only measures.
    shared_frame *frame;
    size_t held_count, own_size;
} splicer;

static stored_geometry **held_by(shared_frame *self)
{
    return (stored_geometry **)(self->pieces + self->piece_count);
}

static uint8_t *own_bytes(shared_frame *self)
{
    return (uint8_t *)(held_by(self) + self->piece_count / 2);
}

static shared_frame *allocate(size_t held_count, size_t own_size)
{
    const size_t piece_count = 2 * held_count + 1;
    shared_frame *self = malloc(sizeof *self + piece_count * sizeof(wire_bytes) +
                                held_count * sizeof(stored_geometry *) + own_size);
    if (!self)
        return NULL;
    *self = (shared_frame){.references = 1, .size = own_size, .piece_count = piece_count};
    self->pieces[0] = (wire_bytes){own_bytes(self), 0};
    return self;
}

static void append(ProtobufCBuffer *buffer, size_t size, const uint8_t *data)
{
    splicer *self = (splicer *)buffer;
    stored_geometry *geometry = NULL;
    if (self->geometries_left > 0 && data == (*self->geometries)->encoded.data) {
        geometry = *self->geometries++;
        self->geometries_left--;
    }
    shared_frame *frame = self->frame;
    wire_bytes *piece = frame ? &frame->pieces[2 * self->held_count] : NULL;
    if (geometry && size >= SMALLEST_PIECE_BYTES) {
        if (frame) {
            held_by(frame)[self->held_count] = stored_geometry_hold(geometry);
            piece[1] = geometry->encoded;
            piece[2] = (wire_bytes){own_bytes(frame) + self->own_size, 0};
            frame->size += size;
        }
        self->held_count++;
        return;
    }
    if (frame && size > 0) {
        memcpy(own_bytes(frame) + self->own_size, data, size);
        piece->size += size;
    }
    self->own_size += size;
}

static shared_frame *splice(const ProtobufCMessage *message, stored_geometry *const *geometries,
                            size_t count)
{
    splicer measuring = {{append}, geometries, count, NULL, 0, 0};
    splicer writing = measuring;
    wire_frame_pack_to_buffer(message, &measuring.base);
    writing.frame = allocate(measuring.held_count, measuring.own_size);
    if (writing.frame)
        wire_frame_pack_to_buffer(message, &writing.base);
    return writing.frame;
}

static shared_frame *pack(const ProtobufCMessage *message)
{
    shared_frame *self = allocate(0, wire_framed_size(message));
    if (self)
        self->pieces[0].size = wire_frame_pack(message, own_bytes(self));
    return self;
}

shared_frame *shared_frame_encode(const Orrery__V1__ServerMessage *message,
                                  stored_geometry *const *geometries, size_t geometry_count)
{
    shared_frame *self =
        geometry_count ? splice(&message->base, geometries, geometry_count) : pack(&message->base);
    if (self)
        self->is_snapshot = message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT;
    return self;
}

shared_frame *shared_frame_retain(shared_frame *self)
{
    self->references++;
    return self;
}

void shared_frame_release(shared_frame *self)
{
    if (!self || --self->references > 0)
        return;
    for (size_t i = 0; i < self->piece_count / 2; i++)
        stored_geometry_drop(held_by(self)[i]);
    free(self);
}
