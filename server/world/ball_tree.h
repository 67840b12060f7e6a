// Finds which of many moving balls are near a point, in time that depends on how many are.
#ifndef ORRERY_WORLD_BALL_TREE_H
#define ORRERY_WORLD_BALL_TREE_H

#include "world/memory.h"

/// Set `memory` and leave the rest zero. Each ball has a key, from 0 to below `capacity`.
typedef struct ball_tree {
    world_memory *memory;
    /// In the order of the leaves. Those that have been removed stay until the next sorting.
    struct tree_ball *balls;
    /// For each key: its ball's index plus 1, or 0.
    uint32_t *places;
    /// The children of node i are 2 i and 2 i + 1.
    struct tree_box *nodes;
    uint32_t count, capacity;
    /// Tests that found nothing, since the first change after the last sorting.
    uint64_t misses;
    bool changed;
} ball_tree;

void ball_tree_release(ball_tree *self);

/// Makes room for the keys below `capacity`, a power of 2 from 16 up. Returns false if memory is
/// out.
bool ball_tree_grow(ball_tree *self, uint32_t capacity);

/// Adds or moves a ball. Its radius may be infinite.
void ball_tree_put(ball_tree *self, uint32_t key, orr_vec3 centre, double radius);

void ball_tree_remove(ball_tree *self, uint32_t key);

/// Lists the keys of all balls within `distance` of the point, and perhaps some that are a rounding
/// error farther. `keys` needs room for every ball and one more. Returns how many there are.
size_t ball_tree_find(ball_tree *self, orr_vec3 point, double distance, uint32_t *keys);

#endif
