// The copy of a game's public state.
#ifndef ORRERY_CLIENT_GAME_STATE_H
#define ORRERY_CLIENT_GAME_STATE_H

#include <orrery/client.h>

#include "orrery/v1/protocol.pb-c.h"
#include "queue.h"
#include "wire/error.h"

/// Queues an event for each key that ends up other than it was.
bool game_state_apply(orr_client *client, const Orrery__V1__Snapshot *snapshot, wire_error *error);

void game_state_release(byte_queue *entries);

#endif
