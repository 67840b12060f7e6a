// Jolt as a peer: default solver settings and one collision step, with damping switched off.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/CylinderShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <map>
#include <optional>
#include <vector>

#include "bench/peers/peer.h"

namespace
{

using namespace JPH;

// Static and moving bodies have a tree each, as Jolt's manual advises.
enum : uint8 {
    static_layer,
    moving_layer,
    layer_count
};

// Room for the pile, the densest scene. A step that outgrows them ends the benchmark.
constexpr uint pairs_per_body = 8, contacts_per_body = 6;
constexpr uint scratch_bytes = 64 << 20;

Vec3 to_jolt(bench_vec3 v)
{
    return {float(v.x), float(v.y), float(v.z)};
}

bench_vec3 from_jolt(Vec3 v)
{
    return {v.GetX(), v.GetY(), v.GetZ()};
}

Ref<Shape> make_rock(double radius)
{
    Array<Vec3> points;
    for (int i = 0; i < BENCH_ROCK_POINTS; i++)
        points.push_back(to_jolt(bench_rock_point(i, radius)));
    return ConvexHullShapeSettings(points).Create().Get();
}

Ref<Shape> make_terrain(const bench_mesh &mesh)
{
    VertexList vertices;
    IndexedTriangleList triangles;
    for (const bench_vec3 *at = mesh.vertices; at < mesh.vertices + mesh.vertex_count; at++)
        vertices.emplace_back(float(at->x), float(at->y), float(at->z));
    for (const uint32_t *at = mesh.indices; at < mesh.indices + 3 * mesh.triangle_count; at += 3)
        triangles.emplace_back(at[0], at[1], at[2], 0);
    return MeshShapeSettings(vertices, triangles).Create().Get();
}

Ref<TwoBodyConstraintSettings> make_joint(const bench_joint &joint)
{
    if (joint.kind == BENCH_BALL) {
        auto *ball = new PointConstraintSettings;
        ball->mPoint1 = ball->mPoint2 = to_jolt(joint.anchor);
        return ball;
    }
    if (joint.kind == BENCH_HINGE) {
        auto *hinge = new HingeConstraintSettings;
        hinge->mPoint1 = hinge->mPoint2 = to_jolt(joint.anchor);
        hinge->mHingeAxis1 = hinge->mHingeAxis2 = to_jolt(joint.axis);
        hinge->mNormalAxis1 = hinge->mNormalAxis2 = to_jolt(joint_normal);
        hinge->mLimitsMin = float(-joint.twist);
        hinge->mLimitsMax = float(joint.twist);
        return hinge;
    }
    auto *cone = new SwingTwistConstraintSettings;
    cone->mPosition1 = cone->mPosition2 = to_jolt(joint.anchor);
    cone->mTwistAxis1 = cone->mTwistAxis2 = to_jolt(joint.axis);
    cone->mPlaneAxis1 = cone->mPlaneAxis2 = to_jolt(joint_normal);
    cone->mNormalHalfConeAngle = cone->mPlaneHalfConeAngle = float(joint.swing);
    cone->mTwistMinAngle = float(-joint.twist);
    cone->mTwistMaxAngle = float(joint.twist);
    return cone;
}

Ref<Shape> make_shape(const bench_body &body)
{
    if (body.shape == BENCH_SPHERE)
        return new SphereShape(float(body.radius));
    if (body.shape == BENCH_BOX)
        return new BoxShape(to_jolt(body.half_extents));
    if (body.shape == BENCH_ROCK)
        return make_rock(body.radius);
    if (body.shape == BENCH_CYLINDER)
        return new CylinderShape(float(body.half_height), float(body.radius));
    return new CapsuleShape(float(body.half_height), float(body.radius));
}

/// Null, or a filter by body index that keeps jointed bodies from colliding.
Ref<GroupFilterTable> make_joint_filter(const bench_scene &scene)
{
    if (scene.joint_count == 0)
        return nullptr;
    Ref<GroupFilterTable> filter = new GroupFilterTable(uint(scene.body_count));
    for (size_t i = 0; i < scene.joint_count; i++)
        if (scene.joints[i].b != BENCH_THE_WORLD)
            filter->DisableCollision(uint(scene.joints[i].a), uint(scene.joints[i].b));
    return filter;
}

class World
{
  public:
    struct Shared {
        TempAllocatorImplWithMallocFallback scratch{scratch_bytes};
        JobSystemSingleThreaded jobs{cMaxPhysicsJobs};
        BroadPhaseLayerInterfaceTable trees{layer_count, layer_count};
        ObjectLayerPairFilterTable pair_filter{layer_count};
        std::optional<ObjectVsBroadPhaseLayerFilterTable> tree_filter;
        std::map<ShapeKey, Ref<Shape>> shapes;

