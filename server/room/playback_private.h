// The inside of a replay, for the files that make it up.
#ifndef ORRERY_ROOM_PLAYBACK_PRIVATE_H
#define ORRERY_ROOM_PLAYBACK_PRIVATE_H

#include "room/playhead.h"
#include "room/room_private.h"

/// Speeds and positions are in this many parts of a tick, so that they add up exactly.
#define PARTS_PER_TICK UINT64_C(65536)

typedef enum seek_phase {
    SEEK_NONE,
    /// Another seek takes its place.
    SEEK_WANTED,
    /// Its reading is out or back. Other seeks wait, so that a stream of them shows something.
    SEEK_READING,
} seek_phase;

struct room_playback {
    tape_id recording;
    playhead head;
    /// What snapshots say.
    Orrery__V1__Playback told;
    char told_skipped[MAX_SKIP_NOTE_BYTES + 1];

    double speed;
    /// The room's tick that the head is at, and how far the head is into its own tick. The mirror's
    /// tick lags between two frames, so that no snapshot repeats a state that has moved on.
    uint64_t room_tick, parts;
    /// How far it would have got while it could not go on.
    uint64_t waited_ticks;

    seek_phase seek;
    uint64_t sought_tick, next_seek_ns;
    /// That of a seek, once it is back.
    reading_mail *sought;

    bool is_reading;
    /// Back from the host, and not yet looked at.
    reading_mail *arrived;
    uint64_t next_poll_ns;

    /// Either is UINT64_MAX for never.
    uint64_t empty_wait_ns, closing_ns;
};

static inline uint64_t parts_per_room_tick(double speed)
{
    return (uint64_t)(speed * (double)PARTS_PER_TICK + 0.5);
}

Orrery__V1__Playback playback_describe(recording_span span, uint64_t tick, double speed);

/// Ends the room if it fails.
bool playback_advance(room *self, uint64_t tick);

void playback_pause(room *self);

/// Whether the next frame is of the same motion as the last, rather than after a sleep or a gap.
bool playback_is_between_frames(const room *self);

/// The room's tick at which the head reaches its next stop, or UINT64_MAX.
uint64_t playback_stop_tick(const room_playback *self);

#endif
