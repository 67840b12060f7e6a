// The scenes of docs/performance.md, for any engine.
#ifndef ORRERY_TESTS_BENCH_SCENES_H
#define ORRERY_TESTS_BENCH_SCENES_H

#include "bench/engine.h"

enum {
    BENCH_ROOM_BODIES = 64,
    BENCH_CHAIN_LINKS = 30,
    BENCH_RAGDOLL_PARTS = 11
};

/// A flat pyramid of cubes; the top one is the last body.
bench_scene bench_pyramid(uint32_t rows);

/// `side` x `side` x `side` / 2 spheres, cubes and capsules above a walled pit.
bench_scene bench_pile(uint32_t side);

/// 16 stacks of 4 cubes.
bench_scene bench_room(void);

/// Level chains of spheres, each hung from the world by one end.
bench_scene bench_chains(uint32_t chains);

/// A square net of particles and rods, hung by two edges as a hammock and lifted to swing. Its
/// meshes are 10 cm wide, and its knots are spheres unless `radius` is 0.
bench_scene bench_net(uint32_t side, double radius);

/// Cubes on top of each other, from the bottom up.
bench_scene bench_column(uint32_t cubes);

/// A column of two whose upper cube is `ratio` times as heavy as the lower.
bench_scene bench_heavy_on_light(uint32_t ratio);

/// Small fast spheres on their way to a thin wall at x = 0, each at another phase of a tick.
bench_scene bench_shots(uint32_t shots);

/// A sphere `height_m` above the ground, at restitution 0.8.
bench_scene bench_drop(uint32_t height_m);

/// Elastic spheres in a row along x, with no gravity. The first is about to strike the rest.
bench_scene bench_cradle(uint32_t balls);

/// Planar: a rack of 15 elastic discs, without friction, and a cue ball on its way. The seed sets
/// the aim.
bench_scene bench_break(uint64_t seed);

/// Planar: 20 blocks of random sizes and angles above the pit y > |x|, at restitution 0.5.
bench_scene bench_blocks(uint64_t seed);

/// Hills of `cells` x `cells` x 2 triangles, and just above their middle 2 x `cells` bodies of
/// every shape.
bench_scene bench_terrain(uint32_t cells);

/// Over the smooth surface that those triangles follow.
double bench_height_over_terrain(uint32_t cells, bench_vec3 point);

/// From 4 m above the middle of that terrain, in all directions, level or downwards. Free them.
bench_ray *bench_terrain_rays(uint32_t cells, size_t count);

/// In columns of four, about to fall on each other.
bench_scene bench_ragdolls(uint32_t count);

/// With the usual gravity and friction, and room for so many bodies and joints.
bench_scene bench_empty_scene(size_t bodies, size_t joints);

void bench_add_ground(bench_scene *scene);

void bench_scene_free(bench_scene *scene);

/// Zeroed memory; ends the program if there is none.
void *bench_allocate(size_t count, size_t size);

#endif
