// Accepts clients, and moves bytes between their sockets and the users of their channels.
#include "net/transport/tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <unistd.h>

/// Bytes that the kernel may hold unsent. Left alone it takes megabytes for a stalled client, all
/// of it stale by the time that it is read, before the server can tell.
#define UNSENT_BYTES 32768

typedef struct tcp_link {
    channel channel;
    /// Its `data` is the link.
    uv_tcp_t socket;
    tcp_listener *listener;
    /// Whether its last read filled the buffer.
    bool had_its_turn;
} tcp_link;

static uv_stream_t *stream_of(channel *link)
{
    return (uv_stream_t *)&((tcp_link *)link)->socket;
}

static tcp_traffic *traffic_of(channel *link)
{
    return &((tcp_link *)link)->listener->traffic;
}

static void set_unsent_limit(channel *link, int bytes)
{
    uv_os_fd_t descriptor = -1;
    if (uv_fileno((uv_handle_t *)stream_of(link), &descriptor) == 0)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

// Reading

static void lend_buffer(uv_handle_t *socket, size_t suggested, uv_buf_t *buffer)
{
    (void)suggested;
    tcp_link *self = socket->data;
    // libuv reads a busy socket 32 times in a row. Given no buffer, it moves on to the others.
    const unsigned size = self->had_its_turn ? 0 : TCP_READ_BYTES;
    self->had_its_turn = false;
    *buffer = uv_buf_init((char *)self->listener->read_buffer, size);
}

static void on_read(uv_stream_t *socket, ssize_t size, const uv_buf_t *buffer)
{
    tcp_link *self = socket->data;
    const channel *link = &self->channel;
    if (size > 0) {
        self->listener->traffic.received_bytes += (size_t)size;
        self->had_its_turn = size == TCP_READ_BYTES;
        link->events->on_bytes(link->user, (wire_bytes){(uint8_t *)buffer->base, (size_t)size});
    } else if (size == UV_EOF) {
        link->events->on_input_ended(link->user);
    } else if (size < 0 && size != UV_ENOBUFS) {
        link->events->on_broken(link->user);
    }
}

static void set_reading(channel *link, bool reading)
{
    if (reading)
        uv_read_start(stream_of(link), lend_buffer, on_read);
    else
        uv_read_stop(stream_of(link));
}

// Writing

static size_t try_write(channel *link, const uv_buf_t *buffers, size_t count)
{
    // If the link is broken, the `write` that follows finds that out.
    uv_stream_t *stream = stream_of(link);
    uv_os_fd_t descriptor = -1;
    // libuv would use `write`, which first goes through all that the kernel does for files.
    const bool sends = count == 1 && stream->write_queue_size == 0 &&
                       uv_fileno((uv_handle_t *)stream, &descriptor) == 0;
    const ssize_t written = sends ? send(descriptor, buffers->base, buffers->len, 0)
                                  : uv_try_write(stream, buffers, (unsigned)count);
    const size_t size = written > 0 ? (size_t)written : 0;
    traffic_of(link)->sent_bytes += size;
    return size;
}

static void on_written(uv_write_t *request, int status)
{
    const uv_handle_t *socket = (uv_handle_t *)request->handle;
    const channel *link = socket->data;
    free(request);
    if (uv_is_closing(socket))
        return;
    if (status == 0)
        link->events->on_written(link->user);
    else
        link->events->on_broken(link->user);
}

static bool write_all(channel *link, const uv_buf_t *buffers, size_t count)
{
    uv_write_t *request = malloc(sizeof *request);
    if (!request || uv_write(request, stream_of(link), buffers, (unsigned)count, on_written) != 0) {
        free(request);
        return false;
    }
    for (size_t i = 0; i < count; i++)
        traffic_of(link)->sent_bytes += buffers[i].len;
    return true;
}

// Closing

static void stop_pacing(channel *link)
{
    set_unsent_limit(link, INT_MAX);
}

static void end_output(channel *link)
{
    // libuv has nothing queued by now, so this needs none of `uv_shutdown`'s waiting.
    uv_os_fd_t descriptor = -1;
    if (uv_fileno((uv_handle_t *)stream_of(link), &descriptor) == 0)
        shutdown(descriptor, SHUT_WR);
}

static void free_link(uv_handle_t *socket)
{
    free(socket->data);
}

static void close_link(channel *link)
{
    uv_close((uv_handle_t *)stream_of(link), free_link);
}

static const channel_calls tcp = {try_write,   write_all,  set_reading,
                                  stop_pacing, end_output, close_link};

// Accepting

static void accept_client(tcp_listener *self)
{
    const channel_acceptor *acceptor = &self->acceptor;
    const bool has_room = !acceptor->make_room || acceptor->make_room(acceptor->user);
    tcp_link *link = has_room ? calloc(1, sizeof *link) : NULL;
    self->accept_pending = !link;
    if (!link)
        return;
    link->channel.calls = &tcp;
    link->listener = self;
    uv_tcp_init(self->socket.loop, &link->socket);
    link->socket.data = link;
    address peer;
    int peer_size = sizeof peer;
    if (uv_accept((uv_stream_t *)&self->socket, (uv_stream_t *)&link->socket) != 0 ||
        uv_tcp_getpeername(&link->socket, &peer.any, &peer_size) != 0) {
        close_link(&link->channel);
        return;
    }
    self->traffic.accepted++;
    uv_tcp_nodelay(&link->socket, true);
    set_unsent_limit(&link->channel, UNSENT_BYTES);
    set_reading(&link->channel, true);
    acceptor->accept(acceptor->user, &link->channel, address_format(&peer).text);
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

static void init_listener(tcp_listener *self, uv_loop_t *loop, channel_acceptor acceptor)
{
    self->acceptor = acceptor;
    self->accept_pending = false;
    self->traffic = (tcp_traffic){0};
    uv_tcp_init(loop, &self->socket);
}

int tcp_listen(tcp_listener *self, uv_loop_t *loop, channel_acceptor acceptor, address *where)
{
    init_listener(self, loop, acceptor);
    int status = uv_tcp_bind(&self->socket, &where->any, 0);
    // libuv keeps quiet about an address in use until here.
    if (status == 0)
        status = uv_listen((uv_stream_t *)&self->socket, SOMAXCONN, on_client);
    int size = sizeof *where;
    return status == 0 ? uv_tcp_getsockname(&self->socket, &where->any, &size) : status;
}

int tcp_listen_for(tcp_listener *self, uv_loop_t *loop, channel_acceptor acceptor,
                   const tcp_listener *absent)
{
    init_listener(self, loop, acceptor);
    uv_os_fd_t original = -1;
    uv_fileno((const uv_handle_t *)&absent->socket, &original);
    const int copy = fcntl(original, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return uv_translate_sys_error(errno);
    const int status = uv_tcp_open(&self->socket, copy);
    if (status == 0)
        return uv_listen((uv_stream_t *)&self->socket, SOMAXCONN, on_client);
    close(copy);
    return status;
}
