// An HTTP connection's life: requests in, answers out, its timeouts and its end.
#include "net/http/http_session.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/hub/hub_state.h"
#include "room/tick_clock.h"

/// How long a client has to read its last answer and close.
#define LINGER_MS 5000
/// The most that any phase gets when the server is stopping.
#define STOPPING_MS 1000
/// A reader must take this much within the silence timeout.
#define SLICE_BYTES 65536

static uint64_t patience_ms(const http_session *self)
{
    const server_limits *limits = &self->server->hub->limits;
    if (self->server->stopping)
        return STOPPING_MS;
    if (self->phase == SESSION_LINGERING)
        return LINGER_MS;
    const bool is_new = self->phase == SESSION_IDLE && !self->has_been_answered;
    return is_new || self->phase == SESSION_READING_HEAD ? limits->handshake_timeout_ms
                                                         : limits->silence_timeout_ms;
}

void session_enter(http_session *self, session_phase phase)
{
    http_server *server = self->server;
    self->phase = phase;
    self->since_ns = hub_now_ns(server->hub);
    self->deadline_ns = self->channel ? self->since_ns + patience_ms(self) * NS_PER_MS : 0;
    TAILQ_REMOVE(&server->sessions, self, link);
    TAILQ_INSERT_TAIL(&server->sessions, self, link);
}

// Ending

void session_abandon(http_session *self)
{
    if (self->channel)
        self->channel->calls->close(self->channel);
    self->channel = NULL;
    self->deadline_ns = 0;
}

static void end_exchange(http_session *self)
{
    body_release(self);
    http_reader_destroy(self->exchange.reader);
    free(self->exchange.answer);
    self->exchange = (http_exchange){0};
}

void session_destroy(http_session *self)
{
    session_abandon(self);
    end_exchange(self);
    TAILQ_REMOVE(&self->server->sessions, self, link);
    self->server->session_count--;
    free(self->held);
    free(self);
}

static bool is_in_request(const http_session *self)
{
    return self->channel &&
           (self->phase == SESSION_READING_HEAD || self->phase == SESSION_READING_BODY);
}

void session_on_deadline(http_session *self)
{
    if (!is_in_request(self))
        session_destroy(self);
    else if (self->phase == SESSION_READING_HEAD)
        session_refuse(self, 408, WIRE_CODE(TIMED_OUT),
                       "the headers did not come within %" PRIu64 " ms (--handshake-timeout-ms)",
                       patience_ms(self));
    else
        session_refuse(self, 408, WIRE_CODE(TIMED_OUT),
                       "the body stalled for %" PRIu64 " ms (--silence-timeout-ms)",
                       patience_ms(self));
}

static void on_broken(void *session)
{
    http_session *self = session;
    if (self->phase == SESSION_WITH_ROUTE)
        session_abandon(self);
    else
        session_destroy(self);
}

static void on_input_ended(void *session)
{
    http_session *self = session;
    if (is_in_request(self))
        session_refuse(self, 400, WIRE_CODE(PROTOCOL),
                       "the input ended in the middle of a request");
    else
        on_broken(self);
}

// Reading

static void begin_exchange(http_session *self)
{
    self->exchange.reader = http_reader_create();
    if (self->exchange.reader)
        session_enter(self, SESSION_READING_HEAD);
    else
        session_abandon(self);
}

static void read_request(http_session *self, wire_bytes *input)
{
    http_exchange *exchange = &self->exchange;
    http_reading reading;
    switch (http_reader_next(exchange->reader, input, &reading)) {
    case HTTP_NEED_MORE:
        break;
    case HTTP_HEAD_READ:
        exchange->head = reading.head;
        exchange->body_is_unread = reading.head.has_body;
        session_enter(self, SESSION_WITH_ROUTE);
        http_dispatch(self);
        break;
    case HTTP_BODY_PIECE:
        body_append(self, reading.piece);
        break;
    case HTTP_BODY_READ:
        exchange->body_is_unread = false;
        self->request.body = (wire_bytes){exchange->body, exchange->body_size};
        session_enter(self, SESSION_WITH_ROUTE);
        exchange->after_body(exchange->route_user, &self->request);
        break;
    case HTTP_FAULT:
        session_refuse(self, reading.status, reading.error.code, "%s", reading.error.message);
        break;
    }
}

