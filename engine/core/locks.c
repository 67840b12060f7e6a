// What is left of a body's freedom when some of the world's axes are locked.
#include "core/locks.h"

// A lock answers with just the torque about its axis that undoes any turning about it.
static dsym3 lock_axis(dsym3 response, orr_vec3 axis, orr_vec3 *spin)
{
    const orr_vec3 column = dsym_apply(response, axis);
    const double give = d3_dot(column, axis);
    if (give <= 0) {
        return response;
    }
    *spin = d3_sub_scaled(*spin, column, d3_dot(*spin, axis) / give);
    return dsym_add(response, dsym_scale(dsym_outer(column), -1 / give));
}

dsym3 locked_inverse_inertia(uint32_t locks, dsym3 inverse_inertia, orr_vec3 *spin)
{
    static const orr_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    orr_vec3 gained = spin ? *spin : D3_ZERO;
    dsym3 m = inverse_inertia;
    for (int i = 0; i < 3; i++) {
        if (locks & (uint32_t)ORR_LOCK_ABOUT_X << i) {
            m = lock_axis(m, axes[i], &gained);
        }
    }
    if (spin) {
        *spin = free_angular(locks, gained);
    }
    const orr_vec3 k = free_angular(locks, (orr_vec3){1, 1, 1});
    return (dsym3){.xx = m.xx * k.x,
                   .yy = m.yy * k.y,
                   .zz = m.zz * k.z,
                   .xy = m.xy * k.x * k.y,
                   .xz = m.xz * k.x * k.z,
                   .yz = m.yz * k.y * k.z};
}
