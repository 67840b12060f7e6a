// Takes a message's hulls, meshes and height fields to the store, within the room's limits.
#include <math.h>
#include <string.h>

#include "world/definitions.h"
#include "world/world_private.h"

enum {
    // Building this many points or triangles takes about as long as a few ordinary commands.
    PARTS_PER_COMMAND = 64,
};

bool world_is_stored(const Orrery__V1__Shape *shape)
{
    return shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_HULL ||
           shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_MESH ||
           shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_HEIGHTFIELD;
}

size_t world_triangle_count(const orr_geometry_def *def)
{
    return def->rows ? 2 * (def->rows - 1) * (def->columns - 1) : def->triangle_count;
}

static bool count_triples(const char *field, size_t count, const char *each, size_t *triples,
                          wire_error *error)
{
    *triples = count / 3;
    if (count == 0)
        return world_missing(field, error);
    if (count % 3 == 0)
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be 3 numbers for each %s, got %zu", each, count);
    return wire_error_in_field(error, "%s", field);
}

static bool define_heightfield(const Orrery__V1__Heightfield *field, orr_geometry_def *def,
                               wire_error *error)
{
    const size_t count = field->n_heights;
    if (count == 0)
        return world_missing("heights", error);
    if (field->has_columns && field->columns < 2)
        return world_refuse_field("columns", "must be 2 or more", error);
    const size_t columns = field->has_columns ? field->columns : (size_t)sqrt((double)count);
    if (!field->has_columns && columns * columns != count) {
        wire_fail(error, WIRE_CODE(INVALID), "is missing, and %zu heights make no square", count);
        return wire_error_in_field(error, "columns");
    }
    if (count % columns != 0 || count / columns < 2) {
        wire_fail(error, WIRE_CODE(INVALID), "must be 2 or more whole rows of %zu, got %zu numbers",
                  columns < 2 ? 2 : columns, count);
        return wire_error_in_field(error, "heights");
    }
    def->heights = field->heights;
    def->columns = columns;
    def->rows = count / columns;
    if (field->n_spacing == 2)
        def->spacing = (orr_vec2){field->spacing[0], field->spacing[1]};
    return field->n_spacing == 2 || field->n_spacing == 0 ||
           world_refuse_field("spacing", "must be 2 numbers (along x, along z)", error);
}

bool world_define_stored(const Orrery__V1__Shape *shape, orr_geometry_def *def, wire_error *error)
{
    switch (shape->geometry_case) {
    case ORRERY__V1__SHAPE__GEOMETRY_HULL:
        *def = orr_default_geometry(ORR_GEOMETRY_HULL);
        def->points = shape->hull->points;
        return count_triples("points", shape->hull->n_points, "point", &def->point_count, error);
    case ORRERY__V1__SHAPE__GEOMETRY_MESH:
        *def = orr_default_geometry(ORR_GEOMETRY_MESH);
        def->points = shape->mesh->vertices;
        def->indices = shape->mesh->indices;
        return count_triples("vertices", shape->mesh->n_vertices, "vertex", &def->point_count,
                             error) &&
               count_triples("indices", shape->mesh->n_indices, "triangle", &def->triangle_count,
                             error);
    default:
        *def = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
        return define_heightfield(shape->heightfield, def, error);
    }
}

static uint64_t cost_of(Orrery__V1__Shape *const *shapes, size_t count)
{
    size_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        orr_geometry_def def;
        wire_error reported_by_the_world;
        if (shapes[i] && world_is_stored(shapes[i]) &&
            world_define_stored(shapes[i], &def, &reported_by_the_world))
            parts += def.point_count + world_triangle_count(&def);
    }
    return parts / PARTS_PER_COMMAND;
}

uint64_t world_building_cost(const Orrery__V1__ClientMessage *request)
{
    if (request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_CAST_SHAPE)
        return cost_of(&request->cast_shape->shape, 1);
    if (request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_OVERLAP)
        return cost_of(&request->overlap->shape, 1);
    if (request->request_case != ORRERY__V1__CLIENT_MESSAGE__REQUEST_COMMAND)
        return 0;
    const Orrery__V1__Command *command = request->command;
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_SPAWN)
        return cost_of(command->spawn->shapes, command->spawn->n_shapes);
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_SET_SHAPE)
        return cost_of(&command->set_shape->to, 1);
    return 0;
}

bool world_check_room_for_triangles(const world *self, size_t kept, size_t added, wire_error *error)
{
    return kept + added <= self->max_triangles ||
           wire_fail(
               error, WIRE_CODE(LIMIT),
               "%zu more would be over the limit of %zu triangles in a room (--max-triangles)",
               added, self->max_triangles);
}

// The engine calls a mesh's vertices its points.
static bool refused(const world *self, const orr_geometry_def *def, orr_status status,
                    const char *message, wire_error *error)
{
    static const char points[] = "points";
    world_refused(self, status, message, error);
    if (def->kind == ORR_GEOMETRY_MESH && strncmp(error->message, points, strlen(points)) == 0) {
        wire_fail(error, error->code, "vertices%s", error->message + strlen(points));
        error->has_path = true;
    }
    return false;
}

bool world_hold_geometry(world *self, const Orrery__V1__Shape *shape, size_t kept_triangles,
                         stored_geometry **held, wire_error *error)
{
    if (self->kind == ORRERY__V1__SYSTEM__SYSTEM_PLANAR)
        return wire_fail(error, WIRE_CODE(INVALID), "is not for a planar room; use an outline");
    orr_geometry_def def;
    if (!world_define_stored(shape, &def, error) ||
        !world_check_room_for_triangles(self, kept_triangles, world_triangle_count(&def), error))
        return false;
    if (!self->store)
        self->store = self->own_store = geometry_store_create();
    orr_error refusal = {""};
    const orr_status status =
        self->store ? geometry_store_hold(self->store, shape, &def, world_free_bytes(&self->memory),
                                          held, &refusal)
                    : ORR_OUT_OF_MEMORY;
    return status == ORR_OK || refused(self, &def, status, refusal.message, error);
}

bool world_store_shape(world *self, const Orrery__V1__Shape *shape, size_t kept_triangles,
                       geometry_set **set, size_t count, size_t index, wire_error *error)
{
    if (!world_is_stored(shape))
        return true;
    stored_geometry *held = NULL;
    const bool stored = world_hold_geometry(self, shape, kept_triangles, &held, error) &&
                        geometry_set_put(set, count, index, held, &self->memory, error);
    stored_geometry_drop(held);
    return stored || world_error_in_choice(&shape->base, shape->geometry_case, error);
}

bool world_store_body(world *self, const Orrery__V1__Body *body, size_t kept_triangles,
                      geometry_set **set, wire_error *error)
{
    *set = NULL;
    for (size_t i = 0; i < body->n_shapes; i++)
        if (!world_store_shape(self, body->shapes[i], kept_triangles + geometry_set_triangles(*set),
                               set, body->n_shapes, i, error))
            return wire_error_in_field(error, "shapes[%zu]", i);
    return true;
}
