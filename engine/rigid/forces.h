// Handing the sampled forces to the solver's rows.
#ifndef ORRERY_RIGID_FORCES_H
#define ORRERY_RIGID_FORCES_H

#include "rigid/solver.h"

/// Once the kicks hold gravity and loads: adds the fields, and the first substep's springs.
void add_forces(const rigid_system *rigid, const solver *work);

/// Sets the kicks of the bodies on springs for a later substep.
void follow_springs(const force_sample *forces, const solver *work);

/// Once the bodies are stored: leaves those on springs as the springs last saw them.
void store_tied_bodies(const rigid_system *rigid, const solver *work);

#endif
