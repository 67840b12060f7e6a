// Applies a snapshot to the mirror's joints and forces.
#ifndef ORRERY_CLIENT_MIRROR_TIES_H
#define ORRERY_CLIENT_MIRROR_TIES_H

#include "room_mirror.h"

bool mirror_apply_ties(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                       wire_error *error);

void mirror_free_ties(room_mirror *mirror);

#endif
