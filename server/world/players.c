// Reads a scene's `players`, and answers for bodies' owners.
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "token/token.h"
#include "wire/guess.h"
#include "wire/text.h"
#include "world/definitions.h"
#include "world/world_private.h"

#define COMMAND_BIT(name) (UINT64_C(1) << ORRERY__V1__COMMAND__ACTION_##name)

#define DEFAULT_COMMANDS                                                                           \
    (COMMAND_BIT(IMPULSE) | COMMAND_BIT(SET_FORCE) | COMMAND_BIT(STEER) | COMMAND_BIT(REMOVE))
/// The others act on a whole room, so that no limit on a player's bodies could bound them.
#define GRANTABLE_COMMANDS                                                                         \
    (DEFAULT_COMMANDS | COMMAND_BIT(SPAWN) | COMMAND_BIT(SET_STATE) | COMMAND_BIT(MOVE_TO) |       \
     COMMAND_BIT(SET_BODY) | COMMAND_BIT(SET_SHAPE) | COMMAND_BIT(ADD_JOINT) |                     \
     COMMAND_BIT(SET_JOINT))

#define DEFAULT_MAX_IMPULSE_N_S 10000
#define DEFAULT_MAX_FORCE_N 10000
#define DEFAULT_MAX_SPEED_M_S 100
#define DEFAULT_MAX_SPAWN_RADIUS_M 5
#define LONGEST_GRACE_S 3600
#define LONGEST_DELAY_S 600
/// A year, which in nanoseconds is far from overflowing.
#define LONGEST_EMPTY_S 31536000
/// Its square is still finite.
#define LARGEST_LIMIT 1e30

static bool check_range(const char *field, double value, double most, wire_error *error)
{
    if (value >= 0 && value <= most)
        return true;
    wire_fail(error, WIRE_CODE(INVALID), "must be from 0 to %s, got %s", wire_number(most).text,
              wire_number(value).text);
    return wire_error_in_field(error, "%s", field);
}

