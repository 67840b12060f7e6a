// Making, finding and listing rooms, for the protocol and the JSON API alike.
#ifndef ORRERY_NET_LOBBY_H
#define ORRERY_NET_LOBBY_H

#include "net/hosted_room.h"

/// What a request about rooms counts for towards a client's rate, in commands.
uint64_t lobby_cost(const hub *owner, const Orrery__V1__ClientMessage *request);

/// Returns null unless there is such a room, and the client may have to do with it.
hosted_room *lobby_find_room(const hub *owner, const identity *who, const char *name,
                             wire_error *error);

/// Whether there is a stored room of that name that cannot run, and the client may close it.
bool lobby_finds_stranded(const hub *owner, const identity *who, const char *name);

/// The list points into the rooms, so use it at once. Returns false if memory is out.
bool lobby_list_rooms(const hub *owner, const identity *who, wire_arena *arena,
                      Orrery__V1__RoomList *list);

typedef struct room_outcome {
    const char *name;
    /// Null if the room has opened and, if it is persistent, is safe.
    const wire_error *refusal;
    bool scene_is_at_fault;
    world_warnings warnings;
} room_outcome;

typedef struct room_order {
    const char *name;
    bool paused;
    /// These three live in `arena`. If all are null, the scene is read from `file`.
    const Orrery__V1__Scene *scene;
    const Orrery__V1__Fork *fork;
    const Orrery__V1__Replay *replay;
    wire_arena arena;
    /// These two must last until `done`. A fork or a replay needs to know who asks.
    wire_bytes file;
    const identity *who;
    void (*done)(void *client, const room_outcome *outcome);
    void *client;
} room_order;

/// Builds the room as a chore. If this succeeds, it has taken the arena, and `done` will be called.
bool lobby_create_room(hub *owner, const room_order *order, wire_error *error);

#endif
