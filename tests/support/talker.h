// A scripted client for the server's tests, on a real socket or a fake link.
//
// Requests are written as JSON for `ClientMessage`, less its outer braces and its sequence, and
// with ' for ". Link `orrery_test_talker`.
#ifndef ORRERY_TESTS_SUPPORT_TALKER_H
#define ORRERY_TESTS_SUPPORT_TALKER_H

#include "support/view.h"
#include "wire/arena.h"
#include "wire/error.h"
#include "wire/frame.h"

typedef Orrery__V1__Reply reply;

/// Set the two functions and leave the rest zero.
typedef struct talker {
    void (*send)(struct talker *self, wire_bytes bytes);
    /// Waits for more, and gives it to `talker_receive`. Returns false if no more will come.
    bool (*wait)(struct talker *self);
    /// If it is set, it sees each snapshot.
    void (*on_snapshot)(struct talker *self, const Orrery__V1__Snapshot *snapshot);
    /// If it is set, it sees each message first. All but snapshots last as long as the talker.
    void (*on_message)(struct talker *self, const Orrery__V1__ServerMessage *message);

    uint64_t sequence;
    /// In order of arrival. The talker checks that no request gets two.
    const reply **replies;
    size_t reply_count;
    const Orrery__V1__Welcome *welcome;
    const Orrery__V1__RoomClosed *room_closed;
    const Orrery__V1__Error *goodbye;
    /// The last one.
    const Orrery__V1__Applied *applied;
    uint64_t probes;
    view view;
    /// The last one.
    const Orrery__V1__Snapshot *snapshot;

    wire_reader reader;
    wire_arena kept, snapshot_arena;
    /// Indexed by sequence.
    const reply **reply_to;
    size_t reply_capacity;
} talker;

/// Reads JSON with ' for ", or fails the test.
ProtobufCMessage *read_test_json(const ProtobufCMessageDescriptor *descriptor, const char *text,
                                 wire_arena *arena);

void talker_receive(talker *self, wire_bytes bytes);

void talker_release(talker *self);

/// A request that the test can still change. It lasts as long as the talker.
WIRE_PRINTF(2) Orrery__V1__ClientMessage *talker_compose(talker *self, const char *format, ...);

/// Gives the message the next sequence if it needs one and has none. Free the result's data.
wire_bytes talker_frame(talker *self, Orrery__V1__ClientMessage *message);

/// Returns its sequence.
uint64_t talker_send(talker *self, Orrery__V1__ClientMessage *message);

/// Waits for it.
const reply *talker_reply(talker *self, uint64_t sequence);

/// Checks that the reply is no error, and returns it.
const reply *expect_success(const reply *answer);

/// Checks an error's code, and that its message contains `words`.
void expect_error(const Orrery__V1__Error *error, Orrery__V1__ErrorCode code, const char *words);

/// The same for a reply, which must be an error.
void expect_refusal(const reply *answer, Orrery__V1__ErrorCode code, const char *words);

/// Sends a request, and returns its sequence.
WIRE_PRINTF(2) uint64_t talker_tell(talker *self, const char *format, ...);
#define tell talker_tell
/// Sends a request, and returns its reply.
WIRE_PRINTF(2) const reply *talker_try(talker *self, const char *format, ...);
#define try_to talker_try
/// The same for a request that must succeed.
#define ask(client, ...) expect_success(try_to(client, __VA_ARGS__))

/// Says hello, and waits to be welcomed.
void talker_greet(talker *self);

/// Waits until the view has had more snapshots than `count`.
void talker_await_snapshot(talker *self, uint64_t count);

/// Waits until the view is at `tick` or later.
void talker_await_tick(talker *self, uint64_t tick);

/// Reads to the end, and checks that the last message was this goodbye.
void talker_expect_goodbye(talker *self, Orrery__V1__ErrorCode code, const char *words);

#endif
