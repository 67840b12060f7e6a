// The flat or straight part of a solid's core that looks most nearly in a direction, and the points
// at which two such parts face each other.
#ifndef ORRERY_COLLISION_FEATURE_H
#define ORRERY_COLLISION_FEATURE_H

#include "collision/manifold.h"

enum {
    /// A face with more is taken at every few of them.
    FEATURE_MAX_CORNERS = 32,
    /// Each edge of one feature gives two at most, and each corner of the other one.
    FEATURE_MAX_POINTS = 3 * FEATURE_MAX_CORNERS + 3,
};

/// A point, a segment, a polygon or a disc.
typedef struct feature {
    int count;
    /// Anticlockwise about the normal. A disc's lie on its rim, the first of them farthest out.
    vec3 corners[FEATURE_MAX_CORNERS];
    vec3 normal; ///< Outward; zero for a point or a segment.
    /// Of a disc; the radius is 0 for the rest.
    vec3 centre;
    float radius;
} feature;

/// `shape` lies at `at`, or at the origin if that is null. `direction` is a unit vector.
void feature_towards(const solid *shape, const pose *at, vec3 direction, feature *found);

/// Whether a cylinder or a cone shows a disc in that direction of its own frame, or else its side.
bool shows_disc(const solid *shape, vec3 direction);

/// Turns a disc's corners until the first is the farthest in a direction, unless the disc is all
/// but square to that.
void feature_aim_disc(feature *disc, vec3 direction);

/// Two features, with the unit normal from a towards b.
typedef struct feature_pair {
    feature a, b;
    vec3 normal;
    /// A little overhang is let through, so that faces which line up keep their own corners.
    float overhang;
} feature_pair;

/// The corners of the region in which one feature lies over the other, seen along the normal.
/// `window` is whichever of the two is a face that looks nearly that way. Returns their number.
int clip_features(feature_pair *pair, const feature *window, manifold_point *points);

/// The two ends of the stretch over which the features' nearest edges lie side by side, if they do.
bool find_shared_stretch(const feature_pair *pair, manifold_point ends[2]);

#endif
