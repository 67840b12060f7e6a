// Keeps a mirror's registries in step with the lists of a snapshot. Descriptions are kept as they
// come: only what the rest of the world relies on is checked.
#include <inttypes.h>

#include "world/definitions.h"
#include "world/mirror_private.h"
#include "world/ties.h"

static registry_entry *find(const feeding *now, const registry *things, const char *field,
                            uint32_t id)
{
    const Orrery__V1__Ref ref = world_ref_to(id);
    return world_find(now->room, things, field, &ref, now->error);
}

static bool changed_twice(const feeding *now)
{
    return wire_fail(now->error, WIRE_CODE(INVALID), "changes what this snapshot already has");
}

// A name's former holder is one that goes in the same snapshot.
static registry_entry *prepare(const feeding *now, registry *things, uint32_t id, const char *name,
                               const ProtobufCMessage *description)
{
    if (id <= things->last_id) {
        wire_fail(now->error, WIRE_CODE(INVALID), "must be above %" PRIu32, things->last_id);
        wire_error_in_field(now->error, "id");
        return NULL;
    }
    registry_entry *namesake = name ? registry_find_name(things, name) : NULL;
    if (namesake)
        registry_give_up_name(things, namesake);
    things->last_id = id - 1;
    return registry_prepare(things, name, description, now->error);
}

// Geometry

static stored_geometry *keep_geometry(const feeding *now, const Orrery__V1__Shape *shape)
{
    world *room = now->room;
    if (!room->store)
        room->store = room->own_store = geometry_store_create();
    if (room->store)
        return geometry_store_keep_shape(room->store, shape, now->error);
    world_out_of_memory(&room->memory, now->error);
    return NULL;
}

/// Gives one of a body's `count` shapes the geometry that is listed for it or is in it, or none.
static bool set_geometry(feeding *now, registry_entry *body, size_t count, size_t index,
                         const Orrery__V1__Shape *shape)
{
    stored_geometry *held = NULL;
    if (now->geometry_count > 0 && now->geometries->shape_id == body->first_shape_id + index) {
        held = stored_geometry_hold(now->geometries++->geometry);
        now->geometry_count--;
    } else if (world_is_stored(shape)) {
        held = keep_geometry(now, shape);
        if (!held)
            return false;
    }
    world *room = now->room;
    room->triangles -= geometry_set_triangles(body->geometries);
    const bool put =
        geometry_set_put(&body->geometries, count, index, held, &room->memory, now->error);
    room->triangles += geometry_set_triangles(body->geometries);
    stored_geometry_drop(held);
    return put;
}

static const ProtobufCMessage *
without_geometry(const feeding *now, const Orrery__V1__AddedBody *added, wire_arena *arena)
{
    for (size_t i = 0; i < added->body->n_shapes; i++)
        if (world_is_stored(added->body->shapes[i]))
            return geometry_set_strip(&added->base, arena, now->error);
    return &added->base;
}

// Bodies

static bool set_owner(const feeding *now, registry_entry *entry, const Orrery__V1__Body *body)
{
    world_owner *owner = NULL;
    if (!world_prepare_owner(now->room, body->owner, &owner, now->error))
        return false;
    world_set_owner(now->room, entry, owner);
    return true;
}

static bool add_body(feeding *now, const Orrery__V1__AddedBody *added, wire_arena *arena)
{
    world *room = now->room;
    const Orrery__V1__Body *body = added->body;
    if (!body)
        return world_missing("body", now->error);
    const ProtobufCMessage *description = without_geometry(now, added, arena);
    registry_entry *entry =
        description ? prepare(now, &room->bodies, added->id, body->name, description) : NULL;
    if (!entry)
        return false;
    entry->first_shape_id = added->first_shape_id;
    const uint64_t handle = mirror_take_slot(room, world_user_data(entry), now->error);
    if (!handle) {
        registry_discard(&room->bodies, entry);
        return false;
    }
    world_link_init(&entry->joints);
    world_link_init(&entry->forces);
    registry_add(&room->bodies, entry, handle, world_next_revision(room));
    for (size_t i = 0; i < body->n_shapes; i++)
        if (!set_geometry(now, entry, body->n_shapes, i, body->shapes[i]))
            return wire_error_in_field(now->error, "body.shapes[%zu]", i);
    return set_owner(now, entry, body);
}

