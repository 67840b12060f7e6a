// The benchmark's cases: each is a trial at its published size, with what the report says of it.
#ifndef ORRERY_TESTS_BENCH_CASES_H
#define ORRERY_TESTS_BENCH_CASES_H

#include "bench/trials.h"

/// What a case's time is reported as.
typedef enum bench_timing {
    BENCH_UNTIMED,
    BENCH_MS_A_TICK,
    BENCH_US_A_WORLD,
    BENCH_PLANAR,  ///< For each world, and as the worlds that a core hosts. Its scenes are planar.
    BENCH_THREADS, ///< Orrery alone, on one thread and on several.
} bench_timing;

typedef struct bench_case {
    const char *name;
    bench_trial_fn *run;
    uint32_t size;
    /// What `size` counts.
    const char *size_unit;
    uint32_t ticks;
    bench_timing timing;
    /// What the trial's figure is; null if it is not reported.
    const char *figure;
    const char *ideal;
} bench_case;

enum {
    BENCH_CASE_COUNT = 22
};

extern const bench_case bench_cases[BENCH_CASE_COUNT];

#endif
