// A thread's workspace for the engine, with a cap on its memory.
#ifndef ORRERY_WORKERS_SCRATCH_SPACE_H
#define ORRERY_WORKERS_SCRATCH_SPACE_H

#include <orrery/workspace.h>

/// A workspace may always hold this much, and a worker's is not asked to give it back.
#define ORDINARY_SCRATCH_BYTES ((size_t)32 << 20)

/// It must stay where it is while it is open.
typedef struct scratch_space {
    orr_workspace *workspace;
    orr_workspace_def def;
    size_t limit_bytes, used_bytes;
    /// Beyond this it is swollen.
    size_t kept_bytes;
} scratch_space;

/// A step that needs more than `limit_bytes` runs out of memory. 0 is no limit.
bool scratch_space_open(scratch_space *self, orr_simd simd, orr_task_runner runner,
                        size_t limit_bytes, orr_error *error);

/// Accepts all zeros.
void scratch_space_close(scratch_space *self);

static inline bool scratch_space_is_swollen(const scratch_space *self)
{
    return self->used_bytes > self->kept_bytes;
}

/// Gives its memory back, by changing `workspace` for a fresh one.
void scratch_space_renew(scratch_space *self);

#endif
