// Decides when each stream gets a snapshot, and addresses it to the stream's members.
#include "room/audience.h"

#include <stdlib.h>

#include "room/access.h"
#include "room/plain.h"

typedef struct stream {
    LIST_ENTRY(stream) link;
    stream_format format;
    /// Never empty.
    LIST_HEAD(, room_member) members;
    size_t member_count;
    /// Snapshot k is for the first tick that is k / rate seconds or more after `first_tick`.
    uint64_t first_tick, next_tick;
    // As of its last snapshot.
    uint64_t revision, tick;
    bool paused;
    /// The number of the first event that it has not sent. NO_EVENT_OWED if it wants none, or has
    /// only just joined.
    uint64_t next_event;
    plain_baseline baseline;
} stream;

static bool same_format(stream_format a, stream_format b)
{
    return a.rate == b.rate && a.encoding == b.encoding && a.velocities == b.velocities &&
           a.events == b.events;
}

// Membership

/// Returns null if no stream has this format.
static stream *youngest_stream(const audience *self, stream_format format)
{
    stream *found = NULL;
    for (stream *each = LIST_FIRST(&self->streams); each; each = LIST_NEXT(each, link))
        if (same_format(each->format, format))
            found = each;
    return found;
}

/// The stream of this format whose next snapshot is a keyframe. Returns null if memory is out.
static stream *newcomers_stream(audience *self, stream_format format, uint64_t next_event)
{
    stream *youngest = youngest_stream(self, format);
    if (youngest && youngest->revision == WORLD_FROM_NOTHING && youngest->next_event == next_event)
        return youngest;
    stream *added = malloc(sizeof *added);
    if (!added)
        return NULL;
    *added = (stream){.format = format,
                      .first_tick = youngest ? youngest->first_tick : world_tick(self->world),
                      .next_tick = UINT64_MAX,
                      .revision = WORLD_FROM_NOTHING,
                      .next_event = next_event};
    if (youngest)
        LIST_INSERT_AFTER(youngest, added, link);
    else
        LIST_INSERT_HEAD(&self->streams, added, link);
    return added;
}

static void enter_stream(room_member *member, stream *entered)
{
    member->stream = entered;
    LIST_INSERT_HEAD(&entered->members, member, link);
    entered->member_count++;
}

/// Returns the stream that it was in.
static stream *leave_stream(room_member *member)
{
    LIST_REMOVE(member, link);
    member->stream->member_count--;
    return member->stream;
}

static void drop_if_empty(stream *left)
{
    if (left->member_count > 0)
        return;
    LIST_REMOVE(left, link);
    plain_baseline_release(&left->baseline);
    free(left);
}

static uint32_t *head_count(audience *self, Orrery__V1__Role role)
{
    return role == ROLE_PLAYER ? &self->players : &self->spectators;
}

room_member *audience_add(audience *self, void *client, Orrery__V1__Role role, stream_format format)
{
    room_member *member = malloc(sizeof *member);
    stream *entered = member ? newcomers_stream(self, format, NO_EVENT_OWED) : NULL;
    if (!entered) {
        free(member);
        return NULL;
    }
    *member = (room_member){.client = client, .role = role};
    enter_stream(member, entered);
    ++*head_count(self, role);
    self->listeners += format.events;
    return member;
}

void audience_remove(audience *self, room_member *member)
{
    --*head_count(self, member->role);
    if (member->stream->format.events && --self->listeners == 0)
        event_log_clear(&self->log);
    drop_if_empty(leave_stream(member));
    free(member);
}

room_member *audience_any_member(const audience *self)
{
    const stream *first = LIST_FIRST(&self->streams);
    return first ? LIST_FIRST(&first->members) : NULL;
}

bool audience_has_events_from(const audience *self, const room_member *member, uint64_t number)
{
    return !member->stream->format.events || number >= self->log.first;
}

bool audience_resync(audience *self, room_member *member, uint64_t missed_event)
{
    const stream_format format = member->stream->format;
    stream *to = newcomers_stream(self, format, format.events ? missed_event : NO_EVENT_OWED);
    if (!to)
        return false;
    stream *from = leave_stream(member);
    enter_stream(member, to);
    drop_if_empty(from);
    return true;
}

// Events

bool audience_note_events(audience *self)
{
    size_t count = 0;
    const world_event *events = world_events(self->world, &count);
    return self->listeners == 0 || event_log_append(&self->log, events, count);
}

static uint64_t unsent_events(const audience *self, const stream *of)
{
    return of->next_event == NO_EVENT_OWED ? 0 : event_log_end(&self->log) - of->next_event;
}

