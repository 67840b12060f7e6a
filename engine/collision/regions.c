// Contacts between two flat shapes: a quick path for each common pair, and one for any.
#include "collision/region_pair.h"

// As a share of the thinner shape's core radius, so that no shape is all corner zone.
static const double most_tolerance = 0.05;
// In tolerances: far above rounding, and far below anything that shows.
static const double slack_per_tolerance = 1e-3;

enum {
    // About as many edges can be looked at in the time that two boxes take.
    EDGES_PER_EFFORT = 8,
    // Shapes that are deep in each other have their way out, and need not have every contact.
    MOST_EDGES_WHEN_DEEP = 2048
};

// The disc's contact with the place on the host that is `distance` from its centre.
static void meet_disc_at(region_pair *pair, edge_point place, double distance, double radius,
                         uint32_t part, int branch)
{
    const double disc_radius = pair->shapes[GUEST]->radius;
    const facing contact = {place,
                            distance - disc_radius,
                            {radius, disc_radius},
                            {part, edge_part(0)},
                            (uint32_t)branch};
    if (contact.gap >= -pair->shallow && contact.gap <= pair->reach) {
        pair_add_facing(pair, HOST, &contact);
    }
}

// Takes in the true gap between convex shapes. Returns whether there are contacts to look for.
static bool settle_gap(region_pair *pair, int side, edge_point from, double gap)
{
    if (gap > pair->reach) {
        pair->found->distance = gap;
    } else if (gap < -pair->shallow) {
        pair_add_way_out(pair, side, from, gap);
    }
    return gap <= pair->reach && gap >= -pair->shallow;
}

static void meet_disc_once(region_pair *pair, edge_point place, double distance, double radius,
                           uint32_t part)
{
    if (settle_gap(pair, HOST, place, distance - pair->shapes[GUEST]->radius)) {
        meet_disc_at(pair, place, distance, radius, part, 0);
    }
}

static void meet_discs(region_pair *pair, orr_vec2 centre)
{
    const region *host = pair->shapes[HOST];
    const orr_vec2 offset = d2_sub(centre, host->centre);
    const orr_vec2 normal = direction_of(offset, (orr_vec2){0, 1});
    meet_disc_once(pair, (edge_point){d2_add_scaled(host->centre, normal, host->radius), normal},
                   d2_length(offset) - host->radius, host->radius, edge_part(0));
}

// Serves a half plane too. The nearest point is on the edge whose line the centre is most above.
static void meet_disc_and_polygon(region_pair *pair, orr_vec2 centre)
{
    const region *host = pair->shapes[HOST];
    uint32_t index = 0;
    double height = -INFINITY;
    for (uint32_t i = 0; i < host->edge_count; i++) {
        const double above =
            d2_dot(d2_sub(centre, host->edges[i].ends[0]), host->edges[i].normals[0]);
        index = above > height ? i : index;
        height = max_double(above, height);
    }
    const edge2 *edge = &host->edges[index];
    const edge_point foot = {d2_add_scaled(centre, edge->normals[0], -height), edge->normals[0]};
    int end;
    if (host->form == REGION_HALF_PLANE || height <= 0 || edge_margin(edge, foot, &end) >= 0) {
        meet_disc_once(pair, foot, height, INFINITY, edge_part(index));
    } else {
        const orr_vec2 offset = d2_sub(centre, edge->ends[end]);
        meet_disc_once(pair, (edge_point){edge->ends[end], direction_of(offset, foot.normal)},
                       d2_length(offset), 0,
                       corner_part((index + (uint32_t)end) % host->edge_count));
    }
}

static void meet_disc_and_edge(region_pair *pair, orr_vec2 centre, uint32_t index)
{
    const edge2 *edge = &pair->shapes[HOST]->edges[index];
    edge_point feet[MOST_FACINGS];
    const int count = edge_feet(edge, centre, feet);
    for (int i = 0; i < count; i++) {
        int end;
        const double distance = d2_dot(d2_sub(centre, feet[i].point), feet[i].normal);
        // Seen from behind, an edge is the far side of a thin wall.
        if (distance > 0 && edge_margin(edge, feet[i], &end) >= -pair->slack) {
            meet_disc_at(pair, feet[i], distance, edge_radius(edge, feet[i].normal),
                         edge_part(index), i);
        }
    }
    if (edge->joins[0] == JOIN_CORNER) {
        const orr_vec2 offset = d2_sub(centre, edge->ends[0]);
        const edge_point corner = {edge->ends[0], direction_of(offset, edge->normals[0])};
        if (corner_faces(edge, 0, corner.normal)) {
            meet_disc_at(pair, corner, d2_length(offset), 0, corner_part(index), 0);
        }
    }
}

