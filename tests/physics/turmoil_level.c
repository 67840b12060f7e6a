// A seeded level with every kind of shape and joint, characters and events.
// Each random number is drawn in a statement of its own: compilers order arguments differently.
#include "physics/turmoil_level.h"

#include <string.h>

#include "support/random.h"

enum {
    ROW = 12, ///< Bodies in a row, and rows in a layer.
    FIELD_SIDE = 17,
    STEPS = 5,
    HULL_POINTS = 12,
};

static orr_vec3 draw_vector(level *scene, double low, double high)
{
    double parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = random_between(&scene->seed, low, high);
    }
    return (orr_vec3){parts[0], parts[1], parts[2]};
}

static orr_status enter(orr_system *system, orr_body_def def, const orr_shape_def *shapes,
                        size_t count, orr_body_id *body)
{
    def.shapes = shapes;
    def.shape_count = count;
    const orr_status status = orr_body_enter(system, &def, body);
    for (size_t i = 0; i < count; i++) {
        orr_geometry_release(shapes[i].geometry);
    }
    return status;
}

// If it cannot be built, the shape is refused when it enters.
static orr_shape_def shape_from(const orr_geometry_def *def)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_GEOMETRY);
    (void)orr_geometry_create(def, &shape.geometry, NULL);
    return shape;
}

// A bowl with bumps.
static orr_shape_def draw_terrain(level *scene)
{
    double heights[FIELD_SIDE * FIELD_SIDE];
    for (int i = 0; i < FIELD_SIDE * FIELD_SIDE; i++) {
        const int x = i % FIELD_SIDE - FIELD_SIDE / 2;
        const int z = i / FIELD_SIDE - FIELD_SIDE / 2;
        const int outside = x * x + z * z - 36;
        heights[i] = random_between(&scene->seed, -0.4, 0) + (outside > 0 ? 0.2 * outside : 0);
    }
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
    def.heights = heights;
    def.rows = def.columns = FIELD_SIDE;
    def.spacing = (orr_vec2){2, 2};
    return shape_from(&def);
}

// A folded sheet that rises along x.
static orr_shape_def make_stairs(void)
{
    orr_vec3 points[2 * (2 * STEPS + 1)];
    uint32_t indices[2 * STEPS][6];
    for (uint32_t i = 0; i < sizeof points / sizeof *points; i++) {
        const uint32_t tread = i / 4;
        const uint32_t riser = (i + 2) / 4;
        points[i] = (orr_vec3){0.5 * tread, 0.2 * riser - 0.3, i % 2 ? 2 : -2};
    }
    for (uint32_t i = 0; i < 2 * STEPS; i++) {
        const uint32_t quad[] = {2 * i, 2 * i + 1, 2 * i + 2, 2 * i + 2, 2 * i + 1, 2 * i + 3};
        memcpy(indices[i], quad, sizeof quad);
    }
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
    def.points = (const double *)points;
    def.point_count = sizeof points / sizeof *points;
    def.indices = (const uint32_t *)indices;
    def.triangle_count = sizeof indices / sizeof(uint32_t[3]);
    return shape_from(&def);
}

static orr_status add_fixtures(level *scene, orr_system *system)
{
    orr_shape_def shapes[3] = {draw_terrain(scene), make_stairs(),
                               orr_default_shape(ORR_SHAPE_CYLINDER)};
    shapes[2].radius = 3;
    shapes[2].half_height = 1;
    shapes[2].sensor = true;
    orr_body_def def = orr_default_body();
    def.motion = ORR_MOTION_STATIC;
    const orr_status status = enter(system, def, shapes, 3, NULL);
    shapes[0] = make_stairs();
    def.motion = ORR_MOTION_KINEMATIC;
    def.position = (orr_vec3){-6, 0, -4};
    return status ? status : enter(system, def, shapes, 1, &scene->platform);
}

static orr_shape_def draw_shape(level *scene)
{
    static const orr_shape_kind kinds[] = {ORR_SHAPE_SPHERE,   ORR_SHAPE_BOX,  ORR_SHAPE_CAPSULE,
                                           ORR_SHAPE_CYLINDER, ORR_SHAPE_CONE, ORR_SHAPE_ELLIPSOID,
                                           ORR_SHAPE_GEOMETRY};
    orr_shape_def shape = orr_default_shape(kinds[random_below(&scene->seed, 7)]);
    if (shape.kind == ORR_SHAPE_GEOMETRY) {
        orr_vec3 points[HULL_POINTS];
        for (int i = 0; i < HULL_POINTS; i++) {
            points[i] = draw_vector(scene, -0.35, 0.35);
        }
        orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HULL);
        def.points = (const double *)points;
        def.point_count = HULL_POINTS;
        shape = shape_from(&def);
    }
    shape.half_extents = shape.radii = draw_vector(scene, 0.15, 0.3);
    shape.radius = shape.radii.x;
    shape.half_height = shape.radii.y;
    shape.density = 300;
    shape.rolling_friction = 0.1;
    shape.restitution = random_below(&scene->seed, 4) ? 0 : 0.8;
    return shape;
}

