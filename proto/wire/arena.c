// A bump allocator over a list of chunks that double in size.
#include "wire/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    ALIGNMENT = 8,
    // Holds a typical command, and is small enough for malloc's per-thread cache.
    FIRST_CHUNK_BYTES = 960,
    // Bounds what the last chunk can waste.
    LARGEST_STEP_BYTES = 1 << 20,
};

typedef struct wire_arena_chunk {
    struct wire_arena_chunk *next;
    size_t used, capacity;
    _Alignas(ALIGNMENT) unsigned char bytes[];
} chunk;

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool add_chunk(wire_arena *arena, size_t needed)
{
    if (arena->held_bytes > arena->limit_bytes || needed > arena->limit_bytes - arena->held_bytes)
        return wire_note_cap_reached();
    size_t capacity = smaller(arena->held_bytes + FIRST_CHUNK_BYTES, LARGEST_STEP_BYTES);
    capacity = smaller(capacity, arena->limit_bytes - arena->held_bytes);
    if (capacity < needed)
        capacity = needed;

    chunk *added = malloc(sizeof *added + capacity);
    if (!added)
        return false;
    added->next = arena->chunks;
    added->used = 0;
    added->capacity = capacity;
    arena->chunks = added;
    arena->held_bytes += capacity;
    return true;
}

void *wire_arena_allocate(wire_arena *arena, size_t count, size_t item_size)
{
    if (item_size != 0 && count > SIZE_MAX / 2 / item_size) {
        wire_note_cap_reached();
        arena->exhausted = true;
        return NULL;
    }
    const size_t size = (count * item_size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    const bool fits = arena->chunks && size <= arena->chunks->capacity - arena->chunks->used;
    if (!fits && !add_chunk(arena, size)) {
        arena->exhausted = true;
        return NULL;
    }
    void *block = arena->chunks->bytes + arena->chunks->used;
    arena->chunks->used += size;
    return block;
}

void wire_arena_release(wire_arena *arena)
{
    for (chunk *next = arena->chunks; next;) {
        chunk *current = next;
        next = current->next;
        free(current);
    }
    *arena = (wire_arena){.limit_bytes = arena->limit_bytes};
}
