// Turns the server's messages into events.
#include <inttypes.h>

#include "connection.h"
#include "reports.h"
#include "wire/decode.h"

// A welcome is a few dozen bytes. With a low cap, another kind of server is noticed at once.
#define GREETING_LIMIT_BYTES 4096
// Each round trip moves the estimate by an eighth, as in TCP (RFC 6298).
#define ROUND_TRIP_SMOOTHING 8

static void end_with(orr_client *client, const wire_error *error)
{
    if (client->phase == PHASE_GREETING && error->code == WIRE_CODE(PROTOCOL))
        client_end(client, ORR_CLIENT_PROTOCOL, "this is not an Orrery server: %s", error->message);
    else if (error->code == WIRE_CODE(LIMIT))
        client_end(client, ORR_CLIENT_LIMIT, "%s", error->message);
    else
        client_end(client, ORR_CLIENT_PROTOCOL, "the server broke the protocol: %s",
                   error->message);
}

static void describe_error(orr_client_event *event, const Orrery__V1__Error *error)
{
    bool coded = error && (int)error->code > 0 && (int)error->code < ORR_CLIENT_CONNECTION_LOST;
    event->status = coded ? (orr_client_status)error->code : ORR_CLIENT_UNKNOWN_ERROR;
    event->message = error && error->message ? error->message : "the server gave no reason";
}

static uint64_t time_since_us(const orr_client *client, uint64_t then_us)
{
    return client->received_us > then_us ? client->received_us - then_us : 0;
}

static bool on_welcome(orr_client *client, const Orrery__V1__Welcome *welcome, wire_error *error)
{
    if (client->phase != PHASE_GREETING)
        return wire_fail(error, WIRE_CODE(PROTOCOL), "a second welcome");
    if (welcome->version != PROTOCOL_VERSION) {
        client_end(client, ORR_CLIENT_UNSUPPORTED,
                   "the server speaks version %" PRIu32 " of the protocol, and this client %d",
                   welcome->version, PROTOCOL_VERSION);
        return true;
    }
    client->phase = PHASE_OPEN;
    client->awaiting = false;
    client->keep_alive_due_us = client->received_us + KEEP_ALIVE_INTERVAL_US;
    client->round_trip_us = time_since_us(client, client->hello_sent_us);
    client->event.kind = ORR_CLIENT_EVENT_CONNECTED;
    if (welcome->server_version)
        client->event.message = welcome->server_version;
    return true;
}

