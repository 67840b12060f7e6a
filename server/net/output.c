// A client's bounded queue of frames, and what is done when the client cannot keep up with it.
//
// Snapshots are skipped and made good by a keyframe, which brings their events. Replies cannot be,
// so while many wait the client's requests are not read. Either half of the queue takes one frame
// of any size.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "net/connection.h"

/// About what a queued frame costs beyond its bytes. It keeps tiny frames from being free.
#define FRAME_OVERHEAD_BYTES 48
/// An empty queue that is no longer than this is kept, so that streaming allocates nothing.
#define KEPT_CAPACITY 4

static size_t cost_of(const shared_frame *frame)
{
    return frame->size + FRAME_OVERHEAD_BYTES;
}

static size_t *tally_of(connection_output *output, const shared_frame *frame)
{
    return frame->is_snapshot ? &output->snapshot_bytes : &output->other_bytes;
}

// The queue

void output_enqueue(connection *self, shared_frame *frame)
{
    connection_output *output = &self->output;
    if (output->count == output->capacity) {
        const size_t capacity = output->capacity ? 2 * output->capacity : KEPT_CAPACITY;
        shared_frame **queue = realloc(output->queue, capacity * sizeof *queue);
        if (!queue) {
            connection_drop(self);
            return;
        }
        output->queue = queue;
        output->capacity = capacity;
    }
    output->queue[output->count++] = shared_frame_retain(frame);
    *tally_of(output, frame) += cost_of(frame);
    connection_touch(self);
}

/// Hands the transport some frames from `first` on. Returns the index of the first that is left.
static size_t write_frames(connection *self, size_t first)
{
    connection_output *output = &self->output;
    const size_t left = output->count - first;
    const size_t count = left < TRANSPORT_MAX_FRAMES ? left : TRANSPORT_MAX_FRAMES;
    size_t written = self->transport->try_write(self->link, &output->queue[first], count);
    for (size_t i = first; i < first + count; i++) {
        shared_frame *frame = output->queue[i];
        *tally_of(output, frame) -= cost_of(frame);
        if (written < frame->size) {
            output->writing = true;
            if (!self->transport->write_rest(self->link, frame, written))
                connection_drop(self);
            return i + 1;
        }
        written -= frame->size;
        shared_frame_release(frame);
    }
    return first + count;
}

void output_flush(connection *self)
{
    connection_output *output = &self->output;
    if (output->count == 0 || output->writing || self->phase == CONNECTION_CLOSED)
        return;
    size_t sent = 0;
    while (sent < output->count && !output->writing)
        sent = write_frames(self, sent);
    output->count -= sent;
    memmove(output->queue, output->queue + sent, output->count * sizeof *output->queue);
    if (output->count == 0 && output->capacity > KEPT_CAPACITY)
        output_release(self);
}

void connection_on_written(connection *self)
{
    self->output.writing = false;
    connection_touch(self);
}

bool output_is_drained(const connection *self)
{
    return self->output.count == 0 && !self->output.writing;
}

bool output_is_backed_up(const connection *self)
{
    // The rest of their half is for the replies to requests that rooms already hold.
    return self->output.other_bytes > self->hub->limits.max_queue_bytes / 4;
}

void output_release(connection *self)
{
    connection_output *output = &self->output;
    for (size_t i = 0; i < output->count; i++)
        shared_frame_release(output->queue[i]);
    free(output->queue);
    output->queue = NULL;
    output->count = output->capacity = 0;
}

static bool would_overflow(const connection *self, const shared_frame *frame)
{
    const connection_output *output = &self->output;
    const uint64_t half_bytes = self->hub->limits.max_queue_bytes / 2;
    if (frame->is_snapshot)
        return output->snapshot_bytes > 0 && output->snapshot_bytes + cost_of(frame) > half_bytes;
    // A long list of rooms is no fault of the client's, even with other replies before it.
    return output->other_bytes > half_bytes;
}

static bool has_room_for(connection *self, const shared_frame *frame)
{
    // What is queued may only be waiting for the end of this round, and not for the client.
    if (would_overflow(self, frame))
        output_flush(self);
    return !would_overflow(self, frame);
}

// What must arrive

void output_send(connection *self, const Orrery__V1__ServerMessage *message)
{
    if (self->phase >= CONNECTION_LINGERING)
        return;
    shared_frame *frame = shared_frame_encode(message, NULL, 0);
    if (!frame) {
        connection_drop(self);
        return;
    }
    if (!has_room_for(self, frame))
        connection_dismiss(self, WIRE_CODE(TOO_SLOW),
                           "the client has left more than %" PRIu64
                           " bytes of replies unread (half of --max-queue-bytes)",
                           self->hub->limits.max_queue_bytes / 2);
    output_enqueue(self, frame);
    shared_frame_release(frame);
}

