// Answers queries, naming what they find by the ids that clients know.
#include <stdlib.h>
#include <string.h>

#include "wire/decode.h"
#include "world/mirror.h"
#include "world/rewind.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name
#define RESULT(name) ORRERY__V1__REPLY__RESULT_##name

enum {
    // With the longest names, that many hits are a reply of 270 KiB.
    MOST_HITS = 1024,
};

// An answer in the making. If its arena runs out, that is noticed at the end.
typedef struct answer {
    world *room;
    wire_arena *arena;
    Orrery__V1__Reply *reply;
    wire_error *error;
} answer;

static void *keep(const answer *self, const void *bytes, size_t size)
{
    void *copy = wire_arena_allocate(self->arena, 1, size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

#define SET_VECTOR(self, message, field, v)                                                        \
    ((message).n_##field = 3,                                                                      \
     (message).field = keep(self, (double[]){(v).x, (v).y, (v).z}, 3 * sizeof(double)))

static const registry_entry *body_of(const answer *self, uint64_t user_data)
{
    return registry_find_id(&self->room->bodies, world_body_id(user_data));
}

static char *name_of(const answer *self, const registry_entry *body)
{
    return body->name ? keep(self, body->name, strlen(body->name) + 1) : NULL;
}

// Hits

static Orrery__V1__QueryHit name_shape(uint64_t user_data, uint32_t index)
{
    Orrery__V1__QueryHit hit = ORRERY__V1__QUERY_HIT__INIT;
    SET_FIELD(hit, body, world_body_id(user_data));
    SET_FIELD(hit, shape, world_shape_id(user_data, index));
    return hit;
}

static bool give_hits(const answer *self, Orrery__V1__QueryHit **hits, size_t count, bool truncated)
{
    Orrery__V1__QueryResult result = ORRERY__V1__QUERY_RESULT__INIT;
    result.hits = hits;
    result.n_hits = count;
    result.has_truncated = result.truncated = truncated;
    self->reply->result_case = RESULT(QUERY_RESULT);
    self->reply->query_result = keep(self, &result, sizeof result);
    return true;
}

// `form` is what the body was made of, or null for what it is made of now.
static bool give_nearest(const answer *self, const orr_query_hit *found, const body_form *form)
{
    if (!found->body.value)
        return give_hits(self, NULL, 0, false);
    Orrery__V1__QueryHit hit = name_shape(found->user_data, found->shape);
    const geometry_set *geometries = NULL;
    if (form) {
        const Orrery__V1__Body *described = body_form_describe(form, self->arena);
        hit.body_name = described ? described->name : NULL;
        geometries = form->geometries;
    } else {
        const registry_entry *body = body_of(self, found->user_data);
        hit.body_name = name_of(self, body);
        geometries = body->geometries;
    }
    SET_FIELD(hit, distance, found->distance);
    SET_VECTOR(self, hit, point, found->point);
    SET_VECTOR(self, hit, normal, found->normal);
    const stored_geometry *geometry = geometry_set_at(geometries, found->shape);
    hit.has_triangle = geometry && geometry->triangles > 0;
    hit.triangle = found->triangle;
    hit.has_depth = found->depth > 0;
    hit.depth = found->depth;
    Orrery__V1__QueryHit *const list[] = {keep(self, &hit, sizeof hit)};
    return give_hits(self, keep(self, list, sizeof list), 1, false);
}

// Casts and overlaps

static bool is_in_sight(const void *context, uint64_t user_data)
{
    const world *room = context;
    return world_sees(room, registry_find_id(&room->bodies, world_body_id(user_data)));
}

static bool define_filter(const answer *self, const Orrery__V1__QueryFilter *filter,
                          orr_query_filter *def)
{
    def->sees = self->room->looker ? is_in_sight : NULL;
    def->context = self->room;
    if (!filter)
        return true;
    const world_layers *layers = &self->room->layers;
    uint32_t seen = UINT32_MAX;
    if (!world_read_layers(layers, "filter.layers", filter->layers, filter->n_layers, &seen,
                           self->error) ||
        !world_read_layers(layers, "filter.ignores", filter->ignores, filter->n_ignores,
                           &def->ignores, self->error))
        return false;
    def->ignores |= ~seen;
    def->sensors = filter->sensors;
    if (!filter->ignore)
        return true;
    const registry_entry *body =
        world_find_body(self->room, "filter.ignore", filter->ignore, self->error);
    if (body)
        def->ignore = world_handle(body);
    return body != NULL;
}

// Release `*geometries` whether or not this succeeds.
static bool define_probe(const answer *self, const Orrery__V1__Shape *shape,
                         geometry_set **geometries, orr_shape_def *def)
{
    if (!shape)
        return world_missing("shape", self->error);
    orr_edge *edges = wire_arena_allocate(self->arena, world_edge_count(shape), sizeof *edges);
    return (edges && world_store_shape(self->room, shape, 0, geometries, 1, 0, self->error) &&
            world_define_shape(shape, geometry_set_at(*geometries, 0), &self->room->layers, edges,
                               def, self->error)) ||
           (edges && wire_error_in_field(self->error, "shape"));
}

static bool accepted(const answer *self, orr_status status)
{
    return world_accepted(self->room, status, self->error);
}

// The engine names a field of the shape as if it were the query's.
static bool accepted_with_shape(const answer *self, orr_status status)
{
    static const char *const own_fields[] = {"shape", "direction", "max_distance", "filter"};
    if (accepted(self, status))
        return true;
    for (size_t i = 0; i < sizeof own_fields / sizeof *own_fields; i++)
        if (strncmp(self->error->message, own_fields[i], strlen(own_fields[i])) == 0)
            return false;
    return self->error->has_path && wire_error_in_field(self->error, "shape");
}

static bool cast_ray(const answer *self, const Orrery__V1__CastRay *ray)
{
    orr_ray_def def = orr_default_ray((orr_vec3){0, 0, 0}, (orr_vec3){0, 0, 0});
    def.max_distance = OR_AUTO(ray, max_distance);
    rewound_hit nearest = {0};
    return define_filter(self, ray->filter, &def.filter) &&
           READ_NEEDED_VECTOR(ray, origin, &def.origin, self->error) &&
           READ_NEEDED_VECTOR(ray, direction, &def.direction, self->error) &&
           (ray->has_tick
                ? rewind_cast_ray(self->room, &def, ray->tick, &nearest, self->error)
                : accepted(self, orr_system_cast_ray(self->room->system, &def, &nearest.hit))) &&
           give_nearest(self, &nearest.hit, nearest.form);
}

static bool cast_shape(const answer *self, const Orrery__V1__CastShape *cast,
                       geometry_set **geometries)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_SPHERE);
    orr_shape_cast_def def = orr_default_shape_cast(&shape, (orr_vec3){0, 0, 0});
    def.max_distance = OR_AUTO(cast, max_distance);
    orr_query_hit hit;
    return define_filter(self, cast->filter, &def.filter) &&
           define_probe(self, cast->shape, geometries, &shape) &&
           READ_NEEDED_VECTOR(cast, direction, &def.direction, self->error) &&
           accepted_with_shape(self, orr_system_cast_shape(self->room->system, &def, &hit)) &&
           give_nearest(self, &hit, NULL);
}

