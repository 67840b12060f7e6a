// Takes a connection's requests about rooms to the lobby, and replies to them.
#include <inttypes.h>

#include "net/connection.h"
#include "net/lobby.h"

static void reply_to_creation(void *client, const room_outcome *outcome)
{
    connection *self = client;
    self->awaiting_answer = false;
    self->in_flight_bytes -= sizeof(room_order);
    connection_touch(self);
    Orrery__V1__Reply reply = output_reply_to(self->creation_sequence);
    reply.warnings = outcome->warnings.lines;
    reply.n_warnings = outcome->warnings.count;
    output_send_outcome(self, reply, outcome->refusal);
}

static bool create_room(connection *self, received *message, wire_error *error)
{
    const Orrery__V1__CreateRoom *request = message->message->create_room;
    const uint64_t limit_bytes = self->hub->limits.max_scene_bytes;
    if (message->size > limit_bytes)
        return wire_fail(error, WIRE_CODE(LIMIT),
                         "the scene has %zu bytes, over the limit of %" PRIu64
                         " (--max-scene-bytes)",
                         message->size, limit_bytes);
    if (!request->scene)
        return hub_check_new_room(self->hub, request->room, error) &&
               wire_fail(error, WIRE_CODE(INVALID), "a room needs a scene");
    self->creation_sequence = message->message->sequence;
    const room_order order = {.name = request->room,
                              .paused = request->paused,
                              .scene = request->scene,
                              .arena = message->arena,
                              .done = reply_to_creation,
                              .client = self};
    if (!lobby_create_room(self->hub, &order, error))
        return false;
    message->arena = (wire_arena){0};
    self->awaiting_answer = true;
    self->in_flight_bytes += sizeof order;
    return true;
}

static bool close_room(connection *self, received *message, wire_error *error)
{
    hosted_room *closed =
        lobby_find_room(self->hub, &self->identity, message->message->close_room->room, error);
    return closed && (posting_send(self, closed, ROOM_CLOSE, message) || fail_for_memory(error));
}

static bool list_rooms(connection *self, uint64_t sequence, wire_error *error)
{
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    Orrery__V1__RoomList list;
    const bool listed = lobby_list_rooms(self->hub, &self->identity, &arena, &list);
    if (listed) {
        Orrery__V1__Reply reply = output_reply_to(sequence);
        reply.result_case = ORRERY__V1__REPLY__RESULT_ROOM_LIST;
        reply.room_list = &list;
        output_send_reply(self, &reply);
    }
    wire_arena_release(&arena);
    return listed || fail_for_memory(error);
}

bool lobby_handle_request(connection *self, received *message, wire_error *error)
{
    switch (message->message->request_case) {
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_CREATE_ROOM:
        return create_room(self, message, error);
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_CLOSE_ROOM:
        return close_room(self, message, error);
    default:
        return list_rooms(self, message->message->sequence, error);
    }
}
