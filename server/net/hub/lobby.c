// Makes, finds and lists rooms for clients.
#include "net/hub/lobby.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/cluster/placing.h"
#include "net/storage/recordings.h"
#include "net/storage/replay.h"
#include "net/storage/stranded.h"
#include "rules/rules.h"
#include "wire/decode.h"
#include "wire/json.h"

/// Listing this many rooms counts as one more command.
#define ROOMS_LISTED_PER_COMMAND 64
/// A request that has a chore read the store counts as this many.
#define COMMANDS_PER_READING 16
/// What a refusal calls a scene file that a client has sent.
#define FILE_SOURCE "scene"

static uint64_t listing_cost(const hub *owner)
{
    const size_t count = owner->cluster.registry ? owner->cluster.listed_count : owner->rooms.count;
    const uint64_t cost = 1 + count / ROOMS_LISTED_PER_COMMAND;
    return cost < owner->limits.max_command_burst ? cost : owner->limits.max_command_burst;
}

uint64_t lobby_cost(const hub *owner, const Orrery__V1__ClientMessage *request)
{
    switch (request->request_case) {
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_LIST_ROOMS:
        return listing_cost(owner);
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_LIST_RECORDINGS:
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_DELETE_RECORDING:
        return owner->limits.max_command_burst < COMMANDS_PER_READING ? 1 : COMMANDS_PER_READING;
    default:
        return 1;
    }
}

// Making

typedef struct creation {
    chore chore;
    hub *hub;
    room_order order;
    char name[MAX_ROOM_NAME_BYTES + 1];
    world_settings settings;
    room_plan plan;
    world_warnings warnings;
    bool is_refused;
    wire_error error;
} creation;

/// Its `rules` can only name a script that the operator has loaded, and never a file.
static world *build_from_file(creation *self)
{
    room_order *order = &self->order;
    order->arena.limit_bytes = self->settings.max_memory_bytes;
    const uint64_t parsing_bytes = wire_json_parsing_bytes(order->file.data, order->file.size);
    if (parsing_bytes > order->arena.limit_bytes) {
        wire_fail(&self->error, WIRE_CODE(LIMIT),
                  FILE_SOURCE ": takes about %" PRIu64
                              " bytes to parse, over the limit of %zu (--max-room-bytes)",
                  parsing_bytes, order->arena.limit_bytes);
        return NULL;
    }
    const Orrery__V1__Scene *scene = (const Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, FILE_SOURCE,
        order->file.size ? order->file.data : (const uint8_t *)"", order->file.size, &order->arena,
        &self->error);
    world *built = scene ? rules_create_world(scene, &self->settings, &self->error) : NULL;
    if (scene && !built)
        wire_error_in_source(&self->error, FILE_SOURCE);
    return built;
}

static world *build_from_message(creation *self)
{
    room_order *order = &self->order;
    ProtobufCMessage *scene = (ProtobufCMessage *)order->scene;
    if (order->is_packed && wire_decode(&orrery__v1__scene__descriptor, order->file, WIRE_STRICT,
                                        &order->arena, &scene, &self->error) != WIRE_DECODED)
        return NULL;
    return rules_create_world((const Orrery__V1__Scene *)scene, &self->settings, &self->error);
}

static void build_world(chore *building)
{
    creation *self = (creation *)building;
    world *built = self->order.scene || self->order.is_packed ? build_from_message(self)
                                                              : build_from_file(self);
    if (built && room_check_scene(built, self->hub->storage.store != NULL, &self->error)) {
        self->plan = room_plan_for_scene(built);
        self->warnings = world_take_warnings(built);
    } else {
        world_destroy(built);
    }
    wire_arena_release(&self->order.arena);
}

/// With no memory for them, there are none.
static world_warnings describe_flaws(const tape_outcome *outcome)
{
    char text[sizeof outcome->damage.message + 128];
    if (outcome->is_damaged)
        snprintf(text, sizeof text, "fork: it starts from the last good state: %s",
                 outcome->damage.message);
    else if (!outcome->is_exact)
        snprintf(text, sizeof text,
                 "fork: another simulation revision made the recording, so the room may differ "
                 "from it; commands that no longer applied: %" PRIu64,
                 outcome->skipped_commands);
    else
        return (world_warnings){0};
    const size_t size = strlen(text) + 1;
    char **lines = malloc(sizeof *lines + size);
    if (!lines)
        return (world_warnings){0};
    lines[0] = memcpy(lines + 1, text, size);
    return (world_warnings){lines, 1};
}

static void build_fork(chore *building)
{
    creation *self = (creation *)building;
    const Orrery__V1__Fork *wanted = self->order.fork;
    store_reader *reader = store_open_reader(self->hub->storage.store, &self->error);
    tape_info tape;
    if (reader &&
        recordings_find(reader, self->order.who, wanted->recording, &tape, &self->error)) {
        const tape_source source = {.reader = reader, .tape = tape.id, .settings = &self->settings};
        tape_outcome outcome;
        world *forked =
            room_fork(&source, wanted->has_tick ? wanted->tick : TAPE_END, &outcome, &self->error);
        self->plan = (room_plan){.world = forked, .is_persistent = wanted->persistent};
        if (forked)
            self->warnings = describe_flaws(&outcome);
    }
    store_reader_close(reader);
    wire_arena_release(&self->order.arena);
}

