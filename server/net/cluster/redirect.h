// Joins for rooms that this node does not have.
#ifndef ORRERY_NET_REDIRECT_H
#define ORRERY_NET_REDIRECT_H

#include "room/mail.h"

/// Unless it fails, with the join's own error, the join is later placed, redirected or refused.
bool redirect_look_up(room_request *join);

#endif
