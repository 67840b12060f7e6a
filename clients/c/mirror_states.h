// Applies a snapshot's states, in either encoding, to the mirror's bodies.
#ifndef ORRERY_CLIENT_MIRROR_STATES_H
#define ORRERY_CLIENT_MIRROR_STATES_H

#include "room_mirror.h"

/// Call it for every snapshot, after its bodies are added and removed and before `tick` moves on.
bool mirror_apply_states(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                         wire_error *error);

#endif