static void build_replay(chore *building)
{
    creation *self = (creation *)building;
    replay_prepare(self->hub, self->order.who, self->order.replay, &self->plan, &self->warnings,
                   &self->error);
    wire_arena_release(&self->order.arena);
}

static void report_creation(void *user)
{
    creation *self = user;
    const wire_error *refusal = self->is_refused ? &self->error : NULL;
    self->hub->cluster.creation_count--;
    const room_outcome outcome = {.name = self->name,
                                  .refusal = refusal,
                                  .scene_is_at_fault = !self->plan.world,
                                  .warnings = refusal ? (world_warnings){0} : self->warnings};
    self->order.done(self->order.client, &outcome);
    world_warnings_release(&self->warnings);
    free(self);
}

static void finish_creation(void *user, const wire_error *refusal)
{
    creation *self = user;
    self->is_refused = refusal != NULL;
    if (refusal && refusal != &self->error)
        self->error = *refusal;
    cluster_catch_up(self->hub, report_creation, self);
}

static void open_room(chore *building)
{
    creation *self = (creation *)building;
    room_plan *plan = &self->plan;
    plan->paused = self->order.paused;
    plan->epoch = self->order.epoch;
    // The name or the last place may have gone to another room meanwhile.
    hosted_room *opened =
        plan->world ? hub_open_planned(self->hub, self->name, plan, &self->error) : NULL;
    if (!opened) {
        hub_discard_world(self->hub, plan->world);
        replay_close(plan->replay);
        cluster_release(self->hub, self->name, plan->epoch);
    }
    if (opened && plan->is_persistent)
        room_tape_await_start(opened->tape, finish_creation, self);
    else
        finish_creation(self, opened ? NULL : &self->error);
}

bool lobby_check_order(const hub *owner, const char *name, wire_error *error)
{
    // This node's own limit says nothing of the cluster's.
    return owner->cluster.registry
               ? hub_check_serving(owner, error) && directory_check_name(name, error)
               : hub_check_new_room(owner, name, error);
}

bool lobby_create_room(hub *owner, const room_order *order, wire_error *error)
{
    if (owner->cluster.registry && !order->epoch)
        return lobby_check_order(owner, order->name, error) &&
               placing_create_room(owner, order, error);
    const bool reads = order->fork || order->replay;
    if (!hub_check_new_room(owner, order->name, error) ||
        (reads && !storage_check_present(owner, error)))
        return false;
    creation *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (creation){.chore = {.work = build_world, .done = open_room},
                          .hub = owner,
                          .order = *order,
                          .settings = owner->limits.world};
    snprintf(started->name, sizeof started->name, "%s", order->name);
    owner->cluster.creation_count++;
    if (reads) {
        started->chore.work = order->fork ? build_fork : build_replay;
        storage_start_reading(owner, &started->chore);
    } else {
        hub_start_chore(owner, &started->chore);
    }
    return true;
}

// Closing

typedef struct closing {
    /// First, since to free this is to free the whole.
    room_request posted;
    Orrery__V1__ClientMessage message;
    Orrery__V1__CloseRoom close;
    commit_done *done;
} closing;

static void on_closed(room_request *answered)
{
    ((closing *)answered)->done(answered->client, answered->refused ? &answered->error : NULL);
    room_request_free(answered);
}

bool lobby_close_room(hosted_room *closed, commit_done *done, void *client, wire_error *error)
{
    closing *sent = malloc(sizeof *sent);
    if (!sent)
        return fail_for_memory(error);
    *sent = (closing){.posted = {.mail.kind = MAIL_REQUEST,
                                 .action = ROOM_CLOSE,
                                 .client = client,
                                 .dues.take_back = on_closed,
                                 .actor = {.user = "", .highest_role = ROLE_ADMIN},
                                 .message = &sent->message,
                                 .arrival_ns = hub_now_ns(closed->hub),
                                 .reply = ORRERY__V1__REPLY__INIT},
                      .message = ORRERY__V1__CLIENT_MESSAGE__INIT,
                      .close = ORRERY__V1__CLOSE_ROOM__INIT,
                      .done = done};
    sent->message.request_case = ORRERY__V1__CLIENT_MESSAGE__REQUEST_CLOSE_ROOM;
    sent->message.close_room = &sent->close;
    hosted_room_post(closed, &sent->posted);
    return true;
}

// Finding and listing

bool lobby_looks_elsewhere(const hub *owner, const char *name)
{
    return owner->cluster.registry &&
           !(name && (directory_find(&owner->rooms, name) || stranded_has(owner, name)));
}

hosted_room *lobby_find_room(const hub *owner, const identity *who, const char *name,
                             wire_error *error)
{
    if (!directory_check_name(name, error))
        return NULL;
    hosted_room *found = directory_find(&owner->rooms, name);
    // A token's holder learns nothing of the rooms that it does not allow.
    if (!access_check_room(who, name, found ? hosted_room_template(found) : NULL, error))
        return NULL;
    if (!found && stranded_has(owner, name))
        stranded_refuse(owner, name, WIRE_CODE(ROOM_FAILED), error);
    else if (!found)
        wire_fail(error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s", wire_quote(name).text);
    return found;
}

bool lobby_finds_stranded(const hub *owner, const identity *who, const char *name)
{
    return name && stranded_has(owner, name) && access_allows_room(who, name, NULL);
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

bool lobby_list_templates(const hub *owner, const identity *who, wire_arena *arena,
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
    return list_rooms(owner, who, arena, list) && lobby_list_templates(owner, who, arena, list);
}
