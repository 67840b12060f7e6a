// A room's rules: a Lua script that referees its world. docs/rules.md is the script's side.
//
// Rules belong to their world and are destroyed with it. Each function that takes `rules *` accepts
// null, for a world that has none, and then allows everything. One that fails with ROOM_FAILED
// means that the script has failed: the room must be closed, with that error.
#ifndef ORRERY_RULES_RULES_H
#define ORRERY_RULES_RULES_H

#include "world/world.h"

typedef struct rules rules;

#define RULES_DEFAULT_INSTRUCTIONS 2000000
#define RULES_DEFAULT_BYTES 33554432

/// As `world_create`; then loads the script that the scene names, if any, from the settings'
/// library, and runs its start hook.
world *rules_create_world(const Orrery__V1__Scene *scene, const world_settings *settings,
                          wire_error *error);

/// Gives a world that is under way a fresh load of `script`, in place of any rules that it has, and
/// runs no hook. `players` is the roster. Its state, alarms and random numbers are in the world, so
/// a restored one needs only this, with its `world_info.rules`. A null `script` does nothing.
bool rules_resume(world *simulated, const char *script, const world_settings *settings,
                  const char *const *players, size_t player_count, wire_error *error);

rules *rules_of(world *simulated);

/// Null for no rules.
const struct script_mark *rules_mark(const rules *self);

/// Where a script's words go. Neither function may call the rules.
typedef struct rules_host {
    /// For the user `to`, who may not be there, or else for every member. It has its `tick`.
    void (*send)(void *user, const Orrery__V1__GameMessage *message);
    /// One line of printable text, which starts with the script's name and line.
    void (*print)(void *user, const char *text);
    void *user;
} rules_host;

/// What was printed before there was a host is passed on now.
void rules_set_host(rules *self, const rules_host *host);

/// Call it after each `world_step`. It runs the hooks for the step's events, alarms and tick.
/// `world_idle_until` allows for the ticks that the rules need.
bool rules_after_step(rules *self, wire_error *error);

/// Call these once for each user who enters or leaves the roster.
bool rules_join(rules *self, const char *user, wire_error *error);
bool rules_leave(rules *self, const char *user, wire_error *error);

/// For a player's command that has passed every other check and is about to apply. Returns the
/// command to apply: that one, or another that lasts until the next call. Returns null with REFUSED
/// if the script said no.
const Orrery__V1__Command *rules_judge(rules *self, const char *user,
                                       const Orrery__V1__Command *command, wire_error *error);

/// For a player's message that has passed `game_check_message`. It too may be REFUSED.
bool rules_hear(rules *self, const char *user, const Orrery__V1__GameMessage *message,
                wire_error *error);

/// What the script has done since this was last asked, counted in ordinary commands.
uint64_t rules_take_work(rules *self);

#endif
