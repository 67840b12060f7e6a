// What one character decides before the solver runs, and after. Each changes nothing but `self`,
// and leaves what is to become of the body in its stride, so that their order cannot matter.
#ifndef ORRERY_RIGID_CHARACTER_STRIDE_H
#define ORRERY_RIGID_CHARACTER_STRIDE_H

#include "core/locks.h"
#include "rigid/character_probe.h"

void plan_stride(probe *from, character *self, float dt_s);
void end_stride(probe *from, character *self, float dt_s);

void set_ground(const probe *from, character *self, const footing *ground);

/// The velocity of the ground, as the character's own has taken it in so far. It is carried at once
/// by ground that nothing can hold back, and by other ground only as fast as it can accelerate.
vec3 known_ground_velocity(const probe *from, const footing *ground, float dt_s);

/// Whether a velocity against the ground is too much to keep its feet on it, or to have landed.
bool is_leaving(const probe *from, const footing *ground, vec3 relative);

static inline vec3 unlocked(const orr_system *system, uint32_t body, vec3 v)
{
    return v3_narrow(free_linear(system->bodies.items[body].locks, d3_widen(v)));
}

#endif
