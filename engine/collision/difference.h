// The signed distance of any two convex cores, from their Minkowski difference.
//
// The difference is every point of b less every point of a. Along a unit normal, the gap between
// the cores is its least height. The searches return the widest gap that they have measured, so
// however they end, the answer is never above the truth. They work in double: a float cannot hold a
// normal where a small curved solid all but touches a large one.
#ifndef ORRERY_COLLISION_DIFFERENCE_H
#define ORRERY_COLLISION_DIFFERENCE_H

#include "geometry/solid_support.h"

/// In the frame of a.
typedef struct difference {
    const solid *a, *b;
    orr_vec3 offset, axes[3]; ///< Of b.
    /// A search ends within the tolerance plus this share of the gap between the solids.
    double tolerance, tolerance_share;
    /// The widest gap so far, and its normal.
    double width;
    orr_vec3 normal;
    /// Where b's core is nearest to a, or deepest in it. A search sets it unless it ends early.
    orr_vec3 witness;
} difference;

typedef struct difference_point {
    orr_vec3 at, on_b;
} difference_point;

/// A point, a segment, a triangle or a tetrahedron of the difference.
typedef struct difference_simplex {
    difference_point points[4];
    int count;
    /// Its point that is nearest to the origin, and each corner's share in that.
    orr_vec3 nearest;
    double shares[3];
} difference_simplex;

MATH_INLINE orr_vec3 difference_support_of_b(const difference *pair, orr_vec3 direction)
{
    const orr_vec3 *axes = pair->axes;
    const orr_vec3 own =
        core_support(pair->b, (orr_vec3){d3_dot(axes[0], direction), d3_dot(axes[1], direction),
                                         d3_dot(axes[2], direction)});
    return d3_add(d3_add_scaled(pair->offset, axes[0], own.x),
                  d3_add_scaled(d3_scale(axes[1], own.y), axes[2], own.z));
}

/// The lowest point along a unit normal. Notes the gap there, if it is the widest yet.
difference_point difference_probe(difference *pair, orr_vec3 normal);

/// Cuts a triangle down to the corners that share its nearest point.
void reduce_triangle(difference_simplex *simplex);

orr_vec3 simplex_witness(const difference_simplex *simplex);

/// Searches from a simplex that is cut down, and may end as soon as the gap is over `enough`.
void difference_search(difference *pair, difference_simplex *simplex, double enough);

/// The rest of that search, for a simplex that holds the origin or all but touches it.
void difference_search_within(difference *pair, const difference_simplex *start);

#endif
