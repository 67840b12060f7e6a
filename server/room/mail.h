// What passes through a room's inbox and outbox.
//
// A request goes in, has its answer written on it, and comes out again. Refusing thus needs no
// memory and cannot fail, which is how each request gets exactly one reply.
#ifndef ORRERY_ROOM_MAIL_H
#define ORRERY_ROOM_MAIL_H

#include <stdlib.h>
#include <sys/queue.h>

#include "room/access.h"
#include "room/shared_frame.h"
#include "room/stream_gate.h"
#include "wire/arena.h"
#include "wire/error.h"
#include "world/world.h"

typedef enum mail_kind {
    MAIL_REQUEST,    ///< A `room_request`.
    MAIL_PARCEL,     ///< A `parcel`.
    MAIL_TAPE,       ///< A `tape_mail`.
    MAIL_READING,    ///< A `reading_mail`.
    MAIL_FROZEN,     ///< Follows the turn in which it was to freeze. Its host sends this.
    MAIL_ROOM_ENDED, ///< Follows all else from a room. Its host sends this.
} mail_kind;

/// The first field of each kind of mail.
typedef struct mail {
    STAILQ_ENTRY(mail) link;
    mail_kind kind;
    /// For the host, to mark which room it has come out of.
    void *origin;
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
    ROOM_GAME_MESSAGE,
    ROOM_GET_GAME_STATE,
    ROOM_SET_INTEREST,
    ROOM_SET_RECORDING,
    ROOM_SEEK,
    ROOM_SET_SPEED,
    ROOM_FEED, ///< The request is a `feed_item`.
} room_action;

/// Whether it must not be carried out twice, so that a seat remembers its reply.
static inline bool room_action_applies_once(room_action action)
{
    return action == ROOM_COMMAND || action == ROOM_GAME_MESSAGE || action == ROOM_PAUSE ||
           action == ROOM_RESUME || action == ROOM_STEP;
}

/// Of the `type` and the `json` of a player's game message.
#define MAX_PLAYER_MESSAGE_BYTES 4096

/// In hexadecimal digits, of four random bits each.
#define SEAT_KEY_LENGTH 32

/// Empty for a spectator.
typedef struct seat_key {
    char text[SEAT_KEY_LENGTH + 1];
} seat_key;

struct room_request;

/// What the sender's side notes on a request, to be undone when it is back.
typedef struct request_dues {
    /// Takes the request back, if the sender is not a connection.
    void (*take_back)(struct room_request *answered);
    size_t held_bytes, talk_bytes;
    bool holds_up_input;
    /// How many rooms have turned a join away.
    uint8_t attempts;
} request_dues;

typedef struct room_request {
    mail mail;
    room_action action;
    /// The sender. A room only hands these two back.
    void *client;
    request_dues dues;
    /// A member's name and role come from its seat.
    access_actor actor;
    /// Null for a stranger. A join sets it.
    room_member *member;
    /// Null if the server asks on the client's behalf. It lives in `arena`.
    const Orrery__V1__ClientMessage *message;
    wire_arena arena;
    uint64_t arrival_ns;
    /// For a join: the sender's gate, and the key for a new seat.
    stream_gate *gate;
    seat_key key;

    // The answer.
    uint64_t tick;
    /// For a join that takes a seat back: how far that seat had got.
    uint64_t resumed_sequence;
    /// Its sequence is 0 if the server asks on the client's behalf. Its result lives in
    /// `answer_arena`.
    Orrery__V1__Reply reply;
    wire_arena answer_arena;
    world_warnings warnings;
    /// It gets no reply now. A command for a future tick is answered then, on a request of the
    /// room's making, and one for a room that has moved is answered there.
    bool is_held;
    /// It has waited for its tick, or may have. The disk may then still hold it, and a restart
    /// would apply it unless its refusal is stored too.
    bool was_held;
    /// Its reply must wait until every `tape_mail` that the room has sent before it is safe.
    bool awaits_storage;
    bool refused;
    wire_error error;
} room_request;

static inline void room_request_free(room_request *request)
{
    world_warnings_release(&request->warnings);
    wire_arena_release(&request->answer_arena);
    wire_arena_release(&request->arena);
    free(request);
}

static inline bool fail_for_memory(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
}

#endif
