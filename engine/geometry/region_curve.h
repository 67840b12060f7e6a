// The whole ellipse that a curved edge is a part of.
#ifndef ORRERY_GEOMETRY_REGION_CURVE_H
#define ORRERY_GEOMETRY_REGION_CURVE_H

#include "math/double2.h"

/// A whole ellipse. Equal radii make it a circle, and radii of 0 a point.
typedef struct curve2 {
    orr_vec2 centre;
    orr_vec2 axis; ///< The direction of the first radius.
    orr_vec2 radii;
} curve2;

/// `otherwise` is for a vector of no length.
MATH_INLINE orr_vec2 direction_of(orr_vec2 vector, orr_vec2 otherwise)
{
    const double length = d2_length(vector);
    return length > 1e-150 ? (orr_vec2){vector.x / length, vector.y / length} : otherwise;
}

MATH_INLINE bool curve_is_round(const curve2 *curve)
{
    return curve->radii.x == curve->radii.y;
}

/// From the centre to the point of the curve whose outward normal is the unit vector `normal`.
orr_vec2 curve_support(const curve2 *curve, orr_vec2 normal);

/// The radius of curvature there.
double curve_radius(const curve2 *curve, orr_vec2 normal);

/// In the frame in which the curve is the unit circle, and back.
orr_vec2 curve_squash(const curve2 *curve, orr_vec2 offset);
orr_vec2 curve_stretch(const curve2 *curve, orr_vec2 squashed);

/// The outward normal where the curve is nearest to a point.
orr_vec2 curve_nearest_normal(const curve2 *curve, orr_vec2 point);

enum {
    MOST_FACINGS = 4
};

/// Finds where `other` is locally nearest to `curve`: from outside if `side` is 1, and from inside
/// if it is -1. Gives the outward normals of `curve` there, and returns how many.
int curve_facings(const curve2 *curve, const curve2 *other, double side,
                  orr_vec2 normals[MOST_FACINGS]);

#endif
