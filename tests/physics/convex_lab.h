// Shorthand for cylinders, cones and hulls.
#ifndef ORRERY_TESTS_PHYSICS_CONVEX_LAB_H
#define ORRERY_TESTS_PHYSICS_CONVEX_LAB_H

#include "physics/lab.h"

enum {
    CONVEX_KINDS = 7
};

orr_shape_def cylinder(double radius, double half_height);
orr_shape_def cone(double radius, double half_height);

/// The caller releases the shape's geometry, here and below.
orr_shape_def hull_shape(const orr_vec3 *points, size_t count);

/// One of the CONVEX_KINDS, whose lengths are from `size` down to `size` over `slenderness`.
orr_shape_def random_convex(uint64_t *seed, int kind, double size, double slenderness);

/// `usual` times the number in ORRERY_TRIALS, for running a property test at length.
uint64_t trial_count(uint64_t usual);

#endif
