// The rooms that a node's flags name. Every node has their scenes, and the cluster has each once.
#ifndef ORRERY_NET_STANDING_ROOMS_H
#define ORRERY_NET_STANDING_ROOMS_H

#include "net/hub/hub_state.h"

/// Returns null if no such room has that name. A chore may read the scene.
const Orrery__V1__Scene *standing_rooms_find(const hub *self, const char *name);

/// Once the node has joined: makes those that the cluster lacks. Call it until it has.
void standing_rooms_claim(hub *self);

void standing_rooms_release(hub *self);

#endif
