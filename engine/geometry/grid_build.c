// Building a height field: where it is smooth, and a tree over its blocks for rays.
#include "geometry/facets.h"

// The six triangles at an inner point, by their other corners, as steps in row and column.
static const int ring[7][2] = {{0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}, {1, 0}, {0, 1}};

static bool is_smooth_at(const height_grid *grid, uint32_t row, uint32_t column)
{
    const vec3 centre = grid_point(grid, row, column);
    vec3 spokes[7];
    vec3 normals[6];
    vec3 sum = V3_ZERO;
    for (int i = 0; i < 7; i++) {
        spokes[i] = v3_sub(
            grid_point(grid, row + (uint32_t)ring[i][0], column + (uint32_t)ring[i][1]), centre);
    }
    for (int i = 0; i < 6; i++) {
        normals[i] = v3_normalise(v3_cross(spokes[i], spokes[i + 1]));
        sum = v3_add(sum, normals[i]);
    }
    const float least = SMOOTH_COSINE * v3_length(sum);
    bool is_smooth = true;
    for (int i = 0; i < 6; i++) {
        is_smooth &= v3_dot(normals[i], sum) > least;
    }
    return is_smooth;
}

static bvh_item block_at(const height_grid *grid, uint32_t row, uint32_t column)
{
    const vec3 first = grid_point(grid, row, column);
    bvh_item block = {{first, first}, row * grid->columns + column};
    for (uint32_t i = row; i <= row + 2 && i < grid->rows; i++) {
        for (uint32_t j = column; j <= column + 2 && j < grid->columns; j++) {
            const vec3 point = grid_point(grid, i, j);
            block.box = aabb_union(block.box, (aabb){point, point});
        }
    }
    return block;
}

static bool build_tree(orr_geometry *geometry, bvh_item *items)
{
    height_grid *grid = &geometry->grid;
    uint32_t count = 0;
    geometry->bounds = block_at(grid, 0, 0).box;
    for (uint32_t row = 0; row + 1 < grid->rows; row += 2) {
        for (uint32_t column = 0; column + 1 < grid->columns; column += 2) {
            items[count] = block_at(grid, row, column);
            geometry->bounds = aabb_union(geometry->bounds, items[count++].box);
        }
    }
    const bool built = bvh_build(&geometry->tree, &geometry->memory, items, count, 1);
    geometry->bare_node_count = geometry->tree.count;
    for (uint32_t i = 0; i < count; i++) {
        grid->blocks[i] = items[i].id;
    }
    return built;
}

bool geometry_build_grid(orr_geometry *geometry)
{
    height_grid *grid = &geometry->grid;
    memory *from = &geometry->memory;
    const size_t block_count = grid_block_count(grid);
    grid->is_smooth = memory_take(from, grid_point_count(grid) * sizeof(bool));
    grid->blocks = memory_take_raw(from, block_count * sizeof(uint32_t));
    bvh_item *items = memory_take_raw(from, block_count * sizeof *items);
    const bool built = grid->is_smooth && grid->blocks && items && build_tree(geometry, items);
    memory_give(from, items, block_count * sizeof *items);
    for (uint32_t row = 1; built && row + 1 < grid->rows; row++) {
        for (uint32_t column = 1; column + 1 < grid->columns; column++) {
            grid->is_smooth[row * grid->columns + column] = is_smooth_at(grid, row, column);
        }
    }
    return built;
}
