// The registry on Redis.
#ifndef ORRERY_CLUSTER_REDIS_REGISTRY_H
#define ORRERY_CLUSTER_REDIS_REGISTRY_H

#include <uv.h>

#include "cluster/registry.h"
#include "cluster/url.h"
#include "log.h"

typedef struct redis_registry_settings {
    const redis_url *url;
    /// `advertised_url` may be null.
    const char *name, *advertised_address, *advertised_url;
    uint32_t lease_ms;
    /// How long a claim waits for its room, and a promised seat for its user. 0 is the default.
    uint32_t claim_ms, promise_ms;
    /// It must last until `close`.
    const logger *log;
} redis_registry_settings;

/// It copies the settings, and sends nothing until `start`. Returns null if memory is out.
registry *redis_registry_create(uv_loop_t *loop, const redis_registry_settings *settings,
                                wire_error *error);

#endif
