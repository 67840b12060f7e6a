// Percentiles of durations, in constant memory.
#include "histogram.h"

void histogram_add(histogram *samples, uint64_t value)
{
    uint64_t shift = 0;
    while (value >> shift >= 2 * HISTOGRAM_STEPS)
        shift++;
    samples->buckets[shift * HISTOGRAM_STEPS + (value >> shift)]++;
    samples->count++;
    if (value > samples->max)
        samples->max = value;
}

static uint64_t top_of_bucket(uint64_t bucket)
{
    uint64_t shift = bucket < HISTOGRAM_STEPS ? 0 : bucket / HISTOGRAM_STEPS - 1;
    return ((bucket - shift * HISTOGRAM_STEPS + 1) << shift) - 1;
}

uint64_t histogram_percentile(const histogram *samples, uint32_t per_mille)
{
    uint64_t rank = (samples->count * per_mille + 999) / 1000, bucket = 0;
    for (uint64_t seen = samples->buckets[0]; seen < rank; seen += samples->buckets[bucket])
        bucket++;
    uint64_t top = top_of_bucket(bucket);
    return top < samples->max ? top : samples->max;
}
