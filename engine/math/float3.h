// Algebra in float: v3_ for vectors, quat_ for rotations, sym_ for symmetric matrices, and poses.
#ifndef ORRERY_MATH_FLOAT3_H
#define ORRERY_MATH_FLOAT3_H

#include "math/scalar.h"

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct quat {
    float x, y, z, w;
} quat;

#define REAL float
#define VEC vec3
#define QUAT quat
#define SYM sym3
#define V(name) v3_##name
#define Q(name) quat_##name
#define S(name) sym_##name
#define REAL_OF(constant) ((float)(constant))
#define REAL_SQRT sqrtf
#define REAL_MIN min_float
#include "math/algebra_template.h"

#define V3_ZERO ((vec3){0, 0, 0})
#define QUAT_IDENTITY ((quat){0, 0, 0, 1})

MATH_INLINE vec3 v3_all(float value)
{
    return (vec3){value, value, value};
}

MATH_INLINE vec3 v3_abs(vec3 a)
{
    return (vec3){fabsf(a.x), fabsf(a.y), fabsf(a.z)};
}

MATH_INLINE vec3 v3_min(vec3 a, vec3 b)
{
    return (vec3){min_float(a.x, b.x), min_float(a.y, b.y), min_float(a.z, b.z)};
}

MATH_INLINE vec3 v3_max(vec3 a, vec3 b)
{
    return (vec3){max_float(a.x, b.x), max_float(a.y, b.y), max_float(a.z, b.z)};
}

MATH_INLINE float v3_least(vec3 a)
{
    return min_float(min_float(a.x, a.y), a.z);
}

MATH_INLINE float v3_get(vec3 a, int axis)
{
    const float parts[3] = {a.x, a.y, a.z};
    return parts[axis];
}

/// `length` along one axis.
MATH_INLINE vec3 v3_along(int axis, float length)
{
    return (vec3){axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0};
}

MATH_INLINE vec3 v3_no_longer_than(vec3 a, float limit)
{
    const float length = v3_length(a);
    return length > limit ? v3_scale(a, limit / length) : a;
}

/// The axis of the greatest component; the first of equals.
MATH_INLINE int v3_greatest_axis(vec3 a)
{
    if (a.x >= a.y && a.x >= a.z) {
        return 0;
    }
    return a.y >= a.z ? 1 : 2;
}

/// A unit vector at right angles to a unit vector.
MATH_INLINE vec3 v3_perpendicular(vec3 a)
{
    return v3_normalise(fabsf(a.x) > 0.6F ? (vec3){a.y, -a.x, 0} : (vec3){0, a.z, -a.y});
}

typedef struct pose {
    vec3 position;
    quat rotation;
} pose;

MATH_INLINE vec3 pose_apply(pose frame, vec3 point)
{
    return v3_add(frame.position, quat_rotate(frame.rotation, point));
}

/// `inner`, which is given within `outer`, in the space that `outer` is given in.
MATH_INLINE pose pose_compose(pose outer, pose inner)
{
    return (pose){pose_apply(outer, inner.position), quat_mul(outer.rotation, inner.rotation)};
}

/// `other` as seen from `frame`.
MATH_INLINE pose pose_within(pose frame, pose other)
{
    return (pose){quat_unrotate(frame.rotation, v3_sub(other.position, frame.position)),
                  quat_mul(quat_inverse(frame.rotation), other.rotation)};
}

#endif
