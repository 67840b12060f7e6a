// One flat shape, laid out in its body's frame as edges that run anticlockwise.
#ifndef ORRERY_GEOMETRY_REGION_H
#define ORRERY_GEOMETRY_REGION_H

#include <orrery/body.h>

#include "base/memory.h"
#include "geometry/region_edge.h"

enum {
    /// To an outline.
    MOST_EDGES = 1024,
    /// With more, a convex polygon is quicker through its hierarchy of bounds.
    MOST_POLYGON_EDGES = 12,
};

typedef enum region_form {
    REGION_DISC,
    REGION_OVAL,
    REGION_POLYGON, ///< Convex, with few edges.
    REGION_GENERAL,
    REGION_HALF_PLANE, ///< Its one edge stands for the whole line.
} region_form;

/// All that a region is made from, and so all that is saved of it.
typedef struct region_source {
    orr_shape_kind kind;
    pose2 at;
    orr_vec2 size; ///< Radii, half extents, or the start of an outline.
    const orr_edge *edges;
    uint32_t edge_count;
} region_source;

/// The bounds of a run of edges. Nodes are in depth-first order.
typedef struct region_node {
    bounds2 bounds;
    uint16_t edge;  ///< The first of the run.
    uint16_t after; ///< The next node that is not under this one.
} region_node;

/// It may be moved by copying. One that is all zeros holds nothing, and may be released.
typedef struct region {
    region_form form;
    uint32_t edge_count;
    edge2 *edges;
    region_node *nodes;
    /// A circle that holds it. A half plane's radius is infinite.
    orr_vec2 centre;
    double radius;
    /// A circle that it holds, of about the largest size.
    orr_vec2 core;
    double core_radius;
    region_source source;
    size_t held_bytes;
} region;

/// `shape` is checked, and has a unit rotation: it comes from `resolved_shape`.
region_source region_source_of(const orr_shape_def *shape);

/// The same goes for this one. Returns false, with `made` all zeros, if there is no memory.
/// core/region_archive.h saves and restores the result.
bool region_make(region *made, memory *from, const orr_shape_def *shape);
bool region_make_from(region *made, memory *from, const region_source *source);

void region_release(region *shape, memory *to);

/// Tight, in the world, with the body's origin at `at`. A half plane's are infinite.
bounds2 region_bounds(const region *shape, pose2 at);

/// The greatest product of a unit direction with a point of it. Not for a half plane.
double region_extent(const region *shape, orr_vec2 direction);

/// No point of it is farther than this from `point`.
double region_reach_from(const region *shape, orr_vec2 point);

/// Finds the next edge whose bounds come within `reach` of `near`. `*cursor` starts at 0.
bool region_next_edge(const region *shape, bounds2 near, double reach, uint32_t *cursor,
                      uint32_t *index);

/// Returns the distance to the boundary, which is negative from within.
double region_nearest(const region *shape, orr_vec2 point, edge_point *nearest);

/// The boundary counts.
bool region_contains(const region *shape, orr_vec2 point);

/// Finds where a ray first goes in, no farther than `reach` along the unit `direction`. A ray that
/// starts inside can only hit after it has come out.
bool region_cast_ray(const region *shape, orr_vec2 origin, orr_vec2 direction, double reach,
                     double *distance, orr_vec2 *normal);

typedef struct region_area {
    double area;
    orr_vec2 centroid;
    double xx, yy, xy; ///< The means of those products, measured from the centroid.
} region_area;

/// All zeros for a half plane.
region_area region_measure(const region *shape);

/// The same for the part whose product with the unit vector `up` is below `level`.
region_area region_measure_under(const region *shape, orr_vec2 up, double level);

#endif
