// Steps worlds and keeps the time.
#define _POSIX_C_SOURCE 200809L

#include "bench/run.h"

#include <time.h>

#include "bench/scenes.h"

static double now_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec * 1e-6;
}

bench_run bench_begin(bench_engine *engine, bench_scene scene, uint32_t world_count)
{
    bench_run run = {.engine = engine,
                     .scene = scene,
                     .worlds = bench_allocate(world_count, sizeof(void *)),
                     .world_count = world_count};
    for (uint32_t i = 0; i < world_count; i++)
        run.worlds[i] = engine->create_world(engine, &scene);
    return run;
}

void bench_settle(bench_run *run, uint32_t ticks)
{
    for (uint32_t tick = 0; tick < ticks; tick++)
        for (uint32_t i = 0; i < run->world_count; i++)
            run->engine->step(run->worlds[i]);
}

bench_instant bench_now(void)
{
    const double wall_ms = now_ms(CLOCK_MONOTONIC);
    return (bench_instant){wall_ms, now_ms(CLOCK_THREAD_CPUTIME_ID)};
}

void bench_charge(bench_run *run, bench_instant start, uint32_t ticks)
{
    run->cpu_ms += now_ms(CLOCK_THREAD_CPUTIME_ID) - start.cpu_ms;
    run->wall_ms += now_ms(CLOCK_MONOTONIC) - start.wall_ms;
    run->timed_ticks += ticks;
}

void bench_advance(bench_run *run, uint32_t ticks)
{
    const bench_instant start = bench_now();
    bench_settle(run, ticks);
    bench_charge(run, start, ticks);
}

bench_state bench_read(const bench_run *run, size_t body)
{
    return run->engine->read(run->worlds[0], body);
}

bench_result bench_end(bench_run *run, double figure, const char *failure)
{
    bench_result result = {.cpu_ms = run->cpu_ms / run->timed_ticks,
                           .wall_ms = run->wall_ms / run->timed_ticks,
                           .figure = figure,
                           .failure = failure};
    for (uint32_t i = 0; i < run->world_count; i++) {
        if (run->engine->hash)
            result.hash = 31 * result.hash + run->engine->hash(run->worlds[i]);
        run->engine->destroy_world(run->worlds[i]);
    }
    free(run->worlds);
    bench_scene_free(&run->scene);
    return result;
}
