// New rooms in a cluster: each is claimed for the node with most time to spare, and made there.
#ifndef ORRERY_NET_PLACING_H
#define ORRERY_NET_PLACING_H

#include "net/cluster/errands.h"

/// As `lobby_create_room`.
bool placing_create_room(hub *owner, const room_order *order, wire_error *error);

/// Makes a room that another node has claimed for this one. If it succeeds it takes the arena.
bool placing_take_errand(hub *owner, const STORED(Errand) * errand, wire_arena *arena,
                         errand_debt *debt, wire_error *error);

#endif
