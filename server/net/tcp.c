// Accepts clients, and moves bytes between their sockets and their connections.
#include "net/tcp.h"

#include <limits.h>
#include <netinet/tcp.h>
#include <stdlib.h>

/// Bytes that the kernel may hold unsent. Left alone it takes megabytes for a stalled client, all
/// of it stale by the time that it is read, before the server can tell.
#define UNSENT_BYTES 32768

typedef struct tcp_link {
    uv_tcp_t socket;
    tcp_listener *listener;
    /// Null once the link is closing.
    connection *connection;
    /// Whether its last read filled the buffer.
    bool had_its_turn;
} tcp_link;

typedef struct slow_write {
    uv_write_t request;
    shared_frame *frame;
    uv_buf_t buffers[];
} slow_write;

static void set_unsent_limit(tcp_link *self, int bytes)
{
    uv_os_fd_t descriptor = -1;
    if (uv_fileno((uv_handle_t *)&self->socket, &descriptor) == 0)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

// Reading

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    tcp_link *self = (tcp_link *)socket;
    // libuv reads a busy socket 32 times in a row. Given no buffer, it moves on to the others.
    const unsigned size = self->had_its_turn ? 0 : TCP_READ_BYTES;
    self->had_its_turn = false;
    *buffer = uv_buf_init((char *)self->listener->read_buffer, size);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    tcp_link *self = (tcp_link *)socket;
    if (size > 0) {
        self->had_its_turn = size == TCP_READ_BYTES;
        connection_on_bytes(self->connection, (wire_bytes){(uint8_t *)buffer->base, (size_t)size});
    } else if (size == UV_EOF) {
        connection_on_input_ended(self->connection);
    } else if (size < 0 && size != UV_ENOBUFS) {
        connection_drop(self->connection);
    }
}

static void set_reading(void *link, bool reading)
{
    if (reading)
        uv_read_start(link, lend_buffer, on_read);
    else
        uv_read_stop(link);
}

// Writing

/// Lists the frame's bytes from `offset` on, as far as there is room. Returns how many buffers.
static size_t list_buffers(const shared_frame *frame, size_t offset, uv_buf_t *buffers, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i < frame->piece_count && count < room; i++) {
        const wire_bytes piece = frame->pieces[i];
        const size_t skipped = offset < piece.size ? offset : piece.size;
        offset -= skipped;
        if (skipped < piece.size)
            buffers[count++] =
                (uv_buf_t){.base = (char *)piece.data + skipped, .len = piece.size - skipped};
    }
    return count;
}

static size_t try_write(void *link, shared_frame *const *frames, size_t frame_count)
{
    uv_buf_t buffers[TRANSPORT_MAX_FRAMES];
    size_t count = 0;
    for (size_t i = 0; i < frame_count; i++)
        count += list_buffers(frames[i], 0, buffers + count, TRANSPORT_MAX_FRAMES - count);
    // If the link is broken, the `write_rest` that follows finds that out.
    const int written = uv_try_write(link, buffers, (unsigned)count);
    return written > 0 ? (size_t)written : 0;
}

static void free_slow_write(slow_write *self)
{
    shared_frame_release(self->frame);
    free(self);
}

static void on_written(uv_write_t *request, int status)
{
    const tcp_link *self = (tcp_link *)request->handle;
    free_slow_write((slow_write *)request);
    if (self->connection && status == 0)
        connection_on_written(self->connection);
    else if (self->connection)
        connection_drop(self->connection);
}

static bool write_rest(void *link, shared_frame *frame, size_t offset)
{
    slow_write *started = malloc(sizeof *started + frame->piece_count * sizeof(uv_buf_t));
    if (!started) {
        shared_frame_release(frame);
        return false;
    }
    started->frame = frame;
    const size_t count = list_buffers(frame, offset, started->buffers, frame->piece_count);
    if (uv_write(&started->request, link, started->buffers, (unsigned)count, on_written) == 0)
        return true;
    free_slow_write(started);
    return false;
}

// Closing

static void stop_pacing(void *link)
{
    set_unsent_limit(link, INT_MAX);
}

static void end_output(void *link)
{
    // libuv has nothing queued by now, so this needs none of `uv_shutdown`'s waiting.
    uv_os_fd_t descriptor = -1;
    if (uv_fileno(link, &descriptor) == 0)
        shutdown(descriptor, SHUT_WR);
}

static void free_link(uv_handle_t *socket)
{
    free(socket);
}

static void close_link(void *link)
{
    ((tcp_link *)link)->connection = NULL;
    uv_close(link, free_link);
}

static const transport tcp = {try_write,   write_rest, set_reading,
                              stop_pacing, end_output, close_link};

// Accepting

static void accept_client(tcp_listener *self)
{
    tcp_link *link = calloc(1, sizeof *link);
    self->accept_pending = !link;
    if (!link)
        return;
    link->listener = self;
    uv_tcp_init(self->socket.loop, &link->socket);
    address peer;
    int peer_size = sizeof peer;
    if (uv_accept((uv_stream_t *)&self->socket, (uv_stream_t *)&link->socket) != 0 ||
        uv_tcp_getpeername(&link->socket, &peer.any, &peer_size) != 0) {
        close_link(link);
        return;
    }
    uv_tcp_nodelay(&link->socket, true);
    set_unsent_limit(link, UNSENT_BYTES);
    set_reading(link, true);
    connection *opened = connection_open(self->hub, &tcp, link, address_format(&peer).text);
    if (!opened)
        close_link(link);
    else if (!uv_is_closing((uv_handle_t *)&link->socket))
        link->connection = opened;
}

static void on_client(uv_stream_t *socket, int status)
{
    if (status == 0)
        accept_client((tcp_listener *)socket);
}

void tcp_retry_accept(tcp_listener *self)
{
    if (self->accept_pending && !uv_is_closing((uv_handle_t *)&self->socket))
        accept_client(self);
}

int tcp_listen(tcp_listener *self, uv_loop_t *loop, hub *owner, address *where)
{
    self->hub = owner;
    self->accept_pending = false;
    uv_tcp_init(loop, &self->socket);
    int status = uv_tcp_bind(&self->socket, &where->any, 0);
    // libuv keeps quiet about an address in use until here.
    if (status == 0)
        status = uv_listen((uv_stream_t *)&self->socket, SOMAXCONN, on_client);
    int size = sizeof *where;
    return status == 0 ? uv_tcp_getsockname(&self->socket, &where->any, &size) : status;
}
