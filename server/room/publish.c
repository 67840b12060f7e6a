// Decides which streams get a snapshot now, and moves members between them.
//
// Shared streams go first. Keyframes and laggards then share fixed budgets, so that neither a crowd
// of newcomers nor a crowd of slow clients holds up those who are watching.
#include "room/access.h"
#include "room/stream.h"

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
/// A laggard goes back to the shared stream once it has kept up for this long. The frame that takes
/// it back may be what makes it fall behind, so each relapse within its probation doubles the time.
#define KEEP_UP_MS 250
#define PROBATION_MS 1000
#define MOST_DOUBLINGS 7
/// A compact keyframe waits this long to go with the shared stream's next snapshot. Otherwise the
/// predictor's state has to follow it.
#define KEYFRAME_WAIT_MS 50

// One round of snapshots.
typedef struct publication {
    audience *audience;
    mail_queue *outbox;
    uint64_t tick;
    bool paused;
    /// Whether removed things have to be forgotten soon.
    bool history_is_heavy;
} publication;

static room_member *first_member(const stream *of)
{
    return LIST_FIRST(&of->members);
}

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

/// A running room looks again at the stream's next tick, but a paused one has to be woken.
static bool is_ready(const publication *now, const room_member *member)
{
    return stream_gate_is_open(member->gate, now->paused);
}

static void send_to_all(const stream *to, parcel *snapshot, mail_queue *outbox)
{
    for (room_member *each = first_member(to); each; each = LIST_NEXT(each, in_stream))
        stream_address(snapshot, each);
    STAILQ_INSERT_TAIL(outbox, &snapshot->mail, link);
}

