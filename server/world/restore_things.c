// Restores bodies, joints, forces and the timeline. The rest of the world relies on descriptions
// being complete and agreeing with the engine, so that is checked here.
#include <string.h>

#include "wire/decode.h"
#include "world/definitions.h"
#include "world/saving.h"
#include "world/ties.h"

typedef Orrery__Storage__V1__WorldThing saved_thing;

// One thing in the making.
typedef struct revival {
    world *room;
    const geometry_set *geometries;
    registry *things;
    const saved_thing *saved;
    wire_arena arena;
    wire_error *error;
} revival;

void *saved_unpack(const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes,
                   wire_arena *arena, wire_error *error)
{
    ProtobufCMessage *message = NULL;
    const bool is_sound =
        wire_decode(descriptor, bytes, WIRE_STRICT, arena, &message, error) == WIRE_DECODED &&
        wire_refuse_unknown_fields(message, error);
    return is_sound ? message : NULL;
}

static bool contradiction(const char *field, wire_error *error)
{
    return world_refuse_field(field, "contradicts the rest", error);
}

// Release `*set` whether or not this succeeds.
static bool make_set(world *room, const geometry_set *geometries, const uint32_t *places,
                     size_t count, geometry_set **set, wire_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (places[i] == 0)
            continue;
        stored_geometry *geometry = geometry_set_at(geometries, places[i] - 1);
        if (!geometry)
            return contradiction("geometries", error);
        if (!geometry_set_put(set, count, i, geometry, &room->memory, error))
            return false;
    }
    return true;
}

static registry_entry *prepare(revival *self, uint32_t id, const char *name,
                               const ProtobufCMessage *description)
{
    if (id <= self->things->last_id) {
        contradiction("id", self->error);
        return NULL;
    }
    if (!world_check_new_name(self->room, self->things, name, self->error))
        return NULL;
    self->things->last_id = id - 1;
    return registry_prepare(self->things, name, description, self->error);
}

// Bodies

static bool check_body(revival *self, const registry_entry *entry, const Orrery__V1__Body *body)
{
    world *room = self->room;
    orr_body_state state;
    if (orr_body_get_state(room->system, world_handle(entry), &state) != ORR_OK ||
        state.user_data != world_user_data(entry))
        return contradiction("handle", self->error);
    orr_shape_def *shapes = wire_arena_allocate(&self->arena, 1, world_shapes_size(body));
    if (!shapes)
        return world_out_of_memory(&room->memory, self->error);
    world_body_def defined;
    return world_define_shapes(body, entry->geometries, &room->layers, shapes, self->error) &&
           world_define_body(body, &room->layers, &defined, self->error);
}

static bool restore_body(revival *self, const void *description)
{
    world *room = self->room;
    const saved_thing *saved = self->saved;
    const Orrery__V1__AddedBody *added = description;
    const Orrery__V1__Body *body = added->body;
    if (!body)
        return world_missing("body", self->error);
    if (added->first_shape_id <= room->last_shape_id ||
        body->n_shapes > UINT32_MAX - (added->first_shape_id - 1))
        return contradiction("first_shape_id", self->error);
    if (saved->n_geometries != 0 && saved->n_geometries != body->n_shapes)
        return contradiction("geometries", self->error);
    registry_entry *entry = prepare(self, added->id, body->name, &added->base);
    if (!entry)
        return false;
    world_link_init(&entry->joints);
    world_link_init(&entry->forces);
    entry->first_shape_id = added->first_shape_id;
    entry->has_shapes = body->n_shapes > 0;
    entry->shared = body->shared;
    registry_add(self->things, entry, saved->handle, world_next_revision(room));
    room->last_shape_id = added->first_shape_id - 1 + (uint32_t)body->n_shapes;

    world_owner *owner = NULL;
    if (!make_set(room, self->geometries, saved->geometries, saved->n_geometries,
                  &entry->geometries, self->error) ||
        !check_body(self, entry, body) ||
        !world_prepare_owner(room, body->owner, &owner, self->error))
        return false;
    world_set_owner(room, entry, owner);
    room->triangles += geometry_set_triangles(entry->geometries);
    return true;
}

// Joints and forces

static bool add_tie(revival *self, uint32_t id, const char *name,
                    const ProtobufCMessage *description, const tied_bodies *bodies)
{
    if (self->saved->handle == 0)
        return world_missing("handle", self->error);
    registry_entry *entry = prepare(self, id, name, description);
    return entry && ties_settle(self->room, self->things, entry, bodies, ORR_OK,
                                self->saved->handle, self->error);
}

static bool has_frames(const Orrery__V1__AddedJoint *added, const orr_joint_def *def)
{
    const size_t turn_size = def->kind == ORR_JOINT_ROD || def->kind == ORR_JOINT_CABLE ? 0 : 4;
    return added->n_local_anchor_a == 3 && added->n_local_anchor_b == 3 &&
           added->n_local_rotation_a == turn_size && added->n_local_rotation_b == turn_size;
}

