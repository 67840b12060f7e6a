// The HTTP server as a whole: which route a request goes to, and how many sessions there are.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "net/http/http_session.h"
#include "net/http/http_text.h"
#include "net/hub/hub_state.h"
#include "room/tick_clock.h"

/// On a full server, a client who has stalled for this long gives way to a new one.
#define STALLED_NS NS_PER_S

http_server *http_create(hub *owner, const http_settings *settings)
{
    http_server *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->hub = owner;
    self->settings = *settings;
    STAILQ_INIT(&self->tables);
    TAILQ_INIT(&self->sessions);
    return self;
}

void http_destroy(http_server *self)
{
    while (self && !STAILQ_EMPTY(&self->tables)) {
        route_table *first = STAILQ_FIRST(&self->tables);
        STAILQ_REMOVE_HEAD(&self->tables, link);
        free(first);
    }
    free(self);
}

// Routes

bool http_add_routes(http_server *self, const http_route *routes, size_t count, void *user)
{
    route_table *table = malloc(sizeof *table);
    if (!table)
        return false;
    *table = (route_table){.routes = routes, .count = count, .user = user};
    STAILQ_INSERT_TAIL(&self->tables, table, link);
    return true;
}

const char *http_header(const http_request *request, const char *name)
{
    return http_reader_header(((const http_session *)request)->exchange.reader, name);
}

static bool matches(const char *pattern, const char *path)
{
    const size_t length = strcspn(pattern, "*");
    return strncmp(pattern, path, length) == 0 && !pattern[length] == !path[length];
}

static const http_route *find_route(const http_server *self, const char *path, void **user)
{
    for (const route_table *table = STAILQ_FIRST(&self->tables); table;
         table = STAILQ_NEXT(table, link)) {
        *user = table->user;
        for (size_t i = 0; i < table->count; i++)
            if (matches(table->routes[i].path, path))
                return &table->routes[i];
    }
    return NULL;
}

/// For OPTIONS, which is how a browser asks what an allowed origin may send, and for a 405.
static void tell_methods(http_session *session, const http_route *route)
{
    http_request *request = &session->request;
    const bool is_asked = strcmp(request->method, "OPTIONS") == 0;
    char headers[512];
    if (is_asked && session->exchange.is_foreign)
        snprintf(headers, sizeof headers,
                 "Access-Control-Allow-Methods: %s\r\n"
                 "Access-Control-Allow-Headers: Authorization, Content-Type\r\n"
                 "Access-Control-Max-Age: 600\r\n",
                 route->methods);
    else
        snprintf(headers, sizeof headers, "Allow: %s\r\n", route->methods);
    wire_error error;
    wire_fail(&error, WIRE_CODE(UNSUPPORTED), "%s takes %s, and not %s",
              wire_quote(request->path).text, route->methods, session->exchange.head.method);
    if (is_asked)
        http_respond(request, &(http_response){.status = 204, .headers = headers});
    else
        http_refuse(request, 405, headers, &error);
}

void http_dispatch(http_session *session)
{
    const http_server *self = session->server;
    http_exchange *exchange = &session->exchange;
    const http_head *head = &exchange->head;
    http_request *request = &session->request;
    *request = (http_request){.method = strcmp(head->method, "HEAD") == 0 ? "GET" : head->method,
                              .path = head->path,
                              .query = head->query,
                              .peer = session->peer,
                              .may_switch = head->may_switch};
    const http_route *route = find_route(self, head->path, &exchange->route_user);
    wire_error error;
    if (!http_guard_admit(&self->settings.guard, head->host, http_header(request, "Origin"),
                          &exchange->is_foreign, &error)) {
        // A browser does not show a page why its WebSocket was refused.
        log_line(self->hub->host.log, LOG_WARNING, "client %s: refused: %s", session->peer,
                 error.message);
        session_refuse(session, 403, error.code, "%s", error.message);
    } else if (!route) {
        wire_fail(&error, WIRE_CODE(UNSUPPORTED), "there is nothing at %s",
                  wire_quote(head->path).text);
        http_refuse(request, 404, NULL, &error);
    } else if (!http_list_has(route->methods, head->method)) {
        tell_methods(session, route);
    } else {
        route->handle(exchange->route_user, request);
    }
}

// Sessions

bool http_make_room(void *server)
{
    http_server *self = server;
    if (self->session_count < self->settings.max_sessions)
        return true;
    http_session *oldest = TAILQ_FIRST(&self->sessions);
    while (oldest && oldest->phase == SESSION_WITH_ROUTE)
        oldest = TAILQ_NEXT(oldest, link);
    if (!oldest || hub_now_ns(self->hub) - oldest->since_ns < STALLED_NS)
        return false;
    session_destroy(oldest);
    return true;
}

/// `visit` may free its session, or move it to the end of the list.
static void visit_sessions(http_server *self, void (*visit)(http_session *each))
{
    http_session *next = TAILQ_FIRST(&self->sessions);
    for (size_t left = self->session_count; left > 0; left--) {
        http_session *each = next;
        next = TAILQ_NEXT(each, link);
        if (each->phase != SESSION_WITH_ROUTE)
            visit(each);
    }
}

static void check_deadline(http_session *session)
{
    if (hub_now_ns(session->server->hub) >= session->deadline_ns)
        session_on_deadline(session);
}

void http_sweep(http_server *self)
{
    visit_sessions(self, check_deadline);
}

static void hurry(http_session *session)
{
    if (session->phase == SESSION_IDLE)
        session_destroy(session);
    else if (session->phase <= SESSION_READING_BODY)
        session_refuse(session, 503, WIRE_CODE(SHUTTING_DOWN), "the server is shutting down");
    else
        session_enter(session, session->phase);
}

void http_stop(http_server *self)
{
    self->stopping = true;
    visit_sessions(self, hurry);
}

bool http_has_stopped(const http_server *self)
{
    return self->stopping && self->session_count == 0;
}
