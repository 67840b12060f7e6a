// Reading the triangles of a mesh or a height field out of their storage.
#ifndef ORRERY_GEOMETRY_FACETS_H
#define ORRERY_GEOMETRY_FACETS_H

#include "geometry/shared.h"
#include "math/double3.h"

/// A surface is smooth at a point if each triangle there is within this cosine, 23 degrees, of
/// their mean.
#define SMOOTH_COSINE 0.92F

MATH_INLINE aabb triangle_bounds(const vec3 corners[3])
{
    return (aabb){v3_min(v3_min(corners[0], corners[1]), corners[2]),
                  v3_max(v3_max(corners[0], corners[1]), corners[2])};
}

/// Towards the front, and as long as twice the area. In float a sliver's would point anywhere.
MATH_INLINE orr_vec3 triangle_area_vector(const vec3 corners[3])
{
    const orr_vec3 first = d3_widen(corners[0]);
    return d3_cross(d3_sub(d3_widen(corners[1]), first), d3_sub(d3_widen(corners[2]), first));
}

MATH_INLINE vec3 triangle_front(const vec3 corners[3])
{
    return v3_narrow(d3_normalise(triangle_area_vector(corners)));
}

static inline size_t mesh_point_bytes(const orr_geometry *mesh)
{
    return mesh->point_count * sizeof(vec3);
}

_Static_assert(BVH_WIDTH * sizeof(stored_triangle) == sizeof(bvh_node),
               "a leaf takes a node's place");

/// Places beyond the leaf's count repeat its last.
MATH_INLINE stored_triangle *leaf_triangles(const orr_geometry *mesh, uint32_t leaf)
{
    return (stored_triangle *)(void *)&mesh->tree.items[bvh_index(leaf)];
}

/// A fourth float may be read there.
MATH_INLINE const vec3 *leaf_point(const stored_triangle *leaf, stored_corner corner)
{
    return (const vec3 *)((const float *)(const void *)leaf + corner.copy);
}

MATH_INLINE facet mesh_facet(const orr_geometry *mesh, uint32_t leaf, uint32_t index)
{
    const stored_triangle *all = leaf_triangles(mesh, leaf);
    const stored_corner *corners = all[index].corners;
    return (facet){
        {*leaf_point(all, corners[0]), *leaf_point(all, corners[1]), *leaf_point(all, corners[2])},
        all[index].number,
        all[index].is_smooth};
}

static inline size_t grid_point_count(const height_grid *grid)
{
    return (size_t)grid->rows * grid->columns;
}

static inline uint32_t grid_block_count(const height_grid *grid)
{
    return (grid->rows / 2) * (grid->columns / 2);
}

MATH_INLINE vec3 grid_point(const height_grid *grid, uint32_t row, uint32_t column)
{
    return (vec3){((float)column - 0.5F * (float)(grid->columns - 1)) * grid->spacing_x,
                  grid->heights[row * grid->columns + column],
                  ((float)row - 0.5F * (float)(grid->rows - 1)) * grid->spacing_z};
}

/// A cell is cut between the two corners that are next to its first.
MATH_INLINE void grid_facets(const height_grid *grid, uint32_t row, uint32_t column, facet two[2])
{
    const bool *smooth = &grid->is_smooth[row * grid->columns + column];
    const bool cut_is_smooth = smooth[1] && smooth[grid->columns];
    const vec3 along_x = grid_point(grid, row, column + 1);
    const vec3 along_z = grid_point(grid, row + 1, column);
    const uint32_t number = 2 * (row * (grid->columns - 1) + column);
    two[0] = (facet){
        {grid_point(grid, row, column), along_z, along_x}, number, cut_is_smooth && smooth[0]};
    two[1] = (facet){{along_x, along_z, grid_point(grid, row + 1, column + 1)},
                     number + 1,
                     cut_is_smooth && smooth[grid->columns + 1]};
}

#endif
