// Prints the turmoil's hashes on each kernel set that this build has, for comparing builds.
#include <inttypes.h>
#include <stdio.h>

#include "physics/turmoil.h"
#include "physics/turmoil_level.h"

static orr_status print_hashes(orr_workspace *workspace, orr_system_kind kind)
{
    static turmoil scene;
    const orr_system_def def = orr_default_system(kind, 1);
    orr_system *system = NULL;
    orr_status status = orr_system_create(&def, &system, NULL);
    status = status
                 ? status
                 : turmoil_fill_kind(&scene, system, kind, 1, kind == ORR_SYSTEM_PLANAR ? 48 : 130);
    for (int tick = 1; tick <= 500 && status == ORR_OK; tick++) {
        status = turmoil_step(&scene, system, workspace);
        if (tick % 100 == 0) {
            printf(" %016" PRIx64, orr_system_hash(system));
        }
    }
    orr_system_destroy(system);
    return status;
}

static orr_status print_level_hashes(orr_workspace *workspace)
{
    static level scene;
    const orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
    orr_system *system = NULL;
    orr_status status = orr_system_create(&def, &system, NULL);
    status = status ? status : level_fill(&scene, system, 1, 48);
    for (int tick = 1; tick <= 300 && status == ORR_OK; tick++) {
        status = level_step(&scene, system, workspace);
        if (tick % 100 == 0) {
            printf(" %016" PRIx64, level_hash(&scene, system));
        }
    }
    orr_system_destroy(system);
    return status;
}

// With an argument it leaves out the scalar kernels, which are slow under emulation.
int main(int argument_count, char **unused)
{
    (void)unused;
    static const char *const names[] = {"", "scalar", "sse2", "avx2", "neon"};
    orr_workspace_def def = orr_default_workspace();
    orr_status status = ORR_OK;
    for (def.simd = argument_count > 1 ? ORR_SIMD_SSE2 : ORR_SIMD_SCALAR;
         def.simd <= ORR_SIMD_NEON && status == ORR_OK; def.simd++) {
        orr_workspace *workspace = NULL;
        if (orr_workspace_create(&def, &workspace, NULL) == ORR_OK) {
            printf("%s", names[def.simd]);
            status = print_hashes(workspace, ORR_SYSTEM_RIGID);
            status = status ? status : print_hashes(workspace, ORR_SYSTEM_PARTICLES);
            status = status ? status : print_hashes(workspace, ORR_SYSTEM_PLANAR);
            status = status ? status : print_level_hashes(workspace);
            printf("\n");
        }
        orr_workspace_destroy(workspace);
    }
    return (int)status;
}
