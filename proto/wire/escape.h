// How single characters are spelt. Private to the wire library.
#ifndef ORRERY_WIRE_ESCAPE_H
#define ORRERY_WIRE_ESCAPE_H

#include <stddef.h>

typedef struct wire_escaped {
    char text[8];
    /// How many bytes of the source it stands for; at least 1.
    size_t source_size;
} wire_escaped;

/// Spells the character at the front of `size` bytes, which are at least 1, for a JSON string.
wire_escaped wire_escape(const char *text, size_t size);

/// ASCII only: `tolower` depends on the locale.
static inline char wire_lower(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

#endif
