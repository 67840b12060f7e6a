// Keeping bodies to the axes that are not locked. Contacts and joints see a locked body's true
// response, through its inertia row and kernels/sides.h.
#ifndef ORRERY_RIGID_LOCKS_H
#define ORRERY_RIGID_LOCKS_H

#include "rigid/solver.h"

/// Once the inertia rows and the kicks are those of free bodies: makes them those of locked ones.
void lock_rows(const rigid_system *rigid, const solver *work);

/// Before the bodies are stored: leaves no trace of motion that is locked.
void lock_motions(const rigid_system *rigid, const solver *work);

#endif
