// All that the benchmark asks of a physics engine. A peer needs this header and nothing else.
#ifndef ORRERY_TESTS_BENCH_ENGINE_H
#define ORRERY_TESTS_BENCH_ENGINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BENCH_TICK_S (1.0 / 60)

/// In a joint's `b`.
#define BENCH_THE_WORLD SIZE_MAX

typedef struct bench_vec3 {
    double x, y, z;
} bench_vec3;

typedef enum bench_shape {
    BENCH_SPHERE,   ///< `radius`.
    BENCH_BOX,      ///< `half_extents`.
    BENCH_CAPSULE,  ///< `radius` and `half_height`, along y; the caps are extra.
    BENCH_CYLINDER, ///< The same, with flat ends.
    BENCH_ROCK,     ///< The hull of each `bench_rock_point`, of this `radius`.
} bench_shape;

enum {
    BENCH_ROCK_POINTS = 16
};

/// They come in opposite pairs, so that the rock's centre of mass is its origin.
static inline bench_vec3 bench_rock_point(int index, double radius)
{
    static const bench_vec3 points[BENCH_ROCK_POINTS / 2] = {
        {1, 0.1, 0},      {0.1, 0.8, 0.1},  {0, -0.1, 0.9},   {0.6, 0.5, 0.5},
        {-0.6, 0.5, 0.6}, {0.6, -0.5, 0.5}, {0.7, 0.5, -0.5}, {0.7, 0, 0.7}};
    const double scale = index % 2 ? -radius : radius;
    const bench_vec3 point = {scale * points[index / 2].x, scale * points[index / 2].y,
                              scale * points[index / 2].z};
    return point;
}

/// A body of one shape and of even density. It has no damping.
typedef struct bench_body {
    bench_shape shape;
    double radius, half_height;
    bench_vec3 half_extents;
    bench_vec3 position, velocity;
    /// 0 for a static body.
    double mass;
    /// About z, as it starts. Only a planar scene has one.
    double angle;
} bench_body;

typedef enum bench_joint_kind {
    BENCH_BALL,
    BENCH_CONE,  ///< A ball joint that may `swing` so far from `axis`, and `twist` so far about it.
    BENCH_HINGE, ///< It may `twist` so far either way about `axis`.
} bench_joint_kind;

/// Between two bodies, by index, which then do not collide with each other.
typedef struct bench_joint {
    size_t a, b;
    bench_vec3 anchor;
    bench_joint_kind kind;
    /// A unit vector along x or y.
    bench_vec3 axis;
    double swing, twist;
} bench_joint;

/// Static triangles, anticlockwise from above.
typedef struct bench_mesh {
    bench_vec3 *vertices;
    size_t vertex_count;
    uint32_t *indices;
    size_t triangle_count;
} bench_mesh;

typedef struct bench_ray {
    bench_vec3 origin, direction;
    double length;
} bench_ray;

typedef struct bench_scene {
    /// Downwards, along y.
    double gravity;
    /// What every contact must come to, however the engine combines its two sides.
    double friction, restitution;
    bool sleep;
    /// Dynamic bodies are points, with a sphere if they have a radius, and joints are rods between
    /// them, or to `anchor` in the world.
    bool of_particles;
    /// The static bodies, which enter a world first: the order changes how some peers stack.
    bench_body statics[5];
    size_t static_count;
    /// The dynamic bodies, which joints and the engine's calls name by index.
    bench_body *bodies;
    size_t body_count;
    bench_joint *joints;
    size_t joint_count;
    /// Every z is 0, a sphere is a disc and a box a rectangle. It has no capsules or joints.
    bool is_planar;
    /// It may have no triangles.
    bench_mesh terrain;
} bench_scene;

typedef struct bench_state {
    bench_vec3 position;
    /// x, y, z, w.
    double rotation[4];
    bench_vec3 velocity, angular_velocity;
    bool awake;
} bench_state;

/// The scenes that an engine is given.
typedef enum bench_space {
    BENCH_NOT_PLANAR,
    BENCH_ONLY_PLANAR,
    BENCH_ANY_SPACE,
} bench_space;

/// An engine with its default solver settings. Whatever its worlds can share, such as scratch
/// memory, follows this struct in the back end's own.
typedef struct bench_engine bench_engine;
struct bench_engine {
    const char *name;
    /// Keeps no pointer into `scene`.
    void *(*create_world)(bench_engine *engine, const bench_scene *scene);
    void (*destroy_world)(void *world);
    /// Advances by BENCH_TICK_S.
    void (*step)(void *world);
    bench_state (*read)(void *world, size_t body);
    void (*add_velocity)(void *world, size_t body, bench_vec3 change);
    /// May be null.
    uint64_t (*hash)(void *world);
    void (*close)(bench_engine *engine);
    bench_space space;
    /// The distance to the first hit, or the ray's length. It finds the normal there too, as a game
    /// would need. May be null.
    double (*cast_ray)(void *world, const bench_ray *ray);
};

/// The one symbol that a peer's shared library exports. It steps on the calling thread.
__attribute__((visibility("default"))) bench_engine *bench_open_peer(void);

/// Ends the program: no figure means anything after an engine has refused a call.
__attribute__((noreturn)) static inline void bench_fail(const char *place, const char *cause)
{
    fprintf(stderr, "benchmark: %s: %s\n", place, cause);
    exit(EXIT_FAILURE);
}

#ifdef __cplusplus
}
#endif

#endif
