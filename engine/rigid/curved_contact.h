// Placing the contact of an ellipsoid, a cylinder or a cone, which moves over its surface as it
// turns.
#ifndef ORRERY_RIGID_CURVED_CONTACT_H
#define ORRERY_RIGID_CURVED_CONTACT_H

#include "collision/footprint.h"
#include "rigid/rigid.h"

/// A manifold in the frame of body a, with where it was found.
typedef struct placed_manifold {
    manifold touch;
    pose b_in_a;
    float closed; ///< By how much its separations exceed those at that pose.
} placed_manifold;

/// Whether a contact moves over either solid as that turns, so that it must never be reused. `b`
/// is turned by `rotation` in the frame of `a`, which the normal is in too.
static inline bool contact_is_curved(const solid *a, const solid *b, quat rotation, vec3 normal)
{
    // A cap that tilts by less than this cosine, half a degree, rests as any flat face does.
    const float flat = 0.99995F;
    if (a->kind == SOLID_ELLIPSOID || b->kind == SOLID_ELLIPSOID || is_dwarfed(a, b->radius) ||
        is_dwarfed(b, a->radius)) {
        return true;
    }
    return (solid_has_rim(a) && fabsf(normal.y) < flat) ||
           (solid_has_rim(b) && fabsf(quat_unrotate(rotation, normal).y) < flat);
}

/// Moves the points of `placed`, which `collide_moving` found at `share` of the travel, to where
/// they best serve the whole step, and may add others. `before` may be null. `a` is the pair's
/// first solid, or one of its triangles.
void follow_curve_on(const rigid_system *rigid, uint32_t pair, const solid *a,
                     const contact *before, float dt_s, float share, placed_manifold *placed);

#endif
