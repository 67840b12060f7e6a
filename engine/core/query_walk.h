// Walking the shapes that a cast may meet, roughly nearest first.
#ifndef ORRERY_CORE_QUERY_WALK_H
#define ORRERY_CORE_QUERY_WALK_H

#include "collision/tree_path.h"
#include "core/query.h"

typedef struct query_walk {
    box_path path;
    const query_index *index;
    int which;
    tree_path within;
} query_walk;

/// `box` holds what is cast, about the path's origin.
MATH_INLINE void query_walk_start(query_walk *walk, const orr_system *system, const cast_path *path,
                                  aabb box)
{
    const vec3 half = v3_scale(v3_sub(box.high, box.low), 0.5F);
    walk->path =
        box_path_from(d3_add(path->origin, d3_widen(v3_add(box.low, half))), half, path->direction);
    walk->index = &system->queries;
    walk->which = TREE_OF_STRAYS;
    tree_path_start(&walk->within, walk->index->trees[walk->which], &walk->path);
}

/// The slot of the next shape that may be within `reach`, or 0. The trees are taken last first,
/// since the ground, which is in a later one, cuts most casts short.
MATH_INLINE uint32_t query_walk_next(query_walk *walk, double reach)
{
    for (;;) {
        const uint32_t shape = tree_path_next(&walk->within, (float)reach);
        if (shape && is_stray(walk->index, shape) == (walk->which == TREE_OF_STRAYS)) {
            return shape;
        }
        if (!shape) {
            do {
                if (walk->which-- == 0) {
                    return 0;
                }
            } while (!walk->index->trees[walk->which]->root);
            tree_path_start(&walk->within, walk->index->trees[walk->which], &walk->path);
        }
    }
}

#endif
