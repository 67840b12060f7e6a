// For kernels: moving the columns of a batch between memory and lanes.
#ifndef ORRERY_CORE_COLUMNS_H
#define ORRERY_CORE_COLUMNS_H

#include "core/graph.h"
#include "math/lanes.h"

#ifdef __GNUC__
#define UNROLLED _Pragma("GCC unroll 4")
#else
#define UNROLLED
#endif

/// The first lane of the `index`th group of LANE_COUNT lanes, in batches of `words`.
MATH_INLINE float *lanes_at(float *batches, size_t words, uint32_t index)
{
    return batches + index / BATCH_LANES * words * BATCH_LANES + index % BATCH_LANES;
}

MATH_INLINE lane load_column(const float *first, size_t column)
{
    return lane_load(first + column * BATCH_LANES);
}

MATH_INLINE void store_column(float *first, size_t column, lane value)
{
    lane_store(first + column * BATCH_LANES, value);
}

MATH_INLINE lane3 load3(const float *first)
{
    return (lane3){load_column(first, 0), load_column(first, 1), load_column(first, 2)};
}

MATH_INLINE void store3(float *first, lane3 value)
{
    store_column(first, 0, value.x);
    store_column(first, 1, value.y);
    store_column(first, 2, value.z);
}

MATH_INLINE lane_quat load_quat(const float *first)
{
    const lane3 axis = load3(first);
    return (lane_quat){axis.x, axis.y, axis.z, load_column(first, 3)};
}

MATH_INLINE lane_sym load_sym(const float *first)
{
    return (lane_sym){load_column(first, 0), load_column(first, 1), load_column(first, 2),
                      load_column(first, 3), load_column(first, 4), load_column(first, 5)};
}

MATH_INLINE void store_sym(float *first, lane_sym m)
{
    store3(first, (lane3){m.xx, m.yy, m.zz});
    store3(first + (size_t)3 * BATCH_LANES, (lane3){m.xy, m.xz, m.yz});
}

MATH_INLINE const uint32_t *indices(const float *column)
{
    return (const uint32_t *)column;
}

MATH_INLINE lane3 l3_of(vec3 v)
{
    return (lane3){lane_of(v.x), lane_of(v.y), lane_of(v.z)};
}

#endif