static int by_shape_id(const void *left, const void *right)
{
    const orr_overlap *a = left;
    const orr_overlap *b = right;
    const uint32_t ids[] = {world_shape_id(a->user_data, a->shape),
                            world_shape_id(b->user_data, b->shape)};
    return (ids[0] > ids[1]) - (ids[0] < ids[1]);
}

static bool overlap(const answer *self, const Orrery__V1__Overlap *query, geometry_set **geometries)
{
    if (query->max_hits < 1 || query->max_hits > MOST_HITS) {
        wire_fail(self->error, WIRE_CODE(INVALID), "must be from 1 to %d, got %u", MOST_HITS,
                  (unsigned)query->max_hits);
        return wire_error_in_field(self->error, "max_hits");
    }
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_SPHERE);
    orr_overlap_def def = orr_default_overlap(&shape);
    orr_overlap found[MOST_HITS];
    size_t total = 0;
    if (!define_filter(self, query->filter, &def.filter) ||
        !define_probe(self, query->shape, geometries, &shape) ||
        !accepted_with_shape(
            self, orr_system_overlap(self->room->system, &def, found, query->max_hits, &total)))
        return false;
    const size_t count = total < query->max_hits ? total : query->max_hits;
    qsort(found, count, sizeof *found, by_shape_id);
    Orrery__V1__QueryHit **hits = wire_arena_allocate(self->arena, count, sizeof *hits);
    for (size_t i = 0; hits && i < count; i++) {
        Orrery__V1__QueryHit hit = name_shape(found[i].user_data, found[i].shape);
        hit.body_name = name_of(self, body_of(self, found[i].user_data));
        hits[i] = keep(self, &hit, sizeof hit);
    }
    return give_hits(self, hits, count, total > count);
}

