// Meshes and height fields to experiment on, and a body of every convex kind.
#include "level_lab.h"

#include <stdlib.h>

double level_ground(double x, double z)
{
    (void)x;
    (void)z;
    return 0;
}

double rolling_hills(double x, double z)
{
    return 0.5 * sin(0.5 * x) * cos(0.55 * z) + 0.04 * sin(1.9 * x + 1.3 * z);
}

static orr_geometry *make(const orr_geometry_def *def)
{
    orr_geometry *made = NULL;
    assert_ok(orr_geometry_create(def, &made, NULL));
    return made;
}

orr_geometry *make_mesh(const double *points, size_t point_count, const uint32_t *indices,
                        size_t triangle_count)
{
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
    def.points = points;
    def.point_count = point_count;
    def.indices = indices;
    def.triangle_count = triangle_count;
    return make(&def);
}

static orr_geometry *make_soup(const orr_vec3 *points, uint32_t *indices, size_t triangle_count)
{
    orr_vec3 *own = calloc(3 * triangle_count, sizeof *own);
    assert_non_null(own);
    for (uint32_t i = 0; i < 3 * triangle_count; i++) {
        own[i] = points[indices[i]];
        indices[i] = i / 3 % 2 ? i + 2 - 2 * (i % 3) : i;
    }
    orr_geometry *made = make_mesh(&own->x, 3 * triangle_count, indices, triangle_count);
    free(own);
    return made;
}

orr_geometry *make_ground(ground_form form, landscape *height, size_t cells, double spacing)
{
    const uint32_t side = (uint32_t)cells + 1;
    orr_vec3 *points = calloc((size_t)side * side, sizeof *points);
    double *heights = calloc((size_t)side * side, sizeof *heights);
    uint32_t *indices = calloc(6 * cells * cells, sizeof *indices);
    assert_true(points && heights && indices);
    size_t count = 0;
    for (uint32_t row = 0, at = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++, at++) {
            const double x = (column - (double)cells / 2) * spacing;
            const double z = (row - (double)cells / 2) * spacing;
            heights[at] = height(x, z);
            points[at] = VEC(x, heights[at], z);
            const uint32_t cell[6] = {at, at + side, at + 1, at + 1, at + side, at + side + 1};
            for (int i = 0; i < 6 && row < cells && column < cells; i++) {
                indices[count++] = cell[i];
            }
        }
    }
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
    def.heights = heights;
    def.rows = def.columns = side;
    def.spacing = (orr_vec2){spacing, spacing};
    orr_geometry *made = NULL;
    if (form == GROUND_MESH) {
        made = make_mesh(&points->x, (size_t)side * side, indices, count / 3);
    } else {
        made = form == GROUND_SOUP ? make_soup(points, indices, count / 3) : make(&def);
    }
    free(points);
    free(heights);
    free(indices);
    return made;
}

orr_geometry *make_block(orr_geometry_kind kind, orr_vec3 half)
{
    static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    orr_vec3 points[8];
    for (int i = 0; i < 8; i++) {
        points[i] = d3_mul(half, VEC(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1));
    }
    orr_geometry_def def = orr_default_geometry(kind);
    def.points = (const double *)points;
    def.point_count = 8;
    def.indices = indices;
    def.triangle_count = 12;
    return make(&def);
}

orr_shape_def shape_of(orr_geometry *geometry)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_GEOMETRY);
    shape.geometry = geometry;
    return shape;
}

orr_body_id add_geometry(lab *place, orr_body_def def, orr_geometry *geometry, double friction)
{
    const orr_body_id body = add(place, def, with_surface(shape_of(geometry), friction, 0));
    orr_geometry_release(geometry);
    return body;
}

orr_body_id add_rider(lab *place, orr_body_def def, rider kind, double size, double friction)
{
    static const orr_shape_kind kinds[RIDER_KINDS] = {
        ORR_SHAPE_SPHERE,   ORR_SHAPE_BOX,  ORR_SHAPE_CAPSULE,  ORR_SHAPE_CYLINDER,
        ORR_SHAPE_CYLINDER, ORR_SHAPE_CONE, ORR_SHAPE_GEOMETRY, ORR_SHAPE_ELLIPSOID};
    if (kind == RIDER_HULL) {
        return add_geometry(
            place, def, make_block(ORR_GEOMETRY_HULL, d3_scale(VEC(1.3, 1, 1.1), size)), friction);
    }
    orr_shape_def shape = with_surface(orr_default_shape(kinds[kind]), friction, 0);
    shape.radius = shape.half_height = size;
    shape.half_extents = VEC(size, size, size);
    shape.radii = d3_scale(VEC(1.5, 1, 1.3), size);
    if (kind == RIDER_CAPSULE || kind == RIDER_CYLINDER) {
        shape.rotation = about(VEC(1, 0, 0), PI / 2);
    }
    return add(place, def, shape);
}
