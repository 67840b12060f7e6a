// A token bucket, and a priority that grows with each tick that a body waits. No body's grows more
// than NEAR_WEIGHT times FAST_WEIGHT as fast as another's, so none starves.
#include "room/budget.h"

#include <math.h>
#include <stddef.h>

#include "world/rank.h"

/// A body at the centre counts this many times one that is far away, and half that at NEAR_M.
#define NEAR_WEIGHT 8.0
#define NEAR_M 5.0
/// The same for speed. A body that has come to rest counts as fast, since that is its last word.
#define FAST_WEIGHT 4.0
#define FAST_M_S 3.0
/// The most that a state takes in `plain`, with its share of the columns' headers.
#define WORST_STATE_BYTES 48.0
#define WORST_VELOCITIES_BYTES 28.0
/// Credit that is not used is kept for this long.
#define BURST_S 0.1

typedef struct candidate {
    /// The lowest go first.
    float rank;
    uint32_t index;
} candidate;

static float rank_of(const budget *self, const world_view *view, const world_held_body *body)
{
    const double near = NEAR_M * self->units_per_metre;
    const double fast = FAST_M_S * self->units_per_metre;
    const orr_body_state *state = &body->owed->state;
    const orr_vec3 v = state->velocity;
    const double speed_squared = v.x * v.x + v.y * v.y + v.z * v.z;
    const double nearness = near * near / (near * near + world_view_distance_squared(view, body));
    const double fastness = state->awake ? speed_squared / (speed_squared + fast * fast) : 1;
    const double waited = (double)(self->tick - body->told_tick);
    return (float)(-waited * (1 + (NEAR_WEIGHT - 1) * nearness) *
                   (1 + (FAST_WEIGHT - 1) * fastness));
}

// Returns how many states there is credit for.
static size_t earn(budget *self, uint64_t tick, bool velocities)
{
    if (self->state_bytes == 0) {
        self->state_bytes = WORST_STATE_BYTES + (velocities ? WORST_VELOCITIES_BYTES : 0);
        self->tick = tick;
    }
    const double passed_s = fmin((double)(tick - self->tick) / self->tick_rate, 1);
    const double most = self->bytes_per_second * fmax(passed_s, BURST_S) + self->state_bytes;
    self->credit_bytes = fmin(self->credit_bytes + self->bytes_per_second * passed_s, most);
    self->tick = tick;
    return self->credit_bytes > 0 ? (size_t)(self->credit_bytes / self->state_bytes) : 0;
}

/// Holds back all but the best `affordable`, using as many places again after the candidates. Which
/// of several equals a selection picks depends on an address, so it only finds where to cut.
static void hold_back(world_held_body *bodies, candidate *candidates, size_t count,
                      size_t affordable)
{
    candidate *best = memcpy(candidates + count, candidates, count * sizeof *best);
    rank_lowest_first(best, count, sizeof *best, offsetof(candidate, rank), affordable);
    float cut = -INFINITY;
    for (size_t i = 0; i < affordable; i++)
        cut = best[i].rank > cut ? best[i].rank : cut;
    size_t places_at_cut = 0;
    for (size_t i = 0; i < affordable; i++)
        places_at_cut += best[i].rank == cut;
    for (size_t i = 0; i < count; i++) {
        if (candidates[i].rank == cut && places_at_cut > 0)
            places_at_cut--;
        else if (candidates[i].rank >= cut)
            bodies[candidates[i].index].owed = NULL;
    }
}

bool budget_choose(budget *self, uint64_t tick, bool velocities, world_view *view,
                   wire_arena *arena)
{
    size_t count = 0;
    world_held_body *bodies = world_view_bodies(view, &count);
    candidate *candidates = wire_arena_allocate(arena, 2 * count, sizeof *candidates);
    if (!candidates)
        return false;
    const size_t affordable = earn(self, tick, velocities);
    size_t waiting = 0;
    size_t urgent = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!bodies[i].owed)
            continue;
        if (world_view_is_urgent(view, &bodies[i]))
            urgent++;
        else
            candidates[waiting++] = (candidate){rank_of(self, view, &bodies[i]), i};
    }
    self->held_back = waiting > affordable;
    if (self->held_back)
        hold_back(bodies, candidates, waiting, affordable);
    self->counted = waiting < affordable ? waiting : affordable;
    self->sent = self->counted + urgent;
    return true;
}

void budget_charge(budget *self, size_t bytes)
{
    if (self->counted == 0)
        return;
    const double each = (double)bytes / (double)self->sent;
    self->credit_bytes -= each * (double)self->counted;
    // Quick to rise and slower to fall, so that a snapshot seldom overdraws.
    self->state_bytes = fmax(fmax(each, 1), (3 * self->state_bytes + each) / 4);
    self->counted = 0;
}
