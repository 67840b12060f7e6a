// Saves from each format version, kept in samples/, must open in every later release.
// To add a version's samples, run this with ORRERY_WRITE_SAMPLES set. Never replace an old one, or
// change the scenes that they were made from.
#include <stdio.h>
#include <stdlib.h>

#include "physics/convex_lab.h"
#include "physics/level_lab.h"
#include "physics/planar_lab.h"
#include "unit/engine/saved.h"

enum {
    NEWEST_VERSION = 1,
    REVISION_OFFSET = 8,
    SETTLING_TICKS = 600,
    MAX_BODIES = 32,
};

typedef struct sample {
    lab place;
    orr_body_id bodies[MAX_BODIES];
    size_t count;
} sample;

static orr_body_id enter_as(sample *scene, orr_body_def def, orr_shape_def shape)
{
    def.mass = 2;
    def.linear_damping = 1;
    def.user_data = 100 + scene->count;
    return scene->bodies[scene->count++] = add(&scene->place, def, shape);
}

static orr_body_id enter(sample *scene, orr_vec3 position, orr_shape_def shape)
{
    return enter_as(scene, dynamic_at(position), shape);
}

static orr_shape_def ball(orr_system_kind kind, double radius)
{
    return kind == ORR_SYSTEM_PLANAR ? circle(radius) : sphere(radius);
}

static void add_flat_shapes(sample *scene)
{
    static const orr_edge arch[] = {{.to = {-0.3, 0}},
                                    {.to = {0.3, 0}, .radii = {0.3, 0.3}, .clockwise = true},
                                    {.to = {0.6, 0}},
                                    {.to = {-0.6, 0}, .radii = {0.6, 0.5}}};
    enter(scene, VEC(9, 0.2, 0), oval(0.4, 0.2));
    enter(scene, VEC(12, 0.3, 0), block(0.5, 0.3));
    enter(scene, VEC(15, 0, 0), outline(arch[3].to, arch, 4));
    add_ball_joint(&scene->place, enter(scene, VEC(18, 2, 0), block(0.1, 0.3)), (orr_body_id){0},
                   VEC(18, 3, 0));
}

static void add_level_shapes(sample *scene)
{
    add_geometry(&scene->place, static_at(VEC(20, 1, 0)),
                 make_ground(GROUND_MESH, level_ground, 2, 1), 0.6);
    add_geometry(&scene->place, static_at(VEC(25, 1, 0)),
                 make_ground(GROUND_HEIGHTFIELD, level_ground, 2, 1), 0.6);
    enter(scene, VEC(20, 1.2, 0), cylinder(0.4, 0.2));
    enter(scene, VEC(25, 1.2, 0), cone(0.4, 0.2));
    orr_geometry *hull = make_block(ORR_GEOMETRY_HULL, VEC(0.3, 0.2, 0.4));
    enter(scene, VEC(30, 0.2, 0), shape_of(hull));
    orr_geometry_release(hull);
}

static void add_body_options(sample *scene)
{
    orr_body_def wall = static_at(VEC(20, 1, 5));
    wall.filter.layers = 2;
    add(&scene->place, wall, box(1, 1, 1));
    orr_body_def ghost = dynamic_at(VEC(20, 0.2, 5));
    ghost.filter.ignores = 2;
    ghost.contact_events = true;
    enter_as(scene, ghost, box(0.3, 0.2, 0.3));

    orr_shape_def sensor = sphere(1);
    sensor.sensor = true;
    add(&scene->place, static_at(VEC(25, 0, 5)), sensor);
    const orr_character_def walker = orr_default_character();
    orr_body_def player = dynamic_at(VEC(25, 0.9, 5));
    player.character = &walker;
    enter_as(scene, player, capsule(0.3, 0.6));

    orr_body_def locked = dynamic_at(VEC(30, 2, 5));
    locked.locks = ORR_LOCK_Y;
    enter_as(scene, locked, sphere(0.2));
}

static void add_framed_joints(sample *scene)
{
    const orr_joint_kind kinds[] = {ORR_JOINT_HINGE,   ORR_JOINT_SLIDER, ORR_JOINT_FIXED,
                                    ORR_JOINT_SIX_DOF, ORR_JOINT_ROD,    ORR_JOINT_CABLE};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        const double x = 20 + 3.0 * (double)i;
        orr_joint_def joint = orr_default_joint(kinds[i]);
        orr_body_def def = dynamic_at(VEC(x, 3, 10));
        def.gravity_scale = 0.5;
        joint.a = enter_as(scene, def, sphere(0.2));
        joint.anchor = VEC(x, 4, 10);
        joint.axis = kinds[i] == ORR_JOINT_HINGE ? VEC(0, 0, 1) : VEC(0, 1, 0);
        joint.freedom.limit.min = -0.5;
        joint.freedom.spring = (orr_joint_spring){40, 10, 0.4, 0, ORR_UNLIMITED, false};
        joint.freedoms[ORR_ALONG_Y] = joint.freedom;
        joint.break_force = 1e6;
        assert_ok(orr_joint_enter(scene->place.system, &joint, NULL));
    }
}

