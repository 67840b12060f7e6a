// A triangle against a sphere or a capsule.
#ifndef ORRERY_COLLISION_TRIANGLE_ROUND_H
#define ORRERY_COLLISION_TRIANGLE_ROUND_H

#include "collision/manifold.h"

/// As `collide`.
void collide_triangle_round(const solid *a, const solid *b, pose at, float margin,
                            manifold *result);

/// The same for a normal that is given, such as the triangle's own where its edge is no true edge.
/// The points are those of `b` that lie over it, so there may be none.
void collide_round_over_face(const solid *a, const solid *b, pose at, vec3 normal, float margin,
                             manifold *result);

#endif
