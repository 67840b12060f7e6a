// Keeps the scenes of the standing rooms, and claims their names.
#include "net/cluster/standing_rooms.h"

#include <string.h>

#include "net/cluster/arrival.h"
#include "net/hub/templates.h"

typedef struct standing_room {
    hub *hub;
    const char *source;
    /// Rooms of one source share it.
    Orrery__V1__Scene *scene;
    bool owns_scene, is_claiming, is_claimed;
    /// Whether a claim has failed, and so may have been made with its reply lost.
    bool has_failed;
    char name[];
} standing_room;

static standing_room *room_of(const directory_entry *entry)
{
    return (standing_room *)(entry->name - offsetof(standing_room, name));
}

const Orrery__V1__Scene *standing_rooms_find(const hub *self, const char *name)
{
    const directory_entry *found = directory_find_entry(&self->cluster.standing_rooms, name);
    return found ? room_of(found)->scene : NULL;
}

static Orrery__V1__Scene *find_scene(const hub *self, const char *source)
{
    const directory *rooms = &self->cluster.standing_rooms;
    for (size_t i = 0; i < rooms->count; i++)
        if (strcmp(room_of(&rooms->entries[i])->source, source) == 0)
            return room_of(&rooms->entries[i])->scene;
    return NULL;
}

static void destroy(standing_room *self)
{
    if (self->owns_scene && self->scene)
        orrery__v1__scene__free_unpacked(self->scene, NULL);
    free(self);
}

bool hub_add_standing_room(hub *self, const char *name, const char *source,
                           const Orrery__V1__Scene *scene, wire_error *error)
{
    if (!directory_check_name(name, error))
        return false;
    if (standing_rooms_find(self, name))
        return wire_fail(error, WIRE_CODE(NAME_TAKEN), "there is already a room named %s",
                         wire_quote(name).text);
    Orrery__V1__Scene *known = find_scene(self, source);
    if (!known && !templates_try_scene(self, "room", name, scene, NULL, error))
        return wire_error_in_source(error, source);
    const size_t name_size = strlen(name) + 1;
    standing_room *added = malloc(sizeof *added + name_size);
    if (!added)
        return fail_for_memory(error);
    *added = (standing_room){.hub = self,
                             .source = source,
                             .scene = known ? known : templates_copy_scene(scene),
                             .owns_scene = !known};
    memcpy(added->name, name, name_size);
    if (!added->scene ||
        !directory_add(&self->cluster.standing_rooms, (directory_entry){.name = added->name})) {
        destroy(added);
        return fail_for_memory(error);
    }
    self->cluster.unclaimed_count++;
    return true;
}

static void on_claimed(void *user, const registry_room *claim, bool is_new,
                       const wire_error *failure)
{
    standing_room *self = user;
    hub_cluster *node = &self->hub->cluster;
    node->pending_count--;
    self->is_claiming = false;
    self->has_failed |= failure != NULL;
    if (failure)
        return;
    self->is_claimed = true;
    node->unclaimed_count--;
    if (is_new || (self->has_failed && claim->node && claim->node->is_self && !claim->is_open))
        arrival_take_over(self->hub, claim);
    cluster_review_start(self->hub);
}

void standing_rooms_claim(hub *self)
{
    hub_cluster *node = &self->cluster;
    if (!node->has_joined || node->unclaimed_count == 0 || self->stopping)
        return;
    for (size_t i = 0; i < node->standing_rooms.count; i++) {
        standing_room *each = room_of(&node->standing_rooms.entries[i]);
        if (each->is_claimed || each->is_claiming)
            continue;
        const registry_claim wanted = {.name = each->name, .is_here = true};
        wire_error error;
        each->is_claiming =
            node->registry->claim(node->registry, &wanted, on_claimed, each, &error);
        node->pending_count += each->is_claiming;
    }
}

void standing_rooms_release(hub *self)
{
    directory *rooms = &self->cluster.standing_rooms;
    for (size_t i = 0; i < rooms->count; i++)
        destroy(room_of(&rooms->entries[i]));
    directory_release(rooms);
}
