// Follows the registry's history and the engine's awake bodies, in time proportional to those.
#include "world/survey.h"

#include <stdlib.h>
#include <string.h>

#include "world/definitions.h"
#include "world/motion.h"

enum {
    FIRST_CAPACITY = 16,
};

/// A ball in the tree has room for this much of its body's travel, so that it seldom has to move.
static const double slack_s = 0.2;
/// Beyond any scene, and within a float.
static const double widest_extent = 1e30;

// Slots

static size_t block_size(size_t capacity)
{
    return capacity * (sizeof(surveyed_body) + 2 * sizeof(uint32_t));
}

static bool grow(survey *self)
{
    world_memory *memory = &self->world->memory;
    const uint32_t capacity = self->capacity ? 2 * self->capacity : FIRST_CAPACITY;
    const orr_allocator allocator = world_engine_allocator(memory);
    // With room to spare, so that the tree seldom has to clear out what was removed.
    surveyed_body *slots =
        ball_tree_grow(&self->tree, 2 * capacity)
            ? allocator.allocate(allocator.user, block_size(capacity), SURVEY_ALIGNMENT)
            : NULL;
    if (!slots)
        return false;
    if (self->slots)
        memcpy(slots, self->slots, self->used * sizeof *slots);
    world_release(memory, self->slots, block_size(self->capacity));
    self->slots = slots;
    self->found = (uint32_t *)(slots + capacity);
    self->hints = memset(self->found + capacity, 0, capacity * sizeof *self->hints);
    self->capacity = capacity;
    return true;
}

static bool give_slot(survey *self, registry_entry *entry)
{
    if (entry->survey_slot)
        return true;
    if (!self->first_free && self->used == self->capacity && !grow(self))
        return false;
    const uint32_t slot = self->first_free ? self->first_free : self->used++;
    if (self->first_free)
        self->first_free = self->slots[slot].next_free;
    self->slots[slot] = (surveyed_body){.entry = entry, .body.id = entry->id};
    entry->survey_slot = slot;
    return true;
}

// Reading bodies

// A mirror's descriptions are unchecked. A body that it cannot measure is in every view.
// Returns false only if memory is out.
static bool measure(const world *room, const registry_entry *entry, const Orrery__V1__Body *body,
                    orr_shape_def *shapes, world_extent *out)
{
    *out = (world_extent){.radius = INFINITY};
    // A mirror has no layers for them to name.
    for (size_t i = 0; i < body->n_shapes; i++)
        body->shapes[i]->filter = NULL;
    wire_error error;
    if (!world_define_shapes(body, entry->geometries, &room->layers, shapes, &error))
        return error.code != WIRE_CODE(LIMIT);
    const world_extent extent = world_extent_of(shapes, body->n_shapes, entry->geometries);
    const double reach = extent.radius + sqrt(world_dot(extent.centre, extent.centre));
    if (extent.radius >= 0 && reach < widest_extent)
        *out = extent;
    return true;
}

static bool read_description(survey *self, const registry_entry *entry)
{
    const world *room = self->world;
    wire_arena arena = {.limit_bytes = room->memory.limit_bytes};
    const Orrery__V1__AddedBody *added = registry_describe(&room->bodies, entry, &arena);
    orr_shape_def *shapes =
        added ? wire_arena_allocate(&arena, 1, world_shapes_size(added->body)) : NULL;
    surveyed_body *body = &self->slots[entry->survey_slot];
    const bool is_read = shapes && measure(room, entry, added->body, shapes, &body->extent);
    if (is_read) {
        body->radius = body->extent.radius;
        body->is_character = added->body->character != NULL;
    }
    wire_arena_release(&arena);
    return is_read;
}

static void place(survey *self, uint32_t slot, const orr_body_state *state)
{
    surveyed_body *body = &self->slots[slot];
    body->body.state = *state;
    body->centre =
        world_add_scaled(state->position, 1, world_rotate(state->rotation, body->extent.centre));
    body->moved_revision = self->world->revision;
    body->placed = true;
    if (world_distance_squared(body->centre, body->anchor) < body->slack * body->slack)
        return;
    body->anchor = body->centre;
    body->slack = slack_s * sqrt(world_dot(state->velocity, state->velocity));
    ball_tree_put(&self->tree, slot, body->anchor, body->radius + body->slack);
}

static bool is_amended_since(const registry_entry *entry, uint64_t revision)
{
    const registry_amendment *amendment = entry->amendment;
    bool amended = amendment && amendment->revision > revision;
    for (size_t i = 0; amendment && !amended && i < amendment->shape_count; i++)
        amended = amendment->shape_revisions[i] > revision;
    return amended;
}

static bool note_change(survey *self, const registry_entry *entry)
{
    surveyed_body *body = &self->slots[entry->survey_slot];
    if (!body->placed || is_amended_since(entry, self->listed_revision)) {
        if (!read_description(self, entry))
            return false;
        body->amended_revision = entry->changed_revision;
    }
    orr_body_state state;
    world_read_state(self->world, world_handle(entry), &state);
    body->slack = 0;
    place(self, entry->survey_slot, &state);
    return true;
}

