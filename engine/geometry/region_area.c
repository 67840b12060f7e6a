// The area of a flat shape and its moments, exactly, by Green's theorem: each edge adds the signed
// triangle from a fixed point to its chord, and the segment between the chord and its arc.
#include "geometry/region_outline.h"
#include "math/trig.h"

// Radians. Under this half angle a segment's closed forms cancel, and their series are better.
static const double shallow_arc = 0.02;

/// Integrals over the area, measured from `origin`.
typedef struct moments {
    orr_vec2 origin;
    double area;
    orr_vec2 first;
    double xx, yy, xy;
} moments;

// Adds `weight` times the symmetric part of a b^T.
static void add_product(moments *sum, orr_vec2 a, orr_vec2 b, double weight)
{
    sum->xx += weight * a.x * b.x;
    sum->yy += weight * a.y * b.y;
    sum->xy += weight * (a.x * b.y + a.y * b.x) / 2;
}

static void add_chord(moments *sum, orr_vec2 from, orr_vec2 to)
{
    const orr_vec2 a = d2_sub(from, sum->origin);
    const orr_vec2 b = d2_sub(to, sum->origin);
    const double area = d2_cross(a, b) / 2;
    sum->area += area;
    sum->first = d2_add_scaled(sum->first, d2_add(a, b), area / 3);
    add_product(sum, a, a, area / 6);
    add_product(sum, a, b, area / 6);
    add_product(sum, b, b, area / 6);
}

/// Of the unit circle, from the middle of the chord: u is towards the arc, and v along the chord.
typedef struct segment {
    double area, u, uu, vv;
} segment;

static segment segment_of(double half_angle)
{
    const double a = half_angle;
    if (a < shallow_arc) {
        const double a2 = a * a;
        const double a5 = a2 * a2 * a;
        return (segment){2.0 / 3 * a2 * a * (1 - a2 / 5 + 2.0 / 105 * a2 * a2),
                         2.0 / 15 * a5 * (1 - 11.0 / 42 * a2), 4.0 / 105 * a5 * a2,
                         2.0 / 15 * a5 * (1 - 10.0 / 21 * a2)};
    }
    const orr_vec2 turn = turn_of_angle(a);
    const double c = turn.x;
    const double s3 = turn.y * turn.y * turn.y;
    const double area = a - turn.y * c;
    return (segment){area, 2.0 / 3 * s3 - c * area, area * (0.25 + c * c) - 5.0 / 6 * s3 * c,
                     area / 4 - s3 * c / 6};
}

// The part of a curved edge between two points, which are these angles from its start.
static void add_arc(moments *sum, const edge2 *edge, const orr_vec2 ends[2], const double angles[2])
{
    const curve2 *curve = &edge->curve;
    const segment unit = segment_of((angles[1] - angles[0]) / 2);
    const orr_vec2 middle = d2_rotate(turn_of_angle(edge->bulge * (angles[0] + angles[1]) / 2),
                                      edge_squash(edge, edge->ends[0]));
    const orr_vec2 u = curve_stretch(curve, middle);
    const orr_vec2 v = curve_stretch(curve, d2_left(middle));
    const orr_vec2 base = d2_sub(d2_scale(d2_add(ends[0], ends[1]), 0.5), sum->origin);
    const double scale = edge->bulge * curve->radii.x * curve->radii.y;
    add_chord(sum, ends[0], ends[1]);
    sum->area += scale * unit.area;
    sum->first =
        d2_add_scaled(d2_add_scaled(sum->first, base, scale * unit.area), u, scale * unit.u);
    add_product(sum, base, base, scale * unit.area);
    add_product(sum, base, u, 2 * scale * unit.u);
    add_product(sum, u, u, scale * unit.uu);
    add_product(sum, v, v, scale * unit.vv);
}

static region_area about_centroid(const moments *sum)
{
    if (sum->area == 0) {
        return (region_area){0};
    }
    const orr_vec2 mean = d2_scale(sum->first, 1 / sum->area);
    return (region_area){
        sum->area, d2_add(sum->origin, mean), sum->xx / sum->area - mean.x * mean.x,
        sum->yy / sum->area - mean.y * mean.y, sum->xy / sum->area - mean.x * mean.y};
}

region_area measure_edges(const edge2 *edges, uint32_t count)
{
    moments sum = {.origin = edges[0].ends[0]};
    for (const edge2 *edge = edges; edge < edges + count; edge++) {
        if (edge->kind == EDGE_STRAIGHT) {
            add_chord(&sum, edge->ends[0], edge->ends[1]);
        } else {
            add_arc(&sum, edge, edge->ends, (const double[2]){0, edge->sweep});
        }
    }
    return about_centroid(&sum);
}

region_area region_measure(const region *shape)
{
    return shape->form == REGION_HALF_PLANE ? (region_area){0}
                                            : measure_edges(shape->edges, shape->edge_count);
}

static double height_of(const moments *sum, orr_vec2 up, orr_vec2 point)
{
    return d2_dot(d2_sub(point, sum->origin), up);
}

static void add_straight_under(moments *sum, const edge2 *edge, orr_vec2 up)
{
    const double from = height_of(sum, up, edge->ends[0]);
    const double to = height_of(sum, up, edge->ends[1]);
    orr_vec2 ends[2] = {edge->ends[0], edge->ends[1]};
    if ((from < 0) != (to < 0)) {
        ends[from < 0] = d2_add_scaled(ends[0], d2_sub(ends[1], ends[0]), from / (from - to));
    }
    if (from < 0 || to < 0) {
        add_chord(sum, ends[0], ends[1]);
    }
}

static void add_curved_under(moments *sum, const edge2 *edge, orr_vec2 up)
{
    orr_vec2 stops[4] = {edge->ends[0]};
    double angles[4] = {0};
    int count = 1;
    double along[2];
    for (int i = edge_cut_by_line(edge, sum->origin, d2_left(up), along); i-- > 0;) {
        const orr_vec2 cut = d2_add_scaled(sum->origin, d2_left(up), along[i]);
        const double angle = edge_angle_to(edge, cut);
        if (angle < edge->sweep) {
            int at = count++;
            for (; at > 1 && angles[at - 1] > angle; at--) {
                stops[at] = stops[at - 1];
                angles[at] = angles[at - 1];
            }
            stops[at] = cut;
            angles[at] = angle;
        }
    }
    stops[count] = edge->ends[1];
    angles[count] = edge->sweep;
    for (int i = 0; i < count; i++) {
        // Two samples, since the arc may just touch the line at one.
        const double third = (angles[i + 1] - angles[i]) / 3;
        const double heights = height_of(sum, up, edge_at_angle(edge, angles[i] + third).point) +
                               height_of(sum, up, edge_at_angle(edge, angles[i + 1] - third).point);
        if (heights < 0) {
            add_arc(sum, edge, stops + i, angles + i);
        }
    }
}

region_area region_measure_under(const region *shape, orr_vec2 up, double level)
{
    const double depth = level - d2_dot(shape->centre, up);
    if (shape->form == REGION_HALF_PLANE || depth <= -shape->radius) {
        return (region_area){0};
    }
    if (depth >= shape->radius) {
        return region_measure(shape);
    }
    // From a point on the line, the chords that close the part add nothing.
    moments sum = {.origin = d2_add_scaled(shape->centre, up, depth)};
    for (const edge2 *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++) {
        if (edge->kind == EDGE_STRAIGHT) {
            add_straight_under(&sum, edge, up);
        } else {
            add_curved_under(&sum, edge, up);
        }
    }
    return sum.area > 0 ? about_centroid(&sum) : (region_area){0};
}
