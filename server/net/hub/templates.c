// Keeps the templates, and builds rooms from them as chores.
#include "net/hub/templates.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "net/connection/connection.h"
#include "net/storage/stranded.h"
#include "rules/rules.h"
#include "world/players.h"

/// It leaves space in a room's name for a hyphen and a number.
#define MAX_TEMPLATE_NAME_BYTES 100
/// So that no player can use up --max-rooms. It does not bind admins.
#define MAX_ROOMS_PER_MAKER 8

// The templates

room_template *templates_find(const hub *self, const char *name, wire_error *error)
{
    room_template *each = LIST_FIRST(&self->templates);
    while (each && strcmp(each->name, name) != 0)
        each = LIST_NEXT(each, link);
    if (!each)
        wire_fail(error, WIRE_CODE(NO_SUCH_TEMPLATE), "no such template: %s",
                  wire_quote(name).text);
    return each;
}

static bool check_name(const hub *self, const char *name, wire_error *error)
{
    if (!name || !*name || strlen(name) > MAX_TEMPLATE_NAME_BYTES ||
        !directory_check_name(name, error))
        return wire_fail(error, WIRE_CODE(INVALID),
                         "a template's name must be 1 to %d bytes of UTF-8 with no control "
                         "characters, got %s",
                         MAX_TEMPLATE_NAME_BYTES, wire_quote(name ? name : "").text);
    return !templates_find(self, name, error) ||
           wire_fail(error, WIRE_CODE(NAME_TAKEN), "there is already a template named %s",
                     wire_quote(name).text);
}

room_origin templates_find_origin(const hub *self, const char *template_name, bool is_pooled)
{
    wire_error error;
    room_template *source = template_name ? templates_find(self, template_name, &error) : NULL;
    return (room_origin){.source = source, .is_pooled = source && is_pooled};
}

Orrery__V1__Scene *templates_copy_scene(const Orrery__V1__Scene *scene)
{
    uint8_t *packed = malloc(orrery__v1__scene__get_packed_size(scene) + 1);
    if (!packed)
        return NULL;
    Orrery__V1__Scene *copy =
        orrery__v1__scene__unpack(NULL, orrery__v1__scene__pack(scene, packed), packed);
    free(packed);
    return copy;
}

static void insert_in_order(hub *self, room_template *added)
{
    room_template *before = NULL;
    for (room_template *each = LIST_FIRST(&self->templates);
         each && strcmp(each->name, added->name) < 0; each = LIST_NEXT(each, link))
        before = each;
    if (before)
        LIST_INSERT_AFTER(before, added, link);
    else
        LIST_INSERT_HEAD(&self->templates, added, link);
    self->template_count++;
}

bool templates_try_scene(const hub *self, const char *kind, const char *name,
                         const Orrery__V1__Scene *scene, uint32_t *capacity, wire_error *error)
{
    world *trial = rules_create_world(scene, &self->limits.world, error);
    if (!trial || !room_check_scene(trial, self->storage.store != NULL, error)) {
        world_destroy(trial);
        return false;
    }
    if (capacity)
        *capacity = world_player_terms(trial)->capacity;
    world_warnings warnings = world_take_warnings(trial);
    for (size_t i = 0; i < warnings.count; i++)
        log_line(self->host.log, LOG_WARNING, "%s %s: %s", kind, wire_quote(name).text,
                 warnings.lines[i]);
    world_warnings_release(&warnings);
    world_destroy(trial);
    return true;
}

bool hub_add_template(hub *self, const char *name, const Orrery__V1__Scene *scene,
                      wire_error *error)
{
    uint32_t capacity = 0;
    if (!check_name(self, name, error) ||
        !templates_try_scene(self, "template", name, scene, &capacity, error))
        return false;
    const size_t name_size = strlen(name) + 1;
    room_template *added = calloc(1, sizeof *added + name_size);
    if (added)
        added->scene = templates_copy_scene(scene);
    if (!added || !added->scene) {
        free(added);
        return fail_for_memory(error);
    }
    added->capacity = capacity;
    TAILQ_INIT(&added->pool);
    memcpy(added->name, name, name_size);
    insert_in_order(self, added);
    return true;
}

