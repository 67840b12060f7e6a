// Four lanes on 64-bit Arm's NEON. Include lanes.h instead.
#ifndef ORRERY_MATH_LANES_NEON_H
#define ORRERY_MATH_LANES_NEON_H

#include <arm_neon.h>

#define LANE_COUNT 4
typedef float32x4_t lane;
typedef uint32x4_t lane_mask;

MATH_INLINE lane lane_of(float value)
{
    return vdupq_n_f32(value);
}

MATH_INLINE lane lane_load(const float *from)
{
    return vld1q_f32(from);
}

MATH_INLINE void lane_store(float *to, lane value)
{
    vst1q_f32(to, value);
}

MATH_INLINE lane lane_sqrt(lane a)
{
    return vsqrtq_f32(a);
}

MATH_INLINE lane lane_abs(lane a)
{
    return vabsq_f32(a);
}

MATH_INLINE lane lane_min(lane a, lane b)
{
    // Not vminq_f32, which orders the two zeros as x86 does not.
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

MATH_INLINE lane lane_max(lane a, lane b)
{
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

MATH_INLINE lane_mask lane_less(lane a, lane b)
{
    return vcltq_f32(a, b);
}

MATH_INLINE lane_mask lane_either(lane_mask a, lane_mask b)
{
    return vorrq_u32(a, b);
}

MATH_INLINE lane lane_select(lane_mask mask, lane yes, lane no)
{
    return vbslq_f32(mask, yes, no);
}

MATH_INLINE uint32_t lane_bits(lane_mask mask)
{
    const uint32x4_t weights = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(mask, weights));
}

MATH_INLINE void lane_transpose(lane block[4])
{
    const float32x4x2_t even = vzipq_f32(block[0], block[2]);
    const float32x4x2_t odd = vzipq_f32(block[1], block[3]);
    block[0] = vzip1q_f32(even.val[0], odd.val[0]);
    block[1] = vzip2q_f32(even.val[0], odd.val[0]);
    block[2] = vzip1q_f32(even.val[1], odd.val[1]);
    block[3] = vzip2q_f32(even.val[1], odd.val[1]);
}

#endif