static void meet_disc_and_any(region_pair *pair, orr_vec2 centre)
{
    const region *host = pair->shapes[HOST];
    const double radius = pair->shapes[GUEST]->radius;
    edge_point nearest;
    const double distance = region_nearest(host, centre, &nearest);
    if (host->form == REGION_OVAL) {
        meet_disc_once(pair, nearest, distance, edge_radius(host->edges, nearest.normal),
                       edge_part(0));
    } else if (distance <= 0) {
        pair_add_way_out(pair, HOST, nearest, distance - radius);
    } else if (settle_gap(pair, HOST, nearest, distance - radius) || pair->found->is_deep) {
        pair->found->distance = distance - radius;
        const bounds2 near = bounds2_around(centre, radius);
        for (uint32_t cursor = 0, i; region_next_edge(host, near, pair->reach, &cursor, &i);) {
            pair->edges_seen++;
            meet_disc_and_edge(pair, centre, i);
        }
    }
}

static void meet_half_plane(region_pair *pair)
{
    const region *guest = pair->shapes[GUEST];
    const edge2 *line = pair->shapes[HOST]->edges;
    const pose2 at = pair->guest_at;
    const edge_point under = edge_at_point(line, pose2_to_world(at, guest->centre));
    const double gap = d2_dot(d2_sub(at.position, line->ends[0]), under.normal) -
                       region_extent(guest, d2_unrotate(at.turn, d2_scale(under.normal, -1)));
    if (!settle_gap(pair, HOST, under, gap)) {
        return;
    }
    pair->edges_seen += guest->edge_count;
    edge2 stretch = *line;
    stretch.ends[0] = d2_add_scaled(under.point, edge_heading(under.normal), -2 * guest->radius);
    stretch.ends[1] = d2_add_scaled(under.point, edge_heading(under.normal), 2 * guest->radius);
    for (uint32_t i = 0; i < guest->edge_count; i++) {
        const edge2 moved = edge_moved(&guest->edges[i], at);
        meet_edges(pair, (pair_edge){&moved, i, GUEST}, (pair_edge){&stretch, 0, HOST});
    }
}

static void meet_ovals(region_pair *pair)
{
    const edge2 guest = edge_moved(pair->shapes[GUEST]->edges, pair->guest_at);
    const edge2 *host = pair->shapes[HOST]->edges;
    edge_point places[MOST_FACINGS][2];
    (void)edges_facing(&guest, host, places);
    const edge_point from = places[0][GUEST];
    const facing contact = {from,
                            d2_dot(d2_sub(places[0][HOST].point, from.point), from.normal),
                            {edge_radius(&guest, from.normal), edge_radius(host, from.normal)},
                            {edge_part(0), edge_part(0)},
                            0};
    if (settle_gap(pair, GUEST, from, contact.gap)) {
        pair_add_facing(pair, GUEST, &contact);
    }
}

// From the circle round the smaller shape to the larger, whose own circle says nothing of what is
// in its hollow.
static double gap_to_smaller_circle(const region_pair *pair)
{
    const region *guest = pair->shapes[GUEST];
    const region *host = pair->shapes[HOST];
    edge_point nearest;
    if (guest->radius <= host->radius) {
        return region_nearest(host, pose2_to_world(pair->guest_at, guest->centre), &nearest) -
               guest->radius;
    }
    return region_nearest(guest, pose2_to_local(pair->guest_at, host->centre), &nearest) -
           host->radius;
}

