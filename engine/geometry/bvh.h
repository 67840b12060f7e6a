// A tree of boxes that never changes, four to a node and a node to a cache line.
#ifndef ORRERY_GEOMETRY_BVH_H
#define ORRERY_GEOMETRY_BVH_H

#include "base/memory.h"
#include "geometry/aabb.h"

enum {
    BVH_WIDTH = 4,
    BVH_COUNT_BITS = 3,
    /// Below this many levels, items are split in halves wherever they lie.
    BVH_FITTED_LEVELS = 20,
    /// Enough for those levels and for 2^24 items below them, with siblings waiting at each.
    BVH_STACK_SIZE = (BVH_FITTED_LEVELS + 26) * (BVH_WIDTH - 1),
};

typedef struct bvh_node {
    /// A side of a child's box is at `origin` plus its mark times `scale`.
    float origin[3], scale[3];
    uint8_t marks[2][3][BVH_WIDTH]; ///< The low sides, then the high ones, by axis.
    /// An index, then BVH_COUNT_BITS: a leaf's first item and their count, or a node and 0.
    /// All zeros for no child.
    uint32_t children[BVH_WIDTH];
} bvh_node;

/// Node 0 is the root.
typedef ARRAY(bvh_node) bvh;

typedef struct bvh_item {
    aabb box;
    uint32_t id;
} bvh_item;

/// Builds an empty tree over one item or more, and puts them in the order of its leaves, which hold
/// up to `leaf_size`, at most BVH_WIDTH. Returns false if there is no memory.
bool bvh_build(bvh *tree, memory *from, bvh_item *items, uint32_t count, uint32_t leaf_size);

static inline uint32_t bvh_index(uint32_t child)
{
    return child >> BVH_COUNT_BITS;
}

static inline uint32_t bvh_count(uint32_t child)
{
    return child & ((1 << BVH_COUNT_BITS) - 1);
}

#endif
