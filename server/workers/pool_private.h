// What a pool's workers and its relief threads share.
#ifndef ORRERY_WORKERS_POOL_PRIVATE_H
#define ORRERY_WORKERS_POOL_PRIVATE_H

#include <uv.h>

#include "workers/pool.h"
#include "workers/scratch_space.h"
#include "workers/task_batch.h"

/// It takes this many long turns, over and above one for each worker, to hold up a short one.
#define MAX_RELIEF_THREADS 32
/// Longer than the longest tick.
#define SCRATCH_KEPT_NS UINT64_C(2000000000)

typedef struct worker {
    task_batch batch;
    pool *pool;
    scratch_space scratch;
    uv_thread_t thread;
    /// The start of its first turn since `on_turns_ended`, or 0.
    uint64_t unreported_since_ns;
    uint64_t calls_answered;
    /// Until then its scratch memory is kept, however large, for a room that goes on needing it.
    uint64_t keeps_scratch_until_ns;
    /// When its turn or its helping began, or 0, and how long that is expected to take.
    uint64_t busy_since_ns, expected_ns;
} worker;

typedef struct relief {
    worker threads[MAX_RELIEF_THREADS];
    uint32_t started, free_count;
    /// One free thread keeps watch, and waits on `watch`. The others wait on `reserve`.
    uv_cond_t watch, reserve;
    bool has_watcher;
    /// When the watcher will look again, and whether it takes short jobs meanwhile.
    uint64_t alarm_ns;
    bool is_on_duty;
    /// Room for the length of every thread's turn.
    uint64_t *lengths_ns;
} relief;

struct pool {
    relief relief;
    pool_settings settings;
    /// One more than there are threads: the last holds the batch of the caller from outside.
    worker *workers;
    uint32_t started, busy_count;

    uv_mutex_t lock;
    uv_cond_t changed;
    schedule schedule;
    /// The earliest time that a sleeper waits for. The others wait to be signalled.
    uint64_t alarm_ns;
    uint64_t calls_for_help;
    bool stopping;

    // These are also read without the lock.
    _Atomic uint64_t next_due_ns;
    _Atomic uint32_t sleepers;
    _Atomic bool call_unanswered;
};

// All of these are entered and left with the lock held, but for `relief_open` and `relief_close`.

bool worker_start(pool *self, worker *started, uv_thread_cb life, orr_task_runner runner,
                  orr_error *error);
void worker_take_turn(worker *me, job *taken, uint64_t now_ns);
/// Does what a thread owes before it sleeps. Returns false if there was nothing.
bool worker_tidy_up(worker *me, uint64_t now_ns);
/// After a change to the schedule, sees that somebody will be awake for the next job.
void pool_announce_next_job(pool *self);

bool relief_open(pool *self);
/// Waits for the threads, which end once the pool is stopping.
void relief_close(pool *self);
/// Sees that a free thread keeps watch. It does nothing if no thread can be had.
void relief_post_watcher(pool *self);
/// Tells the watcher that a thread has become busy, for about `expected_ns`.
void relief_note_busy(pool *self, uint64_t expected_ns);

#endif