static bool list_rooms(orr_client *client, const Orrery__V1__RoomList *list,
                       orr_client_event *event, wire_error *error)
{
    if (list->n_rooms == 0)
        return true;
    orr_client_room *rooms = wire_arena_allocate(&client->arena, list->n_rooms, sizeof *rooms);
    const orr_client_room **pointers =
        wire_arena_allocate(&client->arena, list->n_rooms, sizeof *pointers);
    if (!rooms || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the list of rooms");
    for (size_t i = 0; i < list->n_rooms; i++) {
        rooms[i] = room_from_info(list->rooms[i]);
        pointers[i] = &rooms[i];
    }
    event->rooms = pointers;
    event->room_count = list->n_rooms;
    return true;
}

static bool list_materials(orr_client *client, const Orrery__V1__MaterialList *list,
                           orr_client_event *event, wire_error *error)
{
    const size_t count = list->n_materials;
    orr_client_material *materials = wire_arena_allocate(&client->arena, count, sizeof *materials);
    const orr_client_material **pointers =
        wire_arena_allocate(&client->arena, count, sizeof *pointers);
    if (!materials || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the list of materials");
    for (size_t i = 0; i < count; i++) {
        materials[i] = material_from_message(list->materials[i]);
        pointers[i] = &materials[i];
    }
    event->materials = pointers;
    event->material_count = count;
    return true;
}

static bool list_hits(orr_client *client, const Orrery__V1__QueryResult *result,
                      orr_client_event *event, wire_error *error)
{
    const size_t count = result->n_hits;
    orr_client_hit *hits = wire_arena_allocate(&client->arena, count, sizeof *hits);
    const orr_client_hit **pointers = wire_arena_allocate(&client->arena, count, sizeof *pointers);
    if (!hits || !pointers)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for a query's hits");
    for (size_t i = 0; i < count; i++) {
        hits[i] = hit_from_message(result->hits[i]);
        pointers[i] = &hits[i];
    }
    event->hits = pointers;
    event->hit_count = count;
    event->truncated = result->truncated;
    return true;
}

static bool take_ground(orr_client *client, const Orrery__V1__Ground *ground,
                        orr_client_event *event, wire_error *error)
{
    Orrery__V1__QueryHit hit = ORRERY__V1__QUERY_HIT__INIT, *hits = &hit;
    hit.body = ground->body;
    hit.body_name = ground->body_name;
    hit.normal = ground->normal;
    hit.n_normal = ground->n_normal;
    const Orrery__V1__QueryResult result = {.hits = &hits, .n_hits = ground->body != 0};
    return list_hits(client, &result, event, error);
}

static bool take_joint_state(orr_client *client, const Orrery__V1__JointState *from,
                             orr_client_event *event, wire_error *error)
{
    orr_client_joint_state *state = wire_arena_allocate(&client->arena, 1, sizeof *state);
    if (!state)
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for a joint's state");
    *state = joint_state_from_message(from);
    event->id = from->id;
    event->joint_state = state;
    return true;
}

static bool take_result(orr_client *client, const Orrery__V1__Reply *reply, orr_client_event *event,
                        wire_error *error)
{
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_ERROR) {
        describe_error(event, reply->error);
        return true;
    }
    if (event->request_kind == ORR_CLIENT_REQUEST_JOIN) {
        bool joined = reply->result_case == ORRERY__V1__REPLY__RESULT_JOINED;
        client->acknowledge_owed = false;
        return mirror_enter(&client->mirror, joined ? reply->joined : NULL, &client->def, error);
    }
    if (event->request_kind == ORR_CLIENT_REQUEST_LEAVE)
        mirror_clear(&client->mirror);

    switch (reply->result_case) {
    case ORRERY__V1__REPLY__RESULT_ID:
        event->id = reply->id;
        return true;
    case ORRERY__V1__REPLY__RESULT_PONG:
        event->server_time_us = reply->pong->server_time_us;
        client->round_trip_us =
            ((ROUND_TRIP_SMOOTHING - 1) * client->round_trip_us + event->round_trip_us) /
            ROUND_TRIP_SMOOTHING;
        return true;
    case ORRERY__V1__REPLY__RESULT_ROOM_LIST:
        return list_rooms(client, reply->room_list, event, error);
    case ORRERY__V1__REPLY__RESULT_MATERIAL_LIST:
        return list_materials(client, reply->material_list, event, error);
    case ORRERY__V1__REPLY__RESULT_QUERY_RESULT:
        return list_hits(client, reply->query_result, event, error);
    case ORRERY__V1__REPLY__RESULT_GROUND:
        return take_ground(client, reply->ground, event, error);
    case ORRERY__V1__REPLY__RESULT_JOINT_STATE:
        return take_joint_state(client, reply->joint_state, event, error);
    default:
        return true;
    }
}

static bool on_reply(orr_client *client, const Orrery__V1__Reply *reply, wire_error *error)
{
    pending_request request;
    if (!client_take_pending(client, reply->sequence, &request))
        return wire_fail(error, WIRE_CODE(PROTOCOL), "no request %" PRIu64 " awaits a reply",
                         reply->sequence);
    orr_client_event event = {.kind = ORR_CLIENT_EVENT_REPLY,
                              .message = "",
                              .tick = reply->tick,
                              .request = request.sequence,
                              .request_kind = request.kind,
                              .round_trip_us = time_since_us(client, request.sent_us),
                              .warnings = (const char *const *)reply->warnings,
                              .warning_count = reply->n_warnings};
    if (!take_result(client, reply, &event, error)) {
        // The request is no longer pending, so this is its one reply.
        end_with(client, error);
        event.status = ORR_CLIENT_CONNECTION_LOST;
        event.message = client->end_reason.message;
    }
    if (request.internal)
        client->keep_alive_pending = false;
    else
        client->event = event;
    return true;
}

static bool on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot, size_t size_bytes,
                        wire_error *error)
{
    if (!mirror_apply(&client->mirror, snapshot, client->received_us, error))
        return false;
    client->acknowledge_owed = true;
    // No event is lost before a later keyframe, so only the first needs to say what touches.
    const bool is_first = client->mirror.snapshots == 1;
    client->incidents = is_first ? snapshot->touching : snapshot->events;
    client->incident_count = is_first ? snapshot->n_touching : snapshot->n_events;
    client->held_event = (orr_client_event){.kind = ORR_CLIENT_EVENT_SNAPSHOT,
                                            .message = "",
                                            .tick = snapshot->tick,
                                            .size_bytes = size_bytes,
                                            .paused = snapshot->paused};
    return true;
}

