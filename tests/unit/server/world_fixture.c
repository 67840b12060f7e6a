// The helpers of world_fixture.h.
#include "unit/server/world_fixture.h"

#include <string.h>

#include "scenes/scene_load.h"
#include "wire/json.h"

fixture the;

int fixture_set_up(void **state)
{
    (void)state;
    the = (fixture){.settings = world_default_settings(), .arena = {.limit_bytes = SIZE_MAX}};
    the.settings.read_script_clock_ns = stopped_clock_ns;
    const orr_workspace_def def = orr_default_workspace();
    return orr_workspace_create(&def, &the.workspace, NULL) == ORR_OK ? 0 : -1;
}

int fixture_tear_down(void **state)
{
    (void)state;
    for (size_t i = 0; i < the.world_count; i++)
        world_destroy(the.worlds[i]);
    wire_arena_release(&the.arena);
    orr_workspace_destroy(the.workspace);
    return 0;
}

static void *read_json(const ProtobufCMessageDescriptor *descriptor, const char *json)
{
    return wire_json_read(descriptor, "json", json, strlen(json), &the.arena, &the.error);
}

world *try_world(const char *json)
{
    const Orrery__V1__Scene *scene = read_json(&orrery__v1__scene__descriptor, json);
    world *made = scene ? world_create(scene, &the.settings, &the.error) : NULL;
    assert_true(the.world_count < sizeof the.worlds / sizeof *the.worlds);
    if (made)
        the.worlds[the.world_count++] = made;
    return made;
}

static void require(bool succeeded)
{
    if (!succeeded)
        fail_msg("%s", the.error.message);
}

world *make_world(const char *json)
{
    world *made = try_world(json);
    require(made);
    return made;
}

world *load_builtin(const char *name)
{
    for (size_t i = 0; i < builtin_scene_count; i++) {
        if (strcmp(builtin_scenes[i].name, name) != 0)
            continue;
        world *room = scene_load_builtin(&builtin_scenes[i], &the.settings, &the.error);
        if (room)
            return the.worlds[the.world_count++] = room;
    }
    fail_msg("cannot load %s: %s", name, the.error.message);
    return NULL;
}

Orrery__V1__Command *read_command(const char *json)
{
    Orrery__V1__Command *command = read_json(&orrery__v1__command__descriptor, json);
    require(command);
    return command;
}

bool try_command(world *self, const Orrery__V1__Command *command)
{
    const uint64_t hash = world_hash(self);
    const uint64_t revision = world_revision(self);
    const uint32_t bodies = world_describe(self).bodies;
    uint32_t id = 0;
    if (world_apply(self, command, &id, &the.error))
        return true;
    assert_int_equal(world_hash(self), hash);
    assert_int_equal(world_revision(self), revision);
    assert_int_equal(world_describe(self).bodies, bodies);
    return false;
}

uint32_t apply(world *self, const char *json)
{
    uint32_t id = 0;
    require(world_apply(self, read_command(json), &id, &the.error));
    return id;
}

void assert_refusal(Orrery__V1__ErrorCode code, const char *start)
{
    if (strncmp(the.error.message, start, strlen(start)) != 0 || the.error.code != code)
        fail_msg("expected %d, %s...\ngot %d, %s", code, start, the.error.code, the.error.message);
}

static void note_skip(void *user, const wire_error *error)
{
    (void)user;
    the.error = *error;
    the.skipped++;
}

void step(world *self, uint64_t ticks)
{
    for (uint64_t i = 0; i < ticks; i++)
        require(world_step(self, the.workspace, note_skip, NULL, &the.error));
}

void step_until_asleep(world *self)
{
    for (int i = 0; i < 600 && world_describe(self).awake_bodies > 0; i++)
        step(self, 1);
    assert_int_equal(world_describe(self).awake_bodies, 0);
}

world_changes changes_since(world *self, uint64_t revision)
{
    world_changes changes;
    assert_true(world_changes_since(self, revision, &the.arena, &changes));
    return changes;
}

orr_body_state state_of(world *self, uint32_t id)
{
    const world_changes all = changes_since(self, WORLD_FROM_NOTHING);
    for (size_t i = 0; i < all.body_count; i++)
        if (all.bodies[i].id == id)
            return all.bodies[i].state;
    fail_msg("there is no body %u", (unsigned)id);
    return (orr_body_state){0};
}

Orrery__V1__Snapshot keyframe_of(world *self)
{
    return changes_since(self, WORLD_FROM_NOTHING).snapshot;
}

orr_body_state state_named(world *self, const char *name)
{
    const world_changes all = changes_since(self, WORLD_FROM_NOTHING);
    for (size_t i = 0; i < all.body_count; i++) {
        const char *own = all.snapshot.added_bodies[i]->body->name;
        if (own && strcmp(own, name) == 0)
            return all.bodies[i].state;
    }
    fail_msg("there is no %s", name);
    return (orr_body_state){0};
}
