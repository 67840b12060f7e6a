// The check of replies: each send gets one, it is true, and a resend gets the same.
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"
#include "room/reply_log.h"
#include "simulation/check_durability.h"
#include "simulation/fate.h"
#include "simulation/heap.h"
#include "simulation/session.h"
#include "simulation/trace.h"

#define CHECK "replies"

static sent_request *take_awaited(session *self, uint64_t sequence)
{
    size_t i = 0;
    while (i < self->awaited_count && self->awaited[i]->sequence != sequence)
        i++;
    require(CHECK, i < self->awaited_count,
            "%s has a reply to %" PRIu64 ", which it does not await", self->wire.name, sequence);
    sent_request *taken = self->awaited[i];
    memmove(self->awaited + i, self->awaited + i + 1,
            (--self->awaited_count - i) * sizeof *self->awaited);
    return taken;
}

static outcome outcome_of(const reply *answer)
{
    return (outcome){
        .code = answer->result_case == ORRERY__V1__REPLY__RESULT_ERROR ? answer->error->code : 0,
        .tick = answer->tick,
        .id = answer->result_case == ORRERY__V1__REPLY__RESULT_ID ? answer->id : 0};
}

/// A resend that did not reach its seat is told nothing of the first send.
static bool has_missed_seat(const session *self, const sent_request *answered, const reply *answer)
{
    const Orrery__V1__ErrorCode code = outcome_of(answer).code;
    return self->join != answered->join || code == WIRE_CODE(SEAT_LOST) ||
           (code == WIRE_CODE(WRONG_STATE) && !answer->has_tick);
}

static void check_truth(sent_request *answered, outcome told)
{
    const uint64_t sequence = answered->sequence;
    if (told.code && told.code != WIRE_CODE(NOT_DURABLE)) {
        require(CHECK, !answered->moment, "request %" PRIu64 " was refused, but has applied",
                sequence);
        return;
    }
    require(CHECK, answered->moment, "request %" PRIu64 " was accepted, but has not applied",
            sequence);
    const moment *truth = &answered->join->room->moments[answered->moment];
    require(CHECK, told.tick == truth->tick && (told.code || told.id == truth->id),
            "request %" PRIu64 " applied at tick %" PRIu64 " with id %u, but its reply has %" PRIu64
            " and %u",
            sequence, truth->tick, truth->id, told.tick, told.id);
}

static void check_against_first(sent_request *answered, outcome told)
{
    const outcome *first = &answered->first_outcome;
    if (answered->is_remembered) {
        tally(SAW_REPEATED_REPLY);
        require(CHECK, told.code == first->code && told.tick == first->tick && told.id == first->id,
                "request %" PRIu64 " had code %d at tick %" PRIu64 ", and now has %d at %" PRIu64,
                answered->sequence, first->code, first->tick, told.code, told.tick);
    }
    // The server may say these without asking the seat, which then has nothing to remember.
    answered->is_remembered =
        told.code != WIRE_CODE(RATE_LIMITED) && told.code != WIRE_CODE(SHUTTING_DOWN) &&
        told.code != WIRE_CODE(ROOM_CLOSED) && told.code != WIRE_CODE(ROOM_FAILED);
    answered->first_outcome = told;
}

static void check_once(const session *self, sent_request *answered, const reply *answer)
{
    const outcome told = outcome_of(answer);
    const bool is_resent = answered->sends > 1;
    if (told.code == WIRE_CODE(FORGOTTEN)) {
        // Or else it was held, and the disk has not taken its refusal.
        const bool is_too_old = is_resent && ledger_count() > answered->sequence + REPLY_LOG_KEPT;
        require(CHECK, is_too_old || (request_aim(answered) && !answered->moment),
                "request %" PRIu64 " is forgotten", answered->sequence);
        tally(request_aim(answered) ? SAW_UNSTORED_REFUSAL : SAW_FORGOTTEN);
        return;
    }
    const bool has_missed = has_missed_seat(self, answered, answer);
    if (has_missed && told.code && is_resent)
        return;
    if (request_is(answered, REQUEST(COMMAND)))
        check_truth(answered, told);
    if (told.code == WIRE_CODE(NOT_DURABLE))
        return;
    // A copy that was sent on another link may yet arrive.
    answered->is_ruled_out = told.code && !is_resent;
    if (!has_missed)
        check_against_first(answered, told);
}

