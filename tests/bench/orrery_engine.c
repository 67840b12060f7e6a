// Maps the benchmark's scenes and calls to Orrery's.
#include "bench/orrery_engine.h"

#include "bench/scenes.h"

typedef struct orrery_engine {
    bench_engine base;
    orr_workspace *workspace;
} orrery_engine;

typedef struct orrery_world {
    orr_system *system;
    orr_workspace *workspace;
    orr_body_id bodies[];
} orrery_world;

static void check(const orr_system *system, orr_status status)
{
    if (status != ORR_OK)
        bench_fail("Orrery", orr_system_error(system));
}

static orr_vec3 to_orrery(bench_vec3 v)
{
    return (orr_vec3){v.x, v.y, v.z};
}

static bench_vec3 from_orrery(orr_vec3 v)
{
    return (bench_vec3){v.x, v.y, v.z};
}

static orr_geometry *make_geometry(const orr_geometry_def *def)
{
    orr_geometry *geometry;
    orr_error error;
    if (orr_geometry_create(def, &geometry, &error) != ORR_OK)
        bench_fail("Orrery", error.message);
    return geometry;
}

static orr_geometry *make_rock(double radius)
{
    bench_vec3 points[BENCH_ROCK_POINTS];
    for (int i = 0; i < BENCH_ROCK_POINTS; i++)
        points[i] = bench_rock_point(i, radius);
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
    def.points = (const double *)points;
    def.point_count = BENCH_ROCK_POINTS;
    return make_geometry(&def);
}

static orr_geometry *make_terrain(const bench_mesh *mesh)
{
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
    def.points = (const double *)mesh->vertices;
    def.point_count = mesh->vertex_count;
    def.indices = mesh->indices;
    def.triangle_count = mesh->triangle_count;
    return make_geometry(&def);
}

// `geometry` may be null. If not, it stands for the body's shape, and is taken over.
static orr_body_id enter_body(orr_system *system, const bench_scene *scene, const bench_body *body,
                              orr_geometry *geometry)
{
    static const orr_shape_kind kinds[] = {[BENCH_SPHERE] = ORR_SHAPE_SPHERE,
                                           [BENCH_BOX] = ORR_SHAPE_BOX,
                                           [BENCH_CAPSULE] = ORR_SHAPE_CAPSULE,
                                           [BENCH_CYLINDER] = ORR_SHAPE_CYLINDER,
                                           [BENCH_ROCK] = ORR_SHAPE_GEOMETRY};
    orr_shape_def shape = orr_default_shape(geometry ? ORR_SHAPE_GEOMETRY : kinds[body->shape]);
    shape.geometry = geometry;
    if (scene->is_planar && body->shape == BENCH_SPHERE)
        shape.kind = ORR_SHAPE_CIRCLE;
    shape.radius = body->radius;
    shape.half_height = body->half_height;
    shape.half_extents = to_orrery(body->half_extents);
    shape.friction = scene->friction;
    shape.restitution = scene->restitution;

    orr_body_def def = orr_default_body();
    def.position = to_orrery(body->position);
    def.rotation = orr_rotation_about_z(body->angle);
    def.velocity = to_orrery(body->velocity);
    def.shapes = &shape;
    def.shape_count = geometry || body->shape != BENCH_SPHERE || body->radius > 0;
    if (body->mass > 0)
        def.mass = body->mass;
    else
        def.motion = ORR_MOTION_STATIC;

    orr_body_id id;
    check(system, orr_body_enter(system, &def, &id));
    orr_geometry_release(geometry);
    return id;
}

static orr_joint_def joint_def_of(const bench_scene *scene, const bench_joint *joint)
{
    const orr_joint_kind kind = joint->kind == BENCH_HINGE ? ORR_JOINT_HINGE : ORR_JOINT_BALL;
    orr_joint_def def = orr_default_joint(scene->of_particles ? ORR_JOINT_ROD : kind);
    if (!scene->of_particles || joint->b == BENCH_THE_WORLD)
        def.anchor = to_orrery(joint->anchor);
    if (joint->kind == BENCH_BALL)
        return def;
    def.axis = to_orrery(joint->axis);
    orr_limit *twist = joint->kind == BENCH_HINGE ? &def.freedom.limit : &def.twist;
    twist->min = -joint->twist;
    twist->max = joint->twist;
    if (joint->kind == BENCH_CONE)
        def.cone.max = joint->swing;
    return def;
}

