// Runs each room's reference world, which has its own workspace and geometry, never parks, is never
// saved, and runs no hook but the start.
#include "simulation/history.h"

#include <string.h>

#include "room/name_hash.h"
#include "rules/rules.h"
#include "simulation/heap.h"
#include "simulation/trace.h"
#include "world/world_private.h"

static history *first;
static orr_workspace *workspace;

history *history_first(void)
{
    return first;
}

history *history_of_tape(tape_id tape)
{
    for (history *each = first; each; each = each->next)
        for (size_t i = 0; i < each->tape_count; i++)
            if (strcmp(each->tapes[i].text, tape.text) == 0)
                return each;
    violate("durability", "no room has written tape %s", tape.text);
}

uint64_t entry_digest(const char *key, const char *json)
{
    return json ? name_hash(key) * (name_hash(json) | 1) : 0;
}

/// Straight from the engine, so that it shares no code with snapshots.
static void describe(world *from, moment *out)
{
    world_body *bodies = heap_allocate(from->bodies.count, sizeof *bodies);
    *out = (moment){.bodies = bodies};
    for (world_link *at = from->bodies.all.next; at != &from->bodies.all; at = at->next) {
        const registry_entry *entry = registry_entry_in_all(at);
        if (!entry->handle)
            continue;
        world_body *body = &bodies[out->body_count++];
        body->id = entry->id;
        orr_body_get_state(from->system, world_handle(entry), &body->state);
    }
    for (world_link *at = from->joints.all.next; at != &from->joints.all; at = at->next)
        if (registry_entry_in_all(at)->handle)
            out->joints += joint_digest(registry_entry_in_all(at)->id);
    const game_table *shown = &world_game_of(from)->tables[false];
    for (size_t i = 0; i < shown->count; i++)
        out->game_state += entry_digest(shown->entries[i]->key, shown->entries[i]->json);
}

static moment *add_moment(history *self)
{
    moment *added = APPEND(self->moments, self->moment_count);
    const uint64_t revision = world_revision(self->reference);
    if (revision == self->seen_revision)
        *added = added[-1];
    else
        describe(self->reference, added);
    self->seen_revision = revision;
    added->tick = world_tick(self->reference);
    added->command = NULL;
    added->events = self->moment_count > 1 ? added[-1].events : 0;
    return added;
}

static void make_reference(history *self)
{
    wire_error error;
    world_destroy(self->reference);
    self->reference = rules_create_world(self->scene, &self->settings, &error);
    self->seen_revision = 0;
    require("isolation", self->reference, "room %s cannot be made alone: %s", self->name,
            error.message);
}

static history *add_history(const Orrery__V1__Scene *scene)
{
    history *self = heap_allocate(1, sizeof *self);
    *self = (history){.next = first, .scene = scene};
    return first = self;
}

history *history_begin(const Orrery__V1__Scene *scene, const world_settings *settings)
{
    const orr_workspace_def def = orr_default_workspace();
    if (!workspace && orr_workspace_create(&def, &workspace, NULL) != ORR_OK)
        abort();
    history *self = add_history(scene);
    self->settings = *settings;
    self->settings.store = NULL;
    make_reference(self);
    compact_grid_init(&self->grid, world_precision(self->reference));
    add_moment(self);
    return self;
}

history *history_begin_replay(const history *source)
{
    history *self = add_history(source->scene);
    self->replayed = source;
    self->grid = source->grid;
    *APPEND(self->moments, self->moment_count) = (moment){0};
    *APPEND(self->milestones, self->milestone_count) = (milestone){0};
    return self;
}

void history_release_all(void)
{
    for (; first; first = first->next)
        world_destroy(first->reference);
    orr_workspace_destroy(workspace);
    workspace = NULL;
}

static void step(history *self)
{
    wire_error error;
    require("isolation", world_step(self->reference, workspace, NULL, NULL, &error),
            "room %s fails when it is alone: %s", self->name, error.message);
}

void history_step_to(history *self, uint64_t tick)
{
    while (world_tick(self->reference) < tick) {
        step(self);
        moment *added = add_moment(self);
        size_t count = 0;
        for (const world_event *each = world_events(self->reference, &count); count-- > 0; each++)
            added->events += event_digest(each->tick, each->kind, each->bodies[0], each->bodies[1]);
    }
}

static void apply(history *self, const Orrery__V1__Command *command, uint32_t expected_id)
{
    Orrery__V1__Command now = *command;
    now.has_tick = false;
    uint32_t id = 0;
    wire_error error;
    require("isolation", world_apply(self->reference, &now, &id, &error),
            "room %s refuses a command when it is alone: %s", self->name, error.message);
    require("isolation", id == expected_id, "room %s gave the id %u, and alone it gives %u",
            self->name, expected_id, id);
}

void history_apply(history *self, const Orrery__V1__Command *command, uint32_t id)
{
    apply(self, command, id);
    moment *added = add_moment(self);
    added->command = command;
    added->id = id;
}

history *history_begin_fork(const history *source, const world *forked)
{
    history *self = history_begin(source->scene, &source->settings);
    const uint64_t tick = world_tick(forked), hash = world_hash(forked);
    while (history_now(self)->tick != tick || world_hash(self->reference) != hash) {
        require("durability", self->moment_count < source->moment_count,
                "a fork at tick %" PRIu64 " is in a state that room %s never had", tick,
                source->name);
        const moment *next = &source->moments[self->moment_count];
        if (next->command)
            history_apply(self, next->command, next->id);
        else
            history_step_to(self, next->tick);
    }
    return self;
}

void history_add_milestone(history *self, bool paused)
{
    const uint64_t hash = world_hash(self->live);
    require("isolation", hash == world_hash(self->reference),
            "at tick %" PRIu64 " room %s is not as it would be alone", world_tick(self->live),
            self->name);
    *APPEND(self->milestones, self->milestone_count) =
        (milestone){self->moment_count, hash, paused};
    trace_fold(&hash, sizeof hash);
    tally(SAW_TURN);
}

void history_go_back(history *self, size_t index)
{
    self->milestone_count = index + 1;
    for (uint64_t sequence = 1; sequence <= ledger_count(); sequence++) {
        sent_request *each = ledger_find(sequence);
        if (each->join && each->join->room == self && each->milestone > index)
            each->moment = each->milestone = 0;
    }
    if (self->moment_count == self->milestones[index].moment_count)
        return;
    tally(SAW_ROLLED_BACK);
    self->moment_count = self->milestones[index].moment_count;
    make_reference(self);
    for (size_t i = 1; i < self->moment_count; i++) {
        if (self->moments[i].command)
            apply(self, self->moments[i].command, self->moments[i].id);
        else
            step(self);
    }
}
