// Generational slots: dense indices that are reused, under handles that are not.
#ifndef ORRERY_BASE_SLOTS_H
#define ORRERY_BASE_SLOTS_H

#include "base/archive.h"
#include "base/memory.h"

typedef struct slot_entry {
    uint32_t generation; ///< Odd while the slot is in use.
    uint32_t next_free;
} slot_entry;

/// Slot 0 is never given out, so that 0 can mean "none". All zeros is an empty pool.
typedef struct slot_pool {
    ARRAY(slot_entry) entries;
    uint32_t first_free, free_count;
    uint32_t used;
} slot_pool;

/// One past the highest slot that there is after `more` further takes.
static inline size_t slots_end_after(const slot_pool *pool, size_t more)
{
    const size_t fresh = more > pool->free_count ? more - pool->free_count : 0;
    return (pool->entries.count ? pool->entries.count : 1) + fresh;
}

static inline bool slots_in_use(const slot_pool *pool, uint32_t slot)
{
    return slot < pool->entries.count && (pool->entries.items[slot].generation & 1);
}

static inline uint64_t slots_handle(const slot_pool *pool, uint32_t slot)
{
    return slot ? (uint64_t)pool->entries.items[slot].generation << 32 | slot : 0;
}

/// The slot of a handle, or 0 if the handle is null or stale.
static inline uint32_t slots_find(const slot_pool *pool, uint64_t handle)
{
    const uint32_t slot = (uint32_t)handle;
    return slots_in_use(pool, slot) && slots_handle(pool, slot) == handle ? slot : 0;
}

/// Makes sure that the next `more` takes cannot fail.
bool slots_reserve(slot_pool *pool, memory *from, size_t more);

/// The slot that the next take will give.
uint32_t slots_next(const slot_pool *pool);

uint32_t slots_take(slot_pool *pool);
void slots_give(slot_pool *pool, uint32_t slot);
void slots_archive(slot_pool *pool, memory *from, archive *file);

#endif
