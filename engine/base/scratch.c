// Memory that lasts for one stage of a step and is then dropped all at once.
#include "base/scratch.h"

#include <string.h>

enum {
    LINE_BYTES = 64,
    FIRST_BLOCK_BYTES = 65536,
};

// The header takes the block's first cache line.
typedef struct scratch_block {
    struct scratch_block *older;
    size_t size, used;
} scratch_block;

static bool add_block(scratch *arena, size_t size)
{
    scratch_block *block = memory_take_raw(arena->source, size);
    if (block) {
        *block = (scratch_block){arena->block, size, LINE_BYTES};
        arena->block = block;
    }
    return block != NULL;
}

void *scratch_take_bytes(scratch *arena, size_t size)
{
    size = (size + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    if (!arena->block || arena->block->size - arena->block->used < size) {
        const size_t room = arena->block ? arena->block->size / 2 : FIRST_BLOCK_BYTES;
        if (!add_block(arena, LINE_BYTES + size + room)) {
            arena->exhausted = true;
            return NULL;
        }
    }
    void *taken = (char *)arena->block + arena->block->used;
    arena->block->used += size;
    return taken;
}

void *scratch_take_zeroed_bytes(scratch *arena, size_t size)
{
    void *taken = scratch_take_bytes(arena, size);
    return taken ? memset(taken, 0, size) : NULL;
}

bool scratch_grow(scratch *arena, void *pointer, uint32_t count, uint32_t *capacity,
                  size_t item_size, size_t wanted)
{
    const size_t doubled = 2 * (size_t)*capacity + 64;
    const size_t room = wanted > doubled ? wanted : doubled;
    arena->exhausted |= room > UINT32_MAX;
    void *grown = arena->exhausted ? NULL : scratch_take_bytes(arena, room * item_size);
    if (!grown) {
        return false;
    }
    void *old = NULL;
    memcpy(&old, pointer, sizeof old);
    if (count) {
        memcpy(grown, old, count * item_size);
    }
    memcpy(pointer, &grown, sizeof grown);
    *capacity = (uint32_t)room;
    return true;
}

void scratch_reset(scratch *arena)
{
    arena->exhausted = false;
    if (arena->block && arena->block->older) {
        size_t total = 0;
        for (const scratch_block *block = arena->block; block; block = block->older) {
            total += block->size;
        }
        scratch_release(arena);
        // If this fails, the next take tries again and reports it.
        (void)add_block(arena, total);
    }
    if (arena->block) {
        arena->block->used = LINE_BYTES;
    }
}

void scratch_release(scratch *arena)
{
    while (arena->block) {
        scratch_block *block = arena->block;
        arena->block = block->older;
        memory_give(arena->source, block, block->size);
    }
}
