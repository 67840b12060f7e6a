// Bullet as a peer: btDiscreteDynamicsWorld with its default solver, margins and damping (none).
#include <btBulletDynamicsCommon.h>

#include <cmath>
#include <map>
#include <memory>
#include <vector>

#include "bench/peers/peer.h"

namespace
{

btVector3 to_bullet(bench_vec3 v)
{
    return {btScalar(v.x), btScalar(v.y), btScalar(v.z)};
}

bench_vec3 from_bullet(const btVector3 &v)
{
    return {v.x(), v.y(), v.z()};
}

// A hull's margin lies outside it, so its points move in by as much.
std::unique_ptr<btCollisionShape> make_rock(double radius)
{
    auto hull = std::make_unique<btConvexHullShape>();
    for (int i = 0; i < BENCH_ROCK_POINTS; i++)
        hull->addPoint(to_bullet(bench_rock_point(i, radius - hull->getMargin())));
    return hull;
}
std::unique_ptr<btCollisionShape> make_shape(const bench_body &body)
{
    if (body.shape == BENCH_SPHERE)
        return std::make_unique<btSphereShape>(btScalar(body.radius));
    if (body.shape == BENCH_BOX)
        return std::make_unique<btBoxShape>(to_bullet(body.half_extents));
    if (body.shape == BENCH_ROCK)
        return make_rock(body.radius);
    if (body.shape == BENCH_CYLINDER)
        return std::make_unique<btCylinderShape>(
            to_bullet({body.radius, body.half_height, body.radius}));
    return std::make_unique<btCapsuleShape>(btScalar(body.radius), btScalar(2 * body.half_height));
}

// Bodies start unturned. A cone's axis is the x of its frames.
std::unique_ptr<btTypedConstraint> make_joint(const bench_joint &joint, btRigidBody &a,
                                              btRigidBody &b)
{
    const btVector3 in_a = to_bullet(joint.anchor) - a.getCenterOfMassPosition();
    const btVector3 in_b = to_bullet(joint.anchor) - b.getCenterOfMassPosition();
    const btVector3 axis = to_bullet(joint.axis), normal = to_bullet(joint_normal);
    if (joint.kind == BENCH_BALL)
        return std::make_unique<btPoint2PointConstraint>(a, b, in_a, in_b);
    if (joint.kind == BENCH_HINGE) {
        const btMatrix3x3 axes = btMatrix3x3(normal, axis.cross(normal), axis).transpose();
        auto hinge = std::make_unique<btHingeConstraint>(a, b, btTransform(axes, in_a),
                                                         btTransform(axes, in_b));
        hinge->setLimit(btScalar(-joint.twist), btScalar(joint.twist));
        return hinge;
    }
    const btMatrix3x3 axes = btMatrix3x3(axis, normal.cross(axis), normal).transpose();
    auto cone = std::make_unique<btConeTwistConstraint>(a, b, btTransform(axes, in_a),
                                                        btTransform(axes, in_b));
    cone->setLimit(btScalar(joint.swing), btScalar(joint.swing), btScalar(joint.twist));
    return cone;
}

// The default pools would cost a small world megabytes. Bullet goes on to the heap past them.
btDefaultCollisionConstructionInfo pools_for(const bench_scene &scene)
{
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = int(4 * scene.body_count);
    info.m_defaultMaxCollisionAlgorithmPoolSize = info.m_defaultMaxPersistentManifoldPoolSize;
    return info;
}

class World
{
  public:
    struct Shared {
        btSequentialImpulseConstraintSolver solver;
        std::map<ShapeKey, std::unique_ptr<btCollisionShape>> shapes;
    };

    World(Shared &shared, const bench_scene &scene)
        : configuration(pools_for(scene)), dispatcher(&configuration),
          world(&dispatcher, &broad_phase, &shared.solver, &configuration)
    {
        world.setGravity(to_bullet({0, -scene.gravity, 0}));
        world.setForceUpdateAllAabbs(false); // Static and sleeping bodies never move here.
        if (scene.terrain.triangle_count > 0)
            add_terrain(scene);
        for (size_t i = 0; i < scene.static_count; i++)
            statics.push_back(add_body(shared, scene, scene.statics[i]));
        for (size_t i = 0; i < scene.body_count; i++)
            bodies.push_back(add_body(shared, scene, scene.bodies[i]));
        for (size_t i = 0; i < scene.joint_count; i++)
            add_joint(scene.joints[i]);
    }

