// Brings rooms back from their tapes: as they last stood, or as a fork from any tick.
//
// These block on the reader and simulate, so they belong on a worker. Their memory does not grow
// with the tape's length.
#ifndef ORRERY_ROOM_RECOVERY_H
#define ORRERY_ROOM_RECOVERY_H

#include "room/room.h"

typedef struct tape_source {
    store_reader *reader;
    tape_id tape;
    const world_settings *settings;
    /// If it is null, one is made for the call.
    orr_workspace *workspace;
} tape_source;

/// How a world came out of a tape.
typedef struct tape_outcome {
    /// False if the tape is of another simulation revision, so that the journal may have led
    /// somewhat elsewhere, and `skipped_commands` of its commands were refused.
    bool is_exact;
    uint64_t skipped_commands;
    /// If so, the world is in the last good state, and `damage` says what was wrong and where.
    bool is_damaged;
    wire_error damage;
} tape_outcome;

typedef struct recovered_room {
    /// With its rules resumed.
    world *world;
    bool paused, is_pooled;
    /// May be null.
    char *template_name;
    tape_info tape;
    tape_outcome outcome;

    // Private.
    /// Has its seats and held commands.
    room *inside;
    uint64_t next_journal;
    /// Whether anything has happened since its checkpoint.
    bool has_redone;
} recovered_room;

/// Whether its tape holds more than came back, and would be pruned if the room went on with it. The
/// room then starts a new tape, and its host sets the old one aside.
static inline bool recovered_room_leaves_tape(const recovered_room *self)
{
    return !self->tape.is_recording &&
           (self->outcome.is_damaged || self->outcome.skipped_commands > 0);
}

/// Fails if no checkpoint can be restored or the rules cannot be loaded. `*out` is then empty.
bool room_recover(const tape_source *source, recovered_room *out, wire_error *error);

/// As `room_create`, but it cannot fail, and takes `world` and `inside`. Each seat is kept for a
/// full grace from now. It is paused and recorded as it was; the settings can only start a
/// recording, on a new tape. If it is persistent or recorded, it goes on with its tape at
/// `tape.next_place`, unless it leaves that.
room *room_resume(recovered_room *recovered, const room_settings *settings, uint64_t now_ns);

/// Releases whatever it still has.
void recovered_room_release(recovered_room *self);

/// For `room_fork`: as the room last stood.
#define TAPE_END UINT64_MAX

/// The world as it was on reaching `tick`: after the rules had seen that step, and before any other
/// command. Its rules are resumed with no players. Fails with INVALID if the tape lacks that tick,
/// and with STORAGE if damage is in the way; only TAPE_END settles for the last good state.
world *room_fork(const tape_source *source, uint64_t tick, tape_outcome *outcome,
                 wire_error *error);

#endif
