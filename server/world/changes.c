// Works out what has changed since a revision. Each of a registry's lists is in order of revision,
// so what is new is always at its end, and nothing older is visited.
#include <stdlib.h>

#include "world/definitions.h"
#include "world/world_private.h"

// The end of a list.
typedef struct tail {
    const world_link *first;
    size_t count;
} tail;

static const registry_entry *entry_in_all(const world_link *link)
{
    return WORLD_ITEM(link, const registry_entry, in_all);
}

static const registry_entry *entry_in_history(const world_link *link)
{
    return WORLD_ITEM(link, const registry_entry, in_history);
}

static tail added_since(const registry *things, uint64_t revision)
{
    tail found = {&things->all, 0};
    while (found.first->previous != &things->all &&
           entry_in_all(found.first->previous)->added_revision > revision)
        found = (tail){found.first->previous, found.count + 1};
    return found;
}

static tail changed_since(const world_link *history, uint64_t revision)
{
    tail found = {history, 0};
    while (found.first->previous != history &&
           entry_in_history(found.first->previous)->changed_revision > revision)
        found = (tail){found.first->previous, found.count + 1};
    return found;
}

// Returns a list of `*count` descriptions, or null if the arena ran out.
static void *describe_added(const registry *things, uint64_t revision, bool even_if_gone,
                            wire_arena *arena, size_t *count)
{
    const tail added = added_since(things, revision);
    ProtobufCMessage **list = wire_arena_allocate(arena, added.count, sizeof *list);
    for (const world_link *at = added.first; list && at != &things->all; at = at->next) {
        if (entry_in_all(at)->handle == 0 && !even_if_gone)
            continue;
        list[*count] = registry_describe(things, entry_in_all(at), arena);
        if (!list[(*count)++])
            return NULL;
    }
    return list;
}

// A body that came and went between two snapshots is in both lists, so that no spawn goes unseen.
static bool collect_added(const world *self, uint64_t revision, wire_arena *arena,
                          Orrery__V1__Snapshot *out)
{
    out->added_bodies =
        describe_added(&self->bodies, revision, !out->keyframe, arena, &out->n_added_bodies);
    out->added_joints = describe_added(&self->joints, revision, false, arena, &out->n_added_joints);
    out->added_forces = describe_added(&self->forces, revision, false, arena, &out->n_added_forces);
    return out->added_bodies && out->added_joints && out->added_forces;
}

static bool collect_removed_bodies(const world *self, uint64_t revision, wire_arena *arena,
                                   Orrery__V1__Snapshot *out)
{
    const tail removed = changed_since(&self->bodies.removed, revision);
    Orrery__V1__RemovedBody *body = wire_arena_allocate(arena, removed.count, sizeof *body);
    out->removed_bodies = wire_arena_allocate(arena, removed.count, sizeof *out->removed_bodies);
    if (!body || !out->removed_bodies)
        return false;
    for (const world_link *at = removed.first; at != &self->bodies.removed; at = at->next) {
        orrery__v1__removed_body__init(body);
        body->has_id = body->has_cause = true;
        body->id = entry_in_history(at)->id;
        body->cause = entry_in_history(at)->cause;
        out->removed_bodies[out->n_removed_bodies++] = body++;
    }
    return true;
}

// Returns a list of `*count` ids, or null if the arena ran out.
static uint32_t *list_removed_ties(const registry *ties, uint64_t revision, wire_arena *arena,
                                   size_t *count)
{
    const tail removed = changed_since(&ties->removed, revision);
    uint32_t *ids = wire_arena_allocate(arena, removed.count, sizeof *ids);
    for (const world_link *at = removed.first; ids && at != &ties->removed; at = at->next)
        if (entry_in_history(at)->added_revision <= revision)
            ids[(*count)++] = entry_in_history(at)->id;
    return ids;
}

static bool collect_removed_ties(const world *self, uint64_t revision, wire_arena *arena,
                                 Orrery__V1__Snapshot *out)
{
    out->removed_joints = list_removed_ties(&self->joints, revision, arena, &out->n_removed_joints);
    out->removed_forces = list_removed_ties(&self->forces, revision, arena, &out->n_removed_forces);
    return out->removed_joints && out->removed_forces;
}

// A new body's description is up to date as it is.
static size_t count_changed_shapes(const registry_entry *body, uint64_t revision)
{
    if (!body->amendment || body->added_revision > revision)
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < body->amendment->shape_count; i++)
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

static bool collect_changed_shapes(const world *self, uint64_t revision, wire_arena *arena,
                                   Orrery__V1__Snapshot *out)
{
    const world_link *const end = &self->bodies.present;
    const tail touched = changed_since(end, revision);
    size_t count = 0;
    for (const world_link *at = touched.first; at != end; at = at->next)
        count += count_changed_shapes(entry_in_history(at), revision);
    out->changed_shapes = wire_arena_allocate(arena, count, sizeof *out->changed_shapes);
    if (!out->changed_shapes)
        return false;
    for (const world_link *at = touched.first; out->n_changed_shapes < count; at = at->next)
        if (!append_changed_shapes(self, entry_in_history(at), revision, arena, out))
            return false;
    return true;
}

static bool is_amended_since(const registry_entry *entry, uint64_t revision)
{
    return entry->amendment && entry->amendment->revision > revision &&
           entry->added_revision <= revision;
}

