// A scene's timeline: kept packed and in order of tick, rehearsed at load, and played as ticks
// pass.
#include <stdlib.h>

#include "wire/decode.h"
#include "world/definitions.h"
#include "world/world_private.h"

static int by_tick_then_index(const void *left, const void *right)
{
    const timeline_entry *a = left;
    const timeline_entry *b = right;
    if (a->tick != b->tick)
        return a->tick < b->tick ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool error_in_entry(wire_error *error, size_t index)
{
    return wire_error_in_field(error, "timeline[%zu]", index);
}

static bool store_geometries(world *self, const Orrery__V1__Command *command, geometry_set **set,
                             wire_error *error)
{
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_SPAWN)
        return world_store_body(self, command->spawn, 0, set, error) ||
               wire_error_in_field(error, "spawn");
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_SET_SHAPE && command->set_shape->to)
        return world_store_shape(self, command->set_shape->to, 0, set, 1, 0, error) ||
               wire_error_in_field(error, "set_shape.to");
    return true;
}

// `stripped` is the scene's timeline less its geometries.
static bool load(world *self, const Orrery__V1__Scene *scene, Orrery__V1__Command *const *stripped,
                 wire_error *error)
{
    const size_t count = scene->n_timeline;
    size_t block_size = count * sizeof(timeline_entry);
    for (size_t i = 0; i < count; i++) {
        if (!stripped[i]->has_tick)
            return world_missing("tick", error) || error_in_entry(error, i);
        block_size += protobuf_c_message_get_packed_size(&stripped[i]->base);
    }
    timeline_entry *entries = world_allocate(&self->memory, block_size, error);
    if (!entries)
        return wire_error_in_field(error, "timeline");
    self->timeline = (world_timeline){entries, block_size, count, 0};

    uint8_t *packed = (uint8_t *)(entries + count);
    for (size_t i = 0; i < count; i++) {
        const size_t size = protobuf_c_message_pack(&stripped[i]->base, packed);
        entries[i] = (timeline_entry){stripped[i]->tick, i, {packed, size}, NULL};
        packed += size;
        if (!store_geometries(self, scene->timeline[i], &entries[i].geometries, error))
            return error_in_entry(error, i);
    }
    qsort(entries, count, sizeof *entries, by_tick_then_index);
    return true;
}

bool world_load_timeline(world *self, const Orrery__V1__Scene *scene, wire_error *error)
{
    Orrery__V1__Scene only = ORRERY__V1__SCENE__INIT;
    only.timeline = scene->timeline;
    only.n_timeline = scene->n_timeline;
    // It is no larger than the scene, which is in memory already.
    wire_arena arena = {.limit_bytes = SIZE_MAX};
    const Orrery__V1__Scene *stripped = geometry_set_strip(&only.base, &arena, error);
    const bool loaded = stripped && load(self, scene, stripped->timeline, error);
    wire_arena_release(&arena);
    return loaded;
}

void world_release_timeline(world *self)
{
    for (size_t i = self->timeline.next; i < self->timeline.count; i++)
        geometry_set_release(self->timeline.entries[i].geometries, &self->memory);
    world_release(&self->memory, self->timeline.entries, self->timeline.block_size);
}

uint64_t world_next_timeline_tick(const world *self)
{
    const world_timeline *timeline = &self->timeline;
    return timeline->next < timeline->count ? timeline->entries[timeline->next].tick : UINT64_MAX;
}

typedef bool command_fn(world *self, const Orrery__V1__Command *command,
                        const geometry_set *stripped, wire_error *error);

static bool take_next(world *self, command_fn *run, wire_error *error)
{
    const timeline_entry *entry = &self->timeline.entries[self->timeline.next++];
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    self->place = (world_place){.list = "timeline", .index = entry->index};
    ProtobufCMessage *command = NULL;
    const bool applied = wire_decode(&orrery__v1__command__descriptor, entry->command, WIRE_STRICT,
                                     &arena, &command, error) == WIRE_DECODED &&
                         run(self, (const Orrery__V1__Command *)command, entry->geometries, error);
    geometry_set_release(entry->geometries, &self->memory);
    wire_arena_release(&arena);
    return applied || error_in_entry(error, entry->index);
}

