// Turns selected entries into the lists of a snapshot.
#include "world/selection.h"

#include "world/definitions.h"

// Returns a list as long as `entries`, or null if the arena ran out.
static void *describe_all(const registry *things, entry_list entries, wire_arena *arena)
{
    ProtobufCMessage **list = wire_arena_allocate(arena, entries.count, sizeof *list);
    for (size_t i = 0; list && i < entries.count; i++) {
        list[i] = registry_describe(things, entries.items[i], arena);
        if (!list[i])
            return NULL;
    }
    return list;
}

static bool describe_added(const world *self, const world_selection *selection, wire_arena *arena,
                           Orrery__V1__Snapshot *out)
{
    out->added_bodies = describe_all(&self->bodies, selection->bodies.added, arena);
    out->added_joints = describe_all(&self->joints, selection->joints.added, arena);
    out->added_forces = describe_all(&self->forces, selection->forces.added, arena);
    out->n_added_bodies = selection->bodies.added.count;
    out->n_added_joints = selection->joints.added.count;
    out->n_added_forces = selection->forces.added.count;
    return out->added_bodies && out->added_joints && out->added_forces;
}

static uint32_t *list_ids(entry_list entries, wire_arena *arena, size_t *count)
{
    uint32_t *ids = wire_arena_allocate(arena, entries.count, sizeof *ids);
    for (*count = 0; ids && *count < entries.count; ++*count)
        ids[*count] = entries.items[*count]->id;
    return ids;
}

static bool describe_removed(const world_selection *selection, wire_arena *arena,
                             Orrery__V1__Snapshot *out)
{
    const entry_list removed = selection->bodies.removed;
    Orrery__V1__RemovedBody *body = wire_arena_allocate(arena, removed.count, sizeof *body);
    out->removed_bodies = wire_arena_allocate(arena, removed.count, sizeof *out->removed_bodies);
    out->removed_joints = list_ids(selection->joints.removed, arena, &out->n_removed_joints);
    out->removed_forces = list_ids(selection->forces.removed, arena, &out->n_removed_forces);
    if (!body || !out->removed_bodies || !out->removed_joints || !out->removed_forces)
        return false;
    for (size_t i = 0; i < removed.count; i++) {
        const registry_entry *entry = removed.items[i];
        orrery__v1__removed_body__init(body);
        SET_FIELD(*body, id, entry->id);
        SET_FIELD(*body, cause,
                  entry->handle ? ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_LEFT_VIEW
                                : entry->cause);
        out->removed_bodies[out->n_removed_bodies++] = body++;
    }
    return true;
}

static size_t count_changed_shapes(const registry_entry *body, uint64_t revision)
{
    size_t count = 0;
    for (size_t i = 0; body->amendment && i < body->amendment->shape_count; i++)
        count += body->amendment->shape_revisions[i] > revision;
    return count;
}

static bool append_changed_shapes(const world *self, const registry_entry *body, uint64_t revision,
                                  wire_arena *arena, Orrery__V1__Snapshot *out)
{
    const size_t count = count_changed_shapes(body, revision);
    if (count == 0)
        return true;
    const Orrery__V1__AddedBody *added = registry_describe(&self->bodies, body, arena);
    Orrery__V1__ChangedShape *changed = wire_arena_allocate(arena, count, sizeof *changed);
    if (!added || !changed)
        return false;
    for (uint32_t i = 0; i < body->amendment->shape_count; i++) {
        if (body->amendment->shape_revisions[i] <= revision)
            continue;
        orrery__v1__changed_shape__init(changed);
        changed->has_id = changed->has_body = true;
        changed->id = added->first_shape_id + i;
        changed->body = body->id;
        changed->shape = added->body->shapes[i];
        out->changed_shapes[out->n_changed_shapes++] = changed++;
    }
    return true;
}

static bool describe_changed_shapes(const world *self, const world_selection *selection,
                                    wire_arena *arena, Orrery__V1__Snapshot *out)
{
    const entry_list bodies = selection->bodies.changed;
    size_t count = 0;
    for (size_t i = 0; i < bodies.count; i++)
        count += count_changed_shapes(bodies.items[i], selection->revision);
    out->changed_shapes = wire_arena_allocate(arena, count, sizeof *out->changed_shapes);
    if (!out->changed_shapes)
        return false;
    for (size_t i = 0; i < bodies.count; i++)
        if (!append_changed_shapes(self, bodies.items[i], selection->revision, arena, out))
            return false;
    return true;
}

