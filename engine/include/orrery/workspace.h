// What a thread needs to step systems: scratch memory, kernels and, optionally, helpers.
#ifndef ORRERY_WORKSPACE_H
#define ORRERY_WORKSPACE_H

#include <orrery/base.h>

/// Holds nothing between calls, so one workspace serves any number of systems in turn and stays in
/// the cache. Make one for each thread that steps. No setting of it changes a result.
typedef struct orr_workspace orr_workspace;

/// The instruction set of the solver's kernels.
typedef enum orr_simd {
    ORR_SIMD_AUTO = 0, ///< The widest that this processor has.
    ORR_SIMD_SCALAR = 1,
    ORR_SIMD_SSE2 = 2,
    ORR_SIMD_AVX2 = 3,
    ORR_SIMD_NEON = 4,
} orr_simd;

typedef void orr_task_fn(void *context, uint32_t index);

/// Lends the engine threads. All zeros means that the calling thread does everything.
typedef struct orr_task_runner {
    /// Calls `task(context, i)` once for each i below `count`, in any order and on any threads, and
    /// returns when all have ended. A large step calls it a hundred times or more, with tasks of a
    /// few microseconds, so helpers should spin briefly before they sleep. Small systems never
    /// call it.
    void (*parallel_for)(void *user, orr_task_fn *task, void *context, uint32_t count);
    void *user;
} orr_task_runner;

typedef struct orr_workspace_def {
    size_t size;
    orr_allocator allocator;
    orr_task_runner task_runner;
    orr_simd simd;
} orr_workspace_def;

static inline orr_workspace_def orr_default_workspace(void)
{
    orr_workspace_def def = {sizeof def, {NULL, NULL, NULL}, {NULL, NULL}, ORR_SIMD_AUTO};
    return def;
}

/// Returns ORR_INVALID if this build or processor lacks `def->simd`. `error` may be null.
ORR_API orr_status orr_workspace_create(const orr_workspace_def *def, orr_workspace **workspace,
                                        orr_error *error);

/// Accepts null.
ORR_API void orr_workspace_destroy(orr_workspace *workspace);

/// The instruction set in use; never ORR_SIMD_AUTO.
ORR_API orr_simd orr_workspace_simd(const orr_workspace *workspace);

#endif
