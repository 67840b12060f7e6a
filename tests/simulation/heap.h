// The simulation's own memory, and a count of the blocks that the whole program holds.
#ifndef ORRERY_TESTS_SIMULATION_HEAP_H
#define ORRERY_TESTS_SIMULATION_HEAP_H

#include "wire/arena.h"

/// What is in it lasts until `heap_end_run`.
wire_arena *heap_arena(void);

/// Zeros, in that arena.
void *heap_allocate(size_t count, size_t item_size);

/// Returns an array in that arena with the same `count` items, and room for one more.
void *heap_grow(void *items, size_t count, size_t item_size);

#define APPEND(items, count)                                                                       \
    ((items) = heap_grow(items, count, sizeof *(items)), &(items)[(count)++])

void heap_start_run(void);

/// Checks that all which was allocated since the start has been freed.
void heap_end_run(void);

#endif
