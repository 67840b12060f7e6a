// Copies shapes field by field; one that is left out keeps the engine's default.
#include <stdlib.h>
#include <string.h>

#include "world/definitions.h"

#define DEFINE_ALONG_Y(message, kind, def, error)                                                  \
    (*(def) = orr_default_shape(kind), (def)->radius = (message)->radius,                          \
     (def)->half_height = (message)->half_height,                                                  \
     REQUIRE(message, radius, error) && REQUIRE(message, half_height, error))

static bool define_geometry(const Orrery__V1__Shape *shape, orr_edge *edges, orr_shape_def *def,
                            wire_error *error)
{
    switch (shape->geometry_case) {
    case ORRERY__V1__SHAPE__GEOMETRY_SPHERE:
        *def = orr_default_shape(ORR_SHAPE_SPHERE);
        def->radius = shape->sphere->radius;
        return REQUIRE(shape->sphere, radius, error);
    case ORRERY__V1__SHAPE__GEOMETRY_BOX:
        *def = orr_default_shape(ORR_SHAPE_BOX);
        return READ_NEEDED_VECTOR(shape->box, half_extents, &def->half_extents, error);
    case ORRERY__V1__SHAPE__GEOMETRY_ELLIPSOID:
        *def = orr_default_shape(ORR_SHAPE_ELLIPSOID);
        return READ_NEEDED_VECTOR(shape->ellipsoid, radii, &def->radii, error);
    case ORRERY__V1__SHAPE__GEOMETRY_CAPSULE:
        return DEFINE_ALONG_Y(shape->capsule, ORR_SHAPE_CAPSULE, def, error);
    case ORRERY__V1__SHAPE__GEOMETRY_CYLINDER:
        return DEFINE_ALONG_Y(shape->cylinder, ORR_SHAPE_CYLINDER, def, error);
    case ORRERY__V1__SHAPE__GEOMETRY_CONE:
        return DEFINE_ALONG_Y(shape->cone, ORR_SHAPE_CONE, def, error);
    case ORRERY__V1__SHAPE__GEOMETRY_PLANE:
        *def = orr_default_shape(ORR_SHAPE_PLANE);
        return true;
    case ORRERY__V1__SHAPE__GEOMETRY_CIRCLE:
        *def = orr_default_shape(ORR_SHAPE_CIRCLE);
        def->radius = shape->circle->radius;
        return REQUIRE(shape->circle, radius, error);
    case ORRERY__V1__SHAPE__GEOMETRY_OVAL:
        *def = orr_default_shape(ORR_SHAPE_OVAL);
        return READ_NEEDED_VECTOR(shape->oval, radii, &def->radii, error);
    case ORRERY__V1__SHAPE__GEOMETRY_OUTLINE:
        *def = orr_default_shape(ORR_SHAPE_OUTLINE);
        return world_define_outline(shape->outline, edges, def, error);
    default:
        return world_missing_choice(&shape->base, error);
    }
}

bool world_define_shape(const Orrery__V1__Shape *shape, const stored_geometry *stored,
                        const world_layers *layers, orr_edge *edges, orr_shape_def *def,
                        wire_error *error)
{
    if (!world_check_name(shape->name, error))
        return false;
    if (stored) {
        *def = orr_default_shape(ORR_SHAPE_GEOMETRY);
        def->geometry = stored->built;
    } else if (!define_geometry(shape, edges, def, error)) {
        return world_error_in_choice(&shape->base, shape->geometry_case, error);
    }
    def->sensor = shape->sensor;
    def->density = OR_AUTO(shape, density);
    def->material = shape->material;
    READ_SURFACE(shape, def);
    return READ_VECTOR(shape, position, &def->position, error) &&
           READ_ROTATION(shape, &def->rotation, error) &&
           world_read_filter(layers, shape->filter, &def->filter, error);
}

typedef struct shape_name {
    const char *text;
    size_t index;
} shape_name;

static int by_text_then_index(const void *left, const void *right)
{
    const shape_name *a = left;
    const shape_name *b = right;
    const int order = strcmp(a->text, b->text);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

// By sorting, since a level can be one body with thousands of shapes.
static bool check_shape_names_differ(const Orrery__V1__Body *body, wire_error *error)
{
    if (body->n_shapes < 2)
        return true;
    shape_name *names = calloc(body->n_shapes, sizeof *names);
    if (!names)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    size_t count = 0;
    for (size_t i = 0; i < body->n_shapes; i++)
        if (body->shapes[i]->name)
            names[count++] = (shape_name){body->shapes[i]->name, i};
    qsort(names, count, sizeof *names, by_text_then_index);

    size_t at = 1;
    while (at < count && strcmp(names[at - 1].text, names[at].text) != 0)
        at++;
    if (at < count) {
        wire_fail(error, WIRE_CODE(NAME_TAKEN), "%s is already the name of shapes[%zu]",
                  wire_quote(names[at].text).text, names[at - 1].index);
        wire_error_in_field(error, "shapes[%zu].name", names[at].index);
    }
    free(names);
    return at >= count;
}

size_t world_shapes_size(const Orrery__V1__Body *body)
{
    size_t size = body->n_shapes * sizeof(orr_shape_def);
    for (size_t i = 0; i < body->n_shapes; i++)
        size += world_edge_count(body->shapes[i]) * sizeof(orr_edge);
    return size;
}

bool world_define_shapes(const Orrery__V1__Body *body, const geometry_set *geometries,
                         const world_layers *layers, orr_shape_def *shapes, wire_error *error)
{
    orr_edge *edges = (orr_edge *)(shapes + body->n_shapes);
    for (size_t i = 0; i < body->n_shapes; i++) {
        if (!world_define_shape(body->shapes[i], geometry_set_at(geometries, i), layers, edges,
                                &shapes[i], error))
            return wire_error_in_field(error, "shapes[%zu]", i);
        edges += shapes[i].edge_count;
    }
    return check_shape_names_differ(body, error);
}
