// What one connection has sent and been told, and the checks of all that it is told.
#ifndef ORRERY_TESTS_SIMULATION_SESSION_H
#define ORRERY_TESTS_SIMULATION_SESSION_H

#include "simulation/history.h"
#include "simulation/network.h"
#include "support/talker.h"

#define ROLE(name) ORRERY__V1__ROLE__ROLE_##name

/// More than the scenes and the rules use.
#define MAX_GAME_KEYS 8

/// What it has made of the snapshots since its join, besides the talker's view.
typedef struct sight {
    /// Null for everything.
    const Orrery__V1__Interest *interest;
    /// The earliest that the next snapshot may show.
    size_t least_moment;
    bool has_keyframe, is_partial;
    uint64_t joints, events;
    struct {
        uint64_t key, digest;
    } game_state[MAX_GAME_KEYS];
} sight;

typedef struct session {
    wire wire;
    talker talker;
    struct client *client;
    struct session *older;
    /// Sent here and not answered here, in order.
    sent_request **awaited;
    size_t awaited_count;
    /// From the reply to it, until that to a leave or the end of the room.
    sent_request *join;
    sight sight;
    /// The game messages since its join.
    uint64_t *heard;
    size_t heard_count;
} session;

// check_replies.c

/// Returns the request that it answers.
sent_request *check_reply(session *self, const reply *answer);

/// For a connection on which the server has said all that it will.
void check_last_words(session *self);

void check_game_message(session *self, const Orrery__V1__GameMessage *message);

/// Whether it awaits nothing but commands for ticks that a paused room has not reached.
bool session_has_all_replies(const session *self);

// check_views.c

void check_applied(session *self, const Orrery__V1__Applied *applied);

/// Once the talker has applied it.
void check_snapshot(session *self, const Orrery__V1__Snapshot *snapshot);

/// Whether it has seen its room go on since the faults stopped, or sees a paused one as it is.
bool session_is_up_to_date(const session *self);

#endif
