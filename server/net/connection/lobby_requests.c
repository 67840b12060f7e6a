// Takes a connection's requests about rooms and recordings to the lobby, and replies to them.
#include <inttypes.h>

#include "net/cluster/drain.h"
#include "net/cluster/remote_rooms.h"
#include "net/connection/connection.h"
#include "net/hub/lobby.h"
#include "net/storage/recordings.h"
#include "net/storage/stranded.h"

/// What a request counts for while it is with the lobby, so that its connection is not freed.
#define REQUEST_BYTES sizeof(room_order)

/// No other request is read until `end_wait`.
static bool begin_wait(connection *self, uint64_t sequence)
{
    self->lobby_sequence = sequence;
    self->awaiting_answer = true;
    self->in_flight_bytes += REQUEST_BYTES;
    return true;
}

/// Returns the start of the reply.
static Orrery__V1__Reply end_wait(connection *self)
{
    self->awaiting_answer = false;
    self->in_flight_bytes -= REQUEST_BYTES;
    connection_touch(self);
    return output_reply_to(self->lobby_sequence);
}

static void reply_to_creation(void *client, const room_outcome *outcome)
{
    Orrery__V1__Reply reply = end_wait(client);
    reply.warnings = outcome->warnings.lines;
    reply.n_warnings = outcome->warnings.count;
    output_send_outcome(client, reply, outcome->refusal);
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
    if ((request->scene != NULL) + (request->replay != NULL) + (request->fork != NULL) != 1)
        return lobby_check_order(self->hub, request->room, error) &&
               wire_fail(error, WIRE_CODE(INVALID),
                         "a room needs a scene, a replay or a fork, and only one");
    const room_order order = {.name = request->room,
                              .paused = request->paused,
                              .scene = request->scene,
                              .fork = request->fork,
                              .replay = request->replay,
                              .arena = message->arena,
                              .who = &self->identity,
                              .done = reply_to_creation,
                              .client = self};
    // Once the chore has started, the message is no longer this thread's to read.
    const uint64_t sequence = message->message->sequence;
    if (!lobby_create_room(self->hub, &order, error))
        return false;
    message->arena = (wire_arena){0};
    return begin_wait(self, sequence);
}

static void reply_plainly(void *client, const wire_error *failure)
{
    output_send_outcome(client, end_wait(client), failure);
}

static bool close_room(connection *self, received *message, wire_error *error)
{
    const char *name = message->message->close_room->room;
    if (lobby_finds_stranded(self->hub, &self->identity, name))
        return stranded_close(self->hub, name, reply_plainly, self, error) &&
               begin_wait(self, message->message->sequence);
    if (lobby_looks_elsewhere(self->hub, name))
        return remote_close_room(self->hub, &self->identity, name, reply_plainly, self, error) &&
               begin_wait(self, message->message->sequence);
    hosted_room *closed = lobby_find_room(self->hub, &self->identity, name, error);
    return closed && (posting_send(self, closed, ROOM_CLOSE, message) || fail_for_memory(error));
}

static void reply_about_recordings(void *client, const wire_error *refusal,
                                   Orrery__V1__RecordingList *list)
{
    Orrery__V1__Reply reply = end_wait(client);
    if (list) {
        reply.result_case = ORRERY__V1__REPLY__RESULT_RECORDING_LIST;
        reply.recording_list = list;
    }
    output_send_outcome(client, reply, refusal);
}

static void reply_with_rooms(void *client, const wire_error *refusal, Orrery__V1__RoomList *list)
{
    Orrery__V1__Reply reply = end_wait(client);
    if (list) {
        reply.result_case = ORRERY__V1__REPLY__RESULT_ROOM_LIST;
        reply.room_list = list;
    }
    output_send_outcome(client, reply, refusal);
}

static bool list_rooms(connection *self, uint64_t sequence, wire_error *error)
{
    upstream *relay = self->hub->upstream;
    if (relay) {
        begin_wait(self, sequence);
        relay->list_rooms(relay, &self->identity, reply_with_rooms, self);
        return true;
    }
    if (self->hub->cluster.registry)
        return remote_list_rooms(self->hub, &self->identity, NULL, reply_with_rooms, self, error) &&
               begin_wait(self, sequence);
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
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_LIST_RECORDINGS:
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_DELETE_RECORDING:
        return recordings_handle(self->hub, &self->identity, message->message,
                                 reply_about_recordings, self, error) &&
               begin_wait(self, message->message->sequence);
    case ORRERY__V1__CLIENT_MESSAGE__REQUEST_DRAIN:
        return drain_node(self->hub, message->message->drain->node, reply_plainly, self, error) &&
               begin_wait(self, message->message->sequence);
    default:
        return list_rooms(self, message->message->sequence, error);
    }
}
