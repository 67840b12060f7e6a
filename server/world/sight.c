// What a player's request can find in a room that has a `view_radius`. Poses come straight from the
// engine, so a request costs the same however many bodies have moved.
#include "world/survey.h"

void world_look_as(world *self, const char *player)
{
    self->looker = self->terms.view_radius > 0 ? player : NULL;
    // With no memory for that, the player sees nothing.
    if (self->looker)
        survey_catch_up(self->survey);
}

bool world_sees_at(const world *self, const registry_entry *body, orr_vec3 position,
                   orr_quat rotation)
{
    if (!self->looker)
        return true;
    const survey *known = self->survey;
    if (!body->survey_slot || !known->slots[body->survey_slot].placed)
        return false;
    const world_extent *extent = &known->slots[body->survey_slot].extent;
    const world_owner *owner = owners_find(&self->owners, self->looker);
    if (owner && body->owner == owner)
        return true;
    for (size_t i = 0; owner && i < owner->count; i++) {
        const registry_entry *own = registry_find_id(&self->bodies, owner->ids[i]);
        orr_body_state eye;
        orr_body_get_state(self->system, world_handle(own), &eye);
        if (world_extent_distance(extent, position, rotation, eye.position) <=
            self->terms.view_radius)
            return true;
    }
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
