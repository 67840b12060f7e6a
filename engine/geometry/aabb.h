// Boxes along the world's axes.
#ifndef ORRERY_GEOMETRY_AABB_H
#define ORRERY_GEOMETRY_AABB_H

#include <stdbool.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "math/float3.h"

typedef struct aabb {
    vec3 low, high;
} aabb;

MATH_INLINE aabb aabb_around(vec3 centre, vec3 half_extents)
{
    return (aabb){v3_sub(centre, half_extents), v3_add(centre, half_extents)};
}

MATH_INLINE aabb aabb_union(aabb a, aabb b)
{
    return (aabb){v3_min(a.low, b.low), v3_max(a.high, b.high)};
}

MATH_INLINE aabb aabb_grow(aabb box, float margin)
{
    return (aabb){v3_sub(box.low, v3_all(margin)), v3_add(box.high, v3_all(margin))};
}

/// All that the box passes through as it moves by `travel`.
MATH_INLINE aabb aabb_sweep(aabb box, vec3 travel)
{
    return (aabb){v3_add(box.low, v3_min(travel, V3_ZERO)),
                  v3_add(box.high, v3_max(travel, V3_ZERO))};
}

MATH_INLINE bool aabb_overlap(const aabb *a, const aabb *b)
{
    // One branch, not six: which of them fails is unpredictable.
#ifdef __SSE2__
    // Each load takes a corner and one float of the other, which is ignored.
    const __m128 low = _mm_max_ps(_mm_loadu_ps(&a->low.x), _mm_loadu_ps(&b->low.x));
    const __m128 high = _mm_min_ps(_mm_loadu_ps(&a->low.z), _mm_loadu_ps(&b->low.z));
    return (_mm_movemask_ps(
                _mm_cmple_ps(low, _mm_shuffle_ps(high, high, _MM_SHUFFLE(3, 3, 2, 1)))) &
            7) == 7;
#else
    return v3_least(v3_sub(v3_min(a->high, b->high), v3_max(a->low, b->low))) >= 0;
#endif
}

/// How far `inner` can move before it leaves `outer`; below 0 if it already has.
MATH_INLINE float aabb_room_within(aabb outer, aabb inner)
{
    return v3_least(v3_min(v3_sub(inner.low, outer.low), v3_sub(outer.high, inner.high)));
}

/// Half the surface area.
MATH_INLINE float aabb_area(aabb box)
{
    const vec3 size = v3_sub(box.high, box.low);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

#endif
