// What a client keeps for <orrery/client/time.h>, and how it hears of the server's messages.
#ifndef ORRERY_CLIENT_TIMING_H
#define ORRERY_CLIENT_TIMING_H

#include <orrery/client/time.h>

#include "orrery/v1/protocol.pb-c.h"
#include "server_clock.h"
#include "vector.h"

/// All zeros to begin with.
typedef struct client_timing {
    server_clock clock;
    uint64_t ping_due_us;
    orr_client_time time;
    vec3 gravity;
    /// The step to which the stream rounds positions, or 0.
    double quantum;
    /// Null until a character is driven.
    struct driver *driver;
} client_timing;

void timing_release(client_timing *timing);

/// For every reply, after the mirror has heard of it. `request` is the program's number for it.
void timing_on_reply(orr_client *client, const Orrery__V1__Reply *reply, uint64_t request,
                     uint64_t sent_us);

/// After the mirror has applied it.
void timing_on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot);

#endif
