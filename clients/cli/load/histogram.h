// Percentiles of durations, in constant memory.
#ifndef ORRERY_CLI_LOAD_HISTOGRAM_H
#define ORRERY_CLI_LOAD_HISTOGRAM_H

#include <stdint.h>

/// Each doubling has 128 buckets, as in Gil Tene's HdrHistogram.
enum {
    HISTOGRAM_STEPS = 128,
    HISTOGRAM_BUCKETS = 58 * HISTOGRAM_STEPS
};

/// All zeros is empty.
typedef struct histogram {
    uint64_t count, max;
    uint64_t buckets[HISTOGRAM_BUCKETS];
} histogram;

void histogram_add(histogram *samples, uint64_t value);

/// The least value that `per_mille` of the samples do not exceed: never too low, and under 1% too
/// high. It is 0 if there are none.
uint64_t histogram_percentile(const histogram *samples, uint32_t per_mille);

#endif
