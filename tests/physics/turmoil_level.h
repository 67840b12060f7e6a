// A seeded level with every kind of shape and joint, characters and events: for comparing hashes.
// It needs no test library, so it builds for any target.
#ifndef ORRERY_TESTS_PHYSICS_TURMOIL_LEVEL_H
#define ORRERY_TESTS_PHYSICS_TURMOIL_LEVEL_H

#include <orrery/orrery.h>

enum {
    LEVEL_MAX_BODIES = 1024,
    LEVEL_MAX_WALKERS = LEVEL_MAX_BODIES / 12,
};

/// A plain value: a copy goes on with a restored system.
typedef struct level {
    uint64_t seed;
    uint32_t tick, count, walker_count;
    orr_body_id platform;
    orr_body_id bodies[LEVEL_MAX_BODIES];
    orr_joint_id joints[LEVEL_MAX_BODIES]; ///< Null or stale for most bodies.
    orr_body_id walkers[LEVEL_MAX_WALKERS];
    /// Of all events and answers to queries so far, which the system's hash does not keep.
    uint64_t digest;
    uint32_t events[ORR_EVENT_JOINT_BROKE + 1]; ///< How many of each kind there have been.
} level;

/// Adds terrain, stairs, a platform, `count` bodies, and a character for each twelve of those.
orr_status level_fill(level *scene, orr_system *system, uint64_t seed, uint32_t count);

/// Perhaps changes something, then steps, and takes in the events and a few queries.
orr_status level_step(level *scene, orr_system *system, orr_workspace *workspace);

static inline uint64_t level_hash(const level *scene, const orr_system *system)
{
    return orr_system_hash(system) ^ scene->digest;
}

#endif
