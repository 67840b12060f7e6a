// What the client's clocks share.
#ifndef ORRERY_CLIENT_PACING_H
#define ORRERY_CLIENT_PACING_H

#include <stddef.h>
#include <stdint.h>

/// Negative if `to_us` is the earlier.
static inline double seconds_between(uint64_t from_us, uint64_t to_us)
{
    return (double)(int64_t)(to_us - from_us) / 1e6;
}

/// Sorts the values, of which there is at least one, and returns the one `share` of the way up.
double quantile(double *values, size_t count, double share);

/// A measured pace that is within noise of 1 is 1.
double settled_pace(double measured);

/// Moves a tick on by `elapsed_s`, a little faster or slower than the room so as to meet `target`.
/// It never goes back. If it is far behind it jumps, and if it is far ahead it waits.
double follow(double tick, double target, double elapsed_s, double ticks_per_s);

#endif
