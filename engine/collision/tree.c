// A dynamic tree of boxes: changed leaf by leaf, and rebuilt from the top once it is worn.
#include "collision/tree.h"

// The parent of a leaf that waits for the next rebuild.
#define TREE_UNPLACED UINT32_MAX

typedef struct build_leaf {
    vec3 centre;
    uint32_t node;
} build_leaf;

bool tree_reserve(tree *boxes, memory *from, size_t more)
{
    const size_t wanted = 2 * (boxes->leaf_count + more) + 1;
    return array_reserve(from, &boxes->nodes, wanted) &&
           array_reserve(from, &boxes->parents, wanted);
}

void tree_release(tree *boxes, memory *to)
{
    array_release(to, &boxes->nodes);
    array_release(to, &boxes->parents);
}

bool tree_in_scratch(tree *boxes, scratch *arena, uint32_t leaves)
{
    const uint32_t room = 2 * leaves + 1;
    *boxes = (tree){.nodes = {scratch_take(arena, tree_node, room), 0, room},
                    .parents = {scratch_take(arena, uint32_t, room), 0, room}};
    return boxes->nodes.items && boxes->parents.items;
}

void tree_clear(tree *boxes)
{
    *boxes = (tree){.nodes = boxes->nodes, .parents = boxes->parents};
    boxes->nodes.count = 0;
}

static uint32_t take_node(tree *boxes)
{
    const uint32_t node = boxes->first_free;
    if (!node) {
        return ++boxes->nodes.count;
    }
    boxes->first_free = boxes->parents.items[node];
    return node;
}

static void give_node(tree *boxes, uint32_t node)
{
    boxes->nodes.items[node] = (tree_node){0};
    boxes->parents.items[node] = boxes->first_free;
    boxes->first_free = node;
}

static void replace_child(tree *boxes, uint32_t parent, uint32_t old, uint32_t child)
{
    boxes->parents.items[child] = parent;
    if (parent) {
        uint32_t *children = boxes->nodes.items[parent].children;
        children[children[1] == old] = child;
    } else {
        boxes->root = child;
    }
}

static uint32_t join(tree *boxes, uint32_t first, uint32_t second)
{
    tree_node *nodes = boxes->nodes.items;
    const uint32_t node = take_node(boxes);
    nodes[node] = (tree_node){aabb_union(nodes[first].box, nodes[second].box), {first, second}};
    boxes->parents.items[first] = node;
    boxes->parents.items[second] = node;
    return node;
}

// Goes down the side that grows least, to the leaf that becomes the new one's sibling.
static void place(tree *boxes, uint32_t leaf)
{
    tree_node *nodes = boxes->nodes.items;
    const aabb box = nodes[leaf].box;
    boxes->parents.items[leaf] = TREE_UNPLACED;
    if (boxes->needs_rebuild || !boxes->root) {
        boxes->needs_rebuild = true;
        return;
    }
    uint32_t at = boxes->root;
    for (uint32_t depth = 1; nodes[at].children[0]; depth++) {
        if (depth == TREE_MAX_DEPTH) {
            boxes->needs_rebuild = true;
            return;
        }
        nodes[at].box = aabb_union(nodes[at].box, box);
        float growth[2];
        for (int i = 0; i < 2; i++) {
            const aabb child = nodes[nodes[at].children[i]].box;
            // Not the whole of the old area: of two that both hold the box, the smaller is better.
            growth[i] = aabb_area(aabb_union(child, box)) - 0.9F * aabb_area(child);
        }
        at = nodes[at].children[growth[1] < growth[0]];
    }
    const uint32_t above = boxes->parents.items[at];
    replace_child(boxes, above, at, join(boxes, at, leaf));
}

static void unplace(tree *boxes, uint32_t leaf)
{
    tree_node *nodes = boxes->nodes.items;
    const uint32_t parent = boxes->parents.items[leaf];
    if (parent == TREE_UNPLACED) {
        return;
    }
    if (!parent) {
        boxes->root = 0;
        return;
    }
    uint32_t above = boxes->parents.items[parent];
    replace_child(boxes, above, parent, nodes[parent].children[nodes[parent].children[0] == leaf]);
    give_node(boxes, parent);
    for (; above; above = boxes->parents.items[above]) {
        const uint32_t *children = nodes[above].children;
        nodes[above].box = aabb_union(nodes[children[0]].box, nodes[children[1]].box);
    }
}

