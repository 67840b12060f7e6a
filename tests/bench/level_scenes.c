// Builds the benchmark's levels: a terrain with mixed bodies, rays over it, and ragdolls.
#include <math.h>

#include "bench/mechanics.h"
#include "bench/scenes.h"
#include "support/random.h"

static const double cell_m = 0.5;

// Hills 30 m apart with bumps 3 m apart, in a dish whose rim keeps everything in.
static double terrain_height(double x, double z, double half_width)
{
    const double outwards = (x * x + z * z) / (half_width * half_width);
    return 1.5 * sin(0.21 * x) * cos(0.19 * z) + 0.15 * sin(2.1 * x + 1) * sin(1.9 * z) +
           0.1 * half_width * outwards * outwards;
}

static double half_width_of(uint32_t cells)
{
    return cells * cell_m / 2;
}

static bench_mesh terrain_mesh(uint32_t cells)
{
    const uint32_t side = cells + 1;
    const double half_width = half_width_of(cells);
    bench_mesh mesh = {.vertices = bench_allocate((size_t)side * side, sizeof(bench_vec3)),
                       .indices = bench_allocate((size_t)cells * cells * 6, sizeof(uint32_t))};
    for (uint32_t row = 0; row < side; row++) {
        for (uint32_t column = 0; column < side; column++) {
            const double x = column * cell_m - half_width, z = row * cell_m - half_width;
            mesh.vertices[mesh.vertex_count++] =
                (bench_vec3){x, terrain_height(x, z, half_width), z};
            if (row == cells || column == cells)
                continue;
            const uint32_t at = row * side + column;
            const uint32_t corners[6] = {at, at + side, at + 1, at + 1, at + side, at + side + 1};
            for (size_t i = 0; i < 6; i++)
                mesh.indices[3 * mesh.triangle_count + i] = corners[i];
            mesh.triangle_count += 2;
        }
    }
    return mesh;
}

bench_scene bench_terrain(uint32_t cells)
{
    const bench_body kinds[] = {
        {.shape = BENCH_SPHERE, .radius = 0.4},
        {.shape = BENCH_BOX, .half_extents = {0.4, 0.3, 0.5}},
        {.shape = BENCH_CAPSULE, .radius = 0.25, .half_height = 0.35},
        {.shape = BENCH_CYLINDER, .radius = 0.4, .half_height = 0.3},
        {.shape = BENCH_ROCK, .radius = 0.5},
    };
    const uint32_t count = 2 * cells, per_row = (uint32_t)ceil(sqrt(count));
    const double half_width = half_width_of(cells), spacing = half_width / per_row;
    bench_scene scene = bench_empty_scene(count, 0);
    scene.terrain = terrain_mesh(cells);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i / per_row;
        const double x = (i % per_row + 0.5) * spacing - half_width / 2;
        const double z = (row + 0.5) * spacing - half_width / 2;
        bench_body *body = &scene.bodies[scene.body_count++];
        *body = kinds[i % (sizeof kinds / sizeof *kinds)];
        body->position =
            (bench_vec3){x, terrain_height(x, z, half_width) + random_between(&seed, 1, 3), z};
        body->velocity.x = random_between(&seed, -2, 2);
        body->velocity.z = random_between(&seed, -2, 2);
        body->mass = 300;
    }
    return scene;
}

double bench_height_over_terrain(uint32_t cells, bench_vec3 point)
{
    return point.y - terrain_height(point.x, point.z, half_width_of(cells));
}

bench_ray *bench_terrain_rays(uint32_t cells, size_t count)
{
    const double half_width = half_width_of(cells);
    bench_ray *rays = bench_allocate(count, sizeof *rays);
    uint64_t seed = 2;
    for (size_t i = 0; i < count; i++) {
        const double x = random_between(&seed, -half_width / 2, half_width / 2);
        const double z = random_between(&seed, -half_width / 2, half_width / 2);
        const double heading = random_between(&seed, 0, 2 * acos(-1));
        const double pitch = random_between(&seed, -0.5, 0.1);
        rays[i] = (bench_ray){{x, terrain_height(x, z, half_width) + 4, z},
                              {cos(pitch) * cos(heading), sin(pitch), cos(pitch) * sin(heading)},
                              100};
    }
    return rays;
}

