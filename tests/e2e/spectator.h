// Follows a room of the test's server with the library. A bad status fails the test.
#ifndef ORRERY_TESTS_E2E_SPECTATOR_H
#define ORRERY_TESTS_E2E_SPECTATOR_H

#include <orrery/client_uv.h>
#include <uv.h>

typedef struct spectator {
    uv_loop_t loop;
    /// It may play too.
    orr_client *client;
    int snapshots, changed_shapes, changed_bodies;
    /// The last request to have had its reply, and the body of that one's first hit, or 0.
    uint64_t answered;
    uint32_t first_hit;
} spectator;

/// The test's own time limit bounds it.
#define WAIT_UNTIL(self, condition)                                                                \
    while (!(condition))                                                                           \
    uv_run(&(self)->loop, UV_RUN_ONCE)

/// Returns once the first snapshot is in.
void start_watching(spectator *self, const char *room);
void stop_watching(spectator *self);

const orr_client_body *body_of(const spectator *self, const char *name);

void await_reply(spectator *self, uint64_t request);

#endif
