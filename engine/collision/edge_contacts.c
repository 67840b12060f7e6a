// Contacts between the corners and edges of two flat shapes.
#include "collision/ovals.h"
#include "collision/region_pair.h"

// A corner still counts against a flat or hollow edge while its own edges dip towards that by this
// sine, so that a box which is about to lie flat has both of its contacts.
static const double most_dip = 0.3;
// Two corners can meet along a fan of normals. These are cosines of its width. Under 60 degrees,
// any normal in it is a fair one. Over 100, the corners are tips that point at each other.
static const double least_square_fan = 0.5;
static const double least_sharp_fan = -0.17;
// In corner zones: how far back a tip may be cut. It is reached by two tips of 7 degrees.
static const double deepest_cut = 8;
// A sine that is 0 but for rounding.
static const double hair = 1e-9;
// Edges run past their ends by this share of the gap too, or the second contact of two equal boxes
// could fall between them when one is tilted.
static const double slack_per_gap = 1e-3;

static orr_vec2 negated(orr_vec2 vector)
{
    return (orr_vec2){-vector.x, -vector.y};
}

/// Directions from `first` anticlockwise to `last`, through half a turn at most.
typedef struct fan {
    orr_vec2 first, last;
} fan;

static fan fan_at(const edge2 *edge, int end)
{
    return end ? (fan){edge->normals[1], edge->beside[1]}
               : (fan){edge->beside[0], edge->normals[0]};
}

// Not of unit length. Each of its two terms is 0 where the other is at its best.
static orr_vec2 fan_middle(fan range)
{
    return d2_add(d2_add(range.first, range.last), d2_left(d2_sub(range.first, range.last)));
}

static bool fan_holds(fan range, orr_vec2 direction, double slack)
{
    return d2_cross(range.first, direction) >= -slack &&
           d2_cross(direction, range.last) >= -slack && d2_dot(fan_middle(range), direction) > 0;
}

bool corner_faces(const edge2 *edge, int end, orr_vec2 direction)
{
    return fan_holds(fan_at(edge, end), direction, hair);
}

typedef enum corner_meeting {
    MEET_EXACTLY,
    MEET_SQUARELY, ///< They slip by: either edge's normal would be wrong for half of the motions.
    MEET_SHARPLY,
} corner_meeting;

typedef struct corner_pair {
    corner_meeting meeting;
    orr_vec2 axis; ///< The middle of the fan, from the first corner to the second.
    double slope;  ///< The tangent of half of the fan.
} corner_pair;

static corner_pair pair_corners(fan own, fan others)
{
    const fan turned = {negated(others.first), negated(others.last)};
    const fan shared = {d2_cross(own.first, turned.first) > 0 ? turned.first : own.first,
                        d2_cross(own.last, turned.last) > 0 ? own.last : turned.last};
    const double cosine = d2_dot(shared.first, shared.last);
    if (cosine > least_square_fan || d2_cross(shared.first, shared.last) < -most_dip) {
        return (corner_pair){.meeting = MEET_EXACTLY};
    }
    const orr_vec2 axis = direction_of(fan_middle(shared), shared.first);
    if (!fan_holds(own, axis, hair) || !fan_holds(turned, axis, hair)) {
        return (corner_pair){.meeting = MEET_EXACTLY};
    }
    return (corner_pair){cosine > least_sharp_fan ? MEET_SQUARELY : MEET_SHARPLY, axis,
                         sqrt((1 - cosine) / max_double(1 + cosine, hair))};
}

static double tip_cut(const region_pair *pair, const corner_pair *corners)
{
    return pair->corner_zone * min_double(corners->slope, deepest_cut);
}

// Tips that have gone farther past each other than is shallow are left to their edges.
static bool tips_are_in_line(const region_pair *pair, const corner_pair *corners, orr_vec2 offset)
{
    return corners->meeting == MEET_SHARPLY &&
           fabs(d2_cross(corners->axis, offset)) <= pair->corner_zone &&
           d2_dot(corners->axis, offset) + tip_cut(pair, corners) >= -pair->shallow;
}

static void let_slip(region_pair *pair, double gap)
{
    pair->found->slipping = min_double(pair->found->slipping, gap);
    pair->found->distance = min_double(pair->found->distance, gap);
}

