// Turns the engine's events into the room's, with the ids that clients know.
#include "world/definitions.h"
#include "world/mirror_private.h"

#define EVENT_KIND(name) ORRERY__V1__EVENT_KIND__EVENT_KIND_##name

_Static_assert((int)EVENT_KIND(CONTACT_BEGAN) == ORR_EVENT_CONTACT_BEGAN &&
                   (int)EVENT_KIND(SENSOR_ENTERED) == ORR_EVENT_SENSOR_ENTERED &&
                   (int)EVENT_KIND(JOINT_BROKE) == ORR_EVENT_JOINT_BROKE,
               "the schema numbers events as the engine does");

static world_event translate(const orr_event *event, uint64_t tick)
{
    world_event out = {
        .tick = tick, .kind = (Orrery__V1__EventKind)event->kind, .impulse = event->impulse};
    const orr_event_side sides[2] = {event->a, event->b};
    for (size_t i = 0; i < 2; i++) {
        out.bodies[i] = world_body_id(sides[i].user_data);
        if (event->kind != ORR_EVENT_JOINT_BROKE)
            out.shapes[i] = world_shape_id(sides[i].user_data, sides[i].shape);
    }
    world_write_vector(event->point, out.point);
    world_write_vector(event->normal, out.normal);
    return out;
}

// Returns its id. It is among the joints of its first body, even if that left in the same step.
static uint32_t note_broken_joint(world *self, const orr_event *event)
{
    const registry_entry *body = registry_find_id(&self->bodies, world_body_id(event->a.user_data));
    for (const world_link *at = body->joints.next; at != &body->joints; at = at->next) {
        registry_entry *joint = WORLD_ITEM(at, const tie_end, link)->tie;
        if (joint->handle == event->joint.value) {
            world_note_tie_removal(self, &self->joints, joint);
            return joint->id;
        }
    }
    return 0;
}

void world_release_events(world *self)
{
    world_release(&self->memory, self->events, self->event_capacity * sizeof *self->events);
    self->events = NULL;
    self->event_capacity = 0;
}

bool world_reserve_events(world *self, size_t count, wire_error *error)
{
    if (count <= self->event_capacity)
        return true;
    world_release_events(self);
    self->events = world_allocate(&self->memory, 2 * count * sizeof *self->events, error);
    self->event_capacity = self->events ? 2 * count : 0;
    return self->events != NULL;
}

bool world_note_events(world *self, wire_error *error)
{
    size_t count = 0;
    const orr_event *events = orr_system_events(self->system, &count);
    if (!world_reserve_events(self, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        self->events[i] = translate(&events[i], self->tick + 1);
        if (events[i].kind == ORR_EVENT_JOINT_BROKE)
            self->events[i].joint = note_broken_joint(self, &events[i]);
    }
    self->event_count = count;
    return true;
}

const world_event *world_events(const world *self, size_t *count)
{
    *count = self->event_count;
    return self->events;
}

#define SET_UNLESS_0(message, field, value)                                                        \
    ((message)->has_##field = (value) != 0, (message)->field = (value))

static void describe(const world_event *event, Orrery__V1__Event *out)
{
    orrery__v1__event__init(out);
    SET_FIELD(*out, kind, event->kind);
    SET_UNLESS_0(out, tick, event->tick);
    SET_UNLESS_0(out, body_a, event->bodies[0]);
    SET_UNLESS_0(out, shape_a, event->shapes[0]);
    SET_UNLESS_0(out, body_b, event->bodies[1]);
    SET_UNLESS_0(out, shape_b, event->shapes[1]);
    SET_UNLESS_0(out, joint, event->joint);
    if (event->kind != EVENT_KIND(CONTACT_BEGAN) || event->tick == 0)
        return;
    SET_FIELD(*out, impulse, event->impulse);
    out->point = (double *)event->point;
    out->normal = (double *)event->normal;
    out->n_point = out->n_normal = 3;
}

Orrery__V1__Event **world_describe_events(const world_event *events, size_t count,
                                          wire_arena *arena)
{
    Orrery__V1__Event *messages = wire_arena_allocate(arena, count, sizeof *messages);
    Orrery__V1__Event **list = messages ? wire_arena_allocate(arena, count, sizeof *list) : NULL;
    for (size_t i = 0; list && i < count; i++)
        describe(&events[i], list[i] = &messages[i]);
    return list;
}

world_event *world_touching(const world *self, wire_arena *arena, size_t *count)
{
    if (self->mirror)
        return mirror_touching(self->mirror, arena, count);
    *count = orr_system_touching(self->system, NULL, 0);
    orr_event *found = wire_arena_allocate(arena, *count, sizeof *found);
    world_event *events = found ? wire_arena_allocate(arena, *count, sizeof *events) : NULL;
    if (!events)
        return NULL;
    orr_system_touching(self->system, found, *count);
    for (size_t i = 0; i < *count; i++)
        events[i] = translate(&found[i], 0);
    return events;
}

bool world_list_touching(const world *self, wire_arena *arena, Orrery__V1__Snapshot *snapshot)
{
    const world_event *events = world_touching(self, arena, &snapshot->n_touching);
    snapshot->touching = events ? world_describe_events(events, snapshot->n_touching, arena) : NULL;
    return snapshot->touching != NULL;
}
