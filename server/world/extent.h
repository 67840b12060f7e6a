// How much room a body takes up, for measuring distances to it.
#ifndef ORRERY_WORLD_EXTENT_H
#define ORRERY_WORLD_EXTENT_H

#include <orrery/body.h>

#include "world/geometry_set.h"

/// A box and a ball, in the body's frame and with one centre, that each hold all of its shapes.
typedef struct world_extent {
    orr_vec3 centre, half_extents;
    /// Infinite if it has a plane.
    double radius;
} world_extent;

/// With no shapes, it is the body's origin.
world_extent world_extent_of(const orr_shape_def *shapes, size_t count,
                             const geometry_set *geometries);

/// From `point` to the farther of the box and the ball, for a body with that pose; 0 inside both.
/// It is exact for a sphere and for a box along the body's axes, and never too much.
double world_extent_distance(const world_extent *self, orr_vec3 position, orr_quat rotation,
                             orr_vec3 point);

#endif
