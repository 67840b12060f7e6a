// Hosts a second HTTP server, which has the health checks alone.
#include "net/http/stand_in.h"

#include <stdlib.h>

#include "net/http/health.h"
#include "net/hub/hub_state.h"

struct stand_in {
    uv_loop_t loop;
    uv_thread_t thread;
    uv_async_t relief;
    uv_timer_t sweep;
    tcp_listener listener;
    /// It never has a room or a connection.
    hub *hub;
    http_server *http;
};

/// Also how long the start may wait for a client who has already gone.
#define SWEEP_PERIOD_MS 10

static void on_sweep(uv_timer_t *handle)
{
    stand_in *self = handle->loop->data;
    http_sweep(self->http);
    tcp_retry_accept(&self->listener);
    if (http_has_stopped(self->http))
        uv_close((uv_handle_t *)handle, NULL);
}

static void on_relieved(uv_async_t *handle)
{
    stand_in *self = handle->loop->data;
    uv_close((uv_handle_t *)handle, NULL);
    uv_close((uv_handle_t *)&self->listener.socket, NULL);
    http_stop(self->http);
    on_sweep(&self->sweep);
}

static void run(void *loop)
{
    uv_run(loop, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *user)
{
    (void)user;
    uv_close(handle, NULL);
}

/// Closes the loop if it fails.
static int start_thread(stand_in *self, const tcp_listener *absent)
{
    self->loop.data = self;
    uv_timer_init(&self->loop, &self->sweep);
    uv_timer_start(&self->sweep, on_sweep, SWEEP_PERIOD_MS, SWEEP_PERIOD_MS);
    const channel_acceptor acceptor = {http_accept, http_make_room, self->http};
    int status = uv_async_init(&self->loop, &self->relief, on_relieved);
    if (status == 0)
        status = tcp_listen_for(&self->listener, &self->loop, acceptor, absent);
    if (status == 0)
        status = uv_thread_create(&self->thread, run, &self->loop);
    if (status != 0) {
        uv_walk(&self->loop, close_handle, NULL);
        run(&self->loop);
        uv_loop_close(&self->loop);
    }
    return status;
}

static void destroy(stand_in *self)
{
    http_destroy(self->http);
    hub_destroy(self->hub);
    free(self);
}

int stand_in_start(stand_in **started, const hub *busy, const http_settings *settings,
                   const tcp_listener *absent)
{
    stand_in *self = calloc(1, sizeof *self);
    if (!self)
        return UV_ENOMEM;
    self->hub = hub_create(&busy->limits, &busy->host);
    self->http = self->hub ? http_create(self->hub, settings) : NULL;
    const bool has_routes = self->http && health_add_starting_routes(self->http);
    int status = has_routes ? uv_loop_init(&self->loop) : UV_ENOMEM;
    if (status == 0)
        status = start_thread(self, absent);
    if (status == 0)
        *started = self;
    else
        destroy(self);
    return status;
}

void stand_in_stop(stand_in *self)
{
    uv_async_send(&self->relief);
    uv_thread_join(&self->thread);
    uv_loop_close(&self->loop);
    destroy(self);
}
