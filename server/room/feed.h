// What makes a room a relay's: its world is a mirror, and another server's messages stand in for
// steps. Those that take a `room` are for the room's own files.
#ifndef ORRERY_ROOM_FEED_H
#define ORRERY_ROOM_FEED_H

#include "room/room.h"

typedef struct room_feed room_feed;

/// A request whose action is ROOM_FEED. Its sender takes it back, and has no use for the answer.
typedef struct feed_item {
    room_request request;
    /// A `ServerMessage` of the origin's: a snapshot, a roster event or a game message. An empty
    /// one ends the room, with the request's `error` as the reason.
    wire_bytes packed;
} feed_item;

/// Returns the world for the room that a compact join's result describes, or null.
world *feed_create_mirror(const Orrery__V1__Joined *origin, const world_settings *settings,
                          wire_error *error);

/// Returns false if memory is out.
bool feed_start(room *self, const Orrery__V1__RoomInfo *origin, uint64_t now_ns);

/// Accepts a room that has no feed.
void feed_release(room *self);

/// In place of all of a live room's turn between taking the inbox and giving out the outbox.
void feed_take_turn(room *self);

uint64_t feed_end_turn(const room *self, uint64_t now_ns);

/// Ends the room if it fails.
void feed_take(room *self, const feed_item *item);

/// As `seating_list_roster`.
bool feed_list_roster(const room *self, wire_arena *arena, Orrery__V1__Joined *joined);

/// Puts right what differs from a live room's.
void feed_mend_status(const room *self, room_status *status);

#endif
