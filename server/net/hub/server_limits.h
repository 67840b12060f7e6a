// The limits of one server. Each is a flag, which its refusal names.
#ifndef ORRERY_NET_SERVER_LIMITS_H
#define ORRERY_NET_SERVER_LIMITS_H

#include "room/identity.h"
#include "world/world.h"

typedef struct server_limits {
    uint64_t max_handshake_bytes, max_message_bytes, max_scene_bytes;
    uint64_t handshake_timeout_ms, silence_timeout_ms;
    /// Requests a second from one client, and how many it may send at once.
    uint64_t max_command_rate, max_command_burst;
    /// Waiting to be sent to one client: half for snapshots and half for all else.
    uint64_t max_queue_bytes;
    uint64_t max_rooms, max_connections, max_user_connections;
    world_settings world;
    /// Who may come in.
    authority authority;
} server_limits;

#endif
