// Empties a node: its rooms move to the others, a few at a time.
#ifndef ORRERY_NET_DRAIN_H
#define ORRERY_NET_DRAIN_H

#include "net/storage/storage.h"

// If either of these succeeds, `done` is called later: once the node is empty, or cannot get so.

bool drain_start(hub *owner, commit_done *done, void *user, wire_error *error);

/// For any node of the cluster, by its name. Null is this one.
bool drain_node(hub *owner, const char *name, commit_done *done, void *user, wire_error *error);

/// Does what has become possible. It accepts a node that is not draining.
void drain_advance(hub *owner);

/// For an offer that has found no node.
void drain_note_no_heir(hub *owner);

#endif
