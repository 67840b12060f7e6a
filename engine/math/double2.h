// Algebra in the plane, in double.
#ifndef ORRERY_MATH_DOUBLE2_H
#define ORRERY_MATH_DOUBLE2_H

#include <orrery/base.h>

#include "math/scalar.h"

#define D2_ZERO ((orr_vec2){0, 0})

MATH_INLINE orr_vec2 d2_add(orr_vec2 a, orr_vec2 b)
{
    return (orr_vec2){a.x + b.x, a.y + b.y};
}

MATH_INLINE orr_vec2 d2_sub(orr_vec2 a, orr_vec2 b)
{
    return (orr_vec2){a.x - b.x, a.y - b.y};
}

MATH_INLINE orr_vec2 d2_scale(orr_vec2 a, double by)
{
    return (orr_vec2){a.x * by, a.y * by};
}

MATH_INLINE orr_vec2 d2_add_scaled(orr_vec2 a, orr_vec2 b, double by)
{
    return (orr_vec2){a.x + b.x * by, a.y + b.y * by};
}

MATH_INLINE double d2_dot(orr_vec2 a, orr_vec2 b)
{
    return a.x * b.x + a.y * b.y;
}

MATH_INLINE double d2_cross(orr_vec2 a, orr_vec2 b)
{
    return a.x * b.y - a.y * b.x;
}

/// A quarter turn anticlockwise.
MATH_INLINE orr_vec2 d2_left(orr_vec2 a)
{
    return (orr_vec2){-a.y, a.x};
}

MATH_INLINE double d2_length_squared(orr_vec2 a)
{
    return d2_dot(a, a);
}

MATH_INLINE double d2_length(orr_vec2 a)
{
    return sqrt(d2_dot(a, a));
}

/// A turn is its cosine and sine.
MATH_INLINE orr_vec2 d2_rotate(orr_vec2 turn, orr_vec2 a)
{
    return (orr_vec2){turn.x * a.x - turn.y * a.y, turn.y * a.x + turn.x * a.y};
}

MATH_INLINE orr_vec2 d2_unrotate(orr_vec2 turn, orr_vec2 a)
{
    return (orr_vec2){turn.x * a.x + turn.y * a.y, turn.x * a.y - turn.y * a.x};
}

MATH_INLINE orr_vec2 d2_flatten(orr_vec3 a)
{
    return (orr_vec2){a.x, a.y};
}

MATH_INLINE orr_vec3 d2_lift(orr_vec2 a)
{
    return (orr_vec3){a.x, a.y, 0};
}

typedef struct pose2 {
    orr_vec2 position, turn;
} pose2;

MATH_INLINE orr_vec2 pose2_to_world(pose2 at, orr_vec2 point)
{
    return d2_add(at.position, d2_rotate(at.turn, point));
}

MATH_INLINE orr_vec2 pose2_to_local(pose2 at, orr_vec2 point)
{
    return d2_unrotate(at.turn, d2_sub(point, at.position));
}

#endif
