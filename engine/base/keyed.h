// Lists of work in scratch memory, sorted by key so that their order owes nothing to history.
#ifndef ORRERY_BASE_KEYED_H
#define ORRERY_BASE_KEYED_H

#include "base/scratch.h"

typedef struct keyed {
    uint64_t key;
    uint32_t value;
} keyed;

typedef struct keyed_list {
    keyed *items;
    uint32_t count, capacity;
} keyed_list;

/// If memory runs out, the item is dropped and the arena is marked as exhausted.
void keyed_push(keyed_list *list, scratch *arena, uint64_t key, uint32_t value);

/// Ascending by key. Unlike qsort, it never allocates.
void keyed_sort(keyed *items, uint32_t count);

/// The same in linear time, for lists that may be long. Returns false if scratch memory ran out.
bool keyed_sort_long(keyed *items, uint32_t count, scratch *arena);

#endif
