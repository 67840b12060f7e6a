// Trials: each runs a scene on an engine, times its steps and judges the outcome.
#ifndef ORRERY_TESTS_BENCH_TRIALS_H
#define ORRERY_TESTS_BENCH_TRIALS_H

#include "bench/engine.h"

typedef struct bench_result {
    /// A tick's cost on the calling thread and on the wall clock. Building and judging are left
    /// out.
    double cpu_ms, wall_ms;
    /// For a planar trial: the first of those, over its busiest second alone.
    double busiest_ms;
    /// The measure of quality that the trial states.
    double figure;
    /// Null, or a word for an outcome that makes the figures meaningless, such as "falls".
    const char *failure;
    /// Of the final state; 0 if the engine has no hash.
    uint64_t hash;
} bench_result;

/// `size` goes to the scene's builder in scenes.h. It and `ticks` are above 0.
typedef bench_result bench_trial_fn(bench_engine *engine, uint32_t size, uint32_t ticks);

/// How far the top cube ends from where it began, in metres.
bench_trial_fn bench_run_pyramid;

/// The final kinetic energy, in joules. Fails if a body is lost from the pit.
bench_trial_fn bench_run_pile;

/// The same at restitution 0.5.
bench_trial_fn bench_run_bouncy_pile;

/// `size` rooms stepped in turn, each with a cube kicked every 30th tick. No figure.
bench_trial_fn bench_run_rooms;

/// `size` rooms that have had time to fall asleep. No figure. Fails if a body is awake.
bench_trial_fn bench_run_asleep;

/// The widest gap in any joint at any tick, in metres.
bench_trial_fn bench_run_chains;

/// The same.
bench_trial_fn bench_run_ragdolls;

/// How many bodies end under the terrain.
bench_trial_fn bench_run_terrain;

/// Each tick is 200 x `size` rays at that scene as it starts, and no step. Their mean distance.
bench_trial_fn bench_run_rays;

/// The most that any rod is out of length, in percent, at every tenth tick. Only Orrery runs it.
bench_trial_fn bench_run_net;

/// The same with knots that collide.
bench_trial_fn bench_run_beaded_net;

/// How far the top cube sags, in metres. Fails if the column falls.
bench_trial_fn bench_run_column;

/// How far the heavy cube sinks, in metres. Fails if it goes through the light one.
bench_trial_fn bench_run_heavy_on_light;

/// How many spheres end beyond the wall.
bench_trial_fn bench_run_shots;

/// The height of the first bounce as a share of the drop.
bench_trial_fn bench_run_drop;

/// The last ball's final speed, in metres a second.
bench_trial_fn bench_run_cradle;

/// `size` tables stepped in turn. The farthest that any one's energy strays, as a share of it.
/// Fails if a ball leaves its table.
bench_trial_fn bench_run_break;

/// `size` pits stepped in turn. The most that any one's energy rises, summed over the ticks, as a
/// share of what it began with. Fails if a block leaves its pit.
bench_trial_fn bench_run_blocks;

#endif
