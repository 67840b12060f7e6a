// Cutting a graph's buckets into tasks.
#ifndef ORRERY_CORE_SPANS_H
#define ORRERY_CORE_SPANS_H

#include "core/graph.h"
#include "core/workspace.h"

enum {
    SPAN_BATCHES = 16
};

/// A run of batches from one bucket: the work of one task.
typedef struct span {
    float *batches;
    float *rows;    ///< The same batches, as prepared for solving.
    uint32_t count; ///< Of constraints.
    uint32_t class_index;
    /// The velocity row that takes what the span would write to a body that is not dynamic.
    /// Writing there saves a branch in each lane, and no other task shares it.
    uint32_t sink;
} span;

typedef struct span_list {
    span *items;
    uint32_t count;
    /// The spans of a group run from its entry to the next.
    uint32_t group_start[GROUP_END + 1];
    uint32_t group_end;
} span_list;

/// Returns false if scratch memory ran out.
bool cut_into_spans(const graph *store, scratch *arena, span_list *spans);

/// Runs a task for each span, on this thread alone if they hold too few constraints to share out.
void run_spans(const orr_workspace *workspace, orr_task_fn *task, void *context, uint32_t spans,
               uint32_t constraints);

#endif
