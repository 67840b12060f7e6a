// Saving the geometry of shapes, for every kind of system.
#include "core/shape_archive.h"

#include "core/geometry_archive.h"

// Saves name kinds as the public API does, since the order of `solid_kind` may change.
static const uint32_t saved_kinds[SOLID_KIND_COUNT] = {
    [SOLID_PLANE] = ORR_SHAPE_PLANE,     [SOLID_BOX] = ORR_SHAPE_BOX,
    [SOLID_CAPSULE] = ORR_SHAPE_CAPSULE, [SOLID_ELLIPSOID] = ORR_SHAPE_ELLIPSOID,
    [SOLID_SPHERE] = ORR_SHAPE_SPHERE,   [SOLID_CYLINDER] = ORR_SHAPE_CYLINDER,
    [SOLID_CONE] = ORR_SHAPE_CONE,       [SOLID_HULL] = ORR_SHAPE_GEOMETRY,
    [SOLID_MESH] = ORR_SHAPE_GEOMETRY,   [SOLID_HEIGHTFIELD] = ORR_SHAPE_GEOMETRY,
};

// Far beyond any range, and far below the boxes that stand for "nowhere" in a step.
static const float greatest_measure = 1e15F;

void archive_measures(archive *file, void *values, size_t count)
{
    archive_floats(file, values, count);
    for (size_t i = 0; i < count && archive_reading(file); i++) {
        archive_require(file, fabsf(((const float *)values)[i]) < greatest_measure);
    }
}

void archive_rotation(archive *file, quat *rotation)
{
    archive_floats(file, rotation, 4);
    archive_require(file,
                    !archive_reading(file) || fabsf(quat_length_squared(*rotation) - 1) < 1e-3F);
}

void archive_solid(archive *file, solid *shape)
{
    uint32_t saved_kind = saved_kinds[shape->kind];
    archive_u32(file, &saved_kind);
    if (saved_kind == ORR_SHAPE_GEOMETRY) {
        archive_geometry(file, &shape->geometry);
        if (archive_reading(file) && shape->geometry) {
            *shape = geometry_solid(shape->geometry);
        }
        return;
    }
    uint32_t kind = 0;
    while (kind < SOLID_KIND_COUNT && saved_kinds[kind] != saved_kind) {
        kind++;
    }
    if (archive_require(file, kind < SOLID_KIND_COUNT && saved_kind != 0)) {
        shape->kind = (solid_kind)kind;
    }
    archive_measures(file, &shape->core, 3);
    archive_measures(file, &shape->radius, 1);
    archive_require(file, shape->kind != SOLID_SPHERE || shape->radius > 0);
}
