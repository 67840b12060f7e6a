// A token bucket, kept as the time at which it will be full. Zero is full.
#ifndef ORRERY_ROOM_ALLOWANCE_H
#define ORRERY_ROOM_ALLOWANCE_H

#include "room/tick_clock.h"

/// Takes `cost` from a bucket that gains `rate` a second and holds `burst`, unless it is empty.
/// What is left may be a debt, so that nothing is too large ever to pass.
static inline bool allowance_take(uint64_t *full_ns, uint64_t rate, uint64_t burst, uint64_t cost,
                                  uint64_t now_ns)
{
    const uint64_t unit_ns = NS_PER_S / rate;
    const uint64_t used_ns = *full_ns > now_ns ? *full_ns - now_ns : 0;
    if (used_ns > (burst - 1) * unit_ns)
        return false;
    *full_ns = now_ns + used_ns + cost * unit_ns;
    return true;
}

#endif
