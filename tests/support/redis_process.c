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
#define POLL_US 2000

/// Redis can listen beside a socket that is only bound, and no other process is given that port.
static void reserve_port(redis_process *self)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int on = 1;
    self->reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(self->reservation, (struct sockaddr *)&address, size), 0);
    assert_int_equal(setsockopt(self->reservation, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), 0);
    assert_int_equal(getsockname(self->reservation, (struct sockaddr *)&address, &size), 0);
    self->port = ntohs(address.sin_port);
    snprintf(self->url, sizeof self->url, "redis://127.0.0.1:%u", self->port);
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

/// Redis writes its pid file once it listens.
static void start(redis_process *self)
{
    char pid_path[sizeof self->folder + 8];
    snprintf(pid_path, sizeof pid_path, "%s/pid", self->folder);
    remove(pid_path);
    spawn(self);
    while (access(pid_path, F_OK) != 0 ||
           strncmp(redis_process_ask(self, "DBSIZE"), "LOADING", strlen("LOADING")) == 0) {
        if (waitpid(self->pid, NULL, WNOHANG) == self->pid) {
            self->pid = 0;
            fail_msg("%s did not start; see %s/log, or run ./dev setup", ORRERY_REDIS_SERVER_PATH,
                     self->folder);
        }
        usleep(POLL_US);
    }
}

void redis_process_start(redis_process *self, const char *const *arguments)
{
    *self = (redis_process){.arguments = arguments};
    const char *parent = getenv("TMPDIR");
    snprintf(self->folder, sizeof self->folder, "%s/orrery-redis-XXXXXX", parent ? parent : "/tmp");
    assert_non_null(mkdtemp(self->folder));
    reserve_port(self);
    start(self);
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
    start(self);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void redis_process_stop(redis_process *self)
{
    redis_process_crash(self);
    close(self->reservation);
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

uint64_t redis_process_figure(const redis_process *self, const char *section, const char *start)
{
    const char *found = strstr(redis_process_ask(self, "INFO %s", section), start);
    return found ? strtoull(found + strlen(start), NULL, 10) : 0;
}

void redis_process_settle(const redis_process *self)
{
    static const char script[] =
        "return redis.call('HSET', 'orrery:cluster', 'era', 1, 'settled', 0, 'forgiven', 0, "
        "'heard', redis.call('TIME')[1] * 1000, 'run', ARGV[1])";
    char run[41];
    const char *line = strstr(redis_process_ask(self, "INFO server"), "run_id:");
    assert_true(line && sscanf(line, "run_id:%40s", run) == 1);
    assert_null(strstr(redis_process_ask(self, "EVAL %s 0 %s", script, run), "ERR"));
}