// Returns a list of `*count` descriptions, or null if the arena ran out.
static void *describe_amended(const registry *things, uint64_t revision, wire_arena *arena,
                              size_t *count)
{
    const tail touched = changed_since(&things->present, revision);
    ProtobufCMessage **list = wire_arena_allocate(arena, touched.count, sizeof *list);
    for (const world_link *at = touched.first; list && at != &things->present; at = at->next) {
        if (!is_amended_since(entry_in_history(at), revision))
            continue;
        list[*count] = registry_describe(things, entry_in_history(at), arena);
        if (!list[(*count)++])
            return NULL;
    }
    return list;
}

static bool collect_amended(const world *self, uint64_t revision, wire_arena *arena,
                            Orrery__V1__Snapshot *out)
{
    size_t count = 0;
    Orrery__V1__AddedBody **bodies = describe_amended(&self->bodies, revision, arena, &count);
    Orrery__V1__ChangedBody *changed = wire_arena_allocate(arena, count, sizeof *changed);
    out->changed_bodies = wire_arena_allocate(arena, count, sizeof *out->changed_bodies);
    out->changed_joints = describe_amended(&self->joints, revision, arena, &out->n_changed_joints);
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

static void attach_all(const world *self, uint64_t revision, ProtobufCMessageUnknownField *fields,
                       world_changes *out)
{
    const Orrery__V1__Snapshot *snapshot = &out->snapshot;
    out->geometry_count = 0;
    const world_link *at = added_since(&self->bodies, revision).first;
    for (size_t i = 0; i < snapshot->n_added_bodies; i++) {
        while (entry_in_all(at)->id != snapshot->added_bodies[i]->id)
            at = at->next;
        const geometry_set *set = entry_in_all(at)->geometries;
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

static bool attach_geometries(const world *self, uint64_t revision, wire_arena *arena,
                              world_changes *out)
{
    attach_all(self, revision, NULL, out);
    if (out->geometry_count == 0)
        return true;
    ProtobufCMessageUnknownField *fields =
        wire_arena_allocate(arena, out->geometry_count, sizeof *fields);
    out->geometries = wire_arena_allocate(arena, out->geometry_count, sizeof *out->geometries);
    if (!fields || !out->geometries)
        return false;
    attach_all(self, revision, fields, out);
    return true;
}

static void read_body(world *self, orr_body_id handle, world_body *body)
{
    orr_body_get_state(self->system, handle, &body->state);
    body->id = world_body_id(body->state.user_data);
}

static int by_id(const void *left, const void *right)
{
    const world_body *a = left;
    const world_body *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static void sort_by_id(world_body *bodies, size_t count)
{
    size_t ordered = 1;
    while (ordered < count && bodies[ordered - 1].id < bodies[ordered].id)
        ordered++;
    if (ordered < count)
        qsort(bodies, count, sizeof *bodies, by_id);
}

static bool collect_states(world *self, uint64_t revision, wire_arena *arena, world_changes *out)
{
    const tail touched = changed_since(&self->bodies.present, revision);
    const size_t awake_count = orr_system_count(self->system, ORR_COUNT_AWAKE_BODIES);
    orr_body_id *awake = wire_arena_allocate(arena, awake_count, sizeof *awake);
    out->bodies = wire_arena_allocate(arena, awake_count + touched.count, sizeof *out->bodies);
    if (!awake || !out->bodies)
        return false;

    orr_system_awake_bodies(self->system, awake, awake_count);
    for (size_t i = 0; i < awake_count; i++)
        read_body(self, awake[i], &out->bodies[out->body_count++]);
    for (const world_link *at = touched.first; at != &self->bodies.present; at = at->next) {
        world_body *body = &out->bodies[out->body_count];
        read_body(self, world_handle(entry_in_history(at)), body);
        out->body_count += !body->state.awake;
    }
    sort_by_id(out->bodies, out->body_count);
    return true;
}

uint64_t world_revision(const world *self)
{
    return self->revision;
}

bool world_changes_since(world *self, uint64_t revision, wire_arena *arena, world_changes *changes)
{
    *changes = (world_changes){.snapshot = ORRERY__V1__SNAPSHOT__INIT};
    Orrery__V1__Snapshot *snapshot = &changes->snapshot;
    snapshot->has_tick = true;
    snapshot->tick = self->tick;
    if (revision == self->revision)
        return true;

    if (revision < self->oldest_revision) {
        snapshot->has_keyframe = snapshot->keyframe = true;
        revision = WORLD_FROM_NOTHING;
    } else if (!collect_removed_bodies(self, revision, arena, snapshot) ||
               !collect_removed_ties(self, revision, arena, snapshot) ||
               !collect_changed_shapes(self, revision, arena, snapshot) ||
               !collect_amended(self, revision, arena, snapshot)) {
        return false;
    }
    return collect_added(self, revision, arena, snapshot) &&
           attach_geometries(self, revision, arena, changes) &&
           collect_states(self, revision, arena, changes);
}

void world_forget_before(world *self, uint64_t revision)
{
    if (revision > self->revision)
        revision = self->revision;
    if (revision <= self->oldest_revision)
        return;
    self->oldest_revision = revision;
    registry_forget(&self->bodies, revision);
    registry_forget(&self->joints, revision);
    registry_forget(&self->forces, revision);
}
