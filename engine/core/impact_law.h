// The collision laws: what impulse one point of contact takes.
#ifndef ORRERY_CORE_IMPACT_LAW_H
#define ORRERY_CORE_IMPACT_LAW_H

#include <orrery/impact.h>

#include "math/double3.h"

typedef struct collision {
    dsym3 response;    ///< K: the change in relative velocity for each unit of impulse.
    orr_vec3 velocity; ///< Of b relative to a. It is against the normal.
    orr_vec3 normal;
    double restitution, static_friction, dynamic_friction;
} collision;

/// The impulse on b.
orr_vec3 collision_impulse(const collision *hit, orr_impact_law law, double tangential_restitution);

#endif
