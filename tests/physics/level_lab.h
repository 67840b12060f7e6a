// Meshes and height fields to experiment on, and a body of every convex kind.
#ifndef ORRERY_TESTS_PHYSICS_LEVEL_LAB_H
#define ORRERY_TESTS_PHYSICS_LEVEL_LAB_H

#include "lab.h"

typedef double landscape(double x, double z);

double level_ground(double x, double z);

/// Slopes of up to 20 degrees, with hills about 12 m apart.
double rolling_hills(double x, double z);

typedef enum ground_form {
    GROUND_MESH,
    GROUND_HEIGHTFIELD,
    /// Every triangle has points of its own, and every other one is wound the wrong way.
    GROUND_SOUP,
    GROUND_FORMS,
} ground_form;

/// A square of `cells` by `cells` about the origin. Release it.
orr_geometry *make_ground(ground_form form, landscape *height, size_t cells, double spacing);

orr_geometry *make_mesh(const double *points, size_t point_count, const uint32_t *indices,
                        size_t triangle_count);

/// A box about the origin, as a closed mesh or as a hull.
orr_geometry *make_block(orr_geometry_kind kind, orr_vec3 half);

orr_shape_def shape_of(orr_geometry *geometry);

/// Adds a body with that one shape, and lets go of the geometry.
orr_body_id add_geometry(lab *place, orr_body_def def, orr_geometry *geometry, double friction);

typedef enum rider {
    RIDER_BALL,
    RIDER_CUBE,
    RIDER_CAPSULE,  ///< Lying along z.
    RIDER_CYLINDER, ///< Lying along z.
    RIDER_DRUM,     ///< A cylinder on its cap.
    RIDER_CONE,
    RIDER_HULL,
    RIDER_ELLIPSOID,
    RIDER_KINDS,
} rider;

/// Adds one whose lowest point is `size` below `def.position`.
orr_body_id add_rider(lab *place, orr_body_def def, rider kind, double size, double friction);

#endif
