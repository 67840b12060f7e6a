// The parts of a rigid step. Those that return false ran out of memory, and left the system valid.
#ifndef ORRERY_RIGID_STAGES_H
#define ORRERY_RIGID_STAGES_H

#include "rigid/rigid.h"

/// Returns to the solver the contacts and joints of bodies that have woken.
bool unpark_constraints(rigid_system *rigid, scratch *arena);

/// The broad phase: refits the fat boxes that bodies may leave, and finds those boxes' pairs.
bool update_pairs(rigid_system *rigid, orr_workspace *workspace, float dt_s);

/// The narrow phase: finds the manifolds that cannot be reused, and wakes what they touch.
bool update_contacts(rigid_system *rigid, orr_workspace *workspace, float dt_s);

/// Resolves impacts, solves contacts and joints, sweeps fast bodies, and moves everything.
orr_status advance_bodies(rigid_system *rigid, orr_workspace *workspace, float dt_s);

bool put_islands_to_sleep(rigid_system *rigid, orr_workspace *workspace);

#endif
