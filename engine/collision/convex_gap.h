// The widest gap between two convex solids, by the quickest way that is sure.
#ifndef ORRERY_COLLISION_CONVEX_GAP_H
#define ORRERY_COLLISION_CONVEX_GAP_H

#include "collision/difference.h"

/// `b` lies at `at`, and is of no earlier kind than `a`. No gap has been measured yet. Unless it
/// `is_exact`, a gap may be understated by 0.2%.
void difference_of(const solid *a, const solid *b, pose at, bool is_exact, difference *pair);

/// Sets the pair's width, normal and witness. Once the cores are over `enough` apart it may stop,
/// with no witness. Returns true if the normal is known to be that of one of a's faces.
bool find_convex_gap(difference *pair, double enough);

#endif
