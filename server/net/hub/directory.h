// The server's rooms, in order of name.
#ifndef ORRERY_NET_DIRECTORY_H
#define ORRERY_NET_DIRECTORY_H

#include "wire/error.h"

#define MAX_ROOM_NAME_BYTES 128

typedef struct hosted_room hosted_room;

typedef struct directory_entry {
    /// Owned by the room.
    char *name;
    hosted_room *room;
} directory_entry;

/// All zeros is empty.
typedef struct directory {
    directory_entry *entries;
    size_t count, capacity;
} directory;

/// A name is any UTF-8 text of a bounded length that has no control characters.
bool directory_check_name(const char *name, wire_error *error);

/// These two return null if no room has that name.
const directory_entry *directory_find_entry(const directory *self, const char *name);
hosted_room *directory_find(const directory *self, const char *name);

/// The name must be new. Returns false if memory is out.
bool directory_add(directory *self, directory_entry entry);

/// The name must be there.
void directory_remove(directory *self, const char *name);

void directory_release(directory *self);

#endif
