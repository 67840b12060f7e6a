// The joined room's players.
#ifndef ORRERY_CLIENT_ROSTER_H
#define ORRERY_CLIENT_ROSTER_H

#include <orrery/client.h>

#include "orrery/v1/protocol.pb-c.h"
#include "queue.h"
#include "wire/error.h"

/// Queues an event, unless the roster already shows the change.
bool roster_apply(orr_client *client, const Orrery__V1__RosterEvent *event, wire_error *error);

/// With `tell`, queues an event for each difference.
bool roster_replace(orr_client *client, const Orrery__V1__Joined *joined, bool tell,
                    wire_error *error);

void roster_release(byte_queue *roster);

#endif
