// Sends a client's requests to rooms, and replies when they are back.
#include "net/connection/connection.h"

#define REQUEST(name) ORRERY__V1__CLIENT_MESSAGE__REQUEST_##name

/// An overlap that may find more is answered before the next request is read.
#define MOST_HITS_UNAWAITED 64

/// Those that change membership do, and long listings, since many large answers must not pile up.
static bool holds_up_input(const room_request *request)
{
    const room_action action = request->action;
    if (request->message && action == ROOM_QUERY)
        return request->message->request_case == REQUEST(OVERLAP) &&
               request->message->overlap->max_hits > MOST_HITS_UNAWAITED;
    return action == ROOM_JOIN || action == ROOM_LEAVE || action == ROOM_CLOSE ||
           action == ROOM_LIST_MATERIALS || action == ROOM_GET_GAME_STATE;
}

room_request *posting_prepare(connection *self, room_action action, received *message)
{
    room_request *request = malloc(sizeof *request);
    if (!request)
        return NULL;
    *request = (room_request){.mail.kind = MAIL_REQUEST,
                              .action = action,
                              .client = self,
                              .actor = access_actor_for(&self->identity, ROLE_STRANGER),
                              .member = action == ROOM_CLOSE ? NULL : self->member,
                              .arrival_ns = hub_now_ns(self->hub),
                              .gate = &self->gate,
                              .reply = output_reply_to(message ? message->message->sequence : 0)};
    if (message) {
        request->message = message->message;
        request->arena = message->arena;
        message->arena = (wire_arena){0};
    }
    request->dues = (request_dues){.held_bytes = sizeof *request + request->arena.held_bytes,
                                   .holds_up_input = holds_up_input(request)};
    self->awaiting_answer |= request->dues.holds_up_input;
    self->in_flight_bytes += request->dues.held_bytes;
    return request;
}

bool posting_send(connection *self, hosted_room *to, room_action action, received *message)
{
    room_request *request = posting_prepare(self, action, message);
    if (!request)
        return false;
    if (action == ROOM_LEAVE)
        self->member = NULL;
    hosted_room_post(to, request);
    return true;
}

static void enter_room(connection *self, const room_request *join, Orrery__V1__RoomInfo *info)
{
    self->room = self->joining;
    self->member = join->member;
    self->role = join->message->join->role;
    self->resumed_sequence = join->resumed_sequence;
    if (self->role == ROLE_ADMIN)
        LIST_INSERT_HEAD(&self->room->admins, self, admin_link);
    output_start_stream(self, join->reply.joined->snapshot_rate);
    *info = hosted_room_info_for(self->room, self->role, hub_now_ns(self->hub));
    info->tick = join->tick;
    join->reply.joined->room = info;
}

static void exit_room(connection *self)
{
    if (self->role == ROLE_ADMIN)
        LIST_REMOVE(self, admin_link);
    self->role = ROLE_STRANGER;
    self->room = NULL;
    self->member = NULL;
}

void posting_reply(room_request *request)
{
    connection *self = request->client;
    self->in_flight_bytes -= request->dues.held_bytes;
    if (request->dues.holds_up_input)
        self->awaiting_answer = false;
    if (request->dues.talk_bytes)
        talk_gate_release(self, request);
    connection_touch(self);

    Orrery__V1__RoomInfo info;
    hosted_room *entered_or_left = request->action == ROOM_LEAVE ? self->room : NULL;
    if (request->action == ROOM_JOIN && !request->refused) {
        enter_room(self, request, &info);
        entered_or_left = self->room;
    }
    if (request->action == ROOM_LEAVE)
        exit_room(self);
    // The seats of a pooled room are matched across a cluster.
    if (entered_or_left && entered_or_left->origin.is_pooled)
        cluster_report_room(entered_or_left);

    Orrery__V1__Reply reply = request->reply;
    reply.has_tick = request->action != ROOM_JOIN || self->joining;
    reply.tick = request->tick;
    if (request->warnings.count > 0) {
        reply.warnings = request->warnings.lines;
        reply.n_warnings = request->warnings.count;
    }
    if (reply.sequence && !request->is_held)
        output_send_outcome(self, reply, request->refused ? &request->error : NULL);
    room_request_free(request);
}

static connection *sender_of(const room_request *request)
{
    return request->dues.take_back ? NULL : request->client;
}

void posting_begin_wait(room_request *request)
{
    connection *self = sender_of(request);
    if (!self)
        return;
    self->waiting_replies++;
    // The answer to a command for a future tick is of the room's making, and not yet counted.
    if (request->dues.held_bytes == 0) {
        request->dues.held_bytes = sizeof *request + request->arena.held_bytes;
        self->in_flight_bytes += request->dues.held_bytes;
    }
}

void posting_end_wait(room_request *request)
{
    connection *self = sender_of(request);
    if (self)
        self->waiting_replies--;
}

bool posting_has_waiting(const room_request *request)
{
    const connection *self = sender_of(request);
    return self && self->waiting_replies > 0;
}

void posting_on_answer(room_request *request)
{
    if (request->dues.take_back)
        request->dues.take_back(request);
    else if (request->action != ROOM_JOIN || !joining_try_again(request))
        posting_reply(request);
}

void posting_on_room_closed(connection *self, char *name, const wire_error *reason)
{
    exit_room(self);
    connection_touch(self);
    if (reason->code == WIRE_CODE(MOVED))
        connection_end(self, reason);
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
