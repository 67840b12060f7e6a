// Estimates the server's tick from when snapshots arrive, and picks the tick to draw.
#include "render_clock.h"

#include <math.h>

// Each snapshot corrects this part of the estimate's error, so that jitter barely shows.
#define CORRECTION 0.1
// An error beyond this is a stall or an overloaded room, not jitter: start afresh.
#define RESTART_S 0.25
// Four seconds at the highest tick rate.
#define MAX_SAMPLES 1024

static double estimate(const render_clock *clock, uint64_t now_us)
{
    double elapsed_s = (double)(int64_t)(now_us - clock->anchor_us) / 1e6;
    return clock->anchor_tick + elapsed_s * clock->tick_rate;
}

void render_clock_observe(render_clock *clock, uint64_t tick, bool paused, uint64_t arrival_us)
{
    double observed = (double)tick;
    bool first = !clock->started || observed < clock->newest_tick;
    // While the room stands still the estimate runs on, which brings the render tick up to it.
    if (first || observed > clock->newest_tick || (clock->paused && !paused)) {
        double expected = estimate(clock, arrival_us), error = observed - expected;
        bool restart = first || clock->paused || fabs(error) > RESTART_S * clock->tick_rate;
        clock->anchor_tick = restart ? observed : expected + CORRECTION * error;
        clock->anchor_us = arrival_us;
    }
    if (first)
        clock->rendered_tick = observed;
    clock->newest_tick = observed;
    clock->paused = paused;
    clock->started = true;
}

double render_clock_tick(render_clock *clock, uint64_t now_us)
{
    if (clock->delay_us == 0)
        return clock->newest_tick;
    double wanted = estimate(clock, now_us) - (double)clock->delay_us / 1e6 * clock->tick_rate;
    clock->rendered_tick = fmin(fmax(wanted, clock->rendered_tick), clock->newest_tick);
    return clock->rendered_tick;
}

uint32_t render_clock_samples_needed(const render_clock *clock, uint32_t snapshot_rate)
{
    if (clock->delay_us == 0)
        return 0;
    double span_s = (double)clock->delay_us / 1e6 + RESTART_S;
    return (uint32_t)fmin(ceil(span_s * snapshot_rate) + 2, MAX_SAMPLES);
}
