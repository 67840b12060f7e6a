// Rays, shape casts and overlaps, asked of Orrery and of Bullet in the same random level.
//
// Bullet's convex casts stop within about a centimetre, so the two may differ on what only grazes.
#include <btBulletCollisionCommon.h>
#include <orrery/orrery.h>

#include <memory>
#include <set>
#include <vector>

extern "C" {
#include "support/test.h"
}

namespace
{

constexpr int samples = 2000;
constexpr int most_disagreements = samples / 100;
constexpr double reach_m = 20;
constexpr double tolerance_m = 0.03;

btVector3 to_bullet(orr_vec3 v)
{
    return {btScalar(v.x), btScalar(v.y), btScalar(v.z)};
}

// One shape in both engines.
struct Twin {
    orr_shape_def ours{};
    std::unique_ptr<orr_geometry, void (*)(orr_geometry *)> geometry{nullptr, orr_geometry_release};
    std::unique_ptr<btTriangleMesh> triangles;
    std::unique_ptr<btCollisionShape> theirs;
    btCollisionObject object;

    void build(const orr_geometry_def &def)
    {
        assert_int_equal(orr_geometry_create(&def, &ours.geometry, nullptr), ORR_OK);
        geometry.reset(ours.geometry);
    }

    void place(orr_vec3 position, const btQuaternion &turn)
    {
        ours.position = position;
        ours.rotation = {turn.x(), turn.y(), turn.z(), turn.w()};
        object.setCollisionShape(theirs.get());
        object.setWorldTransform(btTransform(turn, to_bullet(position)));
    }
};

class Level
{
  public:
    Level() : dispatcher(&configuration), world(&dispatcher, &broad_phase, &configuration)
    {
        const orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
        assert_int_equal(orr_system_create(&def, &system, nullptr), ORR_OK);
        add(hills());
        for (int i = 0; i < 60; i++)
            add(convex(i));
    }

    Level(const Level &) = delete;
    Level &operator=(const Level &) = delete;

    ~Level()
    {
        orr_system_destroy(system);
    }

    orr_vec3 vector(double extent)
    {
        return {random_between(&seed, -extent, extent), random_between(&seed, -extent, extent),
                random_between(&seed, -extent, extent)};
    }

    std::unique_ptr<Twin> convex(int number)
    {
        const orr_shape_kind kinds[] = {ORR_SHAPE_SPHERE,   ORR_SHAPE_BOX,  ORR_SHAPE_CAPSULE,
                                        ORR_SHAPE_CYLINDER, ORR_SHAPE_CONE, ORR_SHAPE_GEOMETRY};
        auto made = std::make_unique<Twin>();
        made->ours = orr_default_shape(kinds[number % 6]);
        made->ours.radius = random_between(&seed, 0.3, 0.9);
        made->ours.half_height = random_between(&seed, 0.3, 0.9);
        made->ours.half_extents = {made->ours.radius, made->ours.half_height, made->ours.radius};
        made->theirs = convex_like(*made);
        if (made->ours.kind != ORR_SHAPE_SPHERE && made->ours.kind != ORR_SHAPE_CAPSULE)
            made->theirs->setMargin(0);
        const btQuaternion turn(to_bullet(vector(1)), btScalar(random_between(&seed, 0, 6)));
        made->place(vector(6), turn);
        return made;
    }

    // The numbers of the bodies that Bullet finds a shape in.
    std::set<uint64_t> overlaps_in_bullet(Twin &shape)
    {
        struct Collector : btCollisionWorld::ContactResultCallback {
            std::set<uint64_t> found;
            btScalar addSingleResult(btManifoldPoint &point, const btCollisionObjectWrapper *a,
                                     int /*part*/, int /*index*/, const btCollisionObjectWrapper *b,
                                     int /*part*/, int /*index*/) override
            {
                if (point.getDistance() < 0)
                    found.insert(uint64_t(std::max(a->getCollisionObject()->getUserIndex(),
                                                   b->getCollisionObject()->getUserIndex())));
                return 0;
            }
        } collector;
        world.contactTest(&shape.object, collector);
        return collector.found;
    }

    // The world reads its objects as it is destroyed, so it comes last.
    uint64_t seed = 1;
    orr_system *system = nullptr;
    std::vector<std::unique_ptr<Twin>> twins;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher;
    btDbvtBroadphase broad_phase;
    btCollisionWorld world;

  private:
    std::unique_ptr<btCollisionShape> convex_like(Twin &twin)
    {
        const btVector3 size = to_bullet(twin.ours.half_extents);
        switch (twin.ours.kind) {
        case ORR_SHAPE_SPHERE:
            return std::make_unique<btSphereShape>(size.x());
        case ORR_SHAPE_BOX:
            return std::make_unique<btBoxShape>(size);
        case ORR_SHAPE_CAPSULE:
            return std::make_unique<btCapsuleShape>(size.x(), 2 * size.y());
        case ORR_SHAPE_CYLINDER:
            return std::make_unique<btCylinderShape>(size);
        case ORR_SHAPE_CONE:
            return std::make_unique<btConeShape>(size.x(), 2 * size.y());
        default:
            break;
        }
        auto hull = std::make_unique<btConvexHullShape>();
        std::vector<orr_vec3> points(20);
        for (orr_vec3 &point : points) {
            point = vector(0.8);
            hull->addPoint(to_bullet(point));
        }
        orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
        def.points = &points[0].x;
        def.point_count = points.size();
        twin.build(def);
        return hull;
    }

