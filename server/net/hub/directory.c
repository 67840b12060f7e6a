// Keeps rooms in a sorted array: lookups are by bisection, and a listing needs no sorting.
#include "net/hub/directory.h"

#include <stdlib.h>
#include <string.h>

#include "wire/text.h"

bool directory_check_name(const char *name, wire_error *error)
{
    const size_t size = name ? strlen(name) : 0;
    if (size == 0)
        return wire_fail(error, WIRE_CODE(INVALID), "a room needs a name");
    if (size > MAX_ROOM_NAME_BYTES)
        return wire_fail(error, WIRE_CODE(INVALID),
                         "a room's name may have %d bytes at most, and this has %zu",
                         MAX_ROOM_NAME_BYTES, size);
    for (size_t at = 0; at < size;) {
        uint32_t character = 0;
        const size_t length = wire_utf8_next(name + at, size - at, &character);
        if (length == 0 || wire_is_control(character))
            return wire_fail(error, WIRE_CODE(INVALID),
                             "a room's name must be UTF-8 with no control characters, got %s",
                             wire_quote(name).text);
        at += length;
    }
    return true;
}

/// The index of the first entry that does not sort before `name`.
static size_t place_of(const directory *self, const char *name)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(self->entries[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const directory_entry *directory_find_entry(const directory *self, const char *name)
{
    const size_t place = place_of(self, name);
    if (place < self->count && strcmp(self->entries[place].name, name) == 0)
        return &self->entries[place];
    return NULL;
}

hosted_room *directory_find(const directory *self, const char *name)
{
    const directory_entry *found = directory_find_entry(self, name);
    return found ? found->room : NULL;
}

bool directory_add(directory *self, directory_entry entry)
{
    if (self->count == self->capacity) {
        const size_t capacity = 2 * self->capacity + 16;
        directory_entry *entries = realloc(self->entries, capacity * sizeof *entries);
        if (!entries)
            return false;
        self->entries = entries;
        self->capacity = capacity;
    }
    const size_t place = place_of(self, entry.name);
    memmove(&self->entries[place + 1], &self->entries[place], (self->count - place) * sizeof entry);
    self->entries[place] = entry;
    self->count++;
    return true;
}

void directory_remove(directory *self, const char *name)
{
    const size_t place = place_of(self, name);
    self->count--;
    memmove(&self->entries[place], &self->entries[place + 1],
            (self->count - place) * sizeof *self->entries);
}

void directory_release(directory *self)
{
    free(self->entries);
    *self = (directory){0};
}
