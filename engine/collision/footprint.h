// More points for a curved contact, where the true ones cannot hold it steady.
//
// A flat or heavily laden ellipsoid rocks faster than steps can follow. On one point, it would be
// thrown from side to side for ever. A small crate on a large ball does the same.
#ifndef ORRERY_COLLISION_FOOTPRINT_H
#define ORRERY_COLLISION_FOOTPRINT_H

#include "collision/manifold.h"

/// A solid b on a solid a of no later kind. All is in one frame.
typedef struct rocker {
    const solid *a, *b;
    pose at_a, at_b;
    /// The two bodies' inverse inertias, summed, times the load and the square of the step.
    sym3 ease;
} rocker;

typedef struct footprint {
    /// The number of directions, of two, along which the contact is still one point.
    int rolling_directions;
    /// The greatest (rocking frequency x step)^2 along those, and at least 0.
    float stiffness;
} footprint;

/// For an ellipsoid b. Spreads the one point of `touch` along the directions in which it would rock
/// too fast, and adds the far side of a flat ellipsoid.
footprint spread_footprint(const rocker *pair, manifold *touch);

/// Whether `small` has a face or a straight side, and is small against a curve of that radius.
static inline bool is_dwarfed(const solid *small, float radius)
{
    const float ratio = 3;
    return radius > ratio * small->core.y && small->kind >= SOLID_BOX &&
           small->kind <= SOLID_CAPSULE &&
           radius > ratio * (solid_turning_radius(small) + small->radius);
}

/// If one solid is dwarfed by the other's curve and would rock on it too fast, finds its manifold
/// with the tangent plane beneath its centre, and returns true. That may have no points.
bool stand_on_tangent_plane(const rocker *pair, float margin, manifold *touch);

#endif
