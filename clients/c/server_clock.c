// Works in two stages. Pings place the server's clock, which never stops, against ours. Their
// ticks place the room against the server's clock, and the network has no part in that.
#include "server_clock.h"

#include <math.h>
#include <string.h>

#include "pacing.h"

// How fast two clocks may part, and so how fast an old ping loses its worth.
#define MOST_DRIFT 1e-3
#define PACE_SPAN_S 1.0
// Covers the rounding of timers, and the server's way from its socket to its room.
#define SAFETY_S 0.003
// The spread of a few pings understates the jitter, so this guess fades only as they add up.
#define GUESSED_JITTER_S 0.03

// Where the server's clock stood against ours, less where the newest ping's midpoint puts it.
typedef struct offset_range {
    double least_s, most_s;
} offset_range;

static uint64_t midpoint_us(const clock_sample *sample)
{
    return sample->sent_us + (sample->received_us - sample->sent_us) / 2;
}

// The server read its clock after the ping was sent and before the answer came.
static offset_range range_of(const server_clock *clock, uint32_t index)
{
    const clock_sample *newest = &clock->samples[0], *sample = &clock->samples[index];
    const double server_s = seconds_between(newest->server_us, sample->server_us);
    return (offset_range){server_s - seconds_between(midpoint_us(newest), sample->received_us),
                          server_s - seconds_between(midpoint_us(newest), sample->sent_us)};
}

// Delay only widens a range, so their intersection is made by the quickest trip each way. A range
// that misses it is from before one of the clocks jumped, and goes with all that are older.
static double intersect(server_clock *clock)
{
    offset_range all = range_of(clock, 0);
    for (uint32_t i = 1; i < clock->count; i++) {
        const offset_range each = range_of(clock, i);
        const double drift_s =
            MOST_DRIFT * seconds_between(clock->samples[i].sent_us, clock->samples[0].sent_us);
        const offset_range both = {fmax(all.least_s, each.least_s - drift_s),
                                   fmin(all.most_s, each.most_s + drift_s)};
        if (both.least_s > both.most_s)
            clock->count = i;
        else
            all = both;
    }
    return (all.least_s + all.most_s) / 2;
}

// The upper quartile passes over retransmissions, and the spread below it stands in for the rest.
static void measure_delays(server_clock *clock, double offset_s)
{
    double trips_s[SERVER_CLOCK_SAMPLES], outward_s[SERVER_CLOCK_SAMPLES];
    for (uint32_t i = 0; i < clock->count; i++) {
        const offset_range each = range_of(clock, i);
        trips_s[i] = each.most_s - each.least_s;
        outward_s[i] = each.most_s - offset_s;
    }
    // An answer also waits behind any snapshot that is resent, which can hold up half of them.
    clock->round_trip_s = quantile(trips_s, clock->count, 0.25);
    const double upper_s = quantile(outward_s, clock->count, 0.75);
    const double least_spread_s =
        GUESSED_JITTER_S * (1 - (double)clock->count / SERVER_CLOCK_SAMPLES);
    clock->safe_delay_s = upper_s + fmax(upper_s - outward_s[0], least_spread_s) + SAFETY_S;
}

// A room that is further behind than this is overloaded, and somewhere within its tick.
static double tick_of(const server_clock *clock, const clock_sample *sample)
{
    const double age = sample->tick_age_us / 1e6 * clock->tick_rate;
    return (double)sample->tick + (!sample->running ? 0 : age < 2 ? age : 0.5);
}

static double measure_pace(const server_clock *clock)
{
    const clock_sample *newest = &clock->samples[0];
    for (uint32_t i = 0; i < clock->count && clock->samples[i].running; i++) {
        const double span_s = seconds_between(clock->samples[i].server_us, newest->server_us);
        const double ticks = tick_of(clock, newest) - tick_of(clock, &clock->samples[i]);
        if (span_s >= PACE_SPAN_S && ticks > 0)
            return settled_pace(ticks / (span_s * clock->tick_rate));
    }
    return newest->running;
}

void server_clock_start(server_clock *clock, uint32_t tick_rate, const clock_sample *join)
{
    const double round_trip_s = seconds_between(join->sent_us, join->received_us);
    *clock = (server_clock){.tick_rate = tick_rate,
                            .anchor_tick = (double)join->tick + (join->running ? 0.5 : 0),
                            .pace = join->running,
                            .anchor_us = midpoint_us(join),
                            .round_trip_s = round_trip_s,
                            .safe_delay_s = round_trip_s / 2 + GUESSED_JITTER_S + SAFETY_S};
}

void server_clock_add(server_clock *clock, const clock_sample *pong)
{
    clock->count += clock->count < SERVER_CLOCK_SAMPLES;
    memmove(clock->samples + 1, clock->samples, (clock->count - 1) * sizeof *pong);
    clock->samples[0] = *pong;
    const double offset_s = intersect(clock);
    measure_delays(clock, offset_s);
    clock->anchor_tick = tick_of(clock, pong);
    clock->anchor_us = midpoint_us(pong) - (uint64_t)llround(offset_s * 1e6);
    clock->pace = measure_pace(clock);
}

void server_clock_observe(server_clock *clock, uint64_t tick, bool paused, uint64_t arrival_us)
{
    if (!paused && clock->pace > 0)
        return;
    clock->anchor_tick = (double)tick;
    clock->anchor_us = arrival_us - (uint64_t)llround(clock->round_trip_s / 2 * 1e6);
    clock->pace = !paused;
    // No pace is measured across a pause.
    clock->samples[0].running = false;
}

double server_clock_tick(const server_clock *clock, uint64_t now_us, double later_s)
{
    const double elapsed_s = seconds_between(clock->anchor_us, now_us) + later_s;
    return clock->anchor_tick + elapsed_s * clock->pace * clock->tick_rate;
}
