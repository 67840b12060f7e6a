// The benchmark's command line.
#ifndef ORRERY_TESTS_BENCH_OPTIONS_H
#define ORRERY_TESTS_BENCH_OPTIONS_H

#include <orrery/workspace.h>

#include "bench/cases.h"

enum {
    BENCH_MAX_ENGINES = 8,
    BENCH_MAX_REPEATS = 99
};

typedef struct bench_names {
    const char *items[BENCH_MAX_ENGINES];
    size_t count;
} bench_names;

typedef struct bench_options {
    /// The chosen cases, with any size and ticks that were given.
    bench_case cases[BENCH_CASE_COUNT];
    size_t case_count;
    /// None means all.
    bench_names engines;
    bench_names peer_files;
    uint32_t repeats, threads;
    orr_simd simd;
} bench_options;

/// Ends the program after --help, or with status 2 after a mistake.
bench_options bench_parse_options(int argc, char **argv);

/// Says that `value` of `flag` is wrong, and ends the program with status 2.
_Noreturn void bench_refuse(const char *flag, const char *value, const char *cause);

#endif
