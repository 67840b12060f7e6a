// Builds the benchmark's planar scenes, at the sizes that Box2D is tuned for: 0.1 to 10 m.
#include <math.h>

#include "bench/scenes.h"
#include "support/random.h"

static bench_scene flat_scene(size_t bodies)
{
    return (bench_scene){.is_planar = true, .bodies = bench_allocate(bodies, sizeof(bench_body))};
}

static void add_wall(bench_scene *scene, bench_vec3 half_extents, bench_vec3 position, double angle)
{
    scene->statics[scene->static_count++] = (bench_body){
        .shape = BENCH_BOX, .half_extents = half_extents, .position = position, .angle = angle};
}

// A pool table at ten times its size and speed.
bench_scene bench_break(uint64_t seed)
{
    const double radius = 0.286, half_length = 12.7, half_width = 6.35, speed = 80;
    const double spacing = 2 * radius * 1.001;
    bench_scene scene = flat_scene(16);
    scene.restitution = 1;
    for (int sign = -1; sign <= 1; sign += 2) {
        add_wall(&scene, (bench_vec3){half_length + 2, 1, 0},
                 (bench_vec3){0, sign * (half_width + 1), 0}, 0);
        add_wall(&scene, (bench_vec3){1, half_width + 2, 0},
                 (bench_vec3){sign * (half_length + 1), 0, 0}, 0);
    }
    bench_body ball = {.shape = BENCH_SPHERE, .radius = radius, .mass = 170};
    for (int row = 0; row < 5; row++) {
        for (int i = 0; i <= row; i++) {
            ball.position = (bench_vec3){half_length / 2 + row * spacing * sqrt(0.75),
                                         (i - row / 2.0) * spacing, 0};
            scene.bodies[scene.body_count++] = ball;
        }
    }
    const double from_y = random_between(&seed, -2, 2);
    const double aim_y = random_between(&seed, -radius / 2, radius / 2);
    const double heading = atan2(aim_y - from_y, half_length);
    ball.position = (bench_vec3){-half_length / 2, from_y, 0};
    ball.velocity = (bench_vec3){speed * cos(heading), speed * sin(heading), 0};
    scene.bodies[scene.body_count++] = ball;
    return scene;
}

bench_scene bench_blocks(uint64_t seed)
{
    const double density = 1000, spacing = 1.5, slope = acos(-1) / 4, half_length = 12;
    bench_scene scene = flat_scene(20);
    scene.gravity = 9.81;
    scene.friction = 0.6;
    scene.restitution = 0.5;
    // Slabs 2 m thick, whose upper faces cross at the origin.
    for (int sign = -1; sign <= 1; sign += 2)
        add_wall(
            &scene, (bench_vec3){half_length, 1, 0},
            (bench_vec3){sign * (half_length - 1) * sqrt(0.5), (half_length - 3) * sqrt(0.5), 0},
            sign * slope);
    for (int row = 0; row < 5; row++) {
        for (int column = 0; column < 4; column++) {
            bench_body block = {.shape = BENCH_BOX,
                                .position = {(column - 1.5) * spacing, 3.5 + row * spacing, 0}};
            block.half_extents.x = random_between(&seed, 0.2, 0.5);
            block.half_extents.y = random_between(&seed, 0.2, 0.5);
            block.angle = random_between(&seed, 0, 4 * slope);
            block.mass = density * 4 * block.half_extents.x * block.half_extents.y;
            scene.bodies[scene.body_count++] = block;
        }
    }
    return scene;
}
