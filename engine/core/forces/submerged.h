// The part of a solid that lies under a flat surface.
#ifndef ORRERY_CORE_FORCES_SUBMERGED_H
#define ORRERY_CORE_FORCES_SUBMERGED_H

#include "geometry/solid.h"
#include "math/double3.h"

typedef struct submerged {
    double volume;
    orr_vec3 moment; ///< The volume times its centroid.
} submerged;

/// In the solid's own frame: its points p with `up`.p under `depth`. `up` is a unit vector.
submerged submerged_part(const solid *shape, orr_vec3 up, double depth);

/// How far the solid reaches from its origin along a unit vector.
double solid_reach(const solid *shape, orr_vec3 direction);

double solid_volume(const solid *shape);

#endif
