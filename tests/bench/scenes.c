// Builds the benchmark's scenes.
#include "bench/scenes.h"

#include <math.h>

#include "bench/mechanics.h"

static const double density = 1000;

void *bench_allocate(size_t count, size_t size)
{
    void *block = calloc(count > 0 ? count : 1, size);
    if (!block)
        bench_fail("allocating", "out of memory");
    return block;
}

bench_scene bench_empty_scene(size_t bodies, size_t joints)
{
    return (bench_scene){
        .gravity = 9.81,
        .friction = 0.6,
        .bodies = bench_allocate(bodies, sizeof(bench_body)),
        .joints = bench_allocate(joints, sizeof(bench_joint)),
    };
}

static bench_body *add_dynamic(bench_scene *scene, bench_body body, bench_vec3 position)
{
    body.position = position;
    body.mass = density * bench_volume(&body);
    scene->bodies[scene->body_count] = body;
    return &scene->bodies[scene->body_count++];
}

static void add_static_box(bench_scene *scene, bench_vec3 half_extents, bench_vec3 position)
{
    scene->statics[scene->static_count++] =
        (bench_body){.shape = BENCH_BOX, .half_extents = half_extents, .position = position};
}

void bench_add_ground(bench_scene *scene)
{
    add_static_box(scene, (bench_vec3){100, 1, 100}, (bench_vec3){0, -1, 0});
}

static bench_body sphere(double radius)
{
    return (bench_body){.shape = BENCH_SPHERE, .radius = radius};
}

static bench_body cube(void)
{
    return (bench_body){.shape = BENCH_BOX, .half_extents = {0.5, 0.5, 0.5}};
}

/// Where item `index` of `count` lies, when they are a unit apart and centred on 0.
static double centred(uint32_t index, uint32_t count)
{
    return index - (count - 1) / 2.0;
}

static void add_stack(bench_scene *scene, uint32_t cubes, double x, double z)
{
    for (uint32_t level = 0; level < cubes; level++)
        add_dynamic(scene, cube(), (bench_vec3){x, 0.5 + level, z});
}

bench_scene bench_pyramid(uint32_t rows)
{
    bench_scene scene = bench_empty_scene((size_t)rows * (rows + 1) / 2, 0);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t i = 0; i < rows - row; i++)
            add_dynamic(&scene, cube(), (bench_vec3){centred(i, rows - row), 0.5 + row, 0});
    bench_add_ground(&scene);
    return scene;
}

static void add_walls(bench_scene *scene, double inner_face)
{
    const double middle = inner_face + 0.5, length = inner_face + 1;
    for (int sign = -1; sign <= 1; sign += 2) {
        add_static_box(scene, (bench_vec3){0.5, 10, length}, (bench_vec3){sign * middle, 10, 0});
        add_static_box(scene, (bench_vec3){length, 10, 0.5}, (bench_vec3){0, 10, sign * middle});
    }
}

bench_scene bench_pile(uint32_t side)
{
    const bench_body kinds[] = {
        sphere(0.5), cube(), {.shape = BENCH_CAPSULE, .radius = 0.3, .half_height = 0.4}};
    const uint32_t layers = (side + 1) / 2;
    const double spacing = 1.5;
    bench_scene scene = bench_empty_scene((size_t)side * side * layers, 0);
    for (uint32_t y = 0; y < layers; y++) {
        const double shift = y % 2 ? 0.25 : 0;
        for (uint32_t x = 0; x < side; x++)
            for (uint32_t z = 0; z < side; z++)
                add_dynamic(&scene, kinds[scene.body_count % 3],
                            (bench_vec3){centred(x, side) * spacing + shift, 1 + spacing * y,
                                         centred(z, side) * spacing + shift});
    }
    bench_add_ground(&scene);
    add_walls(&scene, spacing * side / 2 + 2);
    return scene;
}

bench_scene bench_room(void)
{
    bench_scene scene = bench_empty_scene(BENCH_ROOM_BODIES, 0);
    for (uint32_t stack = 0; stack < 16; stack++)
        add_stack(&scene, 4, 3 * centred(stack % 4, 4), 3 * centred(stack / 4, 4));
    bench_add_ground(&scene);
    return scene;
}

