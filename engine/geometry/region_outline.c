// Turning an outline as it is given into edges, and finding what is wrong with one.
#include "geometry/region_outline.h"

#include "geometry/lines.h"
#include "math/trig.h"

// What numbers typed to four digits can miss by, as a share of the length in question.
static const double typing_error = 1e-3;
// As a share of an outline's size: points this near are the same.
static const double same_point = 1e-9;
// Radians. A join that turns by less is smooth; any more, and it is handled as the corner it is.
static const double smooth_turn = 1e-10;
// Radians. A join this near to turning right back is a cusp, to within a typing error.
static const double cusp_turn = 5e-3;
// As a share of the shorter chord: near their join, the two sides of a cusp cannot be told apart.
static const double cusp_margin = 0.02;

static double size_of(const region_source *source)
{
    bounds2 bounds = bounds2_around(source->size, 0);
    for (uint32_t i = 0; i < source->edge_count; i++) {
        bounds = bounds2_join(bounds, bounds2_around(source->edges[i].to, 0));
    }
    return d2_length(d2_sub(bounds.high, bounds.low));
}

// The conversion from end points to a centre, as in the SVG specification's notes on arcs.
static edge2 arc_between(orr_vec2 from, orr_vec2 to, const orr_edge *given, outline_report *report)
{
    curve2 curve = {D2_ZERO, turn_of_angle(given->angle), given->radii};
    const orr_vec2 half_chord = curve_squash(&curve, d2_scale(d2_sub(to, from), 0.5));
    const double needed = d2_length(half_chord);
    if (!(needed <= 1 + typing_error * (1 + same_point))) {
        *report = (outline_report){.fault = OUTLINE_SHORT_RADII, .amount = needed};
    }
    orr_vec2 to_centre = D2_ZERO;
    if (needed > 1 - 8 * DBL_EPSILON) {
        curve.radii = d2_scale(curve.radii, needed);
    } else {
        const double side = given->clockwise == given->long_way ? 1 : -1;
        const double rise = sqrt((1 - needed) * (1 + needed));
        to_centre = curve_stretch(&curve, d2_scale(d2_left(half_chord), side * rise / needed));
    }
    curve.centre = d2_add(d2_scale(d2_add(from, to), 0.5), to_centre);
    return edge_curved(from, to, curve, given->clockwise ? -1 : 1);
}

// Makes `first` reach to the end of `second`, if that only goes straight on.
static bool absorb(edge2 *first, const edge2 *second, double hair)
{
    if (first->kind != EDGE_STRAIGHT || second->kind != EDGE_STRAIGHT ||
        d2_dot(first->normals[0], second->normals[0]) <= 0 ||
        !points_are_colinear(first->ends[0], first->ends[1], second->ends[1], hair)) {
        return false;
    }
    const uint16_t given = first->given;
    *first = edge_straight(first->ends[0], second->ends[1]);
    first->given = given;
    return true;
}

// The first of the edges at the end that all go to the same point.
static uint32_t closing_edge(const region_source *source, double hair)
{
    uint32_t index = source->edge_count - 1;
    const orr_vec2 end = source->edges[index].to;
    while (index > 0 && d2_length(d2_sub(source->edges[index - 1].to, end)) <= hair) {
        index--;
    }
    return index;
}

static uint32_t trace(const region_source *source, edge2 *edges, outline_report *report)
{
    const double size = size_of(source);
    const double hair = same_point * size;
    const uint32_t last = source->edge_count - 1;
    const uint32_t closing = closing_edge(source, hair);
    const double miss = d2_length(d2_sub(source->edges[last].to, source->size));
    if (miss > typing_error * size) {
        *report = (outline_report){.fault = OUTLINE_OPEN, .edge = last, .amount = miss};
        return 0;
    }
    uint32_t count = 0;
    orr_vec2 from = source->size;
    for (uint32_t i = 0; i <= last && report->fault == OUTLINE_SOUND; i++) {
        const orr_edge *given = &source->edges[i];
        const orr_vec2 to = i >= closing ? source->size : given->to;
        const bool is_curved = given->radii.x > 0;
        if (d2_length(d2_sub(to, from)) > hair) {
            edges[count] =
                is_curved ? arc_between(from, to, given, report) : edge_straight(from, to);
            edges[count].given = (uint16_t)i;
            count += count == 0 || !absorb(&edges[count - 1], &edges[count], hair);
            from = to;
        } else if (is_curved && (given->long_way || last == 0)) {
            report->fault = OUTLINE_WHOLE_TURN;
        }
        report->edge = i;
    }
    if (count > 2 && absorb(&edges[count - 1], &edges[0], hair)) {
        edges[0] = edges[--count];
    }
    return report->fault == OUTLINE_SOUND ? count : 0;
}

static edge2 reversed(const edge2 *edge)
{
    edge2 back = edge->kind == EDGE_STRAIGHT
                     ? edge_straight(edge->ends[1], edge->ends[0])
                     : edge_curved(edge->ends[1], edge->ends[0], edge->curve, -edge->bulge);
    back.given = edge->given;
    return back;
}

static double shorter_chord(const edge2 *a, const edge2 *b)
{
    return min_double(d2_length(d2_sub(a->ends[1], a->ends[0])),
                      d2_length(d2_sub(b->ends[1], b->ends[0])));
}

static bool is_cusp(orr_vec2 normal, orr_vec2 next)
{
    return d2_dot(normal, next) < 0 && fabs(d2_cross(normal, next)) <= cusp_turn;
}