static void remove_body(world *self, registry_entry *body, Orrery__V1__RemovalCause cause)
{
    mirror_free_slot(self->mirror, body->handle);
    world_note_removal(self, body, cause);
}

static bool remove_listed_body(const feeding *now, const Orrery__V1__RemovedBody *removed)
{
    registry_entry *body = find(now, &now->room->bodies, "id", removed->id);
    if (body)
        remove_body(now->room, body, removed->cause);
    return body != NULL;
}

static Orrery__V1__AddedBody *describe(const feeding *now, const registry_entry *body,
                                       wire_arena *arena)
{
    Orrery__V1__AddedBody *added = registry_describe(&now->room->bodies, body, arena);
    if (!added)
        world_out_of_memory(&now->room->memory, now->error);
    return added;
}

static bool amend(const feeding *now, registry *things, registry_entry *entry,
                  const ProtobufCMessage *description, size_t shape_count, size_t changed_shape)
{
    registry_amendment *amendment =
        description ? registry_prepare_amendment(things, description, shape_count, now->error)
                    : NULL;
    if (amendment)
        registry_amend(things, entry, amendment, changed_shape, world_next_revision(now->room));
    return amendment != NULL;
}

/// Takes the run of shapes from `*next` on that are of one body, so that it is packed only once.
static bool change_shapes(feeding *now, size_t *next, wire_arena *arena)
{
    world *room = now->room;
    Orrery__V1__ChangedShape *const *list = now->snapshot->changed_shapes;
    const size_t first = *next;
    registry_entry *body = find(now, &room->bodies, "body", list[first]->body);
    if (body && body->changed_revision > room->revision)
        return changed_twice(now);
    const Orrery__V1__AddedBody *added = body ? describe(now, body, arena) : NULL;
    if (!added)
        return false;
    const size_t count = added->body->n_shapes;
    for (; *next < now->snapshot->n_changed_shapes && list[*next]->body == body->id; ++*next) {
        const uint32_t index = list[*next]->id - body->first_shape_id;
        if (index >= count || !list[*next]->shape)
            return wire_fail(now->error, WIRE_CODE(INVALID), "is no shape of its body");
        added->body->shapes[index] = list[*next]->shape;
        if (!set_geometry(now, body, count, index, list[*next]->shape))
            return false;
    }
    if (!amend(now, &room->bodies, body, without_geometry(now, added, arena), count,
               list[first]->id - body->first_shape_id))
        return false;
    for (size_t i = first; i < *next; i++)
        body->amendment->shape_revisions[list[i]->id - body->first_shape_id] =
            world_next_revision(room);
    return true;
}

static bool change_body(const feeding *now, const Orrery__V1__ChangedBody *changed,
                        wire_arena *arena)
{
    world *room = now->room;
    if (!changed->body)
        return world_missing("body", now->error);
    registry_entry *entry = find(now, &room->bodies, "id", changed->id);
    if (entry && entry->amendment && entry->amendment->revision > room->revision)
        return changed_twice(now);
    Orrery__V1__AddedBody *added = entry ? describe(now, entry, arena) : NULL;
    if (!added)
        return false;
    Orrery__V1__Body body = *changed->body;
    body.shapes = added->body->shapes;
    body.n_shapes = added->body->n_shapes;
    Orrery__V1__AddedBody whole = *added;
    whole.body = &body;
    return amend(now, &room->bodies, entry, &whole.base, body.n_shapes, REGISTRY_ITSELF) &&
           set_owner(now, entry, &body);
}

// Joints and forces

typedef struct tie_description {
    const ProtobufCMessage *message;
    uint32_t id;
    const char *name;
    /// Null for the world.
    const Orrery__V1__Ref *ends[2];
} tie_description;

static bool add_tie(const feeding *now, registry *ties, tie_description tie)
{
    tied_bodies bodies = {0};
    for (size_t i = 0; i < 2; i++) {
        if (!tie.ends[i])
            continue;
        bodies.entries[i] = world_find_body(now->room, i ? "b" : "a", tie.ends[i], now->error);
        if (!bodies.entries[i])
            return false;
    }
    registry_entry *entry = prepare(now, ties, tie.id, tie.name, tie.message);
    return entry && ties_settle(now->room, ties, entry, &bodies, ORR_OK, tie.id, now->error);
}

