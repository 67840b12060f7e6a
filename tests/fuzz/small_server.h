// The server that the network's fuzzers talk to. Its rooms are small, so that each input is quick.
#ifndef ORRERY_TESTS_FUZZ_SMALL_SERVER_H
#define ORRERY_TESTS_FUZZ_SMALL_SERVER_H

#include "fuzz/fuzz.h"
#include "unit/server/rig.h"

/// It has the room "lab".
static inline rig *small_server_start(void)
{
    void *state = NULL;
    require(rig_set_up(&state) == 0);
    rig *server = state;
    server->limits.world.max_bodies = 256;
    server->limits.world.max_memory_bytes = 32 << 20;
    rig_open_room(server, "lab", RESTING_BALL);
    return server;
}

static inline void small_server_stop(rig *server)
{
    void *state = server;
    require(rig_tear_down(&state) == 0);
}

#endif
