// A batch as the arguments of scripts/store_commit.lua.
#ifndef ORRERY_CLUSTER_STORE_STEPS_H
#define ORRERY_CLUSTER_STORE_STEPS_H

#include "cluster/store_link.h"
#include "store/packing.h"

/// All that can be known to be wrong without asking Redis.
bool steps_check(const store_batch *batch, wire_error *refusal);

/// For a batch that has passed. Returns whether it has pieces.
bool steps_add(script_arguments *arguments, packer *packing, const store_batch *batch);

#endif
