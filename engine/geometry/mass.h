// Mass, centre of mass and inertia: of one solid, and of several together.
#ifndef ORRERY_GEOMETRY_MASS_H
#define ORRERY_GEOMETRY_MASS_H

#include <orrery/body.h>

#include "math/double3.h"

typedef struct mass_properties {
    double mass;
    orr_vec3 centre;
    dsym3 inertia; ///< About the centre.
} mass_properties;

/// What a uniform solid's inertia owes to its shape alone.
typedef struct figure {
    double volume;
    orr_vec3 centre;
    dsym3 spread; ///< The mean of r r^T, with r measured from the centre.
} figure;

// These lie as orrery/inertia.h says.
figure figure_of_box(orr_vec3 half_extents);
figure figure_of_ellipsoid(orr_vec3 radii);
figure figure_of_shell(double radius, double inner_radius);
figure figure_of_dome(double radius);
figure figure_of_tube(double radius, double inner_radius, double half_height);
figure figure_of_cone(double radius, double half_height);
figure figure_of_capsule(double radius, double half_height);

mass_properties mass_of_figure(figure form, double mass);

/// In the frame of the shape's body. The definition has a density and a unit rotation.
mass_properties mass_of_shape(const orr_shape_def *shape);

/// The same for a shape whose figure is known.
mass_properties mass_of_placed_figure(figure form, const orr_shape_def *shape);

/// Turned about the origin by a unit rotation.
mass_properties mass_rotate(mass_properties part, orr_quat rotation);

mass_properties mass_combine(mass_properties a, mass_properties b);

dsym3 mass_inertia_about(mass_properties part, orr_vec3 point);

#endif
