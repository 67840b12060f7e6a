// Where a convex solid touches a mesh or a height field: a few patches, each with one normal.
#ifndef ORRERY_COLLISION_PATCHES_H
#define ORRERY_COLLISION_PATCHES_H

#include "collision/manifold.h"

enum {
    MOST_PATCHES = 8
};

/// All is in the frame of the mesh.
typedef struct mesh_probe {
    const orr_geometry *mesh;
    const solid *shape;
    pose at;
    vec3 travel;
    vec3 gravity; ///< Of any length. It tells floors from walls.
    /// As for `collide_moving`. A ledge that is lower than `skin` is taken to be flush.
    float margin, skin;
} mesh_probe;

/// In the axes of the mesh, but measured from where the solid starts.
typedef struct patch {
    /// Its points and their separations are as at the start.
    manifold touch;
    /// Of the travel, when its normal was found.
    float share;
    /// The face, edge or corner of the mesh that gave the normal. Corners may be repeated.
    vec3 feature[3];
    bool is_face; ///< That is a face, and the solid's lowest point is over it.
} patch;

typedef struct patch_set {
    uint32_t count;
    patch patches[MOST_PATCHES];
} patch_set;

/// Finds what `collide_moving` would for each triangle, less what only the edges between them
/// cause. The work beyond a walk over the nearby triangles is bounded, and nothing is allocated.
void collide_mesh(const mesh_probe *probe, patch_set *found);

/// Moves a patch's points and feature to the frame of the mesh, as `collide_moving` gives them.
void place_patch(const mesh_probe *probe, patch *found);

/// Makes a triangle in the plane of `normal` and `height` that reaches well past a solid which is
/// at the origin.
void span_plane(const solid *shape, vec3 normal, float height, vec3 corners[3]);

/// How far the highest of three corners is over the plane through `spot`.
static inline float rise_over(const vec3 corners[3], vec3 normal, vec3 spot)
{
    return max_float(max_float(v3_dot(normal, v3_sub(corners[0], spot)),
                               v3_dot(normal, v3_sub(corners[1], spot))),
                     v3_dot(normal, v3_sub(corners[2], spot)));
}

/// Normals with a greater cosine than this, a quarter of a degree, are as good as the same.
#define SAME_NORMAL_COSINE 0.99999F

/// A contact's plane on the surface that is touched, looking away from that.
typedef struct bearing {
    vec3 normal, spot;
} bearing;

/// Whether the contact `own` only repeats `cover`, as at the edge between two flush faces, for a
/// solid about `centre`. Its feature rises over the cover by `rise`, which is small. That alone
/// would let the two sides of a narrow groove hide each other.
static inline bool is_seam(bearing own, float rise, bearing cover, vec3 centre)
{
    const vec3 foot =
        v3_sub_scaled(centre, cover.normal, v3_dot(cover.normal, v3_sub(centre, cover.spot)));
    const float cover_rise = max_float(v3_dot(own.normal, v3_sub(cover.spot, own.spot)),
                                       v3_dot(own.normal, v3_sub(foot, own.spot)));
    return cover_rise > 0 && rise <= cover_rise / 4;
}

#endif
