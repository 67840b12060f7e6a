// A run: copies of one scene in one engine, stepped in turn against the clock.
#ifndef ORRERY_TESTS_BENCH_RUN_H
#define ORRERY_TESTS_BENCH_RUN_H

#include "bench/trials.h"

typedef struct bench_run {
    bench_engine *engine;
    bench_scene scene;
    void **worlds;
    uint32_t world_count;
    uint32_t timed_ticks;
    double cpu_ms, wall_ms;
} bench_run;

/// Takes `scene` over.
bench_run bench_begin(bench_engine *engine, bench_scene scene, uint32_t world_count);

/// Steps every world `ticks` times, off the clock.
void bench_settle(bench_run *run, uint32_t ticks);

/// Steps every world `ticks` times, on the clock.
void bench_advance(bench_run *run, uint32_t ticks);

typedef struct bench_instant {
    double wall_ms, cpu_ms;
} bench_instant;

bench_instant bench_now(void);

/// Counts the time since `start` as that of so many ticks.
void bench_charge(bench_run *run, bench_instant start, uint32_t ticks);

/// Reads a body of the first world.
bench_state bench_read(const bench_run *run, size_t body);

/// Frees the run and returns its result.
bench_result bench_end(bench_run *run, double figure, const char *failure);

#endif
