// Finding the triangles of a mesh or a height field along a path, or under a ray.
#include "geometry/walk_lanes.h"

// A moving box, by axis. Its leading side meets a child first, and its trailing side leaves last.
typedef struct path {
    lane leading[3], trailing[3], slowness[3];
    size_t entry_side[3];
} path;

typedef struct waiting_child {
    float entry;
    uint32_t child;
} waiting_child;

MATH_INLINE path path_of(const orr_geometry *geometry, aabb box, vec3 direction)
{
    const aabb all = aabb_union(box, geometry->bounds);
    const vec3 farthest = v3_max(v3_abs(all.low), v3_abs(all.high));
    box = aabb_grow(box, ROUNDING_SHARE * (farthest.x + farthest.y + farthest.z));
    path made;
    for (int axis = 0; axis < 3; axis++) {
        const float speed = v3_get(direction, axis);
        made.entry_side[axis] = speed < 0;
        made.leading[axis] = lane_of(v3_get(speed < 0 ? box.low : box.high, axis));
        made.trailing[axis] = lane_of(v3_get(speed < 0 ? box.high : box.low, axis));
        made.slowness[axis] = lane_of(sign_float(speed) / max_float(fabsf(speed), 1e-20F));
    }
    return made;
}

// Returns a bit for each child that the path meets, and sets where it enters them.
MATH_INLINE uint32_t meet_children(const bvh_node *node, const path *way, float reach,
                                   float *entries)
{
    uint32_t missed = 0;
    for (int i = 0; i < BVH_WIDTH; i += LANE_COUNT) {
        lane entry = lane_of(0);
        lane exit = lane_of(reach);
        for (int axis = 0; axis < 3; axis++) {
            const size_t side = way->entry_side[axis];
            const lane origin = lane_of(node->origin[axis]);
            const lane scale = lane_of(node->scale[axis]);
            const lane near =
                lane_of_marks(&node->marks[side][axis][i]) * scale + (origin - way->leading[axis]);
            const lane far = lane_of_marks(&node->marks[side ^ 1][axis][i]) * scale +
                             (origin - way->trailing[axis]);
            entry = lane_max(entry, near * way->slowness[axis]);
            exit = lane_min(exit, far * way->slowness[axis]);
        }
        lane_store(&entries[i], entry);
        missed |= lane_bits(lane_less(exit, entry)) << i;
    }
    return missed ^ 15;
}

typedef struct path_walk {
    const orr_geometry *geometry;
    path way;
    uint32_t waiting;
    waiting_child stack[BVH_STACK_SIZE];
} path_walk;

MATH_INLINE void start_walk(path_walk *walk, const orr_geometry *geometry, aabb box, vec3 direction)
{
    walk->geometry = geometry;
    walk->way = path_of(geometry, box, direction);
    walk->stack[0] = (waiting_child){0, 0};
    walk->waiting = 1;
}

// Goes down to the nearest leaf, and leaves its siblings on the stack. Returns 0 if it meets none.
MATH_INLINE uint32_t descend(path_walk *walk, uint32_t child, float reach)
{
    while (bvh_count(child) == 0) {
        const bvh_node *node = &walk->geometry->tree.items[bvh_index(child)];
        foresee_child(walk->geometry, child);
        foresee_children(walk->geometry, node);
        _Alignas(16) float entries[BVH_WIDTH];
        uint32_t met = meet_children(node, &walk->way, reach, entries);
        if (met & (met - 1)) {
            waiting_child *top = &walk->stack[walk->waiting];
            uint32_t count = 0;
            for (; met; met &= met - 1) {
                const uint32_t i = lowest_of_four(met);
                uint32_t at = count;
                for (; node->children[i] && at > 0 && top[at - 1].entry < entries[i]; at--) {
                    top[at] = top[at - 1];
                }
                top[at] = (waiting_child){entries[i], node->children[i]};
                count += node->children[i] != 0;
            }
            child = count ? top[--count].child : 0;
            walk->waiting += count;
        } else {
            child = met ? node->children[lowest_of_four(met)] : 0;
        }
        if (!child) {
            break;
        }
    }
    return child;
}

// Returns 0 at the end.
MATH_INLINE uint32_t next_leaf(path_walk *walk, float reach)
{
    uint32_t leaf = 0;
    while (!leaf && walk->waiting > 0) {
        const waiting_child next = walk->stack[--walk->waiting];
        leaf = next.entry <= reach ? descend(walk, next.child, reach) : 0;
    }
    return leaf;
}

