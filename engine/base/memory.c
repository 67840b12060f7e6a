// Counted allocation through the injected allocator, and growing arrays.
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE_BYTES = 64
};

static size_t whole_lines(size_t size)
{
    return (size + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
}

void *memory_take_raw(memory *from, size_t size)
{
    const orr_allocator *allocator = &from->allocator;
    size = whole_lines(size);
    void *block = allocator->allocate ? allocator->allocate(allocator->user, size, CACHE_LINE_BYTES)
                                      : aligned_alloc(CACHE_LINE_BYTES, size);
    if (block) {
        from->held_bytes += size;
    }
    return block;
}

void *memory_take(memory *from, size_t size)
{
    void *block = memory_take_raw(from, size);
    return block ? memset(block, 0, size) : NULL;
}

void memory_give(memory *to, void *block, size_t size)
{
    if (!block) {
        return;
    }
    size = whole_lines(size);
    to->held_bytes -= size;
    if (to->allocator.allocate) {
        to->allocator.release(to->allocator.user, block, size);
    } else {
        free(block);
    }
}

bool memory_grow(memory *from, void *pointer, uint32_t *capacity, size_t item_size, size_t wanted)
{
    // Small arrays grow in small steps: a server holds thousands of small rooms.
    const size_t old_size = *capacity * item_size;
    const size_t ample = (size_t)*capacity + *capacity / (old_size < 65536 ? 4 : 2);
    const size_t count = wanted > ample ? wanted : ample;
    if (count > UINT32_MAX / 2 || count > SIZE_MAX / 2 / item_size) {
        return false;
    }
    char *grown = memory_take_raw(from, count * item_size);
    if (!grown) {
        return false;
    }
    void *old;
    memcpy(&old, pointer, sizeof old);
    if (old) {
        memcpy(grown, old, old_size);
    }
    memset(grown + old_size, 0, count * item_size - old_size);
    memory_give(from, old, old_size);
    memcpy(pointer, &grown, sizeof grown);
    *capacity = (uint32_t)count;
    return true;
}
