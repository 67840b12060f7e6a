// Asking a flat shape for its bounds, its nearest point, and where a ray goes in.
#include "geometry/region.h"

// As a share of the lengths involved: no ray slips between two edges for rounding.
static const double ray_slack = 64 * DBL_EPSILON;

double region_extent(const region *shape, orr_vec2 direction)
{
    double extent = -INFINITY;
    for (const edge2 *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++) {
        extent = max_double(extent, edge->kind == EDGE_STRAIGHT ? d2_dot(edge->ends[0], direction)
                                                                : edge_extent(edge, direction));
    }
    return extent;
}

bounds2 region_bounds(const region *shape, pose2 at)
{
    if (shape->form == REGION_DISC || shape->form == REGION_HALF_PLANE) {
        return bounds2_around(pose2_to_world(at, shape->centre), shape->radius);
    }
    const orr_vec2 x = {at.turn.x, -at.turn.y};
    const orr_vec2 y = d2_left(x);
    const orr_vec2 below = {region_extent(shape, d2_scale(x, -1)),
                            region_extent(shape, d2_scale(y, -1))};
    const orr_vec2 above = {region_extent(shape, x), region_extent(shape, y)};
    return (bounds2){d2_sub(at.position, below), d2_add(at.position, above)};
}

// The farthest points of a curve are where it would touch a circle about the point from within.
static double arc_reach_from(const edge2 *edge, orr_vec2 point)
{
    const curve2 dot = {point, {1, 0}, D2_ZERO};
    orr_vec2 normals[MOST_FACINGS];
    double reach = 0;
    for (int i = curve_facings(&dot, &edge->curve, -1, normals); i-- > 0;) {
        const edge_point place = edge_with_normal(edge, d2_scale(normals[i], edge->bulge));
        if (edge_spans(edge, place)) {
            reach = max_double(reach, d2_length(d2_sub(place.point, point)));
        }
    }
    return reach;
}

double region_reach_from(const region *shape, orr_vec2 point)
{
    if (shape->form == REGION_HALF_PLANE) {
        return INFINITY;
    }
    double reach = 0;
    for (const edge2 *edge = shape->edges; edge < shape->edges + shape->edge_count; edge++) {
        reach = max_double(reach, d2_length(d2_sub(edge->ends[0], point)));
        if (edge->kind != EDGE_STRAIGHT) {
            reach = max_double(reach, arc_reach_from(edge, point));
        }
    }
    return reach;
}

static bool is_leaf(const region *shape, uint32_t node)
{
    return shape->nodes[node].after == node + 1;
}

bool region_next_edge(const region *shape, bounds2 near, double reach, uint32_t *cursor,
                      uint32_t *index)
{
    while (*cursor < shape->nodes[0].after) {
        const region_node *node = &shape->nodes[*cursor];
        if (bounds2_gap(node->bounds, near) > reach) {
            *cursor = node->after;
        } else if (is_leaf(shape, (*cursor)++)) {
            *index = node->edge;
            return true;
        }
    }
    return false;
}

static void descend(const region *shape, uint32_t node, orr_vec2 point, double *best,
                    edge_point *nearest)
{
    if (is_leaf(shape, node)) {
        edge_point place;
        const double distance = edge_nearest(&shape->edges[shape->nodes[node].edge], point, &place);
        if (!(fabs(distance) >= fabs(*best))) {
            *best = distance;
            *nearest = place;
        }
        return;
    }
    const uint32_t children[2] = {node + 1, shape->nodes[node + 1].after};
    const double gaps[2] = {
        bounds2_gap(shape->nodes[children[0]].bounds, bounds2_around(point, 0)),
        bounds2_gap(shape->nodes[children[1]].bounds, bounds2_around(point, 0))};
    const int nearer = gaps[1] < gaps[0];
    for (int i = 0; i < 2; i++) {
        if (gaps[i ^ nearer] < fabs(*best)) {
            descend(shape, children[i ^ nearer], point, best, nearest);
        }
    }
}

double region_nearest(const region *shape, orr_vec2 point, edge_point *nearest)
{
    *nearest = edge_at_point(shape->edges, point);
    if (shape->form == REGION_HALF_PLANE) {
        return d2_dot(d2_sub(point, shape->centre), nearest->normal);
    }
    double best = INFINITY;
    descend(shape, 0, point, &best, nearest);
    return best;
}

bool region_contains(const region *shape, orr_vec2 point)
{
    edge_point nearest;
    return (shape->form == REGION_HALF_PLANE ||
            bounds2_gap(shape->nodes[0].bounds, bounds2_around(point, 0)) <= 0) &&
           region_nearest(shape, point, &nearest) <= 0;
}

typedef struct ray {
    orr_vec2 origin, direction;
    double slack;
    double reach; ///< Falls to the distance of each hit.
    orr_vec2 normal;
    bool has_hit;
} ray;

// Tries the axes along the ray and across it.
static bool may_enter(const ray *cast, bounds2 bounds)
{
    const orr_vec2 half = d2_scale(d2_sub(bounds.high, bounds.low), 0.5);
    const orr_vec2 offset = d2_sub(d2_add(bounds.low, half), cast->origin);
    const orr_vec2 slant = {fabs(cast->direction.x), fabs(cast->direction.y)};
    const double along = d2_dot(offset, cast->direction);
    const double depth = d2_dot(half, slant) + cast->slack;
    return fabs(d2_cross(offset, cast->direction)) <=
               half.x * slant.y + half.y * slant.x + cast->slack &&
           along + depth >= 0 && along - depth <= cast->reach;
}

static void cast_at_edge(ray *cast, const edge2 *edge, double slack)
{
    double along[2];
    for (int i = edge_cut_by_line(edge, cast->origin, cast->direction, along); i-- > 0;) {
        if (along[i] >= 0 && along[i] <= cast->reach) {
            const edge_point place =
                edge_at_point(edge, d2_add_scaled(cast->origin, cast->direction, along[i]));
            int end;
            if (d2_dot(place.normal, cast->direction) < 0 &&
                edge_margin(edge, place, &end) >= -slack) {
                cast->reach = along[i];
                cast->normal = place.normal;
                cast->has_hit = true;
            }
        }
    }
}

bool region_cast_ray(const region *shape, orr_vec2 origin, orr_vec2 direction, double reach,
                     double *distance, orr_vec2 *normal)
{
    ray cast = {.origin = origin, .direction = direction, .reach = reach};
    if (shape->form == REGION_HALF_PLANE) {
        cast_at_edge(&cast, shape->edges, INFINITY);
    } else {
        cast.slack = ray_slack * (d2_length(origin) + d2_length(shape->centre) + shape->radius);
        for (uint32_t node = 0; node < shape->nodes[0].after;) {
            if (!may_enter(&cast, shape->nodes[node].bounds)) {
                node = shape->nodes[node].after;
                continue;
            }
            if (is_leaf(shape, node)) {
                cast_at_edge(&cast, &shape->edges[shape->nodes[node].edge], cast.slack);
            }
            node++;
        }
    }
    if (cast.has_hit) {
        *distance = cast.reach;
        *normal = cast.normal;
    }
    return cast.has_hit;
}
