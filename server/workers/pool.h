// Worker threads that run jobs on time and, when they have none, help with large steps. While
// long turns hold the workers, relief threads take the short ones.
//
// To step one system on N threads, make a pool of N - 1 workers, add no job, and give the calling
// thread's workspace `pool_task_runner`.
#ifndef ORRERY_WORKERS_POOL_H
#define ORRERY_WORKERS_POOL_H

#include "workers/schedule.h"

typedef struct pool pool;

typedef struct pool_settings {
    uint32_t workers;
    /// For the workspace that each worker has.
    orr_simd simd;
    /// Called on a worker after a run of turns, and so about once for all the jobs that share a
    /// deadline: the moment to wake whoever takes their output. May be null.
    void (*on_turns_ended)(void *user);
    void *user;
    /// What one step may need of scratch memory, or 0 for any amount.
    size_t max_scratch_bytes;
} pool_settings;

/// Returns null, with the cause in `error`.
pool *pool_create(const pool_settings *settings, orr_error *error);

/// Waits for the turns that are under way, and starts no other. Accepts null.
void pool_destroy(pool *self);

/// As `schedule_add`, from any thread. Due times are on the clock of `uv_hrtime`.
bool pool_add_job(pool *self, job *added);

/// As `schedule_wake`, from any thread.
void pool_wake(pool *self, job *woken);

/// Lends idle workers to one thread outside the pool. It is all zeros for a pool of none.
orr_task_runner pool_task_runner(pool *self);

#endif
