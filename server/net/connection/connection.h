// One client's conversation, apart from how its bytes travel.
//
// Bytes go through `input` to `requests`, and from there to a room or straight to `output`. An
// event only changes state and touches the connection; `connection_settle` then does what has
// become possible. So there is one write for many events, and one place where a connection is
// freed.
#ifndef ORRERY_NET_CONNECTION_H
#define ORRERY_NET_CONNECTION_H

#include "net/connection/output.h"
#include "net/hub/hosted_room.h"
#include "wire/decode.h"

typedef enum connection_phase {
    CONNECTION_GREETING,
    CONNECTION_OPEN,
    /// It takes no more requests, and waits for the answers to those that it took.
    CONNECTION_ENDING,
    /// It writes what is left and discards input until the peer closes. To close with input unread
    /// would reset the link, and the goodbye might be lost.
    CONNECTION_LINGERING,
    /// The link is gone, but rooms or chores still point here.
    CONNECTION_CLOSED,
} connection_phase;

typedef struct connection_input {
    wire_reader reader;
    /// A message that is too large for the reader, while it arrives.
    struct upload *upload;
    /// Bytes that came while the connection was busy. Reading stops until they are used.
    uint8_t *held;
    size_t held_size;
    /// The start of a message that comes in pieces.
    uint8_t *joined;
    size_t joined_size;
    bool within_message, ended;
} connection_input;

struct connection {
    hub *hub;
    const transport *transport;
    void *link;
    connection_phase phase;
    bool touched, refused, probed;
    STAILQ_ENTRY(connection) touched_link;
    connection_output output;

    LIST_ENTRY(connection) hub_link;
    /// When the present phase, or the client's silence, has lasted too long.
    uint64_t deadline_ns;
    /// While ending: the last message, or null if it was the client who ended.
    shared_frame *goodbye;
    connection_input input;

    identity identity;
    /// Null unless its link counts towards the limit for its user.
    struct user_count *counted;
    intake intake;
    uint64_t last_sequence;
    /// The time at which the client's allowance of commands will be whole again.
    uint64_t allowance_full_ns;
    /// The memory of its requests that are with rooms and chores. It cannot be freed until this is
    /// 0.
    size_t in_flight_bytes;
    /// Whether one of those decides what later requests mean, as a join does.
    bool awaiting_answer;
    /// Of the request that is with the lobby, such as for a room that is being built.
    uint64_t lobby_sequence;
    /// How many of its replies wait for storage.
    size_t waiting_replies;
    /// Set from the answer to a join. `member` is cleared when the leave is sent, and `room` when
    /// that is answered.
    hosted_room *room;
    room_member *member;
    /// Where its join has gone.
    hosted_room *joining;
    // While `room` is set.
    Orrery__V1__Role role;
    LIST_ENTRY(connection) admin_link;
    /// Requests up to this one reached its seat on an earlier connection.
    uint64_t resumed_sequence;
    /// Of its messages that are on their way to the room's admins.
    size_t talk_bytes;

    char peer[56];
    /// A worker reads it for each snapshot, so it is far from what is written for each.
    stream_gate gate;
};

/// A message from a client, good or bad.
typedef struct received {
    size_t size;
    wire_verdict verdict;
    const Orrery__V1__ClientMessage *message;
    wire_arena arena;
    wire_error error;
} received;

// connection.c: its life

void connection_touch(connection *self);

/// May free the connection.
void connection_settle(connection *self);

/// Starts to close. The client gets the answers that it is owed, and then `reason` if there is one.
void connection_end(connection *self, const wire_error *reason);

/// The same, with a reason that is also logged.
WIRE_PRINTF(3)
void connection_dismiss(connection *self, Orrery__V1__ErrorCode code, const char *format, ...);

/// Whether it has to wait, for answers or for the client to read, before it takes another request.
bool connection_is_busy(const connection *self);

/// The client has shown a sign of life.
void connection_reset_silence(connection *self);

void connection_on_deadline(connection *self, uint64_t now_ns);

// input.c: bytes to messages

/// Goes on with held bytes if it can, and notices the end of the input.
void input_resume(connection *self);

void input_release(connection *self);

/// For any thread. Release `message->arena` afterwards.
void input_decode(wire_bytes bytes, const server_limits *limits, received *message);

/// Decodes a whole message, and acts on it.
void input_handle(connection *self, wire_bytes bytes);

/// For a message that is over the reader's limit: starts an upload, or dismisses the client.
void input_begin_large(connection *self, uint64_t length);

// pieces.c: the same, for a transport with frames of its own

/// Takes from the front of `*input`.
void pieces_receive(connection *self, wire_bytes *input);

void pieces_release(connection *self);

// upload.c: large messages

/// Starts to collect a message of `length` bytes, or dismisses the client.
void upload_begin(connection *self, uint64_t length);

/// For a message in fragments: it has at least this length, and no more if `is_final`.
void upload_extend(connection *self, uint64_t length, bool is_final);

/// Takes from the front of `*input`. A whole message is decoded as a chore, and then handled.
void upload_feed(connection *self, wire_bytes *input);

void upload_abandon(connection *self);

// requests.c: what messages mean

/// May take the message's arena.
void requests_handle(connection *self, received *message);

/// Counts work that turned out to be more than one command's towards the client's rate.
void requests_add_debt(connection *self, uint64_t commands);

// posting.c: to rooms and back

/// Takes the message's arena. `message` is null if the server asks on the client's behalf. Returns
/// null if memory is out; otherwise the request must come to `posting_reply` in the end.
room_request *posting_prepare(connection *self, room_action action, received *message);

/// The same, and sends it.
bool posting_send(connection *self, hosted_room *to, room_action action, received *message);

/// For a request that is back from its room.
void posting_on_answer(room_request *request);

/// Around the time in which its reply waits for storage.
void posting_begin_wait(room_request *request);
void posting_end_wait(room_request *request);

/// Whether some reply to its sender waits for storage.
bool posting_has_waiting(const room_request *request);

/// Replies to it, and frees it.
void posting_reply(room_request *request);

void posting_on_room_closed(connection *self, char *name, const wire_error *reason);

// joining.c: which room a join goes to

bool joining_start(connection *self, received *message, wire_error *error);

static inline bool joining_may_make_room(const Orrery__V1__Join *wanted)
{
    return wanted->template_ && !wanted->seat;
}

/// Has the join wait for the room of that name, or for a pooled one, and starts to build it if
/// nobody has. Returns null, with the join's error set, if it may not.
room_build *joining_await_build(room_request *request, room_template *source, const char *name);

/// For a join whose room was not where it was thought to be.
void joining_start_over(room_request *request);

/// Takes a join that another room may accept, and returns true.
bool joining_try_again(room_request *answered);

/// For a join that has waited for a room. If that could not be `opened`, `error` says why.
void joining_after_build(room_request *request, hosted_room *opened, const wire_error *error);

// talk_gate.c: game messages

bool talk_gate_send(connection *self, received *message, wire_error *error);

void talk_gate_release(connection *self, const room_request *answered);

/// Whether the client must wait for its messages to arrive before it is read again.
bool talk_gate_holds_up(const connection *self);

// lobby_requests.c: requests about rooms, from outside them, and about recordings

/// May take the message's arena.
bool lobby_handle_request(connection *self, received *message, wire_error *error);

#endif
