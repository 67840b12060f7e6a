// Where a flat shape that moves along a line runs into another.
#ifndef ORRERY_COLLISION_REGION_CAST_H
#define ORRERY_COLLISION_REGION_CAST_H

#include "collision/ray.h"
#include "collision/regions.h"

/// The origin of `shape`'s frame goes along the path, unturned. A graze by less than `skin` is no
/// hit, and an overlap at the start is one only if the path leads deeper.
///
/// The effort of each look but the first few is taken from `*budget`. It gives up below 0.
bool cast_region_at(const region *target, pose2 at, const region *shape, const cast_path *path,
                    double skin, int64_t *budget, cast_hit *hit);

bool regions_overlap(const region *a, pose2 a_at, const region *b, pose2 b_at, double skin);

#endif
