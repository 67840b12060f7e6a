// The triangles that a convex solid may touch in a step, and the side that it is on for each.
#ifndef ORRERY_COLLISION_NEARBY_H
#define ORRERY_COLLISION_NEARBY_H

#include "collision/patches.h"

enum {
    MOST_NEARBY = 256
};

/// Measured as a patch is.
typedef struct near_triangle {
    vec3 corners[3];
    vec3 normal;  ///< On the side of the solid.
    float height; ///< Of its plane, along that normal.
    float gap;    ///< From that plane to the solid.
    float share;  ///< Of the travel, when the solid enters that plane; 0 if it does not.
    bool is_smooth;
    bool is_reversed; ///< The normal is at its back.
    /// The solid's lowest point is then over it, so its face is what the solid touches.
    bool is_beneath;
    bool holds_lowest; ///< That point is over it, even if only just.
} near_triangle;

typedef struct nearby {
    uint32_t count;
    near_triangle triangles[MOST_NEARBY];
    /// Whether the solid is so deep in the surface that it must leave by the plane of `way_out`.
    bool is_sunk;
    near_triangle way_out;
} nearby;

/// Of too many triangles it keeps, for each part of the solid, the one that is nearest.
void find_nearby(const mesh_probe *probe, nearby *found);

/// Whether the solid's centre is straight over a triangle, or within `overhang` of being so.
bool centre_is_over(const near_triangle *each, float overhang);

#endif
