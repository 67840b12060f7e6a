// The HTTP/1.1 server, as its host and its routes see it.
//
// Like the hub, it has no sockets or clock of its own, and all of it runs on the hub's thread.
#ifndef ORRERY_NET_HTTP_H
#define ORRERY_NET_HTTP_H

#include "net/http/http_guard.h"
#include "net/transport/channel.h"
#include "net/transport/transport.h"

typedef struct http_server http_server;

// For routes

/// One request. It, and all that it points to, is valid until it is answered. It must be answered
/// exactly once, now or later, even if the client has gone or the server is stopping.
typedef struct http_request {
    /// In capitals. HEAD is given as GET, and the answer's body is left out.
    const char *method;
    /// With its escapes decoded, so it may hold any byte but NUL.
    const char *path;
    /// As it was sent, less the question mark. Empty if there is none.
    const char *query;
    /// The client's address, for the log.
    const char *peer;
    /// Whether it is a well-formed request to upgrade the connection.
    bool may_switch;
    /// Empty until `http_read_body` has read it. Any thread may read it.
    wire_bytes body;
} http_request;

typedef void http_handler(void *user, http_request *request);

typedef struct http_route {
    /// One that ends in `*` takes every longer path that starts with the rest.
    const char *path;
    /// As in an Allow header: "GET, HEAD, PUT". Any other gets 405.
    const char *methods;
    /// Called once the headers are in, and Host and Origin have passed.
    http_handler *handle;
} http_route;

typedef struct http_response {
    int status;
    /// Null if there is no body.
    const char *content_type;
    /// Further lines, each ending in "\r\n", or null. They are copied.
    const char *headers;
    /// It is copied, unless `body_is_static`.
    wire_bytes body;
    /// Whether the body outlives the server. Only such a response may be cached.
    bool body_is_static;
} http_response;

/// The value of the first header of this name, in any case, or null.
const char *http_header(const http_request *request, const char *name);

/// Reads the body, and then calls `then` with the route's `user`. If the body is over
/// `limit_bytes`, malformed or never comes, the server answers and `then` is not called: so hold
/// nothing meanwhile. The refusal names `limit_flag`. Only a route's `handle` may call this.
void http_read_body(http_request *request, uint64_t limit_bytes, const char *limit_flag,
                    http_handler *then);

void http_respond(http_request *request, const http_response *response);

/// Answers with the protocol's `Error` as JSON. `headers` is as in a response.
void http_refuse(http_request *request, int status, const char *headers, const wire_error *error);

/// Takes a channel, which is reading, and the bytes that have already been read from it.
typedef void http_successor(hub *owner, channel *link, const char *peer, wire_bytes early);

/// Answers with 101, and then gives the channel to `take`.
void http_switch_protocols(http_request *request, const char *headers, http_successor *take);

// For the host

typedef struct http_settings {
    http_guard guard;
    /// Connections that have not become WebSockets.
    size_t max_sessions;
    /// Seconds since 1970, for the Date header.
    int64_t (*now_s)(void *user);
} http_settings;

/// Returns null if memory is out.
http_server *http_create(hub *owner, const http_settings *settings);

/// Only once `http_has_stopped`, and before the hub. Accepts null.
void http_destroy(http_server *self);

/// The routes must outlive the server. The first that matches a path takes it. Returns false if
/// memory is out.
bool http_add_routes(http_server *self, const http_route *routes, size_t count, void *user);

/// For a `channel_acceptor` whose `user` is the server. To make room, it closes an idle connection.
bool http_make_room(void *server);

void http_accept(void *server, channel *link, const char *peer);

/// Enforces timeouts. Call it with `hub_sweep`.
void http_sweep(http_server *self);

/// Closes idle connections, and the others once they have their answers.
void http_stop(http_server *self);

bool http_has_stopped(const http_server *self);

#endif
