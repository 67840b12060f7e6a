// For a relay: a client that hands the server's messages on as they are. This is not installed.
#ifndef ORRERY_CLIENT_RAW_H
#define ORRERY_CLIENT_RAW_H

#include <orrery/client.h>

#include "orrery/v1/protocol.pb-c.h"

/// Called from within a poll, so it must not destroy the client. The message is sound, and lasts
/// only for the call.
typedef void client_raw_fn(void *user, const Orrery__V1__ServerMessage *message);

/// From now on `on_raw_message` sees each message just after the client has acted on it. Snapshots
/// are acknowledged and have their events, but the mirror stays empty.
void client_hand_on(orr_client *client, client_raw_fn *on_raw_message, void *user);

/// Whether `orr_client_uv_connect` would take it.
bool client_is_address(const char *text);

#endif
