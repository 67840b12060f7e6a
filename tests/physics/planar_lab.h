// Planar systems to experiment on, and the scenes that several tests share.
#ifndef ORRERY_TESTS_PHYSICS_PLANAR_LAB_H
#define ORRERY_TESTS_PHYSICS_PLANAR_LAB_H

#include "physics/lab.h"

#define XY(x, y) ((orr_vec3){(x), (y), 0})

enum {
    PILE_BLOCKS = 20
};

/// Nothing sleeps in it, and gravity is along -y.
orr_system_def planar_def(double gravity);
lab planar_lab(double gravity);

orr_shape_def circle(double radius);
orr_shape_def oval(double radius_x, double radius_y);
orr_shape_def block(double half_x, double half_y);
orr_shape_def outline(orr_vec2 start, const orr_edge *edges, size_t count);
orr_body_def turned(orr_body_def def, double angle);
orr_body_def weighing(orr_body_def def, double mass);

/// A half circle that is hollow upwards, with its centre at the origin.
orr_body_id add_bowl(lab *place, double radius, double friction, double restitution);

/// Four walls round a rectangle at the origin.
void add_walls(lab *place, double half_x, double half_y, double thickness, double friction,
               double restitution);

/// Drops random blocks into a V, whose sides rise at `slope` radians from the origin.
void add_pile(lab *place, uint64_t seed, double slope, double friction, double size,
              orr_body_id blocks[PILE_BLOCKS]);

/// Ties the centre of `body` to a point of the world.
void tie_to_world(lab *place, orr_joint_kind kind, orr_body_id body, orr_vec3 anchor, double length,
                  double restitution);

double total_energy(const lab *place, const orr_body_id *bodies, size_t count, double gravity);
double deepest_overlap(const lab *place);

/// Steps, and returns the sum of a counter over those steps.
uint64_t run_counting(lab *place, int ticks, orr_counter counter);

#endif
