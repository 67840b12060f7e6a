// Makes, finds and lists rooms for clients.
#include "net/lobby.h"

#include <stdio.h>
#include <stdlib.h>

#include "rules/rules.h"
#include "wire/json.h"

/// Listing this many rooms counts as one more command.
#define ROOMS_LISTED_PER_COMMAND 64
/// What a refusal calls a scene file that a client has sent.
#define FILE_SOURCE "scene"

uint64_t lobby_cost(const hub *owner, const Orrery__V1__ClientMessage *request)
{
    const bool lists = request->request_case == ORRERY__V1__CLIENT_MESSAGE__REQUEST_LIST_ROOMS;
    return 1 + (lists ? owner->rooms.count / ROOMS_LISTED_PER_COMMAND : 0);
}

// Making

typedef struct creation {
    chore chore;
    hub *hub;
    room_order order;
    char name[MAX_ROOM_NAME_BYTES + 1];
    world_settings settings;
    world *world;
    world_warnings warnings;
    wire_error error;
} creation;

/// Its `rules` can only name a script that the operator has loaded, and never a file.
static world *build_from_file(creation *self)
{
    room_order *order = &self->order;
    order->arena.limit_bytes = self->settings.max_memory_bytes;
    const Orrery__V1__Scene *scene = (const Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, FILE_SOURCE,
        order->file.size ? order->file.data : (const uint8_t *)"", order->file.size, &order->arena,
        &self->error);
    world *built = scene ? rules_create_world(scene, &self->settings, &self->error) : NULL;
    if (scene && !built)
        wire_error_in_source(&self->error, FILE_SOURCE);
    return built;
}

static void build_world(chore *building)
{
    creation *self = (creation *)building;
    self->world = self->order.scene
                      ? rules_create_world(self->order.scene, &self->settings, &self->error)
                      : build_from_file(self);
    if (self->world)
        self->warnings = world_take_warnings(self->world);
    wire_arena_release(&self->order.arena);
}

static void open_room(chore *building)
{
    creation *self = (creation *)building;
    // The name or the last place may have gone to another room meanwhile.
    const bool opened = self->world && hub_open_room(self->hub, self->name, self->world,
                                                     self->order.paused, &self->error);
    const room_outcome outcome = {.name = self->name,
                                  .refusal = opened ? NULL : &self->error,
                                  .scene_is_at_fault = !self->world,
                                  .warnings = opened ? self->warnings : (world_warnings){0}};
    self->order.done(self->order.client, &outcome);
    world_warnings_release(&self->warnings);
    if (!opened)
        hub_discard_world(self->hub, self->world);
    free(self);
}

bool lobby_create_room(hub *owner, const room_order *order, wire_error *error)
{
    if (!hub_check_new_room(owner, order->name, error))
        return false;
    creation *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (creation){.chore = {.work = build_world, .done = open_room},
                          .hub = owner,
                          .order = *order,
                          .settings = owner->limits.world};
    snprintf(started->name, sizeof started->name, "%s", order->name);
    hub_start_chore(owner, &started->chore);
    return true;
}

// Finding and listing

hosted_room *lobby_find_room(const hub *owner, const identity *who, const char *name,
                             wire_error *error)
{
    if (!directory_check_name(name, error))
        return NULL;
    hosted_room *found = directory_find(&owner->rooms, name);
    // A token's holder learns nothing of the rooms that it does not allow.
    if (!access_check_room(who, name, found ? hosted_room_template(found) : NULL, error))
        return NULL;
    if (!found)
        wire_fail(error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s", wire_quote(name).text);
    return found;
}

static bool list_rooms(const hub *owner, const identity *who, wire_arena *arena,
                       Orrery__V1__RoomList *list)
{
    const directory *rooms = &owner->rooms;
    Orrery__V1__RoomInfo *infos = wire_arena_allocate(arena, rooms->count, sizeof *infos);
    list->rooms = wire_arena_allocate(arena, rooms->count, sizeof *list->rooms);
    if (!infos || !list->rooms)
        return false;
    const uint64_t now_ns = hub_now_ns(owner);
    for (size_t i = 0; i < rooms->count; i++) {
        hosted_room *each = rooms->entries[i].room;
        if (!access_allows_room(who, each->name, hosted_room_template(each)))
            continue;
        infos[i] = hosted_room_info(each, now_ns);
        list->rooms[list->n_rooms++] = &infos[i];
    }
    return true;
}

static bool list_templates(const hub *owner, const identity *who, wire_arena *arena,
                           Orrery__V1__RoomList *list)
{
    list->templates = wire_arena_allocate(arena, owner->template_count, sizeof *list->templates);
    if (!list->templates)
        return false;
    for (room_template *each = LIST_FIRST(&owner->templates); each; each = LIST_NEXT(each, link))
        if (access_allows_template(who, each->name))
            list->templates[list->n_templates++] = each->name;
    return true;
}

bool lobby_list_rooms(const hub *owner, const identity *who, wire_arena *arena,
                      Orrery__V1__RoomList *list)
{
    *list = (Orrery__V1__RoomList)ORRERY__V1__ROOM_LIST__INIT;
    return list_rooms(owner, who, arena, list) && list_templates(owner, who, arena, list);
}
