// Holds a room's spectators a set time behind it. They are the audience of a mirror, and all that
// they are to be told waits in one queue until it is that old.
//
// Those of these that take a room do nothing if it has no delay.
#ifndef ORRERY_ROOM_DELAY_H
#define ORRERY_ROOM_DELAY_H

#include "room/audience.h"
#include "room/room.h"

/// Once the room has its clock and any recovered seats. Ends the room if memory is out.
void delay_start(room *live, uint64_t now_ns);

/// Its members must have been evicted.
void delay_release(room *live);

/// The audience of those who join in this role.
audience *delay_audience_for(room *live, Orrery__V1__Role role);

// delay.c: taking in

/// A roster event, or a game message for all or for the user that it names.
void delay_post(room *live, const Orrery__V1__ServerMessage *message);

/// After the room's own snapshots: notes its clock or its end, serves newcomers, and charges the
/// world for the memory.
void delay_end_turn(room *live);

// delay_show.c

/// Shows what is old enough. Call it before requests are answered.
void delay_catch_up(room *live);

/// When it next has something to show, or UINT64_MAX.
uint64_t delay_due_ns(const room *live);

/// All zeros without a delay.
delayed_status delay_get_status(const room *live);

/// As `seating_list_roster`, as it was.
bool delay_list_roster(const room *live, wire_arena *arena, Orrery__V1__Joined *joined);

#endif
