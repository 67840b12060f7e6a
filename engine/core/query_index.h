// What queries keep between calls. It is no part of the state: it is neither saved nor hashed.
#ifndef ORRERY_CORE_QUERY_INDEX_H
#define ORRERY_CORE_QUERY_INDEX_H

#include "collision/tree.h"
#include "core/shape_view.h"

enum {
    TREE_OF_STRAYS = SHAPE_TREE_COUNT,
    QUERY_TREES,
};

/// All zeros is an index that is out of date.
typedef struct query_index {
    /// The shapes that the system's own trees lack, or hold in boxes that they have left.
    tree strays;
    ARRAY(bool) is_stray; ///< By slot, as far as it has room.
    /// The system's own trees and then that one, while it is current.
    const tree *trees[QUERY_TREES];
    scratch scratch;
    /// Whoever adds, moves or removes a shape clears this.
    bool is_current;
} query_index;

static inline void query_index_release(query_index *index, memory *to)
{
    tree_release(&index->strays, to);
    array_release(to, &index->is_stray);
    scratch_release(&index->scratch);
}

static inline bool is_stray(const query_index *index, uint32_t shape)
{
    return shape < index->is_stray.capacity && index->is_stray.items[shape];
}

#endif
