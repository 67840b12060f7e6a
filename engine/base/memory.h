// Counted allocation through the injected allocator, and growing arrays.
#ifndef ORRERY_BASE_MEMORY_H
#define ORRERY_BASE_MEMORY_H

#include <orrery/base.h>

typedef struct memory {
    orr_allocator allocator;
    size_t held_bytes;
} memory;

/// Returns zeroed memory that starts on a cache line, or null.
void *memory_take(memory *from, size_t size);

/// The same, not zeroed, so that pages which are never used cost nothing.
void *memory_take_raw(memory *from, size_t size);

/// Accepts null. `size` is the one that the block was taken at.
void memory_give(memory *to, void *block, size_t size);

/// Grows the block that `*pointer` holds to `wanted` items or more, zeroing the new ones.
bool memory_grow(memory *from, void *pointer, uint32_t *capacity, size_t item_size, size_t wanted);

#ifdef __GNUC__
#define PREFETCH(address) __builtin_prefetch((address), 0, 2)
#else
#define PREFETCH(address) ((void)(address))
#endif

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/// False if there is no memory for `wanted` items; the array is then as it was.
#define array_reserve(from, array, wanted)                                                         \
    ((size_t)(wanted) <= (array)->capacity ||                                                      \
     memory_grow((from), &(array)->items, &(array)->capacity, sizeof *(array)->items, (wanted)))

#define array_release(to, array)                                                                   \
    memory_give((to), (array)->items, (array)->capacity * sizeof *(array)->items)

typedef ARRAY(uint32_t) index_array;

#endif
