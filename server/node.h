// Makes a server a node of a cluster, as its flags say.
#ifndef ORRERY_NODE_H
#define ORRERY_NODE_H

#include "cluster/registry.h"
#include "log.h"
#include "options.h"

/// `tcp` and `http` are where it listens, from which comes whatever the flags leave out. Returns
/// null if it fails.
registry *node_create_registry(uv_loop_t *loop, const cluster_options *wanted, const address *tcp,
                               const address *http, const logger *log, wire_error *error);

#endif
