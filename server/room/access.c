// The table of what each role is granted.
#include "room/access.h"

static const struct grant {
    Orrery__V1__Role role;
    room_action action;
} grants[] = {
    {ROLE_PLAYER, ROOM_COMMAND},
    {ROLE_PLAYER, ROOM_PAUSE},
    {ROLE_PLAYER, ROOM_RESUME},
    {ROLE_PLAYER, ROOM_STEP},
    {ROLE_PLAYER, ROOM_RESYNC},
    {ROLE_PLAYER, ROOM_LEAVE},
    {ROLE_PLAYER, ROOM_LIST_MATERIALS},
    {ROLE_PLAYER, ROOM_QUERY},
    {ROLE_SPECTATOR, ROOM_LIST_MATERIALS},
    {ROLE_SPECTATOR, ROOM_QUERY},
    {ROLE_SPECTATOR, ROOM_RESYNC},
    {ROLE_SPECTATOR, ROOM_LEAVE},
    // With no authentication, whoever can connect may enter a room or, from outside, close it.
    {ROLE_STRANGER, ROOM_JOIN},
    {ROLE_STRANGER, ROOM_CLOSE},
};

bool access_check(Orrery__V1__Role role, room_action action, wire_error *error)
{
    for (size_t i = 0; i < sizeof grants / sizeof *grants; i++)
        if (grants[i].role == role && grants[i].action == action)
            return true;
    return wire_fail(error, WIRE_CODE(FORBIDDEN), "%s",
                     role == ROLE_SPECTATOR ? "a spectator can only watch; join as a player"
                                            : "this client's role does not allow that");
}
