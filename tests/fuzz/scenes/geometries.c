// Writes a random geometry of any kind that the system and the body's motion allow.
#include <math.h>

#include "fuzz/scenes/draft.h"

// A figure of points is at most this much longer than it is thin, so that it is not taken as flat.
static const double most_slenderness = 1000;

static orr_vec3 some_sizes(draft *self)
{
    orr_vec3 sizes;
    sizes.x = some_size(self);
    sizes.y = some_size(self);
    sizes.z = self->system == ORR_SYSTEM_PLANAR ? sizes.y : some_size(self);
    return sizes;
}

static double least_of(orr_vec3 sizes)
{
    return fmin(sizes.x, fmin(sizes.y, sizes.z));
}

static orr_vec3 some_sizes_of_points(draft *self)
{
    const orr_vec3 sizes = some_sizes(self);
    const double most = fmin(fmax(sizes.x, fmax(sizes.y, sizes.z)),
                             GREATEST_SIZE_M / (self->system == ORR_SYSTEM_PLANAR ? 32 : 4));
    const double least = fmax(most / most_slenderness, 6 * LEAST_SIZE_M);
    return (orr_vec3){fmax(fmin(sizes.x, most), least), fmax(fmin(sizes.y, most), least),
                      fmax(fmin(sizes.z, most), least)};
}

static double put_sized(draft *self, const char *kind, const char *field)
{
    const orr_vec3 sizes = some_sizes(self);
    open_object(self, kind);
    put_vector(self, field, sizes);
    close_object(self);
    return least_of(sizes);
}

static double put_round(draft *self, const char *kind, bool has_height)
{
    const orr_vec3 sizes = some_sizes(self);
    open_object(self, kind);
    put_length(self, "radius", sizes.x);
    if (has_height)
        put_length(self, "half_height", sizes.y);
    close_object(self);
    return has_height ? fmin(sizes.x, sizes.y) / 2 : sizes.x;
}

// The six tips of an octahedron, so that it has a volume, and then others within its box.
static double put_points(draft *self, const char *field, uint32_t count)
{
    const orr_vec3 sizes = some_sizes_of_points(self);
    const double reach[3] = {sizes.x, sizes.y, sizes.z};
    const bool is_on_a_grid = one_in(self, 2);
    put(self, "\"%s\": [", field);
    for (uint32_t i = 0; i < 3 * count; i++) {
        const uint32_t point = i / 3;
        const double tip = point / 2 != i % 3 ? 0 : point % 2 * 2.0 - 1;
        const double other = is_on_a_grid ? below(self, 3) - 1.0 : between(self, -1, 1);
        put(self, "%.6g, ", (point < 6 ? tip : other) * reach[i % 3] * self->units);
    }
    put(self, "], ");
    return least_of(sizes) / 2;
}

static double put_hull(draft *self)
{
    open_object(self, "hull");
    const double inner = put_points(self, "points", 6 + below(self, 20));
    close_object(self);
    return inner;
}

// An octahedron, and a soup of triangles that may cross it, repeat, or have no area.
static double put_mesh(draft *self)
{
    const uint32_t count = 6 + below(self, 8);
    open_object(self, "mesh");
    const double inner = put_points(self, "vertices", count);
    put(self, "\"indices\": [");
    for (uint32_t face = 0; face < 8; face++)
        put(self, "%u, %u, %u, ", face % 2, 2 + face / 2 % 2, 4 + face / 4);
    for (uint32_t left = 3 * below(self, 12); left > 0; left--)
        put(self, "%u, ", below(self, count));
    put(self, "]}, ");
    return inner;
}

static double put_heightfield(draft *self)
{
    const uint32_t columns = 2 + below(self, 7);
    const orr_vec3 sizes = some_sizes_of_points(self);
    const double height = one_in(self, 4) ? 0 : sizes.y * self->units;
    put(self, "\"heightfield\": {\"columns\": %u, \"spacing\": [%.6g, %.6g], \"heights\": [",
        columns, 2 * sizes.x * self->units, 2 * sizes.z * self->units);
    for (uint32_t left = columns * (2 + below(self, 7)); left > 0; left--)
        put(self, "%.4g, ", between(self, -height, height));
    put(self, "]}, ");
    return least_of(sizes);
}

// Corners go round the origin in order, so straight edges cannot cross. Arcs are kept shallow.
static double put_outline(draft *self)
{
    const orr_vec3 sizes = some_sizes_of_points(self);
    const bool has_arcs = one_in(self, 2);
    const uint32_t count = 3 + below(self, has_arcs ? 4 : 10);
    const double width = 4 * sizes.x * self->units;
    const double height = has_arcs ? width : 4 * sizes.y * self->units;
    const double dent = has_arcs || one_in(self, 2) ? 0.9 : 0.3;
    put(self, "\"outline\": {\"start\": [%.6g, 0], \"edges\": [", width / 2);
    for (uint32_t i = 1; i <= count; i++) {
        const double angle = 4 * acos(0) * (i % count) / count;
        const double reach = i == count ? 0.5 : between(self, dent, 1) / 2;
        put(self, "{\"to\": [%.6g, %.6g], ", width * reach * cos(angle),
            height * reach * sin(angle));
        if (has_arcs && one_in(self, 2)) {
            const bool is_hollow = one_in(self, 3);
            const double radius =
                width * (is_hollow ? between(self, 1.5, 4) : between(self, 0.5, 2));
            if (one_in(self, 3)) {
                put(self, "\"radii\": [%.6g, %.6g], ", 1.3 * radius, 1.6 * radius);
                put_number(self, "angle", between(self, -4, 4));
            } else {
                put_number(self, "radius", radius);
            }
            put(self, "\"clockwise\": %s", is_hollow ? "true" : "false");
        }
        close_object(self);
    }
    put(self, "]}, ");
    return fmin(width, height) / self->units / 20;
}

static double put_flat_geometry(draft *self)
{
    switch (below(self, 4)) {
    case 0:
        return put_round(self, "circle", false);
    case 1:
        return put_sized(self, "oval", "radii");
    case 2:
        return put_sized(self, "box", "half_extents");
    default:
        return put_outline(self);
    }
}

double put_geometry(draft *self, orr_motion motion)
{
    const bool is_dynamic = motion == ORR_MOTION_DYNAMIC;
    if (!is_dynamic && one_in(self, 10)) {
        put(self, "\"plane\": {}, ");
        return self->scale;
    }
    if (self->system == ORR_SYSTEM_PLANAR)
        return put_flat_geometry(self);
    if (self->system == ORR_SYSTEM_PARTICLES && is_dynamic)
        return put_round(self, "sphere", false);
    switch (below(self, is_dynamic ? 9 : 12)) {
    case 0:
        return put_round(self, "sphere", false);
    case 1:
        return put_round(self, "capsule", true);
    case 2:
        return put_round(self, "cylinder", true);
    case 3:
        return put_round(self, "cone", true);
    case 4:
        return put_sized(self, "ellipsoid", "radii");
    case 5:
    case 6:
        return put_sized(self, "box", "half_extents");
    case 7:
        return put_hull(self);
    case 8:
    case 9:
        return put_mesh(self);
    default:
        return put_heightfield(self);
    }
}
