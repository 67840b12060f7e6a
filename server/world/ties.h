// What joints and forces share: the two bodies that each is tied to, and leaves with.
#ifndef ORRERY_WORLD_TIES_H
#define ORRERY_WORLD_TIES_H

#include "world/world_private.h"

/// Start with all zeros. A null entry is the world.
typedef struct tied_bodies {
    registry_entry *entries[2];
    orr_body_id handles[2];
    orr_body_state states[2];
    Orrery__V1__Ref ids[2];
} tied_bodies;

/// A null `ref`, which is the message's `field`, is the world, unless the body is required.
bool ties_find_end(world *self, const char *field, const Orrery__V1__Ref *ref, bool required,
                   tied_bodies *bodies, size_t end, wire_error *error);

/// The same for a message's `a`, which is required, and its `b`.
bool ties_find_ends(world *self, const Orrery__V1__Ref *a, const Orrery__V1__Ref *b,
                    tied_bodies *bodies, wire_error *error);

/// The same for a force of any kind. It puts their handles in `def`.
bool ties_find_pushed_bodies(world *self, const Orrery__V1__Force *force, orr_force_def *def,
                             tied_bodies *bodies, wire_error *error);

static inline Orrery__V1__Ref *ties_id_of(tied_bodies *bodies, size_t end)
{
    return bodies->entries[end] ? &bodies->ids[end] : NULL;
}

/// Adds or discards a prepared entry, by the engine's verdict.
bool ties_settle(world *self, registry *ties, registry_entry *tie, const tied_bodies *bodies,
                 orr_status status, uint64_t handle, wire_error *error);

#endif
