// Making a flat shape: its edges, the hierarchy of their bounds, and its circles.
#include <string.h>

#include "geometry/region_outline.h"

enum {
    // The core is looked for behind so many edges, at depths that halve so often.
    CORE_EDGES = 16,
    CORE_HALVINGS = 32,
};

region_source region_source_of(const orr_shape_def *shape)
{
    const orr_quat q = shape->rotation;
    const orr_vec2 turn = {q.w * q.w - q.z * q.z, 2 * q.w * q.z};
    region_source source = {
        .kind = shape->kind,
        .at = {d2_flatten(shape->position), direction_of(turn, (orr_vec2){1, 0})}};
    if (shape->kind == ORR_SHAPE_CIRCLE) {
        source.size = (orr_vec2){shape->radius, shape->radius};
    } else if (shape->kind == ORR_SHAPE_OVAL) {
        source.size = d2_flatten(shape->radii);
    } else if (shape->kind == ORR_SHAPE_BOX) {
        source.size = d2_flatten(shape->half_extents);
    } else if (shape->kind == ORR_SHAPE_OUTLINE) {
        source.size = shape->start;
        source.edges = shape->edges;
        source.edge_count = (uint32_t)shape->edge_count;
    }
    return source;
}

static uint32_t lay_out(const region_source *source, edge2 *edges)
{
    const orr_vec2 size = source->size;
    if (source->kind == ORR_SHAPE_OUTLINE) {
        outline_report report;
        return outline_lay_out(source, edges, &report);
    }
    if (source->kind == ORR_SHAPE_BOX) {
        const orr_vec2 corners[4] = {
            {-size.x, -size.y}, {size.x, -size.y}, {size.x, size.y}, {-size.x, size.y}};
        for (int i = 0; i < 4; i++) {
            edges[i] = edge_straight(corners[i], corners[(i + 1) % 4]);
        }
        join_edges(edges, 4);
        return 4;
    }
    const orr_vec2 tip = {size.x, 0};
    edges[0] = source->kind == ORR_SHAPE_PLANE
                   ? edge_straight(D2_ZERO, (orr_vec2){-1, 0})
                   : edge_curved(tip, tip, (curve2){D2_ZERO, {1, 0}, size}, 1);
    return 1;
}

static region_form form_of(const region *shape)
{
    if (shape->source.kind == ORR_SHAPE_PLANE) {
        return REGION_HALF_PLANE;
    }
    if (shape->edge_count == 1) {
        return shape->edges[0].kind == EDGE_CIRCULAR ? REGION_DISC : REGION_OVAL;
    }
    bool is_polygon = shape->edge_count <= MOST_POLYGON_EDGES;
    for (uint32_t i = 0; i < shape->edge_count && is_polygon; i++) {
        is_polygon =
            shape->edges[i].kind == EDGE_STRAIGHT && shape->edges[i].joins[0] == JOIN_CORNER;
    }
    return is_polygon ? REGION_POLYGON : REGION_GENERAL;
}

// Edges that follow each other lie together, so halving their run makes a good tree.
static void build_nodes(region *shape, uint32_t at, uint32_t first, uint32_t count)
{
    region_node *node = &shape->nodes[at];
    node->edge = (uint16_t)first;
    node->after = (uint16_t)(at + 2 * count - 1);
    if (count == 1) {
        node->bounds = edge_bounds(&shape->edges[first]);
        return;
    }
    const uint32_t half = count / 2;
    build_nodes(shape, at + 1, first, half);
    build_nodes(shape, at + 2 * half, first + half, count - half);
    node->bounds = bounds2_join(node[1].bounds, node[2 * half].bounds);
}

static void try_core(region *shape, orr_vec2 point)
{
    edge_point nearest;
    const double depth = -region_nearest(shape, point, &nearest);
    if (depth > shape->core_radius) {
        shape->core = point;
        shape->core_radius = depth;
    }
}

static void find_core(region *shape)
{
    shape->core = shape->edges[0].ends[0];
    try_core(shape, region_measure(shape).centroid);
    const uint32_t stride = (shape->edge_count + CORE_EDGES - 1) / CORE_EDGES;
    for (uint32_t i = 0; i < shape->edge_count; i += stride) {
        const edge_point middle = edge_middle(&shape->edges[i]);
        double depth = shape->radius;
        for (int k = 0; k < CORE_HALVINGS && depth > shape->core_radius; k++) {
            try_core(shape, d2_add_scaled(middle.point, middle.normal, -depth));
            depth /= 2;
        }
    }
}

static void find_circles(region *shape)
{
    const region_source *source = &shape->source;
    shape->centre = shape->core = source->at.position;
    if (source->kind == ORR_SHAPE_PLANE) {
        shape->radius = shape->core_radius = INFINITY;
    } else if (source->kind == ORR_SHAPE_OUTLINE) {
        shape->centre =
            d2_scale(d2_add(shape->nodes[0].bounds.low, shape->nodes[0].bounds.high), 0.5);
        shape->radius = region_reach_from(shape, shape->centre);
        find_core(shape);
    } else {
        shape->radius = source->kind == ORR_SHAPE_BOX ? d2_length(source->size)
                                                      : max_double(source->size.x, source->size.y);
        shape->core_radius = min_double(source->size.x, source->size.y);
    }
}

bool region_make_from(region *made, memory *from, const region_source *source)
{
    const size_t given = source->edge_count;
    const size_t of_others = source->kind == ORR_SHAPE_BOX ? 4 : 1;
    const size_t room = given > 0 ? given : of_others;
    const size_t node_count = 2 * room - 1;
    const size_t bytes =
        room * sizeof(edge2) + node_count * sizeof(region_node) + given * sizeof(orr_edge);
    edge2 *edges = memory_take(from, bytes);
    if (!edges) {
        *made = (region){0};
        return false;
    }
    *made = (region){.edges = edges,
                     .nodes = (region_node *)(edges + room),
                     .source = *source,
                     .held_bytes = bytes};
    if (given > 0) {
        made->source.edges =
            memcpy(made->nodes + node_count, source->edges, given * sizeof(orr_edge));
    }
    made->edge_count = lay_out(source, edges);
    for (uint32_t i = 0; i < made->edge_count; i++) {
        edges[i] = edge_moved(&edges[i], source->at);
    }
    made->form = form_of(made);
    build_nodes(made, 0, 0, made->edge_count);
    find_circles(made);
    return true;
}

bool region_make(region *made, memory *from, const orr_shape_def *shape)
{
    const region_source source = region_source_of(shape);
    return region_make_from(made, from, &source);
}

void region_release(region *shape, memory *to)
{
    memory_give(to, shape->edges, shape->held_bytes);
    *shape = (region){0};
}
