// How long to wait before trying again.
#ifndef ORRERY_CLIENT_BACK_OFF_H
#define ORRERY_CLIENT_BACK_OFF_H

#include <stdint.h>

/// Starts as all zeros.
typedef struct back_off {
    uint32_t failures;
    /// Those since a cluster last said that the room is on its way.
    uint32_t hopeless_failures;
} back_off;

// Each counts a failure, and returns when the next try is due.

/// Waits double up to 3.2 s.
uint64_t back_off_far(back_off *tries, uint64_t now_us);

/// For a room that is between nodes: waits double up to 0.4 s, and long ones start afresh.
uint64_t back_off_briefly(back_off *tries, uint64_t now_us);

#endif
