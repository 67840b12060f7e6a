// Planar bodies, their shapes and their joints: the operations of `system_ops` on them.
#ifndef ORRERY_PLANAR_BODIES_H
#define ORRERY_PLANAR_BODIES_H

#include "planar/planar.h"

bool planar_enter_body(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass);
void planar_leave_body(orr_system *system, uint32_t body);
bool planar_set_shapes(orr_system *system, uint32_t body, const orr_body_def *def,
                       const mass_properties *mass);
void planar_get_state(const orr_system *system, uint32_t body, orr_body_state *state);
uint64_t planar_digest_motion(const orr_system *system, uint32_t body);
body_inertia planar_get_inertia(const orr_system *system, uint32_t body);
uint32_t planar_get_region(const orr_system *system, uint32_t body, uint32_t after,
                           const region **shape);
uint32_t planar_first_shape(const orr_system *system, uint32_t body);
shape_view planar_view_shape(const orr_system *system, uint32_t slot);
void planar_set_pose(orr_system *system, uint32_t body, const orr_vec3 *position,
                     const orr_quat *rotation);
void planar_round_off_pose(orr_system *system, uint32_t body, orr_vec3 position, orr_quat rotation);
void planar_set_filter(orr_system *system, uint32_t body, orr_filter filter);
void planar_set_velocity(orr_system *system, uint32_t body, orr_vec3 linear, orr_vec3 angular);

/// Makes sure that `more` shapes can be made and attached to a body of that motion.
bool reserve_planar_shapes(planar_system *planar, size_t more, orr_motion motion);

/// Gives a body its chain of shapes, of which only the regions, surfaces and links are set.
void attach_planar_shapes(planar_system *planar, uint32_t body, orr_motion motion, uint32_t first);

bool planar_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                        const orr_joint_def *def);
void planar_leave_joint(orr_system *system, uint32_t joint);
void planar_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                       orr_joint_state *state);

/// A joint's bond, but for its anchors. A pin's has no length.
bond bond_of_joint(const joint_record *record, double length, double restitution);

void planar_archive_state(orr_system *system, archive *file);
void planar_archive_caches(orr_system *system, archive *file);

#endif
