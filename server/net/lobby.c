// Makes, finds and lists rooms for clients.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "net/connection.h"
#include "rules/rules.h"

typedef struct creation {
    chore chore;
    connection *sender;
    uint64_t sequence;
    char name[MAX_ROOM_NAME_BYTES + 1];
    bool paused;
    world_settings settings;
    const Orrery__V1__Scene *scene;
    wire_arena arena;
    world *world;
    world_warnings warnings;
    wire_error error;
} creation;

static void build_world(chore *building)
{
    creation *self = (creation *)building;
    self->world = rules_create_world(self->scene, &self->settings, &self->error);
    if (self->world)
        self->warnings = world_take_warnings(self->world);
    wire_arena_release(&self->arena);
}

static void open_room(chore *building)
{
    creation *self = (creation *)building;
    connection *sender = self->sender;
    // The name or the last place may have gone to another room meanwhile.
    const bool opened = self->world && hub_open_room(sender->hub, self->name, self->world,
                                                     self->paused, &self->error);
    sender->awaiting_answer = false;
    sender->in_flight_bytes -= sizeof *self;
    connection_touch(sender);
    Orrery__V1__Reply reply = output_reply_to(self->sequence);
    reply.warnings = self->warnings.lines;
    reply.n_warnings = opened ? self->warnings.count : 0;
    output_send_outcome(sender, reply, opened ? NULL : &self->error);
    world_warnings_release(&self->warnings);
    if (!opened)
        hub_discard_world(sender->hub, self->world);
    free(self);
}

bool lobby_create_room(connection *self, received *message, wire_error *error)
{
    const Orrery__V1__CreateRoom *request = message->message->create_room;
    const server_limits *limits = &self->hub->limits;
    if (message->size > limits->max_scene_bytes)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "the scene has %zu bytes, over the limit of %" PRIu64
                         " (--max-scene-bytes)",
                         message->size, limits->max_scene_bytes);
    if (!hub_check_new_room(self->hub, request->room, error))
        return false;
    if (!request->scene)
        return wire_fail(error, WIRE_CODE(INVALID), "a room needs a scene");
    creation *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);

    *started = (creation){.chore = {.work = build_world, .done = open_room},
                          .sender = self,
                          .sequence = message->message->sequence,
                          .paused = request->paused,
                          .settings = limits->world,
                          .scene = request->scene,
                          .arena = message->arena};
    snprintf(started->name, sizeof started->name, "%s", request->room);
    message->arena = (wire_arena){0};
    self->awaiting_answer = true;
    self->in_flight_bytes += sizeof *started;
    hub_start_chore(self->hub, &started->chore);
    return true;
}

hosted_room *lobby_find_room(const connection *self, const char *name, wire_error *error)
{
    if (!directory_check_name(name, error))
        return NULL;
    hosted_room *found = directory_find(&self->hub->rooms, name);
    // A token's holder learns nothing of the rooms that it does not allow.
    if (!access_check_room(&self->identity, name, found ? hosted_room_template(found) : NULL,
                           error))
        return NULL;
    if (!found)
        wire_fail(error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s", wire_quote(name).text);
    return found;
}

static bool list_rooms(const connection *self, wire_arena *arena, Orrery__V1__RoomList *list)
{
    const directory *rooms = &self->hub->rooms;
    Orrery__V1__RoomInfo *infos = wire_arena_allocate(arena, rooms->count, sizeof *infos);
    list->rooms = wire_arena_allocate(arena, rooms->count, sizeof *list->rooms);
    if (!infos || !list->rooms)
        return false;
    const uint64_t now_ns = hub_now_ns(self->hub);
    for (size_t i = 0; i < rooms->count; i++) {
        hosted_room *each = rooms->entries[i].room;
        if (!access_allows_room(&self->identity, each->name, hosted_room_template(each)))
            continue;
        infos[i] = hosted_room_info(each, now_ns);
        list->rooms[list->n_rooms++] = &infos[i];
    }
    return true;
}

static bool list_templates(const connection *self, wire_arena *arena, Orrery__V1__RoomList *list)
{
    const hub *owner = self->hub;
    list->templates = wire_arena_allocate(arena, owner->template_count, sizeof *list->templates);
    if (!list->templates)
        return false;
    for (room_template *each = LIST_FIRST(&owner->templates); each; each = LIST_NEXT(each, link))
        if (access_allows_template(&self->identity, each->name))
            list->templates[list->n_templates++] = each->name;
    return true;
}

bool lobby_list_rooms(connection *self, uint64_t sequence, wire_error *error)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__RoomList list = ORRERY__V1__ROOM_LIST__INIT;
    const bool listed = list_rooms(self, &arena, &list) && list_templates(self, &arena, &list);
    if (listed) {
        Orrery__V1__Reply reply = output_reply_to(sequence);
        reply.result_case = ORRERY__V1__REPLY__RESULT_ROOM_LIST;
        reply.room_list = &list;
        output_send_reply(self, &reply);
    }
    wire_arena_release(&arena);
    return listed || fail_for_memory(error);
}
