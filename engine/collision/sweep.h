// Collision of solids that move during a step.
#ifndef ORRERY_COLLISION_SWEEP_H
#define ORRERY_COLLISION_SWEEP_H

#include "collision/manifold.h"

/// Like `collide`, for a `b` that will move by `travel`. If the gap closes on the way, the manifold
/// is that of the moment when they overlap by `skin`, or else are nearest. So an impact has its
/// true normal, and a body that passes by is not stopped by a plane that it would never touch.
///
/// Points are kept if they come within `margin`. Their separations are those at the start, and
/// their positions those at the moment chosen, which is returned as a share of the travel.
float collide_moving(const solid *a, const solid *b, pose at, vec3 travel, float margin, float skin,
                     manifold *result);

/// A solid on a body that moves and turns evenly about its own origin.
typedef struct moving_solid {
    const solid *shape;
    pose within_body;
    pose body;
    vec3 travel, turn;
} moving_solid;

pose moving_solid_at(const moving_solid *mover, float share);

/// The share of their motions that two solids can make before they are `depth` deeper in each other
/// than touching, or than they started. 1 if they never are. `mover` is convex and bounded, and
/// `obstacle` is of any kind. A search that takes too long stops short, and adds 1 to `*stalls`.
float time_of_meeting(const moving_solid *mover, const moving_solid *obstacle, float depth,
                      uint32_t *stalls);

/// The same for an obstacle that stands still.
float time_of_impact(const moving_solid *mover, const solid *obstacle, pose at, float depth);

#endif
