// A seeded scene in which everything that the engine does happens: for comparing hashes.
// It needs no test library, so it builds for any target.
#ifndef ORRERY_TESTS_PHYSICS_TURMOIL_H
#define ORRERY_TESTS_PHYSICS_TURMOIL_H

#include <orrery/orrery.h>

enum {
    TURMOIL_MAX_BODIES = 2048,
    TURMOIL_FORCES = 7, ///< One of each built-in kind.
};

/// A plain value: a copy goes on with a restored system.
typedef struct turmoil {
    uint64_t seed;
    uint32_t tick, count;
    bool of_particles, is_planar;
    orr_body_id bodies[TURMOIL_MAX_BODIES];
    orr_force_id forces[TURMOIL_FORCES];
} turmoil;

/// Adds the ground, a paddle, a tray and `count` bodies, some of them jointed, and forces.
orr_status turmoil_fill(turmoil *scene, orr_system *system, uint64_t seed, uint32_t count);

/// The same for any kind of system. Of particles, at most 130 collide, and `count` more make a
/// net. A planar one takes a third of `count`, since it has one row where the others have eight.
orr_status turmoil_fill_kind(turmoil *scene, orr_system *system, orr_system_kind kind,
                             uint64_t seed, uint32_t count);

/// Perhaps spawns, removes, teleports or strikes a body, or renews a force, and then steps.
orr_status turmoil_step(turmoil *scene, orr_system *system, orr_workspace *workspace);

#endif
