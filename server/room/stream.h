// One sequence of snapshots: what its members hold, and the making of the next.
#ifndef ORRERY_ROOM_STREAM_H
#define ORRERY_ROOM_STREAM_H

#include "room/audience.h"
#include "room/interest.h"
#include "room/states.h"

/// For `next_event`: it wants none, or has had no keyframe yet.
#define NO_EVENT_OWED UINT64_MAX

typedef struct stream_format {
    /// From 1 to the tick rate.
    uint32_t rate;
    bool is_compact, velocities, events;
} stream_format;

/// How far a stream has got: the room as of its last snapshot.
typedef struct stream_place {
    uint64_t revision, tick, next_event;
    bool paused;
} stream_place;

#define STREAM_START ((stream_place){.revision = WORLD_FROM_NOTHING, .next_event = NO_EVENT_OWED})

typedef struct stream {
    LIST_ENTRY(stream) link;
    stream_format format;
    /// Never empty.
    LIST_HEAD(, room_member) members;
    size_t member_count;
    /// Snapshot k is for the first tick that is k / rate seconds or more after `first_tick`.
    uint64_t first_tick, next_tick;
    /// A laggard stays apart until this tick. 0 for one that has not been held up.
    uint64_t apart_until;
    /// Whether a snapshot is overdue because its members' gates were shut.
    bool held_up;
    /// Null unless its one member is sent less than everything. It then follows for ever.
    interest *interest;
    bool interest_has_changed;
    stream_place place;
    state_baseline baseline;
} stream;

static inline bool stream_is_new(const stream *self)
{
    return self->place.revision == WORLD_FROM_NOTHING;
}

bool stream_format_equals(stream_format a, stream_format b);

/// Its first snapshot is a keyframe. It has no members, and is in no list. Returns null if memory
/// is out.
stream *stream_create(stream_format format, uint64_t tick);

/// Moves a member who has company to a fork of its stream, at the head of `list`. Returns false if
/// memory is out.
bool stream_set_apart(room_member *member, stream_list *list);

/// To the head of `list`.
void stream_move(stream *self, stream_list *list);

void stream_enter(stream *self, room_member *member);

/// A stream that this leaves empty is taken out of its list and freed.
void stream_leave(room_member *member);

void stream_move_member(room_member *member, stream *to);

/// Its next snapshot is a keyframe, with no events from before it.
void stream_restart(stream *self);

uint64_t stream_events_after(stream_place place, const event_log *log);

static inline uint64_t stream_unsent_events(const stream *self, const event_log *log)
{
    return stream_events_after(self->place, log);
}

/// Fills in the events since `place`, and in a keyframe what is touching. Returns false if the
/// arena ran out.
bool stream_add_events(stream_place place, const audience *room, Orrery__V1__Snapshot *snapshot,
                       wire_arena *arena);

/// The first tick after `tick` of a rhythm that starts at tick 0.
uint64_t stream_tick_after(uint64_t tick, uint32_t rate, uint32_t tick_rate);

/// Sets `next_tick` to the first of its rhythm after `tick`.
void stream_schedule(stream *self, uint64_t tick, uint32_t tick_rate);

/// What a snapshot took to make.
typedef struct stream_cost {
    size_t bytes, bodies;
} stream_cost;

/// Encodes the present, and moves the stream on to it. With `joined`, a stream that is there
/// already, the snapshot leaves its receivers ready for that one's next. The parcel has no
/// recipients yet. Returns null if memory is out.
parcel *stream_encode(stream *self, const audience *room, bool paused, const stream *joined,
                      stream_cost *cost);

/// The same with only its unsent events, for a world whose state is not fit to send.
parcel *stream_encode_events(stream *self, const audience *room);

/// Addresses a snapshot to all of its members, and posts it.
void stream_send(const stream *self, parcel *snapshot, mail_queue *outbox);

#endif
