// Rooms that are no longer this node's, because they have moved or another node has taken them.
#ifndef ORRERY_NET_LOSS_H
#define ORRERY_NET_LOSS_H

#include "net/hub/hosted_room.h"

/// Ends the room and sends its members on. `owner` may be null, and they then look for it.
void loss_take(hosted_room *lost, const registry_node *owner);

/// The same, for a room that has been handed over.
void loss_take_after_move(hosted_room *moved, const registry_node *heir);

/// For the registry's `lost`.
void loss_hear(hub *self, const char *name, const registry_room *now);

/// For a request that is back from such a room: only the room's new node may answer it.
void loss_withhold_answer(const hosted_room *lost, room_request *answered);

#endif
