// Sends the events that still wait when a member leaves or the room ends. If memory is out, they
// are lost.
#include "room/stream.h"

static void send_last_events(audience *self, stream *to, bool paused, bool failed,
                             mail_queue *outbox)
{
    failed |= self->is_spoilt;
    // Which events an interest lets through depends on the state.
    if (stream_unsent_events(to, &self->log) == 0 || (failed && to->interest))
        return;
    stream_cost cost;
    parcel *snapshot =
        failed ? stream_encode_events(to, self) : stream_encode(to, self, paused, NULL, &cost);
    if (snapshot)
        stream_send(to, snapshot, outbox);
}

void audience_send_last_events(audience *self, room_member *member, bool paused, mail_queue *outbox)
{
    if (!member->stream || stream_unsent_events(member->stream, &self->log) == 0)
        return;
    if (member->stream->member_count == 1 || stream_set_apart(member, &self->following))
        send_last_events(self, member->stream, paused, false, outbox);
}

void audience_finish(audience *self, bool paused, bool failed, mail_queue *outbox)
{
    for (room_member *each = LIST_FIRST(&self->members); each; each = LIST_NEXT(each, in_audience))
        if (each->stream)
            send_last_events(self, each->stream, paused, failed, outbox);
}
