// Keeps owners, and each one's bodies, in sorted arrays.
#include "world/owners.h"

#include <string.h>

#define FIRST_CAPACITY 4

/// The index of the first owner who does not sort before `user`.
static size_t place_of_user(const world_owners *self, const char *user)
{
    size_t low = 0;
    for (size_t high = self->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(self->sorted[middle]->user, user) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/// How many of the owner's ids are below `id`. From the end, where the shifting would reach anyway.
static size_t place_of_body(const world_owner *self, uint32_t id)
{
    size_t place = self->count;
    while (place > 0 && self->ids[place - 1] >= id)
        place--;
    return place;
}

world_owner *owners_find(const world_owners *self, const char *user)
{
    const size_t place = place_of_user(self, user);
    const bool found = place < self->count && strcmp(self->sorted[place]->user, user) == 0;
    return found ? self->sorted[place] : NULL;
}

/// Returns the array with room for one more, or null.
static void *make_room(void *items, size_t item_size, size_t count, size_t *capacity,
                       world_memory *memory, wire_error *error)
{
    if (count < *capacity)
        return items;
    const size_t grown_capacity = count ? 2 * count : FIRST_CAPACITY;
    void *grown = world_allocate(memory, grown_capacity * item_size, error);
    if (!grown)
        return NULL;
    if (count)
        memcpy(grown, items, count * item_size);
    world_release(memory, items, count * item_size);
    *capacity = grown_capacity;
    return grown;
}

static size_t owner_size(const char *user)
{
    return sizeof(world_owner) + strlen(user) + 1;
}

static world_owner *add_owner(world_owners *self, const char *user, world_memory *memory,
                              wire_error *error)
{
    world_owner **sorted =
        make_room(self->sorted, sizeof(void *), self->count, &self->capacity, memory, error);
    if (!sorted)
        return NULL;
    self->sorted = sorted;
    world_owner *owner = world_allocate(memory, owner_size(user), error);
    if (!owner)
        return NULL;
    memcpy(owner->user, user, strlen(user) + 1);
    const size_t place = place_of_user(self, user);
    memmove(sorted + place + 1, sorted + place, (self->count++ - place) * sizeof(void *));
    sorted[place] = owner;
    return owner;
}

world_owner *owners_prepare(world_owners *self, const char *user, world_memory *memory,
                            wire_error *error)
{
    world_owner *owner = owners_find(self, user);
    if (!owner)
        owner = add_owner(self, user, memory, error);
    if (!owner)
        return NULL;
    uint32_t *ids =
        make_room(owner->ids, sizeof *ids, owner->count, &owner->capacity, memory, error);
    if (!ids) {
        owners_prune(self, owner, memory);
        return NULL;
    }
    owner->ids = ids;
    return owner;
}

void owner_add_body(world_owner *self, uint32_t id)
{
    const size_t place = place_of_body(self, id);
    memmove(self->ids + place + 1, self->ids + place, (self->count++ - place) * sizeof id);
    self->ids[place] = id;
}

void owner_remove_body(world_owner *self, uint32_t id)
{
    const size_t place = place_of_body(self, id);
    memmove(self->ids + place, self->ids + place + 1, (--self->count - place) * sizeof id);
}

static void free_owner(world_owner *owner, world_memory *memory)
{
    world_release(memory, owner->ids, owner->capacity * sizeof *owner->ids);
    world_release(memory, owner, owner_size(owner->user));
}

void owners_prune(world_owners *self, world_owner *owner, world_memory *memory)
{
    if (!owner || owner->count > 0)
        return;
    const size_t place = place_of_user(self, owner->user);
    memmove(self->sorted + place, self->sorted + place + 1,
            (--self->count - place) * sizeof(void *));
    free_owner(owner, memory);
}

void owners_release(world_owners *self, world_memory *memory)
{
    for (size_t i = 0; i < self->count; i++)
        free_owner(self->sorted[i], memory);
    world_release(memory, self->sorted, self->capacity * sizeof(void *));
}
