// orrery-bench: runs each case on each engine in turn, so that a busy spell slows all alike.
#define _POSIX_C_SOURCE 200809L

#include <dlfcn.h>
#include <string.h>
#include <strings.h>

#include "bench/orrery_engine.h"
#include "bench/report.h"
#include "workers/pool.h"

static bench_engine *open_orrery(orr_simd simd, orr_task_runner task_runner)
{
    orr_workspace_def workspace = orr_default_workspace();
    workspace.simd = simd;
    workspace.task_runner = task_runner;
    return bench_open_orrery(workspace);
}

static bench_engine *open_peer(const char *file)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "bench_open_peer") : NULL;
    if (!symbol)
        bench_fail("loading a peer", dlerror());
    bench_engine *(*open_engine)(void);
    memcpy(&open_engine, &symbol, sizeof symbol);
    return open_engine();
}

/// Keeps the engine if it is among those wanted, and closes it otherwise.
static void offer(bench_engines *engines, const bench_names *wanted, bench_engine *engine)
{
    bool keep = wanted->count == 0;
    for (size_t i = 0; i < wanted->count; i++)
        keep = keep || strcasecmp(wanted->items[i], engine->name) == 0;
    if (!keep)
        engine->close(engine);
    else if (engines->count == BENCH_MAX_ENGINES)
        bench_refuse("--peer", engine->name, "too many engines");
    else
        engines->items[engines->count++] = engine;
}

static bench_engines open_engines(const bench_options *options)
{
    static const char *const built_peers[] = {BENCH_PEER_FILES NULL};
    const bench_names *wanted = &options->engines;
    bench_engines engines = {0};
    offer(&engines, wanted, open_orrery(options->simd, (orr_task_runner){0}));
    for (const char *const *file = built_peers; *file; file++)
        offer(&engines, wanted, open_peer(*file));
    for (size_t i = 0; i < options->peer_files.count; i++)
        offer(&engines, wanted, open_peer(options->peer_files.items[i]));

    for (size_t i = 0; i < wanted->count; i++) {
        bool found = false;
        for (size_t j = 0; j < engines.count; j++)
            found = found || strcasecmp(wanted->items[i], engines.items[j]->name) == 0;
        if (!found)
            bench_refuse("--engine", wanted->items[i], "not in this build");
    }
    return engines;
}

static void close_engines(const bench_engines *engines)
{
    for (size_t i = 0; i < engines->count; i++)
        engines->items[i]->close(engines->items[i]);
}

static int compare(double a, double b)
{
    return (a > b) - (a < b);
}

static int by_cpu_time(const void *a, const void *b)
{
    return compare(((const bench_result *)a)->cpu_ms, ((const bench_result *)b)->cpu_ms);
}

static int by_wall_time(const void *a, const void *b)
{
    return compare(((const bench_result *)a)->wall_ms, ((const bench_result *)b)->wall_ms);
}

static bench_row run_interleaved(const bench_case *c, const bench_engines *engines,
                                 uint32_t repeats)
{
    bench_result runs[BENCH_MAX_ENGINES][BENCH_MAX_REPEATS];
    for (uint32_t repeat = 0; repeat < repeats; repeat++) {
        fprintf(stderr, "%s: run %u of %u\n", c->name, repeat + 1, repeats);
        for (size_t i = 0; i < engines->count; i++)
            runs[i][repeat] = c->run(engines->items[i], c->size, c->ticks);
    }
    bench_row row = {0};
    for (size_t i = 0; i < engines->count; i++) {
        qsort(runs[i], repeats, sizeof runs[i][0],
              c->timing == BENCH_THREADS ? by_wall_time : by_cpu_time);
        row.results[i] = runs[i][repeats / 2];
    }
    return row;
}

static bench_row run_on_threads(const bench_case *c, const bench_options *options)
{
    const pool_settings settings = {.workers = options->threads - 1, .simd = options->simd};
    orr_error error;
    pool *helpers = pool_create(&settings, &error);
    if (!helpers)
        bench_fail(c->name, error.message);
    const bench_engines engines = {{open_orrery(options->simd, (orr_task_runner){0}),
                                    open_orrery(options->simd, pool_task_runner(helpers))},
                                   2};
    const bench_row row = run_interleaved(c, &engines, options->repeats);
    close_engines(&engines);
    pool_destroy(helpers);
    if (row.results[0].hash != row.results[1].hash)
        bench_fail(c->name, "the hash depends on the number of threads");
    return row;
}

int main(int argc, char **argv)
{
    const bench_options options = bench_parse_options(argc, argv);
    const bench_engines engines = open_engines(&options);
    bench_row rows[BENCH_CASE_COUNT];
    for (size_t i = 0; i < options.case_count; i++) {
        const bench_case *c = &options.cases[i];
        const bench_engines able = bench_engines_for(&engines, c->timing == BENCH_PLANAR);
        if (c->timing == BENCH_THREADS)
            rows[i] = run_on_threads(c, &options);
        else
            rows[i] = run_interleaved(c, &able, c->timing == BENCH_UNTIMED ? 1 : options.repeats);
    }
    bench_report(&options, &engines, rows);
    close_engines(&engines);
    return EXIT_SUCCESS;
}