// Whether a corner's contact with an edge gives way, for being near the corner at that edge's end.
static bool yields_to_corner(region_pair *pair, const edge2 *corner, const edge2 *other, int end,
                             double margin, double gap)
{
    if (other->joins[end] != JOIN_CORNER || corner->joins[0] != JOIN_CORNER ||
        margin > 2 * deepest_cut * (pair->corner_zone + fabs(gap))) {
        return false;
    }
    const corner_pair corners = pair_corners(fan_at(corner, 0), fan_at(other, end));
    if (corners.meeting == MEET_EXACTLY) {
        return false;
    }
    // The way out past the next edge is shorter. A tie keeps both.
    if (margin < -gap * corners.slope * (1 - slack_per_gap)) {
        return true;
    }
    const bool slips =
        corners.meeting == MEET_SQUARELY
            ? margin < pair->corner_zone
            : tips_are_in_line(pair, &corners, d2_sub(other->ends[end], corner->ends[0]));
    if (slips) {
        let_slip(pair, gap);
    }
    return slips;
}

static bool is_in_range(const region_pair *pair, double gap)
{
    return gap <= pair->reach && gap >= pair->least_gap;
}

// What has sunk into a nook is past the ends of both of its edges.
static bool is_on_edge(const region_pair *pair, const edge2 *edge, int end, double margin,
                       double gap)
{
    const bool is_in_nook = edge->joins[end] == JOIN_NOOK && gap < 0;
    return margin >= -(is_in_nook ? pair->shallow : pair->slack + slack_per_gap * fabs(gap));
}

void meet_corner_and_edge(region_pair *pair, pair_edge corner, pair_edge other)
{
    const edge2 *own = corner.edge;
    const edge2 *edge = other.edge;
    if (own->joins[0] != JOIN_CORNER &&
        !(own->joins[0] == JOIN_SHOULDER && edge->kind == EDGE_STRAIGHT)) {
        return;
    }
    edge_point feet[MOST_FACINGS];
    const int count = edge_feet(edge, own->ends[0], feet);
    for (int i = 0; i < count; i++) {
        const edge_point foot = feet[i];
        const double gap = d2_dot(d2_sub(own->ends[0], foot.point), foot.normal);
        if (!is_in_range(pair, gap) || gap < pair->least_corner_gap ||
            !fan_holds(fan_at(own, 0), negated(foot.normal), edge->bulge > 0 ? hair : most_dip)) {
            continue;
        }
        int end;
        const double margin = edge_margin(edge, foot, &end);
        if (is_on_edge(pair, edge, end, margin, gap) &&
            !yields_to_corner(pair, own, edge, end, margin, gap)) {
            const facing contact = {foot,
                                    gap,
                                    {edge_radius(edge, foot.normal), 0},
                                    {edge_part(other.index), corner_part(corner.index)},
                                    (uint32_t)i};
            pair_add_facing(pair, other.side, &contact);
        }
    }
}

double pair_corner_reach(const region_pair *pair)
{
    return max_double(pair->reach, pair->shallow + (deepest_cut + 1) * pair->corner_zone);
}

void meet_corners(region_pair *pair, pair_edge guest, pair_edge host)
{
    const orr_vec2 offset = d2_sub(host.edge->ends[0], guest.edge->ends[0]);
    const double reach = pair_corner_reach(pair);
    if (guest.edge->joins[0] != JOIN_CORNER || host.edge->joins[0] != JOIN_CORNER ||
        d2_length_squared(offset) > reach * reach) {
        return;
    }
    const double distance = d2_length(offset);
    const corner_pair corners = pair_corners(fan_at(guest.edge, 0), fan_at(host.edge, 0));
    facing contact = {.from = {guest.edge->ends[0], direction_of(offset, corners.axis)},
                      .gap = distance,
                      // So close, a normal that followed the corners would spin without bound.
                      .radii = {0, distance > pair->tolerance ? 0 : (double)INFINITY},
                      .parts = {corner_part(guest.index), corner_part(host.index)}};
    const bool are_nearest = corner_faces(guest.edge, 0, contact.from.normal) &&
                             corner_faces(host.edge, 0, negated(contact.from.normal));
    const bool are_in_line = tips_are_in_line(pair, &corners, offset);
    if (are_nearest && (are_in_line || corners.meeting == MEET_SQUARELY)) {
        let_slip(pair, distance);
    }
    if (are_in_line) {
        const double cut = tip_cut(pair, &corners);
        contact.from =
            (edge_point){d2_add_scaled(contact.from.point, corners.axis, -cut / 2), corners.axis};
        contact.gap = d2_dot(offset, corners.axis) + cut;
        contact.radii[1] = INFINITY;
        if (contact.gap <= pair->reach) {
            pair_add_facing(pair, GUEST, &contact);
        }
    } else if (are_nearest && corners.meeting != MEET_SQUARELY && distance > pair->slack / 2 &&
               distance <= pair->reach) {
        pair_add_facing(pair, GUEST, &contact);
    }
}

