// Holds a player's command to the room's terms.
#include "room/access_player.h"

#include <string.h>

bool access_check_player(const char *user, world *simulated, const Orrery__V1__Command *command,
                         wire_error *error)
{
    (void)user;
    return player_commands_include(world_player_terms(simulated)->commands, command->action_case) ||
           forbid(error, "this room does not allow its players that command (players.commands)");
}

bool access_claim_spawn(const char *user, Orrery__V1__Command *command, wire_arena *arena,
                        wire_error *error)
{
    if (command->action_case != ORRERY__V1__COMMAND__ACTION_SPAWN || command->spawn->owner)
        return true;
    char *owner = wire_arena_allocate(arena, strlen(user) + 1, 1);
    if (!owner)
        return wire_fail(error, WIRE_CODE(LIMIT), "the server is out of memory");
    command->spawn->owner = memcpy(owner, user, strlen(user) + 1);
    return true;
}
