// A tap takes a room's snapshots for the server itself, as packed `Frame`s: compact, with
// velocities and events, and with geometry only named. It never lags, and skips idle ticks.
#ifndef ORRERY_ROOM_TAP_H
#define ORRERY_ROOM_TAP_H

#include "orrery/storage/v1/frames.pb-c.h"
#include "room/stream.h"

typedef Orrery__Storage__V1__Frame stored_frame;

/// It lasts only for the call that it is given to.
typedef struct tapped_frame {
    stored_frame message;
    /// One for each of the message's `geometries`.
    stored_geometry **geometries;
} tapped_frame;

/// Set the first two fields and leave the rest zero.
typedef struct tap {
    /// Frames a second. Each is for the first tick of its share of the second.
    uint32_t rate;
    /// Returns false if memory is out. It may put off `next_tick`.
    bool (*on_frame)(struct tap *self, const tapped_frame *frame);

    audience *audience;
    LIST_ENTRY(tap) link;
    /// The frames so far give the room just as it was at `place.tick`. In `on_frame`, this does not
    /// count that frame yet.
    stream_place place;
    uint64_t next_tick;
    state_baseline baseline;
} tap;

/// Takes a keyframe at once. Returns false if memory is out. Call `tap_stop` either way.
bool tap_start(tap *self, audience *live);

/// It can then be started again.
void tap_stop(tap *self);

/// Whether the room has changed since its last frame.
bool tap_is_behind(const tap *self);

/// Takes a frame if the room has changed. Returns false if memory is out.
bool tap_catch_up(tap *self);

/// For use in `on_frame`: a keyframe of the same moment, in `arena`, which the tap's later frames
/// can follow too. Returns false if memory is out.
bool tap_make_keyframe(const tap *self, wire_arena *arena, tapped_frame *keyframe);

// The other end

/// Returns null with INVALID, or with LIMIT if the arena ran out.
const stored_frame *tap_unpack(wire_bytes packed, wire_arena *arena, wire_error *error);

/// `geometries` has one for each of the frame's.
bool tap_feed(audience *of_mirror, const stored_frame *frame, stored_geometry *const *geometries,
              wire_error *error);

#endif
