// From when recent snapshots came, works out the latest tick that can be drawn without a gap.
#ifndef ORRERY_CLIENT_ARRIVALS_H
#define ORRERY_CLIENT_ARRIVALS_H

#include <stdbool.h>
#include <stdint.h>

/// Beyond the snapshot interval, the delay allows for no more lateness than this.
#define MOST_LATENESS_S 0.25

enum {
    /// At 2% loss, nearly always enough to hold two stalls.
    ARRIVALS_KEPT = 256
};

typedef struct arrival {
    /// Until `at_us`, when `tick` came, the newest was `tick_before`.
    double tick, tick_before;
    uint64_t at_us;
} arrival;

typedef struct arrivals {
    double tick_rate, interval_ticks;
    arrival ring[ARRIVALS_KEPT];
    uint32_t count, newest;
    /// Whether what follows was worked out from the ring as it is.
    bool is_current;
    double ticks_per_s;
    /// At the time of the newest: the tick to draw, and the one that arrives then as a rule.
    double safe_tick, usual_tick;
} arrivals;

/// Forgets all but this first snapshot.
void arrivals_start(arrivals *self, double tick_rate, double interval_ticks, double tick,
                    uint64_t at_us);

void arrivals_add(arrivals *self, double tick, uint64_t at_us);

/// It also brings `ticks_per_s` and `usual_tick` up to date.
double arrivals_safe_tick(arrivals *self, uint64_t now_us);

#endif
