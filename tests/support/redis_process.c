// Starts redis-server as a child process, and talks to it.
#include "support/redis_process.h"

#include <arpa/inet.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <hiredis.h>

#include "support/test.h"

#define MAX_ARGUMENTS 64
/// Another process may take a port between our finding it free and Redis's binding it.
#define MAX_STARTS 20
#define POLL_US 2000

static uint16_t find_free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int probe = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(probe, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(probe, (struct sockaddr *)&address, &size), 0);
    close(probe);
    return ntohs(address.sin_port);
}

static void spawn(redis_process *self)
{
    char port[8];
    snprintf(port, sizeof port, "%u", self->port);
    const char *argv[MAX_ARGUMENTS] = {ORRERY_REDIS_SERVER_PATH,
                                       "--bind",
                                       "127.0.0.1",
                                       "--port",
                                       port,
                                       "--dir",
                                       self->folder,
                                       "--save",
                                       "",
                                       "--logfile",
                                       "log",
                                       "--pidfile",
                                       "pid"};
    size_t count = 0;
    while (argv[count])
        count++;
    for (const char *const *each = self->arguments; each && *each; each++) {
        assert_true(count + 1 < MAX_ARGUMENTS);
        argv[count++] = *each;
    }
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close_range(STDERR_FILENO + 1, ~0U, 0);
        execv(argv[0], (char *const *)argv);
        _exit(127);
    }
}

/// Redis writes its pid file once it has the port, so no stranger on that port is ever spoken to.
static bool try_to_start(redis_process *self)
{
    char pid_path[sizeof self->folder + 8];
    snprintf(pid_path, sizeof pid_path, "%s/pid", self->folder);
    remove(pid_path);
    spawn(self);
    while (access(pid_path, F_OK) != 0 ||
           strncmp(redis_process_ask(self, "DBSIZE"), "LOADING", strlen("LOADING")) == 0) {
        if (waitpid(self->pid, NULL, WNOHANG) == self->pid)
            return false;
        usleep(POLL_US);
    }
    return true;
}

static void start(redis_process *self, bool keeps_port)
{
    for (int attempt = 0; attempt < MAX_STARTS; attempt++) {
        if (!keeps_port)
            self->port = find_free_port();
        snprintf(self->url, sizeof self->url, "redis://127.0.0.1:%u", self->port);
        if (try_to_start(self))
            return;
    }
    self->pid = 0;
    fail_msg("%s did not start; see %s/log, or run ./dev setup", ORRERY_REDIS_SERVER_PATH,
             self->folder);
}

void redis_process_start(redis_process *self, const char *const *arguments)
{
    *self = (redis_process){.arguments = arguments};
    const char *parent = getenv("TMPDIR");
    snprintf(self->folder, sizeof self->folder, "%s/orrery-redis-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(self->folder));
    start(self, false);
}

void redis_process_crash(redis_process *self)
{
    if (self->pid == 0)
        return;
    assert_int_equal(kill(self->pid, SIGKILL), 0);
    assert_int_equal(waitpid(self->pid, NULL, 0), self->pid);
    self->pid = 0;
}

void redis_process_restart(redis_process *self)
{
    redis_process_crash(self);
    start(self, true);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void redis_process_stop(redis_process *self)
{
    redis_process_crash(self);
    assert_int_equal(nftw(self->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS), 0);
}

const char *redis_process_ask(const redis_process *self, const char *format, ...)
{
    static char text[8192];
    redisContext *context = redisConnect("127.0.0.1", self->port);
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = context && !context->err ? redisvCommand(context, format, arguments) : NULL;
    va_end(arguments);
    if (!reply)
        snprintf(text, sizeof text, "no reply: %s", context ? context->errstr : "out of memory");
    else if (reply->type == REDIS_REPLY_INTEGER)
        snprintf(text, sizeof text, "%lld", reply->integer);
    else if (reply->type == REDIS_REPLY_ARRAY)
        snprintf(text, sizeof text, "%zu", (size_t)reply->elements);
    else
        snprintf(text, sizeof text, "%s", reply->str ? reply->str : "");
    freeReplyObject(reply);
    redisFree(context);
    return text;
}
