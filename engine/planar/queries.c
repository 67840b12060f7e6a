// Rays, shape casts and overlaps in a planar system. Its trees always hold its shapes.
#include "collision/region_cast.h"
#include "core/query_walk.h"
#include "planar/planar.h"

// A query's shape is laid out in a frame that is not turned.
static const pose2 unmoved = {{0, 0}, {1, 0}};

// Null if the filter passes over it.
static const planar_shape *shape_in_view(const orr_system *system, uint32_t slot,
                                         const query_filter *filter, pose2 *at)
{
    const planar_system *planar = as_const_planar(system);
    const planar_shape *shape = &planar->shapes.items[slot];
    const planar_body *body = &planar->bodies.items[shape->body];
    *at = origin_of(body, body->pose);
    return filter_sees(filter, shape->body, &shape->role) ? shape : NULL;
}

// On the boundary is not inside, so that a ray from a surface sees what it points into.
static bool cast_ray_at_region(const region *target, pose2 at, const cast_path *path, cast_hit *hit)
{
    const orr_vec2 origin = pose2_to_local(at, d2_flatten(path->origin));
    double distance;
    orr_vec2 normal;
    edge_point nearest;
    if (!region_cast_ray(target, origin, d2_unrotate(at.turn, d2_flatten(path->direction)),
                         path->reach, &distance, &normal) ||
        region_nearest(target, origin, &nearest) < 0) {
        return false;
    }
    *hit = (cast_hit){.distance = distance,
                      .point = d3_add_scaled(path->origin, path->direction, distance),
                      .normal = d2_lift(d2_rotate(at.turn, normal))};
    return true;
}

static void cast_ray(const orr_system *system, const cast_path *path, const query_filter *filter,
                     query_hit *hit)
{
    cast_path left = *path;
    query_walk walk;
    query_walk_start(&walk, system, path, (aabb){V3_ZERO, V3_ZERO});
    for (uint32_t slot; (slot = query_walk_next(&walk, left.reach));) {
        pose2 at;
        const planar_shape *each = shape_in_view(system, slot, filter, &at);
        cast_hit found;
        if (each && cast_ray_at_region(&each->region, at, &left, &found)) {
            keep_nearer(hit, query_key(each->body, &each->role), &found);
            left.reach = found.distance;
        }
    }
}

// About the shape's own position.
static bool lay_out(orr_system *system, const orr_shape_def *shape, region *made)
{
    orr_shape_def centred = *shape;
    centred.position = D3_ZERO;
    return region_make(made, &system->memory, &centred);
}

// The shapes' own boxes allow for float's rounding of this.
static aabb box_of(const planar_system *planar, const region *shape, pose2 at)
{
    const bounds2 bounds = region_bounds(shape, at);
    return aabb_grow((aabb){v3_narrow(d2_lift(bounds.low)), v3_narrow(d2_lift(bounds.high))},
                     (float)planar->touching);
}

static orr_status cast_shape(orr_system *system, const orr_shape_def *shape, const cast_path *path,
                             const query_filter *filter, query_hit *hit)
{
    const planar_system *planar = as_planar(system);
    region cast;
    if (!lay_out(system, shape, &cast)) {
        return ORR_OUT_OF_MEMORY;
    }
    cast_path left = *path;
    int64_t budget = QUERY_BUDGET;
    query_walk walk;
    query_walk_start(&walk, system, path, box_of(planar, &cast, unmoved));
    for (uint32_t slot; budget >= 0 && (slot = query_walk_next(&walk, left.reach));) {
        pose2 at;
        const planar_shape *each = shape_in_view(system, slot, filter, &at);
        cast_hit found;
        if (each &&
            cast_region_at(&each->region, at, &cast, &left, planar->touching, &budget, &found)) {
            keep_nearer(hit, query_key(each->body, &each->role), &found);
            left.reach = found.distance;
        }
    }
    region_release(&cast, &system->memory);
    return budget < 0 ? ORR_OVER_LIMIT : ORR_OK;
}

typedef struct overlap_search {
    planar_system *planar;
    const query_filter *filter;
    region shape;
    pose2 at;
    keyed_list *found;
} overlap_search;

static void test_overlap(void *context, uint32_t slot)
{
    const overlap_search *search = context;
    orr_system *system = &search->planar->base;
    pose2 at;
    const planar_shape *each = shape_in_view(system, slot, search->filter, &at);
    if (each &&
        regions_overlap(&each->region, at, &search->shape, search->at, search->planar->touching)) {
        keyed_push(search->found, &system->queries.scratch, query_key(each->body, &each->role), 0);
    }
}

static orr_status overlap(orr_system *system, const orr_shape_def *shape,
                          const query_filter *filter, keyed_list *found)
{
    overlap_search search = {.planar = as_planar(system),
                             .filter = filter,
                             .at = {d2_flatten(shape->position), unmoved.turn},
                             .found = found};
    if (!lay_out(system, shape, &search.shape)) {
        return ORR_OUT_OF_MEMORY;
    }
    query_near(system, box_of(search.planar, &search.shape, search.at), test_overlap, &search);
    region_release(&search.shape, &system->memory);
    return ORR_OK;
}

const query_ops planar_queries = {
    .cast_ray = cast_ray,
    .cast_shape = cast_shape,
    .overlap = overlap,
};
