// Triangle meshes: whether one is closed, and the solid inside it.
#ifndef ORRERY_GEOMETRY_MESH_H
#define ORRERY_GEOMETRY_MESH_H

#include "geometry/mass.h"

/// Whole triangles, at least one, whose indices are in range and whose vertices are finite.
typedef struct triangle_mesh {
    const orr_vec3 *vertices;
    const uint32_t *indices;
    size_t index_count;
} triangle_mesh;

/// An edge is known by the place in `indices` where it starts. This is the place where it ends.
static inline size_t mesh_edge_end(size_t edge)
{
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

/// Looks for an edge that is not matched by one between the same two places, running the other way.
bool mesh_find_open_edge(const triangle_mesh *mesh, size_t *edge);

/// Of a closed mesh with either winding. It is all zeros if the mesh encloses nothing.
figure figure_of_mesh(const triangle_mesh *mesh);

#endif
