// One client's part of a room: which bodies it holds, and which of their states go next.
#ifndef ORRERY_ROOM_INTEREST_H
#define ORRERY_ROOM_INTEREST_H

#include "world/world.h"

typedef struct interest interest;

// Below, `wanted` may be null, and `player` is the user of a client with the player role, or null.

/// Whether the client can be sent less than everything, and so needs a stream of its own.
bool interest_is_needed(const world *room, const Orrery__V1__Interest *wanted, const char *player);

/// The error's path starts within the message.
bool interest_check(const world *room, const Orrery__V1__Interest *wanted, const char *player,
                    wire_error *error);

/// Takes a checked message, and copies what it needs. Returns null if memory is out. Destroy it
/// before the world.
interest *interest_create(world *room, const Orrery__V1__Interest *wanted, const char *player);

/// Accepts null.
void interest_destroy(interest *self);

/// Takes a checked message, for the next snapshot. Returns false if memory is out.
bool interest_set(interest *self, const Orrery__V1__Interest *wanted);

/// Where a followed body was last seen. All zeros if none was.
typedef struct interest_trail {
    /// A hash of the name or the id by which it was followed.
    uint64_t followed;
    orr_vec3 point;
} interest_trail;

interest_trail interest_get_trail(const interest *self);

/// If it follows the same body, its centre is there until that is found.
void interest_resume_trail(interest *self, interest_trail trail);

/// The bodies that the client holds.
size_t interest_body_count(const interest *self);

/// Where a stream stands.
typedef struct interest_request {
    /// That of its last snapshot, or WORLD_FROM_NOTHING for a keyframe. If that snapshot was not
    /// from this interest, the client is taken to hold the whole room as it then was.
    uint64_t revision;
    bool paused, velocities, wants_events;
    /// All of the room's since that snapshot.
    const world_event *events;
    size_t event_count;
} interest_request;

/// Stands in for `world_changes_since`, and fills in `events` and `touching` too. There may be
/// changes even if the revision is the same. Every added body that is still there is among the
/// `bodies`; one that is awake may not be, and one may be added again after its removal. The
/// result must be sent. Returns false if memory is out.
bool interest_changes(interest *self, const interest_request *request, wire_arena *arena,
                      world_changes *changes);

/// Call it with the snapshot once its states are encoded, so that they count against the budget.
void interest_note_sent(interest *self, const Orrery__V1__Snapshot *snapshot);

/// For a keyframe that does not follow from what the client has been told.
void interest_forget_touches(interest *self);

#endif