static void on_room_closed(orr_client *client, const Orrery__V1__RoomClosed *closed)
{
    if (!client->mirror.name)
        return;
    mirror_clear(&client->mirror);
    client->event.kind = ORR_CLIENT_EVENT_ROOM_CLOSED;
    describe_error(&client->event, closed->reason);
}

static void on_goodbye(orr_client *client, const Orrery__V1__Goodbye *goodbye)
{
    orr_client_event reason;
    describe_error(&reason, goodbye->reason);
    client_end(client, reason.status, "%s", reason.message);
}

static bool on_message(orr_client *client, const Orrery__V1__ServerMessage *message,
                       size_t size_bytes, wire_error *error)
{
    if (message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_WELCOME)
        return on_welcome(client, message->welcome, error);
    if (message->event_case == ORRERY__V1__SERVER_MESSAGE__EVENT_GOODBYE) {
        on_goodbye(client, message->goodbye);
        return true;
    }
    if (client->phase == PHASE_GREETING)
        return wire_fail(error, WIRE_CODE(PROTOCOL), "its first message is no welcome");

    switch (message->event_case) {
    case ORRERY__V1__SERVER_MESSAGE__EVENT_REPLY:
        return on_reply(client, message->reply, error);
    case ORRERY__V1__SERVER_MESSAGE__EVENT_SNAPSHOT:
        return on_snapshot(client, message->snapshot, size_bytes, error);
    case ORRERY__V1__SERVER_MESSAGE__EVENT_ROOM_CLOSED:
        on_room_closed(client, message->room_closed);
        return true;
    case ORRERY__V1__SERVER_MESSAGE__EVENT_PROBE:
        client_keep_alive(client);
        return true;
    default: // From a newer server.
        return true;
    }
}

static bool check_framing(const orr_client *client, wire_read_result result, wire_error *error)
{
    switch (result) {
    case WIRE_READ_TOO_LARGE:
        return wire_fail(error,
                         client->phase == PHASE_GREETING ? WIRE_CODE(PROTOCOL) : WIRE_CODE(LIMIT),
                         "a message of %" PRIu64 " bytes is over the limit of %zu",
                         client->reader.length, client->reader.limit_bytes);
    case WIRE_READ_BAD_PREFIX:
        return wire_fail(error, WIRE_CODE(PROTOCOL), "a message's length is no varint");
    case WIRE_READ_OUT_OF_MEMORY:
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for a message");
    default:
        return true;
    }
}

static size_t framed_size(size_t size)
{
    size_t prefix = 1;
    for (size_t rest = size >> 7; rest > 0; rest >>= 7)
        prefix++;
    return prefix + size;
}

bool client_read_message(orr_client *client)
{
    wire_arena_release(&client->arena);
    if (client->input.size == 0)
        return false;

    client->reader.limit_bytes =
        client->phase == PHASE_GREETING ? GREETING_LIMIT_BYTES : client->def.memory_limit_bytes;
    wire_bytes input = {queue_front(&client->input), client->input.size}, frame;
    wire_read_result result = wire_reader_next(&client->reader, &input, &frame);

    wire_error error;
    ProtobufCMessage *message;
    bool ok = check_framing(client, result, &error);
    if (result == WIRE_READ_FRAME)
        ok = wire_decode(&orrery__v1__server_message__descriptor, frame, WIRE_LENIENT,
                         &client->arena, &message, &error) == WIRE_DECODED &&
             on_message(client, (Orrery__V1__ServerMessage *)message, framed_size(frame.size),
                        &error);
    if (!ok)
        end_with(client, &error);
    queue_pop(&client->input, client->input.size - input.size);
    return result != WIRE_READ_NEED_MORE;
}
