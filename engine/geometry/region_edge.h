// One edge of a flat shape: straight, circular or oval.
#ifndef ORRERY_GEOMETRY_REGION_EDGE_H
#define ORRERY_GEOMETRY_REGION_EDGE_H

#include "geometry/region_curve.h"

typedef struct bounds2 {
    orr_vec2 low, high;
} bounds2;

MATH_INLINE bounds2 bounds2_around(orr_vec2 centre, double reach)
{
    return (bounds2){{centre.x - reach, centre.y - reach}, {centre.x + reach, centre.y + reach}};
}

MATH_INLINE bounds2 bounds2_join(bounds2 a, bounds2 b)
{
    return (bounds2){{min_double(a.low.x, b.low.x), min_double(a.low.y, b.low.y)},
                     {max_double(a.high.x, b.high.x), max_double(a.high.y, b.high.y)}};
}

/// The wider of the gaps along x and y, which is negative if they overlap.
MATH_INLINE double bounds2_gap(bounds2 a, bounds2 b)
{
    return max_double(max_double(a.low.x - b.high.x, b.low.x - a.high.x),
                      max_double(a.low.y - b.high.y, b.low.y - a.high.y));
}

typedef enum edge_kind {
    EDGE_STRAIGHT,
    EDGE_CIRCULAR,
    EDGE_OVAL,
} edge_kind;

typedef enum edge_join {
    JOIN_SMOOTH,
    JOIN_SHOULDER, ///< Smooth, between a straight edge and a convex one: a flat side ends here.
    JOIN_CORNER,   ///< Convex.
    JOIN_NOOK,     ///< Concave.
} edge_join;

/// The shape is on its left. Each pair is for its start and its end.
typedef struct edge2 {
    orr_vec2 ends[2];
    orr_vec2 normals[2]; ///< Outward.
    orr_vec2 beside[2];  ///< The normals there of the edges before and after.
    curve2 curve;
    double bulge; ///< 1 if convex, -1 if concave, 0 if straight.
    double sweep; ///< The angle of the arc, once its ellipse is squashed to a circle.
    uint8_t kind; ///< An `edge_kind`.
    uint8_t joins[2];
    uint16_t given; ///< Its index in the outline as that was given.
} edge2;

/// A place on an edge, or on the line or ellipse that it is a part of.
typedef struct edge_point {
    orr_vec2 point, normal;
} edge_point;

/// The way that the edge runs where it has this normal.
MATH_INLINE orr_vec2 edge_heading(orr_vec2 normal)
{
    return d2_left(normal);
}

MATH_INLINE bool edge_is_whole(const edge2 *edge)
{
    return edge->ends[0].x == edge->ends[1].x && edge->ends[0].y == edge->ends[1].y;
}

edge2 edge_straight(orr_vec2 from, orr_vec2 to);

/// It is the whole curve if the ends are the same.
edge2 edge_curved(orr_vec2 from, orr_vec2 to, curve2 curve, double bulge);

edge2 edge_moved(const edge2 *edge, pose2 by);

/// The place on a curved edge's ellipse at which the edge would have this normal.
edge_point edge_with_normal(const edge2 *edge, orr_vec2 normal);

/// The place that a point of the edge's line or ellipse is.
edge_point edge_at_point(const edge2 *edge, orr_vec2 point);

/// Where a point of a curved edge is on the unit circle that its ellipse squashes to.
orr_vec2 edge_squash(const edge2 *edge, orr_vec2 point);

/// How far round that circle it is from the start, above 0 and up to a whole turn; and the reverse.
double edge_angle_to(const edge2 *edge, orr_vec2 point);
edge_point edge_at_angle(const edge2 *edge, double angle);

edge_point edge_middle(const edge2 *edge);

/// Whether the place is between the ends.
bool edge_spans(const edge2 *edge, edge_point place);

/// How far the place is from the nearer end, whose index it gives. Negative if it is beyond it.
double edge_margin(const edge2 *edge, edge_point place, int *end);

/// The signed radius of curvature: negative if concave, and infinite if straight.
double edge_radius(const edge2 *edge, orr_vec2 normal);

/// The places on the edge's line or ellipse that are locally nearest to a point. A whole oval
/// gives only the nearest.
int edge_feet(const edge2 *edge, orr_vec2 point, edge_point feet[MOST_FACINGS]);

/// Returns the distance to the edge's nearest point, which is negative from within the shape. At a
/// corner or a nook, the normal lies along the line between the two points.
double edge_nearest(const edge2 *edge, orr_vec2 point, edge_point *nearest);

/// The greatest product of a unit direction with a point of the edge.
double edge_extent(const edge2 *edge, orr_vec2 direction);

bounds2 edge_bounds(const edge2 *edge);

/// Where a line meets the edge's line or ellipse, as multiples of `direction`, in order.
int edge_cut_by_line(const edge2 *edge, orr_vec2 origin, orr_vec2 direction, double along[2]);

enum {
    MOST_MEETINGS = 4
};

/// Where two edges cross or graze, to within `slack`. Edges that run along one another may give
/// none.
int edge_meetings(const edge2 *a, const edge2 *b, double slack, orr_vec2 points[MOST_MEETINGS]);

#endif
