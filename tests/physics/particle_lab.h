// Shorthand for experiments on particles.
#ifndef ORRERY_TESTS_PHYSICS_PARTICLE_LAB_H
#define ORRERY_TESTS_PHYSICS_PARTICLE_LAB_H

#include "physics/lab.h"

lab particles_on_earth(void);
lab particles_in_space(void);

/// With a mass of 0 it is static, and with a radius of 0 it has no shape.
orr_body_id add_particle(lab *place, orr_body_def def, double mass, double radius);

/// Of the present length.
orr_joint_id add_link(lab *place, orr_joint_kind kind, orr_body_id a, orr_body_id b);

orr_joint_id add_tether(lab *place, orr_joint_def def, orr_body_id a, orr_vec3 anchor);

double distance_between(const lab *place, orr_body_id a, orr_body_id b);

/// Kinetic and potential, on earth.
double energy_of(const lab *place, const orr_body_id *bodies, size_t count);

#endif
