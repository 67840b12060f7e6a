// Hands out a batch's tasks: to its owner from the front, and to helpers from the back. A step
// passes over the same data again and again, and so each part stays in one core's cache.
#include "workers/task_batch.h"

#include <sched.h>

/// A few microseconds, which is what a task takes. After that its helper has probably lost its
/// core, and may need ours.
#define SPINS_BEFORE_YIELD 4096

#define ONE_FROM_THE_END (UINT64_C(1) << 32)

static uint32_t end_of(uint64_t cursor)
{
    return (uint32_t)(cursor >> 32);
}

void task_batch_open(task_batch *self, orr_task_fn *task, void *context, uint32_t count)
{
    self->task = task;
    self->context = context;
    self->count = count;
    atomic_store_explicit(&self->helped, 0, memory_order_relaxed);
    atomic_store_explicit(&self->cursor, (uint64_t)count << 32, memory_order_release);
}

void task_batch_complete(task_batch *self)
{
    uint64_t cursor = 0;
    while (cursor = atomic_fetch_add_explicit(&self->cursor, 1, memory_order_relaxed),
           (uint32_t)cursor < end_of(cursor))
        self->task(self->context, (uint32_t)cursor);
    const uint32_t lent = self->count - end_of(cursor);
    for (uint64_t spins = 0; atomic_load_explicit(&self->helped, memory_order_acquire) != lent;)
        if (++spins > SPINS_BEFORE_YIELD)
            sched_yield();
}

bool task_batch_help(task_batch *self)
{
    uint64_t cursor = atomic_load_explicit(&self->cursor, memory_order_relaxed);
    do {
        if ((uint32_t)cursor >= end_of(cursor))
            return false;
    } while (!atomic_compare_exchange_weak_explicit(&self->cursor, &cursor,
                                                    cursor - ONE_FROM_THE_END, memory_order_acquire,
                                                    memory_order_relaxed));
    self->task(self->context, end_of(cursor) - 1);
    atomic_fetch_add_explicit(&self->helped, 1, memory_order_release);
    return true;
}
