// Tells of contacts, sensors and broken joints, so that beginnings and ends pair up across a drop.
#ifndef ORRERY_CLIENT_INCIDENTS_H
#define ORRERY_CLIENT_INCIDENTS_H

#include <orrery/client.h>

#include "orrery/v1/protocol.pb-c.h"
#include "queue.h"
#include "wire/error.h"

typedef struct incident_feed {
    /// A snapshot's that are not yet out, which are in the client's arena, and the one that is.
    Orrery__V1__Event *const *waiting;
    size_t waiting_count;
    orr_client_incident current;
    /// The beginnings and ends that have been told. Now and then, those that cancel are taken out.
    byte_queue ledger;
    size_t settled_bytes;
} incident_feed;

/// A connection's first snapshot says what touches; its differences from the ledger are queued as
/// events. A later one's incidents wait for `incidents_next`.
bool incidents_begin(orr_client *client, const Orrery__V1__Snapshot *snapshot, wire_error *error);

/// Makes the next one the client's event. Returns false if there is none.
bool incidents_next(orr_client *client);

#endif
