// A room as a job, with all that crosses between the hub's thread and the workers.
#ifndef ORRERY_NET_HOSTED_ROOM_H
#define ORRERY_NET_HOSTED_ROOM_H

#include "net/hub/templates.h"
#include "net/storage/room_tape.h"
#include "room/room.h"

typedef struct hosted_replay hosted_replay;

typedef enum room_withdrawal {
    WITHDRAWAL_NOT_BEGUN,
    WITHDRAWAL_UNDER_WAY,
    WITHDRAWAL_DONE,
} room_withdrawal;

struct hosted_room {
    job job;
    hub *hub;
    /// The job's alone, until `ended` has reached the hub.
    room *room;
    mail ended, frozen;
    /// The job's until `frozen` has reached the hub. Its tape is empty if the room did not freeze.
    room_handover handover;
    chore destruction;

    /// Null if it was not made from one. A stored room may outlast its template.
    char *template_name;

    // The hub's alone.
    room_origin origin;
    /// Under which this node has it in a cluster's directory. 0 on a node on its own.
    uint64_t epoch;
    room_withdrawal withdrawal;
    /// Null unless it is being moved. A move that has failed is not tried again until
    /// `next_move_ns`.
    struct departure *departure;
    uint32_t failed_moves;
    uint64_t next_move_ns;
    /// Null while it is this node's. Then it is the MOVED error, and nothing more is acknowledged.
    const wire_error *loss;
    moved_error *moved;
    /// Whether it was handed over, so that all that it has shown is true of the room elsewhere too.
    bool has_moved;
    TAILQ_ENTRY(hosted_room) pool_link;
    /// How many joins of players have been posted to it.
    uint64_t player_joins;
    LIST_HEAD(, connection) admins;
    /// Of the players' messages that are on their way to those.
    size_t talk_bytes;
    /// Null on a server without storage.
    room_tape *tape;
    /// Null unless it is a replay.
    hosted_replay *replay;
    /// Null unless it is a relay's.
    struct subscription *subscription;
    /// What the last `hosted_room_info` points at.
    tape_id shown_recording;
    Orrery__V1__Playback shown_playback;
    /// From when `ended` has reached the hub, joins, leaves and closes are gathered, to be answered
    /// as the name is freed and the members are evicted.
    bool has_ended;
    mail_queue last_answers;
    bool is_in_epilogue;

    /// Guards all from here to the name.
    uv_mutex_t lock;
    mail_queue inbox;
    /// Set to end the room from outside.
    const wire_error *end_reason;
    /// What its next turn is to be told, in this order.
    bool has_lost_storage, has_regained_storage, is_to_thaw, is_to_freeze;
    wire_error *storage_failure;
    reading_mail *returned_reading;
    room_status status;
    /// Of a room in a pool: the `name_hash` of each player.
    uint64_t *player_hashes;
    size_t hash_count;

    char name[];
};

typedef struct room_plan {
    world *world;
    bool paused, is_persistent, is_recorded;
    room_origin origin;
    /// For a stored room, whose `world` this is. It says whether the room is paused and recorded.
    recovered_room *recovered;
    /// For a replay, whose mirror `world` is. The room takes it with the world.
    hosted_replay *replay;
    /// In a cluster: of its claim. The registry already holds a room that has arrived.
    uint64_t epoch;
    bool has_arrived;
    /// For a relay's room, whose mirror `world` is: what the origin said of it.
    const Orrery__V1__RoomInfo *relayed;
} room_plan;

/// Running, and persistent or recorded as its scene says.
room_plan room_plan_for_scene(world *simulated);

/// As `hub_open_room`. Returns null if it fails.
hosted_room *hub_open_planned(hub *self, const char *name, const room_plan *plan,
                              wire_error *error);

/// Enters the room in the hub's directory and starts its job. Takes the world, unless it returns
/// null because memory is out.
hosted_room *hosted_room_open(hub *owner, const char *name, const room_plan *plan);

/// The request comes back through the hub's outbox, or from `hosted_room_take_leftovers`.
void hosted_room_post(hosted_room *self, room_request *request);

/// For a request that is back from the room, and has no more to wait for.
void hosted_room_answer(hosted_room *self, room_request *answered);

/// These two reach the room before its next turn.
void hosted_room_lose_storage(hosted_room *self, const wire_error *cause);
void hosted_room_regain_storage(hosted_room *self);

void hosted_room_return_reading(hosted_room *self, reading_mail *answered);

/// MAIL_FROZEN follows, unless the room ends first.
void hosted_room_freeze(hosted_room *self);
void hosted_room_thaw(hosted_room *self);

/// `reason` must outlive the room.
void hosted_room_end(hosted_room *self, const wire_error *reason);

/// Null if it was not made from one.
static inline char *hosted_room_template(const hosted_room *self)
{
    return self->template_name;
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

/// As listings show it.
Orrery__V1__RoomInfo hosted_room_info(hosted_room *self, uint64_t now_ns);

/// As a member with that role is told it.
Orrery__V1__RoomInfo hosted_room_info_for(hosted_room *self, Orrery__V1__Role role,
                                          uint64_t now_ns);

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
