// Maps a room's ticks to times. Deadlines lie on a fixed grid, so lateness never adds up to drift.
#ifndef ORRERY_ROOM_TICK_CLOCK_H
#define ORRERY_ROOM_TICK_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define NS_PER_US UINT64_C(1000)
#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S UINT64_C(1000000000)

typedef struct tick_clock {
    uint32_t tick_rate;
    /// Slot k of the grid is at k / tick_rate seconds, less this.
    uint64_t phase_ns;
    /// A tick and the slot that it falls on. Later ticks take the slots that follow.
    uint64_t anchor_tick, anchor_slot;
} tick_clock;

/// Clocks with consecutive serial numbers have their phases spread evenly over the period.
tick_clock tick_clock_make(uint32_t tick_rate, uint64_t serial);

/// Makes `tick` the present one. The next is due within one period.
void tick_clock_start(tick_clock *self, uint64_t tick, uint64_t now_ns);

/// The last tick that is due.
uint64_t tick_clock_tick_at(const tick_clock *self, uint64_t now_ns);

/// When the step that makes `tick` is due, or UINT64_MAX if that is centuries away.
uint64_t tick_clock_due_ns(const tick_clock *self, uint64_t tick);

/// If a room at `tick` is too far behind to catch up, gives up the excess and returns true.
bool tick_clock_limit_lag(tick_clock *self, uint64_t tick, uint64_t now_ns);

#endif