static bool restore_joint(revival *self, const void *description)
{
    const Orrery__V1__AddedJoint *added = description;
    const Orrery__V1__Joint *joint = added->joint;
    if (!joint)
        return world_missing("joint", self->error);
    tied_bodies bodies = {0};
    orr_joint_def def;
    if (!ties_find_ends(self->room, joint->a, joint->b, &bodies, self->error) ||
        !world_define_joint(joint, &def, self->error))
        return false;
    orr_joint_def held = orr_default_joint(ORR_JOINT_BALL);
    if (orr_joint_get(self->room->system, (orr_joint_id){self->saved->handle}, &held) != ORR_OK ||
        held.kind != def.kind || held.a.value != bodies.handles[0].value ||
        held.b.value != bodies.handles[1].value || !has_frames(added, &def))
        return contradiction("joint", self->error);
    return add_tie(self, added->id, joint->name, &added->base, &bodies);
}

static bool restore_force(revival *self, const void *description)
{
    const Orrery__V1__AddedForce *added = description;
    if (!added->force)
        return world_missing("force", self->error);
    tied_bodies bodies = {0};
    orr_force_def def;
    return world_define_force(added->force, &def, self->error) &&
           ties_find_pushed_bodies(self->room, added->force, &def, &bodies, self->error) &&
           add_tie(self, added->id, added->force->name, &added->base, &bodies);
}

static bool restore_all(revival self, registry *things, const char *field,
                        const Orrery__Storage__V1__WorldThings *saved,
                        bool (*restore_one)(revival *, const void *description))
{
    if (!saved)
        return world_missing(field, self.error);
    self.things = things;
    for (size_t i = 0; i < saved->n_present; i++) {
        self.saved = saved->present[i];
        const void *description = saved_unpack(
            things->descriptor, saved_bytes(self.saved->description), &self.arena, self.error);
        const bool restored = description && restore_one(&self, description);
        wire_arena_release(&self.arena);
        if (!restored)
            return wire_error_in_field(self.error, "%s[%zu]", field, i);
    }
    if (saved->last_id < things->last_id)
        return contradiction(field, self.error);
    things->last_id = saved->last_id;
    return true;
}

bool world_restore_things(world *self, const Orrery__Storage__V1__WorldState *state,
                          const geometry_set *geometries, wire_error *error)
{
    const revival start = {.room = self,
                           .geometries = geometries,
                           .arena = {.limit_bytes = self->memory.limit_bytes},
                           .error = error};
    const uint64_t body_count = orr_system_count(self->system, ORR_COUNT_BODIES);
    if (!world_check_room_for_bodies(self, body_count, error) ||
        !restore_all(start, &self->bodies, "bodies", state->bodies, restore_body) ||
        !restore_all(start, &self->joints, "joints", state->joints, restore_joint) ||
        !restore_all(start, &self->forces, "forces", state->forces, restore_force))
        return false;
    if (self->bodies.count != body_count ||
        self->joints.count != orr_system_count(self->system, ORR_COUNT_JOINTS))
        return contradiction("system", error);
    if (state->last_shape_id < self->last_shape_id)
        return contradiction("last_shape_id", error);
    self->last_shape_id = state->last_shape_id;
    return world_check_room_for_triangles(self, 0, self->triangles, error);
}

// The timeline. A command that cannot work is skipped when its tick comes, as any may be.

static size_t shape_count_of(const Orrery__V1__Command *command)
{
    if (command->action_case == ORRERY__V1__COMMAND__ACTION_SPAWN)
        return command->spawn->n_shapes;
    return command->action_case == ORRERY__V1__COMMAND__ACTION_SET_SHAPE;
}

static bool restore_command(world *self, const Orrery__Storage__V1__WorldTimelineEntry *saved,
                            const geometry_set *geometries, timeline_entry *entry,
                            wire_error *error)
{
    wire_arena arena = {.limit_bytes = self->memory.limit_bytes};
    const Orrery__V1__Command *command =
        saved_unpack(&orrery__v1__command__descriptor, entry->command, &arena, error);
    entry->tick = command ? command->tick : 0;
    const bool restored =
        command &&
        (saved->n_geometries == 0 || saved->n_geometries == shape_count_of(command) ||
         contradiction("geometries", error)) &&
        make_set(self, geometries, saved->geometries, saved->n_geometries, &entry->geometries,
                 error);
    wire_arena_release(&arena);
    return restored;
}

bool world_restore_timeline(world *self, const Orrery__Storage__V1__WorldState *state,
                            const geometry_set *geometries, wire_error *error)
{
    const size_t count = state->n_timeline;
    size_t block_size = count * sizeof(timeline_entry);
    for (size_t i = 0; i < count; i++)
        block_size += state->timeline[i]->command.len;
    timeline_entry *entries = world_allocate(&self->memory, block_size, error);
    if (!entries)
        return false;
    self->timeline = (world_timeline){entries, block_size, count, 0};

    uint8_t *packed = (uint8_t *)(entries + count);
    for (size_t i = 0; i < count; i++) {
        const Orrery__Storage__V1__WorldTimelineEntry *saved = state->timeline[i];
        entries[i].index = saved->index;
        entries[i].command = (wire_bytes){packed, saved->command.len};
        if (saved->command.len > 0)
            memcpy(packed, saved->command.data, saved->command.len);
        packed += saved->command.len;
        if (!restore_command(self, saved, geometries, &entries[i], error))
            return wire_error_in_field(error, "timeline[%zu]", i);
    }
    return true;
}
