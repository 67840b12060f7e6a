// A token bucket of time, which is paid from afterwards.
#include "room/query_toll.h"

#include <inttypes.h>

#include "room/tick_clock.h"

/// A user may have one part in this many.
#define SHARE 20
/// So a burst of queries may take 25 ms.
#define MOST_OWED_NS (25 * NS_PER_MS * SHARE)

bool query_toll_admit(uint64_t full_ns, uint64_t now_ns, wire_error *error)
{
    return full_ns <= now_ns + MOST_OWED_NS ||
           wire_fail(error, WIRE_CODE(RATE_LIMITED),
                     "this user's queries have taken over %d%% of the room's time; try a smaller "
                     "one in %" PRIu64 " ms",
                     100 / SHARE, 1 + (full_ns - now_ns - MOST_OWED_NS) / NS_PER_MS);
}

void query_toll_charge(uint64_t *full_ns, uint64_t spent_ns, uint64_t now_ns)
{
    *full_ns = (*full_ns > now_ns ? *full_ns : now_ns) + spent_ns * SHARE;
}
