// Box2D 2.4 as the peer for planar scenes, with the iterations that its manual suggests.
#include <box2d/box2d.h>

#include <cmath>
#include <vector>

#include "bench/peers/peer.h"

namespace
{

constexpr int velocity_iterations = 8;
constexpr int position_iterations = 3;

b2Vec2 to_box2d(bench_vec3 v)
{
    return {float(v.x), float(v.y)};
}

bench_vec3 from_box2d(b2Vec2 v)
{
    return {v.x, v.y, 0};
}

class World
{
  public:
    struct Shared {
    };

    World(Shared & /*unused*/, const bench_scene &scene) : world(to_box2d({0, -scene.gravity, 0}))
    {
        world.SetAllowSleeping(scene.sleep);
        for (size_t i = 0; i < scene.static_count; i++)
            add_body(scene, scene.statics[i]);
        for (size_t i = 0; i < scene.body_count; i++)
            bodies.push_back(add_body(scene, scene.bodies[i]));
    }

    void step()
    {
        world.Step(float(BENCH_TICK_S), velocity_iterations, position_iterations);
    }

    bench_state read(size_t index) const
    {
        const b2Body &body = *bodies[index];
        const double half_angle = body.GetAngle() / 2;
        return {from_box2d(body.GetPosition()),
                {0, 0, std::sin(half_angle), std::cos(half_angle)},
                from_box2d(body.GetLinearVelocity()),
                {0, 0, body.GetAngularVelocity()},
                body.IsAwake()};
    }

    void add_velocity(size_t index, bench_vec3 change)
    {
        b2Body &body = *bodies[index];
        body.SetLinearVelocity(body.GetLinearVelocity() + to_box2d(change));
    }

  private:
    b2Body *add_body(const bench_scene &scene, const bench_body &body)
    {
        b2BodyDef def;
        def.type = body.mass > 0 ? b2_dynamicBody : b2_staticBody;
        def.position = to_box2d(body.position);
        def.angle = float(body.angle);
        def.linearVelocity = to_box2d(body.velocity);
        // A bullet is swept against other moving bodies, which keeps a break's energy best.
        const bool is_elastic = scene.restitution == 1;
        def.bullet = is_elastic;

        b2CircleShape circle;
        b2PolygonShape box;
        b2FixtureDef fixture;
        if (body.shape == BENCH_BOX) {
            box.SetAsBox(float(body.half_extents.x), float(body.half_extents.y));
            fixture.shape = &box;
        } else {
            circle.m_radius = float(body.radius);
            fixture.shape = &circle;
        }
        b2MassData at_unit_density;
        fixture.shape->ComputeMass(&at_unit_density, 1);
        fixture.density = float(body.mass) / at_unit_density.mass;
        fixture.friction = float(scene.friction);
        fixture.restitution = float(scene.restitution);
        // By default no impact under 1 m/s bounces. That lets a pile rest, but would spoil a break.
        if (is_elastic)
            fixture.restitutionThreshold = 0;

        b2Body *added = world.CreateBody(&def);
        added->CreateFixture(&fixture);
        return added;
    }

    b2World world;
    std::vector<b2Body *> bodies;
};

} // namespace

bench_engine *bench_open_peer()
{
    bench_engine *peer = new Peer<World>("Box2D");
    peer->space = BENCH_ONLY_PLANAR;
    return peer;
}
