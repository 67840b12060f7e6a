// Where an edge meets a line or another edge.
#include "geometry/lines.h"
#include "geometry/region_edge.h"
#include "numerics/polynomial.h"

// In the frame of a unit circle, a curve that is nowhere farther from it than this is the same one.
static const double same_curve = 1e-12;

// Measuring from here keeps a far line from costing the roots their digits.
static double closest_approach(const curve2 *curve, orr_vec2 origin, orr_vec2 direction)
{
    const orr_vec2 step = curve_squash(curve, direction);
    return -d2_dot(curve_squash(curve, d2_sub(origin, curve->centre)), step) / d2_dot(step, step);
}

int edge_cut_by_line(const edge2 *edge, orr_vec2 origin, orr_vec2 direction, double along[2])
{
    if (edge->kind == EDGE_STRAIGHT) {
        const double closing = d2_dot(direction, edge->normals[0]);
        if (closing == 0) {
            return 0;
        }
        along[0] = line_distance((orr_segment){edge->ends[0], edge->ends[1]}, origin) / closing;
        return 1;
    }
    const curve2 *curve = &edge->curve;
    const double shift = closest_approach(curve, origin, direction);
    const orr_vec2 start =
        curve_squash(curve, d2_add_scaled(d2_sub(origin, curve->centre), direction, shift));
    const orr_vec2 step = curve_squash(curve, direction);
    const double quadratic[3] = {d2_dot(step, step), 2 * d2_dot(start, step),
                                 d2_dot(start, start) - 1};
    if (quadratic[2] > 0) {
        return 0;
    }
    const int count = (int)polynomial_real_roots(quadratic, 2, -INFINITY, INFINITY, along);
    for (int i = 0; i < count; i++) {
        along[i] += shift;
    }
    return count;
}

// A line that misses may still graze, at its closest.
static int cut_or_closest(const edge2 *curved, orr_vec2 origin, orr_vec2 direction,
                          orr_vec2 *points)
{
    double along[2];
    int count = edge_cut_by_line(curved, origin, direction, along);
    if (count == 0) {
        along[count++] = closest_approach(&curved->curve, origin, direction);
    }
    for (int i = 0; i < count; i++) {
        points[i] = d2_add_scaled(origin, direction, along[i]);
    }
    return count;
}

// Two circles meet on their radical axis.
static int cut_circles(const edge2 *a, const edge2 *b, orr_vec2 *points)
{
    const orr_vec2 offset = d2_sub(b->curve.centre, a->curve.centre);
    const double apart_squared = d2_length_squared(offset);
    const double ra = a->curve.radii.x;
    const double rb = b->curve.radii.x;
    if (apart_squared <= same_curve * same_curve * ra * ra) {
        return 0;
    }
    const double share = (1 + (ra - rb) * (ra + rb) / apart_squared) / 2;
    return cut_or_closest(a, d2_add_scaled(a->curve.centre, offset, share), d2_left(offset),
                          points);
}

// With `large` squashed to the unit circle, `small` is c + u cos + v sin, which is rational in the
// tangent of the half angle. A graze is a pair of complex roots, so every real part is offered.
static int cut_ovals(const curve2 *large, const curve2 *small, orr_vec2 *points)
{
    const orr_vec2 c = curve_squash(large, d2_sub(small->centre, large->centre));
    // That form misses the point at half a turn, so it is put well away from the circle.
    orr_vec2 start = {1, 0};
    double farthest = 0;
    orr_vec2 tried = start;
    for (int i = 0; i < 5; i++, tried = d2_rotate((orr_vec2){0.28, 0.96}, tried)) {
        const orr_vec2 missed = d2_sub(c, curve_squash(large, curve_stretch(small, tried)));
        if (fabs(d2_length_squared(missed) - 1) > farthest) {
            farthest = fabs(d2_length_squared(missed) - 1);
            start = tried;
        }
    }
    const orr_vec2 u = curve_squash(large, curve_stretch(small, start));
    const orr_vec2 square = d2_sub(c, u);
    const orr_vec2 linear = d2_scale(curve_squash(large, curve_stretch(small, d2_left(start))), 2);
    const orr_vec2 constant = d2_add(c, u);
    const double quartic[5] = {d2_dot(square, square) - 1, 2 * d2_dot(square, linear),
                               d2_dot(linear, linear) + 2 * d2_dot(square, constant) - 2,
                               2 * d2_dot(linear, constant), d2_dot(constant, constant) - 1};
    orr_complex roots[4];
    if (farthest < same_curve || !polynomial_roots(quartic, 4, roots)) {
        return 0;
    }
    for (int i = 0; i < 4; i++) {
        const double t = roots[i].re;
        const orr_vec2 turn = {(1 - t * t) / (1 + t * t), 2 * t / (1 + t * t)};
        points[i] = d2_add(small->centre, curve_stretch(small, d2_rotate(turn, start)));
    }
    return 4;
}

static int cut_curved(const edge2 *curved, const edge2 *other, orr_vec2 *points)
{
    if (other->kind == EDGE_STRAIGHT) {
        return cut_or_closest(curved, other->ends[0], edge_heading(other->normals[0]), points);
    }
    const bool is_smaller =
        d2_length_squared(curved->curve.radii) < d2_length_squared(other->curve.radii);
    const edge2 *small = is_smaller ? curved : other;
    const edge2 *large = is_smaller ? other : curved;
    return curved->kind == EDGE_CIRCULAR && other->kind == EDGE_CIRCULAR
               ? cut_circles(small, large, points)
               : cut_ovals(&large->curve, &small->curve, points);
}

static bool is_on_edge(const edge2 *edge, orr_vec2 point, double slack)
{
    const edge_point place = edge_at_point(edge, point);
    const orr_vec2 offset = d2_sub(point, place.point);
    int end;
    return fabs(d2_dot(offset, place.normal)) <= slack && edge_margin(edge, place, &end) >= -slack;
}

int edge_meetings(const edge2 *a, const edge2 *b, double slack, orr_vec2 points[MOST_MEETINGS])
{
    if (a->kind == EDGE_STRAIGHT && b->kind == EDGE_STRAIGHT) {
        const orr_crossing crossing = segment_crossing(
            (orr_segment){a->ends[0], a->ends[1]}, (orr_segment){b->ends[0], b->ends[1]}, slack);
        points[0] = crossing.point;
        return crossing.exists;
    }
    const int offered =
        a->kind == EDGE_STRAIGHT ? cut_curved(b, a, points) : cut_curved(a, b, points);
    int count = 0;
    for (int i = 0; i < offered; i++) {
        if (is_on_edge(a, points[i], slack) && is_on_edge(b, points[i], slack)) {
            points[count++] = points[i];
        }
    }
    return count;
}