static void note_removal(survey *self, uint32_t slot)
{
    ball_tree_remove(&self->tree, slot);
    self->slots[slot].gone = true;
}

bool survey_catch_up(survey *self)
{
    const registry *bodies = &self->world->bodies;
    const uint64_t since = self->listed_revision;
    if (since == self->world->revision)
        return true;
    for (world_link *at = registry_added_since(bodies, since).first; at != &bodies->all;
         at = at->next)
        if (!give_slot(self, registry_entry_in_all(at)))
            return false;
    for (world_link *at = registry_changed_since(&bodies->removed, since).first;
         at != &bodies->removed; at = at->next)
        note_removal(self, registry_entry_in_history(at)->survey_slot);
    for (world_link *at = registry_changed_since(&bodies->present, since).first;
         at != &bodies->present; at = at->next)
        if (!note_change(self, registry_entry_in_history(at)))
            return false;
    self->listed_revision = self->world->revision;
    return true;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static uint32_t slot_of(survey *self, uint32_t id)
{
    uint32_t *hint = &self->hints[id & (self->capacity - 1)];
    if (!*hint || self->slots[*hint].body.id != id)
        *hint = registry_find_id(&self->world->bodies, id)->survey_slot;
    return *hint;
}

static void note_awake(survey *self, orr_body_id handle)
{
    orr_body_state state;
    world_read_state(self->world, handle, &state);
    const uint32_t slot = slot_of(self, world_body_id(state.user_data));
    const orr_body_state *known = &self->slots[slot].body.state;
    if (!known->awake || !same_bytes(known, &state, offsetof(orr_body_state, current_motion)))
        place(self, slot, &state);
}

bool survey_refresh(survey *self)
{
    world *room = self->world;
    if (self->moved_revision == room->revision)
        return true;
    const size_t count = world_awake_count(room);
    orr_body_id *awake = survey_catch_up(self) ? malloc((count + 1) * sizeof *awake) : NULL;
    if (!awake)
        return false;
    world_list_awake(room, awake, count);
    for (size_t i = 0; i < count; i++)
        note_awake(self, awake[i]);
    free(awake);
    self->moved_revision = room->revision;
    return true;
}

void survey_forget(survey *self, uint64_t revision)
{
    const world_link *const end = &self->world->bodies.removed;
    for (world_link *at = end->next; at != end; at = at->next) {
        const registry_entry *entry = registry_entry_in_history(at);
        if (entry->changed_revision > revision)
            return;
        if (!entry->survey_slot)
            continue;
        note_removal(self, entry->survey_slot);
        // No hint may lead here, as a mirror has the same ids again after a keyframe.
        self->slots[entry->survey_slot].body.id = 0;
        self->slots[entry->survey_slot].next_free = self->first_free;
        self->first_free = entry->survey_slot;
    }
}

// Touches

static int by_body(const void *left, const void *right)
{
    const world_touch *a = left;
    const world_touch *b = right;
    if (a->body != b->body)
        return a->body > b->body ? 1 : -1;
    return (a->beginning > b->beginning) - (a->beginning < b->beginning);
}

static bool list_touches(survey *self)
{
    wire_arena_release(&self->touch_arena);
    size_t count = 0;
    const world_event *all = world_touching(self->world, &self->touch_arena, &count);
    self->touches = wire_arena_allocate(&self->touch_arena, 2 * count, sizeof *self->touches);
    if (!all || !self->touches)
        return false;
    self->touch_count = 2 * count;
    for (size_t i = 0; i < self->touch_count; i++)
        self->touches[i] = (world_touch){all[i / 2].bodies[i % 2], &all[i / 2]};
    qsort(self->touches, self->touch_count, sizeof *self->touches, by_body);
    self->touch_revision = self->world->revision;
    return true;
}

const world_touch *survey_touches_of(survey *self, uint32_t id, size_t *count)
{
    if (self->touch_revision != self->world->revision && !list_touches(self))
        return NULL;
    size_t first = 0;
    for (size_t end = self->touch_count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (self->touches[middle].body < id)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < self->touch_count && self->touches[first + *count].body == id)
        ++*count;
    return self->touches + first;
}

// Lifetime

survey *survey_hold(world *room)
{
    if (room->survey) {
        room->survey->holders++;
        return room->survey;
    }
    survey *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (survey){.world = room,
                     .holders = 1,
                     .used = 1,
                     .tree.memory = &room->memory,
                     .touch_arena.limit_bytes = room->memory.limit_bytes,
                     .eye_arena.limit_bytes = room->memory.limit_bytes};
    room->survey = self;
    if (!grow(self) || !survey_catch_up(self))
        survey_drop(self);
    return room->survey;
}

void survey_drop(survey *self)
{
    if (!self || --self->holders > 0)
        return;
    world *room = self->world;
    for (world_link *at = room->bodies.all.next; at != &room->bodies.all; at = at->next)
        registry_entry_in_all(at)->survey_slot = 0;
    world_release(&room->memory, self->slots, block_size(self->capacity));
    ball_tree_release(&self->tree);
    wire_arena_release(&self->touch_arena);
    wire_arena_release(&self->eye_arena);
    room->survey = NULL;
    free(self);
}
