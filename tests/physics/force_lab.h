// Shorthand for experiments on forces, which run on every kind of system.
#ifndef ORRERY_TESTS_PHYSICS_FORCE_LAB_H
#define ORRERY_TESTS_PHYSICS_FORCE_LAB_H

#include "physics/lab.h"

/// Group fixtures: each test's state is then the kind of system to use.
int use_rigid(void **kind);
int use_particles(void **kind);

orr_system_def earth_of(void **kind);
orr_system_def space_of(void **kind);

/// A ball of 1 cm radius.
orr_body_id add_mass(lab *place, double mass, orr_vec3 position, orr_vec3 velocity);

orr_force_id add_force(lab *place, orr_force_def def);

/// With a null `b`, it is tied to the origin.
orr_force_def spring(orr_body_id a, orr_body_id b, double stiffness, double damping,
                     double rest_length);
orr_force_def drag(double linear, double quadratic);
orr_force_def wind(orr_vec3 velocity, double linear, double quadratic);
orr_force_def gravity_field(orr_vec3 acceleration);
orr_force_def within_sphere(orr_force_def def, orr_vec3 centre, double radius);

void run_for(lab *place, double time_s, double tick_hz);

#define WORLD ((orr_body_id){0})

#endif
