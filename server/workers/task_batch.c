// Hands out a batch's tasks by atomic increment.
#include "workers/task_batch.h"

#include <sched.h>

/// A few microseconds, which is what a task takes. After that its helper has probably lost its
/// core, and may need ours.
#define SPINS_BEFORE_YIELD 4096

static uint32_t count_of(uint64_t cursor)
{
    return (uint32_t)(cursor >> 32);
}

static bool run_one(task_batch *self)
{
    // Reading first keeps idle helpers from taking the cache line, or carrying into the count.
    uint64_t cursor = atomic_load_explicit(&self->cursor, memory_order_relaxed);
    if ((uint32_t)cursor >= count_of(cursor))
        return false;
    cursor = atomic_fetch_add_explicit(&self->cursor, 1, memory_order_acquire);
    if ((uint32_t)cursor >= count_of(cursor))
        return false;
    self->task(self->context, (uint32_t)cursor);
    return true;
}

void task_batch_open(task_batch *self, orr_task_fn *task, void *context, uint32_t count)
{
    self->task = task;
    self->context = context;
    atomic_store_explicit(&self->helped, 0, memory_order_relaxed);
    atomic_store_explicit(&self->cursor, (uint64_t)count << 32, memory_order_release);
}

void task_batch_complete(task_batch *self)
{
    uint32_t left = count_of(atomic_load_explicit(&self->cursor, memory_order_relaxed));
    while (run_one(self))
        left--;
    for (uint64_t spins = 0; atomic_load_explicit(&self->helped, memory_order_acquire) != left;)
        if (++spins > SPINS_BEFORE_YIELD)
            sched_yield();
}

bool task_batch_help(task_batch *self)
{
    if (!run_one(self))
        return false;
    atomic_fetch_add_explicit(&self->helped, 1, memory_order_release);
    return true;
}