static void add_wear(tree *boxes)
{
    boxes->needs_rebuild |= ++boxes->wear > 2 * boxes->leaf_count;
}

uint32_t tree_add(tree *boxes, aabb box, uint32_t item)
{
    const uint32_t leaf = take_node(boxes);
    boxes->nodes.items[leaf] = (tree_node){box, {0, item}};
    boxes->leaf_count++;
    // A new leaf raises the limit by two, so it counts for more than a move.
    boxes->wear += 3;
    add_wear(boxes);
    place(boxes, leaf);
    return leaf;
}

void tree_remove(tree *boxes, uint32_t leaf)
{
    unplace(boxes, leaf);
    give_node(boxes, leaf);
    boxes->leaf_count--;
}

void tree_move(tree *boxes, uint32_t leaf, aabb box, bool among_many)
{
    tree_node *nodes = boxes->nodes.items;
    nodes[leaf].box = box;
    add_wear(boxes);
    if (boxes->needs_rebuild) {
        return;
    }
    if (!among_many) {
        unplace(boxes, leaf);
        place(boxes, leaf);
        return;
    }
    for (uint32_t above = boxes->parents.items[leaf];
         above && aabb_room_within(nodes[above].box, box) < 0;
         above = boxes->parents.items[above]) {
        nodes[above].box = aabb_union(nodes[above].box, box);
    }
}

// Puts first the leaves whose centres are in the lower half of their longest spread.
static uint32_t split(build_leaf *leaves, uint32_t count)
{
    aabb spread = {leaves[0].centre, leaves[0].centre};
    for (uint32_t i = 1; i < count; i++) {
        spread = aabb_union(spread, (aabb){leaves[i].centre, leaves[i].centre});
    }
    const int axis = v3_greatest_axis(v3_sub(spread.high, spread.low));
    const float middle = 0.5F * v3_get(v3_add(spread.low, spread.high), axis);
    uint32_t lower = 0;
    for (uint32_t i = 0; i < count; i++) {
        const build_leaf leaf = leaves[i];
        leaves[i] = leaves[lower];
        leaves[lower] = leaf;
        lower += v3_get(leaves[lower].centre, axis) < middle;
    }
    return lower == 0 || lower == count ? count / 2 : lower;
}

// Past half the depth limit it halves the count instead, which ends within the other half.
// NOLINTNEXTLINE(misc-no-recursion): at most TREE_MAX_DEPTH deep.
static uint32_t build(tree *boxes, build_leaf *leaves, uint32_t count, uint32_t depth)
{
    if (count == 1) {
        return leaves[0].node;
    }
    const uint32_t lower =
        count > 2 && depth < TREE_MAX_DEPTH / 2 ? split(leaves, count) : count / 2;
    const uint32_t first = build(boxes, leaves, lower, depth + 1);
    return join(boxes, first, build(boxes, leaves + lower, count - lower, depth + 1));
}

bool tree_settle(tree *boxes, scratch *arena)
{
    if (!boxes->needs_rebuild) {
        return true;
    }
    build_leaf *leaves = scratch_take(arena, build_leaf, boxes->leaf_count);
    if (!leaves) {
        return false;
    }
    uint32_t count = 0;
    boxes->first_free = 0;
    for (uint32_t node = boxes->nodes.count; node > 0; node--) {
        const tree_node *old = &boxes->nodes.items[node];
        if (!old->children[0] && old->children[1]) {
            leaves[count++] = (build_leaf){v3_add(old->box.low, old->box.high), node};
        } else {
            give_node(boxes, node);
        }
    }
    boxes->root = count ? build(boxes, leaves, count, 0) : 0;
    boxes->parents.items[boxes->root] = 0;
    boxes->wear = 0;
    boxes->needs_rebuild = false;
    return true;
}
