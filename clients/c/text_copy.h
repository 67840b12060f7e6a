// Copies of text that must outlive the message or the call that brought it.
#ifndef ORRERY_CLIENT_TEXT_COPY_H
#define ORRERY_CLIENT_TEXT_COPY_H

#include <stdlib.h>
#include <string.h>

#include "wire/arena.h"

/// Frees `*text` and makes it a copy of `to`, or null. If memory is out, nothing changes.
static inline bool replace_text(char **text, const char *to)
{
    char *copy = to ? strdup(to) : NULL;
    if (to && !copy)
        return false;
    free(*text);
    *text = copy;
    return true;
}

/// Returns null if the arena is full.
static inline const char *arena_text(wire_arena *arena, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = wire_arena_allocate(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

#endif
