// The mirror's own copy of a shape, with the arrays that some kinds have.
#include "shape_copy.h"

#include <math.h>
#include <stdlib.h>

#include "history.h"
#include "outline.h"

static size_t edges_bytes(const orr_client_shape *shape)
{
    return shape->edge_count * sizeof *shape->edges;
}

static size_t points_bytes(const orr_client_shape *shape)
{
    return 3 * shape->point_count * sizeof *shape->points;
}

static size_t indices_bytes(const orr_client_shape *shape)
{
    return 3 * shape->triangle_count * sizeof *shape->indices;
}

static size_t heights_bytes(const orr_client_shape *shape)
{
    return shape->rows * shape->columns * sizeof *shape->heights;
}

// Null only if memory is out.
static void *duplicate(const void *from, size_t size)
{
    void *copy = malloc(size ? size : 1);
    return copy && size ? memcpy(copy, from, size) : copy;
}

// Callers index by these, so a mesh with one out of range stays of no known kind.
static bool copy_mesh(orr_client_shape *shape, const Orrery__V1__Mesh *from)
{
    for (size_t i = 0; i < from->n_indices; i++)
        if (from->indices[i] >= from->n_vertices / 3)
            return true;
    shape->kind = ORR_CLIENT_SHAPE_MESH;
    shape->point_count = from->n_vertices / 3;
    shape->triangle_count = from->n_indices / 3;
    shape->points = duplicate(from->vertices, points_bytes(shape));
    shape->indices = duplicate(from->indices, indices_bytes(shape));
    return shape->points && shape->indices;
}

static bool copy_heightfield(orr_client_shape *shape, const Orrery__V1__Heightfield *from)
{
    shape->kind = ORR_CLIENT_SHAPE_HEIGHTFIELD;
    shape->columns = from->has_columns ? from->columns : (size_t)sqrt((double)from->n_heights);
    shape->rows = shape->columns ? from->n_heights / shape->columns : 0;
    shape->spacing[0] = shape->spacing[1] = 1;
    copy_numbers(shape->spacing, 2, from->spacing, from->n_spacing);
    shape->heights = duplicate(from->heights, heights_bytes(shape));
    return shape->heights != NULL;
}

static bool copy_geometry(orr_client_shape *shape, const Orrery__V1__Shape *from)
{
    switch (from->geometry_case) {
    case ORRERY__V1__SHAPE__GEOMETRY_SPHERE:
        shape->kind = ORR_CLIENT_SHAPE_SPHERE;
        shape->radius = from->sphere->radius;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_BOX:
        shape->kind = ORR_CLIENT_SHAPE_BOX;
        copy_numbers(shape->half_extents, 3, from->box->half_extents, from->box->n_half_extents);
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_CAPSULE:
        shape->kind = ORR_CLIENT_SHAPE_CAPSULE;
        shape->radius = from->capsule->radius;
        shape->half_height = from->capsule->half_height;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_ELLIPSOID:
        shape->kind = ORR_CLIENT_SHAPE_ELLIPSOID;
        copy_numbers(shape->radii, 3, from->ellipsoid->radii, from->ellipsoid->n_radii);
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_PLANE:
        shape->kind = ORR_CLIENT_SHAPE_PLANE;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_CIRCLE:
        shape->kind = ORR_CLIENT_SHAPE_CIRCLE;
        shape->radius = from->circle->radius;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_OVAL:
        shape->kind = ORR_CLIENT_SHAPE_OVAL;
        copy_numbers(shape->radii, 3, from->oval->radii, from->oval->n_radii);
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_OUTLINE:
        shape->kind = ORR_CLIENT_SHAPE_OUTLINE;
        return outline_copy(shape, from->outline);
    case ORRERY__V1__SHAPE__GEOMETRY_CYLINDER:
        shape->kind = ORR_CLIENT_SHAPE_CYLINDER;
        shape->radius = from->cylinder->radius;
        shape->half_height = from->cylinder->half_height;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_CONE:
        shape->kind = ORR_CLIENT_SHAPE_CONE;
        shape->radius = from->cone->radius;
        shape->half_height = from->cone->half_height;
        break;
    case ORRERY__V1__SHAPE__GEOMETRY_HULL:
        shape->kind = ORR_CLIENT_SHAPE_HULL;
        shape->point_count = from->hull->n_points / 3;
        shape->points = duplicate(from->hull->points, points_bytes(shape));
        return shape->points != NULL;
    case ORRERY__V1__SHAPE__GEOMETRY_MESH:
        return copy_mesh(shape, from->mesh);
    case ORRERY__V1__SHAPE__GEOMETRY_HEIGHTFIELD:
        return copy_heightfield(shape, from->heightfield);
    default:
        shape->kind = ORR_CLIENT_SHAPE_UNKNOWN;
    }
    return true;
}

bool shape_copy(orr_client_shape *shape, const Orrery__V1__Shape *from)
{
    copy_numbers(shape->pose.position, 3, from->position, from->n_position);
    copy_numbers(shape->pose.rotation, 4, from->rotation, from->n_rotation);
    normalise_rotation(shape->pose.rotation);
    shape->sensor = from->sensor;
    if (copy_geometry(shape, from))
        return true;
    shape_release(shape);
    return false;
}

void shape_release(const orr_client_shape *shape)
{
    free((void *)shape->edges);
    free((void *)shape->points);
    free((void *)shape->indices);
    free((void *)shape->heights);
}

size_t shape_array_bytes(const orr_client_shape *shape)
{
    return edges_bytes(shape) + points_bytes(shape) + indices_bytes(shape) + heights_bytes(shape);
}

static bool same_bytes(const void *a, size_t a_size, const void *b, size_t b_size)
{
    return a_size == b_size && (a_size == 0 || memcmp(a, b, a_size) == 0);
}

bool shapes_look_alike(const orr_client_shape *a, const orr_client_shape *b)
{
    // From the pose to `sensor` it is all doubles, and an edge's padding is zeroed.
    const size_t start = offsetof(orr_client_shape, pose);
    const size_t size = offsetof(orr_client_shape, sensor) - start;
    return a->kind == b->kind && a->sensor == b->sensor && a->columns == b->columns &&
           same_bytes((const char *)a + start, size, (const char *)b + start, size) &&
           same_bytes(a->edges, edges_bytes(a), b->edges, edges_bytes(b)) &&
           same_bytes(a->points, points_bytes(a), b->points, points_bytes(b)) &&
           same_bytes(a->indices, indices_bytes(a), b->indices, indices_bytes(b)) &&
           same_bytes(a->heights, heights_bytes(a), b->heights, heights_bytes(b));
}
