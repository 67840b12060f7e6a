// Makes worlds from the operator's scenes: files, and those built into the binary. This is the only
// way from a scene's `rules` to a file.
#ifndef ORRERY_SCENES_SCENE_LOAD_H
#define ORRERY_SCENES_SCENE_LOAD_H

#include "rules/library.h"
#include "world/world.h"

typedef struct builtin_scene {
    /// The room's name.
    const char *name;
    const unsigned char *json;
    size_t json_size;
    /// Its rules, or null.
    const unsigned char *script;
    size_t script_size;
} builtin_scene;

/// In order of name.
extern const builtin_scene builtin_scenes[];
extern const size_t builtin_scene_count;

// Each of these returns null if the scene is refused, with a message that starts with its path or
// its name.

/// These two read a scene into `arena`, whose cap they set, and its script into `scripts`. The
/// result is ready for `rules_create_world`.
const Orrery__V1__Scene *scene_read_file(const char *path, rules_library *scripts,
                                         wire_arena *arena, wire_error *error);
const Orrery__V1__Scene *scene_read_builtin(const builtin_scene *scene, rules_library *scripts,
                                            wire_arena *arena, wire_error *error);

/// These two also make the world. The script stays in the settings' library, if they have one.
world *scene_load_file(const char *path, const world_settings *settings, wire_error *error);
world *scene_load_builtin(const builtin_scene *scene, const world_settings *settings,
                          wire_error *error);

/// Keeps the last file that it read, so that many rooms of one scene cost one reading. Start with
/// all zeros.
typedef struct scene_loader {
    const char *path;
    const Orrery__V1__Scene *scene;
    wire_arena arena;
    /// For settings that have no library.
    rules_library scripts;
} scene_loader;

/// As `scene_read_file` and `scene_load_file`. `path` must last until the next call.
const Orrery__V1__Scene *scene_loader_read(scene_loader *self, const char *path,
                                           const world_settings *settings, wire_error *error);
world *scene_loader_load(scene_loader *self, const char *path, const world_settings *settings,
                         wire_error *error);

void scene_loader_release(scene_loader *self);

#endif
