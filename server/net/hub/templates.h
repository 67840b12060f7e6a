// The operator's scenes from which joins make rooms, and the rooms that are being made from them.
#ifndef ORRERY_NET_TEMPLATES_H
#define ORRERY_NET_TEMPLATES_H

#include "net/hub/hub_state.h"

/// What a join that has a room made counts for towards its client's rate.
#define COMMANDS_PER_BUILD 100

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
    /// In a cluster: of its claim.
    uint64_t epoch;
    mail_queue joins;
    uint32_t player_count;
    /// The chore's, until it is done.
    world *world;
    wire_error error;
} room_build;

/// Returns null, with NO_SUCH_TEMPLATE, if there is none.
room_template *templates_find(const hub *self, const char *name, wire_error *error);

/// Whether this one's join may make a room.
bool templates_check_maker(const hub *self, const access_actor *maker, wire_error *error);

/// What a stored room was made from, as far as this server has it.
room_origin templates_find_origin(const hub *self, const char *template_name, bool is_pooled);

/// Builds the scene once, to check it, and logs its warnings as those of the `kind` of that name.
/// `capacity` may be null.
bool templates_try_scene(const hub *self, const char *kind, const char *name,
                         const Orrery__V1__Scene *scene, uint32_t *capacity, wire_error *error);

/// Returns null if memory is out. Free it with `orrery__v1__scene__free_unpacked`.
Orrery__V1__Scene *templates_copy_scene(const Orrery__V1__Scene *scene);

/// With no `name`, the room is for the pool. Returns null if a limit forbids it.
room_build *templates_start_build(hub *self, room_template *source, const char *name,
                                  const access_actor *maker, wire_error *error);

void templates_release(hub *self);

#endif
