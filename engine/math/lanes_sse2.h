// Four lanes on SSE2. Include lanes.h instead.
#ifndef ORRERY_MATH_LANES_SSE2_H
#define ORRERY_MATH_LANES_SSE2_H

#include <emmintrin.h>

#define LANE_COUNT 4
typedef __m128 lane;
typedef __m128 lane_mask;

MATH_INLINE lane lane_of(float value)
{
    return _mm_set1_ps(value);
}

MATH_INLINE lane lane_load(const float *from)
{
    return _mm_load_ps(from);
}

MATH_INLINE void lane_store(float *to, lane value)
{
    _mm_store_ps(to, value);
}

MATH_INLINE lane lane_sqrt(lane a)
{
    return _mm_sqrt_ps(a);
}

MATH_INLINE lane lane_abs(lane a)
{
    return _mm_andnot_ps(_mm_set1_ps(-0.0F), a);
}

MATH_INLINE lane lane_min(lane a, lane b)
{
    return _mm_min_ps(a, b);
}

MATH_INLINE lane lane_max(lane a, lane b)
{
    return _mm_max_ps(a, b);
}

MATH_INLINE lane_mask lane_less(lane a, lane b)
{
    return _mm_cmplt_ps(a, b);
}

MATH_INLINE lane_mask lane_either(lane_mask a, lane_mask b)
{
    return _mm_or_ps(a, b);
}

MATH_INLINE lane lane_select(lane_mask mask, lane yes, lane no)
{
    return _mm_or_ps(_mm_and_ps(mask, yes), _mm_andnot_ps(mask, no));
}

MATH_INLINE uint32_t lane_bits(lane_mask mask)
{
    return (uint32_t)_mm_movemask_ps(mask);
}

MATH_INLINE void lane_transpose(lane block[4])
{
    _MM_TRANSPOSE4_PS(block[0], block[1], block[2], block[3]);
}

#endif
