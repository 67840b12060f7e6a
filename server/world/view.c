// An update checks the bodies that the client holds, and asks the survey's tree for newcomers. So
// it takes time in proportion to the view, and not to the room.
#include <stdlib.h>
#include <string.h>

#include "world/view_private.h"

/// A body leaves a client's own area at this many times its radius, so that it does not flicker.
static const double leaving_factor = 1.1;

// Areas

// Most bodies are settled by the ball about their extent.
static inline bool contains(const world_view *self, const view_area *area, double radius,
                            uint32_t slot)
{
    if (isinf(radius))
        return true;
    const surveyed_body *body = &self->survey->slots[slot];
    const double reach = radius + body->radius;
    for (size_t i = 0; body->placed && i < area->count; i++) {
        const view_centre *centre = &area->centres[i];
        const double squared = world_distance_squared(centre->point, body->centre);
        if (squared <= radius * radius || centre->slot == slot ||
            (squared <= reach * reach &&
             world_extent_distance(&body->extent, body->body.state.position,
                                   body->body.state.rotation, centre->point) <= radius))
            return true;
    }
    return false;
}

static bool is_allowed(const world_view *self, uint32_t slot)
{
    return contains(self, &self->allowed, self->allowed.radius, slot);
}

static bool may_enter(const world_view *self, uint32_t slot)
{
    return contains(self, &self->wanted, self->wanted.radius, slot) && is_allowed(self, slot);
}

static view_centre centre_on(const world_view *self, uint32_t slot)
{
    return (view_centre){self->survey->slots[slot].body.state.position, slot};
}

// A hidden body is as good as absent, or the edge of the view would give away where it is.
static void follow(world_view *self)
{
    const registry *bodies = &self->world->bodies;
    const registry_entry *body = self->focus.body_name
                                     ? registry_find_name(bodies, self->focus.body_name)
                                     : registry_find_id(bodies, self->focus.body_id);
    self->centre.slot = 0;
    if (body && is_allowed(self, body->survey_slot)) {
        self->centre = centre_on(self, body->survey_slot);
        self->has_centre = true;
    }
}

static bool find_areas(world_view *self, wire_arena *arena)
{
    const world *room = self->world;
    const world_owner *owner = self->player ? owners_find(&room->owners, self->player) : NULL;
    const size_t count = owner ? owner->count : 0;
    view_centre *eyes = wire_arena_allocate(arena, count, sizeof *eyes);
    if (!eyes)
        return false;
    for (size_t i = 0; i < count; i++)
        eyes[i] = centre_on(self, registry_find_id(&room->bodies, owner->ids[i])->survey_slot);
    const bool limited = self->player && world_limits_sight(self->world);
    self->allowed =
        (view_area){eyes, count, limited ? self->world->terms.view_radius : (double)INFINITY};
    self->wanted = (view_area){eyes, count, self->focus.radius};

    const bool follows = self->focus.body_name || self->focus.body_id;
    if (follows)
        follow(self);
    if (follows || self->focus.has_point)
        self->wanted = (view_area){&self->centre, self->has_centre, self->focus.radius};
    return true;
}

// Updating

// Takes the client to hold all that there was at the revision.
static bool adopt(world_view *self, uint64_t revision)
{
    const world_link *all = &self->world->bodies.all;
    self->held.count = 0;
    if (revision != WORLD_FROM_NOTHING && !held_list_reserve(&self->held, self->survey->used))
        return false;
    for (world_link *at = all->next; at != all; at = at->next) {
        const registry_entry *body = registry_entry_in_all(at);
        if (body->added_revision > revision)
            break;
        if (body->handle || body->changed_revision > revision)
            self->held.items[self->held.count++] =
                (world_held_body){.id = body->id,
                                  .slot = body->survey_slot,
                                  .told_revision = revision,
                                  .told_tick = self->world->tick};
    }
    return true;
}

