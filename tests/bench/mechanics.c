// Volumes, inertias and energies of the benchmark's three shapes.
#include "bench/mechanics.h"

#include <math.h>

static const double pi = 3.14159265358979323846;

bench_vec3 bench_plus_scaled(bench_vec3 a, double scale, bench_vec3 b)
{
    return (bench_vec3){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static double dot(bench_vec3 a, bench_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bench_vec3 cross(bench_vec3 a, bench_vec3 b)
{
    return (bench_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// `sense` is 1 to turn `v` by the rotation, and -1 to turn it back.
static bench_vec3 turn(const double rotation[4], double sense, bench_vec3 v)
{
    const bench_vec3 axis = {rotation[0], rotation[1], rotation[2]};
    return bench_plus_scaled(
        v, 2, cross(axis, bench_plus_scaled(cross(axis, v), sense * rotation[3], v)));
}

double bench_distance(bench_vec3 a, bench_vec3 b)
{
    const bench_vec3 between = bench_plus_scaled(a, -1, b);
    return sqrt(dot(between, between));
}

// A sphere is a capsule of no height.
double bench_volume(const bench_body *body)
{
    if (body->shape == BENCH_BOX)
        return 8 * body->half_extents.x * body->half_extents.y * body->half_extents.z;
    return pi * body->radius * body->radius * (2 * body->half_height + 4 * body->radius / 3);
}

static bench_vec3 inertia_per_kg(const bench_body *body)
{
    if (body->shape == BENCH_BOX) {
        const bench_vec3 h = body->half_extents;
        return (bench_vec3){(h.y * h.y + h.z * h.z) / 3, (h.x * h.x + h.z * h.z) / 3,
                            (h.x * h.x + h.y * h.y) / 3};
    }
    const double r = body->radius, h = body->half_height;
    const double tube = h / (h + 2 * r / 3), caps = 1 - tube; // Shares of the mass.
    const double along = (tube / 2 + caps * 0.4) * r * r;
    const double across =
        tube * (r * r / 4 + h * h / 3) + caps * (0.4 * r * r + h * h + 0.75 * h * r);
    return (bench_vec3){across, along, across};
}

double bench_kinetic_energy(const bench_body *body, const bench_state *state)
{
    const bench_vec3 w = turn(state->rotation, -1, state->angular_velocity);
    const bench_vec3 w_squared = {w.x * w.x, w.y * w.y, w.z * w.z};
    return body->mass / 2 *
           (dot(state->velocity, state->velocity) + dot(inertia_per_kg(body), w_squared));
}

double bench_flat_energy(const bench_body *body, const bench_state *state, double gravity)
{
    const double gyration_squared =
        body->shape == BENCH_BOX ? inertia_per_kg(body).z : body->radius * body->radius / 2;
    const double spin = state->angular_velocity.z;
    return body->mass *
           (gravity * state->position.y +
            (dot(state->velocity, state->velocity) + gyration_squared * spin * spin) / 2);
}

bench_vec3 bench_carried_point(const bench_body *body, const bench_state *state, bench_vec3 start)
{
    const bench_vec3 arm = bench_plus_scaled(start, -1, body->position);
    return bench_plus_scaled(state->position, 1, turn(state->rotation, 1, arm));
}
