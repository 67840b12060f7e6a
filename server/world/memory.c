// Counts what a world takes from the C library, and refuses what would pass its cap.
#include "world/memory.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(void *user, size_t size, size_t alignment)
{
    world_memory *memory = user;
    if (!world_has_room_for(memory, size))
        return NULL;
    // malloc(0) may return null, which would read as a refusal.
    void *block = alignment > _Alignof(max_align_t) ? aligned_alloc(alignment, size)
                                                    : malloc(size ? size : 1);
    if (block)
        memory->used_bytes += size;
    return block;
}

static void release(void *user, void *block, size_t size)
{
    world_release(user, block, size);
}

void *world_allocate(world_memory *memory, size_t size, wire_error *error)
{
    void *block = allocate(memory, size, 1);
    if (block)
        memset(block, 0, size);
    else
        world_out_of_memory(memory, error);
    return block;
}

void world_release(world_memory *memory, void *block, size_t size)
{
    if (block)
        memory->used_bytes -= size;
    free(block);
}

orr_allocator world_engine_allocator(world_memory *memory)
{
    return (orr_allocator){allocate, release, memory};
}

bool world_out_of_memory(const world_memory *memory, wire_error *error)
{
    if (wire_memory_is_out())
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    return wire_fail(error, WIRE_CODE(LIMIT),
                     "over the limit of %zu bytes of memory for a room (--max-room-bytes)",
                     memory->limit_bytes);
}