static bool review_held(world_view *self, world_selection *selection, wire_arena *arena)
{
    const double leaving_radius = leaving_factor * self->wanted.radius;
    const held_list before = self->held_before;
    if (!held_list_reserve(&self->held, before.count))
        return false;
    // In a large room most of the time would go in waiting for memory, one body after another.
    for (size_t i = 0; i < before.count; i++) {
        const surveyed_body *body = &self->survey->slots[before.items[i].slot];
        __builtin_prefetch(body);
        __builtin_prefetch(&body->body);
        __builtin_prefetch(&body->body.state.awake);
    }
    for (size_t i = 0; i < before.count; i++) {
        const uint32_t slot = before.items[i].slot;
        surveyed_body *body = &self->survey->slots[slot];
        body->visit = self->survey->visit;
        if (body->gone || !contains(self, &self->wanted, leaving_radius, slot) ||
            !is_allowed(self, slot)) {
            if (!entry_list_append(&selection->bodies.removed, body->entry, arena))
                return false;
            continue;
        }
        world_held_body *kept = &self->held.items[self->held.count++];
        *kept = before.items[i];
        kept->owed = body->moved_revision > kept->told_revision ? &body->body : NULL;
        if (body->amended_revision > selection->revision &&
            !entry_list_append(&selection->bodies.changed, body->entry, arena))
            return false;
    }
    return true;
}

static bool consider(world_view *self, uint32_t slot, entry_list *added, wire_arena *arena)
{
    surveyed_body *body = &self->survey->slots[slot];
    if (body->visit == self->survey->visit)
        return true;
    body->visit = self->survey->visit;
    return !may_enter(self, slot) || entry_list_append(added, body->entry, arena);
}

static bool find_newcomers(world_view *self, entry_list *added, wire_arena *arena)
{
    static const view_centre anywhere = {{0, 0, 0}, 0};
    view_area area = self->wanted.radius < self->allowed.radius ? self->wanted : self->allowed;
    if (isinf(area.radius))
        area = (view_area){&anywhere, 1, INFINITY};
    survey *known = self->survey;
    for (const view_centre *centre = area.centres; centre < area.centres + area.count; centre++) {
        const size_t count = ball_tree_find(&known->tree, centre->point, area.radius, known->found);
        for (size_t i = 0; i < count; i++)
            if (!consider(self, known->found[i], added, arena))
                return false;
        if (centre->slot && !consider(self, centre->slot, added, arena))
            return false;
    }
    return true;
}

// Those that came and went between two snapshots, and were in view when last surveyed.
static bool find_brief(const world_view *self, world_selection *selection, wire_arena *arena)
{
    const world_link *removed = &self->world->bodies.removed;
    if (selection->revision == WORLD_FROM_NOTHING)
        return true;
    for (world_link *at = registry_changed_since(removed, selection->revision).first; at != removed;
         at = at->next) {
        const registry_entry *body = registry_entry_in_history(at);
        if (body->added_revision > selection->revision && may_enter(self, body->survey_slot) &&
            !(entry_list_append(&selection->bodies.added, body, arena) &&
              entry_list_append(&selection->bodies.removed, body, arena)))
            return false;
    }
    return true;
}

// Merges from the back, so that each body moves once.
static bool take_in(world_view *self, entry_list added)
{
    size_t entering = 0;
    for (size_t i = 0; i < added.count; i++)
        entering += added.items[i]->handle != 0;
    if (!held_list_reserve(&self->held, self->held.count + entering))
        return false;
    world_held_body *held = self->held.items;
    size_t old = self->held.count;
    self->held.count += entering;
    for (size_t to = self->held.count; to > old;) {
        const registry_entry *body = added.items[--added.count];
        while (body->handle && old > 0 && held[old - 1].id > body->id)
            held[--to] = held[--old];
        if (body->handle)
            held[--to] = (world_held_body){.id = body->id,
                                           .slot = body->survey_slot,
                                           .owed = &self->survey->slots[body->survey_slot].body};
    }
    return true;
}

static bool note_ended(world_view *self, entry_list *removed, wire_arena *arena)
{
    self->ended = (entry_list){0};
    for (size_t i = 0; i < removed->count; i++)
        if (!removed->items[i]->handle &&
            !entry_list_append(&self->ended, removed->items[i], arena))
            return false;
    entry_list_sort(&self->ended);
    entry_list_sort_by_going(removed);
    return true;
}

