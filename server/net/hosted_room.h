// A room as a job, with all that crosses between the hub's thread and the workers.
#ifndef ORRERY_NET_HOSTED_ROOM_H
#define ORRERY_NET_HOSTED_ROOM_H

#include "net/templates.h"
#include "room/room.h"

struct hosted_room {
    job job;
    hub *hub;
    /// The job's alone, until `ended` has reached the hub.
    room *room;
    mail ended;
    chore destruction;

    // The hub's alone.
    room_origin origin;
    TAILQ_ENTRY(hosted_room) pool_link;
    /// How many joins of players have been posted to it.
    uint64_t player_joins;
    LIST_HEAD(, connection) admins;
    /// Of the players' messages that are on their way to those.
    size_t talk_bytes;

    /// Guards the next five.
    uv_mutex_t lock;
    mail_queue inbox;
    /// Set to end the room from outside.
    const wire_error *end_reason;
    room_status status;
    /// Of a room in a pool: the `name_hash` of each player.
    uint64_t *player_hashes;
    size_t hash_count;

    char name[];
};

/// Enters the room in the hub's directory and starts its job. Takes the world, unless it returns
/// null because memory is out.
hosted_room *hosted_room_open(hub *owner, const char *name, world *simulated, bool paused,
                              const room_origin *origin);

/// The request comes back through the hub's outbox, or from `hosted_room_take_leftovers`.
void hosted_room_post(hosted_room *self, room_request *request);

/// `reason` must outlive the room.
void hosted_room_end(hosted_room *self, const wire_error *reason);

/// Null if it was not made from one.
static inline char *hosted_room_template(const hosted_room *self)
{
    return self->origin.source ? self->origin.source->name : NULL;
}

// How it stands now. These do not wait for a turn to end.

typedef enum room_vacancy {
    VACANCY_ENDED,
    VACANCY_NONE,
    /// Even once the joins that are on their way have theirs.
    VACANCY_FREE_SEAT,
    VACANCY_OWN_SEAT,
} room_vacancy;

room_vacancy hosted_room_vacancy(hosted_room *self, uint64_t user_hash);

room_status hosted_room_status(hosted_room *self);

Orrery__V1__RoomInfo hosted_room_info(hosted_room *self, uint64_t now_ns);

// Ending

/// The room whose MAIL_ROOM_ENDED this is.
hosted_room *hosted_room_that_ended(mail *ended);

/// Once it has ended: moves each request that it never got to, answered, to `answered`.
void hosted_room_take_leftovers(hosted_room *self, mail_queue *answered);

/// Once it has ended: takes it out of the directory and of its pool.
void hosted_room_unlist(hosted_room *self);

/// Once it is unlisted and empty: frees it as a chore.
void hosted_room_dispose(hosted_room *self);

#endif
