// A redis-server of a test's own, on a free loopback port and in a folder of its own.
#ifndef ORRERY_TESTS_SUPPORT_REDIS_PROCESS_H
#define ORRERY_TESTS_SUPPORT_REDIS_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct redis_process {
    /// 0 while it is down. Signal it to pause it.
    pid_t pid;
    uint16_t port;
    /// The socket that keeps the port while Redis is down.
    int reservation;
    /// redis://127.0.0.1:PORT
    char url[32];
    char folder[256];
    const char *const *arguments;
} redis_process;

/// Returns once it answers. `arguments` is null, or a list that ends in null and lasts, such as
/// {"--appendonly", "yes", NULL}. Without them it saves nothing. It dies with the test.
void redis_process_start(redis_process *self, const char *const *arguments);

/// SIGKILL. Its files stay.
void redis_process_crash(redis_process *self);

/// On the same port and files, after a crash if it is still up.
void redis_process_restart(redis_process *self);

/// Also removes its folder.
void redis_process_stop(redis_process *self);

/// Runs one command, in hiredis's format, as the default user. Returns its string, status, error
/// or number as text, which lasts until the next call; "" for nil, and an array's length.
const char *redis_process_ask(const redis_process *self, const char *format, ...);

/// The number that follows `start` in that section of INFO, or 0 if there is no such line.
uint64_t redis_process_figure(const redis_process *self, const char *section, const char *start);

/// Before any node has come: spares them the lease for which a new Redis gives out no names.
void redis_process_settle(const redis_process *self);

#endif
