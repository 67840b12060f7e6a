// The rig under scarcity.h: the server's allocations may fail, and its clients' never do.
//
// Beside the room of a test runs another, with one member. It needs no memory, so it must go on.
#ifndef ORRERY_TESTS_SERVER_LEAN_SERVER_H
#define ORRERY_TESTS_SERVER_LEAN_SERVER_H

#include "rig.h"
#include "store/store.h"
#include "support/scarcity.h"

/// A scene's fields for a game under the script that the server has. The script counts contacts in
/// `public.hits`, and repeats each game message to all.
#define LEAN_GAME                                                                                  \
    "'tick_rate': 20, 'rules': 'game.lua', 'players': {}, 'bodies': [" GROUND                      \
    ", {'name': 'ball', "                                                                          \
    "'position': [0, 0.6, 0], 'shared': true, 'contact_events': true, " BALL "}]"
#define LEAN_HULL "'shapes': [{'hull': {'points': [0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1]}}]"

typedef struct lean_server {
    rig *rig;
    /// Whether the calls below expose the server to failures.
    bool is_exposed;
    /// Over all clients.
    uint64_t events, game_messages;
} lean_server;

extern lean_server lean;

/// `used` may be null. It starts unexposed.
void lean_start(store *used);

/// Once memory is back: checks that every request has its answer, unless its client was dismissed,
/// and that the other room runs. Returns whether no client was refused anything or sent away.
bool lean_check(void);

void lean_stop(void);

void lean_run_for(uint64_t duration_ns);

talker *lean_client(const char *user);

/// Returns its sequence. Does nothing, and returns 0, for a client that has been dismissed.
WIRE_PRINTF(2) uint64_t lean_tell(talker *client, const char *format, ...);

/// Null if there is none yet.
const reply *lean_reply(const talker *client, uint64_t sequence);

static inline bool is_success(const reply *answer)
{
    return answer && answer->result_case != ORRERY__V1__REPLY__RESULT_ERROR;
}

/// Unexposed. Returns a new admin who has its keyframe, or null if there is no such room.
talker *lean_inspect(const char *room);

/// Checks that a member sees what the inspector of a paused room does, unless it was sent away.
void lean_expect_same_view(talker *member, const talker *inspector);

#endif
