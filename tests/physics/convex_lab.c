// Shorthand for cylinders, cones and hulls.
#include "physics/convex_lab.h"

#include <stdlib.h>

orr_shape_def cylinder(double radius, double half_height)
{
    orr_shape_def shape = capsule(radius, half_height);
    shape.kind = ORR_SHAPE_CYLINDER;
    return shape;
}

orr_shape_def cone(double radius, double half_height)
{
    orr_shape_def shape = capsule(radius, half_height);
    shape.kind = ORR_SHAPE_CONE;
    return shape;
}

orr_shape_def hull_shape(const orr_vec3 *points, size_t count)
{
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
    def.points = (const double *)points;
    def.point_count = count;
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_GEOMETRY);
    assert_ok(orr_geometry_create(&def, &shape.geometry, NULL));
    return shape;
}

// A rock, or now and then a prism with many sides. Either holds the origin well inside it.
static orr_shape_def random_hull(uint64_t *seed, orr_vec3 half)
{
    orr_vec3 points[96] = {
        {0.6, 0.6, 0.6}, {0.6, -0.6, -0.6}, {-0.6, 0.6, -0.6}, {-0.6, -0.6, 0.6}};
    const bool is_prism = random_below(seed, 4) == 0;
    const uint32_t sides = 3 + random_below(seed, 46);
    const uint32_t count = is_prism ? 2 * sides : 4 + random_below(seed, 30);
    for (uint32_t i = 0; i < count; i++) {
        const double angle = 2 * PI * i / sides;
        if (is_prism) {
            points[i] = VEC(cos(angle), i < sides ? 1 : -1, sin(angle));
        } else if (i >= 4) {
            points[i] = d3_normalise(random_vector(seed, 1));
        }
        points[i] = d3_mul(points[i], half);
    }
    return hull_shape(points, count);
}

orr_shape_def random_convex(uint64_t *seed, int kind, double size, double slenderness)
{
    double half[3];
    for (int i = 0; i < 3; i++) {
        half[i] = size / 2 / pow(slenderness, random_between(seed, 0, 1));
    }
    switch (kind) {
    case 0:
        return box(half[0], half[1], half[2]);
    case 1:
        return random_hull(seed, VEC(half[0], half[1], half[2]));
    case 2:
        return cylinder(half[0], half[1]);
    case 3:
        return cone(half[0], half[1]);
    case 4:
        return capsule(half[0] / 2, half[1] / 2);
    case 5:
        return ellipsoid(half[0], half[1], half[2]);
    default:
        return sphere(half[0]);
    }
}

uint64_t trial_count(uint64_t usual)
{
    const char *times = getenv("ORRERY_TRIALS");
    return times ? usual * strtoull(times, NULL, 10) : usual;
}
