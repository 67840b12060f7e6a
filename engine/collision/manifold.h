// Where two convex solids touch or nearly do.
#ifndef ORRERY_COLLISION_MANIFOLD_H
#define ORRERY_COLLISION_MANIFOLD_H

#include "geometry/solid.h"

enum {
    MANIFOLD_MAX_POINTS = 4
};

typedef struct manifold_point {
    vec3 position; ///< On the surface of b.
    float separation;
} manifold_point;

/// In the frame of solid a.
typedef struct manifold {
    /// From a towards b.
    vec3 normal;
    /// The gap along the normal, which the true distance is never under; below 0 for an overlap.
    float separation;
    int count;
    manifold_point points[MANIFOLD_MAX_POINTS];
} manifold;

/// Finds the points that are less than `margin` apart. `b` lies at `at` in the frame of `a`, and
/// is of no earlier kind, and no plane or triangle. The normal and separation are set even when
/// there is no point, though beyond a margin of 0 or more they may be rough.
void collide(const solid *a, const solid *b, pose at, float margin, manifold *result);

/// `collide` for two solids in any order and any frame, without points; the normal is in that
/// frame.
float separation_between(const solid *a, pose at_a, const solid *b, pose at_b, vec3 *normal);

/// Keeps those of `points` that are within `margin`, and of these the four that best span them.
void manifold_keep(manifold *result, manifold_point *points, int count, float margin);

// The pairs that `collide` chooses among.
void collide_boxes(const solid *a, const solid *b, pose at, float margin, manifold *result);
void collide_box_round(const solid *a, const solid *b, pose at, float margin, manifold *result);
void collide_convex(const solid *a, const solid *b, pose at, float margin, manifold *result);
void collide_plane_convex(const solid *b, pose at, float margin, manifold *result);
void collide_ellipsoid(const solid *a, const solid *b, pose at, float margin, manifold *result);
void collide_rounds(const solid *a, const solid *b, pose at, float margin, manifold *result);

/// Adds the point of b's surface that faces a, from the point `core` of b's core.
static inline void manifold_add_round(manifold *result, vec3 core, float radius, float separation,
                                      float margin)
{
    if (separation < margin) {
        result->points[result->count++] =
            (manifold_point){v3_sub_scaled(core, result->normal, radius), separation};
    }
}

#endif
