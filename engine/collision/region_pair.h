// What the parts of the search for contacts between two flat shapes share.
#ifndef ORRERY_COLLISION_REGION_PAIR_H
#define ORRERY_COLLISION_REGION_PAIR_H

#include "collision/regions.h"

/// The search is made in the frame of the host, which is the shape with more to move.
enum {
    GUEST,
    HOST
};

typedef struct region_pair {
    const region *shapes[2];
    pose2 guest_at;
    bool guest_is_b;
    double reach, tolerance, shallow;
    /// Corners this near to each other are treated as meeting.
    double corner_zone;
    /// How far an edge is taken to run past its ends, so that no contact falls between two.
    double slack;
    /// A gap below this is to the far side of a shape, or is deep, and is no contact.
    double least_gap;
    /// The same for a corner, which is behind the wrong edge if it is much deeper than the overlap.
    double least_corner_gap;
    /// How many edges, and pairs of them, have been looked at one by one.
    uint32_t edges_seen;
    region_contacts *found;
} region_pair;

/// An edge in the host's frame. It answers for the corner at its start too.
typedef struct pair_edge {
    const edge2 *edge;
    uint32_t index;
    int side;
} pair_edge;

/// Two points that face each other.
typedef struct facing {
    edge_point from; ///< On one shape, with the normal towards the other.
    double gap;
    double radii[2];
    uint32_t parts[2];
    uint32_t branch; ///< Tells apart the contacts of the same two parts.
} facing;

static inline uint32_t corner_part(uint32_t edge)
{
    return 2 * edge;
}

static inline uint32_t edge_part(uint32_t edge)
{
    return 2 * edge + 1;
}

/// `side` is the shape that `from` is on. It is merged with any contact that is near enough.
void pair_add_facing(region_pair *pair, int side, const facing *contact);

/// Marks the overlap as deep, and keeps this way out if it is the shortest so far.
void pair_add_way_out(region_pair *pair, int side, edge_point from, double gap);

/// Whether the direction is between the normals on the two sides of the corner at an end.
bool corner_faces(const edge2 *edge, int end, orr_vec2 direction);

void meet_corner_and_edge(region_pair *pair, pair_edge corner, pair_edge other);
void meet_corners(region_pair *pair, pair_edge guest, pair_edge host);

/// Corners that are farther apart than this have no contact with each other.
double pair_corner_reach(const region_pair *pair);

/// Every contact between two edges and the corners at their starts.
void meet_edges(region_pair *pair, pair_edge guest, pair_edge host);

/// Finds all that there is to find for two shapes of the form REGION_POLYGON.
void meet_polygons(region_pair *pair);

/// Where the lines or ellipses of two edges are locally nearest: places on `a`, then on `b`.
int edges_facing(const edge2 *a, const edge2 *b, edge_point places[MOST_FACINGS][2]);

/// Whether two shapes of any form touch or overlap. It finds a way out if that is deep,
/// and otherwise sets `least_corner_gap`.
bool find_overlap(region_pair *pair);

#endif
