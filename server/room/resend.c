// Answers from memory the requests that a client sends again after it has taken its seat back.
#include "room/room_private.h"
#include "room/stored_seats.h"

static held_command *find_held(const seat *of, uint64_t sequence)
{
    held_command *each = TAILQ_FIRST(&of->held);
    while (each && each->request->reply.sequence != sequence)
        each = TAILQ_NEXT(each, seat_link);
    return each;
}

bool resend_answer(room_request *request)
{
    const seat *from = request->member ? request->member->seat : NULL;
    const uint64_t sequence = request->reply.sequence;
    if (!from || !room_action_applies_once(request->action) || sequence > from->last_sequence)
        return false;
    const logged_reply *reply = reply_log_find(&from->replies, sequence);
    if (reply) {
        reply_log_repeat(reply, request);
        request->was_held = request->action == ROOM_COMMAND && request->message->command->tick > 0;
        return true;
    }
    held_command *held = find_held(from, sequence);
    if (held) {
        request->is_held = held->is_awaited = true;
        return true;
    }
    request->refused = true;
    if (sequence <= from->replies.forgotten_sequence)
        wire_fail(&request->error, WIRE_CODE(FORGOTTEN),
                  "it may have applied, but a seat remembers only its last %d replies",
                  REPLY_LOG_KEPT);
    else
        // To apply it now would put it after requests that were sent later.
        wire_fail(&request->error, WIRE_CODE(RATE_LIMITED),
                  "it was turned away when it was first sent, and later requests have applied");
    return true;
}

/// A command that is held stops the count, whatever has been answered since.
static void note_applied(seat *of, uint64_t tick)
{
    const held_command *waiting = TAILQ_FIRST(&of->held);
    const uint64_t sequence = waiting ? waiting->previous_command : of->last_command;
    if (sequence == of->applied_sequence)
        return;
    of->applied_sequence = sequence;
    of->applied_tick = tick;
    if (of->member)
        audience_note_applied(of->member, sequence, tick);
}

void resend_remember(room *self, seat *from, const room_request *answered)
{
    reply_log_add(&from->replies, answered);
    stored_seats_note_reply(recorder_seats(self), from, answered->action == ROOM_COMMAND);
    if (answered->action == ROOM_COMMAND)
        note_applied(from, answered->tick);
}

void resend_restore(room *self, seat *of, const logged_reply *reply, bool is_new_command)
{
    reply_log_add_copy(&of->replies, reply);
    of->last_sequence = room_max(of->last_sequence, reply->sequence);
    if (!is_new_command)
        return;
    held_command *held = find_held(of, reply->sequence);
    if (held)
        held_discard(self, held);
    of->last_command = room_max(of->last_command, reply->sequence);
    note_applied(of, reply->tick);
}
