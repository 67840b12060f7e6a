// The kernel that finds how far each contact's bodies have drifted since its manifold was found.
#ifndef ORRERY_RIGID_KERNELS_REUSE_H
#define ORRERY_RIGID_KERNELS_REUSE_H

#include "rigid/kernels/columns.h"

// How fast either body's surface may move as the other sees it, whichever is less.
MATH_INLINE lane relative_speed(const rigid_body *bodies, const float *in, lane3 a_to_b)
{
    const lane_motion a =
        gather_body_velocities(bodies, indices(COLUMN(in, contact, head.bodies[0])));
    const lane_motion b =
        gather_body_velocities(bodies, indices(COLUMN(in, contact, head.bodies[1])));
    const lane3 linear = l3_sub(b.linear, a.linear);
    const lane spin = l3_length(l3_sub(b.angular, a.angular));
    return lane_min(l3_length(l3_sub(linear, l3_cross(a.angular, a_to_b))) + spin * b.extra[1],
                    l3_length(l3_sub(linear, l3_cross(b.angular, a_to_b))) + spin * a.extra[1]);
}

MATH_INLINE uint32_t check_lanes(const rigid_body *bodies, float max_reach, float dt_s, float *in)
{
    const lane_pose a = gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[0])));
    const lane_pose b = gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[1])));
    const lane3 normal = load3(COLUMN(in, contact, normal));
    const lane3 tangent = load3(COLUMN(in, contact, tangent));

    const lane3 arm_b = lquat_rotate(b.rotation, load3(COLUMN(in, contact, anchor_b)));
    const lane3 anchor_b =
        lquat_unrotate(a.rotation, l3_add(l3_sub(b.position, a.position), arm_b));
    const lane3 slide = l3_sub_scaled(l3_sub(anchor_b, load3(COLUMN(in, contact, anchor_a))),
                                      normal, lane_load(COLUMN(in, contact, anchor_distance)));

    const lane_quat change =
        lquat_mul(lquat_mul(lquat_inverse(a.rotation), b.rotation),
                  lquat_inverse(load_quat(COLUMN(in, contact, relative_rotation))));
    const lane3 turn = {change.x + change.x, change.y + change.y, change.z + change.z};
    const lane3 tilt = l3_scale(turn, change.w);
    store3(COLUMN(in, contact, drift), (lane3){l3_dot(slide, normal), l3_dot(tilt, tangent),
                                               l3_dot(tilt, l3_cross(normal, tangent))});

    const lane_mask slid =
        lane_less(lane_load(COLUMN(in, contact, max_slide_squared)), l3_length_squared(slide));
    const lane_mask turned =
        lane_less(lane_load(COLUMN(in, contact, max_turn_squared)), l3_length_squared(turn));
    const uint32_t stale = lane_bits(lane_either(slid, turned));
    const uint32_t fast = lane_bits(lane_less(lane_of(max_reach), a.reach + b.reach)) & ~stale;
    if (!fast) {
        return stale;
    }
    // What rides on a platform, or flies with its neighbour, is as good as at rest.
    const lane reach = relative_speed(bodies, in, l3_sub(b.position, a.position)) * lane_of(dt_s);
    return stale | (fast & lane_bits(lane_less(lane_of(max_reach), reach)));
}

static void check_reuse(const rigid_body *bodies, float max_reach, float dt_s, const span *run,
                        uint8_t *stale)
{
    for (uint32_t i = 0; i < run->count; i += LANE_COUNT) {
        const uint32_t bits =
            check_lanes(bodies, max_reach, dt_s, lanes_at(run->batches, WORDS_IN(contact), i));
        set_lane_bits(stale, i, bits);
    }
}

#endif
