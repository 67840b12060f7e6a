// The geometry that shapes share: a hull, a triangle mesh or a height field. All is in its own
// frame, and any thread may call any of these.
#ifndef ORRERY_GEOMETRY_SHARED_H
#define ORRERY_GEOMETRY_SHARED_H

#include <orrery/geometry.h>
#include <stdatomic.h>

#include "geometry/bvh.h"
#include "geometry/solid.h"

enum {
    /// Of triangles, and of points. It keeps every count of bytes within 32 bits.
    GEOMETRY_MOST_ITEMS = 1 << 24
};

/// Within these, squared areas neither overflow nor vanish in float.
#define GEOMETRY_FARTHEST 1e9
#define GRID_LEAST_SPACING 1e-6

typedef struct stored_corner {
    uint32_t point : 24;
    uint32_t copy : 8; ///< How many floats after its leaf's start a copy of that point is.
} stored_corner;

/// The four of a leaf take the place of a node in the tree. A node is followed by its leaves and
/// then by copies of their points, so that one wait for memory fetches them all.
typedef struct stored_triangle {
    stored_corner corners[3];
    uint32_t number : 31;
    uint32_t is_smooth : 1;
} stored_triangle;

typedef struct height_grid {
    float *heights;
    uint32_t rows, columns;
    float spacing_x, spacing_z;
    /// The tree's items are blocks of two cells by two. These are their first points.
    uint32_t *blocks;
    /// For each point: whether the surface bends little there.
    bool *is_smooth;
} height_grid;

struct orr_geometry {
    hull hull; ///< First, as `solid` needs. All zeros for the other kinds.
    atomic_size_t holders;
    memory memory;
    orr_geometry_kind kind;
    /// Of the surface.
    aabb bounds;
    /// Of the contents, and the same after a save and restore.
    uint64_t digest;

    bvh tree;
    uint32_t bare_node_count; ///< The first nodes, which have nothing after them.
    height_grid grid;
    vec3 *points;
    uint32_t point_count;
    uint32_t triangle_count;
    /// A mesh has none until `geometry_make_convex`.
    _Atomic(orr_geometry *) convex;
};

/// Returns an empty geometry with one holder, or null.
orr_geometry *geometry_start(orr_geometry_kind kind, orr_allocator allocator);

/// These fill one in, from input that is finite and in range, and return false if there is no
/// memory. A mesh may be left with no triangle. A grid has its sizes and heights already.
bool geometry_build_mesh(orr_geometry *geometry, const vec3 *points, uint32_t point_count,
                         const uint32_t *indices, uint32_t triangle_count);
bool geometry_build_grid(orr_geometry *geometry);

/// Visits all of a mesh's triangles, in the order of its leaves.
void mesh_each_triangle(const orr_geometry *mesh,
                        void (*visit)(void *context, stored_triangle each), void *context);

/// A visitor that writes or hashes into an `archive`.
void archive_triangle(void *file, stored_triangle each);

/// Sets the digest of one that is filled in.
void geometry_seal(orr_geometry *geometry);

/// Both accept null. Dropping the last hold frees the geometry.
void geometry_hold(const orr_geometry *geometry);
void geometry_drop(const orr_geometry *geometry);

/// Gives a mesh the hull that stands for it on a dynamic body, unless it has it.
hull_outcome geometry_make_convex(orr_geometry *mesh);

/// That hull, which lasts as long as the mesh or its own holders do.
static inline orr_geometry *geometry_convex(orr_geometry *mesh)
{
    return atomic_load_explicit(&mesh->convex, memory_order_acquire);
}

solid geometry_solid(orr_geometry *geometry);

/// The box of all that is solid. A height field is so for some way below its lowest point.
aabb geometry_solid_bounds(const orr_geometry *geometry);

// The rest is for meshes and height fields. A mesh is a sheet that stops things from both sides.

typedef struct facet {
    /// Anticlockwise seen from the front, which for a height field is above.
    vec3 corners[3];
    /// As the caller counted. A height field has two for each cell, row by row.
    uint32_t number;
    /// It has neighbours all round, and none leans far from it.
    bool is_smooth;
} facet;

/// Returns whether the walk should go on.
typedef bool facet_visitor(void *context, const facet *each);

/// Visits the triangles whose boxes overlap `box`, in an order that is the same after a restore.
/// Returns false if the visitor stopped it.
bool geometry_walk(const orr_geometry *geometry, aabb box, facet_visitor *visit, void *context);

/// The same for those that `box` may meet as it moves by up to `*reach` times `direction`, roughly
/// nearest first. The visitor may shorten `*reach`.
bool geometry_walk_path(const orr_geometry *geometry, aabb box, vec3 direction, const float *reach,
                        facet_visitor *visit, void *context);

typedef struct facet_hit {
    float distance;
    vec3 normal; ///< Of unit length, on the side that the ray came from.
    uint32_t number;
} facet_hit;

/// Finds the first triangle within `reach` along a unit direction, from either side. No ray slips
/// between two triangles, and of two that are as near, the lower number wins.
bool geometry_cast_ray(const orr_geometry *geometry, vec3 origin, vec3 direction, float reach,
                       facet_hit *hit);

#endif
