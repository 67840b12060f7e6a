// Rooms that come to this node: from one that hands them over, or after their own has died.
#ifndef ORRERY_NET_ARRIVAL_H
#define ORRERY_NET_ARRIVAL_H

#include "net/cluster/errands.h"

/// For a room that the directory has given to this node. It comes from the store or, if it is a
/// standing room that is not there, from its scene; failing both, its name is freed.
void arrival_take_over(hub *owner, const registry_room *claim);

/// Whether a room of that name could be handed over now.
bool arrival_check_move(const hub *owner, const char *name, wire_error *error);

/// For a room that another node has frozen. If it succeeds it takes the arena.
bool arrival_take_errand(hub *owner, const STORED(Errand) * errand, wire_arena *arena,
                         errand_debt *debt, wire_error *error);

/// Goes on with those that had to wait.
void arrivals_retry(hub *owner);

/// Ends every wait.
void arrivals_stop(hub *owner);

#endif
