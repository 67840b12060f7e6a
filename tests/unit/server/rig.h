// The whole server on one thread, with a fake clock and a fake network.
//
// The hub, its connections, its rooms and the schedule are the real ones, and there is one worker.
// Time passes only when a test runs the rig, or waits for something through a talker.
#ifndef ORRERY_TESTS_SERVER_RIG_H
#define ORRERY_TESTS_SERVER_RIG_H

#include <stdio.h>

#include "net/hub/hub.h"
#include "room/tick_clock.h"
#include "support/talker.h"
#include "support/test.h"

#define RIG_MAX_CLIENTS 256
#define RIG_MAX_CHORES 64

/// A test that gets an empty `rig *` as its state. It ends by proving that the server stops.
#define rig_test(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)

// Pieces of scenes.
#define GROUND "{'name': 'ground', 'motion': 'static', 'shapes': [{'plane': {}}]}"
#define BALL "'shapes': [{'sphere': {'radius': 0.5}}]"
#define CUBE "'shapes': [{'box': {'half_extents': [0.5, 0.5, 0.5]}}]"
/// Body 1 is the ground, and body 2 a 2 kg ball on it that soon sleeps.
#define RESTING_BALL                                                                               \
    "'bodies': [" GROUND ", {'name': 'ball', 'position': [0, 0.5, 0], 'mass': 2, " BALL "}]"
/// Body 1 is a ball that drifts along x at 1 m/s, and so keeps its room awake.
#define DRIFTING_BALL                                                                              \
    "'gravity': [0, 0, 0], 'bodies': [{'name': 'ball', 'velocity': [1, 0, 0], " BALL "}]"

typedef struct rig rig;

/// The far end of a fake link.
typedef struct rig_link {
    talker talker;
    rig *rig;
    /// Null once the server has closed the link.
    connection *connection;
    /// How many more bytes it will take. Use `rig_let_read` to raise it.
    size_t window_bytes;
    /// If it is set, it gets the bytes instead of the talker.
    void (*divert)(talker *client, wire_bytes bytes);
    bool reading, output_ended;
    /// What the client has sent and the server has not read.
    uint8_t *unread;
    size_t unread_size;
    /// The frame that the server is in the middle of.
    shared_frame *partial;
    size_t partial_offset;
    /// Calls that would each be a system call, and the last frame that one was given.
    uint64_t writes;
    shared_frame *last_frame;
} rig_link;

struct rig {
    /// Change these before the first room or client.
    server_limits limits;
    /// Each time that the rig waits, it wakes up to this much too late.
    uint64_t max_lateness_ns;
    /// While set, chores are queued and do not run.
    bool chores_held;
    /// Each turn of this job takes `slow_turn_ns`, with `during_slow_turn` called in the middle.
    job *slow_job;
    uint64_t slow_turn_ns;
    void (*during_slow_turn)(rig *self);

    uint64_t now_ns, turns;
    job *newest_job;
    hub *hub;
    rig_link links[RIG_MAX_CLIENTS];
    size_t link_count;

    schedule schedule;
    orr_workspace *workspace;
    chore *chores[RIG_MAX_CHORES];
    size_t chore_count;
    uint64_t seed, next_sweep_ns, clock_reads_left;
    logger logger;
    FILE *log;
    char *log_text;
    size_t log_size;
};

int rig_set_up(void **state);

int rig_tear_down(void **state);

/// Makes the hub if there is none yet.
hub *rig_hub(rig *self);

/// `fields` is JSON for a scene, less its braces and with ' for ".
world *rig_make_world(const rig *self, const char *fields);

/// The same, as a room of the server. The test may read the world.
world *rig_open_room(rig *self, const char *name, const char *fields);

/// A client that has not said hello.
talker *rig_connect(rig *self);

/// A client that has been welcomed.
talker *rig_client(rig *self);

/// A client that has joined and, unless its rate is 0, has its keyframe.
talker *rig_member(rig *self, const char *room, const char *role, uint32_t snapshot_rate);

static inline rig_link *link_of(talker *client)
{
    return (rig_link *)client;
}

/// Lets a client take this many more bytes: 0 to stall it, or SIZE_MAX for no end.
void rig_let_read(talker *client, size_t bytes);

/// Does all that is due, while time stands still.
void rig_settle(rig *self);

void rig_run_for(rig *self, uint64_t duration_ns);

/// As a listing shows it to `client`.
const Orrery__V1__RoomInfo *rig_room_info(talker *client, const char *room);

bool rig_logged(rig *self, const char *words);

#endif
