// A world's terms for its players, and which of its bodies are whose.
#ifndef ORRERY_WORLD_PLAYERS_H
#define ORRERY_WORLD_PLAYERS_H

#include "world/world.h"

/// The scene's `players`, checked, with the defaults filled in and scaled to its units.
typedef struct player_terms {
    /// Whether the scene has `players` at all.
    bool are_stated;
    /// 0 is no limit.
    uint32_t capacity;
    double grace_s;
    Orrery__V1__Leftovers leftovers;
    /// Below 0 if the scene does not say.
    double close_when_empty_s;
    /// 0 is no limit.
    double view_radius;
    /// For `player_commands_include`.
    uint64_t commands;
    double max_impulse, max_force, max_speed, max_spawn_radius, max_spawn_mass;
    uint32_t max_spawns, max_room_spawns;
    /// How many bodies the room started with.
    uint32_t scene_bodies;
    /// 0 leaves it to the server.
    uint32_t max_command_rate;
    /// The scene's own `spectator_delay`.
    double spectator_delay_s;
} player_terms;

/// `action` is the number of a field of `Command`.
static inline bool player_commands_include(uint64_t commands, uint32_t action)
{
    return action < 64 && (commands >> action & 1);
}

/// It stays the same for as long as the world lasts.
const player_terms *world_player_terms(const world *self);

/// The ids of a user's bodies, in rising order. The next command or step spoils the list, so to
/// change them all, ask again after each. Its time does not depend on how many bodies there are.
const uint32_t *world_owned_bodies(const world *self, const char *user, size_t *count);

/// Null if the body has no owner, or is not there. It lasts until the next command or step.
const char *world_body_owner(const world *self, uint32_t id);

#endif
