// Estimates the server's tick from when snapshots arrive, and picks the tick to draw.
#ifndef ORRERY_CLIENT_RENDER_CLOCK_H
#define ORRERY_CLIENT_RENDER_CLOCK_H

#include <orrery/client/time.h>

#include "arrivals.h"

/// Start with the rates and `delay_us` set, and the rest zero.
typedef struct render_clock {
    uint32_t tick_rate, snapshot_rate;
    uint64_t delay_us;
    /// For a fixed delay: the estimate was `anchor_tick` at `anchor_us`, and runs on at the tick
    /// rate.
    double anchor_tick;
    uint64_t anchor_us;
    /// For an adaptive one.
    arrivals arrivals;
    double newest_tick, rendered_tick;
    uint64_t rendered_us;
    bool started, paused;
    /// The next snapshot comes by a new connection, so earlier arrivals say nothing of it.
    bool interrupted;
    /// The render tick waits for the delay to build up.
    bool waiting;
} render_clock;

void render_clock_observe(render_clock *clock, uint64_t tick, bool paused, uint64_t arrival_us);

double render_clock_tick(render_clock *clock, uint64_t now_us);

/// The delay that it now aims for.
uint64_t render_clock_delay_us(render_clock *clock);

/// How many samples a body needs to reach from the newest snapshot back to any render tick.
uint32_t render_clock_samples_needed(const render_clock *clock, uint32_t snapshot_rate);

#endif
