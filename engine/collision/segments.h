// The nearest points of two segments.
#ifndef ORRERY_COLLISION_SEGMENTS_H
#define ORRERY_COLLISION_SEGMENTS_H

#include "math/float3.h"

typedef struct segment {
    vec3 centre;
    vec3 direction; ///< Of unit length.
    float half_length;
} segment;

/// Lines closer to parallel than this cosine, about 3.6 degrees, rest on each other at two points.
#define NEARLY_PARALLEL 0.998F

MATH_INLINE vec3 segment_at(segment line, float along)
{
    return v3_add_scaled(line.centre, line.direction, along);
}

/// How far along `line` the point nearest to `point` is.
MATH_INLINE float segment_nearest(segment line, vec3 point)
{
    return clamp_float(v3_dot(line.direction, v3_sub(point, line.centre)), -line.half_length,
                       line.half_length);
}

MATH_INLINE void segments_nearest(segment a, segment b, vec3 *on_a, vec3 *on_b)
{
    const vec3 offset = v3_sub(b.centre, a.centre);
    const vec3 normal = v3_cross(a.direction, b.direction);
    const float sine_squared = v3_length_squared(normal);
    float along_a = 0;
    if (sine_squared > 1e-10F) {
        along_a = clamp_float(v3_dot(v3_cross(offset, b.direction), normal) / sine_squared,
                              -a.half_length, a.half_length);
    }
    *on_b = segment_at(b, segment_nearest(b, segment_at(a, along_a)));
    *on_a = segment_at(a, segment_nearest(a, *on_b));
}

/// Narrows the stretch from `*from` to `*to` along `line` to where it is within `half_width` of 0
/// on `axis`. Returns false if nothing is left.
MATH_INLINE bool segment_clip(segment line, int axis, float half_width, float *from, float *to)
{
    const float centre = v3_get(line.centre, axis);
    const float slope = v3_get(line.direction, axis);
    if (fabsf(slope) < 1e-6F) {
        return fabsf(centre) <= half_width;
    }
    const float first = (-half_width - centre) / slope;
    const float second = (half_width - centre) / slope;
    *from = max_float(*from, min_float(first, second));
    *to = min_float(*to, max_float(first, second));
    return *from <= *to;
}

#endif
