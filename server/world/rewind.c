// Records bodies' poses tick by tick. Only one that moves has a ring of them, and ticks in which it
// did not move are filled in when it next does: so sleep and parked ticks cost nothing.
#include "world/rewind.h"

#include <inttypes.h>
#include <string.h>

#define LONGEST_REWIND_S 0.5

enum {
    FIRST_BUCKETS = 16,
    // Awake bodies that are read before any of them is recorded.
    BATCH = 16,
};

static void *allocate(world *room, size_t size)
{
    wire_error unused;
    void *block = world_allocate(&room->memory, size, &unused);
    room->rewind->spoilt |= !block;
    return block;
}

// The table of tracks

static body_track **place_of(const world_rewind *self, uint32_t id)
{
    body_track **place = &self->buckets[id & (self->bucket_count - 1)];
    while (*place && (*place)->id != id)
        place = &(*place)->next_in_bucket;
    return place;
}

body_track *rewind_find(const world_rewind *self, uint32_t id)
{
    return *place_of(self, id);
}

static bool grow_table(world *room)
{
    world_rewind *self = room->rewind;
    body_track **old = self->buckets;
    const size_t old_count = self->bucket_count;
    const size_t count = old_count ? 2 * old_count : FIRST_BUCKETS;
    body_track **buckets = allocate(room, count * sizeof *buckets);
    if (!buckets)
        return false;
    self->buckets = buckets;
    self->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (body_track *track; (track = old[i]);) {
            old[i] = track->next_in_bucket;
            track->next_in_bucket = NULL;
            *place_of(self, track->id) = track;
        }
    world_release(&room->memory, old, old_count * sizeof *old);
    return true;
}

static void forget_past(world *room, body_track *track)
{
    world_link_remove(&track->in_recent);
    world_release(&room->memory, track->ring, room->rewind->ring_length * sizeof *track->ring);
    track->ring = NULL;
    body_form_destroy(room, track->form->older);
    track->form->older = NULL;
}

static void destroy_track(world *room, body_track *track)
{
    *place_of(room->rewind, track->id) = track->next_in_bucket;
    room->rewind->track_count--;
    forget_past(room, track);
    body_form_destroy(room, track->form);
    world_release(&room->memory, track, sizeof *track);
}

// Recording

uint64_t rewind_oldest_tick(const world *room)
{
    const world_rewind *self = room->rewind;
    return room->tick - self->first_tick > self->window_ticks ? room->tick - self->window_ticks
                                                              : self->first_tick;
}

const past_pose *rewind_pose(const world_rewind *self, const body_track *track, uint64_t tick)
{
    return track->ring && tick < track->changed_tick ? &track->ring[tick % self->ring_length]
                                                     : &track->pose;
}

// It has kept its pose since it last changed, and is about to change at `tick`.
static void bring_up_to(world_rewind *self, body_track *track, uint64_t tick)
{
    const uint64_t missed = tick - track->changed_tick;
    for (uint64_t age = 1; track->ring && age <= missed && age <= self->ring_length; age++)
        track->ring[(tick - age) % self->ring_length] = track->pose;
    track->changed_tick = tick;
    world_link_append(&self->recent, &track->in_recent);
}

// Returns the body's track, or null if it has none.
static body_track *read_pose(const world *room, orr_body_id body, past_pose *pose)
{
    orr_body_state state;
    orr_body_get_state(room->system, body, &state);
    const orr_vec3 p = state.position;
    const orr_quat q = state.rotation;
    *pose = (past_pose){{(float)p.x, (float)p.y, (float)p.z},
                        {(float)q.x, (float)q.y, (float)q.z, (float)q.w}};
    return rewind_find(room->rewind, world_body_id(state.user_data));
}

static void record_pose(world *room, body_track *track, const past_pose *pose, uint64_t tick)
{
    world_rewind *self = room->rewind;
    if (!track)
        return;
    if (!track->ring && tick > track->first_tick) {
        track->ring = allocate(room, self->ring_length * sizeof *pose);
        for (uint32_t i = 0; track->ring && i < self->ring_length; i++)
            track->ring[i] = track->pose;
    }
    bring_up_to(self, track, tick);
    track->pose = *pose;
}

static void add_track(world *room, const registry_entry *body, uint64_t tick)
{
    world_rewind *self = room->rewind;
    if (self->track_count == self->bucket_count && !grow_table(room))
        return;
    body_form *form = body_form_create(room, body, tick);
    body_track *track = form ? allocate(room, sizeof *track) : NULL;
    if (!track) {
        body_form_destroy(room, form);
        self->spoilt = true;
        return;
    }
    *track = (body_track){.id = body->id,
                          .user_data = world_user_data(body),
                          .first_tick = tick,
                          .gone_tick = UINT64_MAX,
                          .changed_tick = tick,
                          .form = form};
    world_link_init(&track->in_recent);
    *place_of(self, body->id) = track;
    self->track_count++;
}

static bool is_amended_since(const registry_amendment *amendment, uint64_t revision)
{
    for (size_t i = 0; amendment && i < amendment->shape_count; i++)
        if (amendment->shape_revisions[i] > revision)
            return true;
    return amendment && amendment->revision > revision;
}

static void renew_form(world *room, const registry_entry *body, uint64_t tick)
{
    body_track *track = rewind_find(room->rewind, body->id);
    body_form *form = track ? body_form_create(room, body, tick) : NULL;
    room->rewind->spoilt |= track && !form;
    if (!form)
        return;
    form->older = track->form;
    if (track->form->from_tick == tick) {
        form->older = track->form->older;
        track->form->older = NULL;
        body_form_destroy(room, track->form);
    }
    track->form = form;
    while (form->older && form->from_tick > rewind_oldest_tick(room))
        form = form->older;
    body_form_destroy(room, form->older);
    form->older = NULL;
}

