// The one place that decides who may do what to a room.
#ifndef ORRERY_ROOM_ACCESS_H
#define ORRERY_ROOM_ACCESS_H

#include "room/mail.h"

#define ROLE_SPECTATOR ORRERY__V1__ROLE__ROLE_SPECTATOR
#define ROLE_PLAYER ORRERY__V1__ROLE__ROLE_PLAYER
/// Of somebody who has not joined.
#define ROLE_STRANGER ORRERY__V1__ROLE__ROLE_UNSPECIFIED

/// Fails with FORBIDDEN for whatever has not been granted.
bool access_check(Orrery__V1__Role role, room_action action, wire_error *error);

#endif
