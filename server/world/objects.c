// Finds things, and adds and removes bodies, keeping the engine and the registries in agreement.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "world/definitions.h"
#include "world/world_private.h"

bool world_refused(const world *self, orr_status status, const char *message, wire_error *error)
{
    if (status == ORR_OUT_OF_MEMORY)
        return world_out_of_memory(&self->memory, error);
    wire_fail(error, status == ORR_OVER_LIMIT ? WIRE_CODE(LIMIT) : WIRE_CODE(INVALID), "%s",
              message);
    error->has_path = message[strcspn(message, " :")] == ':';
    return false;
}

bool world_accepted(const world *self, orr_status status, wire_error *error)
{
    return status == ORR_OK || world_refused(self, status, orr_system_error(self->system), error);
}

bool world_note_change(world *self, registry_entry *body, orr_status status, wire_error *error)
{
    if (!world_accepted(self, status, error))
        return false;
    registry_touch(&self->bodies, body, world_next_revision(self));
    return true;
}

typedef struct thing_kind {
    const char *word;
    Orrery__V1__ErrorCode no_such;
} thing_kind;

static thing_kind kind_of(const world *self, const registry *things)
{
    if (things == &self->joints)
        return (thing_kind){"joint", WIRE_CODE(NO_SUCH_JOINT)};
    if (things == &self->forces)
        return (thing_kind){"force", WIRE_CODE(NO_SUCH_FORCE)};
    return (thing_kind){"body", WIRE_CODE(NO_SUCH_BODY)};
}

bool world_no_such(Orrery__V1__ErrorCode code, const char *kind, const char *field,
                   const Orrery__V1__Ref *ref, wire_error *error)
{
    if (!ref || ref->key_case == ORRERY__V1__REF__KEY__NOT_SET)
        return world_missing(field, error);
    if (ref->key_case == ORRERY__V1__REF__KEY_ID)
        wire_fail(error, code, "no such %s: %" PRIu32, kind, ref->id);
    else
        wire_fail(error, code, "no such %s: %s", kind, wire_quote(ref->name).text);
    return wire_error_in_field(error, "%s", field);
}

registry_entry *world_find(const world *self, const registry *things, const char *field,
                           const Orrery__V1__Ref *ref, wire_error *error)
{
    registry_entry *found = NULL;
    if (ref && ref->key_case == ORRERY__V1__REF__KEY_ID)
        found = registry_find_id(things, ref->id);
    else if (ref && ref->key_case == ORRERY__V1__REF__KEY_NAME)
        found = registry_find_name(things, ref->name);
    if (found && !world_sees_entry(self, things, found))
        found = NULL;
    if (!found && world_was_blind(self))
        world_out_of_memory(&self->memory, error);
    else if (!found)
        world_no_such(kind_of(self, things).no_such, kind_of(self, things).word, field, ref, error);
    return found;
}

bool world_check_new_name(const world *self, const registry *things, const char *name,
                          wire_error *error)
{
    if (!world_check_name(name, error))
        return false;
    const registry_entry *owner = name ? registry_find_name(things, name) : NULL;
    if (!owner)
        return true;
    wire_fail(error, WIRE_CODE(NAME_TAKEN), "%s is already the name of the %s with id %" PRIu32,
              wire_quote(name).text, kind_of(self, things).word, owner->id);
    return wire_error_in_field(error, "name");
}

static registry_entry *prepare_body(world *self, const Orrery__V1__Body *body, bool has_geometry,
                                    wire_error *error)
{
    Orrery__V1__Body lasting = *body;
    lasting.n_position = lasting.n_rotation = lasting.n_velocity = lasting.n_angular_velocity = 0;
    if (lasting.owner && !*lasting.owner)
        lasting.owner = NULL;
    Orrery__V1__AddedBody added = ORRERY__V1__ADDED_BODY__INIT;
    added.has_id = added.has_first_shape_id = true;
    added.id = self->bodies.last_id + 1;
    added.first_shape_id = self->last_shape_id + 1;
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    added.body = has_geometry ? geometry_set_strip(&lasting.base, &arena, error) : &lasting;
    registry_entry *entry =
        added.body ? registry_prepare(&self->bodies, body->name, &added.base, error) : NULL;
    wire_arena_release(&arena);
    return entry;
}

