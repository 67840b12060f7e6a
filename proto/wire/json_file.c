// Reads a whole file for the JSON mapping, without asking its size, which a pipe does not have.
#include "wire/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_READ_BYTES = 16384,
};

typedef struct contents {
    char *bytes;
    size_t size;
} contents;

static bool cannot_read(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(INVALID), "cannot be read: %s", strerror(errno));
}

static bool read_all(FILE *file, size_t limit_bytes, contents *out, wire_error *error)
{
    for (size_t capacity = FIRST_READ_BYTES;; capacity *= 2) {
        // One byte past the limit is enough to know.
        if (capacity > limit_bytes)
            capacity = limit_bytes + 1;
        char *grown = realloc(out->bytes, capacity);
        if (!grown)
            return cannot_read(error);
        out->bytes = grown;
        out->size += fread(out->bytes + out->size, 1, capacity - out->size, file);
        if (out->size > limit_bytes)
            return wire_fail(error, WIRE_CODE(LIMIT), "is larger than the limit of %zu bytes",
                             limit_bytes);
        if (out->size < capacity)
            return !ferror(file) || cannot_read(error);
    }
}

ProtobufCMessage *wire_json_read_file(const ProtobufCMessageDescriptor *descriptor,
                                      const char *path, wire_arena *arena, wire_error *error)
{
    contents text = {NULL, 0};
    FILE *file = fopen(path, "rb");
    const bool read = file ? read_all(file, arena->limit_bytes, &text, error) : cannot_read(error);
    if (file)
        fclose(file);

    ProtobufCMessage *message = NULL;
    if (read)
        message = wire_json_read(descriptor, path, text.bytes, text.size, arena, error);
    else
        wire_error_in_source(error, path);
    free(text.bytes);
    return message;
}
