// Writes the `compact` field of a stream's snapshots, as docs/compact.md specifies.
#ifndef ORRERY_COMPACT_ENCODER_H
#define ORRERY_COMPACT_ENCODER_H

#include "compact/table.h"
#include "wire/arena.h"

/// What a stream's clients hold. Start with `compact_encoder encoder = {.table.velocities = V}`.
typedef struct compact_encoder {
    compact_table table;
} compact_encoder;

/// Call it for EVERY snapshot of the stream, once its `tick`, `keyframe` and `removed_bodies` are
/// final. `states` are in order of id: each body that the snapshot adds, and any others. Those that
/// the clients already hold cost nothing, and one that is left out simply stays as it was. Sets
/// `compact`, in `arena`, unless there is nothing to say. Returns false if memory is out, and then
/// only a keyframe may follow.
bool compact_encode(compact_encoder *self, const compact_state *states, size_t count,
                    wire_arena *arena, Orrery__V1__Snapshot *snapshot);

/// Sets `compact` to a full frame: whoever decodes it holds just what the encoder's clients hold,
/// whatever they held before, and can read its next frames. The snapshot must leave them knowing
/// the same bodies. Returns false if the arena ran out.
bool compact_encode_full(const compact_encoder *self, wire_arena *arena,
                         Orrery__V1__Snapshot *snapshot);

/// About how many bits the state would add to a frame at `tick`: 0 if and only if the clients hold
/// it already.
uint32_t compact_cost_bits(const compact_encoder *self, const compact_state *state, uint64_t tick);

/// Makes `copy` a fork, which holds nothing before. Returns false if memory is out.
bool compact_encoder_copy(compact_encoder *copy, const compact_encoder *self);

/// It is then as it started.
void compact_encoder_release(compact_encoder *self);

#endif
