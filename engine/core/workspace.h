// The inside of a workspace.
#ifndef ORRERY_CORE_WORKSPACE_H
#define ORRERY_CORE_WORKSPACE_H

#include <orrery/workspace.h>

#include "base/scratch.h"

struct orr_workspace {
    memory memory;
    scratch scratch;
    orr_task_runner runner;
    orr_simd simd;
};

/// Runs tasks that write to nothing in common. Too few to repay the hand-over run on this thread.
static inline void workspace_run(const orr_workspace *workspace, orr_task_fn *task, void *context,
                                 uint32_t count)
{
    if (workspace->runner.parallel_for && count >= 4) {
        workspace->runner.parallel_for(workspace->runner.user, task, context, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        task(context, i);
    }
}

static inline uint32_t tasks_for(uint32_t items, uint32_t items_per_task)
{
    return (items + items_per_task - 1) / items_per_task;
}

/// One past the last item of a task.
static inline uint32_t task_end(uint32_t task, uint32_t items, uint32_t items_per_task)
{
    const uint32_t end = (task + 1) * items_per_task;
    return end < items ? end : items;
}

#endif
