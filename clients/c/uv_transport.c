// Carries a client's bytes over TCP on a libuv loop.
#include <orrery/client_uv.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <uv.h>

#include "address.h"
#include "connection.h"

// Drives keep-alives and time-outs when nothing arrives.
#define POLL_INTERVAL_MS 250
// One read takes the snapshot of a few hundred bodies; one write is what waits for a full socket.
#define CHUNK_BYTES 16384
// A slow program may take long over one read, and its acknowledgements must not wait for that.
#define MAX_HOLD_US 2000

typedef struct transport {
    client_transport hooks;
    orr_client *client;
    orr_client_event_fn *on_event;
    void *user;

    /// The caller's, and that of the connection that is wanted.
    server_address first_address, address;
    uv_getaddrinfo_t resolver;
    struct addrinfo *addresses, *next_address;
    uv_connect_t connector;
    uv_tcp_t socket;
    uv_timer_t timer;
    uv_write_t writer;

    /// Handles and look-ups that libuv still holds. The last to finish frees everything.
    int outstanding;
    /// Whether a new connection is wanted, once the last look-up and socket are done with.
    bool dial_wanted;
    /// Whether the look-up that is under way is of an address that is no longer wanted.
    bool lookup_is_stale;
    bool resolving, socket_open, socket_closing, connected, writing, dispatching, destroyed;
    char incoming[CHUNK_BYTES], outgoing[CHUNK_BYTES];
} transport;

static void connect_to_next_address(transport *self);
static void flush(transport *self);
static void on_timer(uv_timer_t *timer);
static void resolve(transport *self);

static uint64_t now_us(void)
{
    return uv_hrtime() / 1000;
}

static void release(transport *self)
{
    if (--self->outstanding > 0)
        return;
    uv_freeaddrinfo(self->addresses);
    client_free(self->client);
    free(self);
}

static void on_timer_closed(uv_handle_t *handle)
{
    release(handle->data);
}

static void on_socket_closed(uv_handle_t *handle)
{
    transport *self = handle->data;
    self->socket_closing = self->writing = false;
    if (self->next_address)
        connect_to_next_address(self);
    else
        resolve(self);
    release(self);
}

static void close_socket(transport *self)
{
    if (self->socket_open) {
        self->socket_closing = true;
        uv_close((uv_handle_t *)&self->socket, on_socket_closed);
    }
    self->socket_open = self->connected = false;
}

static void hang_up(transport *self)
{
    self->next_address = NULL;
    self->dial_wanted = false;
    if (self->resolving)
        uv_cancel((uv_req_t *)&self->resolver);
    close_socket(self);
}

// Lets the loop end, though the client lives on until it is destroyed.
static void stop(transport *self)
{
    hang_up(self);
    uv_timer_stop(&self->timer);
}

static void dial(transport *self, const char *node)
{
    server_address address = self->first_address;
    if (node)
        server_address_parse(node, &address); // The core has checked it.
    self->lookup_is_stale |= strcmp(address.host, self->address.host) != 0 ||
                             strcmp(address.port, self->address.port) != 0;
    self->address = address;
    hang_up(self);
    self->dial_wanted = true;
    resolve(self);
}

static void act_on(transport *self, const orr_client_event *event)
{
    if (event->kind == ORR_CLIENT_EVENT_DIAL) {
        dial(self, event->address);
        return;
    }
    if (event->kind == ORR_CLIENT_EVENT_DISCONNECTED)
        stop(self);
    self->on_event(self->user, self->client, event);
}

static void dispatch(transport *self)
{
    self->dispatching = true;
    const orr_client_event *event;
    for (uint64_t polled_us = now_us(), flushed_us = polled_us;
         !self->destroyed && (event = orr_client_poll(self->client, polled_us));
         polled_us = now_us()) {
        // With DIAL, the output is for the next socket.
        if (polled_us - flushed_us >= MAX_HOLD_US && event->kind != ORR_CLIENT_EVENT_DIAL) {
            flush(self);
            flushed_us = polled_us;
        }
        act_on(self, event);
    }
    self->dispatching = false;
    if (self->destroyed)
        return;
    if (self->client->phase == PHASE_WAITING)
        hang_up(self);
    const uint64_t wait_us = client_wait_us(self->client);
    if (wait_us / 1000 < POLL_INTERVAL_MS)
        uv_timer_start(&self->timer, on_timer, wait_us / 1000 + 1, POLL_INTERVAL_MS);
    flush(self);
}

static void on_timer(uv_timer_t *timer)
{
    dispatch(timer->data);
}

// The event waits for the loop, since this may be within a call of the user's.
static void lose(transport *self, const char *what, int uv_error)
{
    wire_error reason;
    wire_fail(&reason, WIRE_CODE(UNSPECIFIED), "%s: %s", what, uv_strerror(uv_error));
    orr_client_connection_lost(self->client, reason.message);
    hang_up(self);
    uv_timer_start(&self->timer, on_timer, 0, POLL_INTERVAL_MS);
}

// After a failure `writing` stays set. The reading side ends the connection, once it has taken in
// any reason that the server gave.
static void on_written(uv_write_t *request, int status)
{
    transport *self = request->data;
    self->writing = status < 0;
    flush(self);
}

