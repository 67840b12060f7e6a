// A seeded scene in which everything that the engine does happens.
// Each random number is drawn in a statement of its own: compilers order arguments differently.
#include "physics/turmoil.h"

#include "support/random.h"

static orr_vec3 draw_vector(turmoil *scene, double low, double high)
{
    const double x = random_between(&scene->seed, low, high);
    const double y = random_between(&scene->seed, low, high);
    const double z = random_between(&scene->seed, low, high);
    return (orr_vec3){x, y, scene->is_planar ? 0 : z};
}

static orr_vec3 draw_turn(turmoil *scene, double extent)
{
    const orr_vec3 turn = draw_vector(scene, -extent, extent);
    return scene->is_planar ? (orr_vec3){0, 0, turn.x} : turn;
}

// A square with one side hollow, one round and one oval.
static const orr_edge tile[] = {{.to = {0.25, -0.25}},
                                {.to = {0.25, 0.25}, .radii = {0.3, 0.3}},
                                {.to = {-0.25, 0.25}, .radii = {0.4, 0.4}, .clockwise = true},
                                {.to = {-0.25, -0.25}, .radii = {0.1, 0.3}}};

static orr_shape_def draw_shape(turmoil *scene)
{
    static const orr_shape_kind kinds[] = {ORR_SHAPE_SPHERE, ORR_SHAPE_BOX, ORR_SHAPE_CAPSULE,
                                           ORR_SHAPE_ELLIPSOID};
    static const orr_shape_kind flat_kinds[] = {ORR_SHAPE_CIRCLE, ORR_SHAPE_BOX, ORR_SHAPE_OUTLINE,
                                                ORR_SHAPE_OVAL};
    orr_shape_def shape =
        orr_default_shape((scene->is_planar ? flat_kinds : kinds)[random_below(&scene->seed, 4)]);
    if (shape.kind == ORR_SHAPE_OUTLINE) {
        shape.start = tile[3].to;
        shape.edges = tile;
        shape.edge_count = 4;
    }
    shape.half_extents = draw_vector(scene, 0.15, 0.35);
    shape.radii = draw_vector(scene, 0.04, 0.4);
    shape.radius = shape.half_extents.x;
    shape.half_height = shape.half_extents.y;
    shape.friction = random_between(&scene->seed, 0, 0.8);
    shape.static_friction = 1.25 * shape.friction;
    shape.restitution = random_below(&scene->seed, 3) ? 0 : 0.9;
    return shape;
}

static orr_status spawn(turmoil *scene, orr_system *system, orr_vec3 position)
{
    orr_shape_def shapes[2];
    shapes[0] = draw_shape(scene);
    shapes[1] = draw_shape(scene);
    shapes[1].position = draw_vector(scene, -0.3, 0.3);
    const orr_vec3 turn = draw_turn(scene, 1);
    orr_body_def def = orr_default_body();
    def.position = position;
    def.rotation = (orr_quat){turn.x, turn.y, turn.z, 1};
    def.angular_velocity = draw_turn(scene, 3);
    def.linear_damping = 0.3;
    def.angular_damping = 2;
    def.shapes = shapes;
    def.shape_count = random_below(&scene->seed, 5) ? 1 : 2;
    if (scene->of_particles) {
        shapes[0].kind = ORR_SHAPE_SPHERE;
        def.angular_velocity = (orr_vec3){0, 0, 0};
        def.linear_damping = 1;
        def.shape_count = 1;
    }
    return orr_body_enter(system, &def, &scene->bodies[scene->count++]);
}

static orr_status add_fixtures(const turmoil *scene, orr_system *system)
{
    orr_shape_def shape = orr_default_shape(ORR_SHAPE_PLANE);
    orr_body_def def = orr_default_body();
    def.motion = ORR_MOTION_STATIC;
    def.shapes = &shape;
    def.shape_count = 1;
    orr_status status = orr_body_enter(system, &def, NULL);

    // The tray touches more bodies than there are colours.
    shape.kind = ORR_SHAPE_BOX;
    shape.half_extents = (orr_vec3){4, 0.1, 4};
    def.motion = scene->of_particles ? ORR_MOTION_STATIC : ORR_MOTION_DYNAMIC;
    def.position = (orr_vec3){3, 0.1, scene->is_planar ? 0 : 3};
    status = status ? status : orr_body_enter(system, &def, NULL);

    shape.half_extents = (orr_vec3){2, 0.3, 0.1};
    def.motion = ORR_MOTION_KINEMATIC;
    def.position = (orr_vec3){13, 0.35, 3};
    def.angular_velocity.y = 2;
    if (scene->is_planar) {
        def.position = (orr_vec3){13, 4.2, 0};
        def.angular_velocity = (orr_vec3){0, 0, 2};
    }
    return status ? status : orr_body_enter(system, &def, NULL);
}

