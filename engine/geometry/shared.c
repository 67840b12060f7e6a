// The life of a shared geometry: its holders, its digest and the hull of a mesh.
#include "geometry/shared.h"

#include "base/archive.h"
#include "geometry/facets.h"
#include "math/double3.h"

// Of a height field's shorter side. It has to end somewhere, since it needs a box.
static const float solid_depth_share = 0.1F;

orr_geometry *geometry_start(orr_geometry_kind kind, orr_allocator allocator)
{
    memory from = {allocator, 0};
    orr_geometry *made = memory_take(&from, sizeof *made);
    if (made) {
        made->memory = from;
        made->kind = kind;
        atomic_init(&made->holders, 1);
        atomic_init(&made->convex, NULL);
    }
    return made;
}

void mesh_each_triangle(const orr_geometry *mesh,
                        void (*visit)(void *context, stored_triangle each), void *context)
{
    uint32_t stack[BVH_STACK_SIZE] = {0};
    for (uint32_t waiting = mesh->triangle_count > 0; waiting > 0;) {
        const bvh_node *node = &mesh->tree.items[bvh_index(stack[--waiting])];
        for (int i = 0; i < BVH_WIDTH; i++) {
            const uint32_t child = node->children[i];
            if (child && bvh_count(child) == 0) {
                stack[waiting++] = child;
            }
            for (uint32_t j = 0; j < bvh_count(child); j++) {
                visit(context, leaf_triangles(mesh, child)[j]);
            }
        }
    }
}

void archive_triangle(void *file, stored_triangle each)
{
    uint32_t number = each.number;
    archive_u32(file, &number);
    for (int i = 0; i < 3; i++) {
        uint32_t point = each.corners[i].point;
        archive_u32(file, &point);
    }
}

void geometry_seal(orr_geometry *geometry)
{
    height_grid *grid = &geometry->grid;
    archive file = {.mode = ARCHIVE_HASH, .digest = geometry->kind};
    archive_doubles(&file, geometry->hull.sources, 3 * (size_t)geometry->hull.source_count);
    archive_floats(&file, geometry->points, 3 * (size_t)geometry->point_count);
    mesh_each_triangle(geometry, archive_triangle, &file);
    archive_u32(&file, &grid->rows);
    archive_floats(&file, &grid->spacing_x, 1);
    archive_floats(&file, &grid->spacing_z, 1);
    archive_floats(&file, grid->heights, grid_point_count(grid));
    geometry->digest = file.digest;
}

void geometry_hold(const orr_geometry *geometry)
{
    if (geometry) {
        atomic_fetch_add_explicit(&((orr_geometry *)geometry)->holders, 1, memory_order_relaxed);
    }
}

static void destroy(orr_geometry *geometry)
{
    memory to = geometry->memory;
    const height_grid *grid = &geometry->grid;
    hull_release(&geometry->hull, &to);
    array_release(&to, &geometry->tree);
    memory_give(&to, geometry->points, mesh_point_bytes(geometry));
    memory_give(&to, grid->heights, grid_point_count(grid) * sizeof(float));
    memory_give(&to, grid->is_smooth, grid_point_count(grid) * sizeof(bool));
    memory_give(&to, grid->blocks, grid_block_count(grid) * sizeof(uint32_t));
    memory_give(&to, geometry, sizeof *geometry);
}

void geometry_drop(const orr_geometry *geometry)
{
    orr_geometry *held = (orr_geometry *)geometry;
    while (held && atomic_fetch_sub_explicit(&held->holders, 1, memory_order_acq_rel) == 1) {
        orr_geometry *convex = geometry_convex(held);
        destroy(held);
        held = convex;
    }
}

static hull_outcome wrap_points(orr_geometry *made, const orr_geometry *mesh)
{
    const size_t size = mesh->point_count * sizeof(orr_vec3);
    orr_vec3 *points = memory_take_raw(&made->memory, size);
    if (!points) {
        return HULL_NO_MEMORY;
    }
    for (uint32_t i = 0; i < mesh->point_count; i++) {
        points[i] = d3_widen(mesh->points[i]);
    }
    const hull_outcome outcome =
        hull_build(&made->hull, &made->memory, &points->x, mesh->point_count);
    memory_give(&made->memory, points, size);
    geometry_seal(made);
    return outcome;
}

// Threads that race make the same hull, and all but one throw theirs away.
hull_outcome geometry_make_convex(orr_geometry *mesh)
{
    if (geometry_convex(mesh)) {
        return HULL_BUILT;
    }
    orr_geometry *made = geometry_start(ORR_GEOMETRY_HULL, mesh->memory.allocator);
    const hull_outcome outcome = made ? wrap_points(made, mesh) : HULL_NO_MEMORY;
    orr_geometry *none = NULL;
    if (outcome != HULL_BUILT || !atomic_compare_exchange_strong(&mesh->convex, &none, made)) {
        geometry_drop(made);
    }
    return outcome;
}

aabb geometry_solid_bounds(const orr_geometry *geometry)
{
    aabb box = geometry->bounds;
    if (geometry->kind == ORR_GEOMETRY_HEIGHTFIELD) {
        box.low.y -= solid_depth_share * min_float(box.high.x - box.low.x, box.high.z - box.low.z);
    }
    return box;
}

solid geometry_solid(orr_geometry *geometry)
{
    if (geometry->kind == ORR_GEOMETRY_HULL) {
        return solid_of_hull(&geometry->hull);
    }
    const aabb box = geometry_solid_bounds(geometry);
    return (solid){.kind = geometry->kind == ORR_GEOMETRY_MESH ? SOLID_MESH : SOLID_HEIGHTFIELD,
                   .core = v3_max(v3_abs(box.low), v3_abs(box.high)),
                   .geometry = geometry};
}
