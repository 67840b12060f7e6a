// Memory that lasts for one stage of a step and is then dropped all at once.
#ifndef ORRERY_BASE_SCRATCH_H
#define ORRERY_BASE_SCRATCH_H

#include "base/memory.h"

typedef struct scratch {
    memory *source;
    struct scratch_block *block;
    /// Set by a take that failed, until the next reset: check it once after several takes.
    bool exhausted;
} scratch;

/// Returns memory that is not zeroed and starts on a cache line, or null.
void *scratch_take_bytes(scratch *arena, size_t size);

#define scratch_take(arena, type, count)                                                           \
    ((type *)scratch_take_bytes((arena), (size_t)(count) * sizeof(type)))

void *scratch_take_zeroed_bytes(scratch *arena, size_t size);

#define scratch_take_zeroed(arena, type, count)                                                    \
    ((type *)scratch_take_zeroed_bytes((arena), (size_t)(count) * sizeof(type)))

/// Moves the `count` items that `*pointer` holds to a block for `wanted` or more. Returns false,
/// leaving them as they were, if there is no memory.
bool scratch_grow(scratch *arena, void *pointer, uint32_t count, uint32_t *capacity,
                  size_t item_size, size_t wanted);

/// Drops everything taken. The memory stays, so a stage that needs no more allocates nothing.
void scratch_reset(scratch *arena);

void scratch_release(scratch *arena);

#endif