static orr_force_def draw_force(turmoil *scene, orr_force_kind kind)
{
    orr_force_def def = orr_default_force(kind);
    const uint32_t first = random_below(&scene->seed, scene->count);
    if (kind == ORR_FORCE_SPRING || kind == ORR_FORCE_BUNGEE) {
        def.a = scene->bodies[first];
        def.b = scene->bodies[(first + 1) % scene->count];
        def.offset_a = scene->of_particles ? def.offset_a : draw_vector(scene, -0.2, 0.2);
        def.stiffness = random_below(&scene->seed, 8) ? 2000 : 1e12;
        def.damping = 100;
        return def;
    }
    def.body = random_below(&scene->seed, 4) ? def.body : scene->bodies[first];
    def.region.kind = random_below(&scene->seed, 2) ? ORR_REGION_SPHERE : ORR_REGION_BOX;
    def.region.position = def.centre = draw_vector(scene, 0, 4);
    def.region.half_extents = draw_vector(scene, 1, 3);
    *(scene->is_planar ? &def.region.rotation.z : &def.region.rotation.y) =
        random_between(&scene->seed, -1, 1);
    def.region.radius = def.radius = 3;
    def.acceleration = def.velocity = draw_vector(scene, -1, 1);
    def.linear = def.quadratic = 20;
    def.level = 0.5;
    def.impulse = 300;
    return def;
}

// Replaces one of the scene's forces, which may have left with a body already.
static orr_status renew_force(turmoil *scene, orr_system *system, uint32_t index)
{
    const orr_force_def def = draw_force(scene, (orr_force_kind)(ORR_FORCE_GRAVITY + index));
    orr_force_id *force = &scene->forces[index];
    if (random_below(&scene->seed, 2) && orr_force_set(system, *force, &def) == ORR_OK) {
        return ORR_OK;
    }
    (void)orr_force_leave(system, *force);
    return orr_force_enter(system, &def, force);
}

// A null `b` is a point high above the paddle.
static orr_status tie(turmoil *scene, orr_system *system, orr_body_id a, orr_body_id b)
{
    orr_joint_def link =
        orr_default_joint(random_below(&scene->seed, 2) ? ORR_JOINT_ROD : ORR_JOINT_CABLE);
    link.a = a;
    link.b = b;
    link.anchor = b.value ? link.anchor : (orr_vec3){13, 4, scene->is_planar ? 0 : 3};
    link.length = b.value ? random_between(&scene->seed, 0.9, 1.2) : 3;
    link.restitution = link.kind == ORR_JOINT_CABLE ? 0.5 * random_below(&scene->seed, 2) : 0;
    return orr_joint_enter(system, &link, NULL);
}

// Its knots have no shapes, and it hangs from one edge with a brace across some of its meshes.
static orr_status add_net(turmoil *scene, orr_system *system, uint32_t count)
{
    enum {
        WIDTH = 40
    };
    orr_body_id last_row[WIDTH] = {{0}};
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < count && status == ORR_OK; i++) {
        const uint32_t x = i % WIDTH;
        const uint32_t row = i / WIDTH;
        const orr_body_id above = last_row[x];
        orr_body_def def = orr_default_body();
        def.motion = row ? ORR_MOTION_DYNAMIC : ORR_MOTION_STATIC;
        def.position = (orr_vec3){x, 500, row};
        def.mass = random_between(&scene->seed, 1, 10);
        status = orr_body_enter(system, &def, &last_row[x]);
        status = status || !row ? status : tie(scene, system, last_row[x], above);
        status = status || !row || !x ? status : tie(scene, system, last_row[x], last_row[x - 1]);
        if (status == ORR_OK && row && x % 7 == 1) {
            status = tie(scene, system, last_row[x - 1], above);
        }
    }
    return status;
}

