// Finding the triangles of a mesh or a height field in a box.
#include "geometry/walk_lanes.h"

enum {
    MOST_WAITING_LEAVES = 16
};

// A bit for each child that the box misses.
MATH_INLINE uint32_t children_apart(const bvh_node *node, const aabb *box)
{
    uint32_t bits = 0;
    for (int i = 0; i < BVH_WIDTH; i += LANE_COUNT) {
        lane gap = lane_of(0);
        for (int axis = 0; axis < 3; axis++) {
            const lane origin = lane_of(node->origin[axis]);
            const lane scale = lane_of(node->scale[axis]);
            const lane low = origin + lane_of_marks(&node->marks[0][axis][i]) * scale;
            const lane high = origin + lane_of_marks(&node->marks[1][axis][i]) * scale;
            gap = lane_max(gap, lane_max(low - lane_of(v3_get(box->high, axis)),
                                         lane_of(v3_get(box->low, axis)) - high));
        }
        bits |= lane_bits(lane_less(lane_of(0), gap)) << i;
    }
    return bits;
}

MATH_INLINE bool visit_in_box(const facet *each, const aabb *box, facet_visitor *visit,
                              void *context)
{
    const aabb bounds = triangle_bounds(each->corners);
    return !aabb_overlap(&bounds, box) || visit(context, each);
}

MATH_INLINE lane gap_along(lane a, lane b, lane c, float low, float high)
{
    return lane_max(lane_min(lane_min(a, b), c) - lane_of(high),
                    lane_of(low) - lane_max(lane_max(a, b), c));
}

static bool walk_leaf(const orr_geometry *mesh, uint32_t leaf, const aabb *box,
                      facet_visitor *visit, void *context)
{
    uint32_t apart = ~0U << bvh_count(leaf);
    for (uint32_t i = 0; i < BVH_WIDTH; i += LANE_COUNT) {
        lane3 corners[3];
        gather_corners(mesh, leaf, i, corners);
        const lane gap = lane_max(
            lane_max(gap_along(corners[0].x, corners[1].x, corners[2].x, box->low.x, box->high.x),
                     gap_along(corners[0].y, corners[1].y, corners[2].y, box->low.y, box->high.y)),
            gap_along(corners[0].z, corners[1].z, corners[2].z, box->low.z, box->high.z));
        apart |= lane_bits(lane_less(lane_of(0), gap)) << i;
    }
    for (uint32_t met = ~apart; met; met &= met - 1) {
        const facet each = mesh_facet(mesh, leaf, lowest_of_four(met));
        if (!visit(context, &each)) {
            return false;
        }
    }
    return true;
}

// Leaves wait their turn, so that they are fetched while the nodes are still being read.
static bool walk_mesh(const orr_geometry *mesh, const aabb *box, facet_visitor *visit,
                      void *context)
{
    uint32_t stack[BVH_STACK_SIZE];
    uint32_t leaves[MOST_WAITING_LEAVES + BVH_WIDTH];
    uint32_t leaf_count = 0;
    stack[0] = 0;
    for (uint32_t waiting = 1; waiting > 0;) {
        const bvh_node *node = &mesh->tree.items[bvh_index(stack[--waiting])];
        for (uint32_t met = children_apart(node, box) ^ 15; met; met &= met - 1) {
            const uint32_t child = node->children[lowest_of_four(met)];
            foresee_child(mesh, child);
            stack[waiting] = leaves[leaf_count] = child;
            waiting += child != 0 && bvh_count(child) == 0;
            leaf_count += bvh_count(child) != 0;
        }
        if (waiting > 0 && leaf_count < MOST_WAITING_LEAVES) {
            continue;
        }
        for (uint32_t i = 0; i < leaf_count; i++) {
            if (!walk_leaf(mesh, leaves[i], box, visit, context)) {
                return false;
            }
        }
        leaf_count = 0;
    }
    return true;
}

// The cell that holds a coordinate, or the nearest. `nudge` is in cells.
static uint32_t cell_at(float coordinate, float spacing, uint32_t points, double nudge)
{
    const double place = (double)coordinate / spacing + 0.5 * (points - 1);
    return (uint32_t)clamp_double(place + nudge * ROUNDING_SHARE * points, 0, points - 2);
}

static bool walk_grid(const height_grid *grid, const aabb *box, facet_visitor *visit, void *context)
{
    const uint32_t first_column = cell_at(box->low.x, grid->spacing_x, grid->columns, -1);
    const uint32_t last_column = cell_at(box->high.x, grid->spacing_x, grid->columns, 1);
    const uint32_t last_row = cell_at(box->high.z, grid->spacing_z, grid->rows, 1);
    for (uint32_t row = cell_at(box->low.z, grid->spacing_z, grid->rows, -1); row <= last_row;
         row++) {
        for (uint32_t column = first_column; column <= last_column; column++) {
            facet two[2];
            grid_facets(grid, row, column, two);
            if (!visit_in_box(&two[0], box, visit, context) ||
                !visit_in_box(&two[1], box, visit, context)) {
                return false;
            }
        }
    }
    return true;
}

bool geometry_walk(const orr_geometry *geometry, aabb box, facet_visitor *visit, void *context)
{
    if (!aabb_overlap(&geometry->bounds, &box)) {
        return true;
    }
    return geometry->kind == ORR_GEOMETRY_MESH ? walk_mesh(geometry, &box, visit, context)
                                               : walk_grid(&geometry->grid, &box, visit, context);
}
