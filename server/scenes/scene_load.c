// Reads a scene's JSON, and builds its world.
#include "scenes/scene_load.h"

#include <string.h>

#include "wire/json.h"

// Bounds a file and, apart, what it reads into. 65,536 bodies take about a tenth of it, and a mesh
// of 2 million triangles a fifth.
#define SCENE_LIMIT_BYTES ((size_t)256 << 20)

// `scene` is null if it could not be read.
static world *create_from(const ProtobufCMessage *scene, const char *source,
                          const world_settings *settings, wire_error *error)
{
    world *created = scene ? world_create((const Orrery__V1__Scene *)scene, settings, error) : NULL;
    if (scene && !created)
        wire_error_in_source(error, source);
    return created;
}

world *scene_loader_load(scene_loader *self, const char *path, const world_settings *settings,
                         wire_error *error)
{
    if (!self->scene || strcmp(self->path, path) != 0) {
        scene_loader_release(self);
        self->arena.limit_bytes = SCENE_LIMIT_BYTES;
        self->path = path;
        self->scene =
            wire_json_read_file(&orrery__v1__scene__descriptor, path, &self->arena, error);
    }
    return create_from(self->scene, path, settings, error);
}

void scene_loader_release(scene_loader *self)
{
    wire_arena_release(&self->arena);
    self->scene = NULL;
}

world *scene_load_file(const char *path, const world_settings *settings, wire_error *error)
{
    scene_loader loader = {0};
    world *created = scene_loader_load(&loader, path, settings, error);
    scene_loader_release(&loader);
    return created;
}

world *scene_load_builtin(const builtin_scene *scene, const world_settings *settings,
                          wire_error *error)
{
    wire_arena arena = {.limit_bytes = SCENE_LIMIT_BYTES};
    const ProtobufCMessage *read = wire_json_read(&orrery__v1__scene__descriptor, scene->name,
                                                  scene->json, scene->json_size, &arena, error);
    world *created = create_from(read, scene->name, settings, error);
    wire_arena_release(&arena);
    return created;
}
