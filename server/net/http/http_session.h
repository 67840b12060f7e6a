// One client of the HTTP server, for the files that make it up.
//
// It takes one request at a time, and reads nothing while that is being answered. Each answer ends
// in an event of the channel's, so a pipeline gets one turn on the loop for each request.
#ifndef ORRERY_NET_HTTP_SESSION_H
#define ORRERY_NET_HTTP_SESSION_H

#include <sys/queue.h>

#include "net/http/http.h"
#include "net/http/http_reader.h"

typedef enum session_phase {
    SESSION_IDLE,
    SESSION_READING_HEAD,
    SESSION_READING_BODY,
    /// A route has the request. The session has no deadline, and is not freed.
    SESSION_WITH_ROUTE,
    SESSION_WRITING,
    /// It discards input until the peer closes. To close with input unread would reset the link,
    /// and the answer might be lost.
    SESSION_LINGERING,
} session_phase;

/// What lasts for one request.
typedef struct http_exchange {
    http_reader *reader;
    http_head head;
    bool is_foreign, body_is_unread;
    void *route_user;

    http_handler *after_body;
    const char *limit_flag;
    uint64_t limit_bytes;
    uint8_t *body;
    size_t body_size, body_capacity;

    /// The answer's head, with the body unless that is static.
    char *answer;
    wire_bytes unwritten[2];
    bool is_last;
    http_successor *successor;
} http_exchange;

typedef struct http_session {
    /// First, so that a route's request leads here.
    http_request request;
    http_server *server;
    /// Null once it has broken.
    channel *channel;
    session_phase phase;
    /// When the phase began or last made progress, and when it has gone on for too long.
    uint64_t since_ns, deadline_ns;
    /// Those that the channel has yet to finish.
    unsigned write_count;
    bool has_been_answered;
    http_exchange exchange;
    /// Bytes that came after the request that is being answered.
    uint8_t *held;
    wire_bytes unread;
    TAILQ_ENTRY(http_session) link;
    char peer[56];
} http_session;

typedef struct route_table {
    const http_route *routes;
    size_t count;
    void *user;
    STAILQ_ENTRY(route_table) link;
} route_table;

struct http_server {
    hub *hub;
    http_settings settings;
    STAILQ_HEAD(, route_table) tables;
    /// In order of `since_ns`.
    TAILQ_HEAD(, http_session) sessions;
    size_t session_count;
    bool stopping;
};

// http_session.c: its life

void session_enter(http_session *self, session_phase phase);

/// Starts a write that ends in an event. If the channel is broken, the next sweep closes it.
void session_write(http_session *self, const uv_buf_t *buffers, size_t count);

/// Starts to write the exchange's `unwritten` bytes.
void session_send_answer(http_session *self);

/// Gives up on a session from within a call that may still use it. The next sweep frees it.
void session_abandon(http_session *self);

/// May free the session.
void session_on_deadline(http_session *self);

void session_destroy(http_session *self);

// http.c: routes

/// Answers a request whose head has been read, or gives it to its route.
void http_dispatch(http_session *session);

// http_body.c: bodies

void body_append(http_session *self, wire_bytes part);

void body_release(http_session *self);

// http_answer.c: answers

/// Refuses the request, and closes the connection after that.
WIRE_PRINTF(4)
void session_refuse(http_session *self, int status, Orrery__V1__ErrorCode code, const char *format,
                    ...);

#endif
