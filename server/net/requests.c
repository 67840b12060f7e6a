// Checks the order and the rate of a client's messages, routes them, and replies.
#include <inttypes.h>
#include <stdlib.h>

#include "net/connection.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

#define PROTOCOL_VERSION 1
/// Listing this many rooms counts as one more command.
#define ROOMS_LISTED_PER_COMMAND 64
/// An overlap that may find more is answered before the next request is read.
#define MOST_HITS_UNAWAITED 64

// To rooms and back

static size_t bytes_held_by(const room_request *request)
{
    return sizeof *request + request->arena.held_bytes;
}

/// Those that change membership do, and long listings, since many large answers must not pile up.
static bool holds_up_input(const room_request *request)
{
    const room_action action = request->action;
    if (action == ROOM_QUERY)
        return request->message->request_case == REQUEST(OVERLAP) &&
               request->message->overlap->max_hits > MOST_HITS_UNAWAITED;
    return action == ROOM_JOIN || action == ROOM_LEAVE || action == ROOM_CLOSE ||
           action == ROOM_LIST_MATERIALS;
}

/// `message` is null if the server asks on the client's behalf.
static bool post(connection *self, hosted_room *to, room_action action, received *message)
{
    room_request *request = malloc(sizeof *request);
    if (!request)
        return false;
    *request = (room_request){.mail.kind = MAIL_REQUEST,
                              .action = action,
                              .client = self,
                              .gate = &self->output.gate,
                              .reply = output_reply_to(message ? message->message->sequence : 0)};
    if (action != ROOM_CLOSE)
        request->member = self->member;
    if (message) {
        request->message = message->message;
        request->arena = message->arena;
        message->arena = (wire_arena){0};
    }
    if (action == ROOM_LEAVE)
        self->member = NULL;
    if (holds_up_input(request))
        self->awaiting_answer = true;
    self->in_flight_bytes += bytes_held_by(request);
    hosted_room_post(to, request);
    return true;
}

bool requests_post_notice(connection *self, room_action action)
{
    return post(self, self->room, action, NULL);
}

static void enter_room(connection *self, const room_request *join, Orrery__V1__Reply reply)
{
    self->room = self->joining;
    self->member = join->member;
    Orrery__V1__RoomInfo info = hosted_room_info(self->room, hub_now_ns(self->hub));
    info.tick = join->tick;
    output_start_stream(self, join->snapshot_rate);

    Orrery__V1__Joined joined = ORRERY__V1__JOINED__INIT;
    joined.room = &info;
    joined.has_snapshot_rate = true;
    joined.snapshot_rate = join->snapshot_rate;
    joined.precision = (Orrery__V1__Precision *)join->precision;
    reply.result_case = ORRERY__V1__REPLY__RESULT_JOINED;
    reply.joined = &joined;
    output_send_reply(self, &reply);
}

void requests_on_answer(room_request *request)
{
    connection *self = request->client;
    self->in_flight_bytes -= bytes_held_by(request);
    if (holds_up_input(request))
        self->awaiting_answer = false;
    if (request->action == ROOM_LEAVE)
        self->room = NULL;
    connection_touch(self);

    Orrery__V1__Reply reply = request->reply;
    reply.has_tick = true;
    reply.tick = request->tick;
    reply.warnings = request->warnings.lines;
    reply.n_warnings = request->warnings.count;
    if (request->action == ROOM_JOIN && !request->refused)
        enter_room(self, request, reply);
    else if (reply.sequence)
        output_send_outcome(self, reply, request->refused ? &request->error : NULL);
    world_warnings_release(&request->warnings);
    wire_arena_release(&request->answer_arena);
    wire_arena_release(&request->arena);
    free(request);
}

void requests_on_room_closed(connection *self, char *name, const wire_error *reason)
{
    self->room = NULL;
    self->member = NULL;
    connection_touch(self);
    // A client that is on its way out, as all are when the server stops, hears only its goodbye.
    if (self->phase != CONNECTION_OPEN)
        return;
    Orrery__V1__Error error = output_error(reason);
    Orrery__V1__RoomClosed closed = ORRERY__V1__ROOM_CLOSED__INIT;
    closed.room = name;
    closed.reason = &error;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_ROOM_CLOSED;
    message.room_closed = &closed;
    output_send(self, &message);
}

