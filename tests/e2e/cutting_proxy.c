// A proxy on loopback that cuts each connection after a random number of bytes.
#include "cutting_proxy.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

// The first connection must last until the welcome, or the client would not try another.
#define MIN_FIRST_BYTES 200
#define MAX_CONNECTIONS 500

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static int without_nagle(int socket)
{
    setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return socket;
}

int connect_to_port(uint16_t port)
{
    const struct sockaddr_in address = loopback(port);
    const int self = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(self, (const struct sockaddr *)&address, sizeof address) == 0)
        return without_nagle(self);
    close(self);
    return -1;
}

static void relay(int client, int upstream, size_t bytes_left)
{
    struct pollfd ends[] = {{client, POLLIN, 0}, {upstream, POLLIN, 0}};
    while (bytes_left > 0 && poll(ends, 2, -1) > 0) {
        const int from = ends[0].revents ? 0 : 1;
        char bytes[4096];
        const ssize_t size =
            read(ends[from].fd, bytes, bytes_left < sizeof bytes ? bytes_left : sizeof bytes);
        if (size <= 0 || send(ends[!from].fd, bytes, (size_t)size, MSG_NOSIGNAL) != size)
            return;
        bytes_left -= (size_t)size;
    }
}

static void serve(int listener, uint16_t server_port, uint32_t max_bytes, uint64_t seed)
{
    for (int i = 0; i < MAX_CONNECTIONS; i++) {
        const int client = without_nagle(accept(listener, NULL, NULL));
        const int upstream = connect_to_port(server_port);
        relay(client, upstream, random_below(&seed, max_bytes) + (i == 0 ? MIN_FIRST_BYTES : 0));
        close(client);
        if (random_below(&seed, 2))
            close(upstream);
    }
}

void cutting_proxy_start(cutting_proxy *self, uint16_t server_port, uint32_t max_bytes,
                         uint64_t seed)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, size), 0);
    assert_int_equal(listen(listener, 8), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &size), 0);
    snprintf(self->address, sizeof self->address, "127.0.0.1:%d", ntohs(address.sin_port));
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        serve(listener, server_port, max_bytes, seed);
        _exit(0);
    }
    close(listener);
}

void cutting_proxy_stop(cutting_proxy *self)
{
    kill(self->pid, SIGKILL);
    waitpid(self->pid, NULL, 0);
}