// Takes the geometries if it succeeds.
static bool enter_body(world *self, const Orrery__V1__Body *body, geometry_set *geometries,
                       orr_body_def *def, wire_error *error)
{
    registry_entry *entry = prepare_body(self, body, geometries != NULL, error);
    if (!entry)
        return false;
    entry->first_shape_id = self->last_shape_id + 1;
    def->user_data = world_user_data(entry);
    orr_body_id handle = {0};
    world_owner *owner = NULL;
    if (!world_prepare_owner(self, body->owner, &owner, error) ||
        !world_accepted(self, orr_body_enter(self->system, def, &handle), error)) {
        world_discard_owner(self, owner);
        registry_discard(&self->bodies, entry);
        return world_blame_points(body, error);
    }
    world_link_init(&entry->joints);
    world_link_init(&entry->forces);
    entry->geometries = geometries;
    entry->has_shapes = body->n_shapes > 0;
    entry->shared = body->shared;
    world_set_owner(self, entry, owner);
    registry_add(&self->bodies, entry, handle.value, world_next_revision(self));
    self->last_shape_id += (uint32_t)body->n_shapes;
    self->triangles += geometry_set_triangles(geometries);
    for (size_t i = 0; geometries && i < body->n_shapes; i++) {
        char field[sizeof "shapes[18446744073709551615]"];
        snprintf(field, sizeof field, "shapes[%zu]", i);
        world_warn_of_shape(self, body, geometries->of_shape[i], field);
    }
    return true;
}

static bool define_and_enter(world *self, const Orrery__V1__Body *body, geometry_set *geometries,
                             wire_error *error)
{
    const size_t shapes_size = world_shapes_size(body);
    orr_shape_def *shapes = world_allocate(&self->memory, shapes_size, error);
    world_body_def defined;
    bool added = shapes && world_define_shapes(body, geometries, &self->layers, shapes, error) &&
                 world_define_body(body, &self->layers, &defined, error);
    if (added) {
        defined.def.shapes = shapes;
        defined.def.shape_count = body->n_shapes;
        added = enter_body(self, body, geometries, &defined.def, error);
    }
    world_release(&self->memory, shapes, shapes_size);
    return added;
}

bool world_check_room_for_bodies(const world *self, uint64_t count, wire_error *error)
{
    return count <= self->max_bodies - self->bodies.count ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "over the limit of %" PRIu32 " bodies in a room (--max-bodies)",
                     self->max_bodies);
}

bool world_add_body(world *self, const Orrery__V1__Body *body, const geometry_set *stripped,
                    wire_error *error)
{
    if (!world_check_room_for_bodies(self, 1, error))
        return false;
    if (body->n_shapes > UINT32_MAX - self->last_shape_id)
        return wire_fail(error, WIRE_CODE(LIMIT), "the room has used all of its ids for shapes");
    if (!world_check_new_name(self, &self->bodies, body->name, error) ||
        !world_check_shape_materials(self, body, error))
        return false;

    geometry_set *geometries = NULL;
    const bool stored =
        stripped
            ? world_check_room_for_triangles(self, self->triangles, stripped->triangles, error) &&
                  geometry_set_copy(stripped, &geometries, &self->memory, error)
            : world_store_body(self, body, self->triangles, &geometries, error);
    if (stored && define_and_enter(self, body, geometries, error))
        return true;
    geometry_set_release(geometries, &self->memory);
    return false;
}

static void note_removal_of_ties(world *self, registry *ties, const world_link *ends)
{
    while (ends->next != ends)
        world_note_tie_removal(self, ties, WORLD_ITEM(ends->next, tie_end, link)->tie);
}

void world_note_removal(world *self, registry_entry *body, Orrery__V1__RemovalCause cause)
{
    note_removal_of_ties(self, &self->joints, &body->joints);
    note_removal_of_ties(self, &self->forces, &body->forces);
    self->triangles -= geometry_set_triangles(body->geometries);
    body->cause = cause;
    world_set_owner(self, body, NULL);
    registry_remove(&self->bodies, body, world_next_revision(self));
}
