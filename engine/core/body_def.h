// Checking the definition of a body and its shapes, and filling in what it leaves to the system.
#ifndef ORRERY_CORE_BODY_DEF_H
#define ORRERY_CORE_BODY_DEF_H

#include "core/checks.h"

/// Normalises the rotation, and finds the mass properties: all zeros unless the body is dynamic.
void check_body_def(checker *check, const orr_system *system, orr_body_def *def,
                    mass_properties *mass);

/// The part of that which reads only the mass, the shapes and what `options_to_def` gives.
void check_mass_and_shapes(checker *check, const orr_system *system, const orr_body_def *def,
                           mass_properties *mass);

/// A shape of a checked definition, with its density filled in and its rotation normalised.
orr_shape_def resolved_shape(const orr_system *system, const orr_body_def *def, size_t index);

void check_velocities(checker *check, const orr_system *system, orr_motion motion, orr_vec3 linear,
                      orr_vec3 angular);

/// The kind, sizes and rotation of a shape that is on no body, as in a query. It must be convex.
void check_lone_shape(checker *check, const orr_system *system, const orr_shape_def *shape);

void check_locks(checker *check, const orr_system *system, uint32_t locks);
void check_gravity_scale(checker *check, double scale);

#endif