// Joints and characters

static bool get_joint(const answer *self, const Orrery__V1__GetJoint *query)
{
    world *room = self->room;
    const registry_entry *joint =
        world_find(room, &room->joints, "joint", query->joint, self->error);
    orr_joint_state state;
    if (!joint ||
        !accepted(self, orr_joint_get_state(room->system, (orr_joint_id){joint->handle}, &state)))
        return false;
    Orrery__V1__JointState out = ORRERY__V1__JOINT_STATE__INIT;
    SET_FIELD(out, id, joint->id);
    SET_FIELD(out, position, state.position);
    SET_FIELD(out, speed, state.speed);
    if (room->kind == ORRERY__V1__SYSTEM__SYSTEM_RIGID) {
        out.offset = keep(self, &state.positions[ORR_ALONG_X], 3 * sizeof(double));
        out.angles = keep(self, &state.positions[ORR_ABOUT_X], 3 * sizeof(double));
        out.n_offset = out.n_angles = 3;
        SET_VECTOR(self, out, force, state.force);
        SET_VECTOR(self, out, torque, state.torque);
    }
    self->reply->result_case = RESULT(JOINT_STATE);
    self->reply->joint_state = keep(self, &out, sizeof out);
    return true;
}

static bool get_ground(const answer *self, const Orrery__V1__GetGround *query)
{
    orr_system *system = self->room->system;
    const registry_entry *body = world_find_body(self->room, "body", query->body, self->error);
    orr_body_id ground = {0};
    orr_vec3 normal;
    if (!body ||
        !accepted(self, orr_character_get_ground(system, world_handle(body), &ground, &normal)))
        return false;
    Orrery__V1__Ground out = ORRERY__V1__GROUND__INIT;
    orr_body_state state;
    if (ground.value && orr_body_get_state(system, ground, &state) == ORR_OK &&
        is_in_sight(self->room, state.user_data)) {
        SET_FIELD(out, body, world_body_id(state.user_data));
        SET_VECTOR(self, out, normal, normal);
        out.body_name = name_of(self, body_of(self, state.user_data));
    }
    self->reply->result_case = RESULT(GROUND);
    self->reply->ground = keep(self, &out, sizeof out);
    return true;
}

static bool ask(const answer *self, const Orrery__V1__ClientMessage *request,
                geometry_set **geometries)
{
    // The queries are members of one union.
    const ProtobufCMessage *query = &request->cast_ray->base;
    const void *lifted = wire_refuse_unknown_fields(query, self->error)
                             ? world_lift(self->room->kind, query, self->arena, self->error)
                             : NULL;
    if (!lifted)
        return false;
    switch (request->request_case) {
    case REQUEST(CAST_RAY):
        return cast_ray(self, lifted);
    case REQUEST(CAST_SHAPE):
        return cast_shape(self, lifted, geometries);
    case REQUEST(OVERLAP):
        return overlap(self, lifted, geometries);
    case REQUEST(GET_JOINT):
        return get_joint(self, lifted);
    case REQUEST(GET_GROUND):
        return get_ground(self, lifted);
    default:
        return wire_fail(self->error, WIRE_CODE(UNSUPPORTED), "is no query");
    }
}

bool world_query(world *self, const Orrery__V1__ClientMessage *request, wire_arena *arena,
                 Orrery__V1__Reply *reply, wire_error *error)
{
    if (self->mirror)
        return mirror_refuse("a query", error);
    geometry_set *geometries = NULL;
    const bool answered = ask(&(answer){self, arena, reply, error}, request, &geometries);
    geometry_set_release(geometries, &self->memory);
    return arena->exhausted || world_was_blind(self) ? world_out_of_memory(&self->memory, error)
                                                     : answered;
}
