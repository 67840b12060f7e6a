// Hosts the hub on a real loop, real workers and a real clock, from the start to a clean stop.
#include "serve.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cluster/store.h"
#include "descriptors.h"
#include "log_queue.h"
#include "machine.h"
#include "net/http/api.h"
#include "net/http/health.h"
#include "net/http/http_page.h"
#include "net/http/metrics.h"
#include "net/http/stand_in.h"
#include "net/hub/hub.h"
#include "net/transport/delimited.h"
#include "net/transport/tcp.h"
#include "net/transport/websocket.h"
#include "node.h"
#include "relay/relay.h"
#include "rules/library.h"
#include "stock.h"
#include "store/folder.h"
#include "workers/pool.h"
#include "workers/time_slice.h"

typedef struct server {
    uv_loop_t loop;
    uv_async_t mail_arrived;
    uv_prepare_t before_waiting;
    uv_timer_t sweep;
    uv_signal_t terminate, interrupt;
    tcp_listener listener;
    /// The second is for a free port, when the default one is taken.
    tcp_listener http_listeners[2];
    /// The one of those that is in use.
    tcp_listener *http_listener;
    server_limits limits;
    token_secret secret;
    rules_library scripts;
    pool *pool;
    store *store;
    /// Null for a node on its own.
    registry *registry;
    hub *hub;
    relay *relay;
    http_settings http_settings;
    http_server *http;
    bool http_is_stopping;
    http_page *page;
    api *api;
    metrics metrics;
    log_queue *log_queue;
    const logger *log;
} server;

// The hub's host

static void wake_hub(void *user)
{
    uv_async_send(&((server *)user)->mail_arrived);
}

static bool add_job(void *user, job *added)
{
    return pool_add_job(((server *)user)->pool, added);
}

static void wake_job(void *user, job *woken)
{
    pool_wake(((server *)user)->pool, woken);
}

static void do_chore(uv_work_t *request)
{
    chore *started = (chore *)request;
    started->work(started);
}

static void on_chore_done(uv_work_t *request, int status)
{
    (void)status;
    const server *self = request->loop->data;
    hub_finish_chore(self->hub, (chore *)request);
}

static void start_chore(void *user, chore *started)
{
    uv_queue_work(&((server *)user)->loop, &started->host_request, do_chore, on_chore_done);
}

static void on_turns_ended(void *user)
{
    server *self = user;
    if (hub_has_mail(self->hub))
        wake_hub(self);
}

// The loop

static void close_handle(void *handle)
{
    if (uv_handle_get_type(handle) != UV_UNKNOWN_HANDLE && !uv_is_closing(handle))
        uv_close(handle, NULL);
}

/// HTTP outlasts the rooms, so that health checks can tell a server that is stopping from a dead
/// one.
static void stop_http(server *self)
{
    if (self->http_is_stopping)
        return;
    self->http_is_stopping = true;
    close_handle(&self->http_listener->socket);
    http_stop(self->http);
}

static void on_before_waiting(uv_prepare_t *handle)
{
    server *self = handle->loop->data;
    // A session may have ended since a client was left waiting.
    tcp_retry_accept(self->http_listener);
    hub_flush(self->hub);
    if (!hub_has_stopped(self->hub))
        return;
    stop_http(self);
    if (!http_has_stopped(self->http))
        return;
    // The workers and the store go first: either may be about to signal `mail_arrived`.
    pool_destroy(self->pool);
    self->pool = NULL;
    store_close(self->store);
    self->store = NULL;
    if (self->registry)
        self->registry->close(self->registry);
    self->registry = NULL;
    close_handle(&self->mail_arrived);
    close_handle(&self->before_waiting);
    close_handle(&self->sweep);
}

static void on_sweep(uv_timer_t *handle)
{
    server *self = handle->loop->data;
    hub_sweep(self->hub);
    http_sweep(self->http);
    tcp_retry_accept(&self->listener);
}

/// With its handlers gone, a second signal ends the process at once.
static void stop_watching_signals(server *self)
{
    close_handle(&self->terminate);
    close_handle(&self->interrupt);
}

static void stop(void *user)
{
    server *self = user;
    stop_watching_signals(self);
    close_handle(&self->listener.socket);
    hub_stop(self->hub);
    relay_stop(self->relay);
}

static void on_signal(uv_signal_t *handle, int number)
{
    server *self = handle->loop->data;
    log_line(self->log, LOG_INFO, "stopping on %s", number == SIGTERM ? "SIGTERM" : "SIGINT");
    stop_watching_signals(self);
    hub_leave_cluster(self->hub, stop, self);
}

// Starting

static bool fail_in_libuv(wire_error *error, const char *action, int status)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "cannot %s: %s", action, uv_strerror(status));
}

