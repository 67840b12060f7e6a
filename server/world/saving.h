// What saving and restoring share with the other parts of a world.
#ifndef ORRERY_WORLD_SAVING_H
#define ORRERY_WORLD_SAVING_H

#include "orrery/storage/v1/world.pb-c.h"
#include "world/checkpoint.h"
#include "world/world_private.h"

static inline wire_bytes saved_bytes(ProtobufCBinaryData field)
{
    return (wire_bytes){field.data, field.len};
}

static inline ProtobufCBinaryData saved_field(wire_bytes bytes)
{
    return (ProtobufCBinaryData){bytes.size, (uint8_t *)bytes.data};
}

// system_copy.c

/// A world's engine system, saved without its geometry. All zeros is empty.
typedef struct system_copy {
    uint8_t *data;
    size_t size;
    /// All that the world's bodies and timeline use, in order of digest. They are not held.
    stored_geometry **geometries;
    size_t geometry_count;
} system_copy;

/// Release `*copy` whether or not this succeeds.
bool world_copy_system(world *self, system_copy *copy, wire_error *error);
void system_copy_release(system_copy *self);

/// From 1; 0 for null.
uint32_t system_copy_place_of(const system_copy *self, const stored_geometry *geometry);

/// Makes a system, in the world's memory, from what a copy held.
bool world_restore_system(world *self, wire_bytes saved, stored_geometry *const *geometries,
                          size_t count, orr_system **system, wire_error *error);

// restore_things.c. Errors' paths start within the state. `geometries` are the checkpoint's.

/// Returns the message, in `arena`, or null unless it is sound and has only known fields.
void *saved_unpack(const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes,
                   wire_arena *arena, wire_error *error);

/// Fills the registries, and checks that they agree with the engine.
bool world_restore_things(world *self, const Orrery__Storage__V1__WorldState *state,
                          const geometry_set *geometries, wire_error *error);

bool world_restore_timeline(world *self, const Orrery__Storage__V1__WorldState *state,
                            const geometry_set *geometries, wire_error *error);

#endif
