// Checks the order and the rate of a client's messages, and routes them.
#include <inttypes.h>

#include "net/connection/connection.h"
#include "net/hub/lobby.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

#define PROTOCOL_VERSION 1

// The rate

static bool charge(connection *self, uint64_t commands, wire_error *error)
{
    return hub_charge(self->hub, &self->allowance_full_ns, commands, error);
}

void requests_add_debt(connection *self, uint64_t commands)
{
    self->allowance_full_ns += commands * (NS_PER_S / self->hub->limits.max_command_rate);
}

// Routing. Each of these either fails, or sees to it that the request gets its reply.

static bool to_joined_room(connection *self, room_action action, received *message,
                           wire_error *error)
{
    if (!self->member)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "join a room first");
    // It may have applied, and then a refusal would be a lie. The room only looks up its reply.
    const bool is_resent =
        room_action_applies_once(action) && message->message->sequence <= self->resumed_sequence;
    if (action != ROOM_LEAVE && !is_resent &&
        !charge(self, 1 + world_building_cost(message->message), error))
        return false;
    if (action == ROOM_GAME_MESSAGE && !is_resent)
        return talk_gate_send(self, message, error);
    return posting_send(self, self->room, action, message) || fail_for_memory(error);
}

/// Answered here and not by the room, so that a long step does not show as a long round trip.
static void pong(connection *self, uint64_t sequence)
{
    const uint64_t now_ns = hub_now_ns(self->hub);
    Orrery__V1__Pong clock = ORRERY__V1__PONG__INIT;
    clock.has_server_time_us = true;
    clock.server_time_us = now_ns / NS_PER_US;
    Orrery__V1__Reply reply = output_reply_to(sequence);
    reply.result_case = ORRERY__V1__REPLY__RESULT_PONG;
    reply.pong = &clock;
    if (self->room) {
        const room_status status = room_status_for(hosted_room_status(self->room), self->role);
        reply.has_tick = true;
        reply.tick = room_status_time(&status, now_ns, &clock);
    }
    output_send_reply(self, &reply);
}

static bool route(connection *self, received *message, wire_error *error)
{
    const Orrery__V1__ClientMessage *request = message->message;
    const upstream *relay = self->hub->upstream;
    if ((relay && !relay->admits(request, error)) ||
        !access_check_request(&self->identity, request, error))
        return false;
    switch (request->request_case) {
    case REQUEST(GAME_MESSAGE):
        return to_joined_room(self, ROOM_GAME_MESSAGE, message, error);
    case REQUEST(GET_GAME_STATE):
        return to_joined_room(self, ROOM_GET_GAME_STATE, message, error);
    case REQUEST(SET_INTEREST):
        return to_joined_room(self, ROOM_SET_INTEREST, message, error);
    case REQUEST(COMMAND):
        return to_joined_room(self, ROOM_COMMAND, message, error);
    case REQUEST(PAUSE):
        return to_joined_room(self, ROOM_PAUSE, message, error);
    case REQUEST(RESUME):
        return to_joined_room(self, ROOM_RESUME, message, error);
    case REQUEST(STEP):
        return to_joined_room(self, ROOM_STEP, message, error);
    case REQUEST(SET_RECORDING):
        return to_joined_room(self, ROOM_SET_RECORDING, message, error);
    case REQUEST(SEEK):
        return to_joined_room(self, ROOM_SEEK, message, error);
    case REQUEST(SET_SPEED):
        return to_joined_room(self, ROOM_SET_SPEED, message, error);
    case REQUEST(LIST_MATERIALS):
        return to_joined_room(self, ROOM_LIST_MATERIALS, message, error);
    case REQUEST(CAST_RAY):
    case REQUEST(CAST_SHAPE):
    case REQUEST(OVERLAP):
    case REQUEST(GET_JOINT):
    case REQUEST(GET_GROUND):
        return to_joined_room(self, ROOM_QUERY, message, error);
    case REQUEST(LEAVE):
        return to_joined_room(self, ROOM_LEAVE, message, error);
    case REQUEST(JOIN):
        return charge(self, 1, error) && joining_start(self, message, error);
    case REQUEST(CLOSE_ROOM):
    case REQUEST(CREATE_ROOM):
    case REQUEST(LIST_ROOMS):
    case REQUEST(LIST_RECORDINGS):
    case REQUEST(DELETE_RECORDING):
    case REQUEST(DRAIN):
        return charge(self, lobby_cost(self->hub, request), error) &&
               lobby_handle_request(self, message, error);
    case REQUEST(PING):
        pong(self, request->sequence);
        return true;
    default:
        return wire_fail(error, WIRE_CODE(UNSUPPORTED),
                         "the message holds no request that this server knows");
    }
}

