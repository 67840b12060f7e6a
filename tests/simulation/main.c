// Runs the whole server from seeds, on a fake clock, network and disk.
//
//     orrery-simulation                    the first few seeds
//     orrery-simulation SEED               that seed, with its trace
//     orrery-simulation FIRST COUNT        that many seeds
//     orrery-simulation FIRST COUNT CHECK  succeeds only if one of them fails that check
//
// Seeds run in a child process, so that one which crashes or hangs is named too.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "simulation/run.h"
#include "support/test.h"

#define DEFAULT_SEED_COUNT 50
/// One seed in so many runs twice, to show that it alone decides what happens.
#define REPEAT_PERIOD 20
/// A seed takes a few seconds at most, even with sanitizers.
#define MAX_SEED_S 120

/// Both processes share it.
typedef struct progress {
    const char *program;
    uint64_t seed, end;
    bool prints_trace;
    findings found;
} progress;

static void every_seed_keeps_the_promises(void **state)
{
    progress *self = *state;
    for (; self->seed < self->end; self->seed++) {
        alarm(MAX_SEED_S);
        const uint64_t digest = run_seed(self->seed, &self->found, self->prints_trace);
        say("the digest of the trace is %016" PRIx64, digest);
        findings ignored = {0};
        if (self->prints_trace || self->seed % REPEAT_PERIOD == 1)
            require("determinism", run_seed(self->seed, &ignored, false) == digest,
                    "a second run has another trace");
    }
}

/// Returns false at the first seed that fails.
static bool run_in_child(progress *self)
{
    const pid_t child = fork();
    if (child == 0) {
        const struct CMUnitTest tests[] = {
            cmocka_unit_test_prestate(every_seed_keeps_the_promises, self)};
        exit(cmocka_run_group_tests(tests, NULL, NULL));
    }
    int status = 0;
    const bool has_passed = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    if (!has_passed && self->seed < self->end)
        printf("seed %" PRIu64 " has failed; for its trace, run: %s %" PRIu64 "\n", self->seed,
               self->program, self->seed);
    return has_passed;
}

/// A bug may break other things first, or crash.
static bool find_failure_of(progress *self, const char *check)
{
    for (; self->seed < self->end && !run_in_child(self); self->seed++)
        if (strcmp(self->found.failed_check, check) == 0)
            return true;
    printf("no seed has failed the check of %s\n", check);
    return false;
}

static bool run_and_report(progress *self)
{
    const uint64_t seed_count = self->end - self->seed;
    if (!run_in_child(self))
        return false;
    printf("%" PRIu64 " seeds have passed, with:\n", seed_count);
    return trace_report(&self->found, seed_count);
}

static bool parse(const char *text, uint64_t *number)
{
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && *number < UINT64_MAX / 2;
}

int main(int count, char **arguments)
{
    uint64_t first = 1, seed_count = count == 2 ? 1 : DEFAULT_SEED_COUNT;
    if (count > 4 || (count > 1 && !parse(arguments[1], &first)) ||
        (count > 2 && !parse(arguments[2], &seed_count))) {
        fprintf(stderr, "usage: %s [SEED | FIRST COUNT [CHECK]]\n", arguments[0]);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    progress *self =
        mmap(NULL, sizeof *self, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (self == MAP_FAILED)
        return EXIT_FAILURE;
    *self = (progress){.program = arguments[0],
                       .seed = first,
                       .end = first + seed_count,
                       .prints_trace = count == 2};
    const bool has_passed = count == 4 ? find_failure_of(self, arguments[3]) : run_and_report(self);
    return has_passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
