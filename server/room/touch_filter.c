// Passes on the events between bodies that the client knows. Then it makes up an end for each touch
// that has left the view, and a beginning for each that has entered it.
#include "room/touch_filter.h"

#include <stdlib.h>
#include <string.h>

#define KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

typedef struct open_touch {
    uint32_t shapes[2], bodies[2];
    bool sensor;
} open_touch;

// A snapshot's events in the making.
typedef struct telling {
    touch_filter *filter;
    world_view *view;
    wire_arena *arena;
    uint64_t tick;
    /// Until they are described, those that have no point to tell have a `tick` of 0.
    world_event *events;
    uint64_t *ticks;
    size_t count, capacity;
} telling;

static bool begins(const world_event *event)
{
    return event->kind == KIND(CONTACT_BEGAN) || event->kind == KIND(SENSOR_ENTERED);
}

static open_touch touch_of(const world_event *event)
{
    return (open_touch){{event->shapes[0], event->shapes[1]},
                        {event->bodies[0], event->bodies[1]},
                        event->kind == KIND(SENSOR_ENTERED) || event->kind == KIND(SENSOR_LEFT)};
}

static world_event event_of(const open_touch *touch, bool beginning)
{
    const Orrery__V1__EventKind kinds[2][2] = {{KIND(CONTACT_ENDED), KIND(CONTACT_BEGAN)},
                                               {KIND(SENSOR_LEFT), KIND(SENSOR_ENTERED)}};
    return (world_event){.kind = kinds[touch->sensor][beginning],
                         .bodies = {touch->bodies[0], touch->bodies[1]},
                         .shapes = {touch->shapes[0], touch->shapes[1]}};
}

// The open touches

static int by_shapes(const void *left, const void *right)
{
    const open_touch *a = left;
    const open_touch *b = right;
    for (size_t i = 0; i < 2; i++)
        if (a->shapes[i] != b->shapes[i])
            return a->shapes[i] > b->shapes[i] ? 1 : -1;
    return a->sensor - b->sensor;
}

static bool reserve(touch_filter *self, size_t count)
{
    if (count <= self->capacity)
        return true;
    open_touch *open = realloc(self->open, 2 * count * sizeof *open);
    if (open)
        *self = (touch_filter){open, self->count, 2 * count};
    return open != NULL;
}

// Opens or closes the event's touch. There must be room for one more. Returns whether that is news.
static bool set_open(touch_filter *self, const world_event *event, bool open)
{
    const open_touch touch = touch_of(event);
    size_t at = 0;
    for (size_t end = self->count; at < end;) {
        const size_t middle = (at + end) / 2;
        if (by_shapes(&self->open[middle], &touch) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    if (open == (at < self->count && by_shapes(&self->open[at], &touch) == 0))
        return false;
    if (open) {
        memmove(self->open + at + 1, self->open + at, (self->count++ - at) * sizeof touch);
        self->open[at] = touch;
    } else {
        memmove(self->open + at, self->open + at + 1, (--self->count - at) * sizeof touch);
    }
    return true;
}

bool touch_filter_adopt(touch_filter *self, const world *room, const world_event *events,
                        size_t count, wire_arena *arena)
{
    size_t touching_count = 0;
    const world_event *touching = world_touching(room, arena, &touching_count);
    if (!touching || !reserve(self, touching_count + count + 1))
        return false;
    for (self->count = 0; self->count < touching_count; self->count++)
        self->open[self->count] = touch_of(&touching[self->count]);
    qsort(self->open, self->count, sizeof *self->open, by_shapes);
    while (count-- > 0)
        if (events[count].kind != KIND(JOINT_BROKE))
            set_open(self, &events[count], !begins(&events[count]));
    return true;
}

void touch_filter_release(touch_filter *self)
{
    free(self->open);
    *self = (touch_filter){0};
}

// Telling

static bool tell(telling *self, world_event event, uint64_t tick)
{
    if (self->count == self->capacity) {
        self->capacity = 2 * self->capacity + 4;
        world_event *events = wire_arena_allocate(self->arena, self->capacity, sizeof *events);
        uint64_t *ticks = wire_arena_allocate(self->arena, self->capacity, sizeof *ticks);
        if (!events || !ticks)
            return false;
        for (size_t i = 0; i < self->count; i++) {
            events[i] = self->events[i];
            ticks[i] = self->ticks[i];
        }
        self->events = events;
        self->ticks = ticks;
    }
    self->events[self->count] = event;
    self->ticks[self->count++] = tick;
    return true;
}

static bool pass_on(telling *self, const world_event *event)
{
    for (size_t i = 0; i < 2; i++)
        if (event->bodies[i] && !world_view_knows(self->view, event->bodies[i]))
            return true;
    if (!reserve(self->filter, self->filter->count + 1))
        return false;
    if (event->kind != KIND(JOINT_BROKE) && !set_open(self->filter, event, begins(event)))
        return true;
    world_event told = *event;
    if (!world_view_sees_point(self->view,
                               (orr_vec3){event->point[0], event->point[1], event->point[2]}))
        told.tick = 0;
    return tell(self, told, event->tick);
}

static bool holds_both(const telling *self, const uint32_t bodies[2])
{
    return world_view_holds(self->view, bodies[0]) && world_view_holds(self->view, bodies[1]);
}

static bool end_those_that_left(telling *self)
{
    touch_filter *filter = self->filter;
    size_t kept = 0;
    for (size_t i = 0; i < filter->count; i++) {
        if (holds_both(self, filter->open[i].bodies))
            filter->open[kept++] = filter->open[i];
        else if (!tell(self, event_of(&filter->open[i], false), self->tick))
            return false;
    }
    filter->count = kept;
    return true;
}

static bool begin_those_of(telling *self, uint32_t body, bool silently)
{
    size_t count = 0;
    const world_touch *touches = world_view_touches(self->view, body, &count);
    if (!touches || !reserve(self->filter, self->filter->count + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const world_event *beginning = touches[i].beginning;
        if (holds_both(self, beginning->bodies) && set_open(self->filter, beginning, true) &&
            !silently && !tell(self, *beginning, self->tick))
            return false;
    }
    return true;
}

static bool list_touching(const touch_filter *self, wire_arena *arena,
                          Orrery__V1__Snapshot *snapshot)
{
    world_event *beginnings = wire_arena_allocate(arena, self->count, sizeof *beginnings);
    if (!beginnings)
        return false;
    for (size_t i = 0; i < self->count; i++)
        beginnings[i] = event_of(&self->open[i], true);
    snapshot->touching = world_describe_events(beginnings, self->count, arena);
    snapshot->n_touching = self->count;
    return snapshot->touching != NULL;
}

bool touch_filter_tell(touch_filter *self, world_view *view, const world_event *events,
                       size_t count, wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    telling told = {.filter = self, .view = view, .arena = arena, .tick = snapshot->tick};
    for (size_t i = 0; i < count; i++)
        if (!pass_on(&told, &events[i]))
            return false;
    if ((snapshot->n_removed_bodies > 0 || snapshot->keyframe) && !end_those_that_left(&told))
        return false;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++)
        if (!begin_those_of(&told, snapshot->added_bodies[i]->id, snapshot->keyframe))
            return false;

    snapshot->events = world_describe_events(told.events, told.count, arena);
    snapshot->n_events = told.count;
    for (size_t i = 0; snapshot->events && i < told.count; i++) {
        snapshot->events[i]->has_tick = true;
        snapshot->events[i]->tick = told.ticks[i];
    }
    return snapshot->events && (!snapshot->keyframe || list_touching(self, arena, snapshot));
}
