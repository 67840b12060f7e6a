// Gives an ended room the turns of its epilogue. When the server stops, its spectators leave, and
// so end it.
#include "net/hub/epilogue.h"

#include "net/connection/connection.h"

static uint64_t take_turn(job *turn, orr_workspace *workspace)
{
    (void)workspace;
    hosted_room *self = (hosted_room *)turn;
    mail_queue inbox = STAILQ_HEAD_INITIALIZER(inbox);
    mail_queue outbox = STAILQ_HEAD_INITIALIZER(outbox);
    uv_mutex_lock(&self->lock);
    STAILQ_CONCAT(&inbox, &self->inbox);
    uv_mutex_unlock(&self->lock);

    const uint64_t due_ns =
        room_take_epilogue_turn(self->room, &inbox, hub_now_ns(self->hub), &outbox);
    const room_status status = room_get_status(self->room);
    uv_mutex_lock(&self->lock);
    self->status = status;
    uv_mutex_unlock(&self->lock);
    for (mail *each = STAILQ_FIRST(&outbox); each; each = STAILQ_NEXT(each, link))
        each->origin = self;
    hub_receive_mail(self->hub, &outbox);
    return room_has_epilogue(self->room) ? due_ns : JOB_DONE;
}

static void evict(hosted_room *ended)
{
    const wire_error *reason = ended->loss ? ended->loss : room_end_reason(ended->room);
    for (connection *each = room_evict(ended->room); each; each = room_evict(ended->room))
        posting_on_room_closed(each, ended->name, reason);
}

void epilogue_start(hosted_room *ended)
{
    hub *owner = ended->hub;
    evict(ended);
    room_tape_destroy(ended->tape);
    ended->tape = NULL;
    ended->has_ended = false;
    ended->is_in_epilogue = true;
    owner->epilogue_count++;
    ended->job.run = take_turn;
    if (!room_has_epilogue(ended->room) || !owner->host.add_job(owner->host.user, &ended->job))
        epilogue_finish(ended);
}

void epilogue_finish(hosted_room *ended)
{
    room_cut_epilogue(ended->room);
    mail_queue leftovers = STAILQ_HEAD_INITIALIZER(leftovers);
    hosted_room_take_leftovers(ended, &leftovers);
    for (mail *each = mail_pop(&leftovers); each; each = mail_pop(&leftovers))
        hosted_room_answer(ended, (room_request *)each);
    evict(ended);
    ended->hub->epilogue_count--;
    hosted_room_dispose(ended);
}
