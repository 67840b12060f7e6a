// A game's public and private state, as JSON text by key, and the hold that its rules have on the
// world.
#ifndef ORRERY_WORLD_GAME_STATE_H
#define ORRERY_WORLD_GAME_STATE_H

#include "wire/arena.h"
#include "world/memory.h"

enum {
    GAME_MAX_KEY_BYTES = 256,
    GAME_MAX_VALUE_BYTES = 64 << 10,
    /// Of lists and objects inside each other.
    GAME_MAX_DEPTH = 32,
    // These two are for each of the two tables.
    GAME_MAX_KEYS = 4096,
    GAME_MAX_TABLE_BYTES = 1 << 20,
};

typedef struct game_entry {
    /// When it last changed.
    uint64_t revision;
    /// Null once it is removed: it then stays until every stream has heard so.
    const char *json;
    /// The JSON follows it.
    char key[];
} game_entry;

typedef struct game_table {
    /// In order of key.
    game_entry **entries;
    size_t count, capacity, removed_count;
    /// Of the keys and values that are present.
    size_t text_bytes;
    /// When any entry last changed.
    uint64_t revision;
} game_table;

/// All zeros is empty.
typedef struct world_game {
    /// Indexed by `hidden`.
    game_table tables[2];
    /// Released with the world. Null if it has none.
    struct rules *rules;
    void (*release_rules)(struct rules *rules);
    /// With rules: the world is not idle from this tick on.
    uint64_t wake_tick;
} world_game;

void world_game_release(world_game *self, world_memory *memory);

/// Carries out the command, as a change that leads to `revision`.
bool world_game_set(world_game *self, world_memory *memory, const Orrery__V1__SetGameState *set,
                    uint64_t revision, wire_error *error);

/// Returns null if the key is not there.
const char *world_game_get(const world_game *self, bool hidden, const char *key);

/// Fills in the snapshot's `game_state` with copies, in `arena`, of what has changed since
/// `revision`: everything, if that is 0. Returns false only if the arena ran out.
bool world_game_changes(const world_game *self, uint64_t revision, wire_arena *arena,
                        Orrery__V1__Snapshot *snapshot);

/// Answers `get_game_state` by setting the reply's result, all of which lives in `arena`.
bool world_game_answer(const world_game *self, bool hidden, wire_arena *arena,
                       Orrery__V1__Reply *reply, wire_error *error);

/// Folds the keys and values that are present into `hash`. How they came to be there does not show.
uint64_t world_game_hash(const world_game *self, uint64_t hash);

/// Frees the keys that were removed at `revision` or before.
void world_game_forget(world_game *self, world_memory *memory, uint64_t revision);

/// The first tick at which the rules or the timeline, whose next is `timeline_tick`, have work.
static inline uint64_t world_game_next_tick(const world_game *self, uint64_t timeline_tick)
{
    return self->rules && self->wake_tick < timeline_tick ? self->wake_tick : timeline_tick;
}

// game_json.c

/// Checks a message's `type` and `json`, and names the field at fault.
bool game_check_message(const Orrery__V1__GameMessage *message, wire_error *error);

/// Checks a command's `key` and `json` in the same way.
bool game_check_change(const Orrery__V1__SetGameState *set, wire_error *error);

#endif
