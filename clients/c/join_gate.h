// Sees the caller's join through redirects and refusals that may pass. Later requests are held back
// until it has its final answer, so they reach only the node that has the room.
#ifndef ORRERY_CLIENT_JOIN_GATE_H
#define ORRERY_CLIENT_JOIN_GATE_H

#include <orrery/client.h>

#include "back_off.h"
#include "orrery/v1/protocol.pb-c.h"

typedef enum join_step {
    JOIN_FREE,
    JOIN_PUT_OFF,     ///< It goes out again at `due_us`.
    JOIN_REDIRECTED,  ///< It goes to the route's node, once earlier requests have their replies.
    JOIN_TURNED_BACK, ///< The same, but to the first address and after a wait.
} join_step;

/// All zeros unless a join is under way.
typedef struct join_gate {
    /// Whether it is out.
    bool awaited;
    /// Whether a cluster has sent it on or put it off. A failed connection is then one more try.
    bool searching;
    join_step step;
    back_off tries;
    bool was_refused;
    uint64_t first_refusal_us, due_us;
} join_gate;

/// Returns true if the join is held for another try. Otherwise `reply`, which describes `refusal`,
/// is made the caller's answer.
bool join_gate_retry(orr_client *client, const Orrery__V1__Error *refusal, orr_client_event *reply);

/// Makes the try that is due.
void join_gate_run_timers(orr_client *client);

/// After a failed connection: answers the join if its search has had its time.
void join_gate_expire(orr_client *client, const char *reason);

#endif
