// Algebra in double, on the public types: d3_ for vectors, dquat_ and dsym_ for the rest.
#ifndef ORRERY_MATH_DOUBLE3_H
#define ORRERY_MATH_DOUBLE3_H

#include <orrery/base.h>

#include "math/float3.h"

#define REAL double
#define VEC orr_vec3
#define QUAT orr_quat
#define SYM dsym3
#define V(name) d3_##name
#define Q(name) dquat_##name
#define S(name) dsym_##name
#define REAL_OF(constant) ((double)(constant))
#define REAL_SQRT sqrt
#define REAL_MIN min_double
#include "math/algebra_template.h"

#define D3_ZERO ((orr_vec3){0, 0, 0})
#define DQUAT_IDENTITY ((orr_quat){0, 0, 0, 1})

MATH_INLINE bool d3_is_zero(orr_vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

MATH_INLINE bool d3_is_finite(orr_vec3 a)
{
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

MATH_INLINE orr_vec3 d3_abs(orr_vec3 a)
{
    return (orr_vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

MATH_INLINE double d3_least(orr_vec3 a)
{
    return min_double(min_double(a.x, a.y), a.z);
}

MATH_INLINE double d3_greatest(orr_vec3 a)
{
    return max_double(max_double(a.x, a.y), a.z);
}

/// The column `a` times the row `a`.
MATH_INLINE dsym3 dsym_outer(orr_vec3 a)
{
    return (dsym3){a.x * a.x, a.y * a.y, a.z * a.z, a.x * a.y, a.x * a.z, a.y * a.z};
}

MATH_INLINE orr_vec3 d3_widen(vec3 a)
{
    return (orr_vec3){a.x, a.y, a.z};
}

MATH_INLINE vec3 v3_narrow(orr_vec3 a)
{
    return (vec3){(float)a.x, (float)a.y, (float)a.z};
}

MATH_INLINE orr_quat dquat_widen(quat q)
{
    return (orr_quat){q.x, q.y, q.z, q.w};
}

MATH_INLINE quat quat_narrow(orr_quat q)
{
    return (quat){(float)q.x, (float)q.y, (float)q.z, (float)q.w};
}

/// The matrix in the axes of `frame`.
MATH_INLINE dsym3 dsym_seen_from(orr_quat frame, dsym3 matrix)
{
    orr_vec3 axes[3];
    dquat_axes(frame, axes);
    const orr_vec3 x = dsym_apply(matrix, axes[0]);
    const orr_vec3 y = dsym_apply(matrix, axes[1]);
    const orr_vec3 z = dsym_apply(matrix, axes[2]);
    return (dsym3){d3_dot(axes[0], x), d3_dot(axes[1], y), d3_dot(axes[2], z),
                   d3_dot(axes[0], y), d3_dot(axes[0], z), d3_dot(axes[1], z)};
}

MATH_INLINE orr_mat3 dsym_expand(dsym3 m)
{
    return (orr_mat3){{{m.xx, m.xy, m.xz}, {m.xy, m.yy, m.yz}, {m.xz, m.yz, m.zz}}};
}

#endif
