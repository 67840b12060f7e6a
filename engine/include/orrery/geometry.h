// Hulls, triangle meshes and height fields. Each is built once and never changes, so any number of
// shapes, systems and threads can share it.
#ifndef ORRERY_GEOMETRY_H
#define ORRERY_GEOMETRY_H

#include <orrery/base.h>

typedef struct orr_geometry orr_geometry;

typedef enum orr_geometry_kind {
    /// The convex hull of `points`.
    ORR_GEOMETRY_HULL = 1,
    /// `points` and `indices`: triangles that wind anticlockwise seen from outside. It need
    /// not be closed, and stops bodies from both sides.
    ORR_GEOMETRY_MESH = 2,
    /// `heights`, `rows`, `columns` and `spacing`: a grid about the origin, solid below.
    ORR_GEOMETRY_HEIGHTFIELD = 3,
} orr_geometry_kind;

/// The arrays are read only while the geometry is built.
typedef struct orr_geometry_def {
    size_t size;
    orr_geometry_kind kind;
    /// Three numbers for each.
    const double *points;
    size_t point_count;
    /// Three for each triangle.
    const uint32_t *indices;
    size_t triangle_count;
    /// Row by row. A row runs along x, and the rows follow each other along z.
    const double *heights;
    size_t rows, columns;
    /// Between columns, and between rows.
    orr_vec2 spacing;
    /// It must outlast the geometry, and is called on any thread that uses it or lets go of it.
    orr_allocator allocator;
} orr_geometry_def;

static inline orr_geometry_def orr_default_geometry(orr_geometry_kind kind)
{
    orr_geometry_def def = {sizeof def,        kind, NULL, 0, NULL, 0, NULL, 0, 0, {1, 1},
                            {NULL, NULL, NULL}};
    return def;
}

/// Merges repeated points and drops triangles that have no area or are repeated. `error` may be
/// null.
ORR_API orr_status orr_geometry_create(const orr_geometry_def *def, orr_geometry **geometry,
                                       orr_error *error);

/// The memory that it holds, which is no part of any system's. A mesh gains a little when a dynamic
/// body first uses it.
ORR_API size_t orr_geometry_bytes(const orr_geometry *geometry);

/// How many triangles a mesh has kept, or a height field or the surface of a hull has.
ORR_API size_t orr_geometry_triangle_count(const orr_geometry *geometry);

/// Lets go of it. It lasts for as long as any shape uses it. Accepts null.
ORR_API void orr_geometry_release(orr_geometry *geometry);

#endif
