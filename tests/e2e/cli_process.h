// Runs the real `orrery` against a real server. A failure fails the test.
#ifndef ORRERY_TESTS_E2E_CLI_PROCESS_H
#define ORRERY_TESTS_E2E_CLI_PROCESS_H

#include <jansson.h>
#include <stdbool.h>

#include "support/server_process.h"
#include "support/test.h"

typedef struct cli_process {
    pid_t pid;
    /// Null once it has been closed.
    FILE *out;
    FILE *err_file;
    /// Once it has ended: the start of what was not yet read.
    char output[32768], errors[4096];
} cli_process;

/// The test's server, which ORRERY_SERVER names.
extern server_process server;

/// Start a server with the room "lab", in which nothing moves by itself: a ground, a crate of 20 kg
/// on it at the origin, and a ball of 2 kg on it at x = 5. The teardown stops it, if `pid` is set.
int start_lab(void **state);
int stop_lab(void **state);
#define LAB_TEST(name) cmocka_unit_test_setup_teardown(name, start_lab, stop_lab)

/// Stops the server, and starts another with the same room on the same port.
void restart_lab(void);

/// Stops the server, and starts another that has storage.
void restart_lab_with_storage(void);

/// Writes a file that lasts until the teardown, and returns its path.
const char *scratch_file(const char *name, const void *bytes, size_t size);

/// `output` becomes the program's standard output, and `reader` is where the test reads that.
void start_with_output(cli_process *self, const char *program, const char *const *arguments,
                       int output, int reader);

/// Starts `orrery` with its output in a pipe.
void cli_start(cli_process *self, const char *const *arguments);

/// Waits for the end, and fails unless the exit code is this one.
void cli_wait(cli_process *self, int exit_code);

/// Runs `orrery` to its end. The result lasts until the next call.
const cli_process *cli_run(int exit_code, const char *const *arguments);
#define ORRERY(exit_code, ...) cli_run(exit_code, ARGUMENTS(__VA_ARGS__))

/// These return JSON that lasts until the next call of either.
const json_t *parse_json(const char *text);
const json_t *read_json_line(cli_process *self);

/// The number at a path such as "tick_rate.mean" or "position.1".
double number_at(const json_t *json, const char *path);

/// A state line's body, or null.
const json_t *body_named(const json_t *line, const char *name);

void assert_contains(const char *text, const char *part);

#endif
