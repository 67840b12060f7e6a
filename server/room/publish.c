// Decides which streams get a snapshot now, and moves members between them.
// Shared streams go first.
#include "room/publication.h"
#include "room/tap.h"

/// A laggard goes back to the shared stream once it has kept up for this long. The frame that takes
/// it back may be what makes it fall behind, so each relapse within its probation doubles the time.
#define KEEP_UP_MS 250
#define PROBATION_MS 1000
#define MOST_DOUBLINGS 7
/// A compact keyframe waits this long to go with the shared stream's next snapshot. Otherwise the
/// predictor's state has to follow it.
#define KEYFRAME_WAIT_MS 50

static bool is_due(const publication *now, const stream *candidate)
{
    const stream_place *place = &candidate->place;
    if (stream_is_new(candidate) || place->paused != now->paused)
        return true;
    const bool is_stale =
        place->revision != world_revision(now->audience->world) || candidate->interest_has_changed;
    // Ahead of its rate, so that a low rate cannot make the room hoard.
    if ((now->history_is_heavy && is_stale) ||
        stream_unsent_events(candidate, &now->audience->log) > EVENT_LOG_FLUSHED)
        return true;
    return now->paused ? is_stale || place->tick != now->tick : now->tick >= candidate->next_tick;
}

/// Leaves the stream's members all ready, or all not. Those who go share one fork, since a crowd
/// may fall behind at once and each fork copies the predictor.
static bool shed_laggards(const publication *now, stream *from)
{
    size_t ready_count = 0;
    for (room_member *each = first_member(from); each; each = LIST_NEXT(each, in_stream))
        ready_count += is_ready(now, each);
    stream *fork = NULL;
    for (room_member *each = first_member(from), *next = NULL;
         each && ready_count > 0 && from->member_count > ready_count; each = next) {
        next = LIST_NEXT(each, in_stream);
        if (is_ready(now, each))
            continue;
        if (fork)
            stream_move_member(each, fork);
        else if (!stream_set_apart(each, &now->audience->following))
            return false;
        fork = each->stream;
    }
    return true;
}

// Shared streams

static bool serve_shared(const publication *now, stream *served)
{
    if (!is_due(now, served))
        return true;
    if (!shed_laggards(now, served))
        return false;
    if (!is_ready(now, first_member(served))) {
        stream_move(served, &now->audience->following);
        return true;
    }
    stream_cost cost;
    parcel *snapshot = stream_encode(served, now->audience, now->paused, NULL, &cost);
    if (snapshot)
        stream_send(served, snapshot, now->outbox);
    return snapshot != NULL;
}

/// Returns null if there is none.
static stream *shared_stream(const audience *self, stream_format format)
{
    stream *each = LIST_FIRST(&self->shared);
    while (each && !stream_format_equals(each->format, format))
        each = LIST_NEXT(each, link);
    return each;
}

static bool is_current(const publication *now, const stream *of)
{
    return of->place.tick == now->tick && of->place.paused == now->paused &&
           of->place.revision == world_revision(now->audience->world);
}

// Following streams

static bool send_to_followers(const publication *now, stream *served, const stream *joined)
{
    audience *self = now->audience;
    const bool is_keyframe = stream_is_new(served);
    stream_cost cost;
    parcel *snapshot = stream_encode(served, self, now->paused, joined, &cost);
    if (!snapshot || (is_keyframe && !debts_limit_batch(now, served, cost.bytes))) {
        parcel_destroy(snapshot);
        return false;
    }
    debts_charge(self, served, is_keyframe, cost);
    stream_send(served, snapshot, now->outbox);
    return true;
}

static void merge(stream *from, stream *into)
{
    for (size_t left = from->member_count; left > 0; left--)
        stream_move_member(first_member(from), into);
}

static uint64_t tick_after(const publication *now, uint64_t duration_ms)
{
    return now->tick + (duration_ms * now->audience->tick_rate + 999) / 1000;
}

static void keep_apart(const publication *now, stream *laggard)
{
    room_member *member = first_member(laggard);
    if (laggard->apart_until == 0 && now->tick >= member->probation_until)
        member->relapses = 0;
    else if (laggard->apart_until == 0 && member->relapses < MOST_DOUBLINGS)
        member->relapses++;
    laggard->apart_until = tick_after(now, (uint64_t)KEEP_UP_MS << member->relapses);
}

static bool waits_for(const publication *now, const stream *newcomers, const stream *shared)
{
    return shared && shared->format.is_compact && stream_is_new(newcomers) && !now->paused &&
           !is_current(now, shared) &&
           (shared->next_tick - now->tick) * 1000 <=
               KEYFRAME_WAIT_MS * (uint64_t)now->audience->tick_rate;
}

