// Copies an outline edge by edge, or makes one of a polygon's points.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "world/definitions.h"

static orr_vec2 point_at(const Orrery__V1__Outline *outline, size_t index)
{
    return (orr_vec2){outline->points[2 * index], outline->points[2 * index + 1]};
}

// Many formats close a polygon by giving its first point again.
static size_t corner_count(const Orrery__V1__Outline *outline)
{
    const size_t count = outline->n_points / 2;
    if (count < 2)
        return count;
    const orr_vec2 first = point_at(outline, 0);
    const orr_vec2 last = point_at(outline, count - 1);
    return count - (first.x == last.x && first.y == last.y);
}

static const Orrery__V1__Outline *outline_of(const Orrery__V1__Shape *shape)
{
    return shape->geometry_case == ORRERY__V1__SHAPE__GEOMETRY_OUTLINE ? shape->outline : NULL;
}

size_t world_edge_count(const Orrery__V1__Shape *shape)
{
    const Orrery__V1__Outline *outline = outline_of(shape);
    return outline ? outline->n_edges + corner_count(outline) : 0;
}

static bool define_polygon(const Orrery__V1__Outline *outline, orr_edge *edges, orr_shape_def *def,
                           wire_error *error)
{
    if (outline->n_start > 0 || outline->n_edges > 0)
        return world_refuse_field("points", "stands for `start` and `edges`; keep one form", error);
    const size_t count = corner_count(outline);
    if (outline->n_points % 2 != 0 || count < 3) {
        wire_fail(error, WIRE_CODE(INVALID),
                  "must be 2 numbers (x, y) for each of 3 or more corners, got %zu numbers",
                  outline->n_points);
        return wire_error_in_field(error, "points");
    }
    def->start = point_at(outline, 0);
    def->edge_count = count;
    for (size_t i = 0; i < count; i++)
        edges[i] = (orr_edge){.to = point_at(outline, (i + 1) % count)};
    return true;
}

static bool define_edge(const Orrery__V1__Edge *edge, orr_edge *def, wire_error *error)
{
    orr_vec3 to = {0, 0, 0};
    orr_vec3 radii = {edge->radius, edge->radius, 0};
    if (edge->has_radius && edge->n_radii > 0)
        return world_refuse_field("radius", "stands for equal `radii`; keep one of the two", error);
    if (!READ_NEEDED_VECTOR(edge, to, &to, error) || !READ_VECTOR(edge, radii, &radii, error))
        return false;
    const bool is_arc = edge->has_radius || edge->n_radii > 0;
    if (is_arc && !(radii.x > 0 && radii.y > 0))
        return world_refuse_field(edge->has_radius ? "radius" : "radii",
                                  "must be above 0; leave it out for a straight edge", error);
    if (!is_arc && (edge->clockwise || edge->long_way || edge->angle != 0))
        return wire_fail(error, WIRE_CODE(INVALID),
                         "is described as an arc, so it needs `radius` or `radii`");
    *def =
        (orr_edge){{to.x, to.y}, {radii.x, radii.y}, edge->angle, edge->clockwise, edge->long_way};
    return true;
}

bool world_define_outline(const Orrery__V1__Outline *outline, orr_edge *edges, orr_shape_def *def,
                          wire_error *error)
{
    def->edges = edges;
    if (outline->n_points > 0)
        return define_polygon(outline, edges, def, error);
    if (outline->n_edges == 0)
        return wire_fail(error, WIRE_CODE(INVALID), "needs `points`, or `start` and `edges`");
    orr_vec3 start = {0, 0, 0};
    if (!READ_NEEDED_VECTOR(outline, start, &start, error))
        return false;
    def->start = (orr_vec2){start.x, start.y};
    def->edge_count = outline->n_edges;
    for (size_t i = 0; i < outline->n_edges; i++)
        if (!define_edge(outline->edges[i], &edges[i], error))
            return wire_error_in_field(error, "edges[%zu]", i);
    return true;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

// Reads `prefix`, a number and "]", and moves past them.
static bool read_index(const char **text, const char *prefix, size_t *index)
{
    if (!starts_with(*text, prefix))
        return false;
    char *end;
    *index = strtoul(*text + strlen(prefix), &end, 10);
    *text = end + (*end == ']');
    return true;
}

typedef struct side_name {
    char text[96];
} side_name;

static side_name name_side(const Orrery__V1__Outline *polygon, size_t index)
{
    const orr_vec2 from = point_at(polygon, index % corner_count(polygon));
    side_name name;
    snprintf(name.text, sizeof name.text, "the edge from point %zu (%g, %g)", index, from.x,
             from.y);
    return name;
}

bool world_blame_points(const Orrery__V1__Body *body, wire_error *error)
{
    const char *rest = error->message;
    size_t shape = 0;
    size_t edge = 0;
    if (!read_index(&rest, "shapes[", &shape) || shape >= body->n_shapes)
        return false;
    const Orrery__V1__Outline *polygon = outline_of(body->shapes[shape]);
    const char *cause = strchr(rest, ':');
    if (!polygon || polygon->n_points == 0 || !cause ||
        !(starts_with(rest, ".outline.edges") || starts_with(rest, ".outline.start")))
        return false;

    // This leaves the message as it was up to the cause, and so `rest` and `cause` valid.
    const char *other = strstr(cause, "edges[");
    const char *after = other;
    size_t other_edge = 0;
    if (other && read_index(&after, "edges[", &other_edge))
        wire_fail(error, error->code, "%.*s%s%s", (int)(other - error->message), error->message,
                  name_side(polygon, other_edge).text, after);
    if (starts_with(rest, ".outline.start"))
        wire_fail(error, error->code, "point 0%s", cause);
    else if (!read_index(&rest, ".outline.edges[", &edge))
        wire_fail(error, error->code, "%s", cause + strlen(": "));
    else if (starts_with(rest, ".to"))
        wire_fail(error, error->code, "point %zu%s", (edge + 1) % corner_count(polygon), cause);
    else
        wire_fail(error, error->code, "%s%s", name_side(polygon, edge).text, cause);
    return wire_error_in_field(error, "shapes[%zu].outline.points", shape);
}
