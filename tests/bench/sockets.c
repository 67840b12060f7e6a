// Many plain sockets, for targets.sh: clients that only read, and a bare writer to compare with.
//
//   orrery-bench-sockets idle PORT COUNT           say hello, and nothing more
//   orrery-bench-sockets watch PORT COUNT ROOM     take compact snapshots at 30 Hz
//   orrery-bench-sockets follow PORT COUNT ROOM    the same, each with an area of interest
//   orrery-bench-sockets write BYTES COUNT SECONDS print the microseconds of CPU that a write takes
//
// The first three print a line once they are connected, and run until they are killed.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/engine.h"
#include "e2e/socket_client.h"

#define RATE_HZ 30
#define NS_PER_S 1000000000L
#define MOST_BYTES 65536
/// As in the rooms of `orrery load`, whose first body is the turntable.
#define CUBES 64
#define RADIUS_M 4

static char buffer[MOST_BYTES];

static void require(bool holds, const char *action)
{
    if (!holds)
        bench_fail(action, "failed");
}

static void say_what_is_wanted(talker *client, const char *mode, const char *room, long index)
{
    char interest[96] = "";
    if (strcmp(mode, "follow") == 0)
        snprintf(interest, sizeof interest, ", 'interest': {'body': %ld, 'radius': %d}",
                 2 + index % CUBES, RADIUS_M);
    talker_greet(client);
    if (room)
        ask(client, "'join': {'room': '%s', 'encoding': 'compact', 'snapshot_rate': %d%s}", room,
            RATE_HZ, interest);
}

/// With no `mode`, it says nothing.
__attribute__((noreturn)) static void read_for_ever(uint16_t port, long count, const char *mode,
                                                    const char *room)
{
    static server_process server;
    server.port = port;
    const int poller = epoll_create1(0);
    for (long i = 0; i < count; i++) {
        talker *client = client_connect(&server);
        if (mode)
            say_what_is_wanted(client, mode, room, i);
        struct epoll_event wanted = {.events = EPOLLIN, .data.fd = socket_of(client)->descriptor};
        require(epoll_ctl(poller, EPOLL_CTL_ADD, wanted.data.fd, &wanted) == 0, "epoll_ctl");
    }
    if (mode)
        puts("connected");
    fflush(stdout);
    for (struct epoll_event ready[1024];;)
        for (int i = epoll_wait(poller, ready, 1024, -1); i-- > 0;)
            require(read(ready[i].data.fd, buffer, sizeof buffer) > 0, "reading");
}

static double processor_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_writes(const int *sockets, long count, size_t bytes, long seconds)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    const double start_us = processor_us();
    for (long round = 0; round < seconds * RATE_HZ; round++) {
        due.tv_nsec += NS_PER_S / RATE_HZ;
        due.tv_sec += due.tv_nsec / NS_PER_S;
        due.tv_nsec %= NS_PER_S;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        for (long i = 0; i < count; i++)
            require(write(sockets[i], buffer, bytes) == (ssize_t)bytes, "writing");
    }
    return (processor_us() - start_us) / (double)(seconds * RATE_HZ * count);
}

static void write_bare(size_t bytes, long count, long seconds)
{
    struct sockaddr_in where = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof where;
    const int listener = socket(AF_INET, SOCK_STREAM, 0), on = 1;
    int *sockets = calloc((size_t)count, sizeof *sockets);
    require(sockets && bytes <= MOST_BYTES &&
                bind(listener, (struct sockaddr *)&where, size) == 0 &&
                listen(listener, SOMAXCONN) == 0 &&
                getsockname(listener, (struct sockaddr *)&where, &size) == 0,
            "listening");
    const pid_t reader = fork();
    require(reader >= 0, "fork");
    if (reader == 0)
        read_for_ever(ntohs(where.sin_port), count, NULL, NULL);
    for (long i = 0; i < count; i++) {
        sockets[i] = accept(listener, NULL, NULL);
        require(setsockopt(sockets[i], IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0, "accept");
    }
    printf("%.3f\n", time_writes(sockets, count, bytes, seconds));
    kill(reader, SIGKILL);
    waitpid(reader, NULL, 0);
    free(sockets);
}

int main(int argc, char **argv)
{
    if (argc < 4 || (strcmp(argv[1], "idle") != 0 && argc < 5))
        bench_fail("usage", "see the top of tests/bench/sockets.c");
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    const long first = strtol(argv[2], NULL, 10), count = strtol(argv[3], NULL, 10);
    if (strcmp(argv[1], "write") != 0)
        read_for_ever((uint16_t)first, count, argv[1], argv[4]);
    write_bare((size_t)first, count, strtol(argv[4], NULL, 10));
    return EXIT_SUCCESS;
}