static edge_join join_between(const edge2 *before, const edge2 *after)
{
    const orr_vec2 normal = before->normals[1];
    const orr_vec2 next = after->normals[0];
    double turn = d2_cross(normal, next);
    if (d2_dot(normal, next) > 0 && fabs(turn) <= smooth_turn) {
        return before->bulge + after->bulge == 1 ? JOIN_SHOULDER : JOIN_SMOOTH;
    }
    if (is_cusp(normal, next)) {
        // Whether it is a tip or a crack shows in how its sides lie at the margin.
        const double curvature = 1 / edge_radius(before, normal) + 1 / edge_radius(after, next);
        turn -= curvature * cusp_margin * shorter_chord(before, after) / 2;
    }
    return turn > 0 ? JOIN_CORNER : JOIN_NOOK;
}

void join_edges(edge2 *edges, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        edge2 *before = &edges[i];
        edge2 *after = &edges[(i + 1) % count];
        before->joins[1] = after->joins[0] = (uint8_t)join_between(before, after);
        before->beside[1] = after->normals[0];
        after->beside[0] = before->normals[1];
    }
}

uint32_t outline_lay_out(const region_source *source, edge2 *edges, outline_report *report)
{
    *report = (outline_report){0};
    const uint32_t count = trace(source, edges, report);
    if (count > 0 && measure_edges(edges, count).area < 0) {
        for (uint32_t i = 0; i < (count + 1) / 2; i++) {
            const edge2 first = reversed(&edges[i]);
            edges[i] = reversed(&edges[count - 1 - i]);
            edges[count - 1 - i] = first;
        }
    }
    join_edges(edges, count);
    return count;
}

/// Two edges of an outline, and whether each end of `a` is a join with `b`.
typedef struct edge_pair {
    const edge2 *a, *b;
    bool is_joined[2];
    double hair;
} edge_pair;

static bool is_at_join(const edge_pair *pair, orr_vec2 point)
{
    const edge2 *a = pair->a;
    for (int end = 0; end < 2; end++) {
        const double margin = is_cusp(a->normals[end], a->beside[end])
                                  ? cusp_margin * shorter_chord(a, pair->b)
                                  : pair->hair / cusp_turn;
        if (pair->is_joined[end] &&
            d2_length(d2_sub(point, a->ends[end])) <= margin + 2 * pair->hair) {
            return true;
        }
    }
    return false;
}

// Ends and middles show edges that run along each other, which have no single meeting.
static bool rests_on(const edge_pair *pair, const edge2 *edge, const edge2 *other, orr_vec2 *point)
{
    const orr_vec2 tried[3] = {edge->ends[0], edge->ends[1], edge_middle(edge).point};
    for (int i = 0; i < 3; i++) {
        edge_point nearest;
        if (!is_at_join(pair, tried[i]) &&
            fabs(edge_nearest(other, tried[i], &nearest)) <= pair->hair) {
            *point = tried[i];
            return true;
        }
    }
    return false;
}

static outline_fault examine_pair(const edge_pair *pair, orr_vec2 *point)
{
    orr_vec2 meetings[MOST_MEETINGS];
    for (int i = edge_meetings(pair->a, pair->b, pair->hair, meetings); i-- > 0;) {
        if (!is_at_join(pair, meetings[i])) {
            const edge_point on_a = edge_at_point(pair->a, meetings[i]);
            const edge_point on_b = edge_at_point(pair->b, meetings[i]);
            int end;
            const bool crosses = fabs(d2_cross(on_a.normal, on_b.normal)) > typing_error &&
                                 edge_margin(pair->a, on_a, &end) > pair->hair &&
                                 edge_margin(pair->b, on_b, &end) > pair->hair;
            *point = meetings[i];
            return crosses ? OUTLINE_CROSSES : OUTLINE_TOUCHES;
        }
    }
    return rests_on(pair, pair->a, pair->b, point) || rests_on(pair, pair->b, pair->a, point)
               ? OUTLINE_TOUCHES
               : OUTLINE_SOUND;
}

static void find_meeting(const edge2 *edges, const bounds2 *bounds, uint32_t count, double hair,
                         outline_report *report)
{
    uint32_t close_curves = 0;
    for (uint32_t j = 1; j < count; j++) {
        for (uint32_t i = 0; i < j; i++) {
            if (bounds2_gap(bounds[i], bounds[j]) > hair) {
                continue;
            }
            const edge_pair pair = {
                &edges[i], &edges[j], {i == 0 && j == count - 1, j == i + 1}, hair};
            close_curves += edges[i].kind != EDGE_STRAIGHT || edges[j].kind != EDGE_STRAIGHT;
            report->fault = close_curves > MOST_CLOSE_CURVES ? OUTLINE_TANGLED
                                                             : examine_pair(&pair, &report->point);
            if (report->fault != OUTLINE_SOUND) {
                const bool is_in_order = edges[i].given < edges[j].given;
                report->edge = edges[is_in_order ? j : i].given;
                report->other = edges[is_in_order ? i : j].given;
                return;
            }
        }
    }
}

uint32_t outline_examine(const region_source *source, edge2 *edges, bounds2 *room_for_bounds,
                         outline_report *report)
{
    const uint32_t count = outline_lay_out(source, edges, report);
    if (report->fault != OUTLINE_SOUND) {
        return 0;
    }
    const double size = size_of(source);
    const bool is_flat = count < 2 || (count == 2 && edges[0].kind == EDGE_STRAIGHT &&
                                       edges[1].kind == EDGE_STRAIGHT);
    if (!is_flat) {
        for (uint32_t i = 0; i < count; i++) {
            room_for_bounds[i] = edge_bounds(&edges[i]);
        }
        find_meeting(edges, room_for_bounds, count, same_point * size, report);
    }
    if (report->fault == OUTLINE_SOUND &&
        (is_flat || !(measure_edges(edges, count).area > same_point * size * size))) {
        report->fault = OUTLINE_NO_AREA;
    }
    return report->fault == OUTLINE_SOUND ? count : 0;
}
