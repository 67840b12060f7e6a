// The signed distance of two convex solids, of which at least one is an ellipsoid.
//
// Along a unit normal n the solids leave a gap of n . offset - height_a(n) - height_b(n), and their
// signed distance is the widest such gap.
#ifndef ORRERY_COLLISION_GAP_H
#define ORRERY_COLLISION_GAP_H

#include "geometry/ellipsoid.h"

/// In the frame of a, which is an ellipsoid or else a core: a box, a segment or a point.
typedef struct smooth_pair {
    orr_vec3 core; ///< Half extents.
    ellipsoid_axes a, b;
    orr_vec3 offset; ///< Of b's centre.
    /// How far out of line the two witness points may be.
    double tolerance;
} smooth_pair;

typedef struct gap {
    double width;
    orr_vec3 normal;
    orr_vec3 point_b; ///< From b's centre.
    bool is_summit;   ///< No small turn of the normal widens it.
} gap;

/// The gap along a unit normal.
double gap_width(const smooth_pair *pair, orr_vec3 normal);

/// Turns the normal from `start`, of any length but 0, for as long as that widens the gap.
gap climb_gap(const smooth_pair *pair, orr_vec3 start);

/// The signed distance. With a core, the depth of a deep overlap may be overstated.
gap widest_gap(const smooth_pair *pair);

#endif
