// The part of the check that reads a player's command. Only the access files include it.
#ifndef ORRERY_ROOM_ACCESS_PLAYER_H
#define ORRERY_ROOM_ACCESS_PLAYER_H

#include "room/access_limits.h"

/// Whether the room's terms allow `user` this command, as the world now stands.
bool access_check_player(const char *user, world *simulated, const Orrery__V1__Command *command,
                         wire_error *error);

/// Makes a spawn that names no owner the user's. It fails only for memory.
bool access_claim_spawn(const char *user, Orrery__V1__Command *command, wire_arena *arena,
                        wire_error *error);

#endif
