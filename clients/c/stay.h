// A client's stay in a room: what it keeps beside the mirror, and what it needs to come back.
#ifndef ORRERY_CLIENT_STAY_H
#define ORRERY_CLIENT_STAY_H

#include "game_state.h"
#include "incidents.h"
#include "outbound.h"
#include "roster.h"
#include "wire/arena.h"

/// All zeros outside a room.
typedef struct room_stay {
    /// The join, and the last `set_interest` that succeeded, if any.
    packed_request join, interest;
    uint64_t join_sequence;
    /// Null for a spectator.
    char *seat;
    /// The mirror's `room` names it, once a rejoin has said.
    char *node;
    /// Whether this connection has brought a snapshot.
    bool streaming;
    /// The room to enter once the mirror has told of its old bodies. It is in the client's arena.
    const Orrery__V1__Joined *next_room;

    /// Holds the text of the mirror's `room`.
    wire_arena room_text;
    /// `orr_client_player`s and `orr_client_entry`s, whose text is from malloc.
    byte_queue roster, game_state;
    size_t roster_bytes, game_state_bytes;
    incident_feed incidents;
    /// That of the newest snapshot, for its event.
    orr_client_playback playback;
} room_stay;

/// What a join was granted. Returns null if the reply describes no room.
const Orrery__V1__Joined *stay_granted(const Orrery__V1__Reply *reply, wire_error *error);

/// Takes over `request->packed`.
bool stay_begin(orr_client *client, pending_request *request, const Orrery__V1__Reply *reply,
                wire_error *error);
void stay_keep_interest(orr_client *client, pending_request *request);

/// Starts the mirror afresh.
bool stay_enter(orr_client *client, const Orrery__V1__Joined *joined, wire_error *error);

/// Keeps the mirror, for a keyframe of the same room from another connection.
bool stay_resume(orr_client *client, const Orrery__V1__Joined *joined, wire_error *error);

/// Queues the join again, as it now stands. Returns false if memory is out.
bool stay_rejoin(orr_client *client);

/// Empties the mirror too.
void stay_end(orr_client *client);

#endif
