// A system to experiment on, with shorthand for filling, stepping and reading it.
#ifndef ORRERY_TESTS_PHYSICS_LAB_H
#define ORRERY_TESTS_PHYSICS_LAB_H

#include <orrery/orrery.h>

#include "math/double3.h"
#include "support/test.h"

#define GRAVITY 9.81
#define TICK_S (1.0 / 60)
#define VEC(x, y, z) ((orr_vec3){(x), (y), (z)})

#define assert_ok(call) assert_int_equal((call), ORR_OK)
#define assert_within_share(actual, expected, share)                                               \
    assert_near((actual), (expected), fabs((double)(expected)) * (share))

typedef struct lab {
    orr_system *system;
    orr_workspace *workspace;
} lab;

lab lab_from(orr_system_def def);
lab lab_on_earth(void);
lab lab_in_space(void);
void lab_close(lab *place);

orr_shape_def sphere(double radius);
orr_shape_def box(double half_x, double half_y, double half_z);
orr_shape_def capsule(double radius, double half_height);
orr_shape_def ellipsoid(double radius_x, double radius_y, double radius_z);
orr_shape_def plane(void);
orr_shape_def with_surface(orr_shape_def shape, double friction, double restitution);
orr_quat about(orr_vec3 axis, double angle);

orr_body_def dynamic_at(orr_vec3 position);
orr_body_def static_at(orr_vec3 position);
orr_body_def moving(orr_vec3 position, orr_vec3 velocity);
orr_body_id add(lab *place, orr_body_def def, orr_shape_def shape);
orr_body_id add_ground(lab *place, double friction, double restitution);
orr_joint_id add_ball_joint(lab *place, orr_body_id a, orr_body_id b, orr_vec3 anchor);

void run(lab *place, int ticks);

/// Fails if the system is still awake after `most_ticks`.
void run_until_asleep(lab *place, int most_ticks);

orr_body_state state_of(const lab *place, orr_body_id body);

typedef struct totals {
    orr_vec3 momentum, angular_momentum; ///< About the origin.
    double kinetic_energy;
    double weight_height; ///< The sum of mass times height.
} totals;

totals totals_of(const lab *place, const orr_body_id *bodies, size_t count);

/// The top of the body's next flight, from the parabola through its first tick on the way down.
double next_apex(lab *place, orr_body_id body);

orr_vec3 random_vector(uint64_t *seed, double extent);
orr_quat random_rotation(uint64_t *seed);

/// A sphere, box or capsule with dimensions from `least` to `most`.
orr_shape_def random_shape(uint64_t *seed, double least, double most);

#endif
