// Making, finding and listing rooms, for the protocol and the JSON API alike.
#ifndef ORRERY_NET_LOBBY_H
#define ORRERY_NET_LOBBY_H

#include "net/hub/hosted_room.h"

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

bool lobby_list_templates(const hub *owner, const identity *who, wire_arena *arena,
                          Orrery__V1__RoomList *list);

/// Whether the room, if there is one, is for another node of the cluster to answer for.
bool lobby_looks_elsewhere(const hub *owner, const char *name);

/// For a client that is no connection, and whose right to it has been checked. If this succeeds,
/// `done` will be called.
bool lobby_close_room(hosted_room *closed, commit_done *done, void *client, wire_error *error);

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
    /// Whether `file` is a packed `Scene`, and not JSON.
    bool is_packed;
    /// In a cluster: that of the room's claim, once it has one for this node.
    uint64_t epoch;
    void (*done)(void *client, const room_outcome *outcome);
    void *client;
} room_order;

/// What can be refused before a scene is read.
bool lobby_check_order(const hub *owner, const char *name, wire_error *error);

/// Builds the room as a chore, on the node that suits best. If this succeeds, it has taken the
/// arena, and `done` will be called.
bool lobby_create_room(hub *owner, const room_order *order, wire_error *error);

#endif
