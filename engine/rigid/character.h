// A character's part in each slice of a step. Those that return false ran out of memory.
#ifndef ORRERY_RIGID_CHARACTER_H
#define ORRERY_RIGID_CHARACTER_H

#include "rigid/solver.h"

/// Before the broad phase: gives each the velocity that takes it along its path.
bool steer_characters(rigid_system *rigid, orr_workspace *workspace, float dt_s);

/// Once the solver has all other forces: holds each on its ground, and leans it on what it pushes.
void add_character_forces(rigid_system *rigid, const solver *work);

/// After the bodies have moved: brings each down to its ground, and out of walls.
bool settle_characters(rigid_system *rigid, orr_workspace *workspace, float dt_s);

#endif
