// Turns the server's messages into events.
#include <inttypes.h>
#include <stdlib.h>

#include "connection.h"
#include "reconnect.h"
#include "reports.h"
#include "results.h"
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
    if (welcome->user && !replace_text(&client->user, welcome->user))
        return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
    client->highest_role =
        welcome->has_role ? (orr_client_role)welcome->role : ORR_CLIENT_ROLE_PLAYER;
    client->awaiting = false;
    client->keep_alive_due_us = client->received_us + KEEP_ALIVE_INTERVAL_US;
    client->round_trip_us = time_since_us(client, client->hello_sent_us);
    if (client->ever_connected) {
        reconnect_on_welcome(client);
        return true;
    }
    client->ever_connected = true;
    client->phase = PHASE_OPEN;
    client_release_requests(client);
    client->event.kind = ORR_CLIENT_EVENT_CONNECTED;
    if (welcome->server_version)
        client->event.message = welcome->server_version;
    return true;
}

static bool take_success(orr_client *client, const Orrery__V1__Reply *reply,
                         pending_request *request, orr_client_event *event, wire_error *error)
{
    if (request->kind == ORR_CLIENT_REQUEST_JOIN)
        return stay_begin(client, request, reply, error);
    if (request->kind == ORR_CLIENT_REQUEST_LEAVE)
        stay_end(client);
    if (request->kind == ORR_CLIENT_REQUEST_SET_INTEREST)
        stay_keep_interest(client, request);
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_PONG)
        client->round_trip_us =
            ((ROUND_TRIP_SMOOTHING - 1) * client->round_trip_us + event->round_trip_us) /
            ROUND_TRIP_SMOOTHING;
    return describe_result(client, reply, event, error);
}

static bool on_reply(orr_client *client, const Orrery__V1__Reply *reply, wire_error *error)
{
    if (client->phase == PHASE_REJOINING && reply->sequence == client->stay.join_sequence)
        return reconnect_on_rejoin(client, reply, error);
    pending_request *found = client_find_pending(client, reply->sequence);
    if (!found)
        return wire_fail(error, WIRE_CODE(PROTOCOL), "no request %" PRIu64 " awaits a reply",
                         reply->sequence);
    orr_client_event event = {.kind = ORR_CLIENT_EVENT_REPLY,
                              .message = "",
                              .tick = reply->tick,
                              .request = found->number,
                              .request_kind = found->kind,
                              .round_trip_us = time_since_us(client, found->sent_us),
                              .warnings = (const char *const *)reply->warnings,
                              .warning_count = reply->n_warnings};
    if (reply->result_case == ORRERY__V1__REPLY__RESULT_ERROR)
        describe_error(&event, reply->error);
    if (found->kind == ORR_CLIENT_REQUEST_JOIN && event.status != ORR_CLIENT_OK &&
        join_gate_retry(client, reply->error, &event))
        return true;

    pending_request request = client_take_pending(client, found);
    if (event.status == ORR_CLIENT_OK && !take_success(client, reply, &request, &event, error)) {
        // The request is no longer pending, so this is its one reply.
        end_with(client, error);
        event.status = ORR_CLIENT_CONNECTION_LOST;
        event.message = client->end_reason.message;
    }
    timing_on_reply(client, reply, request.number, request.sent_us);
    free(request.packed.bytes);
    if (request.internal)
        client->keep_alive_pending = false;
    else
        client->event = event;
    if (request.kind == ORR_CLIENT_REQUEST_JOIN) {
        client->join = (join_gate){0};
        client->route.hops = 0;
    }
    client_release_requests(client);
    return true;
}

static bool on_snapshot(orr_client *client, const Orrery__V1__Snapshot *snapshot, size_t size_bytes,
                        wire_error *error)
{
    if (client->on_raw_message)
        client->mirror.tick = snapshot->tick;
    else if (!mirror_apply(&client->mirror, snapshot, client->received_us, error) ||
             !game_state_apply(client, snapshot, error) ||
             !incidents_begin(client, snapshot, error))
        return false;
    timing_on_snapshot(client, snapshot);
    client->stay.streaming = true;
    client->held_event = (orr_client_event){.kind = ORR_CLIENT_EVENT_SNAPSHOT,
                                            .message = "",
                                            .tick = snapshot->tick,
                                            .size_bytes = size_bytes,
                                            .paused = snapshot->paused};
    if (snapshot->playback) {
        client->stay.playback = playback_from_message(snapshot->playback);
        client->held_event.playback = &client->stay.playback;
    }
    return true;
}

static void on_room_closed(orr_client *client, const Orrery__V1__RoomClosed *closed)
{
    orr_client_event event = {.kind = ORR_CLIENT_EVENT_ROOM_CLOSED};
    describe_error(&event, closed->reason);
    if (!client->mirror.name)
        return;
    // The server that takes this one's place may have the room.
    if (event.status == ORR_CLIENT_SHUTTING_DOWN && client_reconnects(client)) {
        client_drop(client, event.status, event.message);
        return;
    }
    stay_end(client);
    client->event = event;
}

static void on_goodbye(orr_client *client, const Orrery__V1__Goodbye *goodbye)
{
    orr_client_event reason;
    describe_error(&reason, goodbye->reason);
    if (reason.status == ORR_CLIENT_MOVED && client->ever_connected)
        reconnect_on_move(client, goodbye->reason->redirect, reason.message);
    else
        client_drop(client, reason.status, reason.message);
}

static void on_game_message(orr_client *client, const Orrery__V1__GameMessage *message)
{
    client->event = (orr_client_event){.kind = ORR_CLIENT_EVENT_GAME_MESSAGE,
                                       .message = "",
                                       .tick = message->tick,
                                       .user = message->user,
                                       .type = message->type ? message->type : "",
                                       .json = message->json ? message->json : "null"};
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
    case ORRERY__V1__SERVER_MESSAGE__EVENT_APPLIED:
        client->timing.time.applied_request = message->applied->sequence - client->sequence_offset;
        return true;
    case ORRERY__V1__SERVER_MESSAGE__EVENT_ROSTER_EVENT:
        return roster_apply(client, message->roster_event, error);
    case ORRERY__V1__SERVER_MESSAGE__EVENT_GAME_MESSAGE:
        on_game_message(client, message->game_message);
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

void client_hand_on(orr_client *client, client_raw_fn *on_raw_message, void *user)
{
    client->on_raw_message = on_raw_message;
    client->raw_user = user;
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
    ProtobufCMessage *message = NULL;
    bool ok = check_framing(client, result, &error);
    if (result == WIRE_READ_FRAME)
        ok = wire_decode(&orrery__v1__server_message__descriptor, frame, WIRE_LENIENT,
                         &client->arena, &message, &error) == WIRE_DECODED &&
             on_message(client, (Orrery__V1__ServerMessage *)message, framed_size(frame.size),
                        &error);
    if (!ok)
        end_with(client, &error);
    else if (result == WIRE_READ_FRAME && client->on_raw_message)
        client->on_raw_message(client->raw_user, (Orrery__V1__ServerMessage *)message);
    queue_pop(&client->input, client->input.size - input.size);
    return result != WIRE_READ_NEED_MORE;
}
