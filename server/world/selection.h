// The entries that one snapshot tells of, and their descriptions.
#ifndef ORRERY_WORLD_SELECTION_H
#define ORRERY_WORLD_SELECTION_H

#include "world/world_private.h"

typedef struct entry_list {
    const registry_entry **items;
    size_t count;
} entry_list;

/// `changed` are among those that the client holds, and need not all have changed.
typedef struct selected_entries {
    entry_list added, removed, changed;
} selected_entries;

/// A removed body that is still present has left the client's view.
typedef struct world_selection {
    /// Of the client's last snapshot. WORLD_FROM_NOTHING makes a keyframe.
    uint64_t revision;
    selected_entries bodies, joints, forces;
} world_selection;

/// Selects what happened to a registry's entries since a revision. Returns false if the arena ran
/// out.
bool world_select_since(const world *self, const registry *things, uint64_t revision,
                        wire_arena *arena, selected_entries *selected);

/// Fills in all of `changes` but the bodies' states. Returns false if the arena ran out.
bool world_describe_selection(const world *self, const world_selection *selection,
                              wire_arena *arena, world_changes *changes);

#endif