// Returns a list of `*count` descriptions, or null if the arena ran out.
static void *describe_amended(const registry *things, entry_list entries, uint64_t revision,
                              wire_arena *arena, size_t *count)
{
    ProtobufCMessage **list = wire_arena_allocate(arena, entries.count, sizeof *list);
    for (size_t i = 0; list && i < entries.count; i++) {
        const registry_entry *entry = entries.items[i];
        if (!entry->amendment || entry->amendment->revision <= revision)
            continue;
        list[*count] = registry_describe(things, entry, arena);
        if (!list[(*count)++])
            return NULL;
    }
    return list;
}

static bool describe_changed(const world *self, const world_selection *selection, wire_arena *arena,
                             Orrery__V1__Snapshot *out)
{
    size_t count = 0;
    Orrery__V1__AddedBody **bodies = describe_amended(&self->bodies, selection->bodies.changed,
                                                      selection->revision, arena, &count);
    Orrery__V1__ChangedBody *changed = wire_arena_allocate(arena, count, sizeof *changed);
    out->changed_bodies = wire_arena_allocate(arena, count, sizeof *out->changed_bodies);
    out->changed_joints = describe_amended(&self->joints, selection->joints.changed,
                                           selection->revision, arena, &out->n_changed_joints);
    if (!bodies || !changed || !out->changed_bodies || !out->changed_joints)
        return false;
    for (size_t i = 0; i < count; i++) {
        orrery__v1__changed_body__init(&changed[i]);
        SET_FIELD(changed[i], id, bodies[i]->id);
        changed[i].body = bodies[i]->body;
        changed[i].body->n_shapes = 0;
        out->changed_bodies[out->n_changed_bodies++] = &changed[i];
    }
    return true;
}

// `fields` is null while they are only counted.
static void attach(Orrery__V1__Shape *shape, stored_geometry *geometry,
                   ProtobufCMessageUnknownField *fields, world_changes *out)
{
    if (!geometry)
        return;
    const size_t index = out->geometry_count++;
    if (!fields)
        return;
    out->geometries[index] = geometry;
    fields[index] =
        (ProtobufCMessageUnknownField){geometry->field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED,
                                       geometry->encoded.size, (uint8_t *)geometry->encoded.data};
    shape->base.unknown_fields = &fields[index];
    shape->base.n_unknown_fields = 1;
}

static void attach_all(const world *self, entry_list added, ProtobufCMessageUnknownField *fields,
                       world_changes *out)
{
    const Orrery__V1__Snapshot *snapshot = &out->snapshot;
    out->geometry_count = 0;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        const geometry_set *set = added.items[i]->geometries;
        for (size_t s = 0; set && s < set->count; s++)
            attach(snapshot->added_bodies[i]->body->shapes[s], set->of_shape[s], fields, out);
    }
    for (size_t i = 0; i < snapshot->n_changed_shapes; i++) {
        const Orrery__V1__ChangedShape *changed = snapshot->changed_shapes[i];
        const registry_entry *body = registry_find_id(&self->bodies, changed->body);
        attach(changed->shape,
               geometry_set_at(body->geometries, changed->id - body->first_shape_id), fields, out);
    }
}

static bool attach_geometries(const world *self, entry_list added, wire_arena *arena,
                              world_changes *out)
{
    attach_all(self, added, NULL, out);
    if (out->geometry_count == 0)
        return true;
    ProtobufCMessageUnknownField *fields =
        wire_arena_allocate(arena, out->geometry_count, sizeof *fields);
    out->geometries = wire_arena_allocate(arena, out->geometry_count, sizeof *out->geometries);
    if (!fields || !out->geometries)
        return false;
    attach_all(self, added, fields, out);
    return true;
}

bool world_describe_selection(const world *self, const world_selection *selection,
                              wire_arena *arena, world_changes *changes)
{
    *changes = (world_changes){.snapshot = ORRERY__V1__SNAPSHOT__INIT};
    Orrery__V1__Snapshot *snapshot = &changes->snapshot;
    SET_FIELD(*snapshot, tick, self->tick);
    snapshot->has_keyframe = snapshot->keyframe = selection->revision == WORLD_FROM_NOTHING;
    return describe_added(self, selection, arena, snapshot) &&
           describe_removed(selection, arena, snapshot) &&
           describe_changed_shapes(self, selection, arena, snapshot) &&
           describe_changed(self, selection, arena, snapshot) &&
           world_game_changes(&self->game, selection->revision, arena, snapshot) &&
           attach_geometries(self, selection->bodies.added, arena, changes);
}