void templates_release(hub *self)
{
    for (room_template *each = LIST_FIRST(&self->templates), *next = NULL; each; each = next) {
        next = LIST_NEXT(each, link);
        orrery__v1__scene__free_unpacked(each->scene, NULL);
        free(each);
    }
}

// Building

static void build_world(chore *building)
{
    room_build *self = (room_build *)building;
    self->world =
        rules_create_world(self->origin.source->scene, &self->hub->limits.world, &self->error);
}

static void finish_build(chore *building)
{
    room_build *self = (room_build *)building;
    hub *owner = self->hub;
    LIST_REMOVE(self, link);
    owner->build_count--;
    hosted_room *opened = NULL;
    if (self->world) {
        room_plan plan = room_plan_for_scene(self->world);
        plan.origin = self->origin;
        plan.epoch = self->epoch;
        opened = hub_open_planned(owner, self->name, &plan, &self->error);
    }
    if (!opened)
        cluster_release(owner, self->name, self->epoch);
    for (mail *each = mail_pop(&self->joins); each; each = mail_pop(&self->joins))
        joining_after_build((room_request *)each, opened, &self->error);
    if (!opened)
        hub_discard_world(owner, self->world);
    free(self);
}

static size_t count_rooms_made_by(const hub *self, const char *user)
{
    size_t count = 0;
    for (size_t i = 0; i < self->rooms.count; i++)
        count += strcmp(self->rooms.entries[i].room->origin.maker, user) == 0;
    for (const room_build *each = LIST_FIRST(&self->builds); each; each = LIST_NEXT(each, link))
        count += strcmp(each->origin.maker, user) == 0;
    return count;
}

static void choose_name(const hub *self, room_template *source, char *name, size_t size)
{
    do
        snprintf(name, size, "%.*s-%" PRIu64, MAX_TEMPLATE_NAME_BYTES, source->name,
                 ++source->rooms_named);
    while (directory_find(&self->rooms, name) || stranded_has(self, name));
}

bool templates_check_maker(const hub *self, const access_actor *maker, wire_error *error)
{
    if (maker->role == ROLE_SPECTATOR)
        return wire_fail(error, WIRE_CODE(NO_SUCH_ROOM),
                         "there is no such room yet, and a spectator's join makes none");
    return maker->role == ROLE_ADMIN ||
           count_rooms_made_by(self, maker->user) < MAX_ROOMS_PER_MAKER ||
           wire_fail(error, WIRE_CODE(LIMIT),
                     "%d rooms that this user's joins have made are still open, which is the limit",
                     MAX_ROOMS_PER_MAKER);
}

room_build *templates_start_build(hub *self, room_template *source, const char *name,
                                  const access_actor *maker, wire_error *error)
{
    if (!templates_check_maker(self, maker, error))
        return NULL;
    room_build *started = malloc(sizeof *started);
    if (!started) {
        fail_for_memory(error);
        return NULL;
    }
    *started = (room_build){.chore = {.work = build_world, .done = finish_build},
                            .hub = self,
                            .origin = {.source = source, .is_pooled = !name}};
    snprintf(started->origin.maker, sizeof started->origin.maker, "%s", maker->user);
    if (name)
        snprintf(started->name, sizeof started->name, "%s", name);
    else
        choose_name(self, source, started->name, sizeof started->name);
    if (!hub_check_new_room(self, started->name, error)) {
        free(started);
        return NULL;
    }
    STAILQ_INIT(&started->joins);
    LIST_INSERT_HEAD(&self->builds, started, link);
    self->build_count++;
    hub_start_chore(self, &started->chore);
    return started;
}
