// A box that moves along a line, tested against boxes that stand still. It errs only towards a hit.
#ifndef ORRERY_COLLISION_BOX_PATH_H
#define ORRERY_COLLISION_BOX_PATH_H

#include "geometry/aabb.h"
#include "math/double3.h"

/// Several times what float's rounding does to a coordinate or a distance, as a share of it.
#define BOX_PATH_SLACK 1e-6F

typedef struct box_path {
    /// Where it starts. The last number of each is 0.
    _Alignas(16) float low[4];
    float high[4];
    float slowness[4]; ///< The distance for each unit along an axis.
} box_path;

MATH_INLINE float slowness_of(double rate)
{
    // Finite, so that nothing is ever 0 times infinity.
    return fabs(rate) < 1e-18 ? 1e18F : 1 / (float)rate;
}

/// Distances count in lengths of `direction`. A ray has no `half_extents`.
MATH_INLINE box_path box_path_from(orr_vec3 centre, vec3 half_extents, orr_vec3 direction)
{
    const vec3 middle = v3_narrow(centre);
    const vec3 far = v3_add(v3_abs(middle), half_extents);
    const aabb box =
        aabb_grow(aabb_around(middle, half_extents), BOX_PATH_SLACK * (far.x + far.y + far.z));
    return (box_path){
        {box.low.x, box.low.y, box.low.z, 0},
        {box.high.x, box.high.y, box.high.z, 0},
        {slowness_of(direction.x), slowness_of(direction.y), slowness_of(direction.z), 0}};
}

/// Whether it meets `box` within `reach`, and a distance that it goes at least before it does.
MATH_INLINE bool box_path_meets(const box_path *path, const aabb *box, float reach, float *entry)
{
#ifdef __SSE2__
    // Each load takes a corner and one float of the other, which a slowness of 0 does away with.
    const __m128 slowness = _mm_load_ps(path->slowness);
    const __m128 upper = _mm_loadu_ps(&box->low.z);
    const __m128 a =
        _mm_mul_ps(_mm_sub_ps(_mm_loadu_ps(&box->low.x), _mm_load_ps(path->high)), slowness);
    const __m128 b = _mm_mul_ps(
        _mm_sub_ps(_mm_shuffle_ps(upper, upper, _MM_SHUFFLE(3, 3, 2, 1)), _mm_load_ps(path->low)),
        slowness);
    __m128 in = _mm_min_ps(a, b);
    __m128 out = _mm_max_ps(a, b);
    in = _mm_max_ps(in, _mm_movehl_ps(in, in));
    out = _mm_min_ss(_mm_min_ss(out, _mm_movehl_ps(out, out)), _mm_shuffle_ps(out, out, 1));
    const float enters = _mm_cvtss_f32(_mm_max_ss(in, _mm_shuffle_ps(in, in, 1)));
    const float leaves = _mm_cvtss_f32(out);
#else
    const vec3 slowness = {path->slowness[0], path->slowness[1], path->slowness[2]};
    const vec3 a =
        v3_mul(v3_sub(box->low, (vec3){path->high[0], path->high[1], path->high[2]}), slowness);
    const vec3 b =
        v3_mul(v3_sub(box->high, (vec3){path->low[0], path->low[1], path->low[2]}), slowness);
    const float enters = max_float(-v3_least(v3_neg(v3_min(a, b))), 0);
    const float leaves = v3_least(v3_max(a, b));
#endif
    *entry = enters * (1 - BOX_PATH_SLACK);
    return *entry <= min_float(leaves, reach);
}

#endif
