// Memory for messages: handed out piece by piece up to a cap, and given back all at once.
#ifndef ORRERY_WIRE_ARENA_H
#define ORRERY_WIRE_ARENA_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/// Start with `wire_arena arena = {.limit_bytes = N}`, which holds no memory. Copying the struct
/// moves the arena, to another thread if need be: what it has handed out stays where it is.
typedef struct wire_arena {
    size_t limit_bytes;
    size_t held_bytes;
    /// Whether a request has been refused since the last release.
    bool exhausted;
    struct wire_arena_chunk *chunks;
} wire_arena;

/// Returns uninitialised room for `count` items, aligned to 8 bytes, or null if it would pass the
/// cap or memory is out. A count of 0 is no failure.
void *wire_arena_allocate(wire_arena *arena, size_t count, size_t item_size);

/// Frees everything. The arena keeps its cap and can be used again.
void wire_arena_release(wire_arena *arena);

/// Just after memory was refused on this thread: whether `malloc` had none, as opposed to a cap
/// being reached. That is an accident of the moment, and says nothing about what was asked.
static inline bool wire_memory_is_out(void)
{
    return errno == ENOMEM;
}

/// Whatever enforces a cap calls this as it refuses. Returns false.
static inline bool wire_note_cap_reached(void)
{
    errno = ENOBUFS;
    return false;
}

#endif
