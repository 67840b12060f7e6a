// The angles between a joint's two frames, over the lane type.
//
// The turn from b's frame to a's is a twist about x, and then a swing about an axis across x. The
// swings about y and z are the parts of that swing's rotation vector.
#ifndef ORRERY_RIGID_JOINT_ANGLES_H
#define ORRERY_RIGID_JOINT_ANGLES_H

#include "math/lanes.h"

/// All in b's frame.
typedef struct joint_angles {
    lane twist; ///< From -pi to pi.
    lane cone;
    lane3 cone_axis; ///< The swing is this times `cone`.
    /// The twist and the two swings grow at the dot product of these with the spin of a against b.
    lane3 rates[3];
} joint_angles;

/// The angle of (x, y), from 0 to pi; y is 0 or more.
MATH_INLINE lane lane_angle_of(lane x, lane y)
{
    const lane one = lane_of(1);
    const lane small = lane_min(lane_abs(x), y);
    const lane large = lane_max(lane_max(lane_abs(x), y), lane_of(1e-30F));
    // Past an eighth of a half turn, it is measured from the diagonal, and the series is short.
    const lane_mask is_wide = lane_less(large * lane_of(0.41421356F), small);
    const lane t =
        lane_select(is_wide, small - large, small) / lane_select(is_wide, small + large, large);
    const lane t2 = lane_flush(t) * lane_flush(t);
    lane series = lane_of(1.0F / 11) - t2 * (lane_of(1.0F / 13) - t2 * lane_of(1.0F / 15));
    series = lane_of(1.0F / 7) - t2 * (lane_of(1.0F / 9) - t2 * series);
    series = one - t2 * (lane_of(1.0F / 3) - t2 * (lane_of(1.0F / 5) - t2 * series));
    lane angle = t * series + lane_select(is_wide, lane_of((float)(PI / 4)), lane_of(0));
    angle = lane_select(lane_less(lane_abs(x), y), lane_of((float)(PI / 2)) - angle, angle);
    return lane_select(lane_less(x, lane_of(0)), lane_of((float)PI) - angle, angle);
}

MATH_INLINE joint_angles angles_between(lane_quat frame_a, lane_quat frame_b)
{
    const lane zero = lane_of(0);
    const lane one = lane_of(1);
    const lane two = lane_of(2);
    const lane_quat q = lquat_mul(lquat_inverse(frame_b), frame_a);
    const lane twist = two * lane_angle_of(lane_abs(q.w), lane_abs(q.x));

    // Where a's x axis points, and the unit vector (y, z) towards which it has swung.
    const lane cosine = one - two * (q.y * q.y + q.z * q.z);
    const lane to_y = lane_flush(two * (q.x * q.y + q.w * q.z));
    const lane to_z = lane_flush(two * (q.x * q.z - q.w * q.y));
    const lane sine = lane_sqrt(to_y * to_y + to_z * to_z);
    const lane_mask has_swung = lane_less(zero, sine);
    const lane per_sine = lane_inverse_or_zero(sine);
    const lane y = lane_select(has_swung, to_y * per_sine, one);
    const lane z = to_z * per_sine;
    const lane cone = lane_angle_of(cosine, sine);

    // The rates grow without bound as the x axes come to oppose. Within 6 degrees they are capped.
    const lane capped =
        lane_select(lane_less(cosine, zero), lane_min(per_sine, lane_of(10)), per_sine);
    const lane bend = lane_select(has_swung, cone * cosine * capped - one, zero);
    const lane lean = sine / lane_max(one + cosine, lane_of(0.005F));
    return (joint_angles){lane_select(lane_less(q.w * q.x, zero), -twist, twist),
                          cone,
                          {zero, -z, y},
                          {{one, lean * y, lean * z},
                           {-cone * y, one + bend * y * y, bend * y * z},
                           {-cone * z, bend * y * z, one + bend * z * z}}};
}

/// The whole turns of a twist that was `before`, after `turns` of them, and is now `after`.
MATH_INLINE lane turns_after(lane turns, lane before, lane after)
{
    const lane half_turn = lane_of((float)PI);
    const lane zero = lane_of(0);
    return turns + lane_select(lane_less(after - before, -half_turn), lane_of(1), zero) -
           lane_select(lane_less(half_turn, after - before), lane_of(1), zero);
}

#endif
