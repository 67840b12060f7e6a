// Whether two flat shapes of any form overlap, whether deeply, and how to part them if so.
#include "collision/region_pair.h"

enum {
    // Each costs a pass over a shape's edges.
    MOST_WAYS_TRIED = 32
};

typedef struct overlap_search {
    region_pair *pair;
    pose2 at[2];
    bool edges_meet;
    int ways_tried;
    double depth; ///< The greatest that a probe or a crossing has shown.
} overlap_search;

static bool has_tried_enough(const overlap_search *search)
{
    return search->ways_tried >= MOST_WAYS_TRIED;
}

// One way out is for the other shape to clear the tangent at this place.
static void try_way_out(overlap_search *search, int side, edge_point place)
{
    if (has_tried_enough(search)) {
        return;
    }
    search->ways_tried++;
    const pose2 at = search->at[!side];
    const orr_vec2 inward = d2_scale(place.normal, -1);
    const double depth = region_extent(search->pair->shapes[!side], d2_unrotate(at.turn, inward)) +
                         d2_dot(d2_sub(at.position, place.point), inward);
    pair_add_way_out(search->pair, side, place, -max_double(depth, 0));
}

// Looks for a point, given in the frame of its own shape, deeper than `depth` in the other.
static void probe(overlap_search *search, int side, orr_vec2 point, double depth)
{
    const region *other = search->pair->shapes[!side];
    const pose2 at = search->at[!side];
    const orr_vec2 local = pose2_to_local(at, pose2_to_world(search->at[side], point));
    edge_point nearest;
    if (bounds2_gap(other->nodes[0].bounds, bounds2_around(local, 0)) >= 0) {
        return;
    }
    const double within = -region_nearest(other, local, &nearest);
    search->depth = max_double(search->depth, within);
    if (within > depth) {
        try_way_out(
            search, !side,
            (edge_point){pose2_to_world(at, nearest.point), d2_rotate(at.turn, nearest.normal)});
    }
}

static void probe_edges(overlap_search *search, int side)
{
    const region *shape = search->pair->shapes[side];
    const region *other = search->pair->shapes[!side];
    const orr_vec2 centre =
        pose2_to_local(search->at[side], pose2_to_world(search->at[!side], other->centre));
    const bounds2 near = bounds2_around(centre, other->radius);
    for (uint32_t cursor = 0, i;
         !has_tried_enough(search) && region_next_edge(shape, near, 0, &cursor, &i);) {
        search->pair->edges_seen += 2;
        probe(search, side, shape->edges[i].ends[0], search->pair->shallow);
        probe(search, side, edge_middle(&shape->edges[i]).point, search->pair->shallow);
    }
}

static double nearest_end(const edge2 *edge, const edge2 *other)
{
    edge_point nearest;
    if (edge_is_whole(edge)) {
        return INFINITY;
    }
    const double first = fabs(edge_nearest(other, edge->ends[0], &nearest));
    return min_double(first, fabs(edge_nearest(other, edge->ends[1], &nearest)));
}

// From a crossing, a shallow overlap runs on until one edge ends, or curves back out.
static void examine_crossing(overlap_search *search, const edge2 *const edges[2],
                             const orr_vec2 *meetings, int count)
{
    const double shallow = search->pair->shallow;
    edge_point places[MOST_FACINGS][2];
    bool curves_back = false;
    for (int i = edges_facing(edges[GUEST], edges[HOST], places); i-- > 0;) {
        const double gap =
            d2_dot(d2_sub(places[i][HOST].point, places[i][GUEST].point), places[i][GUEST].normal);
        curves_back |= fabs(gap) <= shallow;
        for (int side = GUEST; side <= HOST && gap < -shallow; side++) {
            if (edge_spans(edges[side], places[i][side])) {
                probe(search, side, pose2_to_local(search->at[side], places[i][side].point),
                      shallow);
            }
        }
    }
    const double to_end =
        min_double(nearest_end(edges[GUEST], edges[HOST]), nearest_end(edges[HOST], edges[GUEST]));
    search->depth = max_double(search->depth, curves_back ? 0 : to_end);
    if (curves_back || to_end <= shallow) {
        return;
    }
    for (int i = 0; i < count; i++) {
        try_way_out(search, GUEST, edge_at_point(edges[GUEST], meetings[i]));
        try_way_out(search, HOST, edge_at_point(edges[HOST], meetings[i]));
    }
}

static void find_crossings(overlap_search *search, const edge2 *guest)
{
    region_pair *pair = search->pair;
    const region *host = pair->shapes[HOST];
    const bounds2 near = edge_bounds(guest);
    for (uint32_t cursor = 0, i;
         !has_tried_enough(search) && region_next_edge(host, near, pair->slack, &cursor, &i);) {
        pair->edges_seen++;
        const edge2 *const edges[2] = {guest, &host->edges[i]};
        orr_vec2 meetings[MOST_MEETINGS];
        const int count = edge_meetings(guest, edges[HOST], pair->slack, meetings);
        if (count > 0) {
            search->edges_meet = true;
            examine_crossing(search, edges, meetings, count);
        }
    }
}

bool find_overlap(region_pair *pair)
{
    overlap_search search = {.pair = pair, .at = {pair->guest_at, {D2_ZERO, {1, 0}}}};
    const region *guest = pair->shapes[GUEST];
    for (uint32_t i = 0; i < guest->edge_count && !has_tried_enough(&search); i++) {
        const edge2 moved = edge_moved(&guest->edges[i], pair->guest_at);
        find_crossings(&search, &moved);
    }
    for (int side = GUEST; side <= HOST; side++) {
        const region *shape = pair->shapes[side];
        // With no edges meeting, a shape is all inside the other or all outside.
        const double depth = max_double(pair->shallow - shape->core_radius, 0);
        probe(&search, side, shape->core, search.edges_meet ? depth : 0);
        if (search.edges_meet) {
            probe_edges(&search, side);
        }
    }
    if (!pair->found->is_deep) {
        pair->least_corner_gap = -2 * search.depth - pair->corner_zone;
    }
    return search.edges_meet || pair->found->is_deep;
}
