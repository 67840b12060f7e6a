// One `parallel_for` that other threads may help with, without locks.
#ifndef ORRERY_WORKERS_TASK_BATCH_H
#define ORRERY_WORKERS_TASK_BATCH_H

#include <stdatomic.h>

#include <orrery/workspace.h>

#define CACHE_LINE_BYTES 64

/// All zeros is a batch with nothing to do. One thread owns it, and opens and completes it in turn.
typedef struct task_batch {
    /// The tasks that are left: the first in the low half, and one past the last in the high. With
    /// both in one word, a helper that was held up cannot mistake one batch's for the next one's.
    _Alignas(CACHE_LINE_BYTES) _Atomic uint64_t cursor;
    orr_task_fn *task;
    void *context;
    uint32_t count;
    _Alignas(CACHE_LINE_BYTES) _Atomic uint32_t helped;
} task_batch;

void task_batch_open(task_batch *self, orr_task_fn *task, void *context, uint32_t count);

/// For the owner: runs every task that nobody has taken, then waits for those that helpers are in.
void task_batch_complete(task_batch *self);

/// For any other thread: runs one task. Returns false if none is left.
bool task_batch_help(task_batch *self);

#endif
