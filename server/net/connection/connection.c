// A connection's life: its admission, its timeouts, and an ending whose reason reaches the client.
#include "net/connection/connection.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "log.h"

/// How long a client has to read its goodbye and close: time for a few lost packets.
#define LINGER_NS (5 * NS_PER_S)
/// The same when the server is stopping, and somebody is waiting for that.
#define STOPPING_LINGER_NS NS_PER_S
/// Bounds a client's share of a room's inbox. It holds some 2,000 ordinary commands.
#define MAX_IN_FLIGHT_BYTES (4 << 20)

static uint64_t *gauge_of(const connection *self)
{
    meters *all = &self->hub->meters;
    return self->transport->unframe ? &all->websocket_connections : &all->tcp_connections;
}

static void release_link(connection *self)
{
    --*gauge_of(self);
    self->phase = CONNECTION_CLOSED;
    self->transport->close(self->link);
    user_tally_remove(&self->hub->users, self->counted);
    self->counted = NULL;
    if (self->refused)
        self->hub->refused_count--;
    else
        self->hub->admitted_count--;
}

static bool check_admission(const hub *owner, wire_error *error)
{
    const uint64_t limit = owner->limits.max_connections;
    if (owner->admitted_count >= limit)
        return wire_fail(
            error, WIRE_CODE(LIMIT),
            "the server is at its limit of %" PRIu64 " connections (--max-connections)", limit);
    return hub_check_serving(owner, error);
}

connection *connection_open(hub *owner, const transport *carrier, void *link, const char *peer)
{
    connection *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    const server_limits *limits = &owner->limits;
    self->hub = owner;
    self->transport = carrier;
    self->link = link;
    self->deadline_ns = hub_now_ns(owner) + limits->handshake_timeout_ms * NS_PER_MS;
    self->input.reader.limit_bytes = limits->max_handshake_bytes;
    snprintf(self->peer, sizeof self->peer, "%s", peer);
    LIST_INSERT_HEAD(&owner->connections, self, hub_link);

    ++*gauge_of(self);

    wire_error error;
    self->refused = !check_admission(owner, &error);
    if (!self->refused) {
        owner->admitted_count++;
        return self;
    }
    connection_dismiss(self, error.code, "%s", error.message);
    // With no descriptor or no time to spare for lingering, the goodbye gets one try.
    if (++owner->refused_count > MAX_REFUSED_CONNECTIONS || owner->stopping)
        connection_on_deadline(self, self->deadline_ns);
    return self;
}

void connection_touch(connection *self)
{
    if (!self->touched)
        STAILQ_INSERT_TAIL(&self->hub->touched, self, touched_link);
    self->touched = true;
}

static bool waits_for_server(const connection *self)
{
    return self->awaiting_answer || self->in_flight_bytes > MAX_IN_FLIGHT_BYTES ||
           self->intake.is_spent || talk_gate_holds_up(self) ||
           (self->phase == CONNECTION_OPEN && cluster_is_joining(self->hub));
}

bool connection_is_busy(const connection *self)
{
    return waits_for_server(self) || output_is_backed_up(self);
}

// Ending

void connection_drop(connection *self)
{
    if (self->phase != CONNECTION_CLOSED)
        release_link(self);
    connection_touch(self);
}

void connection_end(connection *self, const wire_error *reason)
{
    const bool was_open = self->phase <= CONNECTION_OPEN;
    const uint64_t deadline_ns =
        hub_now_ns(self->hub) + (self->hub->stopping ? STOPPING_LINGER_NS : LINGER_NS);
    if (was_open || deadline_ns < self->deadline_ns)
        self->deadline_ns = deadline_ns;
    if (!was_open)
        return;
    self->phase = CONNECTION_ENDING;
    connection_touch(self);
    if (!reason)
        return;
    meters_count_code(&self->hub->meters.goodbyes, reason->code);
    if (self->transport->note_goodbye)
        self->transport->note_goodbye(self->link, reason->code);
    Orrery__V1__Error error = output_error(reason);
    Orrery__V1__Goodbye goodbye = ORRERY__V1__GOODBYE__INIT;
    goodbye.reason = &error;
    Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
    message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_GOODBYE;
    message.goodbye = &goodbye;
    self->goodbye = shared_frame_encode(&message, NULL, 0);
}