#define CHECK_RANGE(players, field, most, error) check_range(#field, (players)->field, most, error)
#define CHECK_NOT_ZERO(players, field, error)                                                      \
    (!(players)->has_##field || (players)->field > 0 ||                                            \
     world_refuse_field(#field, "must be above 0, or be left out", error))

static bool check_numbers(const Orrery__V1__Players *players, wire_error *error)
{
    if (players->leftovers == ORRERY__V1__LEFTOVERS__LEFTOVERS_UNSPECIFIED)
        return world_refuse_field("leftovers", "must be keep, remove or share", error);
    return CHECK_NOT_ZERO(players, capacity, error) &&
           CHECK_NOT_ZERO(players, max_command_rate, error) &&
           CHECK_NOT_ZERO(players, view_radius, error) &&
           CHECK_RANGE(players, grace, LONGEST_GRACE_S, error) &&
           CHECK_RANGE(players, close_when_empty, LONGEST_EMPTY_S, error) &&
           CHECK_RANGE(players, view_radius, LARGEST_LIMIT, error) &&
           CHECK_RANGE(players, max_impulse, LARGEST_LIMIT, error) &&
           CHECK_RANGE(players, max_force, LARGEST_LIMIT, error) &&
           CHECK_RANGE(players, max_speed, LARGEST_LIMIT, error) &&
           CHECK_RANGE(players, max_spawn_radius, LARGEST_LIMIT, error) &&
           CHECK_RANGE(players, max_spawn_mass, LARGEST_LIMIT, error);
}

/// As a field's name, a command's may be in lowerCamelCase.
static bool spells(const char *given, const char *name)
{
    for (; *name; name++, given++) {
        if (*name == '_' && *given == name[1] - 'a' + 'A')
            name++;
        else if (*given != *name)
            return false;
    }
    return *given == '\0';
}

static bool read_command(const char *name, uint64_t *commands, wire_error *error)
{
    const ProtobufCMessageDescriptor *schema = &orrery__v1__command__descriptor;
    wire_guess guess = {.typed = name};
    for (size_t i = 0; i < schema->n_fields; i++) {
        const ProtobufCFieldDescriptor *field = &schema->fields[i];
        const bool is_named = spells(name, field->name);
        if (!player_commands_include(GRANTABLE_COMMANDS, field->id)) {
            if (is_named)
                return wire_fail(error, WIRE_CODE(INVALID),
                                 "%s is only for admins and rules: it can affect the whole room",
                                 wire_quote(name).text);
        } else if (is_named) {
            *commands |= UINT64_C(1) << field->id;
            return true;
        } else {
            wire_guess_consider(&guess, field->name);
        }
    }
    return wire_guess_refuse(&guess, WIRE_CODE(INVALID), "command", error);
}

static bool read_commands(const Orrery__V1__Players *players, uint64_t *commands, wire_error *error)
{
    // Players see from their bodies, so one who could spawn could look anywhere.
    if (players->n_commands == 0)
        *commands = DEFAULT_COMMANDS | (players->has_view_radius ? 0 : COMMAND_BIT(SPAWN));
    if (players->n_commands == 1 && strcmp(players->commands[0], "none") == 0)
        return true;
    for (size_t i = 0; i < players->n_commands; i++)
        if (!read_command(players->commands[i], commands, error))
            return wire_error_in_field(error, "commands[%zu]", i);
    return true;
}

#define OR_DEFAULT(players, field, fallback)                                                       \
    ((players)->has_##field ? (players)->field : (fallback))

bool world_load_players(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    const Orrery__V1__Players unstated = ORRERY__V1__PLAYERS__INIT;
    const Orrery__V1__Players *players = scene->players ? scene->players : &unstated;
    const double metre = scene->units_per_metre;
    self->terms = (player_terms){
        .are_stated = scene->players != NULL,
        .capacity = players->capacity,
        .grace_s = players->grace,
        .leftovers = players->leftovers,
        .close_when_empty_s = OR_DEFAULT(players, close_when_empty, -1),
        .view_radius = players->view_radius,
        .max_impulse = OR_DEFAULT(players, max_impulse, DEFAULT_MAX_IMPULSE_N_S * metre),
        .max_force = OR_DEFAULT(players, max_force, DEFAULT_MAX_FORCE_N * metre),
        .max_speed = OR_DEFAULT(players, max_speed, DEFAULT_MAX_SPEED_M_S * metre),
        .max_spawn_radius =
            OR_DEFAULT(players, max_spawn_radius, DEFAULT_MAX_SPAWN_RADIUS_M * metre),
        .max_spawn_mass = players->max_spawn_mass,
        .max_spawns = players->max_spawns,
        .max_room_spawns = players->max_room_spawns,
        .scene_bodies = self->bodies.count,
        .max_command_rate = players->max_command_rate,
        .spectator_delay_s = scene->spectator_delay,
    };
    if (!CHECK_RANGE(scene, spectator_delay, LONGEST_DELAY_S, error))
        return false;
    return (check_numbers(players, error) &&
            read_commands(players, &self->terms.commands, error)) ||
           wire_error_in_field(error, "players");
}

const player_terms *world_player_terms(const world *self)
{
    return &self->terms;
}

const uint32_t *world_owned_bodies(const world *self, const char *user, size_t *count)
{
    const world_owner *owner = owners_find(&self->owners, user);
    *count = owner ? owner->count : 0;
    return owner ? owner->ids : NULL;
}

const char *world_body_owner(const world *self, uint32_t id)
{
    const registry_entry *body = registry_find_id(&self->bodies, id);
    return body && body->owner ? body->owner->user : NULL;
}

bool world_prepare_owner(world *self, const char *user, world_owner **owner, wire_error *error)
{
    *owner = NULL;
    if (!user || !*user)
        return true;
    if (!token_check_user(user, error))
        return wire_error_in_field(error, "owner");
    *owner = owners_prepare(&self->owners, user, &self->memory, error);
    return *owner;
}

void world_discard_owner(world *self, world_owner *owner)
{
    owners_prune(&self->owners, owner, &self->memory);
}

void world_set_owner(world *self, registry_entry *body, world_owner *owner)
{
    world_owner *former = body->owner;
    if (former)
        owner_remove_body(former, body->id);
    if (owner)
        owner_add_body(owner, body->id);
    body->owner = owner;
    world_discard_owner(self, former);
}

uint64_t world_hash_owners(const world *self, uint64_t hash)
{
    for (const world_link *at = self->bodies.all.next; at != &self->bodies.all; at = at->next) {
        const registry_entry *body = WORLD_ITEM(at, const registry_entry, in_all);
        if (!body->handle || !(body->owner || body->shared))
            continue;
        const char *user = body->owner ? body->owner->user : "";
        hash = XXH64(user, strlen(user), hash + 2 * (uint64_t)body->id + body->shared);
    }
    return hash;
}
