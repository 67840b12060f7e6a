// Each arrival says how far drawing could have got by then. The safe tick keeps within all of those
// but the worst, so that one stall does not raise the delay and a link that often stalls does.
#include "arrivals.h"

#include <math.h>

#include "pacing.h"

// The first two arrivals are taken to have been this late, until real ones push them out.
#define GUESSED_LATENESS_S 0.04
// The next arrival may be later still: by this, and by this share of the lateness so far.
#define MARGIN_S 0.005
#define MARGIN_SHARE 0.2
// Over less than this, jitter would pass for a change of pace.
#define SHORTEST_PACE_SPAN_S 0.25

enum {
    MOST_SLOPES = 64
};

static const arrival *aged(const arrivals *self, uint32_t age)
{
    return &self->ring[(self->newest + ARRIVALS_KEPT - age) % ARRIVALS_KEPT];
}

void arrivals_start(arrivals *self, double tick_rate, double interval_ticks, double tick,
                    uint64_t at_us)
{
    const arrival guess = {tick, tick - interval_ticks - GUESSED_LATENESS_S * tick_rate, at_us};
    *self = (arrivals){tick_rate, interval_ticks, {guess, guess}, .count = 2, .newest = 1};
}

void arrivals_add(arrivals *self, double tick, uint64_t at_us)
{
    arrival *last = &self->ring[self->newest];
    self->is_current = false;
    // The snapshots that one stall has held up come together, and count once.
    if (seconds_between(last->at_us, at_us) * self->tick_rate < self->interval_ticks / 4) {
        last->tick = tick;
        return;
    }
    const arrival next = {tick, last->tick, at_us};
    self->newest = (self->newest + 1) % ARRIVALS_KEPT;
    self->ring[self->newest] = next;
    self->count += self->count < ARRIVALS_KEPT;
}

// The median of the slopes from the earlier half of the latest arrivals to the later half.
static double measure_pace(const arrivals *self)
{
    const uint32_t half = self->count / 2 < MOST_SLOPES ? self->count / 2 : MOST_SLOPES;
    double paces[MOST_SLOPES];
    for (uint32_t age = 0; age < half; age++) {
        const arrival *later = aged(self, age), *earlier = aged(self, age + half);
        const double ticks = later->tick - earlier->tick;
        const double span_s = seconds_between(earlier->at_us, later->at_us);
        paces[age] = fmin(ticks / self->tick_rate, span_s) >= SHORTEST_PACE_SPAN_S
                         ? ticks / (span_s * self->tick_rate)
                         : 1;
    }
    return settled_pace(quantile(paces, half, 0.5));
}

static void review(arrivals *self)
{
    const arrival *newest = aged(self, 0);
    self->ticks_per_s = measure_pace(self) * self->tick_rate;
    double worst = INFINITY, next_worst = INFINITY, sum = 0;
    for (uint32_t age = 0; age < self->count; age++) {
        const arrival *each = aged(self, age);
        const double since = seconds_between(each->at_us, newest->at_us) * self->ticks_per_s;
        next_worst = fmin(next_worst, fmax(worst, each->tick_before + since));
        worst = fmin(worst, each->tick_before + since);
        sum += each->tick + since - newest->tick;
    }
    self->usual_tick = newest->tick + sum / self->count;
    const double lateness = fmax(self->usual_tick - self->interval_ticks - next_worst, 0);
    self->safe_tick = fmax(next_worst - MARGIN_S * self->ticks_per_s - MARGIN_SHARE * lateness,
                           newest->tick - self->interval_ticks - MOST_LATENESS_S * self->tick_rate);
    self->is_current = true;
}

double arrivals_safe_tick(arrivals *self, uint64_t now_us)
{
    if (!self->is_current)
        review(self);
    return self->safe_tick + seconds_between(aged(self, 0)->at_us, now_us) * self->ticks_per_s;
}
