// Reads the store in Redis.
#ifndef ORRERY_CLUSTER_STORE_READER_H
#define ORRERY_CLUSTER_STORE_READER_H

#include "cluster/store.h"

/// It connects when it is first used.
store_reader *redis_reader_create(const redis_url *url, uint32_t timeout_ms, wire_error *error);

#endif