static bool select_bodies(world_view *self, world_selection *selection, wire_arena *arena)
{
    const held_list spare = self->held_before;
    self->held_before = self->held;
    self->held = (held_list){spare.items, 0, spare.capacity};
    self->survey->visit++;
    selected_entries *bodies = &selection->bodies;
    if (!review_held(self, selection, arena) || !find_newcomers(self, &bodies->added, arena) ||
        !find_brief(self, selection, arena))
        return false;
    entry_list_sort(&bodies->added);
    return take_in(self, bodies->added) && note_ended(self, &bodies->removed, arena);
}

bool world_view_update(world_view *self, uint64_t revision, wire_arena *arena,
                       world_changes *changes)
{
    world *room = self->world;
    world_selection selection = {.revision = revision < room->oldest_revision ? WORLD_FROM_NOTHING
                                                                              : revision};
    if (!survey_refresh(self->survey) ||
        (selection.revision != self->revision && !adopt(self, selection.revision)) ||
        !find_areas(self, arena) || !select_bodies(self, &selection, arena))
        return false;
    self->revision = room->revision;
    return view_select_ties(self, &room->joints, &selection, arena) &&
           view_select_ties(self, &room->forces, &selection, arena) &&
           world_describe_selection(room, &selection, arena, changes);
}

// What it holds

world_held_body *world_view_bodies(world_view *self, size_t *count)
{
    *count = self->held.count;
    return self->held.items;
}

static bool is_players(const world_view *self, uint32_t slot)
{
    bool found = false;
    for (size_t i = 0; !found && i < self->allowed.count; i++)
        found = self->allowed.centres[i].slot == slot;
    return found;
}

bool world_view_is_urgent(const world_view *self, const world_held_body *held)
{
    return held->told_revision == WORLD_FROM_NOTHING ||
           (self->survey->slots[held->slot].is_character && is_players(self, held->slot));
}

double world_view_distance_squared(const world_view *self, const world_held_body *held)
{
    const orr_vec3 middle = self->survey->slots[held->slot].centre;
    double nearest = INFINITY;
    for (size_t i = 0; i < self->wanted.count; i++) {
        const double squared = world_distance_squared(self->wanted.centres[i].point, middle);
        nearest = squared < nearest ? squared : nearest;
    }
    return nearest;
}

bool world_view_holds(const world_view *self, uint32_t id)
{
    return held_list_has(&self->held, id);
}

bool world_view_knows(const world_view *self, uint32_t id)
{
    return world_view_holds(self, id) || entry_list_has(&self->ended, id);
}

bool world_view_sees_point(const world_view *self, orr_vec3 point)
{
    bool seen = isinf(self->allowed.radius);
    for (size_t i = 0; !seen && i < self->allowed.count; i++)
        seen = world_distance(self->allowed.centres[i].point, point) <= self->allowed.radius;
    return seen;
}

const world_touch *world_view_touches(world_view *self, uint32_t id, size_t *count)
{
    return survey_touches_of(self->survey, id, count);
}

// Lifetime

static char *copy_of(const char *text)
{
    char *copy = text ? malloc(strlen(text) + 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

world_view *world_view_create(world *room, const char *player)
{
    world_view *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (world_view){.world = room,
                         .survey = survey_hold(room),
                         .player = copy_of(player),
                         .focus.radius = INFINITY};
    if (self->survey && (self->player || !player))
        return self;
    world_view_destroy(self);
    return NULL;
}

void world_view_destroy(world_view *self)
{
    if (!self)
        return;
    survey_drop(self->survey);
    free(self->held.items);
    free(self->held_before.items);
    free((char *)self->focus.body_name);
    free(self->player);
    free(self);
}

bool world_view_focus(world_view *self, const world_focus *focus)
{
    char *name = copy_of(focus->body_name);
    if (focus->body_name && !name)
        return false;
    free((char *)self->focus.body_name);
    self->focus = *focus;
    self->focus.body_name = name;
    self->centre = (view_centre){focus->point, 0};
    self->has_centre = focus->has_point;
    return true;
}

const orr_vec3 *world_view_centre(const world_view *self)
{
    return self->has_centre ? &self->centre.point : NULL;
}

void world_view_move_centre(world_view *self, orr_vec3 point)
{
    self->centre = (view_centre){point, 0};
    self->has_centre = true;
}