static void flush(transport *self)
{
    while (self->connected && !self->writing) {
        size_t size;
        const char *bytes = orr_client_output(self->client, &size);
        if (size == 0)
            return;
        size = size < CHUNK_BYTES ? size : CHUNK_BYTES;
        uint64_t started_us = now_us();
        uv_buf_t buffer = uv_buf_init((char *)bytes, (unsigned)size);
        int written = uv_try_write((uv_stream_t *)&self->socket, &buffer, 1);
        if (written <= 0) {
            buffer.base = memcpy(self->outgoing, bytes, size);
            self->writing = true;
            int status =
                uv_write(&self->writer, (uv_stream_t *)&self->socket, &buffer, 1, on_written);
            if (status < 0) {
                lose(self, "cannot write to the server", status);
                return;
            }
        }
        orr_client_sent(self->client, written > 0 ? (size_t)written : size, started_us);
    }
}

static void on_allocate(uv_handle_t *handle, size_t suggested_size, uv_buf_t *buffer)
{
    (void)suggested_size;
    transport *self = handle->data;
    *buffer = uv_buf_init(self->incoming, sizeof self->incoming);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer)
{
    transport *self = stream->data;
    if (size >= 0)
        orr_client_receive(self->client, buffer->base, (size_t)size, now_us());
    else if (size == UV_EOF)
        orr_client_connection_lost(self->client, "the server closed the connection");
    else
        lose(self, "the connection was lost", (int)size);
    dispatch(self);
}

static void connect_failed(transport *self, int status)
{
    if (self->next_address && self->socket_open)
        close_socket(self);
    else
        lose(self, "cannot connect", status);
}

static void on_connected(uv_connect_t *request, int status)
{
    transport *self = request->data;
    if (!self->socket_open)
        return;
    if (status == 0)
        status = uv_tcp_nodelay(&self->socket, 1);
    if (status == 0)
        status = uv_read_start((uv_stream_t *)&self->socket, on_allocate, on_read);
    if (status < 0) {
        connect_failed(self, status);
        return;
    }
    self->next_address = NULL;
    self->connected = true;
    flush(self);
}

// A name may have several addresses, and the server listen on one: "localhost" often has two.
static void connect_to_next_address(transport *self)
{
    const struct sockaddr *address = self->next_address->ai_addr;
    self->next_address = self->next_address->ai_next;
    int status = uv_tcp_init(self->timer.loop, &self->socket);
    if (status == 0) {
        self->socket_open = true;
        self->outstanding++;
        status = uv_tcp_connect(&self->connector, &self->socket, address, on_connected);
    }
    if (status < 0)
        connect_failed(self, status);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses)
{
    transport *self = request->data;
    self->resolving = false;
    uv_freeaddrinfo(self->addresses);
    self->addresses = addresses;
    bool wanted =
        !self->destroyed && self->client->phase == PHASE_GREETING && !self->client->input_closed;
    // A look-up that outlasted its attempt serves the next one, unless it was cancelled in time.
    self->dial_wanted = wanted && (status == UV_EAI_CANCELED || self->lookup_is_stale);
    if (self->dial_wanted) {
        resolve(self);
    } else if (wanted && status < 0) {
        lose(self, "cannot find the host", status);
    } else if (wanted) {
        self->next_address = addresses;
        connect_to_next_address(self);
    }
    release(self);
}

// The name is looked up for each connection, since the server may have moved.
static void resolve(transport *self)
{
    if (!self->dial_wanted || self->resolving || self->socket_closing)
        return;
    self->dial_wanted = self->lookup_is_stale = false;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = uv_getaddrinfo(self->timer.loop, &self->resolver, on_resolved, self->address.host,
                                self->address.port, &hints);
    if (status < 0) {
        lose(self, "cannot find the host", status);
        return;
    }
    self->resolving = true;
    self->outstanding++;
}

// Requests made within a callback go out together, after it.
static void on_output_ready(client_transport *hooks)
{
    transport *self = (transport *)hooks;
    if (!self->dispatching)
        flush(self);
}

static void on_destroy(client_transport *hooks)
{
    transport *self = (transport *)hooks;
    flush(self);
    self->destroyed = true;
    stop(self);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

// libuv writes with write(2), which raises SIGPIPE once the server has gone.
static void survive_broken_pipes(void)
{
    struct sigaction action;
    if (sigaction(SIGPIPE, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        signal(SIGPIPE, SIG_IGN);
}

orr_client *orr_client_uv_connect(uv_loop_t *loop, const char *address, const orr_client_def *def,
                                  orr_client_event_fn *on_event, void *user)
{
    transport *self = calloc(1, sizeof *self);
    orr_client *client = self ? orr_client_create(def) : NULL;
    if (!client) {
        free(self);
        return NULL;
    }
    self->hooks = (client_transport){on_output_ready, on_destroy};
    self->client = client;
    self->on_event = on_event;
    self->user = user;
    self->outstanding = 1;
    client->transport = &self->hooks;

    survive_broken_pipes();
    uv_timer_init(loop, &self->timer);
    self->timer.data = self->socket.data = self;
    self->resolver.data = self->connector.data = self->writer.data = self;
    uv_timer_start(&self->timer, on_timer, 0, POLL_INTERVAL_MS);
    if (address && server_address_parse(address, &self->first_address))
        dial(self, NULL);
    else
        client_end(client, ORR_CLIENT_INVALID,
                   "an address is HOST or HOST:PORT, with a port from 1 to 65535");
    return client;
}
