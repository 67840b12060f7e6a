// The lane type: as many floats as one instruction set works on at once. A kernel is written over
// it and compiled once for each set, which LANES_AVX2, LANES_SSE2 or LANES_NEON chooses; with none
// it is scalar. Lanes take + - * / directly. Every operation rounds as its scalar form does, and
// none mixes lanes, so all sets give the same bits.
//
// Each set defines `lane`, `lane_mask` and LANE_COUNT, and these:
//   lane_of, lane_load, lane_store (aligned), lane_sqrt, lane_abs, lane_min, lane_max,
//   lane_less, lane_either, lane_select, lane_bits (one bit for each true lane), and
//   lane_gather and lane_scatter, which turn one row of 8 floats for each lane into 8 lanes and
//   back.
#ifndef ORRERY_MATH_LANES_H
#define ORRERY_MATH_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "math/scalar.h"

#if defined(LANES_AVX2)
#include "math/lanes_avx2.h"
#elif defined(LANES_SSE2)
#include "math/lanes_sse2.h"
#elif defined(LANES_NEON)
#include "math/lanes_neon.h"
#else
#include "math/lanes_scalar.h"
#endif

#if LANE_COUNT == 4
// Both four-lane sets move rows as two 4 x 4 blocks.
MATH_INLINE void lane_gather(lane columns[8], const void *rows, size_t stride,
                             const uint32_t *index)
{
    for (size_t i = 0; i < 4; i++) {
        const float *row = (const float *)((const char *)rows + stride * index[i]);
        columns[i] = lane_load(row);
        columns[i + 4] = lane_load(row + 4);
    }
    lane_transpose(columns);
    lane_transpose(columns + 4);
}

MATH_INLINE void lane_scatter(const lane columns[8], void *rows, size_t stride,
                              const uint32_t *index)
{
    lane low[4] = {columns[0], columns[1], columns[2], columns[3]};
    lane high[4] = {columns[4], columns[5], columns[6], columns[7]};
    lane_transpose(low);
    lane_transpose(high);
    for (size_t i = 0; i < 4; i++) {
        float *row = (float *)((char *)rows + stride * index[i]);
        lane_store(row, low[i]);
        lane_store(row + 4, high[i]);
    }
}
#endif

typedef struct lane3 {
    lane x, y, z;
} lane3;

typedef struct lane_quat {
    lane x, y, z, w;
} lane_quat;

#define REAL lane
#define VEC lane3
#define QUAT lane_quat
#define SYM lane_sym
#define V(name) l3_##name
#define Q(name) lquat_##name
#define S(name) lsym_##name
#define REAL_OF(constant) lane_of((float)(constant))
#define REAL_SQRT lane_sqrt
#define REAL_MIN lane_min
#include "math/algebra_template.h"

MATH_INLINE lane3 l3_select(lane_mask mask, lane3 yes, lane3 no)
{
    return (lane3){lane_select(mask, yes.x, no.x), lane_select(mask, yes.y, no.y),
                   lane_select(mask, yes.z, no.z)};
}

/// 1 / value, or 0 where the value is too near 0, as it is in an empty lane.
MATH_INLINE lane lane_inverse_or_zero(lane value)
{
    const lane least = lane_of(1e-30F);
    return lane_select(lane_less(least, value), lane_of(1) / lane_max(value, least), lane_of(0));
}

/// Rounds what is next to nothing to 0. Values that decay would otherwise end as subnormal numbers,
/// which many processors handle a hundred times slower.
MATH_INLINE lane lane_flush(lane value)
{
    return lane_select(lane_less(lane_abs(value), lane_of(1e-14F)), lane_of(0), value);
}

MATH_INLINE lane3 l3_flush(lane3 a)
{
    return (lane3){lane_flush(a.x), lane_flush(a.y), lane_flush(a.z)};
}

#endif