        Shared()
        {
            for (const uint8 layer : {static_layer, moving_layer}) {
                trees.MapObjectToBroadPhaseLayer(layer, BroadPhaseLayer(layer));
                pair_filter.EnableCollision(layer, moving_layer);
            }
            tree_filter.emplace(trees, layer_count, pair_filter, layer_count);
        }
    };

    World(Shared &engine, const bench_scene &scene) : shared(engine)
    {
        const auto count =
            uint(scene.static_count + scene.body_count + (scene.terrain.triangle_count > 0));
        system.Init(count, 1, pairs_per_body * count, contacts_per_body * count, shared.trees,
                    *shared.tree_filter, shared.pair_filter);
        system.SetGravity(to_jolt({0, -scene.gravity, 0}));
        const Ref<GroupFilterTable> filter = make_joint_filter(scene);
        if (scene.terrain.triangle_count > 0)
            add_body(make_terrain(scene.terrain), scene, bench_body{}, CollisionGroup());
        for (size_t i = 0; i < scene.static_count; i++)
            add_body(scene, scene.statics[i], CollisionGroup());
        for (uint i = 0; i < scene.body_count; i++)
            bodies.push_back(add_body(scene, scene.bodies[i], CollisionGroup(filter, 0, i)));
        for (size_t i = 0; i < scene.joint_count; i++)
            add_joint(scene.joints[i]);
        system.OptimizeBroadPhase();
    }

    void step()
    {
        if (system.Update(float(BENCH_TICK_S), 1, &shared.scratch, &shared.jobs) !=
            EPhysicsUpdateError::None)
            bench_fail("Jolt", "a step outgrew the limits on pairs or contacts");
    }

    bench_state read(size_t index) const
    {
        const Body &body = *bodies[index];
        const Quat q = body.GetRotation();
        return {from_jolt(body.GetPosition()),
                {q.GetX(), q.GetY(), q.GetZ(), q.GetW()},
                from_jolt(body.GetLinearVelocity()),
                from_jolt(body.GetAngularVelocity()),
                body.IsActive()};
    }

    void add_velocity(size_t index, bench_vec3 change)
    {
        system.GetBodyInterfaceNoLock().AddLinearVelocity(bodies[index]->GetID(), to_jolt(change));
    }

    double cast_ray(const bench_ray &ray)
    {
        const RRayCast cast(to_jolt(ray.origin), float(ray.length) * to_jolt(ray.direction));
        RayCastResult hit;
        if (!system.GetNarrowPhaseQueryNoLock().CastRay(cast, hit))
            return ray.length;
        const Body *body = system.GetBodyLockInterfaceNoLock().TryGetBody(hit.mBodyID);
        last_normal =
            body->GetWorldSpaceSurfaceNormal(hit.mSubShapeID2, cast.GetPointOnRay(hit.mFraction));
        return ray.length * hit.mFraction;
    }

  private:
    Body *add_body(const bench_scene &scene, const bench_body &body, const CollisionGroup &group)
    {
        Ref<Shape> &shape = shared.shapes[shape_key(body)];
        if (shape == nullptr)
            shape = make_shape(body);
        return add_body(shape, scene, body, group);
    }

    Body *add_body(const Shape *shape, const bench_scene &scene, const bench_body &body,
                   const CollisionGroup &group)
    {
        const bool dynamic = body.mass > 0;
        BodyCreationSettings settings(shape, to_jolt(body.position), Quat::sIdentity(),
                                      dynamic ? EMotionType::Dynamic : EMotionType::Static,
                                      dynamic ? moving_layer : static_layer);
        settings.mLinearVelocity = to_jolt(body.velocity);
        settings.mFriction = float(scene.friction);
        settings.mRestitution = float(scene.restitution);
        settings.mLinearDamping = 0;
        settings.mAngularDamping = 0;
        settings.mAllowSleeping = scene.sleep;
        settings.mCollisionGroup = group;
        settings.mOverrideMassProperties = EOverrideMassProperties::CalculateInertia;
        settings.mMassPropertiesOverride.mMass = float(body.mass);

        BodyInterface &interface = system.GetBodyInterfaceNoLock();
        Body *added = interface.CreateBody(settings);
        interface.AddBody(added->GetID(),
                          dynamic ? EActivation::Activate : EActivation::DontActivate);
        return added;
    }

    void add_joint(const bench_joint &joint)
    {
        Body &b = joint.b == BENCH_THE_WORLD ? Body::sFixedToWorld : *bodies[joint.b];
        system.AddConstraint(make_joint(joint)->Create(b, *bodies[joint.a]));
    }

    Shared &shared;
    PhysicsSystem system;
    std::vector<Body *> bodies;
    Vec3 last_normal = Vec3::sZero();
};

} // namespace

bench_engine *bench_open_peer()
{
    RegisterDefaultAllocator();
    static Factory factory;
    Factory::sInstance = &factory;
    RegisterTypes(); // Aborts if this file's definitions differ from the library's.
    return open_with_rays<World>("Jolt");
}
