// Streams a simulation in both encodings, and counts the bytes and the time.
#ifndef ORRERY_TESTS_BENCH_STREAM_METER_H
#define ORRERY_TESTS_BENCH_STREAM_METER_H

#include "bench/engine.h"
#include "compact/decoder.h"
#include "compact/encoder.h"
#include "room/plain.h"

/// Totals over the snapshots after the first. Bytes are all that goes on the wire.
typedef struct stream_totals {
    /// A body has moved if its pose on the grid is not what it was in the snapshot before.
    double snapshots, moved_bodies;
    double plain_bytes, compact_bytes;
    /// From the engine's states to the packed message, and from that field back to doubles.
    double plain_ns, compact_ns, decode_ns;
} stream_totals;

/// Start with `rate` and `velocities`, and zeros.
typedef struct stream_meter {
    uint32_t rate;
    bool velocities;
    stream_totals totals;
    // The rest is private.
    bool started;
    compact_grid grid;
    compact_encoder encoder;
    compact_decoder decoder;
    plain_baseline baseline;
    uint64_t revision;
    /// By id.
    compact_state *last_states;
    size_t id_limit;
} stream_meter;

/// Steps `scene`, which it frees, for `seconds`, at the default precision. Only the meters' totals
/// are left.
void meter_scene(stream_meter *meters, size_t count, bench_scene scene, uint32_t seconds);

/// The same for a room, at its own precision. It destroys `room`.
void meter_world(stream_meter *meters, size_t count, world *room, uint32_t seconds);

#endif
