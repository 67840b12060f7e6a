// Moves one room to another node, or else leaves it running here as if nothing had happened.
#ifndef ORRERY_NET_DEPARTURE_H
#define ORRERY_NET_DEPARTURE_H

#include "net/hub/hosted_room.h"

/// The room has a `departure` until this is over. A failure is noted on the room and in the drain.
void departure_start(hosted_room *leaving);

/// For MAIL_FROZEN.
void departure_on_frozen(hosted_room *leaving);

/// For any room that has ended.
void departure_forget_room(hosted_room *ended);

/// Whether the directory's entry, which may be null, shows that the heir of this very move has it.
bool departure_has_reached(const hosted_room *leaving, const registry_room *now);

#endif