bench_scene bench_chains(uint32_t chains)
{
    const size_t links = (size_t)chains * BENCH_CHAIN_LINKS;
    bench_scene scene = bench_empty_scene(links, links);
    for (uint32_t chain = 0; chain < chains; chain++) {
        const double z = centred(chain, chains);
        for (uint32_t i = 0; i < BENCH_CHAIN_LINKS; i++) {
            const size_t link = scene.body_count;
            add_dynamic(&scene, sphere(0.2), (bench_vec3){0.25 + 0.5 * i, 20, z});
            scene.joints[scene.joint_count++] = (bench_joint){
                .a = link, .b = i == 0 ? BENCH_THE_WORLD : link - 1, .anchor = {0.5 * i, 20, z}};
        }
    }
    bench_add_ground(&scene);
    return scene;
}

// Each thread is half a circle, turned 45 degrees from hanging straight down.
static bench_vec3 place_in_net(uint32_t side, uint32_t along, uint32_t thread)
{
    const double mesh_m = 0.1, turn = acos(-1) / (side + 1);
    const double radius = mesh_m / turn, drop = radius * sin(turn * along) * sqrt(0.5);
    return (bench_vec3){radius * cos(turn * along), -drop, mesh_m * thread + drop};
}

bench_scene bench_net(uint32_t side, double radius)
{
    const size_t knots = (size_t)side * side;
    bench_scene scene = bench_empty_scene(knots, 2 * knots);
    scene.of_particles = true;
    for (size_t knot = 0; knot < knots; knot++) {
        const uint32_t thread = (uint32_t)(knot / side), along = (uint32_t)(knot % side) + 1;
        add_dynamic(&scene, sphere(radius), place_in_net(side, along, thread))->mass = 0.1;
        scene.joints[scene.joint_count++] =
            (bench_joint){.a = knot,
                          .b = along > 1 ? knot - 1 : BENCH_THE_WORLD,
                          .anchor = place_in_net(side, 0, thread)};
        if (along == side)
            scene.joints[scene.joint_count++] = (bench_joint){
                .a = knot, .b = BENCH_THE_WORLD, .anchor = place_in_net(side, side + 1, thread)};
        if (thread > 0)
            scene.joints[scene.joint_count++] = (bench_joint){.a = knot, .b = knot - side};
    }
    return scene;
}

bench_scene bench_column(uint32_t cubes)
{
    bench_scene scene = bench_empty_scene(cubes, 0);
    add_stack(&scene, cubes, 0, 0);
    bench_add_ground(&scene);
    return scene;
}

bench_scene bench_heavy_on_light(uint32_t ratio)
{
    bench_scene scene = bench_column(2);
    scene.bodies[1].mass *= ratio;
    return scene;
}

bench_scene bench_shots(uint32_t shots)
{
    const double speed = 300, travel = speed * BENCH_TICK_S;
    bench_scene scene = bench_empty_scene(shots, 0);
    for (uint32_t i = 0; i < shots; i++) {
        const bench_vec3 start = {-travel * (2 + (i + 0.5) / shots), 5, centred(i, shots)};
        add_dynamic(&scene, sphere(0.05), start)->velocity.x = speed;
    }
    bench_add_ground(&scene);
    add_static_box(&scene, (bench_vec3){0.05, 10, shots}, (bench_vec3){0, 10, 0});
    return scene;
}

bench_scene bench_drop(uint32_t height_m)
{
    bench_scene scene = bench_empty_scene(1, 0);
    scene.restitution = 0.8;
    add_dynamic(&scene, sphere(0.5), (bench_vec3){0, 0.5 + height_m, 0});
    bench_add_ground(&scene);
    return scene;
}

bench_scene bench_cradle(uint32_t balls)
{
    bench_scene scene = bench_empty_scene(balls, 0);
    scene.gravity = 0;
    scene.friction = 0;
    scene.restitution = 1;
    add_dynamic(&scene, sphere(0.5), (bench_vec3){-1, 5, 0})->velocity.x = 2;
    for (uint32_t i = 1; i < balls; i++)
        add_dynamic(&scene, sphere(0.5), (bench_vec3){i, 5, 0});
    return scene;
}

void bench_scene_free(bench_scene *scene)
{
    free(scene->bodies);
    free(scene->joints);
    free(scene->terrain.vertices);
    free(scene->terrain.indices);
    *scene = (bench_scene){0};
}
