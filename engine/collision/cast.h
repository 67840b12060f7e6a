// A convex solid against a solid of any kind: whether they overlap, and where one runs into the
// other.
#ifndef ORRERY_COLLISION_CAST_H
#define ORRERY_COLLISION_CAST_H

#include "collision/ray.h"

/// A cast that grazes by less than this goes on, so that a solid can slide along what it touches.
/// The pair's coordinates may add their rounding to it.
static inline float cast_skin(const solid *shape)
{
    return 1e-4F * solid_thickness(shape);
}

/// The origin of the convex `shape` goes along the path. If it starts in an overlap, that is a hit
/// only if the path leads deeper.
///
/// Each triangle that is tested is taken from `*budget`. The search ends when that is below 0.
bool cast_solid_at(const solid *target, pose at, const solid *shape, quat rotation,
                   const cast_path *path, int64_t *budget, cast_hit *hit);

/// The same goes for this budget.
bool solid_overlaps(const solid *target, pose at, const solid *shape, pose shape_at,
                    int64_t *budget);

/// For any two kinds, with no budget. If neither is convex and bounded, they never overlap.
bool solids_overlap(const solid *a, pose at_a, const solid *b, pose at_b);

#endif
