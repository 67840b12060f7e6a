// The `plain` encoding of bodies' states: packed columns of floats.
#ifndef ORRERY_ROOM_PLAIN_H
#define ORRERY_ROOM_PLAIN_H

#include "world/world.h"

/// What a stream's clients hold of the bodies that were last in motion. All zeros is empty.
typedef struct plain_baseline {
    struct plain_state *states;
    size_t count;
} plain_baseline;

/// Adds to `changes->snapshot` the states that differ from the baseline, and moves the baseline on.
/// The columns live in `arena`. Returns false if memory is out.
bool plain_add_states(plain_baseline *baseline, bool velocities, world_changes *changes,
                      wire_arena *arena);

void plain_baseline_release(plain_baseline *baseline);

#endif
