// Takes a snapshot's events into a mirror, and follows from them what is touching.
#include <stdlib.h>

#include "world/mirror_private.h"

#define KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

typedef struct mirror_touch {
    uint32_t shapes[2], bodies[2];
    bool is_visit, begins;
    /// Of two changes to one touch, the one with the higher number came later.
    size_t number;
} mirror_touch;

// Touches

static int by_shapes(const mirror_touch *a, const mirror_touch *b)
{
    for (size_t i = 0; i < 2; i++)
        if (a->shapes[i] != b->shapes[i])
            return a->shapes[i] > b->shapes[i] ? 1 : -1;
    return a->is_visit - b->is_visit;
}

static int by_shapes_then_number(const void *left, const void *right)
{
    const mirror_touch *a = left;
    const mirror_touch *b = right;
    const int order = by_shapes(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

void mirror_release_touches(world *self)
{
    world_mirror *mirror = self->mirror;
    world_release(&self->memory, mirror->touches, mirror->touch_capacity * sizeof(mirror_touch));
    mirror->touches = NULL;
    mirror->touch_count = mirror->touch_capacity = 0;
}

/// Writes what is open after the sorted `changes`, and returns how many that is.
static size_t merge(const world_mirror *self, const mirror_touch *changes, size_t change_count,
                    mirror_touch *out)
{
    size_t count = 0, old = 0;
    for (size_t i = 0; i < change_count; i++) {
        if (i + 1 < change_count && by_shapes(&changes[i], &changes[i + 1]) == 0)
            continue;
        for (; old < self->touch_count && by_shapes(&self->touches[old], &changes[i]) <= 0; old++)
            if (by_shapes(&self->touches[old], &changes[i]) < 0)
                out[count++] = self->touches[old];
        if (changes[i].begins)
            out[count++] = changes[i];
    }
    while (old < self->touch_count)
        out[count++] = self->touches[old++];
    return count;
}

static size_t list_changes(Orrery__V1__Event *const *events, size_t event_count, mirror_touch *out)
{
    size_t count = 0;
    for (size_t i = 0; i < event_count; i++) {
        const Orrery__V1__Event *event = events[i];
        const bool begins =
            event->kind == KIND(CONTACT_BEGAN) || event->kind == KIND(SENSOR_ENTERED);
        const bool is_visit =
            event->kind == KIND(SENSOR_ENTERED) || event->kind == KIND(SENSOR_LEFT);
        if (begins || is_visit || event->kind == KIND(CONTACT_ENDED))
            out[count++] = (mirror_touch){{event->shape_a, event->shape_b},
                                          {event->body_a, event->body_b},
                                          is_visit,
                                          begins,
                                          i};
    }
    return count;
}

static bool follow_touches(const feeding *now, Orrery__V1__Event *const *events, size_t event_count)
{
    world *room = now->room;
    world_mirror *self = room->mirror;
    if (event_count == 0)
        return true;
    const size_t capacity = self->touch_count + event_count;
    mirror_touch *changes =
        world_allocate(&room->memory, event_count * sizeof *changes, now->error);
    mirror_touch *open =
        changes ? world_allocate(&room->memory, capacity * sizeof *open, now->error) : NULL;
    if (open) {
        const size_t change_count = list_changes(events, event_count, changes);
        qsort(changes, change_count, sizeof *changes, by_shapes_then_number);
        const size_t count = merge(self, changes, change_count, open);
        mirror_release_touches(room);
        self->touches = open;
        self->touch_count = count;
        self->touch_capacity = capacity;
    }
    world_release(&room->memory, changes, event_count * sizeof *changes);
    return open != NULL;
}

world_event *mirror_touching(const world_mirror *self, wire_arena *arena, size_t *count)
{
    *count = self->touch_count;
    world_event *events = wire_arena_allocate(arena, *count, sizeof *events);
    for (size_t i = 0; events && i < *count; i++) {
        const mirror_touch *touch = &self->touches[i];
        events[i] =
            (world_event){.kind = touch->is_visit ? KIND(SENSOR_ENTERED) : KIND(CONTACT_BEGAN),
                          .bodies = {touch->bodies[0], touch->bodies[1]},
                          .shapes = {touch->shapes[0], touch->shapes[1]}};
    }
    return events;
}

// Events

/// As old as it was, but no older than the last feeding, so that a fast replay keeps their order.
static uint64_t tick_of(const feeding *now, const Orrery__V1__Event *event)
{
    const uint64_t tick = now->room->tick;
    const uint64_t elapsed = tick - now->room->mirror->fed_tick;
    const uint64_t age = event->tick < now->snapshot->tick ? now->snapshot->tick - event->tick : 0;
    if (age < elapsed)
        return tick - age;
    return elapsed > 0 ? tick - elapsed + 1 : tick;
}

static world_event read_event(const feeding *now, const Orrery__V1__Event *event)
{
    world_event out = {.tick = tick_of(now, event),
                       .kind = event->kind,
                       .bodies = {event->body_a, event->body_b},
                       .shapes = {event->shape_a, event->shape_b},
                       .joint = event->joint,
                       .impulse = event->impulse};
    for (size_t i = 0; i < 3 && event->n_point == 3 && event->n_normal == 3; i++) {
        out.point[i] = event->point[i];
        out.normal[i] = event->normal[i];
    }
    return out;
}

bool mirror_feed_events(const feeding *now)
{
    world *room = now->room;
    const Orrery__V1__Snapshot *snapshot = now->snapshot;
    if (!world_reserve_events(room, snapshot->n_events, now->error))
        return false;
    for (size_t i = 0; i < snapshot->n_events; i++)
        room->events[i] = read_event(now, snapshot->events[i]);
    room->event_count = snapshot->n_events;
    return snapshot->keyframe ? follow_touches(now, snapshot->touching, snapshot->n_touching)
                              : follow_touches(now, snapshot->events, snapshot->n_events);
}
