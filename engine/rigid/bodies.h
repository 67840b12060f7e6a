// Rigid bodies and their shapes, between the caller's frame and the principal one.
#ifndef ORRERY_RIGID_BODIES_H
#define ORRERY_RIGID_BODIES_H

#include "rigid/rigid.h"

bool rigid_reserve_bodies(rigid_system *rigid, size_t end);

/// Gives a shape slot, which is taken already, to the body that `shape` names; the body must have
/// its pose. `previous` is the body's last shape so far, or 0. There must be room in its tree.
void rigid_attach_shape(rigid_system *rigid, uint32_t slot, const rigid_shape *shape,
                        uint32_t previous);

shape_tree tree_for(solid_kind kind, orr_motion motion);

void rigid_set_newly_placed(rigid_system *rigid, uint32_t body, bool newly_placed);

// The operations of `system_ops` that concern bodies.
bool rigid_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                      const mass_properties *mass);
void rigid_leave_body(orr_system *system, uint32_t body);
bool rigid_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                      const mass_properties *mass);
void rigid_get_state(const orr_system *system, uint32_t body, orr_body_state *state);
uint64_t rigid_digest_motion(const orr_system *system, uint32_t body);
body_inertia rigid_get_inertia(const orr_system *system, uint32_t body);
uint32_t rigid_get_shape(const orr_system *system, uint32_t body, uint32_t after, solid *shape,
                         pose *local);
uint32_t rigid_first_shape(const orr_system *system, uint32_t body);
shape_view rigid_view_shape(const orr_system *system, uint32_t slot);
void rigid_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                    const orr_quat *rotation);
void rigid_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position, orr_quat rotation);
void rigid_set_filter(orr_system *system, uint32_t body, orr_filter filter);
void rigid_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular);

#endif
