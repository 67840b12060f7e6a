// Keyframes, laggards and wide views share fixed budgets, so that neither a crowd of newcomers nor
// a crowd of slow clients holds up those who are watching.
#include "room/access.h"
#include "room/publication.h"

/// Keyframes take this much a second on average, with each byte counted for each receiver.
#define KEYFRAME_BYTES_PER_S (128u << 20)
/// They wait while more than this is owed, so that ordinary joins never do.
#define KEYFRAME_BURST_BYTES (4u << 20)
/// One keyframe goes to as many as fit in this, which takes a socket loop about 10 ms to write.
#define KEYFRAME_BATCH_BYTES (12u << 20)
/// Encoding a keyframe costs about as much as writing it to this many clients.
#define KEYFRAME_ENCODING_WEIGHT 12
/// Bodies encoded for laggards: about a fifth of a core.
#define LAGGARD_BODIES_PER_S 1000000
#define LAGGARD_BURST_BODIES 25000
/// Bodies in interests' views, beyond the first few of each.
#define VIEW_BODIES_PER_S 2000000
#define VIEW_BURST_BODIES 50000
#define FREE_BODIES_PER_VIEW 256

static uint64_t paid_off(uint64_t debt, uint64_t ticks, uint64_t per_tick)
{
    return ticks > debt / per_tick ? 0 : debt - ticks * per_tick;
}

void debts_pay(const publication *now)
{
    audience *self = now->audience;
    // A paused room has no rate to keep, and no time in which to pay.
    const uint64_t ticks = now->paused ? UINT64_MAX : now->tick - self->debt_tick;
    self->keyframe_debt_bytes =
        paid_off(self->keyframe_debt_bytes, ticks, KEYFRAME_BYTES_PER_S / self->tick_rate);
    self->laggard_debt_bodies =
        paid_off(self->laggard_debt_bodies, ticks, LAGGARD_BODIES_PER_S / self->tick_rate);
    const uint64_t view_bodies = VIEW_BODIES_PER_S / self->tick_rate;
    self->spectators_view_debt_bodies =
        paid_off(self->spectators_view_debt_bodies, ticks, view_bodies);
    self->others_view_debt_bodies = paid_off(self->others_view_debt_bodies, ticks, view_bodies);
    self->debt_tick = now->tick;
}

static uint64_t *view_debt_bodies(audience *self, const stream *of)
{
    return first_member(of)->role == ROLE_SPECTATOR ? &self->spectators_view_debt_bodies
                                                    : &self->others_view_debt_bodies;
}

static size_t view_cost_bodies(const stream *of)
{
    const size_t count = interest_body_count(of->interest);
    return count > FREE_BODIES_PER_VIEW ? count - FREE_BODIES_PER_VIEW : 0;
}

bool debts_allow(const publication *now, const stream *candidate)
{
    if (now->paused)
        return true;
    if (stream_is_new(candidate))
        return now->audience->keyframe_debt_bytes <= KEYFRAME_BURST_BYTES;
    if (now->history_is_heavy)
        return true;
    if (candidate->interest)
        return view_cost_bodies(candidate) == 0 ||
               *view_debt_bodies(now->audience, candidate) <= VIEW_BURST_BODIES;
    return now->audience->laggard_debt_bodies <= LAGGARD_BURST_BODIES;
}

bool debts_limit_batch(const publication *now, stream *newcomers, size_t keyframe_bytes)
{
    const size_t most = 1 + KEYFRAME_BATCH_BYTES / keyframe_bytes;
    if (now->paused || newcomers->member_count <= most)
        return true;
    stream *waiting = stream_create(newcomers->format, now->tick);
    if (!waiting)
        return false;
    LIST_INSERT_AFTER(newcomers, waiting, link);
    while (newcomers->member_count > most)
        stream_move_member(first_member(newcomers), waiting);
    return true;
}

void debts_charge(audience *self, const stream *served, bool is_keyframe, stream_cost cost)
{
    if (is_keyframe)
        self->keyframe_debt_bytes += cost.bytes * (served->member_count + KEYFRAME_ENCODING_WEIGHT);
    else if (served->interest)
        *view_debt_bodies(self, served) += view_cost_bodies(served);
    else
        self->laggard_debt_bodies += cost.bodies;
}
