// The awake particles that have spheres, and which of them may meet.
//
// They all move, so nothing is kept from one slice to the next: they are sorted along a Z-order
// curve, and each run of eight is boxed, then each run of eight boxes, and so on.
#ifndef ORRERY_PARTICLES_SWARM_H
#define ORRERY_PARTICLES_SWARM_H

#include "base/keyed.h"
#include "particles/kernels.h"
#include "particles/particles.h"

typedef struct swarm_member {
    vec3 centre, travel;
    float reach; ///< Its radius, and its share of the margin between two particles.
    uint32_t body;
} swarm_member;

typedef struct swarm {
    swarm_member *members; ///< Neighbours in the list are mostly neighbours in space.
    uint32_t count;
} swarm;

/// How far a particle reaches for others, beyond where it is expected to go.
static inline float particle_reach(const particle_system *particles, float radius)
{
    return radius + min_float(radius / 4, OBSTACLE_MARGIN_M / 2 * particles->metre);
}

/// These return false if scratch memory ran out.
bool swarm_gather(swarm *found, particle_system *particles, scratch *arena, float dt_s);

/// Each key holds the indices of two members.
bool swarm_find_pairs(const swarm *found, orr_workspace *workspace, keyed_list *pairs);

#endif