static bool add_joint(const feeding *now, const Orrery__V1__AddedJoint *added)
{
    const Orrery__V1__Joint *joint = added->joint;
    if (!joint)
        return world_missing("joint", now->error);
    return add_tie(now, &now->room->joints,
                   (tie_description){&added->base, added->id, joint->name, {joint->a, joint->b}});
}

static bool change_joint(const feeding *now, const Orrery__V1__AddedJoint *changed)
{
    registry *joints = &now->room->joints;
    registry_entry *entry = find(now, joints, "id", changed->id);
    return entry && amend(now, joints, entry, &changed->base, 0, REGISTRY_ITSELF);
}

static bool add_force(const feeding *now, const Orrery__V1__AddedForce *added)
{
    const Orrery__V1__Force *force = added->force;
    if (!force)
        return world_missing("force", now->error);
    tie_description tie = {&added->base, added->id, force->name, {force->body, NULL}};
    // The two are members of one union.
    if (force->kind_case == ORRERY__V1__FORCE__KIND_SPRING ||
        force->kind_case == ORRERY__V1__FORCE__KIND_BUNGEE) {
        tie.ends[0] = force->spring->a;
        tie.ends[1] = force->spring->b;
    }
    return add_tie(now, &now->room->forces, tie);
}

static bool remove_tie(const feeding *now, registry *ties, uint32_t id)
{
    registry_entry *tie = find(now, ties, "id", id);
    if (tie)
        world_note_tie_removal(now->room, ties, tie);
    return tie != NULL;
}

// The lists

/// Runs `step` for each index `i` of one of the snapshot's lists, with an empty `arena`.
#define FEED_LIST(list, step)                                                                      \
    for (size_t i = 0; i < snapshot->n_##list; i++) {                                              \
        const bool fed = (step);                                                                   \
        wire_arena_release(&arena);                                                                \
        if (!fed)                                                                                  \
            return wire_error_in_field(now->error, #list "[%zu]", i);                              \
    }

// Joints and forces go before the bodies that would take them along.
static bool feed_comings_and_goings(feeding *now)
{
    world *room = now->room;
    const Orrery__V1__Snapshot *snapshot = now->snapshot;
    wire_arena arena = {.limit_bytes = room->memory.limit_bytes};
    FEED_LIST(removed_joints, remove_tie(now, &room->joints, snapshot->removed_joints[i]))
    FEED_LIST(removed_forces, remove_tie(now, &room->forces, snapshot->removed_forces[i]))
    FEED_LIST(added_bodies, add_body(now, snapshot->added_bodies[i], &arena))
    FEED_LIST(removed_bodies, remove_listed_body(now, snapshot->removed_bodies[i]))
    FEED_LIST(added_joints, add_joint(now, snapshot->added_joints[i]))
    FEED_LIST(added_forces, add_force(now, snapshot->added_forces[i]))
    return room->bodies.count <= room->max_bodies ||
           wire_fail(now->error, WIRE_CODE(LIMIT),
                     "over the limit of %" PRIu32 " bodies in a room (--max-bodies)",
                     room->max_bodies);
}

static bool feed_changes(feeding *now)
{
    const Orrery__V1__Snapshot *snapshot = now->snapshot;
    wire_arena arena = {.limit_bytes = now->room->memory.limit_bytes};
    size_t next_shape = 0;
    FEED_LIST(changed_shapes, i < next_shape || change_shapes(now, &next_shape, &arena))
    FEED_LIST(changed_bodies, change_body(now, snapshot->changed_bodies[i], &arena))
    FEED_LIST(changed_joints, change_joint(now, snapshot->changed_joints[i]))
    return true;
}

bool mirror_feed_things(feeding *now)
{
    return feed_comings_and_goings(now) && feed_changes(now) &&
           (now->geometry_count == 0 ||
            wire_fail(now->error, WIRE_CODE(INVALID), "has a geometry for no shape of its own"));
}

static void remove_ties(world *self, registry *ties)
{
    while (ties->count > 0)
        world_note_tie_removal(self, ties, registry_entry_in_history(ties->present.next));
}

void mirror_remove_everything(world *self)
{
    remove_ties(self, &self->joints);
    remove_ties(self, &self->forces);
    // From the last, as an owner's list of bodies is quickest to shorten at its end.
    for (world_link *at = self->bodies.all.previous; at != &self->bodies.all; at = at->previous)
        if (registry_entry_in_all(at)->handle)
            remove_body(self, registry_entry_in_all(at),
                        ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_COMMAND);
}
