// Eight lanes on AVX2. Include lanes.h instead.
#ifndef ORRERY_MATH_LANES_AVX2_H
#define ORRERY_MATH_LANES_AVX2_H

#include <immintrin.h>

#define LANE_COUNT 8
typedef __m256 lane;
typedef __m256 lane_mask;

MATH_INLINE lane lane_of(float value)
{
    return _mm256_set1_ps(value);
}

MATH_INLINE lane lane_load(const float *from)
{
    return _mm256_load_ps(from);
}

MATH_INLINE void lane_store(float *to, lane value)
{
    _mm256_store_ps(to, value);
}

MATH_INLINE lane lane_sqrt(lane a)
{
    return _mm256_sqrt_ps(a);
}

MATH_INLINE lane lane_abs(lane a)
{
    return _mm256_andnot_ps(_mm256_set1_ps(-0.0F), a);
}

MATH_INLINE lane lane_min(lane a, lane b)
{
    return _mm256_min_ps(a, b);
}

MATH_INLINE lane lane_max(lane a, lane b)
{
    return _mm256_max_ps(a, b);
}

MATH_INLINE lane_mask lane_less(lane a, lane b)
{
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

MATH_INLINE lane_mask lane_either(lane_mask a, lane_mask b)
{
    return _mm256_or_ps(a, b);
}

MATH_INLINE lane lane_select(lane_mask mask, lane yes, lane no)
{
    return _mm256_blendv_ps(no, yes, mask);
}

MATH_INLINE uint32_t lane_bits(lane_mask mask)
{
    return (uint32_t)_mm256_movemask_ps(mask);
}

// Transposes a 4 x 4 block in each half. Loads and stores cross the halves, which spares shuffles.
MATH_INLINE void lane_transpose_halves(lane to[4], const lane from[4])
{
    const lane low01 = _mm256_shuffle_ps(from[0], from[1], 0x44);
    const lane high01 = _mm256_shuffle_ps(from[0], from[1], 0xee);
    const lane low23 = _mm256_shuffle_ps(from[2], from[3], 0x44);
    const lane high23 = _mm256_shuffle_ps(from[2], from[3], 0xee);
    to[0] = _mm256_shuffle_ps(low01, low23, 0x88);
    to[1] = _mm256_shuffle_ps(low01, low23, 0xdd);
    to[2] = _mm256_shuffle_ps(high01, high23, 0x88);
    to[3] = _mm256_shuffle_ps(high01, high23, 0xdd);
}

MATH_INLINE void lane_gather(lane columns[8], const void *rows, size_t stride,
                             const uint32_t *index)
{
    lane halves[8];
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        const float *first = (const float *)((const char *)rows + stride * index[i]);
        const float *second = (const float *)((const char *)rows + stride * index[i + 4]);
        halves[i] = _mm256_loadu2_m128(second, first);
        halves[i + 4] = _mm256_loadu2_m128(second + 4, first + 4);
    }
    lane_transpose_halves(columns, halves);
    lane_transpose_halves(columns + 4, halves + 4);
}

MATH_INLINE void lane_scatter(const lane columns[8], void *rows, size_t stride,
                              const uint32_t *index)
{
    lane halves[8];
    lane_transpose_halves(halves, columns);
    lane_transpose_halves(halves + 4, columns + 4);
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        float *first = (float *)((char *)rows + stride * index[i]);
        float *second = (float *)((char *)rows + stride * index[i + 4]);
        _mm256_storeu2_m128(second, first, halves[i]);
        _mm256_storeu2_m128(second + 4, first + 4, halves[i + 4]);
    }
}

#endif
