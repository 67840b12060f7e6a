// What all views of a world share: each body's state and extent, read once for all of them.
// A world has none until somebody needs it.
#ifndef ORRERY_WORLD_SURVEY_H
#define ORRERY_WORLD_SURVEY_H

#include "world/ball_tree.h"
#include "world/extent.h"
#include "world/view.h"
#include "world/world_private.h"

#define SURVEY_ALIGNMENT 64

/// It lasts as long as its registry entry, whose `survey_slot` is its index.
typedef struct surveyed_body {
    // All that a view reads of most bodies is in the first cache line, and the state in the next
    // two.

    /// Of its extent, in world space.
    _Alignas(SURVEY_ALIGNMENT) orr_vec3 centre;
    double radius;
    /// The revisions at which its state, and its description, were last found to have changed.
    uint64_t moved_revision, amended_revision;
    /// The last `survey.visit` that came by.
    uint64_t visit;
    uint32_t next_free;
    bool gone, is_character;
    /// False for one that went before it was surveyed, and so was never anywhere.
    bool placed;
    world_body body;
    /// Its ball in the tree holds it while its centre stays within `slack` of `anchor`.
    orr_vec3 anchor;
    double slack;
    world_extent extent;
    const registry_entry *entry;
} surveyed_body;

typedef struct survey {
    world *world;
    size_t holders;
    /// Slot 0 is never used.
    surveyed_body *slots;
    uint32_t capacity, used, first_free;
    /// Those that are present, by slot.
    ball_tree tree;
    /// Room for what the tree finds.
    uint32_t *found;
    /// For an id modulo `capacity`: the slot that was last found, which is quicker than the
    /// registry.
    uint32_t *hints;
    /// How far it has got with bodies that were added, changed or removed, and with those awake.
    uint64_t listed_revision, moved_revision;
    uint64_t visit;
    /// Each touch under both of its bodies, in order of those.
    wire_arena touch_arena;
    world_touch *touches;
    size_t touch_count;
    uint64_t touch_revision;
    /// The origins of the bodies that the world's `looker` owns.
    bool knows_eyes;
    const world_owner *eye_owner;
    wire_arena eye_arena;
    orr_vec3 *eyes;
    size_t eye_count;
} survey;

/// Returns the world's survey, or null if memory is out.
survey *survey_hold(world *room);

/// Accepts null.
void survey_drop(survey *self);

/// Takes in the bodies that were added, changed or removed. Returns false if memory is out.
bool survey_catch_up(survey *self);

/// That, and the states of those that are awake.
bool survey_refresh(survey *self);

/// Call it before the registry forgets the bodies that were removed at `revision` or before.
void survey_forget(survey *self, uint64_t revision);

/// The touches of one body. Returns null if memory is out.
const world_touch *survey_touches_of(survey *self, uint32_t id, size_t *count);

#endif
