// Making workspaces, and choosing their instruction set.
#include "core/workspace.h"

#include "core/checks.h"

static bool is_available(orr_simd simd)
{
    switch (simd) {
    case ORR_SIMD_SCALAR:
#ifdef ORRERY_X86_KERNELS
    case ORR_SIMD_SSE2:
#endif
#ifdef ORRERY_NEON_KERNELS
    case ORR_SIMD_NEON:
#endif
        return true;
#ifdef ORRERY_X86_KERNELS
    case ORR_SIMD_AVX2:
        return __builtin_cpu_supports("avx2");
#endif
    default:
        return false;
    }
}

static orr_simd widest_available(void)
{
    const orr_simd choices[] = {ORR_SIMD_AVX2, ORR_SIMD_SSE2, ORR_SIMD_NEON};
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (is_available(choices[i])) {
            return choices[i];
        }
    }
    return ORR_SIMD_SCALAR;
}

orr_status orr_workspace_create(const orr_workspace_def *def, orr_workspace **workspace,
                                orr_error *error)
{
    checker check = checker_for(error);
    orr_workspace_def own = orr_default_workspace();
    *workspace = NULL;
    if (!check_def(&check, &own, def)) {
        return check.status;
    }
    const orr_simd simd = own.simd == ORR_SIMD_AUTO ? widest_available() : own.simd;
    if (!is_available(simd)) {
        return refuse(&check, ORR_INVALID, "simd", "this processor lacks that instruction set");
    }
    memory source = {own.allocator, 0};
    orr_workspace *made = memory_take(&source, sizeof *made);
    if (!made) {
        return refuse_for_memory(&check);
    }
    *made = (orr_workspace){source, {.source = &made->memory}, own.task_runner, simd};
    *workspace = made;
    return ORR_OK;
}

void orr_workspace_destroy(orr_workspace *workspace)
{
    if (workspace) {
        scratch_release(&workspace->scratch);
        memory source = workspace->memory;
        memory_give(&source, workspace, sizeof *workspace);
    }
}

orr_simd orr_workspace_simd(const orr_workspace *workspace)
{
    return workspace->simd;
}
