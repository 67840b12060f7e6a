// What a player's request can find in a room that has a `view_radius`. Poses come straight from the
// engine, so a request costs the same however many bodies have moved.
#include "world/survey.h"

bool world_limits_sight(const world *self)
{
    return self->terms.view_radius > 0;
}

void world_look_as(world *self, const char *player)
{
    self->looker = world_limits_sight(self) ? player : NULL;
    if (self->looker)
        self->survey->knows_eyes = false;
}

// Once for a request, and only if it names or meets a body.
static void find_eyes(const world *self, survey *known)
{
    const world_owner *owner = owners_find(&self->owners, self->looker);
    wire_arena_release(&known->eye_arena);
    known->eyes = owner && survey_catch_up(known)
                      ? wire_arena_allocate(&known->eye_arena, owner->count, sizeof *known->eyes)
                      : NULL;
    known->eye_count = known->eyes ? owner->count : 0;
    known->eye_owner = owner;
    known->knows_eyes = true;
    for (size_t i = 0; i < known->eye_count; i++) {
        const registry_entry *own = registry_find_id(&self->bodies, owner->ids[i]);
        orr_body_state state;
        orr_body_get_state(self->system, world_handle(own), &state);
        known->eyes[i] = state.position;
    }
}

bool world_was_blind(const world *self)
{
    const survey *known = self->survey;
    return self->looker && known->knows_eyes && known->eye_owner && !known->eyes;
}

bool world_sees_at(const world *self, const registry_entry *body, orr_vec3 position,
                   orr_quat rotation)
{
    if (!self->looker)
        return true;
    survey *known = self->survey;
    if (!known->knows_eyes)
        find_eyes(self, known);
    if (body->owner && body->owner == known->eye_owner)
        return true;
    if (!body->survey_slot)
        return false;
    const world_extent *extent = &known->slots[body->survey_slot].extent;
    const orr_vec3 centre = world_add_scaled(position, 1, world_rotate(rotation, extent->centre));
    const double radius = self->terms.view_radius;
    const double reach = radius + extent->radius;
    for (size_t i = 0; i < known->eye_count; i++)
        if (world_distance_squared(centre, known->eyes[i]) <= reach * reach &&
            world_extent_distance(extent, position, rotation, known->eyes[i]) <= radius)
            return true;
    return false;
}

bool world_sees(const world *self, const registry_entry *body)
{
    if (!self->looker)
        return true;
    orr_body_state state;
    return body && orr_body_get_state(self->system, world_handle(body), &state) == ORR_OK &&
           world_sees_at(self, body, state.position, state.rotation);
}

bool world_sees_entry(const world *self, const registry *things, const registry_entry *entry)
{
    if (things == &self->bodies)
        return world_sees(self, entry);
    for (size_t end = 0; self->looker && end < 2; end++)
        if (entry->tied_ids[end] &&
            !world_sees(self, registry_find_id(&self->bodies, entry->tied_ids[end])))
            return false;
    return true;
}
