// The roster as a mirror's spectators have been told it, for those who join later.
#ifndef ORRERY_ROOM_SHOWN_ROSTER_H
#define ORRERY_ROOM_SHOWN_ROSTER_H

#include <sys/queue.h>

#include "orrery/v1/protocol.pb-c.h"
#include "wire/arena.h"

typedef struct shown_roster {
    TAILQ_HEAD(, shown_player) players;
    uint32_t count;
    size_t bytes;
} shown_roster;

void shown_roster_init(shown_roster *self);
void shown_roster_release(shown_roster *self);

/// Returns false if memory is out.
bool shown_roster_follow(shown_roster *self, const Orrery__V1__RosterEvent *event);

/// As `seating_list_roster`.
bool shown_roster_list(const shown_roster *self, wire_arena *arena, Orrery__V1__Joined *joined);

#endif
