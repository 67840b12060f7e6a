// Rays, shape casts and overlaps in a system of three dimensions.
#include "collision/cast.h"
#include "core/query_walk.h"
#include "core/shape_check.h"

void cast_ray_at_solids(const orr_system *system, const cast_path *path, const query_filter *filter,
                        query_hit *hit)
{
    const query_ops *ops = query_ops_of(system);
    cast_path left = *path;
    query_walk walk;
    query_walk_start(&walk, system, path, (aabb){V3_ZERO, V3_ZERO});
    for (uint32_t slot; (slot = query_walk_next(&walk, left.reach));) {
        const placed_solid each = ops->place(system, slot);
        cast_hit found;
        if (filter_sees(filter, each.body, each.role) &&
            cast_ray_at(each.solid, each.at, &left, &found)) {
            keep_nearer(hit, query_key(each.body, each.role), &found);
            left.reach = found.distance;
        }
    }
}

// Its own origin, which for a hull is the centroid, is left in `origin`.
static solid solid_of_query(const orr_shape_def *shape, orr_vec3 *origin)
{
    orr_shape_def resolved = *shape;
    resolve_geometry(&resolved, true);
    *origin = resolved.position;
    return solid_from_def(&resolved);
}

orr_status cast_shape_at_solids(orr_system *system, const orr_shape_def *shape,
                                const cast_path *path, const query_filter *filter, query_hit *hit)
{
    const query_ops *ops = query_ops_of(system);
    cast_path left = *path;
    const solid cast = solid_of_query(shape, &left.origin);
    const quat rotation = quat_narrow(shape->rotation);
    int64_t budget = QUERY_BUDGET;
    query_walk walk;
    query_walk_start(
        &walk, system, &left,
        aabb_grow(solid_bounds(&cast, (pose){V3_ZERO, rotation}), 4 * cast_skin(&cast)));
    for (uint32_t slot; budget >= 0 && (slot = query_walk_next(&walk, left.reach));) {
        const placed_solid each = ops->place(system, slot);
        cast_hit found;
        if (filter_sees(filter, each.body, each.role) &&
            cast_solid_at(each.solid, each.at, &cast, rotation, &left, &budget, &found)) {
            keep_nearer(hit, query_key(each.body, each.role), &found);
            left.reach = found.distance;
        }
    }
    return budget < 0 ? ORR_OVER_LIMIT : ORR_OK;
}

typedef struct overlap_search {
    orr_system *system;
    const query_filter *filter;
    solid shape;
    pose at;
    int64_t budget;
    keyed_list *found;
} overlap_search;

static void test_overlap(void *context, uint32_t slot)
{
    overlap_search *search = context;
    const placed_solid each = query_ops_of(search->system)->place(search->system, slot);
    if (search->budget >= 0 && filter_sees(search->filter, each.body, each.role) &&
        solid_overlaps(each.solid, each.at, &search->shape, search->at, &search->budget)) {
        keyed_push(search->found, &search->system->queries.scratch, query_key(each.body, each.role),
                   0);
    }
}

orr_status overlap_solids(orr_system *system, const orr_shape_def *shape,
                          const query_filter *filter, keyed_list *found)
{
    orr_vec3 origin;
    const solid asked = solid_of_query(shape, &origin);
    const pose at = {v3_narrow(origin), quat_narrow(shape->rotation)};
    overlap_search search = {system, filter, asked, at, QUERY_BUDGET, found};
    query_near(system, solid_bounds(&asked, at), test_overlap, &search);
    return search.budget < 0 ? ORR_OVER_LIMIT : ORR_OK;
}
