// Reads a scene's JSON and its script, and builds its world.
#include "scenes/scene_load.h"

#include <stdio.h>
#include <string.h>

#include "rules/rules.h"
#include "wire/json.h"

// Bounds a file and, apart, what it reads into. 65,536 bodies take about a tenth of it, and a mesh
// of 2 million triangles a fifth.
#define SCENE_LIMIT_BYTES ((size_t)256 << 20)

// `script` is null if it could not be read.
static const Orrery__V1__Scene *with_script(Orrery__V1__Scene *scene, const rules_script *script,
                                            const char *source, wire_error *error)
{
    if (script) {
        scene->rules = (char *)script->key;
        return scene;
    }
    wire_error_in_field(error, "rules");
    wire_error_in_source(error, source);
    return NULL;
}

static const rules_script *read_beside(const char *scene_path, const char *name,
                                       rules_library *scripts, wire_arena *arena, wire_error *error)
{
    const char *last_slash = name[0] == '/' ? NULL : strrchr(scene_path, '/');
    const int folder_length = last_slash ? (int)(last_slash + 1 - scene_path) : 0;
    const size_t size = (size_t)folder_length + strlen(name) + 1;
    char *path = wire_arena_allocate(arena, size, 1);
    if (!path) {
        wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
        return NULL;
    }
    snprintf(path, size, "%.*s%s", folder_length, scene_path, name);
    return rules_library_add_file(scripts, name, path, error);
}

const Orrery__V1__Scene *scene_read_file(const char *path, rules_library *scripts,
                                         wire_arena *arena, wire_error *error)
{
    arena->limit_bytes = SCENE_LIMIT_BYTES;
    Orrery__V1__Scene *read = (Orrery__V1__Scene *)wire_json_read_file(
        &orrery__v1__scene__descriptor, path, arena, error);
    if (!read || !read->rules)
        return read;
    return with_script(read, read_beside(path, read->rules, scripts, arena, error), path, error);
}

const Orrery__V1__Scene *scene_read_builtin(const builtin_scene *scene, rules_library *scripts,
                                            wire_arena *arena, wire_error *error)
{
    arena->limit_bytes = SCENE_LIMIT_BYTES;
    Orrery__V1__Scene *read = (Orrery__V1__Scene *)wire_json_read(
        &orrery__v1__scene__descriptor, scene->name, scene->json, scene->json_size, arena, error);
    if (!read || !read->rules)
        return read;
    const rules_script *script =
        rules_library_add(scripts, read->rules, scene->script, scene->script_size, error);
    return with_script(read, script, scene->name, error);
}

static world_settings with_library(scene_loader *self, const world_settings *given)
{
    world_settings settings = *given;
    if (!settings.scripts)
        settings.scripts = &self->scripts;
    return settings;
}

// `scene` is null if it could not be read.
static world *create_from(const Orrery__V1__Scene *scene, const char *source,
                          const world_settings *settings, wire_error *error)
{
    world *created = scene ? rules_create_world(scene, settings, error) : NULL;
    if (scene && !created)
        wire_error_in_source(error, source);
    return created;
}

const Orrery__V1__Scene *scene_loader_read(scene_loader *self, const char *path,
                                           const world_settings *settings, wire_error *error)
{
    if (!self->scene || strcmp(self->path, path) != 0) {
        scene_loader_release(self);
        self->path = path;
        self->scene =
            scene_read_file(path, with_library(self, settings).scripts, &self->arena, error);
    }
    return self->scene;
}

world *scene_loader_load(scene_loader *self, const char *path, const world_settings *settings,
                         wire_error *error)
{
    const world_settings whole = with_library(self, settings);
    return create_from(scene_loader_read(self, path, settings, error), path, &whole, error);
}

void scene_loader_release(scene_loader *self)
{
    wire_arena_release(&self->arena);
    rules_library_release(&self->scripts);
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
    scene_loader loader = {0};
    const world_settings whole = with_library(&loader, settings);
    world *created = create_from(scene_read_builtin(scene, whole.scripts, &loader.arena, error),
                                 scene->name, &whole, error);
    scene_loader_release(&loader);
    return created;
}
