// Works out what has changed in the whole room since a revision.
#include <stdlib.h>

#include "world/motion.h"
#include "world/selection.h"
#include "world/survey.h"

#define HEAVY_HISTORY_BYTES ((size_t)64 << 20)
/// The game state's removed keys are small, but each round of snapshots goes through them.
#define HEAVY_HISTORY_KEYS 16384

static bool make_list(size_t capacity, wire_arena *arena, entry_list *list)
{
    *list = (entry_list){wire_arena_allocate(arena, capacity, sizeof *list->items), 0};
    return list->items != NULL;
}

bool world_select_since(const world *self, const registry *things, uint64_t revision,
                        wire_arena *arena, selected_entries *selected)
{
    const bool keyframe = revision == WORLD_FROM_NOTHING;
    // A body that came and went between two snapshots is in both lists, so no spawn goes unseen.
    const bool even_if_brief = things == &self->bodies && !keyframe;
    const uint64_t since = keyframe ? self->revision : revision;
    const registry_tail added = registry_added_since(things, revision);
    const registry_tail removed = registry_changed_since(&things->removed, since);
    const registry_tail touched = registry_changed_since(&things->present, since);
    if (!make_list(added.count, arena, &selected->added) ||
        !make_list(removed.count, arena, &selected->removed) ||
        !make_list(touched.count, arena, &selected->changed))
        return false;

    for (world_link *at = added.first; at != &things->all; at = at->next)
        if (even_if_brief || registry_entry_in_all(at)->handle)
            selected->added.items[selected->added.count++] = registry_entry_in_all(at);
    for (world_link *at = removed.first; at != &things->removed; at = at->next)
        if (even_if_brief || registry_entry_in_history(at)->added_revision <= revision)
            selected->removed.items[selected->removed.count++] = registry_entry_in_history(at);
    for (world_link *at = touched.first; at != &things->present; at = at->next) {
        const registry_entry *entry = registry_entry_in_history(at);
        if (entry->amendment && entry->added_revision <= revision)
            selected->changed.items[selected->changed.count++] = entry;
    }
    return true;
}

static void read_body(world *self, orr_body_id handle, world_body *body)
{
    world_read_state(self, handle, &body->state);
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
    const registry_tail touched = registry_changed_since(&self->bodies.present, revision);
    const size_t awake_count = world_awake_count(self);
    orr_body_id *awake = wire_arena_allocate(arena, awake_count, sizeof *awake);
    out->bodies = wire_arena_allocate(arena, awake_count + touched.count, sizeof *out->bodies);
    if (!awake || !out->bodies)
        return false;

    world_list_awake(self, awake, awake_count);
    for (size_t i = 0; i < awake_count; i++)
        read_body(self, awake[i], &out->bodies[out->body_count++]);
    for (world_link *at = touched.first; at != &self->bodies.present; at = at->next) {
        world_body *body = &out->bodies[out->body_count];
        read_body(self, world_handle(registry_entry_in_history(at)), body);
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
    if (revision == self->revision) {
        *changes = (world_changes){.snapshot = ORRERY__V1__SNAPSHOT__INIT};
        changes->snapshot.has_tick = true;
        changes->snapshot.tick = self->tick;
        return true;
    }
    if (revision < self->oldest_revision)
        revision = WORLD_FROM_NOTHING;
    world_selection selection = {.revision = revision};
    return world_select_since(self, &self->bodies, revision, arena, &selection.bodies) &&
           world_select_since(self, &self->joints, revision, arena, &selection.joints) &&
           world_select_since(self, &self->forces, revision, arena, &selection.forces) &&
           world_describe_selection(self, &selection, arena, changes) &&
           collect_states(self, revision, arena, changes);
}

bool world_history_is_heavy(const world *self)
{
    const size_t keys = self->game.tables[0].removed_count + self->game.tables[1].removed_count;
    const size_t bytes =
        self->bodies.removed_bytes + self->joints.removed_bytes + self->forces.removed_bytes;
    return keys > HEAVY_HISTORY_KEYS || bytes > HEAVY_HISTORY_BYTES ||
           bytes > world_free_bytes(&self->memory);
}

void world_forget_before(world *self, uint64_t revision)
{
    if (revision > self->revision)
        revision = self->revision;
    if (revision <= self->oldest_revision)
        return;
    self->oldest_revision = revision;
    if (self->survey)
        survey_forget(self->survey, revision);
    world_game_forget(&self->game, &self->memory, revision);
    registry_forget(&self->bodies, revision);
    registry_forget(&self->joints, revision);
    registry_forget(&self->forces, revision);
}