static void move_member(room_member *member, stream *to)
{
    stream_leave(member);
    stream_enter(to, member);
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
            move_member(each, fork);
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
        send_to_all(served, snapshot, now->outbox);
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

static uint64_t paid_off(uint64_t debt, uint64_t ticks, uint64_t per_tick)
{
    return ticks > debt / per_tick ? 0 : debt - ticks * per_tick;
}

static void pay_debts(const publication *now)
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

static bool is_affordable(const publication *now, const stream *candidate)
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

/// Puts off those for whom this keyframe's batch has no room, the latest to come first.
static bool limit_batch(const publication *now, stream *newcomers, size_t keyframe_bytes)
{
    const size_t most = 1 + KEYFRAME_BATCH_BYTES / keyframe_bytes;
    if (now->paused || newcomers->member_count <= most)
        return true;
    stream *waiting = stream_create(newcomers->format, now->tick);
    if (!waiting)
        return false;
    LIST_INSERT_AFTER(newcomers, waiting, link);
    while (newcomers->member_count > most)
        move_member(first_member(newcomers), waiting);
    return true;
}

static bool send_to_followers(const publication *now, stream *served, const stream *joined)
{
    audience *self = now->audience;
    const bool is_keyframe = stream_is_new(served);
    stream_cost cost;
    parcel *snapshot = stream_encode(served, self, now->paused, joined, &cost);
    if (!snapshot || (is_keyframe && !limit_batch(now, served, cost.bytes))) {
        parcel_destroy(snapshot);
        return false;
    }
    if (is_keyframe)
        self->keyframe_debt_bytes += cost.bytes * (served->member_count + KEYFRAME_ENCODING_WEIGHT);
    else if (served->interest)
        *view_debt_bodies(self, served) += view_cost_bodies(served);
    else
        self->laggard_debt_bodies += cost.bodies;
    send_to_all(served, snapshot, now->outbox);
    return true;
}

static void merge(stream *from, stream *into)
{
    for (size_t left = from->member_count; left > 0; left--)
        move_member(first_member(from), into);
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
    } else if (is_affordable(now, follower) && !waits_for(now, follower, shared)) {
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

// What the room keeps for its streams

static void note_oldest(const stream_list *streams, stream_place *oldest)
{
    for (const stream *each = LIST_FIRST(streams); each; each = LIST_NEXT(each, link)) {
        if (!stream_is_new(each) && each->place.revision < oldest->revision)
            oldest->revision = each->place.revision;
        if (each->place.next_event < oldest->next_event)
            oldest->next_event = each->place.next_event;
    }
}

static void forget_what_all_have(audience *self)
{
    stream_place oldest = {.revision = world_revision(self->world),
                           .next_event = event_log_end(&self->log)};
    note_oldest(&self->shared, &oldest);
    note_oldest(&self->following, &oldest);
    world_forget_before(self->world, oldest.revision);
    event_log_trim(&self->log, oldest.next_event);
}

/// Only those who were already held up in an earlier round, so that no single burst is to blame.
static bool dismiss_for_events(const publication *now)
{
    audience *self = now->audience;
    for (stream *each = LIST_FIRST(&self->following), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (!each->held_up || stream_unsent_events(each, &self->log) <= EVENT_LOG_LIMIT ||
            is_ready(now, first_member(each)))
            continue;
        wire_error reason;
        wire_fail(&reason, WIRE_CODE(TOO_SLOW), "the client fell more than %d events behind",
                  EVENT_LOG_LIMIT);
        if (!audience_dismiss(self, first_member(each), &reason, now->outbox))
            return false;
    }
    return true;
}

/// All who could take a snapshot have had one by now, so the rest is kept for those who cannot.
static bool dismiss_for_history(const publication *now)
{
    audience *self = now->audience;
    while (world_history_is_heavy(self->world)) {
        const stream *oldest = NULL;
        for (const stream *each = LIST_FIRST(&self->following); each; each = LIST_NEXT(each, link))
            if (each->held_up && !stream_is_new(each) &&
                each->place.revision != world_revision(self->world) &&
                (!oldest || each->place.revision < oldest->place.revision))
                oldest = each;
        if (!oldest)
            return true;
        wire_error reason;
        wire_fail(&reason, WIRE_CODE(TOO_SLOW),
                  "the client fell too far behind: the room has no memory for the removals that it "
                  "has yet to read");
        if (!audience_dismiss(self, first_member(oldest), &reason, now->outbox))
            return false;
        forget_what_all_have(self);
    }
    return true;
}

bool audience_publish(audience *self, bool paused, mail_queue *outbox)
{
    const publication now = {self, outbox, world_tick(self->world), paused,
                             world_history_is_heavy(self->world)};
    if (!dismiss_for_events(&now))
        return false;
    for (stream *each = LIST_FIRST(&self->shared), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (!serve_shared(&now, each))
            return false;
    }
    if (!LIST_EMPTY(&self->following)) {
        pay_debts(&now);
        if (!serve_all_following(&now))
            return false;
    }
    forget_what_all_have(self);
    return !now.history_is_heavy || dismiss_for_history(&now);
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
    return earliest_tick(&self->following, earliest_tick(&self->shared, UINT64_MAX));
}

// Endings. If memory is out, the last events are lost with the room or the member.

static void send_last_events(audience *self, stream *to, bool paused, bool failed,
                             mail_queue *outbox)
{
    // Which events an interest lets through depends on the state.
    if (stream_unsent_events(to, &self->log) == 0 || (failed && to->interest))
        return;
    stream_cost cost;
    parcel *snapshot =
        failed ? stream_encode_events(to, self) : stream_encode(to, self, paused, NULL, &cost);
    if (snapshot)
        send_to_all(to, snapshot, outbox);
}

void audience_send_last_events(audience *self, room_member *member, bool paused, mail_queue *outbox)
{
    if (!member->stream || stream_unsent_events(member->stream, &self->log) == 0)
        return;
    if (member->stream->member_count == 1 || stream_set_apart(member, &self->following))
        send_last_events(self, member->stream, paused, false, outbox);
}

void audience_finish(audience *self, bool paused, bool failed, mail_queue *outbox)
{
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_audience))
        if (each->stream)
            send_last_events(self, each->stream, paused, failed, outbox);
}
