// Contacts between two flat shapes.
#ifndef ORRERY_COLLISION_REGIONS_H
#define ORRERY_COLLISION_REGIONS_H

#include "geometry/region.h"

enum {
    MOST_REGION_CONTACTS = 32
};

typedef struct region_contact {
    orr_vec2 point;  ///< In the world, half way across the gap.
    orr_vec2 normal; ///< From a to b.
    double gap;      ///< Negative for an overlap.
    /// Of curvature, on a and on b: 0 for a corner, infinite if straight, and negative if concave.
    /// Their sum with the gap nears 0 for a curve that fits its bowl.
    double radii[2];
    /// The same for as long as the same corners and edges meet.
    uint32_t feature;
} region_contact;

typedef struct region_limits {
    /// Wider gaps are of no interest.
    double reach;
    /// The gap or overlap that still counts as resting. It must be above 0. It sets how near two
    /// contacts must be to merge, and what happens where corners meet within twice this: square
    /// ones slip by each other, as at a seam in a floor, and sharp ones meet as if cut off flat.
    double tolerance;
    /// A greater overlap is deep. It should be ten times the tolerance or more, and is taken to be
    /// less between two shapes that are thinner than it.
    double shallow;
} region_limits;

typedef struct region_contacts {
    /// In order of feature. If there are too many, those with the widest gaps are left out, and of
    /// equal ones the innermost, so that a shape on many teeth still stands on its whole width.
    uint32_t count;
    region_contact items[MOST_REGION_CONTACTS];
    /// Never above the true distance, and negative for an overlap. It is the true one if that is
    /// within reach, and otherwise at least the reach.
    double distance;
    /// The least gap that is not listed: between corners that are set to slip by each other, or of
    /// a contact that was left out. Infinite if there is none. The shapes may close by this and
    /// twice the tolerance unwatched.
    double slipping;
    /// What the search cost, in searches of two simple shapes: 1 or more.
    uint32_t effort;
    /// If so, the contacts are only those that are shallow, and may be none.
    bool is_deep;
    /// Moving b along its normal by minus its gap parts the two; unless both are convex, it may
    /// take several such moves. Set only if `is_deep`.
    region_contact way_out;
} region_contacts;

/// The poses are those of the bodies' origins. Two half planes never meet.
void collide_regions(const region *a, pose2 a_at, const region *b, pose2 b_at, region_limits limits,
                     region_contacts *found);

#endif
