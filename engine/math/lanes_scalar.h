// One lane, in plain C. Include lanes.h instead.
#ifndef ORRERY_MATH_LANES_SCALAR_H
#define ORRERY_MATH_LANES_SCALAR_H

#include <string.h>

#define LANE_COUNT 1
typedef float lane;
typedef bool lane_mask;

MATH_INLINE lane lane_of(float value)
{
    return value;
}

MATH_INLINE lane lane_load(const float *from)
{
    return *from;
}

MATH_INLINE void lane_store(float *to, lane value)
{
    *to = value;
}

MATH_INLINE lane lane_sqrt(lane a)
{
    return sqrtf(a);
}

MATH_INLINE lane lane_abs(lane a)
{
    return fabsf(a);
}

MATH_INLINE lane lane_min(lane a, lane b)
{
    return min_float(a, b);
}

MATH_INLINE lane lane_max(lane a, lane b)
{
    return max_float(a, b);
}

MATH_INLINE lane_mask lane_less(lane a, lane b)
{
    return a < b;
}

MATH_INLINE lane_mask lane_either(lane_mask a, lane_mask b)
{
    return a || b;
}

MATH_INLINE lane lane_select(lane_mask mask, lane yes, lane no)
{
    return mask ? yes : no;
}

MATH_INLINE uint32_t lane_bits(lane_mask mask)
{
    return mask;
}

MATH_INLINE void lane_gather(lane columns[8], const void *rows, size_t stride,
                             const uint32_t *index)
{
    memcpy(columns, (const char *)rows + stride * *index, 8 * sizeof(float));
}

MATH_INLINE void lane_scatter(const lane columns[8], void *rows, size_t stride,
                              const uint32_t *index)
{
    memcpy((char *)rows + stride * *index, columns, 8 * sizeof(float));
}

#endif