static orr_status fill(turmoil *scene, orr_system *system, uint32_t count)
{
    orr_status status = add_fixtures(scene, system);
    for (uint32_t i = 0; i < count && status == ORR_OK; i++) {
        const uint32_t row = scene->is_planar ? 0 : i / 14 % 8;
        const uint32_t layer = i / (scene->is_planar ? 14 : 112);
        const orr_vec3 position = {i % 14, 1.0 + layer, row};
        status = spawn(scene, system, position);
        if (status == ORR_OK && i % 14 > 8 &&
            (scene->of_particles || (scene->is_planar && i % 2))) {
            status = tie(scene, system, scene->bodies[i], scene->bodies[i - 1]);
        } else if (status == ORR_OK && i % 14 > 8) {
            orr_joint_def joint = orr_default_joint(ORR_JOINT_BALL);
            joint.a = scene->bodies[i];
            joint.b = scene->bodies[i - 1];
            joint.anchor = (orr_vec3){position.x - 0.5, position.y, position.z};
            status = orr_joint_enter(system, &joint, NULL);
        }
    }
    for (uint32_t i = 0; i < TURMOIL_FORCES && count > 1 && status == ORR_OK; i++) {
        status = renew_force(scene, system, i);
    }
    return status;
}

orr_status turmoil_fill(turmoil *scene, orr_system *system, uint64_t seed, uint32_t count)
{
    *scene = (turmoil){.seed = seed};
    return fill(scene, system, count);
}

orr_status turmoil_fill_kind(turmoil *scene, orr_system *system, orr_system_kind kind,
                             uint64_t seed, uint32_t count)
{
    if (kind == ORR_SYSTEM_RIGID) {
        return turmoil_fill(scene, system, seed, count);
    }
    if (kind == ORR_SYSTEM_PLANAR) {
        *scene = (turmoil){.seed = seed, .is_planar = true};
        orr_status status = fill(scene, system, count / 3);
        // The row is one island that never rests. These stand apart, and sleep.
        for (int i = 0; i < 3 && status == ORR_OK; i++) {
            status = spawn(scene, system, (orr_vec3){-20 - 0.3 * i, 0.5 + i, 0});
        }
        return status;
    }
    *scene = (turmoil){.seed = seed, .of_particles = true};
    const orr_status status = fill(scene, system, count < 130 ? count : 130);
    return status ? status : add_net(scene, system, count);
}

static orr_status meddle(turmoil *scene, orr_system *system)
{
    const uint32_t chosen = random_below(&scene->seed, scene->count);
    const orr_body_id body = scene->bodies[chosen];
    const orr_vec3 place = draw_vector(scene, 1, 8);
    const orr_vec3 push = draw_vector(scene, -900, 900);
    const orr_vec3 twist = scene->is_planar ? (orr_vec3){0, 0, place.x} : place;
    switch (random_below(&scene->seed, 40)) {
    case 0:
        return scene->count < TURMOIL_MAX_BODIES ? spawn(scene, system, place) : ORR_OK;
    case 1:
        scene->bodies[chosen] = scene->bodies[--scene->count];
        return orr_body_leave(system, body);
    case 2:
        return orr_body_set_state(system, body, &place, NULL, NULL, NULL);
    case 3:
        return orr_body_apply_central_impulse(system, body, push,
                                              scene->of_particles ? (orr_vec3){0, 0, 0} : twist);
    case 4:
        return orr_body_set_sustained_force(system, body, &place, NULL);
    case 20:
    case 21:
        return renew_force(scene, system, random_below(&scene->seed, TURMOIL_FORCES));
    case 39:
        return scene->of_particles || scene->is_planar ? tie(scene, system, body, (orr_body_id){0})
                                                       : ORR_OK;
    default:
        return ORR_OK;
    }
}

orr_status turmoil_step(turmoil *scene, orr_system *system, orr_workspace *workspace)
{
    // Quiet spells let islands sleep.
    const orr_status status =
        scene->tick++ / 150 % 2 && scene->count > 1 ? meddle(scene, system) : ORR_OK;
    return status ? status : orr_system_update(system, workspace, 1.0 / 60);
}
