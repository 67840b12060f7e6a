// Where the knots of a rope or a net start: evenly spaced, and then let down to take up the slack.
#ifndef ORRERY_WORLD_DRAPE_H
#define ORRERY_WORLD_DRAPE_H

#include <orrery/base.h>

#include "orrery/v1/joint.pb-c.h"

/// A knot's place in the grid.
typedef struct knot {
    uint32_t i, j;
} knot;

/// A rope is a grid whose last j is 0, from its first corner to its second.
typedef struct drape {
    /// In order around it.
    orr_vec3 corners[4];
    knot last;
    Orrery__V1__Pinning pinning;
    /// How far its middle hangs from the flat.
    orr_vec3 sag;
} drape;

/// Sets `sag`, so that the middle strand along i is longer by the share `slack`.
void drape_let_down(drape *self, double slack, orr_vec3 gravity);

orr_vec3 drape_position(const drape *self, knot at);

#endif