    std::unique_ptr<Twin> hills()
    {
        const uint32_t side = 16;
        auto made = std::make_unique<Twin>();
        made->triangles = std::make_unique<btTriangleMesh>();
        std::vector<orr_vec3> points;
        std::vector<uint32_t> indices;
        for (uint32_t i = 0; i < side * side; i++) {
            const uint32_t row = i / side;
            points.push_back({2.0 * (i % side) - 15, random_between(&seed, -1, 1), 2.0 * row - 15});
            if (row > 0 && i % side > 0)
                indices.insert(indices.end(), {i, i - side, i - 1, i - 1, i - side, i - side - 1});
        }
        for (size_t i = 0; i < indices.size(); i += 3)
            made->triangles->addTriangle(to_bullet(points[indices[i]]),
                                         to_bullet(points[indices[i + 1]]),
                                         to_bullet(points[indices[i + 2]]));
        orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
        def.points = &points[0].x;
        def.point_count = points.size();
        def.indices = indices.data();
        def.triangle_count = indices.size() / 3;
        made->ours = orr_default_shape(ORR_SHAPE_GEOMETRY);
        made->build(def);
        made->theirs = std::make_unique<btBvhTriangleMeshShape>(made->triangles.get(), true);
        made->place({0, -6, 0}, btQuaternion::getIdentity());
        return made;
    }

    void add(std::unique_ptr<Twin> twin)
    {
        orr_body_def def = orr_default_body();
        def.motion = ORR_MOTION_STATIC;
        def.shapes = &twin->ours;
        def.shape_count = 1;
        def.user_data = twins.size() + 1;
        assert_int_equal(orr_body_enter(system, &def, nullptr), ORR_OK);
        twin->object.setUserIndex(int(def.user_data));
        world.addCollisionObject(&twin->object);
        twins.push_back(std::move(twin));
    }
};

struct Tally {
    int hits = 0, disagreements = 0;

    // The gap is measured along the normal, where a graze does not magnify it.
    void compare(const orr_query_hit &ours, const btVector3 &way, const btCollisionObject *theirs,
                 btScalar share)
    {
        const double gap = (ours.distance / reach_m - share) * way.dot(to_bullet(ours.normal));
        hits += theirs != nullptr;
        disagreements += ours.user_data != uint64_t(theirs ? theirs->getUserIndex() : 0) ||
                         fabs(gap) > tolerance_m;
    }

    void check() const
    {
        print_message("%d hits, %d disagreements\n", hits, disagreements);
        assert_in_range(hits, samples / 4, samples);
        assert_in_range(disagreements, 0, most_disagreements);
    }
};

void rays_agree_with_bullet(void ** /*unused*/)
{
    Level level;
    Tally tally;
    for (int i = 0; i < samples; i++) {
        // From over the shapes: the two have other rules for a ray that starts in one.
        orr_vec3 origin = level.vector(6);
        origin.y = 8;
        orr_ray_def ray = orr_default_ray(origin, level.vector(1));
        ray.direction.y -= 1;
        ray.max_distance = reach_m;
        orr_query_hit hit;
        assert_int_equal(orr_system_cast_ray(level.system, &ray, &hit), ORR_OK);
        const btVector3 from = to_bullet(origin);
        const btVector3 way = to_bullet(ray.direction).normalized() * btScalar(reach_m);
        btCollisionWorld::ClosestRayResultCallback found(from, from + way);
        level.world.rayTest(from, from + way, found);
        tally.compare(hit, way, found.m_collisionObject, found.m_closestHitFraction);
    }
    tally.check();
}

void shape_casts_agree_with_bullet(void ** /*unused*/)
{
    Level level;
    Tally tally;
    for (int i = 0; i < samples; i++) {
        const std::unique_ptr<Twin> shape = level.convex(i);
        shape->place({shape->ours.position.x, 10, shape->ours.position.z},
                     shape->object.getWorldTransform().getRotation());
        orr_shape_cast_def cast = orr_default_shape_cast(&shape->ours, level.vector(1));
        cast.direction.y -= 1;
        cast.max_distance = reach_m;
        orr_query_hit hit;
        assert_int_equal(orr_system_cast_shape(level.system, &cast, &hit), ORR_OK);
        const btVector3 way = to_bullet(cast.direction).normalized() * btScalar(reach_m);
        const btTransform from = shape->object.getWorldTransform();
        const btTransform to(from.getBasis(), from.getOrigin() + way);
        btCollisionWorld::ClosestConvexResultCallback found(from.getOrigin(), to.getOrigin());
        level.world.convexSweepTest(static_cast<btConvexShape *>(shape->theirs.get()), from, to,
                                    found);
        tally.compare(hit, way, found.m_hitCollisionObject, found.m_closestHitFraction);
    }
    tally.check();
}

void overlaps_agree_with_bullet(void ** /*unused*/)
{
    Level level;
    Tally tally;
    std::vector<orr_overlap> found(level.twins.size());
    for (int i = 0; i < samples; i++) {
        const std::unique_ptr<Twin> shape = level.convex(i);
        const orr_overlap_def def = orr_default_overlap(&shape->ours);
        size_t count = 0;
        assert_int_equal(orr_system_overlap(level.system, &def, found.data(), found.size(), &count),
                         ORR_OK);
        std::set<uint64_t> ours;
        for (size_t j = 0; j < count; j++)
            ours.insert(found[j].user_data);
        tally.hits += count > 0;
        tally.disagreements += ours != level.overlaps_in_bullet(*shape);
    }
    tally.check();
}

} // namespace

int main()
{
    const CMUnitTest tests[] = {
        cmocka_unit_test(rays_agree_with_bullet),
        cmocka_unit_test(shape_casts_agree_with_bullet),
        cmocka_unit_test(overlaps_agree_with_bullet),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
