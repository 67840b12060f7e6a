// Turning an outline as it is given into edges, and finding what is wrong with one.
#ifndef ORRERY_GEOMETRY_REGION_OUTLINE_H
#define ORRERY_GEOMETRY_REGION_OUTLINE_H

#include "geometry/region.h"

enum {
    /// Pairs of edges, not both straight, whose bounds overlap. Each takes microseconds to check.
    MOST_CLOSE_CURVES = 16 * MOST_EDGES
};

typedef enum outline_fault {
    OUTLINE_SOUND,
    OUTLINE_OPEN,        ///< `amount` is by how much.
    OUTLINE_SHORT_RADII, ///< `amount` is the factor that they need.
    OUTLINE_WHOLE_TURN,  ///< An arc ends where it starts.
    OUTLINE_CROSSES,
    OUTLINE_TOUCHES,
    OUTLINE_NO_AREA,
    OUTLINE_TANGLED, ///< Over MOST_CLOSE_CURVES.
} outline_fault;

typedef struct outline_report {
    outline_fault fault;
    uint32_t edge, other; ///< As they were given.
    double amount;
    orr_vec2 point;
} outline_report;

/// Lays out an outline, whose numbers are finite, in its own frame: anticlockwise, and without
/// repeated points or colinear corners. `edges` has room for those given. Returns how many are
/// left.
uint32_t outline_lay_out(const region_source *source, edge2 *edges, outline_report *report);

/// The same, and then looks for edges that meet. Returns 0 if there is a fault.
uint32_t outline_examine(const region_source *source, edge2 *edges, bounds2 *room_for_bounds,
                         outline_report *report);

/// Tells each of a closed run of edges about those beside it.
void join_edges(edge2 *edges, uint32_t count);

/// The area is negative if they run clockwise.
region_area measure_edges(const edge2 *edges, uint32_t count);

#endif