static void meet_any(region_pair *pair)
{
    const double least_gap = gap_to_smaller_circle(pair);
    if (least_gap > pair->reach) {
        pair->found->distance = least_gap;
        return;
    }
    const region *guest = pair->shapes[GUEST];
    const region *host = pair->shapes[HOST];
    const bool overlaps = find_overlap(pair);
    if (!overlaps) {
        pair->least_gap = -pair->slack;
    }
    const uint32_t most =
        pair->found->is_deep ? pair->edges_seen + MOST_EDGES_WHEN_DEEP : UINT32_MAX;
    for (uint32_t i = 0; i < guest->edge_count && pair->edges_seen++ < most; i++) {
        const edge2 moved = edge_moved(&guest->edges[i], pair->guest_at);
        const bounds2 near = edge_bounds(&moved);
        const double reach = pair_corner_reach(pair);
        for (uint32_t cursor = 0, k; region_next_edge(host, near, reach, &cursor, &k);) {
            pair->edges_seen++;
            meet_edges(pair, (pair_edge){&moved, i, GUEST}, (pair_edge){&host->edges[k], k, HOST});
        }
    }
    if (overlaps) {
        pair->found->distance = min_double(pair->found->distance, pair->slack);
    }
}

static void meet(region_pair *pair)
{
    const region *guest = pair->shapes[GUEST];
    const region_form host = pair->shapes[HOST]->form;
    if (guest->form == REGION_DISC) {
        const orr_vec2 centre = pose2_to_world(pair->guest_at, guest->centre);
        if (host == REGION_DISC) {
            meet_discs(pair, centre);
        } else if (host == REGION_POLYGON || host == REGION_HALF_PLANE) {
            meet_disc_and_polygon(pair, centre);
        } else {
            meet_disc_and_any(pair, centre);
        }
    } else if (host == REGION_HALF_PLANE) {
        meet_half_plane(pair);
    } else if (guest->form == REGION_POLYGON && host == REGION_POLYGON) {
        meet_polygons(pair);
    } else if (guest->form == REGION_OVAL && host == REGION_OVAL) {
        meet_ovals(pair);
    } else {
        meet_any(pair);
    }
}

static uint32_t cost_to_move(const region *shape)
{
    if (shape->form == REGION_HALF_PLANE) {
        return UINT32_MAX;
    }
    return shape->form == REGION_DISC ? 0 : shape->edge_count;
}

static region_contact in_world(region_contact contact, pose2 host_at)
{
    contact.point = pose2_to_world(host_at, contact.point);
    contact.normal = d2_rotate(host_at.turn, contact.normal);
    return contact;
}

static void finish(region_contacts *found, pose2 host_at)
{
    for (uint32_t i = 0; i < found->count; i++) {
        const region_contact contact = in_world(found->items[i], host_at);
        uint32_t at = i;
        for (; at > 0 && found->items[at - 1].feature > contact.feature; at--) {
            found->items[at] = found->items[at - 1];
        }
        found->items[at] = contact;
    }
    if (found->is_deep) {
        found->way_out = in_world(found->way_out, host_at);
        found->distance = min_double(found->distance, found->way_out.gap);
    }
}

void collide_regions(const region *a, pose2 a_at, const region *b, pose2 b_at, region_limits limits,
                     region_contacts *found)
{
    const bool guest_is_b = cost_to_move(b) < cost_to_move(a);
    const region *guest = guest_is_b ? b : a;
    const region *host = guest_is_b ? a : b;
    const pose2 host_at = guest_is_b ? a_at : b_at;
    const pose2 in_world_at = guest_is_b ? b_at : a_at;
    const pose2 guest_at = {pose2_to_local(host_at, in_world_at.position),
                            d2_unrotate(host_at.turn, in_world_at.turn)};
    found->count = 0;
    found->is_deep = false;
    found->slipping = INFINITY;
    found->effort = 1;
    found->distance =
        guest->form == REGION_HALF_PLANE
            ? (double)INFINITY
            : d2_length(d2_sub(pose2_to_world(guest_at, guest->centre), host->centre)) -
                  guest->radius - host->radius;
    if (found->distance > limits.reach) {
        return;
    }
    found->distance = limits.reach;
    const double thinner = min_double(a->core_radius, b->core_radius);
    const double tolerance = min_double(limits.tolerance, most_tolerance * thinner);
    const double shallow = min_double(limits.shallow, (a->core_radius + b->core_radius) / 2);
    region_pair pair = {.shapes = {guest, host},
                        .guest_at = guest_at,
                        .guest_is_b = guest_is_b,
                        .reach = limits.reach,
                        .tolerance = tolerance,
                        .shallow = shallow,
                        .corner_zone = 2 * tolerance,
                        .slack = slack_per_tolerance * tolerance,
                        .least_gap = -shallow,
                        .least_corner_gap = -shallow,
                        .found = found};
    meet(&pair);
    found->effort += pair.edges_seen / EDGES_PER_EFFORT;
    finish(found, host_at);
}
