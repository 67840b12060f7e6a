// Stored rooms that are not running: those that have failed, or could not be restored.
//
// Each keeps its name, so that nothing overwrites its data, until an admin closes it.
#ifndef ORRERY_NET_STRANDED_H
#define ORRERY_NET_STRANDED_H

#include "net/storage/storage.h"

bool stranded_has(const hub *self, const char *name);

/// For one that is there: sets the error that a request for it gets, and returns false.
bool stranded_refuse(const hub *self, const char *name, Orrery__V1__ErrorCode code,
                     wire_error *error);

/// If the name is there, it gets the new cause. Returns false, changing nothing, if memory is out.
bool stranded_add(hub *self, const char *name, const char *cause);

/// Frees the name, if it is there, and leaves the store alone.
void stranded_remove(hub *self, const char *name);

/// Removes the room from the store, and then frees its name. As `storage_submit`.
bool stranded_close(hub *self, const char *name, commit_done *done, void *user, wire_error *error);

void stranded_release(hub *self);

#endif
