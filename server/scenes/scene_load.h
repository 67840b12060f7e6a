// Makes worlds from scene files and from the scenes built into the binary.
#ifndef ORRERY_SCENES_SCENE_LOAD_H
#define ORRERY_SCENES_SCENE_LOAD_H

#include "world/world.h"

/// Returns null if the file is refused, with a message that starts with `path`.
world *scene_load_file(const char *path, const world_settings *settings, wire_error *error);

/// Keeps the last file that it read, so that many rooms of one scene cost one reading. Start with
/// all zeros.
typedef struct scene_loader {
    const char *path;
    const ProtobufCMessage *scene;
    wire_arena arena;
} scene_loader;

/// As `scene_load_file`. `path` must last until the next call.
world *scene_loader_load(scene_loader *self, const char *path, const world_settings *settings,
                         wire_error *error);

void scene_loader_release(scene_loader *self);

typedef struct builtin_scene {
    /// The room's name.
    const char *name;
    const unsigned char *json;
    size_t json_size;
} builtin_scene;

/// In order of name.
extern const builtin_scene builtin_scenes[];
extern const size_t builtin_scene_count;

/// Returns null if the scene does not fit the settings, with a message that starts with its name.
world *scene_load_builtin(const builtin_scene *scene, const world_settings *settings,
                          wire_error *error);

#endif
