// Estimates the server's tick from when snapshots arrive, and picks the tick to draw.
#include "render_clock.h"

#include <math.h>

#include "pacing.h"

// Each snapshot corrects this part of the estimate's error, so that jitter barely shows.
#define CORRECTION 0.1
// An error beyond this is a stall or an overloaded room, not jitter: start afresh.
#define RESTART_S 0.25
// Four seconds at the highest tick rate.
#define MAX_SAMPLES 1024

static bool is_adaptive(const render_clock *clock)
{
    return clock->delay_us == ORR_CLIENT_ADAPTIVE_DELAY;
}

static double estimate(const render_clock *clock, uint64_t now_us)
{
    return clock->anchor_tick + seconds_between(clock->anchor_us, now_us) * clock->tick_rate;
}

static void correct_estimate(render_clock *clock, double tick, bool afresh, uint64_t arrival_us)
{
    double expected = estimate(clock, arrival_us), error = tick - expected;
    bool restart = afresh || fabs(error) > RESTART_S * clock->tick_rate;
    clock->anchor_tick = restart ? tick : expected + CORRECTION * error;
    clock->anchor_us = arrival_us;
}

static void note_arrival(render_clock *clock, double tick, bool afresh, uint64_t arrival_us)
{
    if (!afresh) {
        arrivals_add(&clock->arrivals, tick, arrival_us);
        return;
    }
    double interval_ticks = ceil(clock->tick_rate / fmax(clock->snapshot_rate, 1));
    arrivals_start(&clock->arrivals, clock->tick_rate, interval_ticks, tick, arrival_us);
    clock->waiting = true;
}

void render_clock_observe(render_clock *clock, uint64_t tick, bool paused, uint64_t arrival_us)
{
    double observed = (double)tick;
    bool first = !clock->started || observed < clock->newest_tick;
    bool anew = first || clock->interrupted;
    // While the room stands still the estimate runs on, which brings the render tick up to it.
    if (anew || observed > clock->newest_tick || (clock->paused && !paused))
        (is_adaptive(clock) ? note_arrival : correct_estimate)(clock, observed,
                                                               anew || clock->paused, arrival_us);
    if (first)
        clock->rendered_tick = observed;
    clock->newest_tick = observed;
    clock->paused = paused;
    clock->started = true;
    clock->interrupted = false;
}

static double adapt(render_clock *clock, uint64_t now_us)
{
    double safe = arrivals_safe_tick(&clock->arrivals, now_us);
    double elapsed_s = seconds_between(clock->rendered_us, now_us);
    clock->rendered_us = now_us;
    if (!clock->waiting)
        return follow(clock->rendered_tick, safe, elapsed_s, clock->arrivals.ticks_per_s);
    clock->waiting = safe < clock->rendered_tick;
    return safe;
}

double render_clock_tick(render_clock *clock, uint64_t now_us)
{
    if (clock->delay_us == 0 || !clock->started)
        return clock->newest_tick;
    double wanted = is_adaptive(clock) ? adapt(clock, now_us)
                                       : estimate(clock, now_us) -
                                             (double)clock->delay_us / 1e6 * clock->tick_rate;
    clock->rendered_tick = fmin(fmax(wanted, clock->rendered_tick), clock->newest_tick);
    return clock->rendered_tick;
}

uint64_t render_clock_delay_us(render_clock *clock)
{
    if (!is_adaptive(clock))
        return clock->delay_us;
    if (!clock->started)
        return 0;
    arrivals *recent = &clock->arrivals;
    arrivals_safe_tick(recent, clock->rendered_us);
    double delay_s = (recent->usual_tick - recent->safe_tick) / recent->ticks_per_s;
    return (uint64_t)fmin(fmax(delay_s * 1e6, 0), UINT32_MAX);
}

uint32_t render_clock_samples_needed(const render_clock *clock, uint32_t snapshot_rate)
{
    if (clock->delay_us == 0)
        return 0;
    double delay_s = is_adaptive(clock) ? MOST_LATENESS_S + 1 / fmax(snapshot_rate, 1)
                                        : (double)clock->delay_us / 1e6;
    return (uint32_t)fmin(ceil((delay_s + RESTART_S) * snapshot_rate) + 2, MAX_SAMPLES);
}
