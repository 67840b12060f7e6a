// Builds the messages about the connection and its rooms.
#include "requests.h"

#include <string.h>

#include "wire/json.h"

const char *orr_client_error(const orr_client *client)
{
    return client->request_error.message;
}

uint64_t orr_client_ping(orr_client *client)
{
    Orrery__V1__Ping ping = ORRERY__V1__PING__INIT;
    return REQUEST(client, PING, ping, &ping);
}

void client_keep_alive(orr_client *client)
{
    Orrery__V1__Ping ping = ORRERY__V1__PING__INIT;
    if (!client->keep_alive_pending)
        client->keep_alive_pending =
            client_request(client, &MESSAGE(PING, ping, &ping), ORR_CLIENT_REQUEST_PING, true) != 0;
}

uint64_t orr_client_list_rooms(orr_client *client)
{
    Orrery__V1__ListRooms list = ORRERY__V1__LIST_ROOMS__INIT;
    return REQUEST(client, LIST_ROOMS, list_rooms, &list);
}

bool complete_def(orr_client *client, void *whole, size_t whole_size, size_t oldest_size,
                  const void *given)
{
    size_t size = given ? *(const size_t *)given : 0;
    if (size < oldest_size || size > whole_size)
        return wire_fail(&client->request_error, WIRE_CODE(INVALID),
                         "a definition of %zu bytes is not from this release's orr_default_ "
                         "function, or an earlier one's",
                         size);
    memcpy(whole, given, size);
    return true;
}

void *read_json(orr_client *client, const ProtobufCMessageDescriptor *descriptor,
                const char *source, const char *text, size_t size, wire_arena *arena)
{
    if (!text) {
        wire_fail(&client->request_error, WIRE_CODE(INVALID), "%s: must not be null", source);
        return NULL;
    }
    arena->limit_bytes = client->def.memory_limit_bytes;
    return wire_json_read(descriptor, source, text, size ? size : strlen(text), arena,
                          &client->request_error);
}

uint64_t orr_client_create_room(orr_client *client, const orr_client_room_def *def)
{
    orr_client_room_def room = orr_default_client_room(NULL, NULL);
    if (!complete_def(client, &room, sizeof room, SIZE_THROUGH(orr_client_room_def, paused), def))
        return 0;
    wire_arena arena = {0};
    Orrery__V1__CreateRoom create = ORRERY__V1__CREATE_ROOM__INIT;
    create.room = (char *)room.name;
    create.has_paused = create.paused = room.paused;
    create.scene =
        read_json(client, &orrery__v1__scene__descriptor, room.source ? room.source : "scene",
                  room.scene, room.scene_bytes, &arena);
    uint64_t request = create.scene ? REQUEST(client, CREATE_ROOM, create_room, &create) : 0;
    wire_arena_release(&arena);
    return request;
}

uint64_t orr_client_close_room(orr_client *client, const char *room)
{
    Orrery__V1__CloseRoom closing = ORRERY__V1__CLOSE_ROOM__INIT;
    closing.room = (char *)room;
    return REQUEST(client, CLOSE_ROOM, close_room, &closing);
}

uint64_t orr_client_drain(orr_client *client, const char *node)
{
    Orrery__V1__Drain drain = ORRERY__V1__DRAIN__INIT;
    drain.node = (char *)node;
    return REQUEST(client, DRAIN, drain, &drain);
}

// `message` borrows from `def` and from `body`.
static bool make_interest(orr_client *client, const orr_client_interest_def *def,
                          Orrery__V1__Interest *message, Orrery__V1__Ref *body)
{
    orr_client_interest_def wanted = orr_default_client_interest();
    if (def && !complete_def(client, &wanted, sizeof wanted,
                             SIZE_THROUGH(orr_client_interest_def, bytes_per_second), def))
        return false;
    const double *point = wanted.point;
    orrery__v1__interest__init(message);
    SET_NUMBERS(*message, point, 3);
    *body = make_ref(wanted.body);
    message->body = wanted.body.id || wanted.body.name ? body : NULL;
    message->has_radius = wanted.radius != 0;
    message->radius = wanted.radius;
    message->has_bytes_per_second = wanted.bytes_per_second != 0;
    message->bytes_per_second = wanted.bytes_per_second;
    return true;
}

