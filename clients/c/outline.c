// An outline's edges, whichever of its two forms it was described in.
#include "outline.h"

#include <stdlib.h>

// A list that is too short leaves the default.
static void copy_pair(double to[2], const double *from, size_t count)
{
    if (count >= 2) {
        to[0] = from[0];
        to[1] = from[1];
    }
}

// A polygon may be closed by giving its first point again.
static size_t count_sides(const double *points, size_t count)
{
    const bool repeats_first =
        count > 1 && points[0] == points[2 * count - 2] && points[1] == points[2 * count - 1];
    return count - repeats_first;
}

static void copy_edge(orr_client_edge *edge, const Orrery__V1__Edge *from)
{
    copy_pair(edge->to, from->to, from->n_to);
    edge->radii[0] = edge->radii[1] = from->radius;
    copy_pair(edge->radii, from->radii, from->n_radii);
    edge->angle = from->angle;
    edge->clockwise = from->clockwise;
    edge->long_way = from->long_way;
}

bool outline_copy(orr_client_shape *shape, const Orrery__V1__Outline *from)
{
    const size_t count =
        from->n_edges ? from->n_edges : count_sides(from->points, from->n_points / 2);
    if (count == 0)
        return true;
    orr_client_edge *edges = calloc(count, sizeof *edges);
    if (!edges)
        return false;
    for (size_t i = 0; i < count; i++) {
        const size_t next = (i + 1) % count;
        if (from->n_edges)
            copy_edge(&edges[i], from->edges[i]);
        else
            copy_pair(edges[i].to, &from->points[2 * next], 2);
        copy_pair(edges[next].from, edges[i].to, 2);
    }
    shape->edges = edges;
    shape->edge_count = count;
    return true;
}
