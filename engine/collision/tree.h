// A dynamic tree of boxes. What a query finds never depends on the tree's shape, only the order in
// which it finds it does, so the tree is not part of the saved state.
#ifndef ORRERY_COLLISION_TREE_H
#define ORRERY_COLLISION_TREE_H

#include "base/scratch.h"
#include "geometry/aabb.h"

typedef struct tree_node {
    aabb box;
    /// A leaf has 0 and then its item. Node 0 is never used.
    uint32_t children[2];
} tree_node;

/// All zeros is an empty tree.
typedef struct tree {
    ARRAY(tree_node) nodes;
    /// A node's parent, the next free node, or TREE_UNPLACED.
    index_array parents;
    uint32_t root, first_free, leaf_count;
    /// Changes since the tree was last built; it gets slower with each.
    uint32_t wear;
    bool needs_rebuild;
} tree;

/// Makes sure that `more` leaves can be added, and the tree then rebuilt, without allocating.
bool tree_reserve(tree *boxes, memory *from, size_t more);
void tree_release(tree *boxes, memory *to);

/// An empty tree with room for `leaves`, that lasts as long as the scratch memory. Returns false if
/// that ran out.
bool tree_in_scratch(tree *boxes, scratch *arena, uint32_t leaves);

/// Removes every leaf, and keeps the memory.
void tree_clear(tree *boxes);

/// Returns the new leaf, whose number stays the same until it is removed.
uint32_t tree_add(tree *boxes, aabb box, uint32_t item);
void tree_remove(tree *boxes, uint32_t leaf);

/// With `among_many`, the leaf keeps its place and the boxes above it grow. That is far cheaper
/// than finding it a new one, and the rebuild that it brings nearer is then shared by many.
void tree_move(tree *boxes, uint32_t leaf, aabb box, bool among_many);

/// Call it between changes and queries. Returns false if scratch memory ran out.
bool tree_settle(tree *boxes, scratch *arena);

enum {
    TREE_MAX_DEPTH = 64
};

typedef struct tree_query {
    const tree_node *nodes;
    aabb box;
    uint32_t pending[TREE_MAX_DEPTH + 2];
    uint32_t count;
} tree_query;

static inline void tree_query_start(tree_query *query, const tree *boxes, aabb box)
{
    query->nodes = boxes->nodes.items;
    query->box = box;
    query->pending[0] = boxes->root;
    query->count = boxes->root && aabb_overlap(&query->nodes[boxes->root].box, &box);
}

/// The next item whose box overlaps, or 0 when there are no more.
static inline uint32_t tree_query_next(tree_query *query)
{
    uint32_t count = query->count;
    while (count > 0) {
        const tree_node *node = &query->nodes[query->pending[--count]];
        if (!node->children[0]) {
            query->count = count;
            return node->children[1];
        }
        for (int i = 0; i < 2; i++) {
            query->pending[count] = node->children[i];
            count += aabb_overlap(&query->nodes[node->children[i]].box, &query->box);
        }
    }
    query->count = 0;
    return 0;
}

#endif
