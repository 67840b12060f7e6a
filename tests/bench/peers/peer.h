// What the C++ peers share: the bench_engine of a class, and reuse of equal shapes.
#ifndef ORRERY_TESTS_BENCH_PEERS_PEER_H
#define ORRERY_TESTS_BENCH_PEERS_PEER_H

#include <tuple>

#include "bench/engine.h"

/// `World` is built from a `World::Shared`, of which the engine holds one, and a scene.
template <class World> struct Peer : bench_engine {
    typename World::Shared shared;

    explicit Peer(const char *peer_name) : bench_engine()
    {
        name = peer_name;
        create_world = [](bench_engine *engine, const bench_scene *scene) -> void * {
            return new World(static_cast<Peer *>(engine)->shared, *scene);
        };
        destroy_world = [](void *world) { delete static_cast<World *>(world); };
        step = [](void *world) { static_cast<World *>(world)->step(); };
        read = [](void *world, size_t body) { return static_cast<World *>(world)->read(body); };
        add_velocity = [](void *world, size_t body, bench_vec3 change) {
            static_cast<World *>(world)->add_velocity(body, change);
        };
        close = [](bench_engine *engine) { delete static_cast<Peer *>(engine); };
    }
};

/// One whose `World` casts rays too.
template <class World> bench_engine *open_with_rays(const char *name)
{
    auto *peer = new Peer<World>(name);
    peer->cast_ray = [](void *world, const bench_ray *ray) {
        return static_cast<World *>(world)->cast_ray(*ray);
    };
    return peer;
}

/// Across a joint's axis.
constexpr bench_vec3 joint_normal = {0, 0, 1};

/// Equal for bodies that can share a shape, as the peers' manuals advise.
using ShapeKey = std::tuple<bench_shape, double, double, double, double, double>;

inline ShapeKey shape_key(const bench_body &body)
{
    const bench_vec3 &half = body.half_extents;
    return {body.shape, body.radius, body.half_height, half.x, half.y, half.z};
}

#endif
