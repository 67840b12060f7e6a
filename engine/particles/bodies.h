// Bodies, their shapes, and the trees in which particles find those that are not awake particles.
#ifndef ORRERY_PARTICLES_BODIES_H
#define ORRERY_PARTICLES_BODIES_H

#include "particles/particles.h"

// These are the operations of the same names in `system_ops`.
bool particles_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                          const mass_properties *mass);
void particles_leave_body(orr_system *system, uint32_t body);
bool particles_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                          const mass_properties *mass);
void particles_get_state(const orr_system *system, uint32_t body, orr_body_state *state);
uint64_t particles_digest_motion(const orr_system *system, uint32_t body);
body_inertia particles_get_inertia(const orr_system *system, uint32_t body);
uint32_t particles_get_shape(const orr_system *system, uint32_t body, uint32_t after, solid *shape,
                             pose *local);
uint32_t particles_first_shape(const orr_system *system, uint32_t body);
shape_view particles_view_shape(const orr_system *system, uint32_t slot);
void particles_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                        const orr_quat *rotation);
void particles_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position,
                              orr_quat rotation);
void particles_set_filter(orr_system *system, uint32_t body, orr_filter filter);
void particles_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular);
void particles_wake_touching(orr_system *system, uint32_t body);

static inline obstacle_tree tree_of_shape(const particle_system *particles,
                                          const particle_shape *shape)
{
    if (particles->bodies.items[shape->body].inverse_mass > 0) {
        return SLEEPERS;
    }
    return shape->solid.kind == SOLID_PLANE ? PLANE_OBSTACLES : SOLID_OBSTACLES;
}

/// Adds a filled-in shape to its body's list.
void shape_attach(particle_system *particles, uint32_t slot);

/// Puts a shape in its tree, which has room for it, or takes it out if it is there.
void shape_plant(particle_system *particles, uint32_t slot);
void shape_uproot(particle_system *particles, uint32_t slot);

/// Makes the leaves of a body that is not dynamic hold all that it passes through in `dt_s`.
void refit_shapes(particle_system *particles, uint32_t body, float dt_s);

/// Whether the shape may come into `box` within `dt_s`.
bool shape_reaches(const particle_system *particles, const particle_shape *shape, aabb box,
                   float dt_s);

/// Wakes the particles that a body touches, or may within `dt_s`.
void wake_in_the_way(particle_system *particles, uint32_t body, float dt_s);

/// A shape's pose with its body's origin taken as the world's, which keeps it precise.
static inline pose shape_about_body(const particle_body *body, const particle_shape *shape)
{
    return pose_compose((pose){V3_ZERO, body->rotation}, shape->local);
}

#endif
