// Generational slots: dense indices that are reused, under handles that are not.
#include "base/slots.h"

bool slots_reserve(slot_pool *pool, memory *from, size_t more)
{
    return array_reserve(from, &pool->entries, slots_end_after(pool, more));
}

uint32_t slots_next(const slot_pool *pool)
{
    return pool->first_free ? pool->first_free : (uint32_t)slots_end_after(pool, 0);
}

uint32_t slots_take(slot_pool *pool)
{
    const uint32_t slot = slots_next(pool);
    slot_entry *entry = &pool->entries.items[slot];
    if (pool->first_free) {
        pool->first_free = entry->next_free;
        pool->free_count--;
    } else {
        pool->entries.count = slot + 1;
    }
    *entry = (slot_entry){entry->generation + 1, 0};
    pool->used++;
    return slot;
}

void slots_give(slot_pool *pool, uint32_t slot)
{
    slot_entry *entry = &pool->entries.items[slot];
    pool->used--;
    // A slot that has run out of generations is retired, lest an old handle name it again.
    if (++entry->generation != 0) {
        entry->next_free = pool->first_free;
        pool->first_free = slot;
        pool->free_count++;
    }
}

// Returns false if the list is not sound.
static bool count_free_slots(slot_pool *pool)
{
    pool->free_count = 0;
    for (uint32_t slot = pool->first_free; slot; slot = pool->entries.items[slot].next_free) {
        if (slots_in_use(pool, slot) || ++pool->free_count > pool->entries.count) {
            return false;
        }
    }
    return true;
}

void slots_archive(slot_pool *pool, memory *from, archive *file)
{
    uint32_t end = (uint32_t)slots_end_after(pool, 0);
    archive_count(file, &end);
    if (archive_reading(file)) {
        if (!archive_allocated(file, array_reserve(from, &pool->entries, end))) {
            return;
        }
        pool->entries.count = end;
    }
    archive_index(file, &pool->first_free, end);
    for (uint32_t slot = 1; slot < end; slot++) {
        archive_u32(file, &pool->entries.items[slot].generation);
        archive_index(file, &pool->entries.items[slot].next_free, end);
        if (archive_reading(file)) {
            pool->used += slots_in_use(pool, slot);
        }
    }
    if (archive_reading(file)) {
        archive_require(file, count_free_slots(pool));
    }
}