// Standing at the origin. Each part but the first hangs from an earlier one.
typedef struct ragdoll_part {
    bench_body body;
    int parts_back; ///< To the part that it hangs from.
    bench_joint joint;
} ragdoll_part;

#define LIMB(r, h, x, y, kg)                                                                       \
    {                                                                                              \
        .shape = BENCH_CAPSULE, .radius = (r), .half_height = (h), .position = {(x), (y), 0},      \
        .mass = (kg)                                                                               \
    }
#define CONE(x, y, up, most_swing, most_twist)                                                     \
    {                                                                                              \
        .kind = BENCH_CONE, .anchor = {(x), (y), 0}, .axis = {0, (up), 0}, .swing = (most_swing),  \
        .twist = (most_twist)                                                                      \
    }
#define HINGE(x, y)                                                                                \
    {                                                                                              \
        .kind = BENCH_HINGE, .anchor = {(x), (y), 0}, .axis = {1, 0, 0}, .twist = 1.2              \
    }

static const ragdoll_part ragdoll[BENCH_RAGDOLL_PARTS] = {
    {{.shape = BENCH_BOX, .half_extents = {0.16, 0.1, 0.1}, .position = {0, 1, 0}, .mass = 12},
     0,
     {0}},
    {{.shape = BENCH_BOX, .half_extents = {0.17, 0.2, 0.1}, .position = {0, 1.32, 0}, .mass = 22},
     1,
     CONE(0, 1.11, 1, 0.5, 0.4)},
    {{.shape = BENCH_SPHERE, .radius = 0.11, .position = {0, 1.66, 0}, .mass = 5},
     1,
     CONE(0, 1.54, 1, 0.6, 0.8)},
    {LIMB(0.045, 0.1, 0.23, 1.35, 2.2), 2, CONE(0.23, 1.48, -1, 1.4, 0.6)},
    {LIMB(0.04, 0.12, 0.23, 1.04, 1.7), 1, HINGE(0.23, 1.2)},
    {LIMB(0.045, 0.1, -0.23, 1.35, 2.2), 4, CONE(-0.23, 1.48, -1, 1.4, 0.6)},
    {LIMB(0.04, 0.12, -0.23, 1.04, 1.7), 1, HINGE(-0.23, 1.2)},
    {LIMB(0.07, 0.14, 0.09, 0.68, 8), 7, CONE(0.09, 0.9, -1, 1, 0.3)},
    {LIMB(0.055, 0.17, 0.09, 0.235, 4.5), 1, HINGE(0.09, 0.465)},
    {LIMB(0.07, 0.14, -0.09, 0.68, 8), 9, CONE(-0.09, 0.9, -1, 1, 0.3)},
    {LIMB(0.055, 0.17, -0.09, 0.235, 4.5), 1, HINGE(-0.09, 0.465)},
};

static void add_ragdoll(bench_scene *scene, bench_vec3 feet, bench_vec3 shove)
{
    for (size_t i = 0; i < BENCH_RAGDOLL_PARTS; i++) {
        const size_t index = scene->body_count++;
        bench_body *body = &scene->bodies[index];
        *body = ragdoll[i].body;
        // It topples about its feet.
        body->velocity = bench_plus_scaled((bench_vec3){0}, body->position.y, shove);
        body->position = bench_plus_scaled(body->position, 1, feet);
        if (ragdoll[i].parts_back > 0) {
            bench_joint *joint = &scene->joints[scene->joint_count++];
            *joint = ragdoll[i].joint;
            joint->a = index;
            joint->b = index - (size_t)ragdoll[i].parts_back;
            joint->anchor = bench_plus_scaled(joint->anchor, 1, feet);
        }
    }
}

bench_scene bench_ragdolls(uint32_t count)
{
    const size_t parts = (size_t)count * BENCH_RAGDOLL_PARTS;
    const uint32_t layers = 4, per_row = (uint32_t)ceil(sqrt((double)count / layers));
    bench_scene scene = bench_empty_scene(parts, parts);
    uint64_t seed = 3;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = i / layers, row = column / per_row;
        bench_vec3 shove = {0};
        shove.x = random_between(&seed, -0.5, 0.5);
        shove.z = random_between(&seed, -0.5, 0.5);
        add_ragdoll(&scene,
                    (bench_vec3){1.5 * (column % per_row), 0.2 + 2 * (i % layers), 1.5 * row},
                    shove);
    }
    bench_add_ground(&scene);
    return scene;
}
