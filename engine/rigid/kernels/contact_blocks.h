// Between the motion of two bodies and the two blocks of their contact; see contact_rows.h.
#ifndef ORRERY_RIGID_KERNELS_CONTACT_BLOCKS_H
#define ORRERY_RIGID_KERNELS_CONTACT_BLOCKS_H

#include "rigid/contact_rows.h"
#include "rigid/kernels/sides.h"

typedef struct contact_frame {
    lane3 normal, tangent, bitangent;
    lane3 arm_a, arm_b;
} contact_frame;

MATH_INLINE contact_frame frame_in_world(const rigid_body *bodies, const float *in)
{
    const lane_quat a = gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[0]))).rotation;
    const lane_quat b = gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[1]))).rotation;
    const lane3 normal = lquat_rotate(a, load3(COLUMN(in, contact, normal)));
    const lane3 tangent = lquat_rotate(a, load3(COLUMN(in, contact, tangent)));
    return (contact_frame){normal, tangent, l3_cross(normal, tangent),
                           l3_add_scaled(lquat_rotate(a, load3(COLUMN(in, contact, anchor_a))),
                                         normal, lane_load(COLUMN(in, contact, radius_a))),
                           l3_sub_scaled(lquat_rotate(b, load3(COLUMN(in, contact, anchor_b))),
                                         normal, lane_load(COLUMN(in, contact, radius_b)))};
}

/// The torque about the stored anchors of the sliding part of `rubbing`.
MATH_INLINE lane torque_of_sliding(const float *patch, lane3 rubbing)
{
    return lane_load(COLUMN(patch, patch_row, centre_x)) * rubbing.y -
           lane_load(COLUMN(patch, patch_row, centre_y)) * rubbing.x;
}

/// What the pressing block's three values come to at one point.
MATH_INLINE lane at_point(const float *point, lane3 pressing, size_t points)
{
    if (points == 1) {
        return pressing.x;
    }
    return pressing.x + (lane_load(COLUMN(point, point_row, y)) * pressing.y -
                         lane_load(COLUMN(point, point_row, x)) * pressing.z);
}

/// Adds an impulse at one point to the pressing block's.
MATH_INLINE lane3 add_at_point(const float *point, lane3 pressing, lane impulse, size_t points)
{
    pressing.x = pressing.x + impulse;
    if (points > 1) {
        pressing.y = pressing.y + lane_load(COLUMN(point, point_row, y)) * impulse;
        pressing.z = pressing.z - lane_load(COLUMN(point, point_row, x)) * impulse;
    }
    return pressing;
}

typedef struct contact_motion {
    lane3 pressing, rubbing;
} contact_motion;

MATH_INLINE contact_motion motion_at_contact(const float *row, const lane_motion *a,
                                             const lane_motion *b)
{
    const lane3 normal = load3(COLUMN(row, contact_row, normal));
    const lane3 tangent = load3(COLUMN(row, contact_row, tangent));
    const lane3 bitangent = load3(COLUMN(row, contact_row, bitangent));
    const lane3 linear = relative_motion(row, a, b);
    const lane3 angular = l3_sub(b->angular, a->angular);
    return (contact_motion){
        {l3_dot(linear, normal), l3_dot(angular, tangent), l3_dot(angular, bitangent)},
        {l3_dot(linear, tangent), l3_dot(linear, bitangent), l3_dot(angular, normal)}};
}

/// What to scale (x, y) by, to bring it within a circle of radius `limit`.
MATH_INLINE lane share_within(lane x, lane y, lane limit)
{
    return limit / lane_max(lane_sqrt(x * x + y * y), lane_max(limit, lane_of(1e-18F)));
}

MATH_INLINE void apply_blocks(const solver *work, const float *row, const lane_motion *a,
                              const lane_motion *b, lane3 pressing, lane3 rubbing, size_t points,
                              bool with_friction)
{
    const lane3 normal = load3(COLUMN(row, contact_row, normal));
    const lane3 tangent = load3(COLUMN(row, contact_row, tangent));
    const lane3 bitangent = load3(COLUMN(row, contact_row, bitangent));
    lane3 impulse = l3_scale(normal, pressing.x);
    lane3 torque = l3_add_scaled(l3_scale(tangent, pressing.y), bitangent, pressing.z);
    if (with_friction) {
        impulse =
            l3_add(impulse, l3_add_scaled(l3_scale(tangent, rubbing.x), bitangent, rubbing.y));
        torque = l3_add_scaled(torque, normal, rubbing.z);
    }
    apply_impulse(work, row, a, b, impulse, torque, points > 1);
}

#endif
