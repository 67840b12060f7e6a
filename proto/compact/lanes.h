// Four 32-bit numbers at once, in whatever vector registers the processor has.
#ifndef ORRERY_COMPACT_LANES_H
#define ORRERY_COMPACT_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/// A vector is three numbers and a 0. Their arithmetic wraps.
typedef uint32_t compact_lanes __attribute__((vector_size(16), aligned(4)));
typedef int32_t signed_lanes __attribute__((vector_size(16)));

static inline compact_lanes lanes_load(const int32_t vector[4])
{
    compact_lanes lanes;
    memcpy(&lanes, vector, sizeof lanes);
    return lanes;
}

static inline void lanes_store(int32_t vector[4], compact_lanes lanes)
{
    memcpy(vector, &lanes, sizeof lanes);
}

static inline bool lanes_are_zero(compact_lanes lanes)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    return (((halves)lanes)[0] | ((halves)lanes)[1]) == 0;
}

/// All ones in each lane where `a` is the greater, taking both as signed.
static inline compact_lanes lanes_exceed(compact_lanes a, compact_lanes b)
{
    return (compact_lanes)((signed_lanes)a > (signed_lanes)b);
}

/// All ones in each lane that is negative.
static inline compact_lanes lanes_sign(compact_lanes lanes)
{
    return (compact_lanes)((signed_lanes)lanes >> 31);
}

static inline compact_lanes lanes_choose(compact_lanes mask, compact_lanes yes, compact_lanes no)
{
    return (yes & mask) | (no & ~mask);
}

/// 0, -1, 1, -2 become 0, 1, 2, 3.
static inline compact_lanes lanes_fold(compact_lanes difference)
{
    return difference << 1 ^ lanes_sign(difference);
}

static inline compact_lanes lanes_unfold(compact_lanes miss)
{
    return miss >> 1 ^ -(miss & 1);
}

#endif
