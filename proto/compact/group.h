// Updates are written in groups, each of which leaves out the columns that it has no use for.
#ifndef ORRERY_COMPACT_GROUP_H
#define ORRERY_COMPACT_GROUP_H

#include "compact/predictor.h"

typedef struct compact_update {
    compact_track *track;
    compact_state state;
    /// How many tracks lie between this one and that of the update before.
    uint32_t gap;
} compact_update;

/// Moves each track on to its state at the table's tick, and writes how. A group of fewer than
/// GROUP_SIZE is a frame's last.
void compact_write_group(bit_writer *writer, const compact_table *table,
                         const compact_update *updates, size_t count);

#endif
