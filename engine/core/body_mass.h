// A dynamic body's mass, centre and inertia, from what its definition gives and its shapes weigh.
#ifndef ORRERY_CORE_BODY_MASS_H
#define ORRERY_CORE_BODY_MASS_H

#include "core/checks.h"

typedef struct weighed_shapes {
    mass_properties dense;
    /// Those with no density, and the sensors, each at a density of 1. They give their form to a
    /// body that has a mass and nothing better to spread it over.
    mass_properties hollow, sensors;
} weighed_shapes;

/// Checks whichever of the mass, the centre and the inertia are given.
void check_given_mass(checker *check, const orr_system *system, const orr_body_def *def);

mass_properties check_dynamic_mass(checker *check, const orr_system *system,
                                   const orr_body_def *def, const weighed_shapes *shapes);

#endif
