// The users who own bodies in a world, each with a list of them.
#ifndef ORRERY_WORLD_OWNERS_H
#define ORRERY_WORLD_OWNERS_H

#include "world/memory.h"

typedef struct world_owner {
    /// In rising order.
    uint32_t *ids;
    size_t count, capacity;
    char user[];
} world_owner;

/// All zeros is empty.
typedef struct world_owners {
    /// In order of name.
    world_owner **sorted;
    size_t count, capacity;
} world_owners;

/// Returns null if the user owns nothing.
world_owner *owners_find(const world_owners *self, const char *user);

/// Does all that can fail in giving a body to a user. Follow it with `owner_add_body` or
/// `owners_prune`.
world_owner *owners_prepare(world_owners *self, const char *user, world_memory *memory,
                            wire_error *error);

void owner_add_body(world_owner *self, uint32_t id);

/// Follow it with `owners_prune`.
void owner_remove_body(world_owner *self, uint32_t id);

/// Frees the owner, which may be null, if it has no body.
void owners_prune(world_owners *self, world_owner *owner, world_memory *memory);

void owners_release(world_owners *self, world_memory *memory);

#endif
