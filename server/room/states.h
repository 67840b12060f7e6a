// Puts bodies' states into a stream's snapshots, in the stream's encoding.
#ifndef ORRERY_ROOM_STATES_H
#define ORRERY_ROOM_STATES_H

#include "compact/encoder.h"
#include "room/plain.h"

/// What a stream's clients hold.
typedef struct state_baseline {
    bool is_compact, velocities;
    /// In a compact stream, only of static bodies.
    plain_baseline plain;
    compact_encoder compact;
} state_baseline;

state_baseline states_start(bool is_compact, bool velocities);

/// `copy` holds nothing before. Returns false if memory is out.
bool states_fork(state_baseline *copy, const state_baseline *self);

/// Adds the states of `changes` to its snapshot, in `arena`, and uses up its list of bodies. With
/// `joined`, which is of the same moment, the clients are left holding that instead, and `self` is
/// of no more use. Returns false if memory is out.
bool states_add(state_baseline *self, const state_baseline *joined, const world *room,
                world_changes *changes, wire_arena *arena);

void states_release(state_baseline *self);

#endif