// All but the motion of bodies that are awake.
static void note_changes(world *room, uint64_t tick)
{
    world_rewind *self = room->rewind;
    registry *bodies = &room->bodies;
    const uint64_t since = self->noted_revision;
    for (world_link *at = registry_changed_since(&bodies->present, since).first;
         at != &bodies->present; at = at->next) {
        const registry_entry *body = registry_entry_in_history(at);
        if (body->added_revision > since && body->has_shapes)
            add_track(room, body, tick);
        else if (is_amended_since(body->amendment, since))
            renew_form(room, body, tick);
        past_pose pose;
        record_pose(room, read_pose(room, world_handle(body), &pose), &pose, tick);
    }
    for (world_link *at = registry_changed_since(&bodies->removed, since).first;
         at != &bodies->removed; at = at->next) {
        body_track *track = rewind_find(self, registry_entry_in_history(at)->id);
        if (track) {
            bring_up_to(self, track, tick);
            track->gone_tick = tick;
        }
    }
    self->noted_revision = room->revision;
}

// Each write to a ring misses the cache. Fetching a batch's places ahead overlaps the waits.
static void note_batch(world *room, const orr_body_id *bodies, size_t count)
{
    const size_t place = (room->tick - 1) % room->rewind->ring_length;
    body_track *tracks[BATCH];
    past_pose poses[BATCH];
    for (size_t i = 0; i < count; i++) {
        tracks[i] = read_pose(room, bodies[i], &poses[i]);
        if (tracks[i] && tracks[i]->ring) {
            __builtin_prefetch(&tracks[i]->ring[place], 1);
            __builtin_prefetch(&tracks[i]->ring[place].rotation[3], 1);
        }
    }
    for (size_t i = 0; i < count; i++)
        record_pose(room, tracks[i], &poses[i], room->tick);
}

static void note_awake(world *room)
{
    world_rewind *self = room->rewind;
    const size_t count = orr_system_count(room->system, ORR_COUNT_AWAKE_BODIES);
    if (count > self->awake_capacity) {
        world_release(&room->memory, self->awake, self->awake_capacity * sizeof *self->awake);
        self->awake = allocate(room, 2 * count * sizeof *self->awake);
        self->awake_capacity = self->awake ? 2 * count : 0;
    }
    if (!self->awake)
        return;
    orr_system_awake_bodies(room->system, self->awake, count);
    for (size_t first = 0; first < count; first += BATCH)
        note_batch(room, self->awake + first, count - first < BATCH ? count - first : BATCH);
}

static void expire(world *room)
{
    const world_link *recent = &room->rewind->recent;
    for (world_link *next = recent->next; next != recent;) {
        body_track *track = WORLD_ITEM(next, body_track, in_recent);
        if (track->changed_tick > rewind_oldest_tick(room))
            return;
        next = next->next;
        if (track->gone_tick == UINT64_MAX)
            forget_past(room, track);
        else
            destroy_track(room, track);
    }
}

void rewind_note_command(world *room)
{
    expire(room);
    note_changes(room, room->tick + 1);
}

bool rewind_note_step(world *room, wire_error *error)
{
    expire(room);
    note_changes(room, room->tick);
    note_awake(room);
    if (!room->rewind->spoilt)
        return true;
    wire_error cause;
    world_out_of_memory(&room->memory, &cause);
    return wire_fail(error, WIRE_CODE(ROOM_FAILED), "failed at tick %" PRIu64 ": %s",
                     room->tick - 1, cause.message);
}

// The record's life

bool rewind_start(world *room, const Orrery__V1__Scene *scene, wire_error *error)
{
    if (!(scene->max_rewind >= 0 && scene->max_rewind <= LONGEST_REWIND_S)) {
        wire_fail(error, WIRE_CODE(INVALID), "must be from 0 to %g seconds, got %g",
                  LONGEST_REWIND_S, scene->max_rewind);
        return wire_error_in_field(error, "max_rewind");
    }
    if (scene->max_rewind == 0)
        return true;
    world_rewind *self = room->rewind = world_allocate(&room->memory, sizeof *self, error);
    if (!self)
        return false;
    self->first_tick = room->tick;
    // Rounding must not make 7 ticks of 0.1 s at 60 Hz.
    self->window_ticks = (uint32_t)ceil(scene->max_rewind * room->tick_rate * (1 - 1e-9));
    self->ring_length = self->window_ticks + 1;
    world_link_init(&self->recent);
    if (!world_define_system(scene, &self->stage_def, error))
        return false;
    self->stage_def.allocator = world_engine_allocator(&room->memory);
    if (grow_table(room))
        note_changes(room, room->tick);
    return !self->spoilt || world_out_of_memory(&room->memory, error);
}

void rewind_release(world *room)
{
    world_rewind *self = room->rewind;
    for (size_t i = 0; i < self->bucket_count; i++)
        while (self->buckets[i])
            destroy_track(room, self->buckets[i]);
    orr_system_destroy(self->stage);
    world_release(&room->memory, self->buckets, self->bucket_count * sizeof *self->buckets);
    world_release(&room->memory, self->awake, self->awake_capacity * sizeof *self->awake);
    world_release(&room->memory, self, sizeof *self);
}
