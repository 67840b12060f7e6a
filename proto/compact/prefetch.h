// Asks for memory before it is needed. A physics step has just pushed it out of the cache.
#ifndef ORRERY_COMPACT_PREFETCH_H
#define ORRERY_COMPACT_PREFETCH_H

#include <stdint.h>

/// For a walk through an array of items of about two cache lines. It is harmless beyond the end.
static inline void compact_prefetch_beyond(const void *item)
{
    enum {
        AHEAD_BYTES = 2048,
        LINE_BYTES = 64
    };
    // NOLINTBEGIN(performance-no-int-to-ptr): a pointer beyond its array would be undefined.
    __builtin_prefetch((const void *)((uintptr_t)item + AHEAD_BYTES));
    __builtin_prefetch((const void *)((uintptr_t)item + AHEAD_BYTES + LINE_BYTES));
    // NOLINTEND(performance-no-int-to-ptr)
}

#endif
