// Answers health checks. They need no token, and tell nothing of rooms or clients.
#include "net/http/health.h"

#include <string.h>

#include "net/hub/hub.h"

#define RETRY_SOON "Retry-After: 1\r\n"

static void on_alive(void *user, http_request *request)
{
    (void)user;
    static const char text[] = "ok\n";
    http_respond(request, &(http_response){.status = 200,
                                           .content_type = "text/plain; charset=utf-8",
                                           .body = {(const uint8_t *)text, strlen(text)}});
}

static void on_ready(void *checked, http_request *request)
{
    wire_error reason;
    if (hub_check_ready(checked, &reason))
        on_alive(NULL, request);
    else
        http_refuse(request, 503, RETRY_SOON, &reason);
}

static void on_too_early(void *user, http_request *request)
{
    (void)user;
    static const wire_error starting = {.code = WIRE_CODE(WRONG_STATE),
                                        .message = "the server is starting"};
    http_refuse(request, 503, RETRY_SOON, &starting);
}

bool health_add_routes(hub *checked, http_server *server)
{
    static const http_route routes[] = {{"/healthz", "GET, HEAD", on_alive},
                                        {"/readyz", "GET, HEAD", on_ready}};
    return http_add_routes(server, routes, sizeof routes / sizeof *routes, checked);
}

bool health_add_starting_routes(http_server *server)
{
    static const http_route routes[] = {{"/healthz", "GET, HEAD", on_alive},
                                        {"*", "GET, HEAD, PUT, DELETE", on_too_early}};
    return http_add_routes(server, routes, sizeof routes / sizeof *routes, NULL);
}
