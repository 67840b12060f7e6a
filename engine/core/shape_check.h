// Checking the geometry of a shape in three dimensions, and placing one that is shared.
#ifndef ORRERY_CORE_SHAPE_CHECK_H
#define ORRERY_CORE_SHAPE_CHECK_H

#include "core/checks.h"

/// Checks the fields that the shape's kind reads: sizes, from `least` to `greatest`, or a geometry.
/// With `must_be_convex`, as on a dynamic body, a mesh needs a hull and a height field is refused.
/// It passes over planes and flat kinds.
void check_solid_shape(checker *check, const orr_shape_def *shape, bool must_be_convex,
                       double least, double greatest);

/// Readies a shape that has passed, and has a unit rotation, for `solid_from_def` and
/// `mass_of_shape`. With `must_be_convex` a mesh gives way to its hull. A hull's position moves to
/// its centroid. Shapes with no geometry stay as they are. Call it once.
void resolve_geometry(orr_shape_def *shape, bool must_be_convex);

#endif
