// The requests that a room hands to its world: commands, listings and queries.
#ifndef ORRERY_ROOM_WORLD_REQUEST_H
#define ORRERY_ROOM_WORLD_REQUEST_H

#include "room/mail.h"

/// Writes the result and any warnings on the request, or else its error.
bool world_request_apply(world *simulated, const Orrery__V1__Command *command,
                         room_request *request);

/// The same for a request that changes nothing.
bool world_request_answer(world *simulated, room_request *request);

/// How long a request of any kind may take, counted in ordinary ones.
uint64_t world_request_work(const room_request *request);

#endif