// Everything in it comes to rest at a place that one of its settings, joints or forces decides.
static sample build_sample(orr_system_kind kind)
{
    sample scene = {lab_from(orr_default_system(kind, 1)), {{0}}, 0};
    orr_system *system = scene.place.system;
    orr_material_def felt = orr_default_material("felt");
    felt.friction = 0.9;
    assert_ok(orr_material_set(system, &felt));
    orr_shape_def ground = plane();
    ground.material = "felt";
    add(&scene.place, static_at(D3_ZERO), ground);
    assert_ok(orr_body_leave(system, add(&scene.place, static_at(D3_ZERO), ball(kind, 1))));
    enter(&scene, VEC(0, 0.5, 0), ball(kind, 0.5));

    const orr_joint_kind joints[2] = {kind == ORR_SYSTEM_RIGID ? ORR_JOINT_BALL : ORR_JOINT_ROD,
                                      kind == ORR_SYSTEM_RIGID ? ORR_JOINT_BALL : ORR_JOINT_CABLE};
    for (int i = 0; i < 2; i++) {
        orr_joint_def joint = orr_default_joint(joints[i]);
        joint.a = enter(&scene, VEC(3 + 3 * i, 2, 0), ball(kind, 0.2));
        joint.anchor = VEC(3 + 3 * i, 3, 0);
        assert_ok(orr_joint_enter(system, &joint, NULL));
    }
    assert_ok(orr_body_set_sustained_force(system, scene.bodies[1], &VEC(5, 0, 0), NULL));
    orr_force_def spring = orr_default_force(ORR_FORCE_SPRING);
    spring.a = enter(&scene, VEC(-3, 2, 0), ball(kind, 0.2));
    spring.anchor = VEC(-3, 3, 0);
    spring.stiffness = 50;
    spring.damping = 10;
    assert_ok(orr_force_enter(system, &spring, NULL));
    if (kind == ORR_SYSTEM_RIGID) {
        orr_shape_def egg = orr_default_shape(ORR_SHAPE_ELLIPSOID);
        egg.radii = VEC(0.4, 0.2, 0.3);
        enter(&scene, VEC(0, 0.2, 3), egg);
        enter(&scene, VEC(0, 0.3, 6), box(0.5, 0.3, 0.4));
        enter(&scene, VEC(0, 0.7, 6), box(0.3, 0.1, 0.2));
        add(&scene.place, static_at(VEC(0, 1, 9)), capsule(0.2, 0.5));
        add_level_shapes(&scene);
        add_body_options(&scene);
        add_framed_joints(&scene);
    } else if (kind == ORR_SYSTEM_PLANAR) {
        add_flat_shapes(&scene);
    }
    run(&scene.place, SETTLING_TICKS);
    return scene;
}

static FILE *open_sample(orr_system_kind kind, int version, const char *mode)
{
    static const char *const names[] = {"", "rigid", "particles", "planar"};
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s-v%d.bin", ORRERY_SAMPLES_DIR, names[kind], version);
    return fopen(path, mode);
}

static void write_sample(orr_system_kind kind, const sample *scene)
{
    static saved file;
    FILE *out = open_sample(kind, NEWEST_VERSION, "wbx");
    if (!out) {
        return; // It is there already.
    }
    assert_ok(orr_system_save(scene->place.system, file.bytes, sizeof file.bytes, &file.size));
    assert_int_equal(fwrite(file.bytes, 1, file.size, out), file.size);
    assert_int_equal(fclose(out), 0);
}

static void assert_restores_as(const saved *file, const sample *scene)
{
    lab copy = {NULL, scene->place.workspace};
    assert_ok(orr_system_restore(file->bytes, file->size, NULL, &copy.system, NULL));
    orr_material_def felt = orr_default_material("felt");
    assert_ok(orr_material_get(copy.system, &felt));
    assert_near(felt.friction, 0.9, 0);
    for (size_t i = 0; i < scene->count; i++) {
        assert_ok(
            orr_body_apply_central_impulse(copy.system, scene->bodies[i], VEC(0, 1, 0), D3_ZERO));
    }
    run(&copy, SETTLING_TICKS);
    for (size_t i = 0; i < scene->count; i++) {
        const orr_body_state restored = state_of(&copy, scene->bodies[i]);
        assert_int_equal(restored.user_data, 100 + i);
        assert_near(d3_length(d3_sub(restored.position,
                                     state_of(&scene->place, scene->bodies[i]).position)),
                    0, 0.02);
    }
    orr_system_destroy(copy.system);
}

static void every_sample_restores_whole_with_or_without_its_caches(void **unused)
{
    (void)unused;
    static saved file;
    const orr_system_kind kinds[] = {ORR_SYSTEM_RIGID, ORR_SYSTEM_PARTICLES, ORR_SYSTEM_PLANAR};
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        sample scene = build_sample(kinds[i]);
        if (getenv("ORRERY_WRITE_SAMPLES")) {
            write_sample(kinds[i], &scene);
        }
        for (int version = 1; version <= NEWEST_VERSION; version++) {
            FILE *in = open_sample(kinds[i], version, "rb");
            assert_non_null(in);
            file.size = fread(file.bytes, 1, sizeof file.bytes, in);
            assert_int_equal(fclose(in), 0);
            assert_restores_as(&file, &scene);
            file.bytes[REVISION_OFFSET + 3] ^= 0x40;
            seal(&file);
            assert_restores_as(&file, &scene);
        }
        lab_close(&scene.place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sample_restores_whole_with_or_without_its_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