static orr_status spawn(level *scene, orr_system *system, orr_vec3 position)
{
    static const orr_mat3 inertia = {{{1, 0, 0}, {0, 1.5, 0}, {0, 0, 2}}};
    orr_shape_def shapes[2];
    shapes[0] = draw_shape(scene);
    const size_t count = random_below(&scene->seed, 4) ? 1 : 2;
    if (count == 2) {
        shapes[1] = draw_shape(scene);
        shapes[1].position = draw_vector(scene, -0.2, 0.2);
        shapes[1].sensor = random_below(&scene->seed, 2);
    }
    const orr_vec3 turn = draw_vector(scene, -1, 1);
    const uint32_t oddity = random_below(&scene->seed, 16);
    orr_body_def def = orr_default_body();
    def.position = position;
    def.rotation = (orr_quat){turn.x, turn.y, turn.z, 1};
    def.linear_damping = 0.3;
    def.angular_damping = 2;
    def.contact_events = oddity % 2;
    def.locks = oddity == 0 ? ORR_LOCK_Z | ORR_LOCK_ABOUT_X | ORR_LOCK_ABOUT_Y : 0;
    def.gravity_scale = oddity == 1 ? 0.4 : 1;
    def.filter = oddity < 4 ? (orr_filter){2, 2} : def.filter;
    def.centre_of_mass = oddity == 4 ? (orr_vec3){0, 0.05, 0} : def.centre_of_mass;
    def.inertia = oddity == 5 ? &inertia : NULL;
    return enter(system, def, shapes, count, &scene->bodies[scene->count++]);
}

static orr_freedom draw_freedom(level *scene)
{
    orr_freedom freedom = orr_default_freedom();
    freedom.limit.min = -0.3;
    freedom.limit.max = 0.4;
    freedom.limit.stiffness = random_below(&scene->seed, 3) ? ORR_UNLIMITED : 5000;
    freedom.motor.speed = random_between(&scene->seed, -1, 1);
    freedom.motor.max_force = 30.0 * random_below(&scene->seed, 2);
    freedom.spring.stiffness = 200.0 * random_below(&scene->seed, 2);
    freedom.spring.damping = freedom.spring.stiffness / 10;
    return freedom;
}

// Ties the last body to the one before.
static orr_status tie(level *scene, orr_system *system, orr_joint_kind kind, orr_vec3 anchor)
{
    const uint32_t last = scene->count - 1;
    orr_joint_def def = orr_default_joint(kind);
    def.a = scene->bodies[last];
    def.b = scene->bodies[last - 1];
    def.anchor = anchor;
    def.axis = draw_vector(scene, 0.1, 1);
    def.freedom = draw_freedom(scene);
    def.freedoms[ORR_ALONG_Y] = draw_freedom(scene);
    def.freedoms[ORR_ABOUT_X] = draw_freedom(scene);
    if (kind == ORR_JOINT_BALL) {
        def.cone.max = 0.6;
        def.twist = def.freedom.limit;
        def.friction = 2;
    }
    def.break_force = random_below(&scene->seed, 3) ? ORR_UNLIMITED : 300;
    return orr_joint_enter(system, &def, &scene->joints[last]);
}

static orr_status add_walker(level *scene, orr_system *system, orr_vec3 position)
{
    const orr_character_def character = orr_default_character();
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_CAPSULE);
    shape.radius = 0.25;
    shape.half_height = 0.2;
    orr_body_def def = orr_default_body();
    def.position = position;
    def.mass = 60;
    def.contact_events = true;
    def.character = &character;
    return enter(system, def, &shape, 1, &scene->walkers[scene->walker_count++]);
}

orr_status level_fill(level *scene, orr_system *system, uint64_t seed, uint32_t count)
{
    *scene = (level){.seed = seed};
    orr_status status = add_fixtures(scene, system);
    for (uint32_t i = 0; i < count && status == ORR_OK; i++) {
        const uint32_t row = i / ROW;
        const uint32_t layer = row / ROW;
        const orr_vec3 at = {1.2 * (i % ROW) - 6, 1.5 + 1.2 * layer, 1.2 * (row % ROW) - 6};
        status = spawn(scene, system, at);
        if (status == ORR_OK && i % 3 == 1) {
            status =
                tie(scene, system, (orr_joint_kind)(ORR_JOINT_BALL + i / 3 % ORR_JOINT_SIX_DOF),
                    (orr_vec3){at.x - 0.6, at.y, at.z});
        }
        if (status == ORR_OK && i % ROW == ROW - 1) {
            status = add_walker(scene, system, (orr_vec3){-7.2, at.y, at.z});
        }
    }
    return status;
}

