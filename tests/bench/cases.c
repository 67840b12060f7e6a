// The table of cases, and the one trial that needs the operating system's help.
#define _POSIX_C_SOURCE 200809L

#include "bench/cases.h"

#include <string.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "bench/run.h"
#include "bench/scenes.h"

/// Resident memory, so that an engine pays nothing for what it reserves and never touches.
/// Negative where it cannot be measured.
static double resident_kib(void)
{
#ifdef __GLIBC__
    malloc_trim(0); // Or a later engine would live for free in the pages that an earlier one left.
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file)
        return -1;
    char line[128];
    const char *second_field = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    if (second_field)
        return strtod(second_field, NULL) * (double)sysconf(_SC_PAGESIZE) / 1024;
#endif
    return -1;
}

/// What one more room costs, in KiB. A first room pays for the code and the shared scratch.
static bench_result run_memory(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    bench_run first = bench_begin(engine, bench_room(), 1);
    bench_advance(&first, ticks);
    const double before_kib = resident_kib();
    bench_run run = bench_begin(engine, bench_room(), size);
    bench_advance(&run, ticks);
    const double growth_kib = resident_kib() - before_kib;
    bench_end(&first, 0, NULL);
    return bench_end(&run, growth_kib / size, before_kib < 0 ? "unknown" : NULL);
}

const bench_case bench_cases[BENCH_CASE_COUNT] = {
    {"pyramid", bench_run_pyramid, 40, "rows", 600, BENCH_MS_A_TICK, "top cube moves, m", "0"},
    {"pile", bench_run_pile, 20, "bodies a side", 600, BENCH_MS_A_TICK, "final kinetic energy, J",
     "0"},
    {"bouncy", bench_run_bouncy_pile, 20, "bodies a side", 600, BENCH_MS_A_TICK, NULL, NULL},
    {"rooms", bench_run_rooms, 200, "worlds", 300, BENCH_MS_A_TICK, NULL, NULL},
    {"chains", bench_run_chains, 100, "chains", 600, BENCH_MS_A_TICK, "worst joint gap, m", "0"},
    {"terrain", bench_run_terrain, 500, "cells a side", 600, BENCH_MS_A_TICK, "bodies lost", "0"},
    {"ragdolls", bench_run_ragdolls, 100, "ragdolls", 600, BENCH_MS_A_TICK, "worst joint gap, m",
     "0"},
    {"rays", bench_run_rays, 500, "cells a side", 3, BENCH_MS_A_TICK, "mean distance, m", "alike"},
    {"net", bench_run_net, 100, "knots a side", 300, BENCH_MS_A_TICK, "worst rod's error, %", "0"},
    {"net10x", bench_run_net, 316, "knots a side", 300, BENCH_MS_A_TICK, "worst rod's error, %",
     "0"},
    {"beads", bench_run_beaded_net, 100, "knots a side", 300, BENCH_MS_A_TICK,
     "worst rod's error, %", "0"},
    {"asleep", bench_run_asleep, 200, "worlds", 300, BENCH_US_A_WORLD, NULL, NULL},
    {"column", bench_run_column, 20, "cubes", 3600, BENCH_UNTIMED, "top cube sags, m", "0"},
    {"heavy100", bench_run_heavy_on_light, 100, "to 1 in mass", 600, BENCH_UNTIMED,
     "heavy cube sinks, m", "0"},
    {"heavy1000", bench_run_heavy_on_light, 1000, "to 1 in mass", 600, BENCH_UNTIMED,
     "heavy cube sinks, m", "0"},
    {"shots", bench_run_shots, 10, "spheres", 10, BENCH_UNTIMED, "through the wall", "0"},
    {"drop", bench_run_drop, 5, "metres", 180, BENCH_UNTIMED, "apex / height", "0.64"},
    {"cradle", bench_run_cradle, 5, "balls", 120, BENCH_UNTIMED, "last ball, m/s", "2"},
    {"break", bench_run_break, 200, "tables", 120, BENCH_PLANAR, "energy error, share", "0"},
    {"blocks", bench_run_blocks, 20, "pits", 300, BENCH_PLANAR, "energy gained, share", "0"},
    {"memory", run_memory, 200, "worlds", 30, BENCH_UNTIMED, "KiB a world", "-"},
    {"threads", bench_run_pile, 20, "bodies a side", 600, BENCH_THREADS, NULL, NULL},
};