MATH_INLINE bool visit_leaf(const orr_geometry *geometry, uint32_t leaf, facet_visitor *visit,
                            void *context)
{
    if (geometry->kind == ORR_GEOMETRY_MESH) {
        for (uint32_t i = 0; i < bvh_count(leaf); i++) {
            const facet each = mesh_facet(geometry, leaf, i);
            if (!visit(context, &each)) {
                return false;
            }
        }
        return true;
    }
    const height_grid *grid = &geometry->grid;
    const uint32_t first = grid->blocks[bvh_index(leaf)];
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t row = first / grid->columns + i / 2;
        const uint32_t column = first % grid->columns + i % 2;
        if (row + 1 < grid->rows && column + 1 < grid->columns) {
            facet two[2];
            grid_facets(grid, row, column, two);
            if (!visit(context, &two[0]) || !visit(context, &two[1])) {
                return false;
            }
        }
    }
    return true;
}

bool geometry_walk_path(const orr_geometry *geometry, aabb box, vec3 direction, const float *reach,
                        facet_visitor *visit, void *context)
{
    path_walk walk;
    start_walk(&walk, geometry, box, direction);
    for (uint32_t leaf; (leaf = next_leaf(&walk, *reach));) {
        if (!visit_leaf(geometry, leaf, visit, context)) {
            return false;
        }
    }
    return true;
}

typedef struct ray_search {
    vec3 origin, direction;
    vec3 across[2];
    facet_hit hit; ///< Its number is UINT32_MAX until there is one.
} ray_search;

// Returns a bit for each triangle that the ray's line passes through. Seen along it, two triangles
// agree to the bit on which side of their shared edge it is (Woop, Benthin and Wald, 2013).
MATH_INLINE uint32_t pierced(const ray_search *search, const lane3 corners[3])
{
    lane x[3];
    lane y[3];
    for (int i = 0; i < 3; i++) {
        const lane3 offset = l3_sub(corners[i], in_lanes(search->origin));
        x[i] = l3_dot(offset, in_lanes(search->across[0]));
        y[i] = l3_dot(offset, in_lanes(search->across[1]));
    }
    const lane3 sides = {x[1] * y[2] - y[1] * x[2], x[2] * y[0] - y[2] * x[0],
                         x[0] * y[1] - y[0] * x[1]};
    return lane_bits(lane_less(lane_min(lane_min(sides.x, sides.y), sides.z), lane_of(0))) ^
           lane_bits(lane_less(lane_of(0), lane_max(lane_max(sides.x, sides.y), sides.z)));
}

MATH_INLINE void keep_if_nearer(ray_search *search, const facet *each)
{
    const orr_vec3 area = triangle_area_vector(each->corners);
    const double slope = d3_dot(area, d3_widen(search->direction));
    const double height =
        d3_dot(area, d3_sub(d3_widen(each->corners[0]), d3_widen(search->origin)));
    const float distance = slope != 0 ? (float)(height / slope) : -1;
    facet_hit *hit = &search->hit;
    if (distance >= 0 &&
        (distance < hit->distance || (distance == hit->distance && each->number < hit->number))) {
        *hit = (facet_hit){distance, v3_narrow(d3_normalise(slope > 0 ? d3_neg(area) : area)),
                           each->number};
    }
}

MATH_INLINE void meet_leaf(ray_search *search, const orr_geometry *mesh, uint32_t leaf)
{
    uint32_t met = 0;
    for (uint32_t i = 0; i < BVH_WIDTH; i += LANE_COUNT) {
        lane3 corners[3];
        gather_corners(mesh, leaf, i, corners);
        met |= pierced(search, corners) << i;
    }
    for (met &= ~(~0U << bvh_count(leaf)); met; met &= met - 1) {
        const facet each = mesh_facet(mesh, leaf, lowest_of_four(met));
        keep_if_nearer(search, &each);
    }
}

MATH_INLINE bool meet_facet(void *search, const facet *each)
{
    const lane3 corners[3] = {in_lanes(each->corners[0]), in_lanes(each->corners[1]),
                              in_lanes(each->corners[2])};
    if (pierced(search, corners)) {
        keep_if_nearer(search, each);
    }
    return true;
}

bool geometry_cast_ray(const orr_geometry *geometry, vec3 origin, vec3 direction, float reach,
                       facet_hit *hit)
{
    const vec3 across = v3_perpendicular(direction);
    ray_search search = {origin,
                         direction,
                         {across, v3_cross(direction, across)},
                         {.distance = reach, .number = UINT32_MAX}};
    path_walk walk;
    start_walk(&walk, geometry, (aabb){origin, origin}, direction);
    for (uint32_t leaf; (leaf = next_leaf(&walk, search.hit.distance));) {
        if (geometry->kind == ORR_GEOMETRY_MESH) {
            meet_leaf(&search, geometry, leaf);
        } else {
            visit_leaf(geometry, leaf, meet_facet, &search);
        }
    }
    if (search.hit.number != UINT32_MAX) {
        *hit = search.hit;
    }
    return search.hit.number != UINT32_MAX;
}
