// The little vector arithmetic that a world does itself. It uses nothing of libm but sqrt, so that
// it gives the same bits everywhere.
#ifndef ORRERY_WORLD_VECTORS_H
#define ORRERY_WORLD_VECTORS_H

#include <math.h>

#include <orrery/base.h>

static inline orr_vec3 world_difference(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/// a + scale b.
static inline orr_vec3 world_add_scaled(orr_vec3 a, double scale, orr_vec3 b)
{
    return (orr_vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

/// The lower, and the higher, of the two along each axis.
static inline orr_vec3 world_lower(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

static inline orr_vec3 world_higher(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

static inline double world_dot(orr_vec3 a, orr_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline orr_vec3 world_cross(orr_vec3 a, orr_vec3 b)
{
    return (orr_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double world_distance_squared(orr_vec3 a, orr_vec3 b)
{
    const orr_vec3 between = world_difference(a, b);
    return world_dot(between, between);
}

static inline double world_distance(orr_vec3 a, orr_vec3 b)
{
    return sqrt(world_distance_squared(a, b));
}

/// By the quaternion (u, w): v + 2 w (u x v) + 2 u x (u x v).
static inline orr_vec3 world_rotate(orr_quat q, orr_vec3 v)
{
    const orr_vec3 u = {q.x, q.y, q.z};
    const orr_vec3 once = world_cross(u, v);
    return world_add_scaled(v, 2, world_add_scaled(world_cross(u, once), q.w, once));
}

/// `second`, and then `first`.
static inline orr_quat world_compose(orr_quat first, orr_quat second)
{
    const orr_vec3 u = {first.x, first.y, first.z};
    const orr_vec3 v = {second.x, second.y, second.z};
    const orr_vec3 w =
        world_add_scaled(world_add_scaled(world_cross(u, v), first.w, v), second.w, u);
    return (orr_quat){w.x, w.y, w.z, first.w * second.w - world_dot(u, v)};
}

/// One that has no length becomes no rotation.
static inline orr_quat world_normalise(orr_quat q)
{
    const double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return length > 0 && isfinite(length)
               ? (orr_quat){q.x / length, q.y / length, q.z / length, q.w / length}
               : (orr_quat){0, 0, 0, 1};
}

/// The shortest turn that takes x along `axis`.
static inline orr_quat world_turn_x_to(orr_vec3 axis)
{
    if (axis.x < 0 && sqrt(world_dot(axis, axis)) + axis.x == 0)
        return (orr_quat){0, 0, 1, 0};
    return world_normalise((orr_quat){0, -axis.z, axis.y, sqrt(world_dot(axis, axis)) + axis.x});
}

static inline void world_write_vector(orr_vec3 v, double numbers[3])
{
    numbers[0] = v.x;
    numbers[1] = v.y;
    numbers[2] = v.z;
}

#endif
