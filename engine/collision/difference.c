// The distance of cores that are apart, by the method of Gilbert, Johnson and Keerthi (1988).
#include "collision/difference.h"

enum {
    // Flat faces need about five, and curves up to twenty.
    MAX_STEPS = 48
};

// Of the tolerance. The direction to a simplex that is nearer than this is only rounding.
static const double touching_share = 1e-3;

difference_point difference_probe(difference *pair, orr_vec3 normal)
{
    const orr_vec3 on_b = difference_support_of_b(pair, d3_neg(normal));
    const orr_vec3 at = d3_sub(on_b, core_support(pair->a, normal));
    const double width = d3_dot(at, normal);
    if (width > pair->width) {
        pair->width = width;
        pair->normal = normal;
    }
    return (difference_point){at, on_b};
}

typedef struct segment_foot {
    orr_vec3 point;
    double share; ///< Of the way along.
} segment_foot;

MATH_INLINE segment_foot foot_on_segment(orr_vec3 from, orr_vec3 to)
{
    const orr_vec3 edge = d3_sub(to, from);
    const double along = -d3_dot(from, edge);
    const double length_squared = d3_length_squared(edge);
    if (along <= 0) {
        return (segment_foot){from, 0};
    }
    if (along >= length_squared) {
        return (segment_foot){to, 1};
    }
    // Cross products keep it square to the segment, however near that passes.
    const double scale = 1 / length_squared;
    return (segment_foot){d3_scale(d3_cross(edge, d3_cross(from, edge)), scale), along * scale};
}

MATH_INLINE void reduce_to_segment(difference_simplex *simplex, int from, int to, segment_foot foot)
{
    const difference_point end = simplex->points[to];
    simplex->points[0] = foot.share == 1 ? end : simplex->points[from];
    simplex->points[1] = end;
    simplex->count = foot.share > 0 && foot.share < 1 ? 2 : 1;
    simplex->nearest = foot.point;
    simplex->shares[0] = simplex->count == 2 ? 1 - foot.share : 1;
    simplex->shares[1] = foot.share;
}

void reduce_triangle(difference_simplex *simplex)
{
    const orr_vec3 at[3] = {simplex->points[0].at, simplex->points[1].at, simplex->points[2].at};
    const orr_vec3 first = d3_sub(at[1], at[0]);
    const orr_vec3 second = d3_sub(at[2], at[0]);
    const orr_vec3 normal = d3_cross(first, second);
    const orr_vec3 turned = d3_cross(normal, at[0]);
    const double whole = d3_length_squared(normal);
    double areas[3] = {0, -d3_dot(turned, second), d3_dot(turned, first)};
    areas[0] = whole - areas[1] - areas[2];
    if (areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
        const double scale = 1 / whole;
        simplex->count = 3;
        simplex->nearest = d3_scale(normal, d3_dot(normal, at[0]) * scale);
        for (int i = 0; i < 3; i++) {
            simplex->shares[i] = areas[i] * scale;
        }
        return;
    }
    static const int ends[3][2] = {{1, 2}, {0, 2}, {0, 1}};
    int side = 0;
    segment_foot best = {at[1], 0};
    double least = DBL_MAX;
    for (int i = 0; i < 3; i++) {
        if (areas[i] <= 0) {
            const segment_foot foot = foot_on_segment(at[ends[i][0]], at[ends[i][1]]);
            if (d3_length_squared(foot.point) < least) {
                least = d3_length_squared(foot.point);
                best = foot;
                side = i;
            }
        }
    }
    reduce_to_segment(simplex, ends[side][0], ends[side][1], best);
}

// The origin is above the first three corners, so only the faces at the fourth can be nearer. If it
// is outside none of them, all four stay.
static void reduce_tetrahedron(difference_simplex *simplex)
{
    const difference_point apex = simplex->points[3];
    const difference_point base[3] = {simplex->points[0], simplex->points[1], simplex->points[2]};
    const orr_vec3 edges[3] = {d3_sub(base[0].at, apex.at), d3_sub(base[1].at, apex.at),
                               d3_sub(base[2].at, apex.at)};
    const double volume = d3_dot(d3_cross(edges[0], edges[1]), edges[2]);
    double least = DBL_MAX;
    simplex->nearest = D3_ZERO;
    for (int i = 0, before = 2; i < 3; before = i++) {
        if (d3_dot(d3_cross(edges[before], edges[i]), apex.at) * volume < 0) {
            continue;
        }
        difference_simplex face;
        face.points[0] = base[before];
        face.points[1] = base[i];
        face.points[2] = apex;
        reduce_triangle(&face);
        if (d3_length_squared(face.nearest) < least) {
            least = d3_length_squared(face.nearest);
            *simplex = face;
        }
    }
}

static void add_point(difference_simplex *simplex, difference_point point)
{
    simplex->points[simplex->count++] = point;
    if (simplex->count == 2) {
        reduce_to_segment(simplex, 0, 1, foot_on_segment(simplex->points[0].at, point.at));
    } else if (simplex->count == 3) {
        reduce_triangle(simplex);
    } else {
        reduce_tetrahedron(simplex);
    }
}

orr_vec3 simplex_witness(const difference_simplex *simplex)
{
    orr_vec3 sum = D3_ZERO;
    for (int i = 0; i < simplex->count && i < 3; i++) {
        sum = d3_add_scaled(sum, simplex->points[i].on_b, simplex->shares[i]);
    }
    return sum;
}

void difference_search(difference *pair, difference_simplex *simplex, double enough)
{
    double before = DBL_MAX;
    for (int step = 0; pair->width <= enough; step++) {
        const double distance = d3_length(simplex->nearest);
        const bool is_stuck = distance >= before || step == MAX_STEPS;
        if (distance <= touching_share * pair->tolerance || (is_stuck && pair->width < 0)) {
            difference_search_within(pair, simplex);
            return;
        }
        const difference_point next =
            difference_probe(pair, d3_scale(simplex->nearest, 1 / distance));
        const double clearance = max_double(distance - pair->b->radius, 0);
        if (is_stuck ||
            distance - pair->width <= pair->tolerance + pair->tolerance_share * clearance) {
            pair->witness = simplex_witness(simplex);
            return;
        }
        add_point(simplex, next);
        before = distance;
    }
}
