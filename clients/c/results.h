// Puts what a reply says into its event, whose arrays last as long as the message.
#ifndef ORRERY_CLIENT_RESULTS_H
#define ORRERY_CLIENT_RESULTS_H

#include "connection.h"

bool describe_result(orr_client *client, const Orrery__V1__Reply *reply, orr_client_event *event,
                     wire_error *error);

/// Sets the status and the message. `error` may be null.
void describe_error(orr_client_event *event, const Orrery__V1__Error *error);

/// Adds the room's terms and metadata, as copies in `arena`. Returns false if that is full.
bool describe_room(orr_client_room *room, const Orrery__V1__RoomInfo *info, wire_arena *arena);

#endif