Orrery__V1__Error output_error(const wire_error *error)
{
    Orrery__V1__Error message = ORRERY__V1__ERROR__INIT;
    message.has_code = true;
    message.code = error->code;
    message.message = (char *)error->message;
    return message;
}

Orrery__V1__Reply output_reply_to(uint64_t sequence)
{
    Orrery__V1__Reply reply = ORRERY__V1__REPLY__INIT;
    reply.has_sequence = true;
    reply.sequence = sequence;
    return reply;
}

void output_send_reply(connection *self, Orrery__V1__Reply *reply)
{
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_REPLY;
    message.reply = reply;
    output_send(self, &message);
}

void output_send_outcome(connection *self, Orrery__V1__Reply reply, const wire_error *error)
{
    Orrery__V1__Error refusal;
    if (error) {
        refusal = output_error(error);
        reply.result_case = ORRERY__V1__REPLY__RESULT_ERROR;
        reply.error = &refusal;
    }
    output_send_reply(self, &reply);
}

// Snapshots

void output_start_stream(connection *self, uint32_t tick_rate)
{
    connection_output *output = &self->output;
    output->flow = FLOW_AWAITING_KEYFRAME;
    output->tick_rate = tick_rate;
    output->sent_tick = output->acknowledged_tick = 0;
}

/// The stream runs at most a second of ticks ahead of a client that acknowledges.
static uint64_t unacknowledged_ticks(const connection_output *output)
{
    return output->acknowledges ? output->sent_tick - output->acknowledged_tick : 0;
}

void output_acknowledge(connection *self, uint64_t tick)
{
    connection_output *output = &self->output;
    // One beyond what was sent is left over from another room.
    if (tick > output->sent_tick)
        return;
    output->acknowledges = true;
    if (tick > output->acknowledged_tick)
        output->acknowledged_tick = tick;
    if (output->flow == FLOW_BEHIND)
        connection_touch(self);
}

/// The keyframe that follows will say all that they would have.
static void drop_queued_snapshots(connection_output *output)
{
    size_t kept = 0;
    for (size_t i = 0; i < output->count; i++) {
        if (output->queue[i]->is_snapshot)
            shared_frame_release(output->queue[i]);
        else
            output->queue[kept++] = output->queue[i];
    }
    output->count = kept;
    output->snapshot_bytes = 0;
    // The client cannot acknowledge what it never gets.
    output->acknowledged_tick = output->sent_tick;
}

/// Of the queued snapshots and then `skipped`. Any before a join's keyframe are another room's.
static uint64_t first_queued_event(const connection_output *output, const shared_frame *skipped)
{
    uint64_t first = skipped->first_event;
    for (size_t i = output->count; i-- > 0 && first != NO_EVENT_OWED;)
        if (output->queue[i]->is_snapshot)
            first = output->queue[i]->first_event;
    return first;
}

static void fall_behind(connection *self, uint64_t missed_event)
{
    self->output.flow = FLOW_BEHIND;
    self->output.missed_event = missed_event;
    connection_touch(self);
}

void output_send_snapshot(connection *self, const snapshot_parcel *parcel)
{
    connection_output *output = &self->output;
    if (output->flow == FLOW_AWAITING_KEYFRAME && parcel->keyframe) {
        output->flow = FLOW_STEADY;
        output->sent_tick = output->acknowledged_tick = parcel->tick;
    }
    if (output->flow != FLOW_STEADY || self->phase >= CONNECTION_LINGERING)
        return;
    if (!has_room_for(self, parcel->frame)) {
        fall_behind(self, first_queued_event(output, parcel->frame));
        drop_queued_snapshots(output);
    } else if (unacknowledged_ticks(output) > output->tick_rate) {
        fall_behind(self, parcel->frame->first_event);
    } else {
        // A paused room's steps may come at any speed, and say nothing of how late the client is.
        if (parcel->paused)
            output->acknowledged_tick += parcel->tick - output->sent_tick;
        output->sent_tick = parcel->tick;
        output_enqueue(self, parcel->frame);
    }
}

void output_resync(connection *self)
{
    connection_output *output = &self->output;
    if (output->flow != FLOW_BEHIND || !self->member || !output_is_drained(self) ||
        unacknowledged_ticks(output) > output->tick_rate / 2)
        return;
    output->flow = FLOW_AWAITING_KEYFRAME;
    if (!requests_post_notice(self, ROOM_RESYNC))
        connection_drop(self);
}
