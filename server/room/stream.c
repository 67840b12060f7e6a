// Keeps a stream's members, and encodes its snapshots.
#include "room/stream.h"

#include <stdlib.h>

/// A client's changes of interest may have this many bodies described a second: 4% of a core.
#define WIDENING_BODIES_PER_S 20000

bool stream_format_equals(stream_format a, stream_format b)
{
    return a.rate == b.rate && a.is_compact == b.is_compact && a.velocities == b.velocities &&
           a.events == b.events;
}

stream *stream_create(stream_format format, uint64_t tick)
{
    stream *self = malloc(sizeof *self);
    if (self)
        *self = (stream){.format = format,
                         .first_tick = tick,
                         .next_tick = tick,
                         .place = STREAM_START,
                         .baseline = states_start(format.is_compact, format.velocities)};
    return self;
}

bool stream_set_apart(room_member *member, stream_list *list)
{
    const stream *from = member->stream;
    stream *fork = stream_create(from->format, from->first_tick);
    if (!fork || !states_fork(&fork->baseline, &from->baseline)) {
        free(fork);
        return false;
    }
    fork->next_tick = from->next_tick;
    fork->place = from->place;
    LIST_INSERT_HEAD(list, fork, link);
    stream_move_member(member, fork);
    return true;
}

void stream_move(stream *self, stream_list *list)
{
    LIST_REMOVE(self, link);
    LIST_INSERT_HEAD(list, self, link);
}

void stream_enter(stream *self, room_member *member)
{
    member->stream = self;
    LIST_INSERT_HEAD(&self->members, member, in_stream);
    self->member_count++;
}

void stream_leave(room_member *member)
{
    stream *self = member->stream;
    member->stream = NULL;
    LIST_REMOVE(member, in_stream);
    if (--self->member_count > 0)
        return;
    LIST_REMOVE(self, link);
    interest_destroy(self->interest);
    states_release(&self->baseline);
    free(self);
}

void stream_move_member(room_member *member, stream *to)
{
    stream_leave(member);
    stream_enter(to, member);
}

void stream_restart(stream *self)
{
    self->place = STREAM_START;
    self->apart_until = 0;
    if (self->interest)
        interest_forget_touches(self->interest);
}

uint64_t stream_events_after(stream_place place, const event_log *log)
{
    return place.next_event == NO_EVENT_OWED ? 0 : event_log_end(log) - place.next_event;
}

uint64_t stream_tick_after(uint64_t tick, uint32_t rate, uint32_t tick_rate)
{
    const uint64_t number = tick * rate / tick_rate + 1;
    return (number * tick_rate + rate - 1) / rate;
}

void stream_schedule(stream *self, uint64_t tick, uint32_t tick_rate)
{
    self->next_tick =
        self->first_tick + stream_tick_after(tick - self->first_tick, self->format.rate, tick_rate);
}

// Snapshots

bool stream_add_events(stream_place place, const audience *room, Orrery__V1__Snapshot *snapshot,
                       wire_arena *arena)
{
    const size_t count = (size_t)stream_events_after(place, &room->log);
    snapshot->n_events = count;
    if (count > 0)
        snapshot->events = world_describe_events(event_log_last(&room->log, count), count, arena);
    return (count == 0 || snapshot->events) &&
           (!snapshot->keyframe || world_list_touching(room->world, arena, snapshot));
}

static bool add_events(const stream *self, const audience *room, Orrery__V1__Snapshot *snapshot,
                       wire_arena *arena)
{
    return !self->format.events || stream_add_events(self->place, room, snapshot, arena);
}

static bool collect(const stream *self, const audience *room, bool paused, wire_arena *arena,
                    world_changes *changes)
{
    if (!self->interest)
        return world_changes_since(room->world, self->place.revision, arena, changes) &&
               add_events(self, room, &changes->snapshot, arena);
    const size_t event_count = (size_t)stream_unsent_events(self, &room->log);
    const interest_request request = {.revision = self->place.revision,
                                      .paused = paused,
                                      .velocities = self->format.velocities,
                                      .wants_events = self->format.events,
                                      .events = event_log_last(&room->log, event_count),
                                      .event_count = event_count};
    return interest_changes(self->interest, &request, arena, changes);
}

static parcel *wrap(const stream *self, const audience *room, world_changes *changes, bool paused)
{
    changes->snapshot.playback = room->playback;
    changes->snapshot.has_paused = changes->snapshot.paused = paused;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT;
    message.snapshot = &changes->snapshot;
    parcel *made = parcel_create(PARCEL_SNAPSHOT, self->member_count);
    if (!made)
        return NULL;
    made->tick = changes->snapshot.tick;
    made->paused = paused;
    made->frame = shared_frame_encode(&message, changes->geometries, changes->geometry_count);
    if (made->frame)
        return made;
    parcel_destroy(made);
    return NULL;
}

parcel *stream_encode(stream *self, const audience *room, bool paused, const stream *joined,
                      stream_cost *cost)
{
    // The world's own memory cap bounds what it can have to tell.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes changes;
    parcel *made = NULL;
    if (collect(self, room, paused, &arena, &changes)) {
        cost->bodies = changes.body_count + (joined ? joined->baseline.compact.table.count : 0);
        if (states_add(&self->baseline, joined ? &joined->baseline : NULL, room->world, &changes,
                       &arena))
            made = wrap(self, room, &changes, paused);
    }
    if (made && self->interest)
        interest_note_sent(self->interest, &changes.snapshot);
    wire_arena_release(&arena);
    if (!made)
        return NULL;
    const bool has_widened = self->interest_has_changed && !changes.snapshot.keyframe;
    const uint64_t rest_ticks =
        has_widened ? changes.snapshot.n_added_bodies * room->tick_rate / WIDENING_BODIES_PER_S : 0;
    self->interest_has_changed = false;
    cost->bytes = made->frame->size;
    self->place =
        (stream_place){world_revision(room->world), made->tick,
                       self->format.events ? event_log_end(&room->log) : NO_EVENT_OWED, paused};
    stream_schedule(self, made->tick + rest_ticks, room->tick_rate);
    return made;
}

parcel *stream_encode_events(stream *self, const audience *room)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    world_changes changes = {.snapshot = ORRERY__V1__SNAPSHOT__INIT};
    changes.snapshot.has_tick = true;
    changes.snapshot.tick = world_tick(room->world);
    parcel *made = add_events(self, room, &changes.snapshot, &arena)
                       ? wrap(self, room, &changes, self->place.paused)
                       : NULL;
    wire_arena_release(&arena);
    self->place.next_event = event_log_end(&room->log);
    return made;
}

void stream_send(const stream *self, parcel *snapshot, mail_queue *outbox)
{
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_stream)) {
        snapshot->recipients[snapshot->recipient_count++] =
            (parcel_recipient){each->client, each->applied};
        each->applied = (applied_mark){0};
    }
    STAILQ_INSERT_TAIL(outbox, &snapshot->mail, link);
}
