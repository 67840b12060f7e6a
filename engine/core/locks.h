// What is left of a body's freedom when some of the world's axes are locked.
#ifndef ORRERY_CORE_LOCKS_H
#define ORRERY_CORE_LOCKS_H

#include <orrery/body.h>

#include "math/double3.h"

enum {
    LINEAR_LOCKS = ORR_LOCK_X | ORR_LOCK_Y | ORR_LOCK_Z,
    ANGULAR_LOCKS = ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y | ORR_LOCK_ABOUT_Z,
};

/// Less its parts along the locked axes.
static inline orr_vec3 free_linear(uint32_t locks, orr_vec3 v)
{
    return (orr_vec3){locks & ORR_LOCK_X ? 0 : v.x, locks & ORR_LOCK_Y ? 0 : v.y,
                      locks & ORR_LOCK_Z ? 0 : v.z};
}

/// Less its parts about them.
static inline orr_vec3 free_angular(uint32_t locks, orr_vec3 v)
{
    return free_linear(locks / ORR_LOCK_ABOUT_X, v);
}

/// How the locked body answers to a torque, given how a free one does, both in the world. Its rows
/// and columns for locked axes are exactly 0, and the rest is the inverse of what is left of the
/// inertia. If `spin` is not null, it is a spin that a free body would gain, and becomes the locked
/// one's.
dsym3 locked_inverse_inertia(uint32_t locks, dsym3 inverse_inertia, orr_vec3 *spin);

#endif
