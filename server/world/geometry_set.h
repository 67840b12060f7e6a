// The stored geometries of a list of shapes. What a world keeps of a message leaves them out, and
// has one of these beside it.
#ifndef ORRERY_WORLD_GEOMETRY_SET_H
#define ORRERY_WORLD_GEOMETRY_SET_H

#include "wire/arena.h"
#include "world/geometry_store.h"
#include "world/memory.h"

/// Null stands for a set that holds nothing. Each use counts in full towards the world's memory.
typedef struct geometry_set {
    size_t count, triangles;
    /// Null for a shape of another kind.
    stored_geometry *of_shape[];
} geometry_set;

static inline stored_geometry *geometry_set_at(const geometry_set *self, size_t shape)
{
    return self && shape < self->count ? self->of_shape[shape] : NULL;
}

static inline size_t geometry_set_triangles(const geometry_set *self)
{
    return self ? self->triangles : 0;
}

/// Gives one of `count` shapes this geometry, or none, and holds it. It makes the set if need be.
bool geometry_set_put(geometry_set **self, size_t count, size_t shape, stored_geometry *geometry,
                      world_memory *memory, wire_error *error);

/// Release `*copy` whether or not this succeeds.
bool geometry_set_copy(const geometry_set *self, geometry_set **copy, world_memory *memory,
                       wire_error *error);

void geometry_set_release(geometry_set *self, world_memory *memory);

/// Returns a copy of the message, in `arena`, whose shapes lack what a store would keep; or null.
void *geometry_set_strip(const ProtobufCMessage *message, wire_arena *arena, wire_error *error);

#endif
