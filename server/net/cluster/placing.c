// Claims a new room's name, and carries the order for it to the node that is to make it.
#include "net/cluster/placing.h"

#include <stdio.h>

#include "wire/decode.h"

#define SOURCE(name) ORRERY__STORAGE__V1__CREATION__SOURCE_##name

/// As long as a claim lasts.
#define BUILD_TIMEOUT_MS 60000

// The node that is asked

typedef struct placement {
    chore chore;
    hub *hub;
    room_order order;
    char name[MAX_ROOM_NAME_BYTES + 1];
    node_id maker;
    piece_part packed;
} placement;

static void finish(placement *self, room_outcome outcome)
{
    outcome.name = self->name;
    self->order.done(self->order.client, &outcome);
    wire_arena_release(&self->order.arena);
    free(self);
}

/// If the other node has made the room after all, it keeps its name.
static void fail(placement *self, const wire_error *refusal)
{
    cluster_release(self->hub, self->name, self->order.epoch);
    finish(self, (room_outcome){.refusal = refusal});
}

static void on_answer(void *user, const room_outcome *outcome, bool was_answered)
{
    placement *self = user;
    wire_error error;
    if (!was_answered) {
        wire_fail(&error, WIRE_CODE(UNAVAILABLE), "the room may or may not have been made: %s",
                  outcome->refusal->message);
        fail(self, &error);
    } else if (outcome->refusal && outcome->refusal->code == WIRE_CODE(UNAVAILABLE)) {
        fail(self, outcome->refusal);
    } else {
        finish(self, *outcome);
    }
}

/// A scene may be large.
static void pack_source(chore *packing)
{
    placement *self = (placement *)packing;
    const room_order *order = &self->order;
    if (order->scene)
        self->packed = errand_pack(&order->scene->base);
    else if (order->fork || order->replay)
        self->packed = errand_pack(order->fork ? &order->fork->base : &order->replay->base);
}

static STORED(Creation) describe(const placement *self)
{
    const room_order *order = &self->order;
    STORED(Creation) creation = ORRERY__STORAGE__V1__CREATION__INIT;
    creation.has_paused = creation.paused = order->paused;
    creation.scene = (ProtobufCBinaryData){self->packed.size, self->packed.data};
    if (order->scene) {
        creation.source_case = SOURCE(SCENE);
    } else if (order->fork || order->replay) {
        const token_claims *claims = &order->who->claims;
        creation.source_case = order->fork ? SOURCE(FORK) : SOURCE(REPLAY);
        creation.has_limited = creation.limited =
            claims->rooms.is_listed || claims->templates.is_listed;
        creation.rooms = (char **)claims->rooms.names;
        creation.n_rooms = claims->rooms.count;
    } else {
        creation.source_case = SOURCE(FILE);
        creation.file = (ProtobufCBinaryData){order->file.size, (uint8_t *)order->file.data};
    }
    return creation;
}

static void send_order(chore *packing)
{
    placement *self = (placement *)packing;
    STORED(Creation) creation = describe(self);
    STORED(Errand) errand = ORRERY__STORAGE__V1__ERRAND__INIT;
    errand.room = self->name;
    errand.has_epoch = true;
    errand.epoch = self->order.epoch;
    errand.task_case = ERRAND_TASK(CREATE);
    errand.create = &creation;
    wire_error error;
    const bool is_sent =
        (self->packed.data || creation.source_case == SOURCE(FILE) || fail_for_memory(&error)) &&
        errand_send(self->hub, self->maker, &errand, BUILD_TIMEOUT_MS, on_answer, self, &error);
    free(self->packed.data);
    if (!is_sent)
        fail(self, &error);
}

static void on_claimed(void *user, const registry_room *claim, bool is_new,
                       const wire_error *failure)
{
    placement *self = user;
    wire_error error;
    if (!is_new) {
        wire_fail(&error, WIRE_CODE(NAME_TAKEN), "there is already a room named %s",
                  wire_quote(self->name).text);
        fail(self, failure ? failure : &error);
        return;
    }
    self->order.epoch = claim->epoch;
    if (!claim->node) {
        cluster_fail_for_transit(self->name, &error);
        fail(self, &error);
    } else if (!claim->node->is_self) {
        self->maker = claim->node->id;
        hub_start_chore(self->hub, &self->chore);
    } else if (lobby_create_room(self->hub, &self->order, &error)) {
        free(self);
    } else {
        fail(self, &error);
    }
}

bool placing_create_room(hub *owner, const room_order *order, wire_error *error)
{
    placement *started = malloc(sizeof *started);
    if (!started)
        return fail_for_memory(error);
    *started = (placement){
        .chore = {.work = pack_source, .done = send_order}, .hub = owner, .order = *order};
    snprintf(started->name, sizeof started->name, "%s", order->name);
    started->order.name = started->name;
    registry *shared = owner->cluster.registry;
    if (shared->claim(shared, &(registry_claim){.name = started->name}, on_claimed, started, error))
        return true;
    free(started);
    return false;
}

// The node that makes it

static const void *unpack(const ProtobufCMessageDescriptor *descriptor, ProtobufCBinaryData bytes,
                          wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *message = NULL;
    const wire_verdict verdict = wire_decode(descriptor, (wire_bytes){bytes.data, bytes.len},
                                             WIRE_STRICT, arena, &message, error);
    return verdict == WIRE_DECODED ? message : NULL;
}

static bool read_order(const STORED(Creation) * creation, wire_arena *arena, room_order *order,
                       wire_error *error)
{
    if (creation->source_case == SOURCE(SCENE) || creation->source_case == SOURCE(FILE)) {
        order->file = (wire_bytes){creation->file.data, creation->file.len};
        order->is_packed = creation->source_case == SOURCE(SCENE);
        return true;
    }
    identity *who = wire_arena_allocate(arena, 1, sizeof *who);
    if (!who)
        return fail_for_memory(error);
    *who = (identity){
        .role = ROLE_ADMIN,
        .claims.rooms = {creation->limited, creation->n_rooms, (const char **)creation->rooms}};
    order->who = who;
    if (creation->source_case == SOURCE(FORK))
        order->fork = unpack(&orrery__v1__fork__descriptor, creation->fork, arena, error);
    else if (creation->source_case == SOURCE(REPLAY))
        order->replay = unpack(&orrery__v1__replay__descriptor, creation->replay, arena, error);
    else
        wire_fail(error, WIRE_CODE(UNSUPPORTED), "the room's node is of an earlier release");
    return order->fork || order->replay;
}

bool placing_take_errand(hub *owner, const STORED(Errand) * errand, wire_arena *arena,
                         errand_debt *debt, wire_error *error)
{
    room_order order = {.name = errand->room,
                        .paused = errand->create->paused,
                        .epoch = errand->epoch,
                        .done = errand_answer_creation,
                        .client = debt};
    const bool is_read = read_order(errand->create, arena, &order, error);
    order.arena = *arena;
    if (is_read && lobby_create_room(owner, &order, error)) {
        *arena = (wire_arena){0};
        return true;
    }
    cluster_release(owner, errand->room, errand->epoch);
    return false;
}
