// The arithmetic of tick deadlines, exact in integers.
#include "room/tick_clock.h"

/// Phases are multiples of this, so that rooms share deadlines and a worker wakes once for several.
#define PHASE_STEP_NS NS_PER_MS
/// A room catches up on this much: more than a neighbour's long step, less than players would like
/// to see replayed at speed.
#define MAX_LAG_MS 250
/// A century. Nanoseconds in 64 bits last for five.
#define HORIZON_S UINT64_C(3155760000)

static uint64_t slot_at(const tick_clock *self, uint64_t now_ns)
{
    const uint64_t time_ns = now_ns + self->phase_ns;
    return time_ns / NS_PER_S * self->tick_rate + time_ns % NS_PER_S * self->tick_rate / NS_PER_S;
}

tick_clock tick_clock_make(uint32_t tick_rate, uint64_t serial)
{
    // Multiples of the golden ratio, modulo 1, are spread evenly however many there are.
    const uint64_t fraction = (serial * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    const uint64_t phases = NS_PER_S / tick_rate / PHASE_STEP_NS;
    return (tick_clock){tick_rate, ((fraction * phases) >> 32) * PHASE_STEP_NS, 0, 0};
}

void tick_clock_start(tick_clock *self, uint64_t tick, uint64_t now_ns)
{
    self->anchor_tick = tick;
    self->anchor_slot = slot_at(self, now_ns);
}

uint64_t tick_clock_tick_at(const tick_clock *self, uint64_t now_ns)
{
    const uint64_t slot = slot_at(self, now_ns);
    return self->anchor_tick + (slot > self->anchor_slot ? slot - self->anchor_slot : 0);
}

uint64_t tick_clock_due_ns(const tick_clock *self, uint64_t tick)
{
    const uint64_t rate = self->tick_rate;
    if (tick - self->anchor_tick > HORIZON_S * rate)
        return UINT64_MAX;
    const uint64_t slot = self->anchor_slot + (tick - self->anchor_tick);
    return slot / rate * NS_PER_S + (slot % rate * NS_PER_S + rate - 1) / rate - self->phase_ns;
}

bool tick_clock_limit_lag(tick_clock *self, uint64_t tick, uint64_t now_ns)
{
    const uint64_t allowed = ((uint64_t)self->tick_rate * MAX_LAG_MS + 999) / 1000;
    if (tick_clock_tick_at(self, now_ns) <= tick + allowed)
        return false;
    self->anchor_tick = tick;
    self->anchor_slot = slot_at(self, now_ns) - allowed;
    return true;
}