// The joint may have broken, or left with a body.
static orr_status drive(level *scene, orr_system *system, orr_joint_id joint)
{
    orr_joint_def def = orr_default_joint(ORR_JOINT_BALL);
    if (orr_joint_get(system, joint, &def) != ORR_OK) {
        return ORR_OK;
    }
    def.freedom = def.freedoms[ORR_ALONG_Y] = draw_freedom(scene);
    return orr_joint_set(system, joint, &def);
}

static orr_status meddle(level *scene, orr_system *system)
{
    const uint32_t chosen = random_below(&scene->seed, scene->count);
    const orr_body_id body = scene->bodies[chosen];
    const orr_body_id walker = scene->walkers[chosen % scene->walker_count];
    const orr_vec3 way = draw_vector(scene, -5, 5);
    const orr_vec3 place = {way.x, 3, way.z};
    const orr_vec3 throw = {8 * way.x, -8 * way.y * way.y, 8 * way.z};
    const orr_vec3 berth = {way.x / 3 - 5, way.y / 20, way.z / 3 - 3};
    const orr_quat heading = {0, way.y / 5, 0, 1};
    const uint32_t choice = random_below(&scene->seed, 48);
    switch (choice) {
    case 0:
        return scene->count < LEVEL_MAX_BODIES ? spawn(scene, system, place) : ORR_OK;
    case 1:
        scene->bodies[chosen] = scene->bodies[--scene->count];
        return orr_body_leave(system, body);
    case 2:
        return orr_body_set_state(system, body, &place, NULL, &throw, NULL);
    case 3:
        return orr_body_set_state(system, walker, &place, NULL, NULL, NULL);
    case 4:
        return orr_body_move_to(system, scene->platform, &berth, &heading, 1);
    case 5:
        return orr_body_set_filter(system, body, (orr_filter){1 + chosen % 2, 2});
    case 6:
        return orr_body_set_locks(system, body, random_below(&scene->seed, 64));
    case 7:
        return orr_body_set_contact_events(system, body, way.x > 0);
    case 8:
    case 9:
        return drive(scene, system, scene->joints[chosen / 3 * 3 + 1]);
    default:
        return choice < 16 ? orr_character_steer(system, walker, &way, choice < 12) : ORR_OK;
    }
}

static void digest(level *scene, uint64_t word, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint64_t state = (scene->digest ^ word) + bits;
    scene->digest = random_bits(&state);
}

static orr_status observe(level *scene, orr_system *system)
{
    size_t count = 0;
    const orr_event *events = orr_system_events(system, &count);
    for (size_t i = 0; i < count; i++) {
        scene->events[events[i].kind]++;
        digest(scene, events[i].a.body.value + events[i].kind, events[i].impulse);
        digest(scene, events[i].b.body.value + events[i].b.shape, events[i].point.x);
    }
    const orr_vec3 aim = draw_vector(scene, -6, 6);
    const orr_vec3 down = {aim.x, -6, aim.z};
    orr_shape_def shape = draw_shape(scene);
    shape.position = (orr_vec3){0, 6, 0};
    const orr_ray_def ray = orr_default_ray(shape.position, down);
    const orr_shape_cast_def cast = orr_default_shape_cast(&shape, down);
    orr_query_hit hits[2] = {0};
    orr_status status = orr_system_cast_ray(system, &ray, &hits[0]);
    status = status ? status : orr_system_cast_shape(system, &cast, &hits[1]);
    orr_geometry_release(shape.geometry);
    for (int i = 0; i < 2; i++) {
        digest(scene, hits[i].body.value + hits[i].triangle, hits[i].distance);
    }
    return status;
}

orr_status level_step(level *scene, orr_system *system, orr_workspace *workspace)
{
    // Quiet spells let islands sleep, characters among them.
    const uint32_t phase = scene->tick++ % 300;
    orr_status status = phase < 170 ? meddle(scene, system) : ORR_OK;
    for (uint32_t i = 0; phase == 170 && i < scene->walker_count && status == ORR_OK; i++) {
        status = orr_character_steer(system, scene->walkers[i], &(orr_vec3){0, 0, 0}, false);
    }
    status = status ? status : orr_system_update(system, workspace, 1.0 / 60);
    return status ? status : observe(scene, system);
}
