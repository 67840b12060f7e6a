// Finding the shapes that a query may meet.
//
// A system's trees serve its next step: a body that was struck or teleported may have left its box,
// and the boxes are part of the state. So queries leave them be, and keep such strays in a tree of
// their own. Settling a tree changes only its shape, on which nothing depends.
#include <string.h>

#include "core/query.h"

bool add_stray(orr_system *system, uint32_t shape, aabb box)
{
    query_index *index = &system->queries;
    if (!tree_reserve(&index->strays, &system->memory, 1) ||
        !array_reserve(&system->memory, &index->is_stray, (size_t)shape + 1)) {
        return false;
    }
    tree_add(&index->strays, box, shape);
    index->is_stray.items[shape] = true;
    return true;
}

bool queries_prepare(orr_system *system)
{
    query_index *index = &system->queries;
    if (index->is_current) {
        return true;
    }
    const query_ops *ops = query_ops_of(system);
    if (index->strays.leaf_count > 0) {
        tree_clear(&index->strays);
        memset(index->is_stray.items, 0, index->is_stray.capacity * sizeof(bool));
    }
    if (ops->find_strays && !ops->find_strays(system)) {
        return false;
    }
    index->scratch.source = &system->memory;
    tree *own = system->ops->shape_trees(system);
    for (int which = 0; which < QUERY_TREES; which++) {
        tree *boxes = which == TREE_OF_STRAYS ? &index->strays : &own[which];
        scratch_reset(&index->scratch);
        if (!tree_settle(boxes, &index->scratch)) {
            return false;
        }
        index->trees[which] = boxes;
    }
    index->is_current = true;
    return true;
}

void query_near(const orr_system *system, aabb box, shape_visitor *visit, void *context)
{
    const query_index *index = &system->queries;
    for (int which = 0; which < QUERY_TREES; which++) {
        tree_query query;
        tree_query_start(&query, index->trees[which], box);
        for (uint32_t shape; (shape = tree_query_next(&query));) {
            if (is_stray(index, shape) == (which == TREE_OF_STRAYS)) {
                visit(context, shape);
            }
        }
    }
}
