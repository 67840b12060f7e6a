// Contacts between two convex polygons.
#include "collision/region_pair.h"

/// How far each corner of one polygon is above the line of each edge of the other.
typedef double corner_heights[MOST_POLYGON_EDGES][MOST_POLYGON_EDGES];

// Returns the widest gap that the line of one of `edges` shows, and the edge.
static double measure_heights(const edge2 *edges, uint32_t count, const edge2 *corners,
                              uint32_t corner_count, corner_heights heights, uint32_t *widest)
{
    double gap = -INFINITY;
    for (uint32_t i = 0; i < count; i++) {
        double least = INFINITY;
        for (uint32_t k = 0; k < corner_count; k++) {
            heights[i][k] =
                d2_dot(d2_sub(corners[k].ends[0], edges[i].ends[0]), edges[i].normals[0]);
            least = min_double(least, heights[i][k]);
        }
        *widest = least > gap ? i : *widest;
        gap = max_double(least, gap);
    }
    return gap;
}

static void meet_polygon_corners(region_pair *pair, const edge2 *guests)
{
    const region *host = pair->shapes[HOST];
    const double reach = pair_corner_reach(pair);
    for (uint32_t i = 0; i < pair->shapes[GUEST]->edge_count; i++) {
        for (uint32_t k = 0; k < host->edge_count; k++) {
            if (d2_length_squared(d2_sub(guests[i].ends[0], host->edges[k].ends[0])) <=
                reach * reach) {
                meet_corners(pair, (pair_edge){&guests[i], i, GUEST},
                             (pair_edge){&host->edges[k], k, HOST});
            }
        }
    }
}

// Quicker than moving each edge, since neighbours share a corner and a normal. It sets only what a
// straight edge has.
static void move_polygon(const edge2 *edges, uint32_t count, pose2 by, edge2 *moved)
{
    for (uint32_t i = 0; i < count; i++) {
        edge2 *edge = &moved[i];
        edge2 *before = &moved[i > 0 ? i - 1 : count - 1];
        edge2 *after = &moved[i + 1 < count ? i + 1 : 0];
        const orr_vec2 normal = d2_rotate(by.turn, edges[i].normals[0]);
        edge->ends[0] = before->ends[1] = pose2_to_world(by, edges[i].ends[0]);
        edge->normals[0] = edge->normals[1] = before->beside[1] = after->beside[0] = normal;
        edge->bulge = 0;
        edge->kind = EDGE_STRAIGHT;
        edge->joins[0] = edge->joins[1] = JOIN_CORNER;
    }
}

// The separating axis test says how deep they are, and which corners are near which edges.
void meet_polygons(region_pair *pair)
{
    const uint32_t counts[2] = {pair->shapes[GUEST]->edge_count, pair->shapes[HOST]->edge_count};
    edge2 moved[MOST_POLYGON_EDGES];
    move_polygon(pair->shapes[GUEST]->edges, counts[GUEST], pair->guest_at, moved);
    const edge2 *const edges[2] = {moved, pair->shapes[HOST]->edges};
    corner_heights heights[2];
    uint32_t widest[2] = {0, 0};
    double gaps[2];
    for (int side = HOST; side >= GUEST; side--) {
        gaps[side] = measure_heights(edges[side], counts[side], edges[!side], counts[!side],
                                     heights[side], &widest[side]);
        if (gaps[side] > pair->reach) {
            pair->found->distance = gaps[side];
            return;
        }
    }
    const int best = gaps[HOST] >= gaps[GUEST];
    if (gaps[best] < -pair->shallow) {
        const edge2 *edge = &edges[best][widest[best]];
        const orr_vec2 other = best == HOST
                                   ? pose2_to_world(pair->guest_at, pair->shapes[GUEST]->core)
                                   : pair->shapes[HOST]->core;
        pair_add_way_out(pair, best, edge_at_point(edge, other), gaps[best]);
        return;
    }
    // A corner that is much deeper than the whole overlap is behind the wrong edge.
    pair->least_gap = 2 * min_double(gaps[best], 0) - pair->slack;
    for (int side = HOST; side >= GUEST; side--) {
        for (uint32_t i = 0; i < counts[side]; i++) {
            for (uint32_t k = 0; k < counts[!side]; k++) {
                if (heights[side][i][k] <= pair->reach && heights[side][i][k] >= pair->least_gap) {
                    meet_corner_and_edge(pair, (pair_edge){&edges[!side][k], k, !side},
                                         (pair_edge){&edges[side][i], i, side});
                }
            }
        }
    }
    meet_polygon_corners(pair, moved);
    if (gaps[best] <= 0) {
        pair->found->distance = gaps[best];
    }
}
