// What a room must have been at each moment, from a lone world that gets only its commands.
#ifndef ORRERY_TESTS_SIMULATION_HISTORY_H
#define ORRERY_TESTS_SIMULATION_HISTORY_H

#include "compact/grid.h"
#include "simulation/ledger.h"
#include "store/store.h"
#include "support/random.h"
#include "world/world.h"

/// The room at its start, after a step, or after a command.
typedef struct moment {
    uint64_t tick;
    /// Null unless it is after a command, which has added `id`, or 0.
    const Orrery__V1__Command *command;
    uint32_t id;
    /// In order of id.
    const world_body *bodies;
    size_t body_count;
    /// Sums of `joint_digest` and of `entry_digest`.
    uint64_t joints, game_state;
    /// The sum of `event_digest` over all that have happened.
    uint64_t events;
} moment;

/// The room between two turns. Only such a state may come back from the disk.
typedef struct milestone {
    size_t moment_count;
    uint64_t hash;
    bool paused;
} milestone;

/// It goes on through restarts. Another room of the same name has another history.
typedef struct history {
    struct history *next;
    char name[STORE_MAX_NAME_BYTES + 1];
    const Orrery__V1__Scene *scene;
    bool is_persistent;
    compact_grid grid;
    /// Null unless it is a replay of that room. It then has no reference, and only its start.
    const struct history *replayed;
    world_settings settings;
    world *reference;
    uint64_t seen_revision;
    moment *moments;
    milestone *milestones;
    size_t moment_count, milestone_count;

    /// The server's world for a fork, until that is opened.
    const world *unopened;
    /// The server's, while the room runs.
    const world *live;
    const void *room;
    tape_id *tapes;
    size_t tape_count;
    /// The earliest milestone that a restart may go back to, if `must_come_back`.
    size_t promised;
    bool must_come_back, must_stay_closed;
    /// How it has ended, if it has.
    bool was_closed, has_failed, was_stopped;
    uint64_t tick_at_calm;
} history;

/// The newest, or null.
history *history_first(void);

/// That of the room which has written it.
history *history_of_tape(tape_id tape);

history *history_begin(const Orrery__V1__Scene *scene, const world_settings *settings);

/// Checks that `forked` is as the source was at some moment of its tick, and goes on from there.
history *history_begin_fork(const history *source, const world *forked);

history *history_begin_replay(const history *source);

void history_release_all(void);

void history_step_to(history *self, uint64_t tick);

/// `command` must last as long as the run. `id` is what the server's world said that it added.
void history_apply(history *self, const Orrery__V1__Command *command, uint32_t id);

/// Checks that the server's world is as the reference is.
void history_add_milestone(history *self, bool paused);

/// Forgets all after that milestone, and runs the reference up to it from the scene.
void history_go_back(history *self, size_t index);

static inline const moment *history_now(const history *self)
{
    return &self->moments[self->moment_count - 1];
}

static inline bool history_is_paused(const history *self)
{
    return self->milestones[self->milestone_count - 1].paused;
}

static inline uint64_t joint_digest(uint32_t id)
{
    return (uint64_t)id * id + 1;
}

static inline uint64_t event_digest(uint64_t tick, uint64_t kind, uint64_t a, uint64_t b)
{
    uint64_t packed = tick << 40 | kind << 32 | a << 16 | b;
    return random_bits(&packed);
}

/// Of a key of the game's public state.
uint64_t entry_digest(const char *key, const char *json);

#endif