    void step()
    {
        world.stepSimulation(btScalar(BENCH_TICK_S), 0);
    }

    bench_state read(size_t index) const
    {
        const btRigidBody &body = *bodies[index];
        const btQuaternion q = body.getOrientation();
        return {from_bullet(body.getCenterOfMassPosition()),
                {q.x(), q.y(), q.z(), q.w()},
                from_bullet(body.getLinearVelocity()),
                from_bullet(body.getAngularVelocity()),
                body.isActive()};
    }

    void add_velocity(size_t index, bench_vec3 change)
    {
        btRigidBody &body = *bodies[index];
        body.setLinearVelocity(body.getLinearVelocity() + to_bullet(change));
        body.activate();
    }

    double cast_ray(const bench_ray &ray) const
    {
        const btVector3 from = to_bullet(ray.origin);
        const btVector3 to = from + btScalar(ray.length) * to_bullet(ray.direction);
        btCollisionWorld::ClosestRayResultCallback hit(from, to);
        world.rayTest(from, to, hit);
        return ray.length * hit.m_closestHitFraction;
    }

  private:
    void add_terrain(const bench_scene &scene)
    {
        const bench_mesh &mesh = scene.terrain;
        for (size_t i = 0; i < mesh.vertex_count; i++)
            triangles.findOrAddVertex(to_bullet(mesh.vertices[i]), false);
        for (const uint32_t *at = mesh.indices; at < mesh.indices + 3 * mesh.triangle_count;
             at += 3)
            triangles.addTriangleIndices(int(at[0]), int(at[1]), int(at[2]));
        terrain = std::make_unique<btBvhTriangleMeshShape>(&triangles, true);
        statics.push_back(add_body(terrain.get(), scene, bench_body{}));
    }
    std::unique_ptr<btRigidBody> add_body(Shared &shared, const bench_scene &scene,
                                          const bench_body &body)
    {
        auto &shape = shared.shapes[shape_key(body)];
        if (!shape)
            shape = make_shape(body);
        return add_body(shape.get(), scene, body);
    }

    std::unique_ptr<btRigidBody> add_body(btCollisionShape *shape, const bench_scene &scene,
                                          const bench_body &body)
    {
        btRigidBody::btRigidBodyConstructionInfo info(btScalar(body.mass), nullptr, shape);
        if (body.mass > 0)
            shape->calculateLocalInertia(info.m_mass, info.m_localInertia);
        info.m_startWorldTransform.setOrigin(to_bullet(body.position));
        // Bullet multiplies the two sides' values.
        info.m_friction = btScalar(std::sqrt(scene.friction));
        info.m_restitution = btScalar(std::sqrt(scene.restitution));

        auto added = std::make_unique<btRigidBody>(info);
        added->setLinearVelocity(to_bullet(body.velocity));
        if (!scene.sleep && body.mass > 0)
            added->setActivationState(DISABLE_DEACTIVATION);
        world.addRigidBody(added.get());
        return added;
    }

    void add_joint(const bench_joint &joint)
    {
        btRigidBody &a = *bodies[joint.a];
        btRigidBody &b =
            joint.b == BENCH_THE_WORLD ? btTypedConstraint::getFixedBody() : *bodies[joint.b];
        joints.push_back(make_joint(joint, a, b));
        const bool disable_collision = joint.b != BENCH_THE_WORLD;
        world.addConstraint(joints.back().get(), disable_collision);
    }

    btTriangleMesh triangles;
    std::unique_ptr<btBvhTriangleMeshShape> terrain;
    // The world reads its bodies as it is destroyed, so it comes last.
    std::vector<std::unique_ptr<btRigidBody>> statics, bodies;
    std::vector<std::unique_ptr<btTypedConstraint>> joints;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher;
    btDbvtBroadphase broad_phase;
    btDiscreteDynamicsWorld world;
};

} // namespace

bench_engine *bench_open_peer()
{
    return open_with_rays<World>("Bullet");
}