static posed_oval oval_of(const edge2 *edge)
{
    return (posed_oval){{edge->curve.centre, edge->curve.axis}, edge->curve.radii};
}

// The normals of `edge` at which a convex one faces it.
static int normals_facing(const edge2 *edge, const edge2 *convex, orr_vec2 normals[MOST_FACINGS])
{
    if (edge->kind == EDGE_STRAIGHT) {
        normals[0] = edge->normals[0];
        return 1;
    }
    if (edge->bulge > 0 && edge->kind == EDGE_OVAL && convex->kind == EDGE_OVAL) {
        const posed_oval ovals[2] = {oval_of(edge), oval_of(convex)};
        orr_oval_separation nearest;
        (void)ovals_nearest_from(&ovals[0], &ovals[1], D2_ZERO, &nearest);
        normals[0] = nearest.normal;
        return 1;
    }
    // A circle that is too large for a circular bowl meets it only at their ends.
    if (edge->bulge < 0 && edge->kind == EDGE_CIRCULAR && convex->kind == EDGE_CIRCULAR &&
        convex->curve.radii.x > edge->curve.radii.x) {
        return 0;
    }
    const int count = curve_facings(&edge->curve, &convex->curve, edge->bulge, normals);
    for (int i = 0; i < count; i++) {
        normals[i] = d2_scale(normals[i], edge->bulge);
    }
    return count;
}

int edges_facing(const edge2 *a, const edge2 *b, edge_point places[MOST_FACINGS][2])
{
    if (a->bulge <= 0 && b->bulge <= 0) {
        return 0;
    }
    // Of two convex edges, a circular one is best taken as the second.
    const int second = b->bulge > 0 && (a->bulge <= 0 || a->kind != EDGE_CIRCULAR);
    const edge2 *edge = second ? a : b;
    const edge2 *convex = second ? b : a;
    orr_vec2 normals[MOST_FACINGS];
    const int count = normals_facing(edge, convex, normals);
    for (int i = 0; i < count; i++) {
        places[i][second] = edge_with_normal(convex, negated(normals[i]));
        places[i][!second] = edge->kind == EDGE_STRAIGHT
                                 ? edge_at_point(edge, places[i][second].point)
                                 : edge_with_normal(edge, normals[i]);
    }
    return count;
}

static bool holds_place(const region_pair *pair, const edge2 *edge, edge_point place, double gap)
{
    int end;
    const double margin = edge_margin(edge, place, &end);
    return margin >= -pair->slack || (gap < 0 && edge->joins[end] == JOIN_NOOK && margin >= gap);
}

void meet_edges(region_pair *pair, pair_edge guest, pair_edge host)
{
    edge_point places[MOST_FACINGS][2];
    const int count = edges_facing(guest.edge, host.edge, places);
    for (int i = 0; i < count; i++) {
        const edge_point from = places[i][GUEST];
        const double gap = d2_dot(d2_sub(places[i][HOST].point, from.point), from.normal);
        if (is_in_range(pair, gap) && holds_place(pair, guest.edge, from, gap) &&
            holds_place(pair, host.edge, places[i][HOST], gap)) {
            const facing contact = {
                from,
                gap,
                {edge_radius(guest.edge, from.normal), edge_radius(host.edge, from.normal)},
                {edge_part(guest.index), edge_part(host.index)},
                (uint32_t)i};
            pair_add_facing(pair, GUEST, &contact);
        }
    }
    meet_corner_and_edge(pair, guest, host);
    meet_corner_and_edge(pair, host, guest);
    meet_corners(pair, guest, host);
}
