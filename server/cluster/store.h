// The store that a cluster's nodes share, in Redis. docs/format.md describes it.
#ifndef ORRERY_CLUSTER_STORE_H
#define ORRERY_CLUSTER_STORE_H

#include "cluster/url.h"
#include "store/store.h"

typedef struct redis_store_settings {
    const redis_url *url;
    /// Recordings go once they ended this long ago, or together take more. 0 is no limit.
    uint64_t keep_ms, keep_bytes;
    /// Of batches that wait for Redis, beyond which the store is failing. 0 is 256 MiB.
    size_t max_queue_bytes;
    /// Of silence, after which a connection is given up. 0 is 5 s.
    uint32_t timeout_ms;
    /// Called on any thread, with no lock held, when `store_check` has a new answer. May be null.
    void (*health_changed)(void *user);
    /// Milliseconds since 1970. Null is Redis's clock.
    uint64_t (*now_ms)(void *user);
    void *user;
} redis_store_settings;

/// It blocks for one try to connect. If Redis is away, refuses, or holds another format, the store
/// starts as failing. Any failure may have lost what was committed, and so lasts until
/// `store_check` has reported it.
///
/// Closing ends this node's tapes, but those that it offered or that a room points at.
store *redis_store_open(const redis_store_settings *settings, wire_error *error);

/// Writes nothing. The process must ignore SIGPIPE, as for any reader of this store.
store_reader *redis_store_open_reader(const redis_url *url, wire_error *error);

#endif
