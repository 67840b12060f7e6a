// Brings the persistent rooms back when the server starts.
#ifndef ORRERY_RESTORE_H
#define ORRERY_RESTORE_H

#include "net/hub/hub.h"
#include "options.h"

/// All zeros is empty.
typedef struct stored_rooms {
    struct restoration *items;
    size_t count, capacity;
} stored_rooms;

/// Lists the rooms in the hub's store, if it has one, and takes their names in the hub. Release the
/// list either way.
bool stored_rooms_claim(stored_rooms *self, hub *owner, wire_error *error);

/// Restores them on `wanted->threads` threads, and opens them. Their scripts and templates must be
/// loaded by now. One that cannot be restored is logged, and keeps its name and its data.
void stored_rooms_open(stored_rooms *self, hub *owner, const options *wanted);

void stored_rooms_release(stored_rooms *self);

#endif
