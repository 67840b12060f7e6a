// What the JSON API answers. Each of these answers the request, now or later.
#ifndef ORRERY_NET_API_ANSWER_H
#define ORRERY_NET_API_ANSWER_H

#include "net/http/http.h"
#include "net/hub/lobby.h"

/// With the status that fits the error's code.
void api_refuse(http_request *request, const wire_error *error);

void api_answer_message(http_request *request, const ProtobufCMessage *message);

/// Keeps no pointer into the list.
void api_answer_list(hub *owner, http_request *request, const Orrery__V1__RoomList *list);

/// For a `room_order` whose client is the request.
void api_answer_creation(void *request, const room_outcome *outcome);

#endif
