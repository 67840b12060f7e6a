// Cutting a graph's buckets into tasks.
#include "core/spans.h"

// Fewer take less time than waking a helper does.
enum {
    LEAST_CONSTRAINTS_TO_SHARE = 256
};

bool cut_into_spans(const graph *store, scratch *arena, span_list *spans)
{
    const uint32_t per_span = SPAN_BATCHES * BATCH_LANES;
    spans->items = scratch_take(arena, span, store->active_count / per_span + store->buckets.count);
    spans->count = 0;
    spans->group_end = store->buckets.count / store->classes;
    if (!spans->items) {
        return false;
    }
    for (uint32_t group = GROUP_OVERFLOW; group < spans->group_end; group++) {
        spans->group_start[group] = spans->count;
        for (uint32_t class_index = 0; class_index < store->classes; class_index++) {
            const bucket *in = &store->buckets.items[group * store->classes + class_index];
            for (uint32_t first = 0; first < in->count; first += per_span) {
                spans->items[spans->count++] =
                    (span){.batches = bucket_lane(store, in, first),
                           .count = task_end(first / per_span, in->count, per_span) - first,
                           .class_index = class_index};
            }
        }
    }
    spans->group_start[spans->group_end] = spans->count;
    return true;
}

void run_spans(const orr_workspace *workspace, orr_task_fn *task, void *context, uint32_t spans,
               uint32_t constraints)
{
    if (constraints >= LEAST_CONSTRAINTS_TO_SHARE) {
        workspace_run(workspace, task, context, spans);
        return;
    }
    for (uint32_t i = 0; i < spans; i++) {
        task(context, i);
    }
}
