// A room's members, grouped into streams so that each snapshot is encoded once.
//
// A stream is all the members who want the same format and hold the same revision of the world.
// Newcomers start a stream of their own, which gives them a keyframe at once. It keeps the rhythm
// of the older stream of that format, and becomes part of it after the next snapshot.
#ifndef ORRERY_ROOM_AUDIENCE_H
#define ORRERY_ROOM_AUDIENCE_H

#include "room/event_log.h"
#include "room/mail.h"
#include "world/world.h"

typedef struct stream_format {
    /// At most the tick rate. With 0, nothing is ever sent.
    uint32_t rate;
    Orrery__V1__Encoding encoding;
    bool velocities, events;
} stream_format;

struct room_member {
    void *client;
    Orrery__V1__Role role;
    struct stream *stream;
    LIST_ENTRY(room_member) link;
};

/// Set the first two fields and leave the rest zero.
typedef struct audience {
    world *world;
    uint32_t tick_rate;
    uint32_t players, spectators;
    /// Empty while nobody wants events.
    event_log log;
    uint32_t listeners;
    /// Those of one format are together, oldest first.
    LIST_HEAD(, stream) streams;
} audience;

/// Returns null if memory is out.
room_member *audience_add(audience *self, void *client, Orrery__V1__Role role,
                          stream_format format);

void audience_remove(audience *self, room_member *member);

/// Returns null if there is nobody.
room_member *audience_any_member(const audience *self);

/// Whether a member can still be sent the events from this number on.
bool audience_has_events_from(const audience *self, const room_member *member, uint64_t number);

/// Makes the member's next snapshot a keyframe, with the events from `missed_event` on if it wants
/// any. Returns false if memory is out.
bool audience_resync(audience *self, room_member *member, uint64_t missed_event);

/// Call it after each step. Returns false if memory is out.
bool audience_note_events(audience *self);

/// Sends the snapshots that are due. Returns false if memory is out.
bool audience_publish(audience *self, bool paused, mail_queue *outbox);

/// The next tick at which a running room owes a snapshot, or UINT64_MAX.
uint64_t audience_next_tick(const audience *self);

#endif