static bool start_workers(server *self, const options *wanted, wire_error *error)
{
    const int status = uv_async_init(&self->loop, &self->mail_arrived, NULL);
    if (status != 0)
        return fail_in_libuv(error, "set up the event loop", status);
    const pool_settings settings = {wanted->threads, wanted->simd, on_turns_ended, self,
                                    wanted->limits.world.max_memory_bytes};
    orr_error cause;
    self->pool = pool_create(&settings, &cause);
    return self->pool || wire_fail(error, WIRE_CODE(LIMIT), "%s", cause.message);
}

static bool watch_signal(server *self, uv_signal_t *handle, int number, wire_error *error)
{
    int status = uv_signal_init(&self->loop, handle);
    if (status == 0)
        status = uv_signal_start(handle, on_signal, number);
    return status == 0 || fail_in_libuv(error, "handle signals", status);
}

static bool load_secret(server *self, const char *path, wire_error *error)
{
    if (!token_secret_load(&self->secret, path, error))
        return wire_error_in_source(error, "--secret-file");
    if (self->secret.key.size < STRONG_SECRET_BYTES)
        log_line(self->log, LOG_WARNING, "--secret-file: %s", SHORT_SECRET_WARNING);
    return true;
}

static bool check_listening(int status, const address *where, const char *flag, wire_error *error)
{
    return status == 0 || wire_fail(error, WIRE_CODE(INVALID), "cannot listen on %s: %s (%s)",
                                    address_format(where).text, uv_strerror(status), flag);
}

static bool add_routes(server *self)
{
    self->page = http_page_create(page_files, self->http_settings.guard.admits_other_ports);
    self->api = api_create(self->hub);
    self->metrics = (metrics){.hub = self->hub,
                              .tcp = &self->listener.traffic,
                              .http = &self->http_listener->traffic,
                              .start_time_s = machine_wall_time_s(NULL)};
    return self->page && self->api && api_add_routes(self->api, self->http) &&
           health_add_routes(self->hub, self->http) &&
           metrics_add_route(&self->metrics, self->http) &&
           http_add_routes(self->http, &websocket_route, 1, NULL) &&
           http_page_add_routes(self->page, self->http);
}

static bool start_http(server *self, const options *wanted, address *where, wire_error *error)
{
    const channel_acceptor acceptor = {http_accept, http_make_room, self->http};
    int status = tcp_listen(self->http_listener, &self->loop, acceptor, where);
    if (status == UV_EADDRINUSE && wanted->http_port_is_default) {
        log_line(self->log, LOG_WARNING, "%s is taken, so HTTP is on a free port (--http-port)",
                 address_format(where).text);
        close_handle(&self->http_listener->socket);
        self->http_listener = &self->http_listeners[1];
        address_set_port(where, 0);
        status = tcp_listen(self->http_listener, &self->loop, acceptor, where);
    }
    return check_listening(status, where, "--http-port", error) &&
           (add_routes(self) || fail_in_libuv(error, "start", UV_ENOMEM));
}

static void warn_of_store(void *user, const char *text)
{
    log_line(((const server *)user)->log, LOG_WARNING, "storage: %s", text);
}

static store *open_redis_store(const server *self, const options *wanted, wire_error *error)
{
    if (wanted->data_path)
        log_line(self->log, LOG_WARNING,
                 "--data is not used: a cluster keeps its rooms and recordings in Redis");
    const redis_store_settings settings = {.url = wanted->cluster.redis,
                                           .keep_ms = wanted->keep_recordings_ms,
                                           .keep_bytes = wanted->keep_recordings_bytes};
    return redis_store_open(&settings, error);
}

static bool open_store(server *self, const options *wanted, wire_error *error)
{
    if (!wanted->data_path && !wanted->cluster.redis)
        return true;
    const folder_settings settings = {.path = wanted->data_path,
                                      .keep_ms = wanted->keep_recordings_ms,
                                      .keep_bytes = wanted->keep_recordings_bytes,
                                      .warn = warn_of_store,
                                      .user = self};
    self->store = wanted->cluster.redis ? open_redis_store(self, wanted, error)
                                        : folder_open(&settings, error);
    if (self->store)
        hub_use_store(self->hub, self->store, wanted->record);
    return self->store != NULL;
}

/// The slow part of the start. The loop is not running yet, so a stand-in answers HTTP.
static bool open_rooms(server *self, const options *wanted, wire_error *error)
{
    if (wanted->origin) {
        const relay_settings settings = {wanted->origin, wanted->origin_token_path};
        self->relay = relay_start(self->hub, &self->loop, &settings, error);
        return self->relay != NULL;
    }
    stand_in *answering = NULL;
    const int status =
        stand_in_start(&answering, self->hub, &self->http_settings, self->http_listener);
    if (status != 0)
        return fail_in_libuv(error, "answer health checks", status);
    const bool opened = open_store(self, wanted, error) &&
                        stock_hub(self->hub, wanted, &self->limits.world, self->log, error);
    stand_in_stop(answering);
    return opened;
}

