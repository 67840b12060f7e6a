// Who is in a room, and the messages to them that are not snapshots.
#include "room/audience.h"

#include <stdlib.h>

#include "room/access.h"
#include "room/stream.h"

static bool wants_compact(const Orrery__V1__Join *join)
{
    return join->encoding == ORRERY__V1__ENCODING__ENCODING_COMPACT;
}

static bool check_join(const audience *self, const Orrery__V1__Join *join, const char *player,
                       wire_error *error)
{
    if (join->encoding != ORRERY__V1__ENCODING__ENCODING_PLAIN && !wants_compact(join))
        return wire_fail(error, WIRE_CODE(INVALID), "encoding: must be plain or compact");
    if (join->events && join->snapshot_rate == 0)
        return wire_fail(error, WIRE_CODE(INVALID),
                         "events: come in snapshots, so `snapshot_rate` must be above 0");
    return interest_check(self->world, join->interest, player, error) ||
           wire_error_in_field(error, "interest");
}

/// The stream of this format whose next snapshot is a keyframe. Returns null if memory is out.
static stream *newcomers_stream(audience *self, stream_format format)
{
    stream *last = NULL;
    for (stream *each = LIST_FIRST(&self->following); each; each = LIST_NEXT(each, link)) {
        if (stream_is_new(each) && !each->interest && stream_format_equals(each->format, format))
            return each;
        last = each;
    }
    stream *added = stream_create(format, world_tick(self->world));
    if (added && last)
        LIST_INSERT_AFTER(last, added, link);
    else if (added)
        LIST_INSERT_HEAD(&self->following, added, link);
    return added;
}

static bool start_snapshots(audience *self, room_member *member, const Orrery__V1__Join *join)
{
    if (join->snapshot_rate == 0)
        return true;
    const uint32_t rate =
        join->snapshot_rate < self->tick_rate ? join->snapshot_rate : self->tick_rate;
    stream *entered = newcomers_stream(
        self, (stream_format){rate, wants_compact(join), join->velocities, join->events});
    if (!entered)
        return false;
    stream_enter(entered, member);
    self->listeners += join->events != 0;
    return true;
}

static void stop_snapshots(audience *self, room_member *member)
{
    if (!member->stream)
        return;
    if (member->stream->format.events && --self->listeners == 0)
        event_log_clear(&self->log);
    member->trail = audience_trail(member);
    stream_leave(member);
}

/// The user whose view the room may limit, or null.
static const char *player_of(Orrery__V1__Role role, const char *user)
{
    return role == ROLE_PLAYER ? user : NULL;
}

/// Takes a checked interest. Returns false if memory is out.
static bool narrow_view(audience *self, room_member *member, const Orrery__V1__Interest *wanted)
{
    const char *player = player_of(member->role, member->user);
    if (!member->stream)
        return true;
    member->stream->interest_has_changed = member->stream->interest != NULL;
    if (member->stream->interest)
        return interest_set(member->stream->interest, wanted);
    if (!interest_is_needed(self->world, wanted, player))
        return true;
    if (member->stream->member_count == 1)
        stream_move(member->stream, &self->following);
    else if (!stream_set_apart(member, &self->following))
        return false;
    member->stream->interest = interest_create(self->world, wanted, player);
    member->stream->interest_has_changed = true;
    return member->stream->interest != NULL;
}

room_member *audience_add(audience *self, const member_settings *settings, wire_error *error)
{
    if (!check_join(self, settings->join, player_of(settings->role, settings->user), error))
        return NULL;
    room_member *member = malloc(sizeof *member);
    if (member)
        *member = (room_member){.client = settings->client,
                                .role = settings->role,
                                .user = settings->user,
                                .audience = self,
                                .gate = settings->gate};
    if (!member || !start_snapshots(self, member, settings->join) ||
        !narrow_view(self, member, settings->join->interest)) {
        if (member)
            stop_snapshots(self, member);
        free(member);
        wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
        return NULL;
    }
    LIST_INSERT_HEAD(&self->members, member, in_audience);
    return member;
}

void audience_remove(audience *self, room_member *member)
{
    stop_snapshots(self, member);
    LIST_REMOVE(member, in_audience);
    free(member);
}

bool audience_set_interest(audience *self, room_member *member, const Orrery__V1__Interest *wanted,
                           wire_error *error)
{
    if (!interest_check(self->world, wanted, player_of(member->role, member->user), error))
        return wire_error_in_field(error, "set_interest");
    return narrow_view(self, member, wanted) ||
           wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
}

interest_trail audience_trail(const room_member *member)
{
    return member->stream && member->stream->interest ? interest_get_trail(member->stream->interest)
                                                      : member->trail;
}

void audience_resume_trail(room_member *member, interest_trail trail)
{
    if (member->stream && member->stream->interest)
        interest_resume_trail(member->stream->interest, trail);
}

uint32_t audience_rate(const room_member *member)
{
    return member->stream ? member->stream->format.rate : 0;
}

void audience_note_applied(room_member *member, uint64_t sequence, uint64_t tick)
{
    member->applied = (applied_mark){sequence, tick};
}

bool audience_note_events(audience *self)
{
    size_t count = 0;
    const world_event *events = world_events(self->world, &count);
    return self->listeners == 0 || event_log_append(&self->log, events, count);
}

/// They all follow, so that their keyframes are within the same budget as newcomers' are.
static void restart_streams(audience *self)
{
    while (!LIST_EMPTY(&self->shared))
        stream_move(LIST_FIRST(&self->shared), &self->following);
    for (stream *each = LIST_FIRST(&self->following); each; each = LIST_NEXT(each, link))
        stream_restart(each);
}

bool audience_feed(audience *self, const mirror_input *input, wire_error *error)
{
    const bool fed = mirror_feed(self->world, input, error);
    if (!fed || input->snapshot->keyframe)
        restart_streams(self);
    return fed && (audience_note_events(self) || fail_for_memory(error));
}

void audience_rewind(audience *self, uint64_t tick)
{
    mirror_rewind(self->world, tick);
    restart_streams(self);
    for (stream *each = LIST_FIRST(&self->following); each; each = LIST_NEXT(each, link))
        each->first_tick = each->next_tick = tick;
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_audience))
        each->probation_until = 0;
    self->debt_tick = tick;
}

// Messages

bool audience_send(audience *self, const Orrery__V1__ServerMessage *message,
                   member_filter_fn *wants, const void *user, mail_queue *outbox)
{
    size_t count = 0;
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_audience))
        count += !wants || wants(each, user);
    if (count == 0)
        return true;
    parcel *sent = parcel_create(PARCEL_MESSAGE, count);
    if (sent)
        sent->frame = shared_frame_encode(message, NULL, 0);
    if (!sent || !sent->frame) {
        parcel_destroy(sent);
        return false;
    }
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_audience))
        if (!wants || wants(each, user))
            sent->recipients[sent->recipient_count++] = (parcel_recipient){.client = each->client};
    STAILQ_INSERT_TAIL(outbox, &sent->mail, link);
    return true;
}

bool audience_dismiss(audience *self, room_member *member, const wire_error *reason,
                      mail_queue *outbox)
{
    parcel *sent = parcel_create(PARCEL_DISMISSAL, 1);
    if (sent)
        sent->reason = malloc(sizeof *reason);
    if (!sent || !sent->reason) {
        parcel_destroy(sent);
        return false;
    }
    *sent->reason = *reason;
    sent->recipients[sent->recipient_count++] = (parcel_recipient){.client = member->client};
    STAILQ_INSERT_TAIL(outbox, &sent->mail, link);
    stop_snapshots(self, member);
    return true;
}
