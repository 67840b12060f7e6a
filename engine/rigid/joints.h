// Joints in the rigid system: entering, changing and leaving, and their share of a step.
#ifndef ORRERY_RIGID_JOINTS_H
#define ORRERY_RIGID_JOINTS_H

#include "rigid/joint_frames.h"
#include "rigid/solver.h"

/// Adds the joint, parked. Of `ball` only the anchors are read; `framed` is null for a plain one.
bool rigid_add_joint(rigid_system *rigid, uint32_t joint, ball_joint ball,
                     const framed_joint *framed);

/// For a body whose principal frame has changed: `old_frame` is the old one within the new.
void rigid_move_anchors(rigid_system *rigid, uint32_t body, pose old_frame);

bool rigid_enter_joint(orr_system *system, uint32_t joint, const joint_record *record,
                       const orr_joint_def *def);
void rigid_leave_joint(orr_system *system, uint32_t joint);
bool rigid_change_joint(orr_system *system, uint32_t joint, const orr_joint_def *def);
void rigid_release_joints(rigid_system *rigid);

/// A joint's force on its arm is a torsion spring, and on a small or slender body one too stiff for
/// a substep to follow. This raises such a body's moments of inertia, for this step, until it can
/// (after Andrews, Teichmann and Kry, 2017). Call it once the bodies' rows are loaded.
void steady_taut_bodies(const rigid_system *rigid, const solver *work);

/// Lists the bodies of framed joints, once their inertia rows are final. Returns false if scratch
/// memory ran out.
bool list_turners(const rigid_system *rigid, solver *work, scratch *arena);

/// Ends a slice, once the bodies are stored. Returns false if there is no memory.
bool settle_joints(rigid_system *rigid, const solver *work);

/// What every later release must read of a joint, and what only this revision does.
void rigid_archive_joint(orr_system *system, archive *file, uint32_t joint);
void rigid_archive_joint_cache(rigid_system *rigid, archive *file, uint32_t joint);

#endif
