// The little vector arithmetic that prediction needs.
#ifndef ORRERY_CLIENT_VECTOR_H
#define ORRERY_CLIENT_VECTOR_H

#include <math.h>

typedef struct vec3 {
    double x, y, z;
} vec3;

static inline vec3 vector_read(const double numbers[3])
{
    return (vec3){numbers[0], numbers[1], numbers[2]};
}

static inline void vector_write(vec3 v, double numbers[3])
{
    numbers[0] = v.x;
    numbers[1] = v.y;
    numbers[2] = v.z;
}

static inline vec3 vector_scale(vec3 v, double scale)
{
    return (vec3){scale * v.x, scale * v.y, scale * v.z};
}

/// a + scale b.
static inline vec3 vector_add(vec3 a, double scale, vec3 b)
{
    return (vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline vec3 vector_difference(vec3 a, vec3 b)
{
    return vector_add(a, -1, b);
}

static inline double vector_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vector_length(vec3 v)
{
    return sqrt(vector_dot(v, v));
}

/// Zero stays zero.
static inline vec3 vector_unit(vec3 v)
{
    const double length = vector_length(v);
    return length > 0 ? vector_scale(v, 1 / length) : v;
}

static inline vec3 vector_shorten(vec3 v, double longest)
{
    const double length = vector_length(v);
    return length > longest ? vector_scale(v, longest / length) : v;
}

/// `v`, less its part along the unit vector `axis`.
static inline vec3 vector_across(vec3 v, vec3 axis)
{
    return vector_add(v, -vector_dot(v, axis), axis);
}

#endif
