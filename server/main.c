// orrery-server: reads its options, and serves or simulates.
#include <signal.h>
#include <stdlib.h>

#include "archive.h"
#include "flags.h"
#include "serve.h"
#include "simulate.h"
#include "verify.h"
#include "wire/json.h"
#include "workers/pool.h"
#include "workers/scratch_space.h"

#define EXIT_WRONG_USAGE 2

extern char **environ;

/// This thread simulates or verifies, and borrows the others as a large room does.
static int run_on_threads(const options *wanted)
{
    orr_error error;
    const pool_settings helpers = {.workers = wanted->threads - 1, .simd = wanted->simd};
    pool *workers = pool_create(&helpers, &error);
    scratch_space scratch = {0};
    if (workers)
        scratch_space_open(&scratch, wanted->simd, pool_task_runner(workers),
                           wanted->limits.world.max_memory_bytes, &error);
    orr_workspace *workspace = scratch.workspace;
    int status = EXIT_FAILURE;
    if (workspace && wanted->mode == MODE_VERIFY) {
        status = verify(wanted, workspace, stdout, stderr);
    } else if (workspace) {
        const simulate_options simulation = {.scene_path = wanted->scene_path,
                                             .ticks = wanted->ticks,
                                             .every = wanted->every,
                                             .events = wanted->events,
                                             .settings = wanted->limits.world};
        status = simulate(&simulation, workspace, stdout, stderr);
    } else {
        fprintf(stderr, "orrery-server: %s\n", error.message);
    }
    scratch_space_close(&scratch);
    pool_destroy(workers);
    return status;
}

static int run(const options *wanted)
{
    switch (wanted->mode) {
    case MODE_SERVE:
        return serve(wanted);
    case MODE_SIMULATE:
    case MODE_VERIFY:
        return run_on_threads(wanted);
    case MODE_RECORDINGS:
    case MODE_EXPORT:
    case MODE_IMPORT:
    case MODE_BACKUP:
        return archive(wanted, stdout, stderr);
    case MODE_HELP:
        flags_print_help(stdout);
        break;
    case MODE_VERSION:
        puts("orrery-server " ORRERY_VERSION);
        break;
    }
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    // A limit on the size of files is then a failed write, like a full disk.
    signal(SIGXFSZ, SIG_IGN);
    wire_json_guard_allocator();
    options wanted;
    wire_error error;
    int status = EXIT_WRONG_USAGE;
    if (options_parse(&wanted, argc, argv, environ, &error))
        status = run(&wanted);
    else
        fprintf(stderr, "orrery-server: %s\nTry `orrery-server --help`.\n", error.message);
    options_release(&wanted);
    return status;
}
