// Puts together a client's view, its events and its budget.
#include "room/interest.h"

#include <stdlib.h>

#include "room/budget.h"
#include "room/name_hash.h"
#include "room/touch_filter.h"

struct interest {
    world *world;
    world_view *view;
    touch_filter touches;
    budget budget;
    /// As in a trail.
    uint64_t followed;
    /// Of its last snapshot.
    uint64_t revision;
};

bool interest_is_needed(const world *room, const Orrery__V1__Interest *wanted, const char *player)
{
    return (player && world_limits_sight(room)) ||
           (wanted && (wanted->has_radius || wanted->has_bytes_per_second));
}

bool interest_check(const world *room, const Orrery__V1__Interest *wanted, const char *player,
                    wire_error *error)
{
    world_focus focus;
    if (!world_read_focus(room, wanted, &focus, error))
        return false;
    if (wanted && wanted->has_bytes_per_second && wanted->bytes_per_second == 0) {
        wire_fail(error, WIRE_CODE(INVALID), "must be above 0; leave it out for no limit");
        return wire_error_in_field(error, "bytes_per_second");
    }
    if (wanted && wanted->has_radius && !focus.has_point && !wanted->body && !player) {
        wire_fail(error, WIRE_CODE(INVALID), "needs a `point` or a `body` as its centre");
        return wire_error_in_field(error, "radius");
    }
    return true;
}

interest *interest_create(world *room, const Orrery__V1__Interest *wanted, const char *player)
{
    interest *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    const world_info info = world_describe(room);
    *self = (interest){
        .world = room,
        .view = world_view_create(room, player),
        .budget = {.tick_rate = info.tick_rate, .units_per_metre = info.units_per_metre}};
    if (self->view && interest_set(self, wanted))
        return self;
    interest_destroy(self);
    return NULL;
}

void interest_destroy(interest *self)
{
    if (!self)
        return;
    touch_filter_release(&self->touches);
    world_view_destroy(self->view);
    free(self);
}

bool interest_set(interest *self, const Orrery__V1__Interest *wanted)
{
    world_focus focus;
    wire_error unused;
    const interest_trail trail = interest_get_trail(self);
    if (!world_read_focus(self->world, wanted, &focus, &unused) ||
        !world_view_focus(self->view, &focus))
        return false;
    self->budget.bytes_per_second = wanted ? wanted->bytes_per_second : 0;
    self->followed = focus.body_name ? name_hash(focus.body_name) : focus.body_id;
    interest_resume_trail(self, trail);
    return true;
}

interest_trail interest_get_trail(const interest *self)
{
    const orr_vec3 *centre = self->followed ? world_view_centre(self->view) : NULL;
    return centre ? (interest_trail){self->followed, *centre} : (interest_trail){0};
}

void interest_resume_trail(interest *self, interest_trail trail)
{
    if (trail.followed && trail.followed == self->followed)
        world_view_move_centre(self->view, trail.point);
}

size_t interest_body_count(const interest *self)
{
    size_t count = 0;
    world_view_bodies(self->view, &count);
    return count;
}

static bool add_states(interest *self, const interest_request *request, wire_arena *arena,
                       world_changes *changes)
{
    size_t count = 0;
    world_held_body *held = world_view_bodies(self->view, &count);
    const uint64_t tick = changes->snapshot.tick;
    // No time passes in a paused room, so what waited there would wait for ever.
    if (self->budget.bytes_per_second > 0 && !request->paused) {
        if (!budget_choose(&self->budget, tick, request->velocities, self->view, arena))
            return false;
        changes->snapshot.has_partial = changes->snapshot.partial = self->budget.held_back;
    }
    size_t owed = 0;
    for (size_t i = 0; i < count; i++)
        owed += held[i].owed != NULL;
    changes->bodies = wire_arena_allocate(arena, owed, sizeof *changes->bodies);
    for (size_t i = 0; changes->bodies && i < count; i++) {
        if (!held[i].owed)
            continue;
        changes->bodies[changes->body_count++] = *held[i].owed;
        held[i].told_revision = self->revision;
        held[i].told_tick = tick;
    }
    return changes->bodies != NULL;
}

bool interest_changes(interest *self, const interest_request *request, wire_arena *arena,
                      world_changes *changes)
{
    const bool held_all =
        request->revision != self->revision && request->revision != WORLD_FROM_NOTHING;
    self->revision = world_revision(self->world);
    if (!world_view_update(self->view, request->revision, arena, changes) ||
        !add_states(self, request, arena, changes))
        return false;
    if (!request->wants_events)
        return true;
    return (!held_all || touch_filter_adopt(&self->touches, self->world, request->events,
                                            request->event_count, arena)) &&
           touch_filter_tell(&self->touches, self->view, request->events, request->event_count,
                             arena, &changes->snapshot);
}

void interest_note_sent(interest *self, const Orrery__V1__Snapshot *snapshot)
{
    if (self->budget.counted == 0)
        return;
    Orrery__V1__Snapshot states = ORRERY__V1__SNAPSHOT__INIT;
    states.plain = snapshot->plain;
    states.has_compact = snapshot->has_compact;
    states.compact = snapshot->compact;
    budget_charge(&self->budget, orrery__v1__snapshot__get_packed_size(&states));
}

void interest_forget_touches(interest *self)
{
    touch_filter_release(&self->touches);
}
