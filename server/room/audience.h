// A room's members, grouped into streams so that each snapshot is encoded once.
//
// Members who want the same format share a stream. Newcomers, and members whose gates were shut
// when a snapshot was due, follow on a stream of their own, which encodes only when they are ready.
// It keeps the shared stream's rhythm, and becomes part of it once they keep up. So nothing that
// was encoded is ever dropped.
#ifndef ORRERY_ROOM_AUDIENCE_H
#define ORRERY_ROOM_AUDIENCE_H

#include "room/event_log.h"
#include "room/interest.h"
#include "room/parcel.h"
#include "room/stream_gate.h"
#include "world/mirror.h"

typedef struct member_settings {
    void *client;
    /// These two must outlast the member.
    stream_gate *gate;
    const char *user;
    Orrery__V1__Role role;
    /// What it asks of its snapshots. No pointer into this is kept.
    const Orrery__V1__Join *join;
} member_settings;

struct room_member {
    void *client;
    Orrery__V1__Role role;
    const char *user;
    /// For the room to fill in.
    struct seat *seat;
    struct audience *audience;
    LIST_ENTRY(room_member) in_audience;

    // The audience's own.
    stream_gate *gate;
    /// Null if it gets no snapshots.
    struct stream *stream;
    LIST_ENTRY(room_member) in_stream;
    /// What its next snapshot has to announce.
    applied_mark applied;
    /// How often in a row it has fallen behind again before its probation was over.
    uint32_t relapses;
    uint64_t probation_until;
    /// That of its interest, once its snapshots have stopped.
    interest_trail trail;
};

typedef LIST_HEAD(stream_list, stream) stream_list;

/// Set the first two fields and leave the rest zero.
typedef struct audience {
    world *world;
    uint32_t tick_rate;
    LIST_HEAD(, room_member) members;
    /// A replay sets it, for each snapshot.
    Orrery__V1__Playback *playback;

    /// Empty while nobody wants events.
    event_log log;
    uint32_t listeners;
    LIST_HEAD(, tap) taps;
    /// At most one shared stream has each format. Those that follow are in order of service.
    stream_list shared, following;
    /// What has been spent on keyframes and on laggards, and is not yet paid off at `debt_tick`.
    uint64_t keyframe_debt_bytes, laggard_debt_bodies, debt_tick;
    /// The same for wide views. Spectators' are counted apart, so that they cannot slow the game.
    uint64_t spectators_view_debt_bodies, others_view_debt_bodies;
    /// Those that a running room owed to members whose gates were shut.
    uint64_t skipped_snapshots;
    /// A round ran out of memory, so a stream may count as sent what its members never got.
    bool is_spoilt;
} audience;

/// Returns null if the join asks for what cannot be, or memory is out.
room_member *audience_add(audience *self, const member_settings *settings, wire_error *error);

void audience_remove(audience *self, room_member *member);

/// It holds from the member's next snapshot on.
bool audience_set_interest(audience *self, room_member *member, const Orrery__V1__Interest *wanted,
                           wire_error *error);

interest_trail audience_trail(const room_member *member);

/// For a member who takes another's seat.
void audience_resume_trail(room_member *member, interest_trail trail);

/// The snapshots a second that it was granted.
uint32_t audience_rate(const room_member *member);

/// Its next snapshot follows an `Applied` with these.
void audience_note_applied(room_member *member, uint64_t sequence, uint64_t tick);

typedef bool member_filter_fn(const room_member *member, const void *user);

/// Sends a message that is never skipped to those whom `wants` picks, or to all if that is null.
/// Returns false if memory is out.
bool audience_send(audience *self, const Orrery__V1__ServerMessage *message,
                   member_filter_fn *wants, const void *user, mail_queue *outbox);

/// Ends its snapshots, and has its connection closed with `reason`. It stays a member until it is
/// removed. Returns false if memory is out.
bool audience_dismiss(audience *self, room_member *member, const wire_error *reason,
                      mail_queue *outbox);

/// Call it after each step. Returns false if memory is out.
bool audience_note_events(audience *self);

/// For the audience of a mirror: `mirror_feed`, and what follows from it for streams.
bool audience_feed(audience *self, const mirror_input *input, wire_error *error);

/// For the same: `mirror_rewind`, and what follows from it for streams.
void audience_rewind(audience *self, uint64_t tick);

/// Sends the snapshots that are due. Returns false if memory is out, and ever after.
bool audience_publish(audience *self, bool paused, mail_queue *outbox);

/// For a member who is about to leave: a last snapshot, if events wait for one.
void audience_send_last_events(audience *self, room_member *member, bool paused,
                               mail_queue *outbox);

/// The same for all, once the room has ended. If it has `failed`, no states go with the events.
void audience_finish(audience *self, bool paused, bool failed, mail_queue *outbox);

/// The next tick at which a running room owes a snapshot or a frame, or UINT64_MAX.
uint64_t audience_next_tick(const audience *self);

#endif