orr_system *bench_build_system(const bench_scene *scene, orr_body_id *bodies)
{
    const orr_system_kind kind = scene->of_particles ? ORR_SYSTEM_PARTICLES : ORR_SYSTEM_RIGID;
    orr_system_def def = orr_default_system(scene->is_planar ? ORR_SYSTEM_PLANAR : kind, 1);
    def.max_bodies += (uint32_t)scene->body_count;
    def.gravity.y = -scene->gravity;
    def.sleep = scene->sleep;
    orr_system *system;
    orr_error error;
    if (orr_system_create(&def, &system, &error) != ORR_OK)
        bench_fail("Orrery", error.message);

    if (scene->terrain.triangle_count > 0)
        enter_body(system, scene, &(bench_body){0}, make_terrain(&scene->terrain));
    for (size_t i = 0; i < scene->static_count; i++)
        enter_body(system, scene, &scene->statics[i], NULL);
    for (size_t i = 0; i < scene->body_count; i++) {
        const bench_body *body = &scene->bodies[i];
        bodies[i] = enter_body(system, scene, body,
                               body->shape == BENCH_ROCK ? make_rock(body->radius) : NULL);
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        const bench_joint *joint = &scene->joints[i];
        orr_joint_def tie = joint_def_of(scene, joint);
        tie.a = bodies[joint->a];
        if (joint->b != BENCH_THE_WORLD)
            tie.b = bodies[joint->b];
        check(system, orr_joint_enter(system, &tie, NULL));
    }
    return system;
}

static void *create_world(bench_engine *engine, const bench_scene *scene)
{
    orrery_world *world =
        bench_allocate(1, sizeof *world + scene->body_count * sizeof *world->bodies);
    world->workspace = ((orrery_engine *)engine)->workspace;
    world->system = bench_build_system(scene, world->bodies);
    return world;
}

static void destroy_world(void *handle)
{
    orrery_world *world = handle;
    orr_system_destroy(world->system);
    free(world);
}

static void step(void *handle)
{
    orrery_world *world = handle;
    check(world->system, orr_system_update(world->system, world->workspace, BENCH_TICK_S));
}

static bench_state read_body(void *handle, size_t body)
{
    orrery_world *world = handle;
    orr_body_state state;
    check(world->system, orr_body_get_state(world->system, world->bodies[body], &state));
    return (bench_state){from_orrery(state.position),
                         {state.rotation.x, state.rotation.y, state.rotation.z, state.rotation.w},
                         from_orrery(state.velocity),
                         from_orrery(state.angular_velocity),
                         state.awake};
}

static void add_velocity(void *handle, size_t body, bench_vec3 change)
{
    orrery_world *world = handle;
    const bench_vec3 before = read_body(world, body).velocity;
    const orr_vec3 after = {before.x + change.x, before.y + change.y, before.z + change.z};
    check(world->system,
          orr_body_set_state(world->system, world->bodies[body], NULL, NULL, &after, NULL));
}

static double cast_ray(void *handle, const bench_ray *ray)
{
    orrery_world *world = handle;
    orr_ray_def def = orr_default_ray(to_orrery(ray->origin), to_orrery(ray->direction));
    def.max_distance = ray->length;
    orr_query_hit hit;
    check(world->system, orr_system_cast_ray(world->system, &def, &hit));
    return hit.body.value ? hit.distance : ray->length;
}

static uint64_t hash(void *handle)
{
    return orr_system_hash(((orrery_world *)handle)->system);
}

static void close_engine(bench_engine *engine)
{
    orr_workspace_destroy(((orrery_engine *)engine)->workspace);
    free(engine);
}

bench_engine *bench_open_orrery(orr_workspace_def workspace)
{
    orrery_engine *engine = bench_allocate(1, sizeof *engine);
    engine->base =
        (bench_engine){"Orrery", create_world, destroy_world,   step,    read_body, add_velocity,
                       hash,     close_engine, BENCH_ANY_SPACE, cast_ray};
    orr_error error;
    if (orr_workspace_create(&workspace, &engine->workspace, &error) != ORR_OK)
        bench_fail("Orrery", error.message);
    return &engine->base;
}
