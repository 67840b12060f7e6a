// Checks a scene's metadata, and keeps it in the form that listings send.
#include "world/metadata.h"

#include <stdlib.h>
#include <string.h>

/// A listing carries the metadata of every room.
#define MAX_KEYS 32
#define MAX_TEXT_BYTES 2048

typedef Orrery__V1__RoomInfo__MetadataEntry entry;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool measure(const Orrery__V1__Scene *scene, size_t *text_bytes, wire_error *error)
{
    if (scene->n_metadata > MAX_KEYS)
        return wire_fail(error, WIRE_CODE(LIMIT), "may have %d keys at most, and has %zu", MAX_KEYS,
                         scene->n_metadata);
    for (size_t i = 0; i < scene->n_metadata; i++) {
        const char *key = or_empty(scene->metadata[i]->key);
        if (!*key)
            return wire_fail(error, WIRE_CODE(INVALID), "a key must not be empty");
        for (size_t j = 0; j < i; j++)
            if (strcmp(key, scene->metadata[j]->key) == 0)
                return wire_fail(error, WIRE_CODE(INVALID), "has the key %s twice",
                                 wire_quote(key).text);
        *text_bytes += strlen(key) + strlen(or_empty(scene->metadata[i]->value));
    }
    return *text_bytes <= MAX_TEXT_BYTES ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "may have %d bytes of keys and values at most, and has %zu", MAX_TEXT_BYTES,
                     *text_bytes);
}

static char *append(char **end, const char *text)
{
    const size_t size = strlen(text) + 1;
    char *copy = memcpy(*end, text, size);
    *end += size;
    return copy;
}

static int compare_keys(const void *a, const void *b)
{
    return strcmp(((const entry *)a)->key, ((const entry *)b)->key);
}

bool world_metadata_load(world_metadata *self, const Orrery__V1__Scene *scene, world_memory *memory,
                         wire_error *error)
{
    const size_t count = scene->n_metadata;
    size_t text_bytes = 0;
    if (count == 0)
        return true;
    if (!measure(scene, &text_bytes, error))
        return wire_error_in_field(error, "metadata");
    const size_t size = count * (sizeof(entry *) + sizeof(entry) + 2) + text_bytes;
    entry **list = world_allocate(memory, size, error);
    if (!list)
        return false;

    entry *entries = (entry *)(list + count);
    char *end = (char *)(entries + count);
    for (size_t i = 0; i < count; i++) {
        entries[i] = (entry)ORRERY__V1__ROOM_INFO__METADATA_ENTRY__INIT;
        entries[i].key = append(&end, scene->metadata[i]->key);
        entries[i].value = append(&end, or_empty(scene->metadata[i]->value));
        list[i] = &entries[i];
    }
    qsort(entries, count, sizeof *entries, compare_keys);
    *self = (world_metadata){list, count, size};
    return true;
}

void world_metadata_release(world_metadata *self, world_memory *memory)
{
    world_release(memory, self->entries, self->block_size);
    *self = (world_metadata){0};
}
