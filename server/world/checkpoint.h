// Saves a world as bytes, a packed `WorldCheckpoint`, and makes one from them that goes on alike.
//
// A checkpoint and the commands that `world_set_observer` reports after it are all that a world's
// future depends on. To replay them, step or skip to each command's tick and give it to
// `world_apply`. That needs no script.
#ifndef ORRERY_WORLD_CHECKPOINT_H
#define ORRERY_WORLD_CHECKPOINT_H

#include "world/world.h"

#define WORLD_FORMAT_VERSION 1

typedef enum world_geometry_place {
    WORLD_GEOMETRY_INSIDE, ///< The bytes are complete.
    WORLD_GEOMETRY_APART,  ///< They name each stored geometry, which the caller keeps.
} world_geometry_place;

/// It does not depend on the world, and any thread may read or release it. All zeros is empty.
typedef struct world_checkpoint {
    /// From `malloc`. To keep it, set this to null before releasing the rest.
    uint8_t *data;
    size_t size;
    /// Those that the world uses, each once. One that is apart is kept as its `shape`, under its
    /// `digest`.
    stored_geometry **geometries;
    size_t geometry_count;
} world_checkpoint;

/// Changes nothing in the world. The last step's events are not saved, so call `rules_after_step`
/// first. Fails only if memory is out or the world has failed, and `*out` is then empty.
bool world_save(world *self, world_geometry_place place, world_checkpoint *out, wire_error *error);

void world_checkpoint_release(world_checkpoint *self);

/// Where the geometries of a checkpoint that has them apart are kept.
typedef struct world_geometry_source {
    /// Sets `*shape` to what was kept under `digest`, which may be in `arena`; or sets the error.
    /// It is not asked for one that the settings' store holds. So a world restores fastest while
    /// another with its geometry still exists.
    bool (*load)(void *user, const uint8_t digest[GEOMETRY_DIGEST_BYTES], wire_arena *arena,
                 wire_bytes *shape, wire_error *error);
    void *user;
} world_geometry_source;

/// Returns null with INVALID for damaged bytes, UNSUPPORTED for those of a newer release, or LIMIT
/// if the world is over one in `settings`. It trusts nothing in them. `source` may be null.
///
/// `*is_exact` is false if they are of another `orr_simulation_revision`: all is then where it
/// was, but sleeping bodies wake, and later ticks and hashes differ from the original's.
///
/// The world has no rules until `rules_resume`. Its revisions start afresh, so each stream needs a
/// keyframe, and so does the past that a ray can be cast into.
world *world_restore(wire_bytes checkpoint, const world_geometry_source *source,
                     const world_settings *settings, bool *is_exact, wire_error *error);

#endif
