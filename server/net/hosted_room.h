// A room as a job, with all that crosses between the hub's thread and the workers.
#ifndef ORRERY_NET_HOSTED_ROOM_H
#define ORRERY_NET_HOSTED_ROOM_H

#include "net/hub_state.h"
#include "room/room.h"

struct hosted_room {
    job job;
    hub *hub;
    /// The job's alone, until `ended` has reached the hub.
    room *room;
    mail ended;
    chore destruction;

    /// Guards the next three.
    uv_mutex_t lock;
    mail_queue inbox;
    /// Set to end the room from outside.
    const wire_error *end_reason;
    room_status status;

    char name[];
};

/// Enters the room in the hub's directory and starts its job. Takes the world, unless it returns
/// null because memory is out.
hosted_room *hosted_room_open(hub *owner, const char *name, world *simulated, bool paused);

/// The request comes back through the hub's outbox, or from `hosted_room_take_leftovers`.
void hosted_room_post(hosted_room *self, room_request *request);

/// `reason` must outlive the room.
void hosted_room_end(hosted_room *self, const wire_error *reason);

/// How it stands now. It does not wait for a turn to end.
Orrery__V1__RoomInfo hosted_room_info(hosted_room *self, uint64_t now_ns);

/// The room whose MAIL_ROOM_ENDED this is.
hosted_room *hosted_room_that_ended(mail *ended);

/// Once it has ended: moves each request that it never got to, answered, to `answered`.
void hosted_room_take_leftovers(hosted_room *self, mail_queue *answered);

/// Once it has ended and is empty: takes it out of the directory, and frees it as a chore.
void hosted_room_dispose(hosted_room *self);

#endif
