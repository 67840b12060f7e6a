// Saves and restores a world's engine system, which goes on sharing the world's stored geometries.
#include <stdlib.h>
#include <string.h>

#include "world/saving.h"

static bool out_of_memory(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "out of memory");
}

static int by_digest(const void *left, const void *right)
{
    const stored_geometry *const *a = left;
    const stored_geometry *const *b = right;
    return memcmp((*a)->digest, (*b)->digest, GEOMETRY_DIGEST_BYTES);
}

// Both return the new count, and only count if `uses` is null.
static size_t add_uses(const geometry_set *set, stored_geometry **uses, size_t count)
{
    for (size_t i = 0; set && i < set->count; i++) {
        if (set->of_shape[i] && uses)
            uses[count] = set->of_shape[i];
        count += set->of_shape[i] != NULL;
    }
    return count;
}

static size_t list_uses(world *self, stored_geometry **uses)
{
    size_t count = 0;
    for (world_link *at = self->bodies.present.next; at != &self->bodies.present; at = at->next)
        count = add_uses(registry_entry_in_history(at)->geometries, uses, count);
    for (size_t i = self->timeline.next; i < self->timeline.count; i++)
        count = add_uses(self->timeline.entries[i].geometries, uses, count);
    return count;
}

static bool list_geometries(world *self, system_copy *copy)
{
    const size_t use_count = self->store ? list_uses(self, NULL) : 0;
    if (use_count == 0)
        return true;
    stored_geometry **uses = copy->geometries = calloc(use_count, sizeof *uses);
    if (!uses)
        return false;
    list_uses(self, uses);
    qsort(uses, use_count, sizeof *uses, by_digest);
    for (size_t i = 0; i < use_count; i++)
        if (i == 0 || uses[i] != uses[copy->geometry_count - 1])
            uses[copy->geometry_count++] = uses[i];
    return true;
}

uint32_t system_copy_place_of(const system_copy *self, const stored_geometry *geometry)
{
    if (!geometry)
        return 0;
    stored_geometry **found = bsearch(&geometry, self->geometries, self->geometry_count,
                                      sizeof *self->geometries, by_digest);
    return (uint32_t)(found - self->geometries) + 1;
}

// Returns a list to free, or null.
static orr_geometry **list_built(stored_geometry *const *geometries, size_t count)
{
    orr_geometry **built = calloc(count + 1, sizeof *built);
    for (size_t i = 0; built && i < count; i++)
        built[i] = geometries[i]->built;
    return built;
}

// Measuring takes as long as saving, so the size is guessed from the last time.
static orr_status save_system(world *self, orr_geometry *const *built, system_copy *copy)
{
    orr_status status = ORR_OVER_LIMIT;
    while (status == ORR_OVER_LIMIT) {
        const size_t capacity = self->saved_system_bytes + self->saved_system_bytes / 2 + 1;
        free(copy->data);
        copy->data = malloc(capacity);
        if (!copy->data)
            return ORR_OUT_OF_MEMORY;
        status = orr_system_save_sharing(self->system, built, copy->geometry_count, copy->data,
                                         capacity, &copy->size);
        self->saved_system_bytes = copy->size;
    }
    return status;
}

bool world_copy_system(world *self, system_copy *copy, wire_error *error)
{
    *copy = (system_copy){0};
    orr_geometry **built =
        list_geometries(self, copy) ? list_built(copy->geometries, copy->geometry_count) : NULL;
    // A room at its cap can still be saved. The engine needs a little while it does that.
    const size_t limit_bytes = self->memory.limit_bytes;
    self->memory.limit_bytes = SIZE_MAX;
    const orr_status status = built ? save_system(self, built, copy) : ORR_OUT_OF_MEMORY;
    self->memory.limit_bytes = limit_bytes;
    free(built);
    return status == ORR_OUT_OF_MEMORY ? out_of_memory(error) : world_accepted(self, status, error);
}

void system_copy_release(system_copy *self)
{
    free(self->data);
    free(self->geometries);
    *self = (system_copy){0};
}

bool world_restore_system(world *self, wire_bytes saved, stored_geometry *const *geometries,
                          size_t count, orr_system **system, wire_error *error)
{
    orr_geometry **built = list_built(geometries, count);
    if (!built)
        return out_of_memory(error);
    const orr_allocator allocator = world_engine_allocator(&self->memory);
    orr_error refusal;
    const orr_status status = orr_system_restore_sharing(saved.data, saved.size, built, count,
                                                         &allocator, system, &refusal);
    free(built);
    return status == ORR_OK || world_refused(self, status, refusal.message, error);
}
