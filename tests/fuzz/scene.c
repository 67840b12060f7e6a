// A scene file is refused, or else runs to the same hash twice, once by way of a checkpoint.
#include "fuzz/fuzz.h"
#include "wire/json.h"
#include "world/checkpoint.h"

#define TICKS 3

static orr_workspace *workspace;

static bool step(world *simulated)
{
    wire_error error;
    for (int i = 0; i < TICKS; i++)
        if (!world_step(simulated, workspace, NULL, NULL, &error))
            return false;
    return true;
}

static void compare_with_its_checkpoint(world *original, const world_settings *settings)
{
    world_checkpoint saved;
    wire_error error;
    require(world_save(original, WORLD_GEOMETRY_INSIDE, &saved, &error));
    bool is_exact = false;
    world *restored =
        world_restore((wire_bytes){saved.data, saved.size}, NULL, settings, &is_exact, &error);
    world_checkpoint_release(&saved);
    if (!restored && error.code != WIRE_CODE(LIMIT))
        fprintf(stderr, "%s\n", error.message);
    require(restored ? is_exact : error.code == WIRE_CODE(LIMIT));
    if (restored && step(original) && step(restored))
        require(world_hash(original) == world_hash(restored));
    world_destroy(restored);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const orr_workspace_def def = orr_default_workspace();
    require(workspace || orr_workspace_create(&def, &workspace, NULL) == ORR_OK);
    world_settings settings = world_default_settings();
    settings.max_bodies = 512;
    settings.max_triangles = 4096;
    settings.max_memory_bytes = 32 << 20;
    wire_arena arena = {.limit_bytes = settings.max_memory_bytes};
    wire_error error;
    const Orrery__V1__Scene *scene = (const Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, "scene", data, size, &arena, &error);
    world *made = scene ? world_create(scene, &settings, &error) : NULL;
    wire_arena_release(&arena);
    if (made && step(made))
        compare_with_its_checkpoint(made, &settings);
    world_destroy(made);
    return 0;
}
