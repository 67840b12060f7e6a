// Checking the geometry of a shape in three dimensions, and placing one that is shared.
#include "core/shape_check.h"

#include "geometry/shared.h"

static void check_hull(checker *check, const char *field, const hull *convex, double least,
                       double greatest)
{
    if (convex->inner_radius < (float)least / 2) {
        refuse(check, ORR_INVALID, field, "is too thin: a face is %g from its centre, under %g",
               (double)convex->inner_radius, least / 2);
    } else if (convex->outer_radius > 2 * (float)greatest) {
        refuse(check, ORR_INVALID, field, "is too large: a point is %g from its centre, over %g",
               (double)convex->outer_radius, 2 * greatest);
    }
}

static void check_hull_of_mesh(checker *check, orr_geometry *mesh, double least, double greatest)
{
    const hull_outcome outcome = geometry_make_convex(mesh);
    if (outcome == HULL_BUILT) {
        check_hull(check, "mesh", &geometry_convex(mesh)->hull, least, greatest);
    } else if (outcome == HULL_NO_MEMORY) {
        refuse_for_memory(check);
    } else {
        refuse(check, ORR_INVALID, "mesh",
               "is flat, so it has no hull to stand for it on a dynamic body or in a query");
    }
}

static void check_shared(checker *check, orr_geometry *geometry, bool must_be_convex, double least,
                         double greatest)
{
    if (!geometry) {
        refuse(check, ORR_INVALID, "geometry", "is null; make one with orr_geometry_create");
    } else if (geometry->kind == ORR_GEOMETRY_HULL) {
        check_hull(check, "hull", &geometry->hull, least, greatest);
    } else if (must_be_convex && geometry->kind == ORR_GEOMETRY_HEIGHTFIELD) {
        refuse(check, ORR_INVALID, "heightfield", "can only be on a static or kinematic body");
    } else if (must_be_convex && check->status == ORR_OK) {
        check_hull_of_mesh(check, geometry, least, greatest);
    }
}

void check_solid_shape(checker *check, const orr_shape_def *shape, bool must_be_convex,
                       double least, double greatest)
{
    switch (shape->kind) {
    case ORR_SHAPE_SPHERE:
        check_positive(check, "sphere.radius", shape->radius, least, greatest);
        break;
    case ORR_SHAPE_CAPSULE:
        check_positive(check, "capsule.radius", shape->radius, least, greatest);
        check_range(check, "capsule.half_height", shape->half_height, 0, greatest);
        break;
    case ORR_SHAPE_CYLINDER:
        check_positive(check, "cylinder.radius", shape->radius, least, greatest);
        check_positive(check, "cylinder.half_height", shape->half_height, least, greatest);
        break;
    case ORR_SHAPE_CONE:
        check_positive(check, "cone.radius", shape->radius, least, greatest);
        check_positive(check, "cone.half_height", shape->half_height, least, greatest);
        break;
    case ORR_SHAPE_BOX:
        check_sizes(check, "box.half_extents", shape->half_extents, least, greatest);
        break;
    case ORR_SHAPE_ELLIPSOID:
        check_sizes(check, "ellipsoid.radii", shape->radii, least, greatest);
        break;
    case ORR_SHAPE_GEOMETRY:
        check_shared(check, shape->geometry, must_be_convex, least, greatest);
        break;
    default:
        break;
    }
}

void resolve_geometry(orr_shape_def *shape, bool must_be_convex)
{
    if (shape->kind != ORR_SHAPE_GEOMETRY) {
        return;
    }
    if (must_be_convex && shape->geometry->kind == ORR_GEOMETRY_MESH) {
        shape->geometry = geometry_convex(shape->geometry);
    }
    if (shape->geometry->kind == ORR_GEOMETRY_HULL) {
        const orr_vec3 centroid = shape->geometry->hull.form.centre;
        shape->position = d3_add(shape->position, dquat_rotate(shape->rotation, centroid));
    }
}
