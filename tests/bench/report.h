// Prints the benchmark's tables, in Markdown that also reads well in a terminal.
#ifndef ORRERY_TESTS_BENCH_REPORT_H
#define ORRERY_TESTS_BENCH_REPORT_H

#include "bench/options.h"

typedef struct bench_engines {
    bench_engine *items[BENCH_MAX_ENGINES];
    size_t count;
} bench_engines;

/// Those of `engines` that run planar cases, or those that run the others.
bench_engines bench_engines_for(const bench_engines *engines, bool is_planar);

/// A case's median run on each engine that runs it. For BENCH_THREADS: on one thread, and on
/// several.
typedef struct bench_row {
    bench_result results[BENCH_MAX_ENGINES];
} bench_row;

/// `rows` has one for each of the options' cases.
void bench_report(const bench_options *options, const bench_engines *engines,
                  const bench_row *rows);

#endif
