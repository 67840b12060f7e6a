// What there is to know of a command, and of the things that it names, before it applies.
// Nothing here changes the world.
#ifndef ORRERY_WORLD_INSPECT_H
#define ORRERY_WORLD_INSPECT_H

#include "world/world.h"

/// The command as the world will read it: in a planar room, a copy in `arena` with three numbers in
/// each vector and a `rotation` for each `angle`. Returns null if it cannot be read.
const Orrery__V1__Command *world_spell_out(const world *self, const Orrery__V1__Command *command,
                                           wire_arena *arena, wire_error *error);

typedef struct body_bulk {
    /// 0 unless it is dynamic.
    double mass;
    /// The distance from the centre to a corner of a box with the same mass and inertia. A metre
    /// for a body that is not dynamic.
    double arm;
} body_bulk;

typedef struct body_facts {
    /// Null for nobody. It lasts until the next command or step.
    const char *owner;
    bool shared;
    body_bulk bulk;
    orr_vec3 position, centre_of_mass;
    orr_quat rotation;
    /// It stops counting at MOST_JOINTS_COUNTED.
    size_t joint_count;
} body_facts;

#define MOST_JOINTS_COUNTED 8

/// Fails as a command would if `ref`, which is the message's `field`, names no body.
bool world_inspect_body(world *self, const char *field, const Orrery__V1__Ref *ref,
                        body_facts *facts, wire_error *error);

/// The joint as it now is, in `arena`, with its bodies given by id; or null.
const Orrery__V1__Joint *world_inspect_joint(world *self, const char *field,
                                             const Orrery__V1__Ref *ref, wire_arena *arena,
                                             wire_error *error);

/// What a body would weigh, and how far from its origin it would reach. It fails as a spawn would
/// if the body makes no sense.
bool world_weigh(world *self, const Orrery__V1__Body *body, body_bulk *bulk, double *reach,
                 wire_error *error);

#endif
