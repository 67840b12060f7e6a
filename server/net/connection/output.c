// A client's bounded queue of frames, and what is done when the client cannot keep up with it.
//
// Nothing that is queued is dropped. A client that is behind shuts its gate, and its room then
// makes no snapshots for it. While many replies wait, its requests are not read. Either half of the
// queue takes one frame of any size.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "net/connection/connection.h"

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

static void release_queue(connection_output *output)
{
    for (size_t i = 0; i < output->count; i++)
        shared_frame_release(output->queue[i]);
    free(output->queue);
    output->queue = NULL;
    output->count = output->capacity = 0;
}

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
        release_queue(output);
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
    release_queue(&self->output);
    ack_window_release(&self->output.window);
}

// What must arrive

static bool has_room_for_replies(connection *self)
{
    // A long list of rooms is no fault of the client's, even with other replies before it.
    const uint64_t half_bytes = self->hub->limits.max_queue_bytes / 2;
    // What is queued may only be waiting for the end of this round, and not for the client.
    if (self->output.other_bytes > half_bytes)
        output_flush(self);
    return self->output.other_bytes <= half_bytes;
}

static void send_frame(connection *self, shared_frame *frame)
{
    if (!has_room_for_replies(self))
        connection_dismiss(self, WIRE_CODE(TOO_SLOW),
                           "the client has left more than %" PRIu64
                           " bytes of replies unread (half of --max-queue-bytes)",
                           self->hub->limits.max_queue_bytes / 2);
    output_enqueue(self, frame);
}

void output_send(connection *self, const Orrery__V1__ServerMessage *message)
{
    if (self->phase >= CONNECTION_LINGERING)
        return;
    shared_frame *frame = shared_frame_encode(message, NULL, 0);
    if (frame)
        send_frame(self, frame);
    else
        connection_drop(self);
    shared_frame_release(frame);
}

Orrery__V1__Error output_error(const wire_error *error)
{
    Orrery__V1__Error message = ORRERY__V1__ERROR__INIT;
    message.has_code = true;
    message.code = error->code;
    message.message = (char *)error->message;
    if (error->code == WIRE_CODE(MOVED))
        message.redirect = (Orrery__V1__Redirect *)error->redirect;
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
        meters_count_code(&self->hub->meters.refusals, error->code);
        refusal = output_error(error);
        reply.result_case = ORRERY__V1__REPLY__RESULT_ERROR;
        reply.error = &refusal;
    }
    output_send_reply(self, &reply);
}

// Snapshots

void output_start_stream(connection *self, uint32_t snapshot_rate)
{
    self->output.sent_tick = 0;
    ack_window_restart(&self->output.window, snapshot_rate);
}

void output_acknowledge(connection *self, uint64_t tick)
{
    connection_output *output = &self->output;
    // One beyond what was sent is left over from another room.
    if (tick > output->sent_tick)
        return;
    const bool was_full = ack_window_is_full(&output->window);
    ack_window_acknowledge(&output->window, tick, hub_now_ns(self->hub));
    if (was_full != ack_window_is_full(&output->window))
        connection_touch(self);
}

static bool is_behind(const connection *self)
{
    const connection_output *output = &self->output;
    // A paused room's steps may come at any speed, and are worth a queue.
    if (output->paused)
        return output->snapshot_bytes > self->hub->limits.max_queue_bytes / 4;
    return output->writing || ack_window_is_full(&output->window);
}

void output_pace(connection *self)
{
    if (is_behind(self))
        stream_gate_shut(&self->gate);
    else if (stream_gate_open(&self->gate) && self->room)
        self->hub->host.wake_job(self->hub->host.user, &self->room->job);
}

static void send_applied(connection *self, applied_mark mark)
{
    Orrery__V1__Applied applied = ORRERY__V1__APPLIED__INIT;
    applied.has_sequence = applied.has_tick = true;
    applied.sequence = mark.sequence;
    applied.tick = mark.tick;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_APPLIED;
    message.applied = &applied;
    output_send(self, &message);
}

static void send_snapshot(connection *self, const parcel *sent, applied_mark applied)
{
    connection_output *output = &self->output;
    if (applied.sequence)
        send_applied(self, applied);
    self->hub->meters.sent_snapshots++;
    // A relay's origin has restarted. No later acknowledgement would cover what is in flight.
    if (sent->tick < output->sent_tick)
        ack_window_restart(&output->window, output->window.largest_size - 1);
    output->sent_tick = sent->tick;
    output->paused = sent->paused;
    if (!sent->paused && output->window.is_in_use)
        ack_window_note_sent(&output->window, sent->tick, hub_now_ns(self->hub));
    output_enqueue(self, sent->frame);
}

void output_deliver(parcel *sent)
{
    for (size_t i = 0; i < sent->recipient_count; i++) {
        connection *to = sent->recipients[i].client;
        if (to->phase >= CONNECTION_LINGERING)
            continue;
        if (sent->kind == PARCEL_SNAPSHOT)
            send_snapshot(to, sent, sent->recipients[i].applied);
        else if (sent->kind == PARCEL_MESSAGE)
            send_frame(to, sent->frame);
        else
            connection_dismiss(to, sent->reason->code, "%s", sent->reason->message);
    }
    parcel_destroy(sent);
}
