// The lists that a view keeps.
#include <stdlib.h>

#include "world/view_private.h"

static int by_id(const void *left, const void *right)
{
    const registry_entry *const *a = left;
    const registry_entry *const *b = right;
    return ((*a)->id > (*b)->id) - ((*a)->id < (*b)->id);
}

static int by_time_of_going(const void *left, const void *right)
{
    const registry_entry *const *a = left;
    const registry_entry *const *b = right;
    const uint64_t times[] = {(*a)->handle ? UINT64_MAX : (*a)->changed_revision,
                              (*b)->handle ? UINT64_MAX : (*b)->changed_revision};
    return times[0] == times[1] ? by_id(left, right) : times[0] > times[1] ? 1 : -1;
}

void entry_list_sort(entry_list *self)
{
    if (self->count < 2)
        return;
    qsort(self->items, self->count, sizeof *self->items, by_id);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++)
        if (self->items[i] != self->items[kept - 1])
            self->items[kept++] = self->items[i];
    self->count = kept;
}

void entry_list_sort_by_going(entry_list *self)
{
    if (self->count > 1)
        qsort(self->items, self->count, sizeof *self->items, by_time_of_going);
}

bool entry_list_has(const entry_list *self, uint32_t id)
{
    const registry_entry *key = &(registry_entry){.id = id};
    return self->count > 0 && bsearch(&key, self->items, self->count, sizeof *self->items, by_id);
}

// Room in an arena doubles whenever the count is 0 or a power of 2.
bool entry_list_append(entry_list *self, const registry_entry *entry, wire_arena *arena)
{
    if ((self->count & (self->count - 1)) == 0) {
        const registry_entry **items =
            wire_arena_allocate(arena, 2 * self->count + 1, sizeof *items);
        if (!items)
            return false;
        for (size_t i = 0; i < self->count; i++)
            items[i] = self->items[i];
        self->items = items;
    }
    self->items[self->count++] = entry;
    return true;
}

bool held_list_has(const held_list *self, uint32_t id)
{
    size_t first = 0;
    for (size_t count = self->count; count > 1; count -= count / 2)
        first += self->items[first + count / 2].id <= id ? count / 2 : 0;
    return self->count > 0 && self->items[first].id == id;
}

bool held_list_reserve(held_list *self, size_t count)
{
    if (count <= self->capacity)
        return true;
    const size_t capacity = count + count / 4;
    world_held_body *items = realloc(self->items, capacity * sizeof *items);
    if (items)
        *self = (held_list){items, self->count, capacity};
    return items != NULL;
}