static bool join_cluster(server *self, const options *wanted, const address *tcp,
                         const address *http, wire_error *error)
{
    const cluster_options *node = &wanted->cluster;
    if (!node->redis)
        return true;
    self->registry = node_create_registry(&self->loop, node, tcp, http, self->log, error);
    if (self->registry)
        hub_join_cluster(self->hub, self->registry, wanted->threads, node->lease_ms);
    return self->registry != NULL;
}

static bool start(server *self, const options *wanted, wire_error *error)
{
    if (wanted->secret_path && !load_secret(self, wanted->secret_path, error))
        return false;
    address where = wanted->address, http_where = wanted->http_address;
    const int status =
        tcp_listen(&self->listener, &self->loop, delimited_acceptor(self->hub), &where);
    if (!check_listening(status, &where, "--port", error) ||
        !start_http(self, wanted, &http_where, error) || !start_workers(self, wanted, error) ||
        !join_cluster(self, wanted, &where, &http_where, error) ||
        !open_rooms(self, wanted, error) || !watch_signal(self, &self->terminate, SIGTERM, error) ||
        !watch_signal(self, &self->interrupt, SIGINT, error))
        return false;
    if (self->registry)
        hub_start_cluster(self->hub);
    machine_return_spare_memory();
    if (!address_is_loopback(&where) && !wanted->secret_path)
        log_line(self->log, LOG_WARNING, "--insecure: whoever can reach %s %s every room",
                 address_format(&where).text, wanted->origin ? "sees" : "controls");
    // Where both streams go to one place, these lines follow those of the start.
    log_queue_flush(self->log_queue);
    http_where = address_to_visit(&http_where);
    printf("listening on %s\nviewer at http://%s/\n", address_format(&where).text,
           address_format(&http_where).text);
    fflush(stdout);
    return true;
}

static bool run(server *self, const options *wanted)
{
    self->loop.data = self;
    uv_prepare_init(&self->loop, &self->before_waiting);
    uv_prepare_start(&self->before_waiting, on_before_waiting);
    uv_timer_init(&self->loop, &self->sweep);
    uv_timer_start(&self->sweep, on_sweep, HUB_SWEEP_PERIOD_MS, HUB_SWEEP_PERIOD_MS);

    wire_error error;
    const bool started = start(self, wanted, &error);
    if (!started) {
        log_line(self->log, LOG_ERROR, "%s", error.message);
        stop(self);
    }
    time_slice_shorten();
    uv_run(&self->loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&self->loop) != 0) {
        log_line(self->log, LOG_ERROR, "the event loop still has handles open");
        return false;
    }
    if (started)
        log_line(self->log, LOG_INFO, "stopped");
    return started;
}

int serve(const options *wanted)
{
    // Otherwise a write to a client who has gone would kill the process.
    signal(SIGPIPE, SIG_IGN);
    // And so would a write beyond the limit on a file's size, which is only a full disk.
    signal(SIGXFSZ, SIG_IGN);
    server self = {.log_queue = log_queue_start(STDERR_FILENO)};
    if (!self.log_queue) {
        fputs("orrery-server: cannot start the log's thread\n", stderr);
        return EXIT_FAILURE;
    }
    self.log = log_queue_logger(self.log_queue);
    self.limits = wanted->limits;
    self.http_listener = &self.http_listeners[0];
    self.http_settings = (http_settings){.guard = wanted->guard, .now_s = machine_wall_time_s};
    self.http_settings.guard.admits_other_ports = wanted->cluster.redis != NULL;
    self.http_settings.max_sessions = descriptors_share_out(wanted, &self.limits, self.log);
    if (wanted->secret_path)
        self.limits.authority = (authority){.secret = &self.secret, .now_s = machine_wall_time_s};
    self.limits.world.scripts = &self.scripts;
    self.limits.world.draw_seed = machine_draw_seed;
    self.limits.world.store = geometry_store_create();
    const hub_host host = {.now_ns = machine_now_ns,
                           .thread_time_ns = machine_thread_time_ns,
                           .wall_time_ms = machine_wall_time_ms,
                           .wake_hub = wake_hub,
                           .add_job = add_job,
                           .wake_job = wake_job,
                           .start_chore = start_chore,
                           .fill_random = machine_fill_random,
                           .user = &self,
                           .log = self.log};
    self.hub = self.limits.world.store ? hub_create(&self.limits, &host) : NULL;
    self.http = self.hub ? http_create(self.hub, &self.http_settings) : NULL;
    const int status = self.http ? uv_loop_init(&self.loop) : UV_ENOMEM;
    if (status != 0)
        log_line(self.log, LOG_ERROR, "cannot start: %s", uv_strerror(status));
    const bool ok = status == 0 && run(&self, wanted);
    http_destroy(self.http);
    http_page_destroy(self.page);
    api_destroy(self.api);
    hub_destroy(self.hub);
    relay_destroy(self.relay);
    geometry_store_release(self.limits.world.store);
    rules_library_release(&self.scripts);
    log_queue_stop(self.log_queue);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
