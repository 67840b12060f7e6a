// What a mirror has in place of an engine system.
#ifndef ORRERY_WORLD_MIRROR_PRIVATE_H
#define ORRERY_WORLD_MIRROR_PRIVATE_H

#include "compact/decoder.h"
#include "world/mirror.h"
#include "world/world_private.h"

/// A body's handle is the index of its slot, and slot 0 is never used.
typedef struct mirror_slot {
    orr_body_state state;
    /// While it is awake, its place in `awake`. While the slot is free, the next free one.
    uint32_t place;
} mirror_slot;

typedef struct world_mirror {
    compact_grid grid;
    compact_decoder decoder;
    /// The handles of those that are awake follow the slots, in the same block.
    mirror_slot *slots;
    orr_body_id *awake;
    uint32_t capacity, used, first_free, awake_count;
    /// What has begun and not ended, in order of shapes.
    struct mirror_touch *touches;
    size_t touch_count, touch_capacity;
    /// The mirror's tick when it was last fed.
    uint64_t fed_tick;
    bool has_keyframe;
} world_mirror;

// One snapshot on its way in.
typedef struct feeding {
    world *room;
    const Orrery__V1__Snapshot *snapshot;
    /// Those that no shape has taken yet.
    const mirror_geometry *geometries;
    size_t geometry_count;
    wire_error *error;
} feeding;

// mirror.c

/// Accepts a world that is no mirror.
void mirror_release(world *self);

// mirror_things.c

bool mirror_feed_things(feeding *now);
void mirror_remove_everything(world *self);

// mirror_states.c

/// Returns the handle of a new slot, at rest at the origin, or 0.
uint64_t mirror_take_slot(world *self, uint64_t user_data, wire_error *error);
void mirror_free_slot(world_mirror *self, uint64_t handle);
bool mirror_feed_states(const feeding *now);
void mirror_release_states(world *self);

// mirror_events.c

bool mirror_feed_events(const feeding *now);
world_event *mirror_touching(const world_mirror *self, wire_arena *arena, size_t *count);
void mirror_release_touches(world *self);

#endif
