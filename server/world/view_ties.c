// A client holds a joint or a force exactly while it holds all of its bodies. So nothing needs to
// be remembered of them.
#include "world/view_private.h"

static bool holds_ends(const held_list *held, const registry_entry *tie)
{
    return (!tie->tied_ids[0] || held_list_has(held, tie->tied_ids[0])) &&
           (!tie->tied_ids[1] || held_list_has(held, tie->tied_ids[1]));
}

// Adds the ties of those bodies that are present. The list of a body that is gone is empty.
static bool add_ties_of(entry_list bodies, bool joints, wire_arena *arena, entry_list *list)
{
    size_t count = 0;
    for (size_t i = 0; i < bodies.count; i++) {
        const world_link *ends = joints ? &bodies.items[i]->joints : &bodies.items[i]->forces;
        for (const world_link *at = ends->next; at != ends; at = at->next)
            count++;
    }
    if (count == 0)
        return true;
    entry_list longer = {wire_arena_allocate(arena, list->count + count, sizeof *list->items), 0};
    if (!longer.items)
        return false;
    for (size_t i = 0; i < list->count; i++)
        longer.items[longer.count++] = list->items[i];
    for (size_t i = 0; i < bodies.count; i++) {
        const world_link *ends = joints ? &bodies.items[i]->joints : &bodies.items[i]->forces;
        for (const world_link *at = ends->next; at != ends; at = at->next)
            longer.items[longer.count++] = WORLD_ITEM(at, const tie_end, link)->tie;
    }
    *list = longer;
    return true;
}

// Keeps those that the client had, or had not, before this snapshot, and has or has not after it.
static void keep(const world_view *self, uint64_t revision, bool had, bool has, entry_list *ties)
{
    size_t kept = 0;
    for (size_t i = 0; i < ties->count; i++) {
        const registry_entry *tie = ties->items[i];
        if (had == (tie->added_revision <= revision && holds_ends(&self->held_before, tie)) &&
            has == (tie->handle && holds_ends(&self->held, tie)))
            ties->items[kept++] = tie;
    }
    ties->count = kept;
    entry_list_sort(ties);
}

bool view_select_ties(const world_view *self, const registry *ties, world_selection *selection,
                      wire_arena *arena)
{
    if (ties->last_id == 0)
        return true;
    const bool joints = ties == &self->world->joints;
    selected_entries *selected = joints ? &selection->joints : &selection->forces;
    if (!world_select_since(self->world, ties, selection->revision, arena, selected) ||
        !add_ties_of(selection->bodies.added, joints, arena, &selected->added) ||
        !add_ties_of(selection->bodies.removed, joints, arena, &selected->removed))
        return false;
    keep(self, selection->revision, false, true, &selected->added);
    keep(self, selection->revision, true, false, &selected->removed);
    keep(self, selection->revision, true, true, &selected->changed);
    return true;
}
