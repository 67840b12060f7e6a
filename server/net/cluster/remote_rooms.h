// Listing, describing and closing the rooms of a whole cluster.
//
// If one of these succeeds, its `done` is called later. `who` must last until then.
#ifndef ORRERY_NET_REMOTE_ROOMS_H
#define ORRERY_NET_REMOTE_ROOMS_H

#include "net/hub/lobby.h"

/// With a `name`, the list holds just that room, or is refused.
bool remote_list_rooms(hub *owner, const identity *who, const char *name, upstream_listed_fn *done,
                       void *client, wire_error *error);

bool remote_close_room(hub *owner, const identity *who, const char *name, commit_done *done,
                       void *client, wire_error *error);

/// The other end of that, for a client whose right to it has been checked.
bool remote_close_here(hub *owner, const char *name, commit_done *done, void *client,
                       wire_error *error);

/// For a room that the directory has as this node's, though it is not here. Returns true if the
/// entry was left over, and is now gone.
bool remote_mend_entry(hub *owner, const registry_room *entry);

#endif