// The order of messages

static void welcome(connection *self)
{
    static char release[] = ORRERY_VERSION;
    Orrery__V1__Welcome terms = ORRERY__V1__WELCOME__INIT;
    terms.has_version = true;
    terms.version = PROTOCOL_VERSION;
    terms.server_version = release;
    terms.user = self->identity.user;
    terms.has_role = true;
    terms.role = self->hub->upstream ? ROLE_SPECTATOR : self->identity.role;
    Orrery__V1__ServerMessage answer = ORRERY__V1__SERVER_MESSAGE__INIT;
    answer.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_WELCOME;
    answer.welcome = &terms;
    output_send(self, &answer);
}

/// A name that no token vouches for is free to change, and a back end's admin may referee every
/// room.
static bool count_for_user(connection *self, wire_error *error)
{
    const identity *who = &self->identity;
    if (!who->authority || who->role == ROLE_ADMIN)
        return true;
    hub *owner = self->hub;
    self->counted =
        user_tally_add(&owner->users, who->user, owner->limits.max_user_connections, error);
    return self->counted != NULL;
}

static void greet(connection *self, const received *message)
{
    const Orrery__V1__ClientMessage *first = message->message;
    if (first->request_case != REQUEST(HELLO)) {
        connection_dismiss(self, WIRE_CODE(PROTOCOL), "the first message must be a hello");
        return;
    }
    if (message->verdict == WIRE_BAD_VALUE) {
        connection_dismiss(self, message->error.code, "%s", message->error.message);
        return;
    }
    if (first->hello->version == 0) {
        connection_dismiss(self, WIRE_CODE(UNSUPPORTED),
                           "hello.version: is missing or 0; this server speaks version %d",
                           PROTOCOL_VERSION);
        return;
    }
    wire_error error;
    if (!identity_from_hello(&self->identity, &self->hub->limits.authority, first->hello,
                             ++self->hub->guest_number, &error) ||
        !count_for_user(self, &error)) {
        connection_dismiss(self, error.code, "%s", error.message);
        return;
    }
    self->phase = CONNECTION_OPEN;
    self->input.reader.limit_bytes = self->hub->limits.max_message_bytes;
    welcome(self);
}

void requests_handle(connection *self, received *message)
{
    hub *owner = self->hub;
    if (message->size <= owner->limits.max_message_bytes)
        intake_charge(&self->intake, &owner->spare_intake, &owner->limits, message->size,
                      hub_now_ns(owner));
    if (message->verdict == WIRE_NOT_A_MESSAGE) {
        connection_dismiss(self, message->error.code, "%s", message->error.message);
        return;
    }
    const Orrery__V1__ClientMessage *request = message->message;
    const bool is_hello = request->request_case == REQUEST(HELLO);
    const bool is_acknowledge = request->request_case == REQUEST(ACKNOWLEDGE);
    const uint64_t sequence = request->sequence;

    if ((is_hello || is_acknowledge) && sequence != 0) {
        connection_dismiss(self, WIRE_CODE(PROTOCOL),
                           "sequence: a hello or an acknowledge has none, got %" PRIu64, sequence);
    } else if (self->phase == CONNECTION_GREETING) {
        greet(self, message);
    } else if (is_hello) {
        connection_dismiss(self, WIRE_CODE(PROTOCOL), "only the first message may be a hello");
    } else if (is_acknowledge) {
        output_acknowledge(self, request->acknowledge->tick);
    } else if (sequence <= self->last_sequence) {
        connection_dismiss(self, WIRE_CODE(PROTOCOL),
                           "sequence: must be above %" PRIu64 ", got %" PRIu64, self->last_sequence,
                           sequence);
    } else {
        self->last_sequence = sequence;
        if (message->verdict == WIRE_BAD_VALUE || !route(self, message, &message->error))
            output_send_outcome(self, output_reply_to(sequence), &message->error);
    }
}
