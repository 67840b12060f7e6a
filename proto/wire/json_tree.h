// Has jansson parse a text, and tells a lack of memory from bad JSON.
#ifndef ORRERY_WIRE_JSON_TREE_H
#define ORRERY_WIRE_JSON_TREE_H

#include <jansson.h>

#include "wire/arena.h"

/// Only to be read. All zeros is empty.
typedef struct wire_json_tree {
    json_t *root;
    /// It holds the tree once `wire_json_guard_allocator` has been called.
    wire_arena arena;
} wire_json_tree;

/// As `json_loadb`, in place of what it held. Release it either way.
bool wire_json_tree_load(wire_json_tree *self, const char *text, size_t size, size_t flags,
                         json_error_t *failure);

/// Whether that is why loading failed. `failure` then says nothing.
static inline bool wire_json_tree_lacked_memory(const wire_json_tree *self)
{
    return self->arena.exhausted;
}

void wire_json_tree_release(wire_json_tree *self);

#endif
