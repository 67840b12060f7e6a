// Laying a mesh's tree out in memory, each node with its leaves and their points.
#include "geometry/mesh_layout.h"

#include "geometry/facets.h"

enum {
    FLOATS_IN_LINE = sizeof(bvh_node) / sizeof(float),
    MOST_POINTS = 3 * BVH_WIDTH * BVH_WIDTH,
};

_Static_assert(BVH_WIDTH *FLOATS_IN_LINE + 3 * MOST_POINTS <= 256,
               "a copy's place must fit a byte");

// What follows one node.
typedef struct twig {
    uint32_t leaf_count, point_count;
    uint32_t points[MOST_POINTS];
} twig;

// Adds the point if it is new.
static uint32_t place_in(twig *of, uint32_t point)
{
    uint32_t place = 0;
    while (place < of->point_count && of->points[place] != point) {
        place++;
    }
    of->points[place] = point;
    of->point_count += place == of->point_count;
    return place;
}

static uint32_t count_leaves(const bvh_node *node)
{
    uint32_t count = 0;
    for (int i = 0; i < BVH_WIDTH; i++) {
        count += bvh_count(node->children[i]) != 0;
    }
    return count;
}

// With one float to spare, since lanes load four at a time.
static uint32_t lines_after(const bvh_node *node, const stored_triangle *triangles)
{
    twig all = {count_leaves(node), 0, {0}};
    for (int i = 0; i < BVH_WIDTH; i++) {
        for (uint32_t j = 0; j < 3 * bvh_count(node->children[i]); j++) {
            place_in(&all, triangles[bvh_index(node->children[i]) + j / 3].corners[j % 3].point);
        }
    }
    return all.leaf_count ? all.leaf_count + 3 * all.point_count / FLOATS_IN_LINE + 1 : 0;
}

// Returns how many lines there are. Nodes with no leaves, which every walk passes through, come
// first and so share few pages.
static uint32_t place_nodes(orr_geometry *mesh, const bvh *tree, const stored_triangle *triangles,
                            uint32_t *places)
{
    uint32_t end = 0;
    for (int pass = 0; pass < 2; pass++) {
        mesh->bare_node_count = end;
        for (uint32_t i = 0; i < tree->count; i++) {
            if (pass == (i > 0 && count_leaves(&tree->items[i]) > 0)) {
                places[i] = end;
                end += 1 + lines_after(&tree->items[i], triangles);
            }
        }
    }
    return end;
}

// The node is in its place, but still names its children as it did in the first tree.
static void fill_twig(orr_geometry *mesh, uint32_t place, const stored_triangle *triangles,
                      const uint32_t *places)
{
    bvh_node *node = &mesh->tree.items[place];
    twig all = {count_leaves(node), 0, {0}};
    const uint32_t first_of_points = place + 1 + all.leaf_count;
    uint32_t next = place + 1;
    for (int i = 0; i < BVH_WIDTH; i++) {
        const uint32_t first = bvh_index(node->children[i]);
        const uint32_t count = bvh_count(node->children[i]);
        const uint32_t ahead = (first_of_points - next) * FLOATS_IN_LINE;
        node->children[i] = (count ? next++ : places[first]) << BVH_COUNT_BITS | count;
        for (uint32_t j = 0; count && j < BVH_WIDTH; j++) {
            stored_triangle each = triangles[first + (j < count ? j : count - 1)];
            for (int k = 0; k < 3; k++) {
                each.corners[k].copy = (uint8_t)(ahead + 3 * place_in(&all, each.corners[k].point));
            }
            leaf_triangles(mesh, node->children[i])[j] = each;
        }
    }
    vec3 *copies = (vec3 *)(void *)&mesh->tree.items[first_of_points];
    for (uint32_t i = 0; i < all.point_count; i++) {
        copies[i] = mesh->points[all.points[i]];
    }
}

bool mesh_lay_out(orr_geometry *mesh, const bvh *tree, const stored_triangle *triangles,
                  scratch *arena)
{
    uint32_t *places = scratch_take(arena, uint32_t, tree->count);
    const uint32_t end = places ? place_nodes(mesh, tree, triangles, places) : 0;
    if (!places || !array_reserve(&mesh->memory, &mesh->tree, end)) {
        return false;
    }
    mesh->tree.count = end;
    for (uint32_t i = 0; i < tree->count; i++) {
        mesh->tree.items[places[i]] = tree->items[i];
        fill_twig(mesh, places[i], triangles, places);
    }
    return true;
}
