// A mirror is a world that is fed snapshots instead of being simulated. It has the original's ids,
// and gives the same changes, views, events and public game state.
//
// It is always idle: `world_step` and `world_skip_to` only move its tick, which need not be that of
// what it is fed. It refuses commands and queries, has no materials, and cannot be saved.
#ifndef ORRERY_WORLD_MIRROR_H
#define ORRERY_WORLD_MIRROR_H

#include "world/world.h"

/// All that a mirror has to know of a world beforehand, in `arena`, and pointing at its text.
/// Returns null if the arena ran out.
Orrery__V1__Scene *mirror_describe_original(const world *original, wire_arena *arena);

/// Returns an empty mirror at the settings' `first_tick`, or null. It takes the limits on bodies
/// and memory from them too, and of the terms for players only `view_radius`, which says who may
/// watch. `room` may have come from anywhere; errors' paths start within it.
world *mirror_create(const Orrery__V1__Scene *room, const world_settings *settings,
                     wire_error *error);

bool world_is_mirror(const world *self);

/// Gives it a new revision, so that even a paused room's streams get a snapshot.
void mirror_mark_changed(world *self);

/// Puts its tick back. A keyframe must follow.
void mirror_rewind(world *self, uint64_t tick);

/// For `what` only a simulated world can answer, such as "a query". Returns false.
bool mirror_refuse(const char *what, wire_error *error);

/// The geometry of a shape that a snapshot leaves it out of.
typedef struct mirror_geometry {
    uint32_t shape_id;
    stored_geometry *geometry;
} mirror_geometry;

typedef struct mirror_input {
    /// Of a stream in either encoding, with no interest. It has passed `wire_decode`.
    const Orrery__V1__Snapshot *snapshot;
    /// In the order of the shapes in `added_bodies` and then in `changed_shapes`.
    const mirror_geometry *geometries;
    size_t geometry_count;
} mirror_input;

/// Takes the stream's next snapshot as a change at the mirror's own tick. `world_events` then has
/// its events, as many ticks old as they were. After a keyframe, every stream gets a keyframe.
///
/// It trusts nothing in the snapshot. A failure, with INVALID or LIMIT, leaves the mirror empty and
/// waiting for a keyframe.
bool mirror_feed(world *self, const mirror_input *input, wire_error *error);

#endif
