// One edge of a flat shape: straight, circular or oval.
#include "geometry/region_edge.h"

#include "math/trig.h"

edge2 edge_straight(orr_vec2 from, orr_vec2 to)
{
    const orr_vec2 normal = direction_of(d2_left(d2_sub(from, to)), (orr_vec2){0, 1});
    return (edge2){.ends = {from, to},
                   .normals = {normal, normal},
                   .beside = {normal, normal},
                   .kind = EDGE_STRAIGHT};
}

static edge_point at_squashed(const edge2 *edge, orr_vec2 unit)
{
    const curve2 *curve = &edge->curve;
    const orr_vec2 outward = {unit.x * curve->radii.y, unit.y * curve->radii.x};
    const orr_vec2 normal = direction_of(d2_rotate(curve->axis, outward), curve->axis);
    return (edge_point){d2_add(curve->centre, curve_stretch(curve, unit)),
                        d2_scale(normal, edge->bulge)};
}

orr_vec2 edge_squash(const edge2 *edge, orr_vec2 point)
{
    return direction_of(curve_squash(&edge->curve, d2_sub(point, edge->curve.centre)),
                        (orr_vec2){1, 0});
}

double edge_angle_to(const edge2 *edge, orr_vec2 point)
{
    const double angle = edge->bulge * angle_of(d2_unrotate(edge_squash(edge, edge->ends[0]),
                                                            edge_squash(edge, point)));
    return angle > 0 ? angle : angle + 2 * PI;
}

edge_point edge_at_angle(const edge2 *edge, double angle)
{
    return at_squashed(
        edge, d2_rotate(turn_of_angle(edge->bulge * angle), edge_squash(edge, edge->ends[0])));
}

edge2 edge_curved(orr_vec2 from, orr_vec2 to, curve2 curve, double bulge)
{
    edge2 edge = {.ends = {from, to},
                  .curve = curve,
                  .bulge = bulge,
                  .kind = curve_is_round(&curve) ? EDGE_CIRCULAR : EDGE_OVAL};
    for (int end = 0; end < 2; end++) {
        edge.normals[end] = edge.beside[end] = edge_at_point(&edge, edge.ends[end]).normal;
    }
    edge.sweep = edge_is_whole(&edge) ? 2 * PI : edge_angle_to(&edge, to);
    return edge;
}

edge2 edge_moved(const edge2 *edge, pose2 by)
{
    edge2 moved = *edge;
    for (int end = 0; end < 2; end++) {
        moved.ends[end] = pose2_to_world(by, edge->ends[end]);
        moved.normals[end] = d2_rotate(by.turn, edge->normals[end]);
        moved.beside[end] = d2_rotate(by.turn, edge->beside[end]);
    }
    if (edge->kind != EDGE_STRAIGHT) {
        moved.curve.centre = pose2_to_world(by, edge->curve.centre);
        moved.curve.axis = d2_rotate(by.turn, edge->curve.axis);
    }
    return moved;
}

edge_point edge_with_normal(const edge2 *edge, orr_vec2 normal)
{
    return (edge_point){
        d2_add_scaled(edge->curve.centre, curve_support(&edge->curve, normal), edge->bulge),
        normal};
}

edge_point edge_at_point(const edge2 *edge, orr_vec2 point)
{
    if (edge->kind != EDGE_STRAIGHT) {
        return at_squashed(edge, edge_squash(edge, point));
    }
    const orr_vec2 normal = edge->normals[0];
    return (edge_point){d2_add_scaled(point, normal, d2_dot(d2_sub(edge->ends[0], point), normal)),
                        normal};
}

edge_point edge_middle(const edge2 *edge)
{
    if (edge->kind == EDGE_STRAIGHT) {
        return (edge_point){d2_scale(d2_add(edge->ends[0], edge->ends[1]), 0.5), edge->normals[0]};
    }
    // The tangent there lies along the chord.
    const orr_vec2 opposite = d2_scale(edge->normals[0], -1);
    return edge_with_normal(edge,
                            direction_of(d2_left(d2_sub(edge->ends[0], edge->ends[1])), opposite));
}

static bool has_normal(const edge2 *edge, orr_vec2 normal)
{
    const bool is_after_start = edge->bulge * d2_cross(edge->normals[0], normal) >= 0;
    const bool is_before_end = edge->bulge * d2_cross(normal, edge->normals[1]) >= 0;
    if (edge->sweep > PI) {
        return is_after_start || is_before_end || edge_is_whole(edge);
    }
    return is_after_start && is_before_end;
}

bool edge_spans(const edge2 *edge, edge_point place)
{
    if (edge->kind != EDGE_STRAIGHT) {
        return has_normal(edge, place.normal);
    }
    const orr_vec2 heading = edge_heading(edge->normals[0]);
    return d2_dot(d2_sub(place.point, edge->ends[0]), heading) >= 0 &&
           d2_dot(d2_sub(place.point, edge->ends[1]), heading) <= 0;
}