static void check_join(session *self, sent_request *join, Orrery__V1__ErrorCode code)
{
    const bool is_resume = join->sends > 1;
    if (is_resume && (code == WIRE_CODE(SEAT_LOST) || code == WIRE_CODE(NO_SUCH_ROOM)))
        check_lost_seat(join);
    if (code)
        return;
    if (is_resume)
        tally(join->has_seen_restart ? SAW_RESUME_AFTER_RESTART : SAW_RESUME);
    self->join = join;
    self->heard_count = 0;
    self->sight = (sight){.interest = join->message->join->interest};
}

static void tally_refusal(Orrery__V1__ErrorCode code)
{
    if (code == WIRE_CODE(NOT_DURABLE))
        tally(SAW_NOT_DURABLE);
    else if (code == WIRE_CODE(STORAGE))
        tally(SAW_STORAGE);
    else if (code == WIRE_CODE(RATE_LIMITED))
        tally(SAW_RATE_LIMITED);
}

sent_request *check_reply(session *self, const reply *answer)
{
    sent_request *answered = take_awaited(self, answer->sequence);
    const Orrery__V1__ErrorCode code = outcome_of(answer).code;
    tally(SAW_REPLY);
    tally_refusal(code);
    answered->is_answered = true;
    if (request_applies_once(answered))
        check_once(self, answered, answer);
    else if (request_is(answered, REQUEST(JOIN)))
        check_join(self, answered, code);
    else if (request_is(answered, REQUEST(LEAVE)) && !code)
        self->join = NULL;
    else if (request_is(answered, REQUEST(SET_INTEREST)) && !code)
        self->sight.interest = answered->message->set_interest;
    else if (request_is(answered, REQUEST(CREATE_ROOM)) && code != WIRE_CODE(NOT_DURABLE))
        require(CHECK, !code || !answered->room, "request %" PRIu64 " was refused, but made a room",
                answered->sequence);
    if (!code)
        durability_note_success(answered);
    return answered;
}

void check_last_words(session *self)
{
    // The server does not wait for ever for the replies that it owes.
    if (now_ns() >= self->wire.connection->deadline_ns)
        return;
    const Orrery__V1__Error *goodbye = self->talker.goodbye;
    require(CHECK, goodbye || self->wire.has_input_ended, "%s was closed with no goodbye",
            self->wire.name);
    for (size_t i = 0; i < self->awaited_count; i++) {
        sent_request *each = self->awaited[i];
        if (request_aim(each))
            continue;
        require(CHECK, goodbye, "request %" PRIu64 " never had its reply", each->sequence);
        if (each->sends > 1)
            continue;
        require(CHECK, !each->milestone, "request %" PRIu64 " has applied, but had no reply",
                each->sequence);
        each->is_ruled_out = true;
    }
}

void check_game_message(session *self, const Orrery__V1__GameMessage *message)
{
    const sent_request *sent = ledger_find(strtoull(message->json, NULL, 10));
    require("isolation", self->join && sent->join->room == self->join->room,
            "%s has heard message %" PRIu64 " from another room", self->wire.name, sent->sequence);
    // An admin hears a player's message, and then the echo of the rules.
    const uint64_t mark = 2 * sent->sequence + (strcmp(message->type, "echo") == 0);
    for (size_t i = 0; i < self->heard_count; i++)
        require(CHECK, self->heard[i] != mark, "%s has heard message %" PRIu64 " twice",
                self->wire.name, sent->sequence);
    *APPEND(self->heard, self->heard_count) = mark;
    tally(SAW_MESSAGE);
}

bool session_has_all_replies(const session *self)
{
    for (size_t i = 0; i < self->awaited_count; i++) {
        const history *story = self->join ? self->join->room : NULL;
        if (!story || !history_is_paused(story) ||
            request_aim(self->awaited[i]) <= history_now(story)->tick)
            return false;
    }
    return true;
}
