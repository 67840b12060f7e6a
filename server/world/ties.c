// Ties each joint and force to the bodies that it leaves with.
#include "world/ties.h"

#include "world/definitions.h"

bool ties_find_end(world *self, const char *field, const Orrery__V1__Ref *ref, bool required,
                   tied_bodies *bodies, size_t end, wire_error *error)
{
    bodies->states[end].rotation.w = 1;
    if (!ref && !required)
        return true;
    registry_entry *body = world_find_body(self, field, ref, error);
    if (!body)
        return false;
    bodies->entries[end] = body;
    bodies->handles[end] = world_handle(body);
    bodies->ids[end] = world_ref_to(body->id);
    orr_body_get_state(self->system, world_handle(body), &bodies->states[end]);
    return true;
}

bool ties_find_ends(world *self, const Orrery__V1__Ref *a, const Orrery__V1__Ref *b,
                    tied_bodies *bodies, wire_error *error)
{
    return ties_find_end(self, "a", a, true, bodies, 0, error) &&
           ties_find_end(self, "b", b, false, bodies, 1, error);
}

bool ties_settle(world *self, registry *ties, registry_entry *tie, const tied_bodies *bodies,
                 orr_status status, uint64_t handle, wire_error *error)
{
    if (!world_accepted(self, status, error)) {
        registry_discard(ties, tie);
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        registry_entry *body = bodies->entries[i];
        tie->ends[i].tie = tie;
        tie->tied_ids[i] = body ? body->id : 0;
        world_link_init(&tie->ends[i].link);
        if (body)
            world_link_append(ties == &self->joints ? &body->joints : &body->forces,
                              &tie->ends[i].link);
    }
    registry_add(ties, tie, handle, world_next_revision(self));
    return true;
}

void world_untie(registry_entry *tie)
{
    world_link_remove(&tie->ends[0].link);
    world_link_remove(&tie->ends[1].link);
}

void world_note_tie_removal(world *self, registry *ties, registry_entry *tie)
{
    world_untie(tie);
    registry_remove(ties, tie, world_next_revision(self));
}
