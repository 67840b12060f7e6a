// Points, lines and segments in the plane. <orrery/plane.h> says what each result means.
#ifndef ORRERY_GEOMETRY_LINES_H
#define ORRERY_GEOMETRY_LINES_H

#include <orrery/plane.h>

#include "math/double2.h"

/// Above 0 to the left of the line, whose ends must differ.
double line_distance(orr_segment line, orr_vec2 point);

bool points_are_colinear(orr_vec2 a, orr_vec2 b, orr_vec2 c, double tolerance);

/// `slack` is a length. A segment of no length crosses nothing.
orr_crossing segment_crossing(orr_segment a, orr_segment b, double slack);

/// Concave radii are negative, a corner's is 0 and a straight edge's is INFINITY.
double contact_nearness(double radius_a, double radius_b, double tolerance);

#endif
