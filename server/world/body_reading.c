// Joins what the registry and the engine each know of a body.
#include "world/body_reading.h"

#include "world/world_private.h"

bool world_read_body(world *self, const Orrery__V1__Ref *ref, wire_arena *arena, body_reading *out)
{
    wire_error absent;
    const registry_entry *body = world_find_body(self, "body", ref, &absent);
    const Orrery__V1__AddedBody *added =
        body ? registry_describe(&self->bodies, body, arena) : NULL;
    if (!added)
        return false;
    orr_body_mass mass = {0};
    orr_body_get_mass(self->system, world_handle(body), &mass);
    *out = (body_reading){.id = body->id, .description = added->body, .mass = mass.mass};
    orr_body_get_state(self->system, world_handle(body), &out->state);
    return true;
}

void world_list_body_ids(const world *self, uint32_t *ids)
{
    for (const world_link *at = self->bodies.all.next; at != &self->bodies.all; at = at->next) {
        const registry_entry *body = WORLD_ITEM(at, const registry_entry, in_all);
        if (body->handle)
            *ids++ = body->id;
    }
}
