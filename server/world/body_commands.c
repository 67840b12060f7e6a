// Changes a body's properties, sends a kinematic one to a pose, and steers a character.
#include "world/definitions.h"
#include "world/world_private.h"

static void overlay_body(Orrery__V1__Body *body, const Orrery__V1__SetBody *set)
{
    if (set->filter)
        body->filter = set->filter;
    if (set->locks)
        body->locks = set->locks;
    if (set->has_gravity_scale)
        SET_FIELD(*body, gravity_scale, set->gravity_scale);
    if (set->has_contact_events)
        SET_FIELD(*body, contact_events, set->contact_events);
    if (set->colour)
        body->colour = set->colour;
    if (set->tag)
        body->tag = set->tag;
    if (set->owner)
        body->owner = *set->owner ? set->owner : NULL;
    if (set->has_shared)
        SET_FIELD(*body, shared, set->shared);
}

// Whole or nothing: the locks are first tried on no body, and then only the first call can fail,
// for its value or for the memory that the first two share.
static bool give_engine_properties(world *self, orr_body_id body, const Orrery__V1__SetBody *set,
                                   const orr_body_def *def, wire_error *error)
{
    orr_system *system = self->system;
    orr_status status = orr_body_set_locks(system, (orr_body_id){0}, def->locks);
    if (status == ORR_NO_SUCH_BODY)
        status = ORR_OK;
    if (status == ORR_OK && set->has_gravity_scale)
        status = orr_body_set_gravity_scale(system, body, def->gravity_scale);
    if (status == ORR_OK && set->filter)
        status = orr_body_set_filter(system, body, def->filter);
    if (status == ORR_OK && set->locks)
        status = orr_body_set_locks(system, body, def->locks);
    if (status == ORR_OK && set->has_contact_events)
        status = orr_body_set_contact_events(system, body, def->contact_events);
    return world_accepted(self, status, error);
}

static bool change_body(world *self, registry_entry *body, const Orrery__V1__SetBody *set,
                        wire_arena *arena, wire_error *error)
{
    Orrery__V1__AddedBody *added = registry_describe(&self->bodies, body, arena);
    if (!added)
        return world_out_of_memory(&self->memory, error);
    overlay_body(added->body, set);
    orr_body_def def = orr_default_body();
    world_owner *owner = NULL;
    if (!world_define_properties(added->body, &self->layers, &def, error) ||
        !world_prepare_owner(self, set->owner, &owner, error))
        return false;
    registry_amendment *amendment =
        registry_prepare_amendment(&self->bodies, &added->base, added->body->n_shapes, error);
    if (!amendment || !give_engine_properties(self, world_handle(body), set, &def, error)) {
        registry_discard_amendment(&self->bodies, amendment);
        world_discard_owner(self, owner);
        return false;
    }
    if (set->owner)
        world_set_owner(self, body, owner);
    body->shared = added->body->shared;
    registry_amend(&self->bodies, body, amendment, REGISTRY_ITSELF, world_next_revision(self));
    return true;
}

bool world_set_body(world *self, const Orrery__V1__SetBody *set, wire_error *error)
{
    registry_entry *body = world_find_body(self, "body", set->body, error);
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    const bool changed = body && change_body(self, body, set, &arena, error);
    wire_arena_release(&arena);
    return changed;
}

bool world_move_to(world *self, const Orrery__V1__MoveTo *move, wire_error *error)
{
    orr_vec3 position;
    orr_quat rotation;
    registry_entry *body = world_find_body(self, "body", move->body, error);
    if (!body || !READ_VECTOR(move, position, &position, error) ||
        !READ_ROTATION(move, &rotation, error))
        return false;
    const orr_status status =
        orr_body_move_to(self->system, world_handle(body), move->n_position ? &position : NULL,
                         move->n_rotation ? &rotation : NULL, move->duration);
    return world_note_change(self, body, status, error);
}

bool world_steer(world *self, const Orrery__V1__Steer *steer, wire_error *error)
{
    orr_vec3 velocity;
    registry_entry *body = world_find_body(self, "body", steer->body, error);
    if (!body || !READ_VECTOR(steer, velocity, &velocity, error))
        return false;
    const orr_status status = orr_character_steer(
        self->system, world_handle(body), steer->n_velocity ? &velocity : NULL, steer->jump);
    return world_note_change(self, body, status, error);
}
