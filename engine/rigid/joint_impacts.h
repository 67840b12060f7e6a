// Joints as the impact resolver sees them.
#ifndef ORRERY_RIGID_JOINT_IMPACTS_H
#define ORRERY_RIGID_JOINT_IMPACTS_H

#include "core/impact_joint.h"
#include "rigid/rigid.h"

/// If a joint ties the body to something still, makes the body answer as the joint lets it, so that
/// a bounce loses nothing to the joint afterwards. Returns the arm to what is then its centre.
orr_vec3 mount_body(const rigid_system *rigid, impact_body *body);

/// Whether the body has no joints but cables that hang slack.
bool is_untethered(const rigid_system *rigid, uint32_t body);

/// Whether it is a cable that may snap taut and bounce, in this slice or the next.
bool cable_may_bounce(const rigid_system *rigid, const framed_joint *framed, float dt_s);

/// Fills in the kind, what that reads, and the arms from the centres of mass. `first` is the side
/// that the contact lists first. `rows` is room for a framed joint's.
void describe_joint(const rigid_system *rigid, uint32_t joint, int first, float dt_s,
                    impact_joint *rows, impact_contact *made);

#endif