double edge_margin(const edge2 *edge, edge_point place, int *end)
{
    const orr_vec2 from_start = d2_sub(place.point, edge->ends[0]);
    const orr_vec2 to_end = d2_sub(edge->ends[1], place.point);
    if (edge->kind == EDGE_STRAIGHT) {
        const orr_vec2 heading = edge_heading(edge->normals[0]);
        *end = d2_dot(to_end, heading) < d2_dot(from_start, heading);
        return d2_dot(*end ? to_end : from_start, heading);
    }
    *end = d2_length_squared(to_end) < d2_length_squared(from_start);
    const double distance = d2_length(*end ? to_end : from_start);
    return has_normal(edge, place.normal) ? distance : -distance;
}

double edge_radius(const edge2 *edge, orr_vec2 normal)
{
    return edge->kind == EDGE_STRAIGHT ? (double)INFINITY
                                       : edge->bulge * curve_radius(&edge->curve, normal);
}

int edge_feet(const edge2 *edge, orr_vec2 point, edge_point feet[MOST_FACINGS])
{
    if (edge->kind == EDGE_STRAIGHT) {
        feet[0] = edge_at_point(edge, point);
        return 1;
    }
    if (edge->kind == EDGE_CIRCULAR && point.x == edge->curve.centre.x &&
        point.y == edge->curve.centre.y) {
        feet[0] = edge_middle(edge);
        return 1;
    }
    if (edge->kind == EDGE_OVAL && edge_is_whole(edge)) {
        feet[0] = edge_with_normal(edge, curve_nearest_normal(&edge->curve, point));
        return 1;
    }
    const curve2 dot = {point, {1, 0}, D2_ZERO};
    orr_vec2 normals[MOST_FACINGS];
    const int count = curve_facings(&edge->curve, &dot, 1, normals);
    for (int i = 0; i < count; i++) {
        feet[i] = edge_with_normal(edge, d2_scale(normals[i], edge->bulge));
    }
    return count;
}

static double distance_to_end(const edge2 *edge, int end, orr_vec2 point, edge_point *nearest)
{
    const orr_vec2 offset = d2_sub(point, edge->ends[end]);
    const bool is_within =
        edge->joins[end] == JOIN_NOOK ||
        (edge->joins[end] != JOIN_CORNER && d2_dot(offset, edge->normals[end]) < 0);
    const double sign = is_within ? -1 : 1;
    *nearest =
        (edge_point){edge->ends[end], direction_of(d2_scale(offset, sign), edge->normals[end])};
    return sign * d2_length(offset);
}

double edge_nearest(const edge2 *edge, orr_vec2 point, edge_point *nearest)
{
    double best = INFINITY;
    edge_point feet[MOST_FACINGS];
    for (int i = edge_feet(edge, point, feet); i-- > 0;) {
        const double distance = d2_dot(d2_sub(point, feet[i].point), feet[i].normal);
        if (fabs(distance) < fabs(best) && edge_spans(edge, feet[i])) {
            best = distance;
            *nearest = feet[i];
        }
    }
    // An oval's foot may be only locally nearest.
    if (isinf(best) || (edge->kind == EDGE_OVAL && !edge_is_whole(edge))) {
        const int end = d2_length_squared(d2_sub(point, edge->ends[1])) <
                        d2_length_squared(d2_sub(point, edge->ends[0]));
        edge_point at_end;
        const double distance = distance_to_end(edge, end, point, &at_end);
        if (!(fabs(distance) >= fabs(best))) {
            best = distance;
            *nearest = at_end;
        }
    }
    return best;
}

double edge_extent(const edge2 *edge, orr_vec2 direction)
{
    const double of_ends =
        max_double(d2_dot(edge->ends[0], direction), d2_dot(edge->ends[1], direction));
    const orr_vec2 normal = d2_scale(direction, edge->bulge);
    if (edge->kind == EDGE_STRAIGHT || !has_normal(edge, normal)) {
        return of_ends;
    }
    return max_double(of_ends, d2_dot(edge_with_normal(edge, normal).point, direction));
}

bounds2 edge_bounds(const edge2 *edge)
{
    if (edge->kind == EDGE_STRAIGHT) {
        return bounds2_join(bounds2_around(edge->ends[0], 0), bounds2_around(edge->ends[1], 0));
    }
    return (bounds2){{-edge_extent(edge, (orr_vec2){-1, 0}), -edge_extent(edge, (orr_vec2){0, -1})},
                     {edge_extent(edge, (orr_vec2){1, 0}), edge_extent(edge, (orr_vec2){0, 1})}};
}
