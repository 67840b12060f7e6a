// The formulas that judge every engine alike, so that none reports on itself.
#ifndef ORRERY_TESTS_BENCH_MECHANICS_H
#define ORRERY_TESTS_BENCH_MECHANICS_H

#include "bench/engine.h"

bench_vec3 bench_plus_scaled(bench_vec3 a, double scale, bench_vec3 b);

double bench_distance(bench_vec3 a, bench_vec3 b);

double bench_volume(const bench_body *body);

/// Of translation and rotation together, in joules.
double bench_kinetic_energy(const bench_body *body, const bench_state *state);

/// Kinetic and potential, of a disc or a rectangle in a planar scene.
double bench_flat_energy(const bench_body *body, const bench_state *state, double gravity);

/// Where a point that started at `start`, fixed to the body, is now.
bench_vec3 bench_carried_point(const bench_body *body, const bench_state *state, bench_vec3 start);

#endif