// Routing. Each of these either fails, or sees to it that the request gets its reply.

/// A token bucket, kept as the time at which it will be full.
static bool charge(connection *self, uint64_t commands, wire_error *error)
{
    const server_limits *limits = &self->hub->limits;
    const uint64_t now_ns = hub_now_ns(self->hub);
    const uint64_t command_ns = NS_PER_S / limits->max_command_rate;
    const uint64_t used_ns =
        self->allowance_full_ns > now_ns ? self->allowance_full_ns - now_ns : 0;
    if (used_ns > (limits->max_command_burst - 1) * command_ns)
        return wire_fail(error, WIRE_CODE(RATE_LIMITED),
                         "over the limit of %" PRIu64 " commands a second (--max-command-rate) in "
                         "bursts of %" PRIu64 " (--max-command-burst)",
                         limits->max_command_rate, limits->max_command_burst);
    self->allowance_full_ns = now_ns + used_ns + commands * command_ns;
    return true;
}

static bool to_joined_room(connection *self, room_action action, received *message,
                           wire_error *error)
{
    if (!self->member)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "join a room first");
    if (action != ROOM_LEAVE && !charge(self, 1 + world_building_cost(message->message), error))
        return false;
    return post(self, self->room, action, message) || fail_for_memory(error);
}

static hosted_room *find_room(const connection *self, const char *name, wire_error *error)
{
    if (!directory_check_name(name, error))
        return NULL;
    hosted_room *found = directory_find(&self->hub->rooms, name);
    if (!found)
        wire_fail(error, WIRE_CODE(NO_SUCH_ROOM), "no such room: %s", wire_quote(name).text);
    return found;
}

static bool join(connection *self, received *message, wire_error *error)
{
    if (self->room)
        return wire_fail(error, WIRE_CODE(WRONG_STATE), "already in room %s; leave it first",
                         wire_quote(self->room->name).text);
    self->joining = find_room(self, message->message->join->room, error);
    if (!self->joining || !charge(self, 1, error))
        return false;
    return post(self, self->joining, ROOM_JOIN, message) || fail_for_memory(error);
}

static bool close_room(connection *self, received *message, wire_error *error)
{
    hosted_room *closed = find_room(self, message->message->close_room->room, error);
    return closed && (post(self, closed, ROOM_CLOSE, message) || fail_for_memory(error));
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
        reply.has_tick = true;
        reply.tick = hosted_room_info(self->room, now_ns).tick;
    }
    output_send_reply(self, &reply);
}

static bool route(connection *self, received *message, wire_error *error)
{
    const Orrery__V1__ClientMessage *request = message->message;
    switch (request->request_case) {
    case REQUEST(COMMAND):
        return to_joined_room(self, ROOM_COMMAND, message, error);
    case REQUEST(PAUSE):
        return to_joined_room(self, ROOM_PAUSE, message, error);
    case REQUEST(RESUME):
        return to_joined_room(self, ROOM_RESUME, message, error);
    case REQUEST(STEP):
        return to_joined_room(self, ROOM_STEP, message, error);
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
        return join(self, message, error);
    case REQUEST(CLOSE_ROOM):
        return close_room(self, message, error);
    case REQUEST(CREATE_ROOM):
        return lobby_create_room(self, message, error);
    case REQUEST(LIST_ROOMS):
        return charge(self, 1 + self->hub->rooms.count / ROOMS_LISTED_PER_COMMAND, error) &&
               lobby_list_rooms(self, request->sequence, error);
    case REQUEST(PING):
        pong(self, request->sequence);
        return true;
    default:
        return wire_fail(error, WIRE_CODE(UNSUPPORTED),
                         "the message holds no request that this server knows");
    }
}

// The order of messages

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
    self->phase = CONNECTION_OPEN;
    self->input.reader.limit_bytes = self->hub->limits.max_message_bytes;

    static char release[] = ORRERY_VERSION;
    Orrery__V1__Welcome welcome = ORRERY__V1__WELCOME__INIT;
    welcome.has_version = true;
    welcome.version = PROTOCOL_VERSION;
    welcome.server_version = release;
    Orrery__V1__ServerMessage answer = ORRERY__V1__SERVER_MESSAGE__INIT;
    answer.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_WELCOME;
    answer.welcome = &welcome;
    output_send(self, &answer);
}

void requests_handle(connection *self, received *message)
{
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
