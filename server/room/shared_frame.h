// A message that is encoded once and written to any number of clients.
#ifndef ORRERY_ROOM_SHARED_FRAME_H
#define ORRERY_ROOM_SHARED_FRAME_H

#include "world/geometry_store.h"

/// One thread holds all the references at a time: a room keeps none to a frame that it has sent.
typedef struct shared_frame {
    size_t references;
    /// Of all its bytes, which start with the length prefix.
    size_t size;
    bool is_snapshot;
    /// Its bytes are these, in order. Each one at an odd place is a stored geometry's own.
    size_t piece_count;
    wire_bytes pieces[];
} shared_frame;

/// Returns a frame with one reference, or null if memory is out. `geometries` are those in the
/// message, as `world_changes` lists them. It holds the large ones instead of copying them.
shared_frame *shared_frame_encode(const Orrery__V1__ServerMessage *message,
                                  stored_geometry *const *geometries, size_t geometry_count);

shared_frame *shared_frame_retain(shared_frame *self);

/// Accepts null.
void shared_frame_release(shared_frame *self);

#endif
