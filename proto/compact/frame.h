// `compact_encode`, a state at a time. In a large room that is faster, since a state is then used
// while it is in the cache.
#ifndef ORRERY_COMPACT_FRAME_H
#define ORRERY_COMPACT_FRAME_H

#include "compact/encoder.h"
#include "compact/group.h"
#include "compact/prefetch.h"

/// A frame that is being written. All of it is private.
typedef struct compact_frame {
    compact_table *table, added;
    Orrery__V1__Snapshot *snapshot;
    uint8_t *start;
    bit_writer out;
    bool is_out_of_memory;
    /// The ranks after those of the last state and of the last update.
    size_t rank, after_update;
    size_t update_count;
    compact_update updates[GROUP_SIZE];
} compact_frame;

/// At most `most_states` follow. If it returns true, call `compact_frame_end`.
bool compact_frame_begin(compact_frame *self, compact_encoder *encoder, size_t most_states,
                         wire_arena *arena, Orrery__V1__Snapshot *snapshot);

bool compact_frame_end(compact_frame *self);

/// Where to put the next state, before `compact_frame_add`.
static inline compact_state *compact_frame_next(compact_frame *self)
{
    return &self->updates[self->update_count].state;
}

/// Private. Moves `rank` on to the next state's track, or else starts one and returns false.
bool compact_frame_seek(compact_frame *self);

static inline void compact_frame_add(compact_frame *self)
{
    const compact_table *table = self->table;
    compact_update *update = &self->updates[self->update_count];
    const bool is_next =
        self->rank < table->count && compact_track_at(table, self->rank)->id == update->state.id;
    if (__builtin_expect(!is_next, false) && !compact_frame_seek(self))
        return;
    update->track = compact_track_at(table, self->rank);
    compact_prefetch_beyond(update->track);
    update->gap = (uint32_t)(self->rank++ - self->after_update);
    // With no branch, as it is close to random.
    const size_t changed = !track_holds(update->track, &update->state, table->velocities);
    self->after_update += (self->rank - self->after_update) & -changed;
    self->update_count += changed;
    if (self->update_count == GROUP_SIZE) {
        compact_write_group(&self->out, table, self->updates, GROUP_SIZE);
        self->update_count = 0;
    }
}

#endif
