// What passes through a room's inbox and outbox.
//
// A request goes in, has its answer written on it, and comes out again. Refusing thus needs no
// memory and cannot fail, which is how each request gets exactly one reply.
#ifndef ORRERY_ROOM_MAIL_H
#define ORRERY_ROOM_MAIL_H

#include <sys/queue.h>

#include "room/shared_frame.h"
#include "room/stream_gate.h"
#include "wire/arena.h"
#include "wire/error.h"
#include "world/world.h"

typedef enum mail_kind {
    MAIL_REQUEST,    ///< A `room_request`.
    MAIL_PARCEL,     ///< A `parcel`.
    MAIL_ROOM_ENDED, ///< Follows all else from a room. Its host sends this.
} mail_kind;

/// The first field of each kind of mail.
typedef struct mail {
    STAILQ_ENTRY(mail) link;
    mail_kind kind;
} mail;

typedef STAILQ_HEAD(mail_queue, mail) mail_queue;

/// Returns null if the queue is empty.
static inline mail *mail_pop(mail_queue *queue)
{
    mail *first = STAILQ_FIRST(queue);
    if (first)
        STAILQ_REMOVE_HEAD(queue, link);
    return first;
}

/// A client's place in a room, from the answer to its join until its leave is sent.
typedef struct room_member room_member;

typedef enum room_action {
    ROOM_JOIN,
    ROOM_LEAVE,
    ROOM_COMMAND,
    ROOM_PAUSE,
    ROOM_RESUME,
    ROOM_STEP,
    ROOM_CLOSE,
    ROOM_LIST_MATERIALS,
    ROOM_QUERY,
} room_action;

typedef struct room_request {
    mail mail;
    room_action action;
    /// The sender. A room only hands it back.
    void *client;
    /// Null for a stranger. A join sets it.
    room_member *member;
    /// For a join, a command or a query. It lives in `arena`.
    const Orrery__V1__ClientMessage *message;
    wire_arena arena;
    /// For a join: the sender's.
    stream_gate *gate;

    // The answer.
    uint64_t tick;
    /// What a join was granted.
    uint32_t snapshot_rate;
    /// The world's own, or null for a plain stream.
    const Orrery__V1__Precision *precision;
    /// Its sequence is 0 if the server asks on the client's behalf. Its result, unless it is a
    /// join, lives in `answer_arena`.
    Orrery__V1__Reply reply;
    wire_arena answer_arena;
    world_warnings warnings;
    bool refused;
    wire_error error;
} room_request;

#endif
