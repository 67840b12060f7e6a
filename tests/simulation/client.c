// A client's side of the protocol: connecting, listening, resuming and resending.
#include "simulation/client.h"

#include <stdio.h>
#include <string.h>

#include "simulation/fate.h"
#include "simulation/heap.h"
#include "simulation/trace.h"

#define MAX_CLIENTS 6
#define HEARD(name) ORRERY__V1__SERVER_MESSAGE__EVENT_##name

static client clients[MAX_CLIENTS];
static size_t client_count;

static session *session_of(talker *part)
{
    return (session *)((char *)part - offsetof(session, talker));
}

// Sending

static void send_message(client *self, sent_request *sent, const Orrery__V1__ClientMessage *message)
{
    session *over = self->session;
    if (over->wire.is_shut || over->wire.is_lost)
        return;
    tally(sent->sends++ ? SAW_RESEND : SAW_REQUEST);
    sent->is_ruled_out = false;
    *APPEND(over->awaited, over->awaited_count) = sent;
    over->talker.sequence = sent->sequence;
    say_message(over->wire.name, "sends", &message->base);
    network_send(&over->wire, &message->base);
}

sent_request *client_ask(client *self, const char *json)
{
    sent_request *added = ledger_add(self->join, json);
    send_message(self, added, added->message);
    return added;
}

static void acknowledge(session *over, uint64_t tick)
{
    Orrery__V1__Acknowledge seen = ORRERY__V1__ACKNOWLEDGE__INIT;
    seen.has_tick = true;
    seen.tick = tick;
    Orrery__V1__ClientMessage message = ORRERY__V1__CLIENT_MESSAGE__INIT;
    message.request_case = REQUEST(ACKNOWLEDGE);
    message.acknowledge = &seen;
    network_send(&over->wire, &message.base);
}

/// Some that were answered go again too, as if their replies had been lost, to compare the two.
static void resend(client *self)
{
    self->owes_resends = false;
    for (uint64_t sequence = self->join->sequence + 1; sequence <= ledger_count(); sequence++) {
        sent_request *each = ledger_find(sequence);
        if (each->join != self->join)
            continue;
        if (request_is(each, REQUEST(LEAVE)) ||
            (request_applies_once(each) &&
             (!each->is_answered || (each->is_remembered && one_in(8)))))
            send_message(self, each, each->message);
    }
}

static void resume(client *self)
{
    Orrery__V1__ClientMessage message = *self->join->message;
    Orrery__V1__Join again = *message.join;
    again.room = self->room;
    again.seat = self->seat.text;
    message.join = &again;
    send_message(self, self->join, &message);
    self->owes_resends = one_in(2);
    if (!self->owes_resends)
        resend(self);
}

// Listening

static void forget_room(client *self)
{
    self->join = self->trial = NULL;
    self->seat = (seat_key){{0}};
    self->owes_resends = false;
}

static void note_recording(client *self, const reply *answer)
{
    const char *id = NULL;
    if (answer->result_case == ORRERY__V1__REPLY__RESULT_RECORDING)
        id = answer->recording;
    else if (answer->result_case == ORRERY__V1__REPLY__RESULT_JOINED)
        id = answer->joined->room->recording;
    else if (answer->result_case == ORRERY__V1__REPLY__RESULT_RECORDING_LIST &&
             answer->recording_list->n_recordings > 0)
        id = answer->recording_list->recordings[answer->recording_list->n_recordings - 1]->id;
    if (id)
        snprintf(self->recording.text, sizeof self->recording.text, "%s", id);
}

static void on_joined(client *self, const Orrery__V1__Joined *joined)
{
    snprintf(self->room, sizeof self->room, "%s", joined->room->name);
    snprintf(self->seat.text, sizeof self->seat.text, "%s", joined->seat ? joined->seat : "");
    self->known.system = joined->room->system;
    self->known.last_id = joined->room->bodies + 1;
    if (self->acknowledges)
        acknowledge(self->session, 0);
    if (self->owes_resends)
        resend(self);
}

static void on_reply(client *self, const reply *answer)
{
    const sent_request *answered = check_reply(self->session, answer);
    const Orrery__V1__ErrorCode code =
        answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR ? answer->error->code : 0;
    note_recording(self, answer);
    if (answered == self->trial) {
        self->has_passed_trial = code != WIRE_CODE(STORAGE) && code != WIRE_CODE(NOT_DURABLE) &&
                                 code != WIRE_CODE(RATE_LIMITED);
        self->trial = NULL;
    }
    if (answer->result_case == ORRERY__V1__REPLY__RESULT_ID && answer->id > self->known.last_id)
        self->known.last_id = answer->id;
    if (answered == self->join && code == WIRE_CODE(NO_SUCH_ROOM) && !*self->seat.text)
        self->wanted_room = answered->message->join->room;
    if (answered == self->join && !code)
        on_joined(self, answer->joined);
    else if ((answered == self->join && code != WIRE_CODE(SHUTTING_DOWN)) ||
             (request_is(answered, REQUEST(LEAVE)) && !code))
        forget_room(self);
}

