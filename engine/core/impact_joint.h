// A joint in the impact resolver that is more than a pin or a rod: all its rows stop at once.
#ifndef ORRERY_CORE_IMPACT_JOINT_H
#define ORRERY_CORE_IMPACT_JOINT_H

#include "core/impacts.h"

enum {
    MAX_IMPACT_ROWS = 8
};

/// A direction in which the second body may not move against the first, or may not turn.
typedef struct impact_row {
    orr_vec3 direction;
    bool is_angular;
    bool is_one_way; ///< It may, along the direction: this is a limit that has been reached.
} impact_row;

typedef struct impact_joint {
    impact_row rows[MAX_IMPACT_ROWS];
    uint32_t count;
    double lever; ///< What makes a speed of a spin.
    /// A blow that would pass either is left to the resting solver, which breaks the joint.
    double max_impulse, max_angular_impulse;
} impact_joint;

/// The greatest speed that the joint forbids.
double joint_approach(const impacts *resolver, const impact_contact *contact);

/// What stops that, on the second body. Both are 0 once the joint has given way.
void joint_impulse(const impacts *resolver, const impact_contact *contact, orr_vec3 *linear,
                   orr_vec3 *angular);

#endif
