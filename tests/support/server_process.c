// Starts orrery-server as a child process, and collects what it prints.
#include "support/server_process.h"

#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/test.h"

#define MAX_ARGUMENTS 64

const char *server_process_program = ORRERY_SERVER_PATH;

/// With a `log_descriptor` of -1, the log is collected.
static void spawn(server_process *self, bool free_port, int log_descriptor,
                  const char *const *arguments)
{
    const char *argv[MAX_ARGUMENTS] = {server_process_program, "--port", "0"};
    size_t count = free_port ? 3 : 1;
    for (; arguments && *arguments; arguments++) {
        assert_true(count + 1 < MAX_ARGUMENTS);
        argv[count++] = *arguments;
    }
    argv[count] = NULL;

    // A file never fills up, so no line is lost while the test is busy.
    *self = (server_process){.log_file = tmpfile()};
    assert_non_null(self->log_file);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    self->pid = fork();
    assert_true(self->pid >= 0);
    if (self->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(log_descriptor < 0 ? fileno(self->log_file) : log_descriptor, STDERR_FILENO);
        close_range(STDERR_FILENO + 1, ~0U, 0);
        execv(argv[0], (char *const *)argv);
        _exit(127);
    }
    close(ends[1]);
    self->output_pipe = fdopen(ends[0], "r");
    assert_non_null(self->output_pipe);
}

void server_process_start(server_process *self, const char *const *arguments)
{
    server_process_start_logging_to(self, -1, arguments);
}

void server_process_start_logging_to(server_process *self, int log_descriptor,
                                     const char *const *arguments)
{
    spawn(self, true, log_descriptor, arguments);
    char line[128];
    if (!fgets(line, sizeof line, self->output_pipe) ||
        sscanf(line, "listening on %63s", self->address) != 1 ||
        !fgets(line, sizeof line, self->output_pipe) ||
        sscanf(line, "viewer at %79s", self->viewer_url) != 1) {
        const int status = server_process_wait(self);
        fail_msg("orrery-server did not start; it exited with %d:\n%s", status, self->log);
        return;
    }
    self->port = (uint16_t)strtoul(strrchr(self->address, ':') + 1, NULL, 10);
    self->http_port = (uint16_t)strtoul(strrchr(self->viewer_url, ':') + 1, NULL, 10);
}

int server_process_wait(server_process *self)
{
    self->output[fread(self->output, 1, sizeof self->output - 1, self->output_pipe)] = '\0';
    while (fgetc(self->output_pipe) != EOF)
        continue;
    fclose(self->output_pipe);
    int status = 0;
    assert_int_equal(waitpid(self->pid, &status, 0), self->pid);

    if (fseek(self->log_file, 1 - (long)sizeof self->log, SEEK_END) != 0)
        rewind(self->log_file);
    self->log[fread(self->log, 1, sizeof self->log - 1, self->log_file)] = '\0';
    fclose(self->log_file);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void server_process_stop(server_process *self)
{
    assert_int_equal(kill(self->pid, SIGTERM), 0);
    const int status = server_process_wait(self);
    if (status != 0) {
        fputs(self->log, stderr);
        fail_msg("orrery-server exited with %d", status);
    }
}

int server_process_run(server_process *self, const char *const *arguments)
{
    spawn(self, false, -1, arguments);
    return server_process_wait(self);
}