static void on_goodbye(Orrery__V1__ErrorCode code, const char *name)
{
    tally(SAW_GOODBYE);
    if (code == WIRE_CODE(TOO_SLOW))
        tally(SAW_TOO_SLOW);
    if (code == WIRE_CODE(TIMED_OUT))
        tally(SAW_TIMED_OUT);
    require("replies", code != WIRE_CODE(PROTOCOL), "%s kept to the protocol, but is dismissed",
            name);
}

static void on_message(talker *part, const Orrery__V1__ServerMessage *message)
{
    session *over = session_of(part);
    client *self = over->client;
    say_message(over->wire.name, "gets", &message->base);
    switch (message->event_case) {
    case HEARD(REPLY):
        on_reply(self, message->reply);
        break;
    case HEARD(APPLIED):
        check_applied(over, message->applied);
        break;
    case HEARD(GAME_MESSAGE):
        check_game_message(over, message->game_message);
        break;
    case HEARD(ROOM_CLOSED):
        require("isolation", over->join && !over->join->room->live,
                "%s is told that its room has ended, which it has not", over->wire.name);
        over->join = NULL;
        forget_room(self);
        break;
    case HEARD(PROBE):
        acknowledge(over, self->acknowledges ? part->view.tick : UINT64_MAX);
        break;
    case HEARD(GOODBYE):
        on_goodbye(message->goodbye->reason->code, over->wire.name);
        break;
    default:
        break;
    }
}

static void on_snapshot(talker *part, const Orrery__V1__Snapshot *snapshot)
{
    session *over = session_of(part);
    check_snapshot(over, snapshot);
    if (over->client->acknowledges)
        acknowledge(over, snapshot->tick);
}

static void receive(wire *over, wire_bytes bytes)
{
    talker_receive(&((session *)over)->talker, bytes);
}

static void finish(wire *over)
{
    check_last_words((session *)over);
}

// Acting

static void connect_to(client *self, hub *server)
{
    session *over = heap_allocate(1, sizeof *over);
    *over = (session){.wire = {.receive = receive, .finish = finish},
                      .talker = {.on_message = on_message, .on_snapshot = on_snapshot},
                      .client = self,
                      .older = self->session};
    snprintf(over->wire.name, sizeof over->wire.name, "c%d.%u", (int)(self - clients),
             ++self->session_count);
    self->session = over;
    network_connect(&over->wire, server);
    network_send(
        &over->wire,
        &talker_compose(&over->talker, "'hello': {'version': 1, 'user': '%s'}", self->user)->base);
    if (*self->seat.text)
        resume(self);
    else
        forget_room(self);
}

static bool needs_trial(const client *self)
{
    return *self->seat.text && !self->join->has_left && !self->has_passed_trial;
}

static void act(client *self, hub *server)
{
    self->due_ns = within_ms(2 * self->pace_ms);
    if (!self->session || self->session->wire.is_lost) {
        if (server)
            connect_to(self, server);
    } else if (self->session->wire.is_shut || self->owes_resends) {
        return;
    } else if (is_calm()) {
        if (needs_trial(self) && !self->trial)
            self->trial = client_command(self);
    } else if (!self->join) {
        client_enter_a_room(self);
    } else if (!self->join->has_left && (self->session->join == self->join || one_in(3))) {
        client_do_something(self);
    }
}

bool clients_act(hub *server)
{
    for (size_t i = 0; i < client_count; i++) {
        if (is_due(clients[i].due_ns)) {
            act(&clients[i], server);
            return true;
        }
    }
    return false;
}

const char *clients_unsettled(void)
{
    for (size_t i = 0; i < client_count; i++) {
        const session *over = clients[i].session;
        if (!over || over->wire.is_lost || over->wire.is_shut)
            return "a client is not connected";
        if (!session_has_all_replies(over))
            return "a request has no reply";
        if (needs_trial(&clients[i]))
            return "a room takes no commands";
        if (!session_is_up_to_date(over))
            return "a view is stale";
    }
    return NULL;
}

void clients_start(void)
{
    client_count = 2 + below(MAX_CLIENTS - 1);
    for (size_t i = 0; i < client_count; i++) {
        client *self = &clients[i];
        *self = (client){.pace_ms = ONE_OF(uint32_t, 20, 50, 100, 400)};
        self->acknowledges = one_in(2);
        self->due_ns = within_ms(50);
        // Some users have several clients.
        snprintf(self->user, sizeof self->user, "user%u", below(MAX_CLIENTS));
        self->known.user = self->user;
    }
}

void clients_release(void)
{
    for (size_t i = 0; i < client_count; i++)
        for (session *each = clients[i].session; each; each = each->older)
            talker_release(&each->talker);
}
