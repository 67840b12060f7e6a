// What both ends of a `compact` stream remember: a track for each body, in order of id.
#ifndef ORRERY_COMPACT_TABLE_H
#define ORRERY_COMPACT_TABLE_H

#include "compact/grid.h"
#include "compact/lanes.h"
#include "orrery/v1/snapshot.pb-c.h"

/// One vector of one body.
typedef struct compact_channel {
    /// As last sent, and how far that was from the one before.
    compact_lanes value, change;
    /// A running mean of how wrong the predictions were.
    compact_lanes noise;
} compact_channel;

typedef struct compact_track {
    uint32_t id, form;
    /// When it was last sent, and how many ticks after the time before.
    uint32_t tick, span;
    compact_channel channels[];
} compact_track;

/// All zeros is empty, with no velocities.
typedef struct compact_table {
    bool velocities;
    /// The low bits of the last snapshot's.
    uint32_t tick;
    size_t count, capacity;
    unsigned char *tracks;
} compact_table;

static inline unsigned compact_channel_count(const compact_table *table)
{
    return table->velocities ? COMPACT_VECTORS : COMPACT_VELOCITY;
}

static inline size_t compact_track_bytes(const compact_table *table)
{
    return sizeof(compact_track) + compact_channel_count(table) * sizeof(compact_channel);
}

static inline compact_track *compact_track_at(const compact_table *table, size_t rank)
{
    return (compact_track *)(void *)(table->tracks + rank * compact_track_bytes(table));
}

/// The rank of the first track from `from` on whose id is `id` or more, or `count`.
size_t compact_table_seek(const compact_table *table, size_t from, uint32_t id);

/// Returns null if it has none.
compact_track *compact_table_find(const compact_table *table, uint32_t id);

/// Takes the snapshot's tick, and drops the tracks that its `keyframe` and `removed_bodies` end.
void compact_table_begin(compact_table *table, const Orrery__V1__Snapshot *snapshot);

/// Makes room for `count` tracks in all. Returns false if memory is out.
bool compact_table_reserve(compact_table *table, size_t count);

/// Merges in tracks with other ids. Returns false if memory is out.
bool compact_table_merge(compact_table *table, const compact_table *added);

/// Leaves it empty, with the same `velocities` and `tick`.
void compact_table_release(compact_table *table);

#endif
