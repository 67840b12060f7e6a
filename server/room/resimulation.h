// Simulates a tape again, piece by piece and with no script. Recovery, forks and `verify` share it.
#ifndef ORRERY_ROOM_RESIMULATION_H
#define ORRERY_ROOM_RESIMULATION_H

#include "room/recovery.h"
#include "rules/library.h"

typedef struct resimulation {
    const tape_source *source;
    /// It stops on reaching this, once the rules have seen that step.
    uint64_t stop_tick;
    orr_workspace *workspace, *own_workspace;

    /// Null until a checkpoint is loaded. That sets all that follows afresh.
    world *world;
    /// As the checkpoint has them.
    char *template_name;
    bool is_pooled, has_script_mark;
    script_mark script;
    uint32_t revision;
    /// Whether the checkpoint is of this engine's revision.
    bool is_comparable;

    /// The tape's. Under another revision, a world that will not come to rest may fall behind it.
    uint64_t tick;
    bool paused, has_stopped;
    uint64_t next_journal;
    /// Whether it was given a journal that comes later than that.
    bool has_met_gap;
    /// The steps that it has taken which the tape has, and those which the tape has not.
    uint64_t steps, extra_steps;
    uint64_t applied_commands, skipped_commands;
    /// Whether a comparable world has differed from the tape; and where and how it first did.
    bool has_diverged;
    uint64_t divergence_tick;
    wire_error divergence;
} resimulation;

/// `stop_tick` may be TAPE_END. Release it whether or not this succeeds.
bool resimulation_open(resimulation *self, const tape_source *source, uint64_t stop_tick,
                       wire_error *error);

void resimulation_release(resimulation *self);

// These two fail with STORAGE for damage, with UNSUPPORTED for a newer format, and with LIMIT or
// ROOM_FAILED if this server cannot run the world.

/// Replaces the world with the checkpoint's. If it fails, nothing has changed.
bool resimulation_load(resimulation *self, const piece *checkpoint, wire_error *error);

/// Applies the journal that comes next. If it fails, the world may be partway through it.
bool resimulation_play(resimulation *self, const piece *next, wire_error *error);

#endif
