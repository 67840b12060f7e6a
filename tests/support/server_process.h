// Runs the real orrery-server for a test. Link `orrery_test_server`. A failure fails the test.
#ifndef ORRERY_TESTS_SUPPORT_SERVER_PROCESS_H
#define ORRERY_TESTS_SUPPORT_SERVER_PROCESS_H

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/// A list of arguments: `ARGUMENTS("--threads", "1")`.
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct server_process {
    pid_t pid;
    uint16_t port, http_port;
    /// As the server printed it: "127.0.0.1:40123".
    char address[64];
    /// "http://127.0.0.1:40124/".
    char viewer_url[80];
    /// Once it has ended: the start of its standard output, and the end of its standard error.
    char output[16384], log[16384];
    FILE *output_pipe, *log_file;
} server_process;

/// The path of what is started. A test may change it.
extern const char *server_process_program;

/// Starts it with `--port 0` and then `arguments`, which may be null, and waits until it listens.
/// It is killed if the test program dies.
void server_process_start(server_process *self, const char *const *arguments);

/// The same, but its standard error is `log_descriptor`, and `log` stays empty.
void server_process_start_logging_to(server_process *self, int log_descriptor,
                                     const char *const *arguments);

/// Sends SIGTERM, and checks that it exits with 0, as it does only if no sanitizer found anything.
void server_process_stop(server_process *self);

/// Waits for it to end, and returns its exit status, or 128 plus the signal that killed it.
int server_process_wait(server_process *self);

/// Runs it to its end with just these arguments, and returns as `server_process_wait`.
int server_process_run(server_process *self, const char *const *arguments);

#endif
