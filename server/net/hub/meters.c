// Adds what each turn of a room has changed to the server's totals.
#include "net/hub/meters.h"

#include "room/room.h"

#define PAUSED ORRERY__V1__ROOM_STATE__ROOM_STATE_PAUSED

/// From a small room's step to a second. Three are the periods of 120, 60 and 30 Hz, so that the
/// share of steps which fit in a tick can be read off exactly.
const uint64_t histogram_bounds_ns[HISTOGRAM_BOUND_COUNT] = {
    10000,   25000,   50000,   100000,   250000,   500000,    1000000,   2000000,
    3000000, 4000000, 8333000, 16667000, 33333000, 100000000, 250000000, 1000000000};

/// It wraps, so it also subtracts. Most amounts are 0, and those leave the cache line shared.
static void add(_Atomic uint64_t *total, uint64_t amount)
{
    if (amount != 0)
        atomic_fetch_add_explicit(total, amount, memory_order_relaxed);
}

void histogram_observe(histogram *self, uint64_t duration_ns)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUND_COUNT && duration_ns > histogram_bounds_ns[bucket])
        bucket++;
    add(&self->buckets[bucket], 1);
    add(&self->sum_ns, duration_ns);
}

void meters_count_code(code_counts *self, Orrery__V1__ErrorCode code)
{
    self->of[(unsigned)code < METERED_CODE_COUNT ? code : 0]++;
}

/// A status of all zeros stands for no room: its state is one that is never reported.
static void move_gauges(room_meters *self, const room_status *from, const room_status *to)
{
    if (from->state != to->state) {
        add(&self->by_state[from->state], UINT64_MAX);
        add(&self->by_state[to->state], 1);
    }
    add(&self->players, (uint64_t)to->players - from->players);
    add(&self->spectators, (uint64_t)to->spectators - from->spectators);
    add(&self->bodies, (uint64_t)to->world.bodies - from->world.bodies);
    add(&self->awake_bodies, (uint64_t)to->world.awake_bodies - from->world.awake_bodies);
}

void meters_add_room(room_meters *self, const room_status *first)
{
    move_gauges(self, &(room_status){0}, first);
}

void meters_remove_room(room_meters *self, const room_status *last)
{
    move_gauges(self, last, &(room_status){0});
}

/// Ticks up to `idle_until` pass with no step, and a paused room's steps have no deadline.
static bool stepped_by_the_clock(const room_status *before, const room_status *after)
{
    return before->state != PAUSED && after->state != PAUSED && after->tick > before->tick &&
           after->tick > before->idle_until;
}

void meters_note_turn(room_meters *self, const room_status *before, const room_status *after,
                      uint64_t start_ns, uint64_t end_ns)
{
    move_gauges(self, before, after);
    add(&self->overruns, after->overruns - before->overruns);
    add(&self->skipped_snapshots, after->skipped_snapshots - before->skipped_snapshots);
    if (!stepped_by_the_clock(before, after))
        return;
    const uint64_t due_ns = tick_clock_due_ns(&before->clock, after->tick);
    histogram_observe(&self->tick_lateness, start_ns > due_ns ? start_ns - due_ns : 0);
    histogram_observe(&self->step_time, end_ns - start_ns);
}
