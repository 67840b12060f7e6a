// Makes a hub a relay: its rooms are mirrors of an origin's, made as spectators ask for them.
#ifndef ORRERY_RELAY_RELAY_H
#define ORRERY_RELAY_RELAY_H

#include "net/hub/hub.h"

typedef struct relay relay;

/// Its pointers must outlast the relay.
typedef struct relay_settings {
    /// HOST:PORT.
    const char *origin;
    /// Null to make tokens with the hub's own secret, if it has one.
    const char *token_path;
} relay_settings;

/// Before the hub has a client. Returns null if a setting is wrong, or memory is out.
relay *relay_start(hub *owner, uv_loop_t *loop, const relay_settings *settings, wire_error *error);

/// After `hub_stop`: refuses all who wait for the origin, and lets the loop end. Accepts null.
void relay_stop(relay *self);

/// Once the loop has ended. Accepts null.
void relay_destroy(relay *self);

#endif
