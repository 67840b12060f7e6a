// Builds the requests that ask a room what is where.
#include "requests.h"

/// A caller's definition, and the parts of a message that point into it.
typedef struct query_parts {
    orr_client_query_def def;
    Orrery__V1__Ref ignored;
    Orrery__V1__QueryFilter filter;
    /// Holds `shape`.
    wire_arena arena;
    Orrery__V1__Shape *shape;
} query_parts;

static size_t count_names(const char *const *names)
{
    size_t count = 0;
    while (names && names[count])
        count++;
    return count;
}

static bool read_def(orr_client *client, const orr_client_query_def *given, query_parts *parts)
{
    *parts = (query_parts){.filter = ORRERY__V1__QUERY_FILTER__INIT};
    const orr_client_query_def *def = &parts->def;
    if (!complete_def(client, &parts->def, sizeof *def, SIZE_THROUGH(orr_client_query_def, tick),
                      given))
        return false;
    parts->ignored = make_ref(def->ignore);
    Orrery__V1__QueryFilter *filter = &parts->filter;
    filter->ignore = def->ignore.id || def->ignore.name ? &parts->ignored : NULL;
    filter->layers = (char **)def->layers;
    filter->n_layers = count_names(def->layers);
    filter->ignores = (char **)def->ignores;
    filter->n_ignores = count_names(def->ignores);
    filter->has_sensors = filter->sensors = def->sensors;
    return true;
}

// Reads the shape, and moves it to the origin. A position that is too long is the server's to
// refuse.
static bool read_shape(orr_client *client, const char *shape_json, query_parts *parts)
{
    Orrery__V1__Shape *shape =
        read_json(client, &orrery__v1__shape__descriptor, "shape", shape_json, 0, &parts->arena);
    parts->shape = shape;
    if (shape && shape->n_position <= 3) {
        for (size_t i = 0; i < shape->n_position; i++)
            parts->def.origin[i] += shape->position[i];
        shape->position = parts->def.origin;
        shape->n_position = shape->n_position ? shape->n_position : 3;
    }
    return shape != NULL;
}

uint64_t orr_client_cast_ray(orr_client *client, const orr_client_query_def *def)
{
    query_parts parts;
    if (!read_def(client, def, &parts))
        return 0;
    Orrery__V1__CastRay ray = ORRERY__V1__CAST_RAY__INIT;
    ray.origin = parts.def.origin;
    ray.direction = parts.def.direction;
    ray.n_origin = ray.n_direction = 3;
    ray.has_max_distance = !(parts.def.max_distance < 0);
    ray.max_distance = parts.def.max_distance;
    ray.has_tick = !(parts.def.tick < 0);
    ray.tick = parts.def.tick;
    ray.filter = &parts.filter;
    return REQUEST(client, CAST_RAY, cast_ray, &ray);
}

uint64_t orr_client_cast_shape(orr_client *client, const char *shape_json,
                               const orr_client_query_def *def)
{
    query_parts parts;
    uint64_t request = 0;
    if (read_def(client, def, &parts) && read_shape(client, shape_json, &parts)) {
        Orrery__V1__CastShape cast = ORRERY__V1__CAST_SHAPE__INIT;
        cast.shape = parts.shape;
        cast.direction = parts.def.direction;
        cast.n_direction = 3;
        cast.has_max_distance = !(parts.def.max_distance < 0);
        cast.max_distance = parts.def.max_distance;
        cast.filter = &parts.filter;
        request = REQUEST(client, CAST_SHAPE, cast_shape, &cast);
    }
    wire_arena_release(&parts.arena);
    return request;
}

uint64_t orr_client_overlap(orr_client *client, const char *shape_json,
                            const orr_client_query_def *def)
{
    query_parts parts;
    uint64_t request = 0;
    if (read_def(client, def, &parts) && read_shape(client, shape_json, &parts)) {
        Orrery__V1__Overlap overlap = ORRERY__V1__OVERLAP__INIT;
        overlap.shape = parts.shape;
        overlap.has_max_hits = parts.def.max_hits > 0;
        overlap.max_hits = parts.def.max_hits;
        overlap.filter = &parts.filter;
        request = REQUEST(client, OVERLAP, overlap, &overlap);
    }
    wire_arena_release(&parts.arena);
    return request;
}

uint64_t orr_client_get_ground(orr_client *client, orr_client_ref character)
{
    Orrery__V1__Ref ref = make_ref(character);
    Orrery__V1__GetGround get = ORRERY__V1__GET_GROUND__INIT;
    get.body = &ref;
    return REQUEST(client, GET_GROUND, get_ground, &get);
}

uint64_t orr_client_get_joint(orr_client *client, orr_client_ref joint)
{
    Orrery__V1__Ref ref = make_ref(joint);
    Orrery__V1__GetJoint get = ORRERY__V1__GET_JOINT__INIT;
    get.joint = &ref;
    return REQUEST(client, GET_JOINT, get_joint, &get);
}
