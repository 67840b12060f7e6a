// Wrapping a cloud of points in triangles: the first stage of building a hull.
#ifndef ORRERY_GEOMETRY_HULL_WRAP_H
#define ORRERY_GEOMETRY_HULL_WRAP_H

#include "geometry/hull.h"

typedef struct wrapping {
    uint32_t vertex_count, triangle_count;
    /// Each is one of the given points, unchanged.
    orr_vec3 vertices[HULL_MAX_VERTICES];
    uint32_t triangles[HULL_MAX_TRIANGLES][3];
    /// Outward, and in proportion to the areas. They are sound even for slivers.
    orr_vec3 normals[HULL_MAX_TRIANGLES];
    /// Detail finer than this distance is taken for noise.
    double tolerance;
} wrapping;

hull_outcome wrap_cloud(wrapping *made, memory *from, const double *points, size_t count);

#endif
