// Stored rooms as they come back: at a server's start, or on another node.
#ifndef ORRERY_NET_REOPENING_H
#define ORRERY_NET_REOPENING_H

#include "net/hub/hosted_room.h"

room_plan reopening_plan(const hub *owner, recovered_room *recovered, bool is_persistent);

/// As `hub_open_planned`, and logs whatever its recovery has lost.
bool reopening_open(hub *owner, const char *name, const room_plan *plan, wire_error *error);

/// Logs it, and keeps the room's name and its data.
void reopening_give_up(hub *owner, const char *name, const wire_error *cause);

#endif
