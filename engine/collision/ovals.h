// The nearest points of two whole ellipses in the plane.
#ifndef ORRERY_COLLISION_OVALS_H
#define ORRERY_COLLISION_OVALS_H

#include <orrery/plane.h>

#include "math/double2.h"

/// A circle has equal radii, and a point has both 0.
typedef struct posed_oval {
    pose2 at;
    orr_vec2 radii;
} posed_oval;

/// Returns false for a deep overlap, as `orr_oval_distance` defines it. `*nearest` is then a way
/// out, though perhaps not the shortest: its distance is still a lower bound.
bool ovals_nearest(const posed_oval *a, const posed_oval *b, orr_oval_separation *nearest);

/// The same, far quicker from a fair guess at the normal, of any length; with none, pass D2_ZERO.
/// The last bits depend on the guess, so one kept from an earlier step must be saved.
bool ovals_nearest_from(const posed_oval *a, const posed_oval *b, orr_vec2 guess,
                        orr_oval_separation *nearest);

#endif