/// Leaves in `*input` what has to wait for the answer.
static void consume(http_session *self, wire_bytes *input)
{
    if (self->phase == SESSION_IDLE && input->size > 0)
        begin_exchange(self);
    while (input->size > 0 && is_in_request(self))
        read_request(self, input);
    if (self->channel)
        self->channel->calls->set_reading(self->channel, self->phase <= SESSION_READING_BODY);
}

static void on_bytes(void *session, wire_bytes input)
{
    http_session *self = session;
    if (self->phase == SESSION_LINGERING)
        return;
    consume(self, &input);
    if (input.size == 0)
        return;
    free(self->held);
    self->held = malloc(input.size);
    if (self->held)
        self->unread = (wire_bytes){memcpy(self->held, input.data, input.size), input.size};
    else
        session_abandon(self);
}

// Writing

void session_write(http_session *self, const uv_buf_t *buffers, size_t count)
{
    if (self->channel && self->channel->calls->write(self->channel, buffers, count))
        self->write_count++;
    else
        session_abandon(self);
}

void session_send_answer(http_session *self)
{
    uv_buf_t buffers[2];
    size_t count = 0, room = SLICE_BYTES;
    for (size_t i = 0; i < 2; i++) {
        wire_bytes *part = &self->exchange.unwritten[i];
        const size_t size = part->size < room ? part->size : room;
        if (size == 0)
            continue;
        buffers[count++] = channel_buffer(part->data, size);
        *part = (wire_bytes){part->data + size, part->size - size};
        room -= size;
    }
    // Progress does not put off the end of a server that is stopping.
    if (self->phase != SESSION_WRITING || !self->server->stopping)
        session_enter(self, SESSION_WRITING);
    session_write(self, buffers, count);
    if (self->channel)
        self->channel->calls->set_reading(self->channel, false);
}

static void hand_over(http_session *self)
{
    channel *taken = self->channel;
    self->channel = NULL;
    taken->calls->set_reading(taken, true);
    self->exchange.successor(self->server->hub, taken, self->peer, self->unread);
    session_destroy(self);
}

static void linger(http_session *self)
{
    session_enter(self, SESSION_LINGERING);
    self->channel->calls->end_output(self->channel);
    self->channel->calls->set_reading(self->channel, true);
}

static void finish_answer(http_session *self)
{
    const bool is_last = self->exchange.is_last || self->server->stopping;
    end_exchange(self);
    self->has_been_answered = true;
    if (is_last) {
        linger(self);
    } else {
        session_enter(self, SESSION_IDLE);
        consume(self, &self->unread);
    }
    if (is_last || self->unread.size == 0) {
        free(self->held);
        self->held = NULL;
        self->unread = (wire_bytes){NULL, 0};
    }
}

static void on_written(void *session)
{
    http_session *self = session;
    const http_exchange *exchange = &self->exchange;
    if (--self->write_count > 0 || self->phase != SESSION_WRITING)
        return;
    if (exchange->unwritten[0].size + exchange->unwritten[1].size > 0)
        session_send_answer(self);
    else if (exchange->successor && !self->server->stopping)
        hand_over(self);
    else
        finish_answer(self);
}

void http_accept(void *server, channel *link, const char *peer)
{
    static const channel_events events = {on_bytes, on_written, on_input_ended, on_broken};
    http_session *self = calloc(1, sizeof *self);
    if (!self) {
        link->calls->close(link);
        return;
    }
    self->server = server;
    self->channel = link;
    snprintf(self->peer, sizeof self->peer, "%s", peer);
    link->events = &events;
    link->user = self;
    TAILQ_INSERT_TAIL(&self->server->sessions, self, link);
    self->server->session_count++;
    session_enter(self, SESSION_IDLE);
}
