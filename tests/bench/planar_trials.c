// Runs many planar worlds in turn, each from its own seed, and follows the energy of each.
#include <math.h>

#include "bench/mechanics.h"
#include "bench/run.h"
#include "bench/scenes.h"

enum {
    TICKS_A_SECOND = 60
};

typedef struct energy_log {
    bench_scene scene;
    double first, last;
    /// The farthest that it has been from the first, and the sum of its rises from tick to tick.
    double drift, gained;
} energy_log;

typedef struct planar_trial {
    bench_scene (*build)(uint64_t seed);
    bool (*holds)(bench_vec3 position);
    double (*error)(const energy_log *log);
} planar_trial;

/// NaN if a body is where it cannot be.
static double energy_of(const planar_trial *trial, const bench_run *run, void *world,
                        const bench_scene *scene)
{
    double energy = 0;
    for (size_t i = 0; i < scene->body_count; i++) {
        const bench_state state = run->engine->read(world, i);
        if (!trial->holds(state.position))
            return NAN;
        energy += bench_flat_energy(&scene->bodies[i], &state, scene->gravity);
    }
    return energy;
}

static void note_energy(energy_log *log, double energy)
{
    log->drift = fmax(log->drift, fabs(energy - log->first));
    log->gained += energy < log->last ? 0 : energy - log->last; // It keeps a NaN.
    log->last = energy;
}

static bench_result run_worlds(const planar_trial *trial, bench_engine *engine, uint32_t size,
                               uint32_t ticks)
{
    bench_run run = {
        .engine = engine, .worlds = bench_allocate(size, sizeof(void *)), .world_count = size};
    energy_log *logs = bench_allocate(size, sizeof *logs);
    for (uint32_t i = 0; i < size; i++) {
        logs[i].scene = trial->build(i + 1);
        run.worlds[i] = engine->create_world(engine, &logs[i].scene);
        logs[i].first = logs[i].last = energy_of(trial, &run, run.worlds[i], &logs[i].scene);
    }
    double busiest_ms = 0, before_ms = 0;
    for (uint32_t tick = 1; tick <= ticks; tick++) {
        bench_advance(&run, 1);
        for (uint32_t i = 0; i < size; i++)
            note_energy(&logs[i], energy_of(trial, &run, run.worlds[i], &logs[i].scene));
        if (tick % TICKS_A_SECOND == 0) {
            busiest_ms = fmax(busiest_ms, (run.cpu_ms - before_ms) / TICKS_A_SECOND);
            before_ms = run.cpu_ms;
        }
    }
    double worst = 0;
    bool loses_some = false;
    for (uint32_t i = 0; i < size; i++) {
        loses_some = loses_some || isnan(logs[i].gained);
        worst = fmax(worst, trial->error(&logs[i]));
        bench_scene_free(&logs[i].scene);
    }
    free(logs);
    bench_result result = bench_end(&run, worst, loses_some ? "loses some" : NULL);
    result.busiest_ms = fmax(busiest_ms, result.cpu_ms);
    return result;
}

static bool is_on_table(bench_vec3 position)
{
    return fabs(position.x) < 12.7 && fabs(position.y) < 6.35;
}

static double share_drifted(const energy_log *log)
{
    return log->drift / log->first;
}

bench_result bench_run_break(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_worlds(&(planar_trial){bench_break, is_on_table, share_drifted}, engine, size,
                      ticks);
}

static bool is_in_pit(bench_vec3 position)
{
    return position.y > fabs(position.x);
}

static double share_gained(const energy_log *log)
{
    return log->gained / log->first;
}

bench_result bench_run_blocks(bench_engine *engine, uint32_t size, uint32_t ticks)
{
    return run_worlds(&(planar_trial){bench_blocks, is_in_pit, share_gained}, engine, size, ticks);
}