/// Returns whether a stream that is due has to wait, and then sets when it is next looked at.
static bool put_off(const publication *now, stream *follower, const stream *shared)
{
    const uint32_t tick_rate = now->audience->tick_rate;
    follower->held_up = !is_ready(now, first_member(follower));
    if (follower->held_up) {
        keep_apart(now, follower);
        now->audience->skipped_snapshots += now->paused ? 0 : follower->member_count;
    } else if (debts_allow(now, follower) && !waits_for(now, follower, shared)) {
        return false;
    }
    if ((stream_is_new(follower) || follower->interest) && !follower->held_up)
        follower->next_tick = now->tick + 1;
    else
        stream_schedule(follower, now->tick, tick_rate);
    return true;
}

/// A stream that gets a snapshot is merged, made the shared one, or moved to `served`. Returns
/// false if memory is out.
static bool serve_following(const publication *now, stream *follower, stream_list *served)
{
    audience *self = now->audience;
    stream *shared = follower->interest ? NULL : shared_stream(self, follower->format);
    if (shared)
        follower->first_tick = shared->first_tick;
    if (!is_due(now, follower) || put_off(now, follower, shared))
        return true;
    const bool keeps_up = !follower->interest && now->tick >= follower->apart_until;
    const bool merges = keeps_up && shared && is_current(now, shared);
    if (!send_to_followers(now, follower, merges ? shared : NULL))
        return false;
    if (merges) {
        first_member(follower)->probation_until = tick_after(now, PROBATION_MS);
        merge(follower, shared);
    } else if (keeps_up && !shared) {
        follower->apart_until = 0;
        stream_move(follower, &self->shared);
    } else {
        stream_move(follower, served);
    }
    return true;
}

/// Those that were served go to the back of the line.
static bool serve_all_following(const publication *now)
{
    stream_list *line = &now->audience->following;
    stream_list served = LIST_HEAD_INITIALIZER(served);
    bool has_memory = true;
    for (stream *each = LIST_FIRST(line); each && has_memory; each = LIST_NEXT(each, link))
        if (is_due(now, each))
            has_memory = shed_laggards(now, each);
    for (stream *each = LIST_FIRST(line), *next = NULL; each && has_memory; each = next) {
        next = LIST_NEXT(each, link);
        has_memory = serve_following(now, each, &served);
    }
    stream *last = LIST_FIRST(line);
    while (last && LIST_NEXT(last, link))
        last = LIST_NEXT(last, link);
    for (stream *each = LIST_FIRST(&served); each; each = LIST_FIRST(&served)) {
        LIST_REMOVE(each, link);
        if (last)
            LIST_INSERT_AFTER(last, each, link);
        else
            LIST_INSERT_HEAD(line, each, link);
    }
    return has_memory;
}

// Taps

static bool serve_taps(const publication *now)
{
    const audience *self = now->audience;
    for (tap *each = LIST_FIRST(&self->taps); each; each = LIST_NEXT(each, link)) {
        const bool is_time = now->paused || now->tick >= each->next_tick || !tap_is_behind(each) ||
                             now->history_is_heavy ||
                             stream_events_after(each->place, &self->log) > EVENT_LOG_FLUSHED;
        if (is_time && !tap_catch_up(each))
            return false;
    }
    return true;
}

// The round

static bool serve_all(audience *self, bool paused, mail_queue *outbox)
{
    const publication now = {self, outbox, world_tick(self->world), paused,
                             world_history_is_heavy(self->world)};
    if (!arrears_dismiss_for_events(&now))
        return false;
    for (stream *each = LIST_FIRST(&self->shared), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (!serve_shared(&now, each))
            return false;
    }
    if (!LIST_EMPTY(&self->following)) {
        debts_pay(&now);
        if (!serve_all_following(&now))
            return false;
    }
    if (!serve_taps(&now))
        return false;
    arrears_forget(self);
    return !now.history_is_heavy || arrears_dismiss_for_history(&now);
}

bool audience_publish(audience *self, bool paused, mail_queue *outbox)
{
    self->is_spoilt = self->is_spoilt || !serve_all(self, paused, outbox);
    return !self->is_spoilt;
}

static uint64_t earliest_tick(const stream_list *streams, uint64_t tick)
{
    for (const stream *each = LIST_FIRST(streams); each; each = LIST_NEXT(each, link))
        if (each->next_tick < tick)
            tick = each->next_tick;
    return tick;
}

uint64_t audience_next_tick(const audience *self)
{
    uint64_t tick = earliest_tick(&self->following, earliest_tick(&self->shared, UINT64_MAX));
    for (const tap *each = LIST_FIRST(&self->taps); each; each = LIST_NEXT(each, link))
        if (tap_is_behind(each) && each->next_tick < tick)
            tick = each->next_tick;
    return tick;
}
