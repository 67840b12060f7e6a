// Reads the files that the flags name, and gives them to the hub.
#include "stock.h"

#include <string.h>

#include "net/storage/stranded.h"
#include "restore.h"
#include "scenes/scene_load.h"

typedef struct stock {
    hub *hub;
    const options *wanted;
    const world_settings *settings;
    const logger *log;
    wire_error *error;
} stock;

/// `loaded` is null, with the error set, if its scene was refused.
static bool open_room(const stock *self, const char *name, const char *source, world *loaded)
{
    if (!loaded)
        return false;
    world_warnings warnings = world_take_warnings(loaded);
    for (size_t i = 0; i < warnings.count; i++)
        log_line(self->log, LOG_WARNING, "room %s: %s: %s", wire_quote(name).text, source,
                 warnings.lines[i]);
    world_warnings_release(&warnings);
    if (hub_open_room(self->hub, name, loaded, false, self->error))
        return true;
    world_destroy(loaded);
    return self->error->code == WIRE_CODE(UNSUPPORTED) && wire_error_in_source(self->error, source);
}

static bool load_scripts(const stock *self)
{
    const file_options *scripts = &self->wanted->scripts;
    for (size_t i = 0; i < scripts->count; i++)
        if (!rules_library_add_file(self->settings->scripts, NULL, scripts->items[i].path,
                                    self->error))
            return false;
    return true;
}

static bool add_templates(const stock *self)
{
    bool added = true;
    for (size_t i = 0; added && i < self->wanted->templates.count; i++) {
        const file_option *each = &self->wanted->templates.items[i];
        wire_arena arena = {0};
        const Orrery__V1__Scene *scene =
            scene_read_file(each->path, self->settings->scripts, &arena, self->error);
        added = scene && (hub_add_template(self->hub, each->name, scene, self->error) ||
                          wire_error_in_source(self->error, each->path));
        wire_arena_release(&arena);
    }
    return added;
}

/// The file is read all the same, since the stored room may need its script.
static void yield_to_stored_room(const stock *self, const file_option *given, scene_loader *loader)
{
    const wire_quoted name = wire_quote(given->name);
    log_line(self->log, LOG_INFO, "room %s: is stored, so %s is not used", name.text, given->path);
    if (!scene_loader_read(loader, given->path, self->settings, self->error))
        log_line(self->log, LOG_WARNING, "room %s: %s", name.text, self->error->message);
}

/// Before any room is stored, since each notes whether its script has a namesake.
static bool load_scripts_of_rooms(const stock *self, scene_loader *loader)
{
    for (size_t i = 0; self->wanted->data_path && i < self->wanted->rooms.count; i++) {
        const file_option *each = &self->wanted->rooms.items[i];
        if (stranded_has(self->hub, each->name))
            yield_to_stored_room(self, each, loader);
        else if (!scene_loader_read(loader, each->path, self->settings, self->error))
            return false;
    }
    return true;
}

static bool is_in_cluster(const stock *self)
{
    return self->wanted->cluster.redis != NULL;
}

static bool add_standing_rooms(const stock *self)
{
    scene_loader loader = {0};
    bool added = true;
    for (size_t i = 0; added && i < self->wanted->rooms.count; i++) {
        const file_option *each = &self->wanted->rooms.items[i];
        const Orrery__V1__Scene *scene =
            scene_loader_read(&loader, each->path, self->settings, self->error);
        added =
            scene && hub_add_standing_room(self->hub, each->name, each->path, scene, self->error);
    }
    scene_loader_release(&loader);
    return added;
}

static bool open_rooms(const stock *self)
{
    if (is_in_cluster(self))
        return add_standing_rooms(self);
    scene_loader loader = {0};
    bool opened = load_scripts_of_rooms(self, &loader);
    for (size_t i = 0; opened && i < self->wanted->rooms.count; i++) {
        const file_option *each = &self->wanted->rooms.items[i];
        opened = stranded_has(self->hub, each->name) ||
                 open_room(self, each->name, each->path,
                           scene_loader_load(&loader, each->path, self->settings, self->error));
    }
    scene_loader_release(&loader);
    return opened;
}

/// A game, which has terms for its players, is a template too, unless the operator has one of that
/// name.
static bool add_builtin_template(const stock *self, const builtin_scene *game)
{
    for (size_t i = 0; i < self->wanted->templates.count; i++)
        if (strcmp(self->wanted->templates.items[i].name, game->name) == 0)
            return true;
    wire_arena arena = {0};
    const Orrery__V1__Scene *scene =
        scene_read_builtin(game, self->settings->scripts, &arena, self->error);
    const bool added =
        scene && (!scene->players || hub_add_template(self->hub, game->name, scene, self->error));
    wire_arena_release(&arena);
    return added;
}

static bool open_builtin(const stock *self, const builtin_scene *scene)
{
    if (!is_in_cluster(self))
        return stranded_has(self->hub, scene->name) ||
               open_room(self, scene->name, scene->name,
                         scene_load_builtin(scene, self->settings, self->error));
    wire_arena arena = {0};
    const Orrery__V1__Scene *read =
        scene_read_builtin(scene, self->settings->scripts, &arena, self->error);
    const bool added =
        read && hub_add_standing_room(self->hub, scene->name, scene->name, read, self->error);
    wire_arena_release(&arena);
    return added;
}

// A limit that leaves no place for an example is no reason not to serve.
static void add_builtin(const stock *self, const builtin_scene *scene)
{
    const wire_quoted name = wire_quote(scene->name);
    if (!open_builtin(self, scene))
        log_line(self->log, LOG_WARNING, "room %s: left out: %s", name.text, self->error->message);
    if (scene->script && !add_builtin_template(self, scene))
        log_line(self->log, LOG_WARNING, "template %s: left out: %s", name.text,
                 self->error->message);
}

bool stock_hub(hub *stocked, const options *wanted, const world_settings *settings,
               const logger *log, wire_error *error)
{
    const stock self = {stocked, wanted, settings, log, error};
    stored_rooms stored = {0};
    // A cluster's stored rooms come to it from the directory.
    const bool is_stocked = (is_in_cluster(&self) || stored_rooms_claim(&stored, stocked, error)) &&
                            load_scripts(&self) && add_templates(&self) && open_rooms(&self);
    for (size_t i = 0; is_stocked && wanted->rooms.count == 0 && i < builtin_scene_count; i++)
        add_builtin(&self, &builtin_scenes[i]);
    if (is_stocked)
        stored_rooms_open(&stored, stocked, wanted);
    stored_rooms_release(&stored);
    return is_stocked;
}
