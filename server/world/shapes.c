// Changes one shape of a body, by editing its description and handing the engine all its shapes.
#include <string.h>

#include "wire/overlay.h"
#include "world/definitions.h"
#include "world/world_private.h"

static bool is_shape(const Orrery__V1__AddedBody *added, size_t index, const Orrery__V1__Ref *ref)
{
    const char *name = added->body->shapes[index]->name;
    if (!ref)
        return true;
    if (ref->key_case == ORRERY__V1__REF__KEY_NAME)
        return name && strcmp(name, ref->name) == 0;
    return ref->id == added->first_shape_id + index;
}

static bool find_shape(const Orrery__V1__AddedBody *added, const Orrery__V1__Ref *ref,
                       size_t *index, wire_error *error)
{
    const size_t count = added->body->n_shapes;
    if (!ref && count != 1) {
        wire_fail(error, count ? WIRE_CODE(INVALID) : WIRE_CODE(NO_SUCH_SHAPE),
                  "is missing, and the body has %zu shapes", count);
        return wire_error_in_field(error, "shape");
    }
    for (*index = 0; *index < count; ++*index)
        if (is_shape(added, *index, ref))
            return true;
    return world_no_such(WIRE_CODE(NO_SUCH_SHAPE), "shape on that body", "shape", ref, error);
}

// The body has passed before, so a fault in "shapes[2]", "shapes" or "mass" is one in `to`.
static bool blame_the_change(wire_error *error)
{
    static const char list[] = "shapes[";
    if (!error->has_path)
        return false;
    if (strncmp(error->message, list, strlen(list)) == 0)
        wire_fail(error, error->code, "to%s", error->message + strcspn(error->message, "]") + 1);
    else
        wire_fail(error, error->code, "to: the body's %s", error->message);
    error->has_path = true;
    return false;
}

static bool give_engine_shapes(world *self, const registry_entry *entry,
                               const Orrery__V1__Body *body, const geometry_set *geometries,
                               wire_arena *arena, wire_error *error)
{
    orr_shape_def *shapes = wire_arena_allocate(arena, 1, world_shapes_size(body));
    if (!shapes)
        return world_out_of_memory(&self->memory, error);
    return (world_define_shapes(body, geometries, &self->layers, shapes, error) &&
            world_accepted(self,
                           orr_body_set_shapes(self->system, world_handle(entry), shapes,
                                               body->n_shapes, OR_AUTO(body, mass)),
                           error)) ||
           world_blame_points(body, error) || blame_the_change(error);
}

// A part of an outline, a filter or a stored geometry means nothing without the rest, so each is
// replaced whole.
static void overlay_shape(Orrery__V1__Shape *shape, const Orrery__V1__Shape *to, bool to_stored)
{
    if (to->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_OUTLINE || to_stored)
        shape->geometry_case = ORRERY__V1__SHAPE__GEOMETRY__NOT_SET;
    if (to->filter)
        shape->filter = NULL;
    Orrery__V1__Shape changes = *to;
    if (to_stored)
        changes.geometry_case = ORRERY__V1__SHAPE__GEOMETRY__NOT_SET;
    wire_overlay(&shape->base, &changes.base);
}

// One shape's change, with the body as it is described.
typedef struct shape_change {
    registry_entry *body;
    Orrery__V1__AddedBody *added;
    size_t index;
    const Orrery__V1__Shape *to;
    /// What was stripped from `to`, or null.
    stored_geometry *stripped;
} shape_change;

// Release `*geometries` whether or not this succeeds.
static bool replace_geometry(world *self, const shape_change *change, geometry_set **geometries,
                             wire_error *error)
{
    const geometry_set *old = change->body->geometries;
    const stored_geometry *replaced = geometry_set_at(old, change->index);
    const size_t kept = self->triangles - (replaced ? replaced->triangles : 0);
    const size_t count = change->added->body->n_shapes;
    stored_geometry *stripped = change->stripped;
    return geometry_set_copy(old, geometries, &self->memory, error) &&
           (!stripped || world_check_room_for_triangles(self, kept, stripped->triangles, error)) &&
           geometry_set_put(geometries, count, change->index, stripped, &self->memory, error) &&
           (world_store_shape(self, change->to, kept, geometries, count, change->index, error) ||
            wire_error_in_field(error, "to"));
}

static bool amend(world *self, const shape_change *change, const geometry_set *geometries,
                  wire_arena *arena, wire_error *error)
{
    const Orrery__V1__Body *body = change->added->body;
    overlay_shape(body->shapes[change->index], change->to,
                  geometry_set_at(geometries, change->index) != NULL);
    registry_amendment *amendment =
        registry_prepare_amendment(&self->bodies, &change->added->base, body->n_shapes, error);
    if (!amendment || !give_engine_shapes(self, change->body, body, geometries, arena, error)) {
        registry_discard_amendment(&self->bodies, amendment);
        return false;
    }
    registry_amend(&self->bodies, change->body, amendment, change->index,
                   world_next_revision(self));
    return true;
}

static bool change_shape(world *self, const shape_change *change, wire_arena *arena,
                         wire_error *error)
{
    registry_entry *body = change->body;
    if (!change->stripped && change->to->geometry_case == ORRERY__V1__SHAPE__GEOMETRY__NOT_SET)
        return amend(self, change, body->geometries, arena, error);

    geometry_set *geometries = NULL;
    if (!replace_geometry(self, change, &geometries, error) ||
        !amend(self, change, geometries, arena, error)) {
        geometry_set_release(geometries, &self->memory);
        return false;
    }
    self->triangles += geometry_set_triangles(geometries);
    self->triangles -= geometry_set_triangles(body->geometries);
    geometry_set_release(body->geometries, &self->memory);
    body->geometries = geometries;
    world_warn_of_shape(self, change->added->body, geometry_set_at(geometries, change->index),
                        "to");
    return true;
}

bool world_set_shape(world *self, const Orrery__V1__SetShape *set, const geometry_set *stripped,
                     wire_error *error)
{
    registry_entry *body = world_find_body(self, "body", set->body, error);
    if (!body)
        return false;
    if (!set->to)
        return world_missing("to", error);
    if (set->to->name)
        return world_refuse_field("to.name", "cannot be changed; `shape` says which shape is meant",
                                  error);
    if (!world_check_material(self, "to.material", set->to->material, error))
        return false;
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    shape_change change = {body, registry_describe(&self->bodies, body, &arena), 0, set->to,
                           geometry_set_at(stripped, 0)};
    if (!change.added)
        world_out_of_memory(&self->memory, error);
    const bool changed = change.added &&
                         find_shape(change.added, set->shape, &change.index, error) &&
                         change_shape(self, &change, &arena, error);
    wire_arena_release(&arena);
    return changed;
}