void connection_dismiss(connection *self, Orrery__V1__ErrorCode code, const char *format, ...)
{
    if (self->phase > CONNECTION_OPEN)
        return;
    wire_error reason;
    va_list arguments;
    va_start(arguments, format);
    wire_vfail(&reason, code, format, arguments);
    va_end(arguments);
    log_line(self->hub->host.log, LOG_WARNING, "client %s: dismissed: %s", self->peer,
             reason.message);
    connection_end(self, &reason);
}

static void say_last_words(connection *self)
{
    self->phase = CONNECTION_LINGERING;
    self->transport->stop_pacing(self->link);
    shared_frame *goodbye = self->goodbye;
    self->goodbye = NULL;
    if (goodbye)
        output_enqueue(self, goodbye);
    shared_frame_release(goodbye);
}

static void destroy(connection *self)
{
    LIST_REMOVE(self, hub_link);
    shared_frame_release(self->goodbye);
    output_release(self);
    identity_release(&self->identity);
    free(self);
}

/// A write may make room for the replies to input that is held, and no event would follow it.
static void read_and_write(connection *self)
{
    for (bool made_room = true; made_room;) {
        if (self->phase <= CONNECTION_OPEN)
            input_resume(self);
        if (self->phase == CONNECTION_ENDING && self->in_flight_bytes == 0)
            say_last_words(self);
        const bool was_backed_up = output_is_backed_up(self);
        output_flush(self);
        made_room = was_backed_up && !output_is_backed_up(self);
    }
}

void connection_settle(connection *self)
{
    read_and_write(self);
    if (self->phase == CONNECTION_OPEN)
        output_pace(self);

    if (self->phase == CONNECTION_LINGERING && output_is_drained(self)) {
        if (self->input.ended)
            release_link(self);
        else if (!self->output.ended)
            self->transport->end_output(self->link);
        self->output.ended = true;
    }
    if (self->phase > CONNECTION_OPEN) {
        input_release(self);
        // If memory is out, its deadline brings it here again.
        if (self->member)
            posting_send(self, self->room, ROOM_LEAVE, NULL);
    }
    self->touched = false;
    if (self->phase == CONNECTION_CLOSED && self->in_flight_bytes == 0 && !self->room)
        destroy(self);
}

// Timeouts

/// A client is probed after this, and dropped after as long again.
static uint64_t half_silence_ns(const connection *self)
{
    return self->hub->limits.silence_timeout_ms * NS_PER_MS / 2;
}

void connection_reset_silence(connection *self)
{
    self->probed = false;
    self->deadline_ns = hub_now_ns(self->hub) + half_silence_ns(self);
}

static void on_silence(connection *self, uint64_t now_ns)
{
    if (waits_for_server(self)) {
        connection_reset_silence(self);
    } else if (self->probed && output_is_backed_up(self)) {
        connection_dismiss(self, WIRE_CODE(TOO_SLOW),
                           "the client left its replies unread for %" PRIu64
                           " ms (--silence-timeout-ms)",
                           self->hub->limits.silence_timeout_ms);
    } else if (self->probed) {
        connection_dismiss(self, WIRE_CODE(TIMED_OUT),
                           "the client sent nothing for %" PRIu64
                           " ms, even when probed (--silence-timeout-ms)",
                           self->hub->limits.silence_timeout_ms);
    } else {
        self->probed = true;
        self->deadline_ns = now_ns + half_silence_ns(self);
        Orrery__V1__Probe probe = ORRERY__V1__PROBE__INIT;
        Orrery__V1__ServerMessage message = ORRERY__V1__SERVER_MESSAGE__INIT;
        message.event_case = ORRERY__V1__SERVER_MESSAGE__EVENT_PROBE;
        message.probe = &probe;
        output_send(self, &message);
    }
}

void connection_on_deadline(connection *self, uint64_t now_ns)
{
    if (self->phase == CONNECTION_GREETING) {
        connection_dismiss(self, WIRE_CODE(TIMED_OUT),
                           "no hello came within %" PRIu64 " ms (--handshake-timeout-ms)",
                           self->hub->limits.handshake_timeout_ms);
    } else if (self->phase == CONNECTION_OPEN) {
        on_silence(self, now_ns);
    } else {
        if (self->phase == CONNECTION_ENDING)
            say_last_words(self);
        output_flush(self);
        connection_drop(self);
    }
}
