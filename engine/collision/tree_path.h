// Walking a tree along a path, nearer branches first, so that an early hit spares the rest.
#ifndef ORRERY_COLLISION_TREE_PATH_H
#define ORRERY_COLLISION_TREE_PATH_H

#include "collision/box_path.h"
#include "collision/tree.h"

typedef struct tree_path {
    const tree_node *nodes;
    const box_path *path;
    uint32_t count;
    struct {
        uint32_t node;
        float entry;
    } pending[TREE_MAX_DEPTH + 2];
} tree_path;

/// The tree is settled.
MATH_INLINE void tree_path_start(tree_path *walk, const tree *boxes, const box_path *path)
{
    walk->nodes = boxes->nodes.items;
    walk->path = path;
    walk->pending[0].node = boxes->root;
    walk->pending[0].entry = 0;
    walk->count = boxes->root && box_path_meets(path, &walk->nodes[boxes->root].box, FLT_MAX,
                                                &walk->pending[0].entry);
}

/// The next item whose box the path meets within `reach`, or 0 when there are no more.
MATH_INLINE uint32_t tree_path_next(tree_path *walk, float reach)
{
    const tree_node *nodes = walk->nodes;
    uint32_t count = walk->count;
    while (count > 0) {
        const tree_node *node = &nodes[walk->pending[--count].node];
        bool is_met = walk->pending[count].entry <= reach;
        while (is_met && node->children[0]) {
            float entries[2];
            const bool meets[2] = {
                box_path_meets(walk->path, &nodes[node->children[0]].box, reach, &entries[0]),
                box_path_meets(walk->path, &nodes[node->children[1]].box, reach, &entries[1])};
            const int nearer = meets[1] & (!meets[0] | (entries[1] < entries[0]));
            walk->pending[count].node = node->children[!nearer];
            walk->pending[count].entry = entries[!nearer];
            count += meets[0] & meets[1];
            is_met = meets[0] | meets[1];
            node = &nodes[node->children[nearer]];
        }
        if (is_met) {
            walk->count = count;
            return node->children[1];
        }
    }
    walk->count = 0;
    return 0;
}

#endif
