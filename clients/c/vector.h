// The little vector arithmetic that prediction needs.
#ifndef ORRERY_CLIENT_VECTOR_H
#define ORRERY_CLIENT_VECTOR_H

#include <math.h>

typedef struct vector {
    double x, y, z;
} vector;

static inline vector vector_read(const double numbers[3])
{
    return (vector){numbers[0], numbers[1], numbers[2]};
}

static inline void vector_write(vector v, double numbers[3])
{
    numbers[0] = v.x;
    numbers[1] = v.y;
    numbers[2] = v.z;
}

static inline vector vector_scale(vector v, double scale)
{
    return (vector){scale * v.x, scale * v.y, scale * v.z};
}

/// a + scale b.
static inline vector vector_add(vector a, double scale, vector b)
{
    return (vector){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline vector vector_difference(vector a, vector b)
{
    return vector_add(a, -1, b);
}

static inline double vector_dot(vector a, vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline double vector_length(vector v)
{
    return sqrt(vector_dot(v, v));
}

/// Zero stays zero.
static inline vector vector_unit(vector v)
{
    const double length = vector_length(v);
    return length > 0 ? vector_scale(v, 1 / length) : v;
}

static inline vector vector_shorten(vector v, double longest)
{
    const double length = vector_length(v);
    return length > longest ? vector_scale(v, longest / length) : v;
}

/// `v`, less its part along the unit vector `axis`.
static inline vector vector_across(vector v, vector axis)
{
    return vector_add(v, -vector_dot(v, axis), axis);
}

#endif