bool world_play_timeline(world *self, world_skipped_fn *on_skipped, void *user, wire_error *error)
{
    while (self->timeline.next < self->timeline.count &&
           world_next_timeline_tick(self) <= self->tick) {
        wire_error refusal;
        // Most limits are not on memory, and leave it alone.
        errno = 0;
        const bool applied = take_next(self, world_run_command, &refusal);
        if (!applied && refusal.code == WIRE_CODE(LIMIT) && wire_memory_is_out()) {
            *error = refusal;
            return false;
        }
        if (!applied && on_skipped)
            on_skipped(user, &refusal);
        // They were given when the scene was loaded.
        world_warnings_release(&self->warnings);
    }
    return true;
}

// Where a body will be, and how fast, is unknown. So it is struck from rest and at its centre.
static bool rehearse_impulse(world *self, const Orrery__V1__Command *command, wire_error *error)
{
    const orr_vec3 rest = {0, 0, 0};
    orr_vec3 point;
    const registry_entry *body = world_find_body(self, "body", command->impulse->body, error);
    if (!body || !READ_VECTOR(command->impulse, point, &point, error))
        return wire_error_in_field(error, "impulse");
    orr_body_set_state(self->system, world_handle(body), NULL, NULL, &rest, &rest);

    Orrery__V1__Impulse central = *command->impulse;
    central.n_point = 0;
    Orrery__V1__Command stand_in = *command;
    stand_in.impulse = &central;
    return world_run_command(self, &stand_in, NULL, error);
}

// One end of a link or a rope: a point, or else its body's centre.
typedef struct link_end {
    const Orrery__V1__Ref *body;
    const double *point;
    size_t point_size;
} link_end;

// Ends that start at one place may have parted by the command's tick, so a dynamic one is moved.
static void part_ends(world *self, link_end first, link_end second)
{
    const link_end ends[2] = {first, second};
    orr_body_mass at[2] = {0};
    orr_body_id mover = {0};
    wire_error reported_by_the_command;
    for (size_t i = 0; i < 2; i++) {
        const registry_entry *body =
            world_find_body(self, "body", ends[i].body, &reported_by_the_command);
        if (body && orr_body_get_mass(self->system, world_handle(body), &at[i]) == ORR_OK &&
            at[i].mass > 0)
            mover = world_handle(body);
        world_read_vector("point", ends[i].point, ends[i].point_size, &at[i].centre,
                          &reported_by_the_command);
    }
    orr_vec3 aside = at[0].centre;
    aside.x += self->units_per_metre;
    if (mover.value && world_distance(at[0].centre, at[1].centre) == 0)
        orr_body_set_state(self->system, mover, &aside, NULL, NULL, NULL);
}

static void part_joint_ends(world *self, const Orrery__V1__Joint *joint)
{
    if (joint->kind_case == ORRERY__V1__JOINT__KIND_ROD)
        part_ends(self, (link_end){joint->a, joint->rod->anchor_a, joint->rod->n_anchor_a},
                  (link_end){joint->b, joint->rod->anchor, joint->rod->n_anchor});
    else if (joint->kind_case == ORRERY__V1__JOINT__KIND_CABLE)
        part_ends(self, (link_end){joint->a, joint->cable->anchor_a, joint->cable->n_anchor_a},
                  (link_end){joint->b, joint->cable->anchor, joint->cable->n_anchor});
}

static void part_rope_ends(world *self, const Orrery__V1__Rope *rope)
{
    const Orrery__V1__RopeEnd *start = rope->start;
    const Orrery__V1__RopeEnd *end = rope->end;
    if (start && end)
        part_ends(self, (link_end){start->body, start->position, start->n_position},
                  (link_end){end->body, end->position, end->n_position});
}

static bool rehearse(world *self, const Orrery__V1__Command *command, const geometry_set *stripped,
                     wire_error *error)
{
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_ADD_JOINT)
        part_joint_ends(self, command->add_joint);
    else if (command->action_case == ORRERY__V1__COMMAND__ACTION_ADD_ROPE)
        part_rope_ends(self, command->add_rope);
    return command->action_case == ORRERY__V1__COMMAND__ACTION_IMPULSE
               ? rehearse_impulse(self, command, error)
               : world_run_command(self, command, stripped, error);
}

bool world_rehearse_timeline(world *self, wire_error *error)
{
    const uint32_t max_bodies = self->max_bodies;
    const size_t max_triangles = self->max_triangles;
    while (self->timeline.next < self->timeline.count) {
        // With no steps nothing leaves the bounds, so bodies pile up here as they may never do
        // live.
        self->max_bodies = self->bodies.count + max_bodies;
        self->max_triangles = self->triangles + max_triangles;
        if (!take_next(self, rehearse, error))
            return false;
        world_forget_before(self, self->revision);
    }
    return true;
}