uint64_t orr_client_set_interest(orr_client *client, const orr_client_interest_def *def)
{
    Orrery__V1__Interest interest;
    Orrery__V1__Ref body;
    if (!make_interest(client, def, &interest, &body))
        return 0;
    return REQUEST(client, SET_INTEREST, set_interest, &interest);
}

uint64_t orr_client_join(orr_client *client, const orr_client_join_def *def)
{
    orr_client_join_def wanted = orr_default_client_join(NULL, ORR_CLIENT_ROLE_SPECTATOR);
    Orrery__V1__Interest interest;
    Orrery__V1__Ref body;
    if (!complete_def(client, &wanted, sizeof wanted,
                      SIZE_THROUGH(orr_client_join_def, template_name), def) ||
        !make_interest(client, wanted.interest, &interest, &body))
        return 0;
    Orrery__V1__Join join = ORRERY__V1__JOIN__INIT;
    join.room = (char *)wanted.room;
    join.has_role = join.has_snapshot_rate = true;
    join.role = (Orrery__V1__Role)wanted.role;
    join.snapshot_rate = wanted.snapshot_rate;
    join.has_velocities = join.velocities = wanted.velocities;
    join.has_events = join.events = wanted.events;
    join.has_encoding = true;
    join.encoding = (Orrery__V1__Encoding)wanted.encoding;
    join.interest = wanted.interest ? &interest : NULL;
    join.template_ = (char *)wanted.template_name;
    return REQUEST(client, JOIN, join, &join);
}

uint64_t orr_client_leave(orr_client *client)
{
    Orrery__V1__Leave leave = ORRERY__V1__LEAVE__INIT;
    return REQUEST(client, LEAVE, leave, &leave);
}

uint64_t orr_client_list_materials(orr_client *client)
{
    Orrery__V1__ListMaterials list = ORRERY__V1__LIST_MATERIALS__INIT;
    return REQUEST(client, LIST_MATERIALS, list_materials, &list);
}

Orrery__V1__Ref make_ref(orr_client_ref from)
{
    Orrery__V1__Ref ref = ORRERY__V1__REF__INIT;
    if (from.name) {
        ref.key_case = ORRERY__V1__REF__KEY_NAME;
        ref.name = (char *)from.name;
    } else {
        ref.key_case = ORRERY__V1__REF__KEY_ID;
        ref.id = from.id;
    }
    return ref;
}

uint64_t orr_client_pause(orr_client *client)
{
    Orrery__V1__Pause pause = ORRERY__V1__PAUSE__INIT;
    return REQUEST(client, PAUSE, pause, &pause);
}

uint64_t orr_client_resume(orr_client *client)
{
    Orrery__V1__Resume resume = ORRERY__V1__RESUME__INIT;
    return REQUEST(client, RESUME, resume, &resume);
}

uint64_t orr_client_step(orr_client *client)
{
    Orrery__V1__Step step = ORRERY__V1__STEP__INIT;
    return REQUEST(client, STEP, step, &step);
}

uint64_t orr_client_get_game_state(orr_client *client, bool hidden)
{
    Orrery__V1__GetGameState get = ORRERY__V1__GET_GAME_STATE__INIT;
    get.has_hidden = get.hidden = hidden;
    return REQUEST(client, GET_GAME_STATE, get_game_state, &get);
}

uint64_t orr_client_send_message(orr_client *client, const char *type, const char *json,
                                 const char *to)
{
    Orrery__V1__GameMessage message = ORRERY__V1__GAME_MESSAGE__INIT;
    message.type = (char *)type;
    message.json = (char *)json;
    message.to = (char *)to;
    return REQUEST(client, GAME_MESSAGE, game_message, &message);
}
