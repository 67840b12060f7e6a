// Rods and cables: entering, leaving, and where their ends are.
#ifndef ORRERY_PARTICLES_LINKS_H
#define ORRERY_PARTICLES_LINKS_H

#include "particles/particles.h"

bool particles_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                           const orr_joint_def *def);
void particles_leave_joint(orr_system *system, uint32_t joint);
void particles_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                          orr_joint_state *state);

/// From a body's origin to the end of a link that is tied to it.
static inline orr_vec3 link_arm(const particle_system *particles, uint32_t joint, uint32_t body)
{
    const particle_body *tied = &particles->bodies.items[body];
    if (tied->inverse_mass > 0 || particles->base.joints.items[joint].bodies[0] == body) {
        return D3_ZERO;
    }
    return dquat_rotate(dquat_widen(tied->rotation), particles->links.items[joint].anchor);
}

/// From the end at `from` to that at `to`.
static inline vec3 link_span(const particle_system *particles, uint32_t joint, uint32_t from,
                             uint32_t to)
{
    const particle_body *bodies = particles->bodies.items;
    return v3_narrow(d3_sub(d3_add(bodies[to].position, link_arm(particles, joint, to)),
                            d3_add(bodies[from].position, link_arm(particles, joint, from))));
}

/// For a link whose ends were moved by something other than the solver. It will reel in the
/// difference, where the solver would fling its ends.
void measure_link(particle_system *particles, uint32_t joint);
void measure_links_of(particle_system *particles, uint32_t body);

#endif
