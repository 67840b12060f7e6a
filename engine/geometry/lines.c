// Points, lines and segments in the plane.
#include "geometry/lines.h"

// Of the sine of the angle between two segments. Any larger, and a corner that is pressed along an
// edge can cross it unseen.
static const double parallel_tolerance = 1e-16;
// What a corner's nearness is, in tolerances: two points that each touch it can be so far apart.
static const double plain_nearness = 2;

double line_distance(orr_segment line, orr_vec2 point)
{
    const orr_vec2 along = d2_sub(line.to, line.from);
    return d2_cross(along, d2_sub(point, line.from)) / d2_length(along);
}

bool points_are_colinear(orr_vec2 a, orr_vec2 b, orr_vec2 c, double tolerance)
{
    const orr_vec2 ab = d2_sub(b, a);
    const orr_vec2 ac = d2_sub(c, a);
    const double longest = sqrt(max_double(max_double(d2_length_squared(ab), d2_length_squared(ac)),
                                           d2_length_squared(d2_sub(c, b))));
    return fabs(d2_cross(ab, ac)) <= tolerance * longest;
}

static bool spans_are_apart(double a0, double a1, double b0, double b1, double reach)
{
    return min_double(a0, a1) - max_double(b0, b1) > reach ||
           min_double(b0, b1) - max_double(a0, a1) > reach;
}

static bool is_on_segment(double along, double length, double slack)
{
    return along * length >= -slack && (along - 1) * length <= slack;
}

orr_crossing segment_crossing(orr_segment a, orr_segment b, double slack)
{
    const orr_crossing none = {0};
    if (spans_are_apart(a.from.x, a.to.x, b.from.x, b.to.x, 2 * slack) ||
        spans_are_apart(a.from.y, a.to.y, b.from.y, b.to.y, 2 * slack)) {
        return none;
    }
    const orr_vec2 run_a = d2_sub(a.to, a.from);
    const orr_vec2 run_b = d2_sub(b.to, b.from);
    const double length_a = d2_length(run_a);
    const double length_b = d2_length(run_b);
    const double area = d2_cross(run_a, run_b);
    if (fabs(area) <= parallel_tolerance * length_a * length_b) {
        return none;
    }
    const orr_vec2 offset = d2_sub(b.from, a.from);
    const double along_a = d2_cross(offset, run_b) / area;
    const double along_b = d2_cross(offset, run_a) / area;
    if (!is_on_segment(along_a, length_a, slack) || !is_on_segment(along_b, length_b, slack)) {
        return none;
    }
    return (orr_crossing){true, d2_add_scaled(a.from, run_a, along_a), along_a, along_b};
}

// Curves that touch part as h^2 / 2R at h along their tangent, and do so on both sides.
double contact_nearness(double radius_a, double radius_b, double tolerance)
{
    const double curvature = radius_a == 0 || radius_b == 0 ? 0 : 1 / radius_a + 1 / radius_b;
    return curvature > 0 ? 2 * sqrt(2 * tolerance / curvature) : plain_nearness * tolerance;
}
