// Geometry in the plane, as the planar system uses it: lines, segments and ovals. It needs no
// system.
//
// A call that fails changes nothing and says why in `error`, which may be null.
#ifndef ORRERY_PLANE_H
#define ORRERY_PLANE_H

#include <orrery/base.h>

/// Also stands for the whole line through its ends.
typedef struct orr_segment {
    orr_vec2 from, to;
} orr_segment;

/// Above 0 to the left of the line, looking from `from` to `to`, and below 0 to its right.
ORR_API orr_status orr_line_distance(orr_segment line, orr_vec2 point, double *distance,
                                     orr_error *error);

/// Whether each point is within `tolerance` of the line through the two that are farthest apart.
ORR_API orr_status orr_points_colinear(const orr_vec2 points[3], double tolerance,
                                       bool *are_colinear, orr_error *error);

typedef struct orr_crossing {
    /// If not, the rest is 0.
    bool exists;
    orr_vec2 point;
    /// From 0 at `from` to 1 at `to`, and beyond those within the slack.
    double along_a, along_b;
} orr_crossing;

/// Each segment reaches `slack`, a length, beyond its ends. Parallel segments never cross: those
/// for which the sine of the angle between them is at most 1e-16.
ORR_API orr_status orr_segment_crossing(orr_segment a, orr_segment b, double slack,
                                        orr_crossing *crossing, orr_error *error);

/// Contacts between two edges that are closer together than this are one contact: 2 sqrt(2
/// `tolerance` R), with R = r1 r2 / (r1 + r2). A concave edge has a negative radius, a corner 0 and
/// a straight edge infinity. Where R is not positive and finite, it is 2 `tolerance`.
ORR_API orr_status orr_contact_nearness(double radius_a, double radius_b, double tolerance,
                                        double *nearness, orr_error *error);

typedef struct orr_posed_oval {
    orr_vec2 centre;
    /// The half axes.
    orr_vec2 radii;
    /// Anticlockwise from +x to the first axis, in radians.
    double angle;
} orr_posed_oval;

typedef struct orr_oval_separation {
    /// The gap; for an overlap, minus the length of the shortest move that ends it.
    double distance;
    /// Of unit length, from a towards b.
    orr_vec2 normal;
    /// On the two edges: point_b - point_a = distance normal.
    orr_vec2 point_a, point_b;
} orr_oval_separation;

/// The nearest points. Returns ORR_NO_ANSWER for an overlap deeper than 3/4 of the sum of the two
/// least radii of curvature: at that sum they stop being unique.
ORR_API orr_status orr_oval_distance(const orr_posed_oval *a, const orr_posed_oval *b,
                                     orr_oval_separation *separation, orr_error *error);

#endif
