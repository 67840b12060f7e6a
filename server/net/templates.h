// The operator's scenes from which joins make rooms, and the rooms that are being made from them.
#ifndef ORRERY_NET_TEMPLATES_H
#define ORRERY_NET_TEMPLATES_H

#include "net/hub_state.h"

typedef struct room_template {
    LIST_ENTRY(room_template) link;
    /// It never changes, so chores may read it.
    Orrery__V1__Scene *scene;
    /// 0 is no limit.
    uint32_t capacity;
    /// The rooms that the server has named, which are for anyone. Oldest first.
    TAILQ_HEAD(, hosted_room) pool;
    uint64_t rooms_named;
    char name[];
} room_template;

/// All zeros is a room that no template made.
typedef struct room_origin {
    room_template *source;
    bool is_pooled;
    /// Whose join made it.
    char maker[MAX_USER_BYTES + 1];
} room_origin;

/// A room whose world is being built, and the joins that wait for it.
typedef struct room_build {
    chore chore;
    LIST_ENTRY(room_build) link;
    hub *hub;
    room_origin origin;
    char name[MAX_ROOM_NAME_BYTES + 1];
    mail_queue joins;
    uint32_t player_count;
    /// The chore's, until it is done.
    world *world;
    wire_error error;
} room_build;

/// Returns null, with NO_SUCH_TEMPLATE, if there is none.
room_template *templates_find(const hub *self, const char *name, wire_error *error);

/// With no `name`, the room is for the pool. Returns null if a limit forbids it.
room_build *templates_start_build(hub *self, room_template *source, const char *name,
                                  const access_actor *maker, wire_error *error);

void templates_release(hub *self);

#endif