static bool add_events(const audience *self, const stream *of, Orrery__V1__Snapshot *snapshot,
                       wire_arena *arena)
{
    if (!of->format.events)
        return true;
    const uint64_t from = event_log_end(&self->log) - unsent_events(self, of);
    return event_log_tell(&self->log, from, arena, snapshot) &&
           (!snapshot->keyframe || world_list_touching(self->world, arena, snapshot));
}

// Snapshots

static bool is_due(const audience *self, const stream *candidate, bool paused)
{
    if (candidate->format.rate == 0)
        return false;
    if (candidate->revision == WORLD_FROM_NOTHING || candidate->paused != paused)
        return true;
    // Ahead of its rate, so that a slow stream cannot make the log grow.
    if (unsent_events(self, candidate) > EVENT_LOG_KEPT)
        return true;
    const uint64_t tick = world_tick(self->world);
    if (paused)
        return candidate->tick != tick || candidate->revision != world_revision(self->world);
    return tick >= candidate->next_tick;
}

static uint64_t tick_of_next_snapshot(const stream *of, uint64_t tick_rate)
{
    const uint64_t rate = of->format.rate;
    const uint64_t number = (of->tick - of->first_tick) * rate / tick_rate + 1;
    return of->first_tick + (number * tick_rate + rate - 1) / rate;
}

static bool encode_snapshot(audience *self, stream *of, bool paused, snapshot_parcel *parcel)
{
    // The world's own memory cap bounds what it can have to tell.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes changes;
    parcel->frame = NULL;
    if (world_changes_since(self->world, of->revision, &arena, &changes) &&
        plain_add_states(&of->baseline, of->format.velocities, &changes, &arena) &&
        add_events(self, of, &changes.snapshot, &arena)) {
        changes.snapshot.has_paused = changes.snapshot.paused = paused;
        Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
        message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT;
        message.snapshot = &changes.snapshot;
        parcel->frame = shared_frame_encode(&message, changes.geometries, changes.geometry_count);
        parcel->tick = changes.snapshot.tick;
        parcel->keyframe = changes.snapshot.keyframe;
        parcel->paused = paused;
    }
    wire_arena_release(&arena);
    return parcel->frame != NULL;
}

static bool send_snapshot(audience *self, stream *to, bool paused, mail_queue *outbox)
{
    snapshot_parcel *parcel = malloc(sizeof *parcel + to->member_count * sizeof *parcel->clients);
    if (!parcel || !encode_snapshot(self, to, paused, parcel)) {
        free(parcel);
        return false;
    }
    parcel->frame->first_event = to->next_event;
    parcel->mail.kind = MAIL_SNAPSHOT;
    parcel->client_count = 0;
    for (room_member *member = LIST_FIRST(&to->members); member; member = LIST_NEXT(member, link))
        parcel->clients[parcel->client_count++] = member->client;

    to->revision = world_revision(self->world);
    to->tick = parcel->tick;
    to->paused = paused;
    if (to->format.events)
        to->next_event = event_log_end(&self->log);
    to->next_tick = tick_of_next_snapshot(to, self->tick_rate);
    STAILQ_INSERT_TAIL(outbox, &parcel->mail, link);
    return true;
}

static void merge(stream *from, stream *into)
{
    while (from->member_count > 0) {
        room_member *member = LIST_FIRST(&from->members);
        leave_stream(member);
        enter_stream(member, into);
    }
    drop_if_empty(from);
}

bool audience_publish(audience *self, bool paused, mail_queue *outbox)
{
    uint64_t oldest = world_revision(self->world);
    uint64_t oldest_event = event_log_end(&self->log);
    stream *older = NULL;
    for (stream *each = LIST_FIRST(&self->streams), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        if (is_due(self, each, paused) && !send_snapshot(self, each, paused, outbox))
            return false;
        if (each->revision != WORLD_FROM_NOTHING && each->revision < oldest)
            oldest = each->revision;
        if (each->next_event < oldest_event)
            oldest_event = each->next_event;
        if (older && same_format(older->format, each->format) && older->revision == each->revision)
            merge(each, older);
        else
            older = each;
    }
    world_forget_before(self->world, oldest);
    event_log_trim(&self->log, oldest_event);
    return true;
}

uint64_t audience_next_tick(const audience *self)
{
    uint64_t tick = UINT64_MAX;
    for (const stream *each = LIST_FIRST(&self->streams); each; each = LIST_NEXT(each, link))
        if (each->next_tick < tick)
            tick = each->next_tick;
    return tick;
}
