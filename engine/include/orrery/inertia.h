// The inertia of uniform solids, point masses and meshes, and ways to move and combine it.
// These need no system.
//
// Solids are centred on the origin, and round ones have y as their axis. Masses and lengths are
// from 1e-50 to 1e50. A call that fails changes nothing and says why in `error`, which may be null.
#ifndef ORRERY_INERTIA_H
#define ORRERY_INERTIA_H

#include <orrery/base.h>

typedef struct orr_inertia {
    double mass;
    /// 0 for points and thin walls. To go by density, ask again with density times this.
    double volume;
    /// The centre of mass.
    orr_vec3 centre;
    /// About the centre of mass: angular momentum is this times angular velocity.
    orr_mat3 tensor;
} orr_inertia;

ORR_API orr_status orr_inertia_of_box(double mass, orr_vec3 half_extents, orr_inertia *inertia,
                                      orr_error *error);

ORR_API orr_status orr_inertia_of_ellipsoid(double mass, orr_vec3 radii, orr_inertia *inertia,
                                            orr_error *error);

ORR_API orr_status orr_inertia_of_sphere(double mass, double radius, orr_inertia *inertia,
                                         orr_error *error);

/// A hollow sphere. `inner_radius` is from 0 to `radius`, which gives a thin wall.
ORR_API orr_status orr_inertia_of_shell(double mass, double radius, double inner_radius,
                                        orr_inertia *inertia, orr_error *error);

/// The half of a solid sphere that is above y = 0.
ORR_API orr_status orr_inertia_of_dome(double mass, double radius, orr_inertia *inertia,
                                       orr_error *error);

/// Here and below, `half_height` may be 0.
ORR_API orr_status orr_inertia_of_cylinder(double mass, double radius, double half_height,
                                           orr_inertia *inertia, orr_error *error);

/// A hollow cylinder with open ends. `inner_radius` is as for a shell.
ORR_API orr_status orr_inertia_of_tube(double mass, double radius, double inner_radius,
                                       double half_height, orr_inertia *inertia, orr_error *error);

/// Its base is at y = -half_height, and its tip at y = half_height.
ORR_API orr_status orr_inertia_of_cone(double mass, double radius, double half_height,
                                       orr_inertia *inertia, orr_error *error);

/// The caps are extra to `half_height`.
ORR_API orr_status orr_inertia_of_capsule(double mass, double radius, double half_height,
                                          orr_inertia *inertia, orr_error *error);

/// `count` is at least 1.
ORR_API orr_status orr_inertia_of_points(const double *masses, const orr_vec3 *positions,
                                         size_t count, orr_inertia *inertia, orr_error *error);

/// The solid inside a closed mesh, with three indices to a triangle. The triangles all wind one
/// way, and either way will do; those of a cavity wind the other. Vertices at exactly the same
/// place count as one.
ORR_API orr_status orr_inertia_of_mesh(double mass, const orr_vec3 *vertices, size_t vertex_count,
                                       const uint32_t *indices, size_t index_count,
                                       orr_inertia *inertia, orr_error *error);

/// Turns the solid about the origin.
ORR_API orr_status orr_inertia_rotate(orr_inertia *inertia, orr_quat rotation, orr_error *error);

/// Moves the solid by `offset`.
ORR_API orr_status orr_inertia_shift(orr_inertia *inertia, orr_vec3 offset, orr_error *error);

/// Adds `part` to `inertia`, which may start as all zeros.
ORR_API orr_status orr_inertia_combine(orr_inertia *inertia, const orr_inertia *part,
                                       orr_error *error);

/// The tensor about `point`, by the parallel axis theorem.
ORR_API orr_status orr_inertia_about(const orr_inertia *inertia, orr_vec3 point, orr_mat3 *tensor,
                                     orr_error *error);

#endif
