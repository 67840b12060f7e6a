// What the parts of a view share.
#ifndef ORRERY_WORLD_VIEW_PRIVATE_H
#define ORRERY_WORLD_VIEW_PRIVATE_H

#include "world/selection.h"
#include "world/survey.h"

typedef struct view_centre {
    orr_vec3 point;
    /// Of the body that it is the origin of, which is always in the area, or 0.
    uint32_t slot;
} view_centre;

/// All that is within `radius` of any of the centres. With an infinite one, everything.
typedef struct view_area {
    const view_centre *centres;
    size_t count;
    double radius;
} view_area;

typedef struct held_list {
    world_held_body *items;
    size_t count, capacity;
} held_list;

struct world_view {
    world *world;
    survey *survey;
    char *player;
    /// It owns the name.
    world_focus focus;
    /// The point, or where the followed body was last seen.
    view_centre centre;
    bool has_centre;
    /// Of its last update.
    uint64_t revision;
    held_list held, held_before;

    // These live in the arena of the last update.
    view_area allowed, wanted;
    /// Bodies that it was told the real end of, in order of id.
    entry_list ended;
};

/// The list starts as all zeros, and grows only by this. Returns false if the arena ran out.
bool entry_list_append(entry_list *self, const registry_entry *entry, wire_arena *arena);

/// Sorts by id, and leaves out repeats.
void entry_list_sort(entry_list *self);

/// Sorts by when they were removed, with those that are present last.
void entry_list_sort_by_going(entry_list *self);

/// Both are for a list in order of id.
bool entry_list_has(const entry_list *self, uint32_t id);
bool held_list_has(const held_list *self, uint32_t id);

/// Returns false if memory is out.
bool held_list_reserve(held_list *self, size_t count);

/// Selects the joints or forces, once the bodies are selected. Returns false if the arena ran out.
bool view_select_ties(const world_view *self, const registry *ties, world_selection *selection,
                      wire_arena *arena);

#endif
