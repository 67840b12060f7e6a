// The memory cap that a world and its engine system share.
#ifndef ORRERY_WORLD_MEMORY_H
#define ORRERY_WORLD_MEMORY_H

#include <orrery/base.h>

#include "wire/arena.h"
#include "wire/error.h"

typedef struct world_memory {
    size_t limit_bytes, used_bytes;
} world_memory;

static inline size_t world_free_bytes(const world_memory *memory)
{
    return memory->used_bytes < memory->limit_bytes ? memory->limit_bytes - memory->used_bytes : 0;
}

static inline bool world_has_room_for(const world_memory *memory, size_t size)
{
    return size <= world_free_bytes(memory) || wire_note_cap_reached();
}

/// Returns zeroed memory, or null with a LIMIT error.
void *world_allocate(world_memory *memory, size_t size, wire_error *error);

/// Accepts null.
void world_release(world_memory *memory, void *block, size_t size);

/// An allocator for the engine. It points at `memory`.
orr_allocator world_engine_allocator(world_memory *memory);

/// Sets the error for a refused allocation, which names the cap if that refused it, and returns
/// false.
bool world_out_of_memory(const world_memory *memory, wire_error *error);

#endif
