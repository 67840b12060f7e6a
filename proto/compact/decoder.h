// Reads the `compact` field of a stream's snapshots, as docs/compact.md specifies.
#ifndef ORRERY_COMPACT_DECODER_H
#define ORRERY_COMPACT_DECODER_H

#include "compact/table.h"

/// All zeros awaits a keyframe.
typedef struct compact_decoder {
    compact_table table;
} compact_decoder;

/// Hears of a body's new state. To stop the decoding, it fills in `error` and returns false.
typedef bool compact_state_fn(void *user, const compact_state *state, wire_error *error);

/// Call it for EVERY snapshot of the stream, with or without a `compact` field. Any bytes are safe,
/// and it never tracks more than `max_bodies`. After a failure, only a keyframe may follow.
bool compact_decode(compact_decoder *self, const Orrery__V1__Snapshot *snapshot, size_t max_bodies,
                    compact_state_fn *on_state, void *user, wire_error *error);

/// It is then as it started.
void compact_decoder_release(compact_decoder *self);

#endif
