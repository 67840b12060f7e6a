// Random assemblies of joints: what holds of all of them, and what they refuse.
#include <stdlib.h>
#include <string.h>

#include "physics/joint_lab.h"

enum {
    PARTS = 14
};

typedef struct assembly {
    orr_body_id bodies[PARTS];
    orr_joint_id joints[PARTS];
} assembly;

// It is within its limit and at rest where it starts. Only a lively one has springs and motors.
static orr_freedom random_freedom(uint64_t *seed, bool is_lively)
{
    orr_freedom freedom = orr_default_freedom();
    const double min = random_between(seed, -1, 0);
    const double max = random_between(seed, 0, 1);
    freedom.limit = random_below(seed, 4) ? between(min, max) : freedom.limit;
    freedom.motor.max_force = random_below(seed, 3) ? 0 : 20;
    if (is_lively) {
        freedom.limit.stiffness = random_below(seed, 3) ? ORR_UNLIMITED : 1e4;
        freedom.motor.speed = random_between(seed, -3, 3);
        freedom.spring.stiffness = random_below(seed, 2) ? 0 : pow(10, random_below(seed, 12));
        freedom.spring.per_mass = random_below(seed, 2);
    }
    return freedom;
}

static orr_joint_def random_joint(uint64_t *seed, orr_vec3 anchor, bool is_lively)
{
    orr_joint_def def = orr_default_joint((orr_joint_kind)(1 + random_below(seed, 7)));
    def.anchor = anchor;
    def.collide = false;
    def.rotation = random_rotation(seed);
    def.freedom = random_freedom(seed, is_lively);
    if (def.kind != ORR_JOINT_BALL || random_below(seed, 2)) {
        def.axis = random_vector(seed, 1);
        def.cone.max = random_between(seed, 0.2, 2);
        def.twist = between(-0.5, 0.7);
        def.friction = random_below(seed, 2);
        def.break_force = is_lively && !random_below(seed, 4) ? 300 : ORR_UNLIMITED;
    }
    def.restitution = def.kind == ORR_JOINT_CABLE ? 0.5 * random_below(seed, 2) : 0;
    def.freedom.limit = def.kind == ORR_JOINT_SLIDER ? between(-0.4, 0.3) : def.freedom.limit;
    def.distance.max = 1;
    for (int i = 0; i < ORR_FREEDOM_COUNT; i++) {
        def.freedoms[i] = random_below(seed, 2) ? random_freedom(seed, is_lively) : def.freedoms[i];
    }
    return def;
}

// A tree that hangs from the world. A lively one also bounces, on the ground and on itself.
static orr_status build(orr_system *system, uint64_t seed, bool is_lively, assembly *made)
{
    orr_vec3 centres[PARTS];
    orr_status status = ORR_OK;
    for (uint32_t i = 0; i < PARTS && status == ORR_OK; i++) {
        const uint32_t parent = i ? random_below(&seed, i) : 0;
        const orr_vec3 anchor =
            d3_add(i ? centres[parent] : VEC(0, 2, 0), random_vector(&seed, 0.4));
        const orr_shape_def shape =
            with_surface(random_shape(&seed, is_lively ? 0.08 : 0.15, 0.3), 0.5, 0.5);
        centres[i] = d3_add(anchor, random_vector(&seed, 0.4));
        orr_body_def body = dynamic_at(centres[i]);
        body.rotation = random_rotation(&seed);
        body.mass = random_between(&seed, 1, 10);
        body.filter.ignores = is_lively ? 0 : UINT32_MAX;
        body.locks = is_lively && i % 5 == 4 ? random_below(&seed, 64) : 0;
        body.shapes = &shape;
        body.shape_count = 1;
        status = orr_body_enter(system, &body, &made->bodies[i]);
        orr_joint_def joint = random_joint(&seed, anchor, is_lively);
        joint.a = made->bodies[i];
        joint.b = i ? made->bodies[parent] : WORLD;
        status = status ? status : orr_joint_enter(system, &joint, &made->joints[i]);
    }
    return status;
}

static void assert_holds(const lab *place, orr_joint_id joint)
{
    const orr_joint_def def = def_of_joint(place, joint);
    const orr_joint_state state = state_of_joint(place, joint);
    // A small body on a long arm gives this much when a dozen others jerk it.
    const double allowed = 0.1;
    if (def.kind == ORR_JOINT_ROD || def.kind == ORR_JOINT_CABLE) {
        assert_true(state.position < def.length + allowed);
        assert_true(def.kind == ORR_JOINT_CABLE || state.position > def.length - allowed);
    } else if (def.kind == ORR_JOINT_BALL) {
        assert_near(joint_gap(place, joint), 0, allowed);
    } else {
        const int loose = def.kind == ORR_JOINT_HINGE ? ORR_ABOUT_X : ORR_ALONG_X;
        const bool has_one = def.kind == ORR_JOINT_HINGE || def.kind == ORR_JOINT_SLIDER;
        for (int i = 0; i < ORR_FREEDOM_COUNT; i++) {
            const orr_limit limit =
                has_one && i == loose ? def.freedom.limit : def.freedoms[i].limit;
            const double at = state.positions[i];
            assert_near(at, clamp_double(at, limit.min, limit.max), i < 3 ? allowed : 2 * allowed);
        }
    }
}

static void passive_assembly_gains_no_energy_and_its_joints_hold(void **unused)
{
    (void)unused;
    for (uint64_t seed = 1; seed <= 60; seed++) {
        lab place = restless_lab(GRAVITY);
        assembly made;
        assert_ok(build(place.system, seed, false, &made));
        const double start = totals_of(&place, made.bodies, PARTS).weight_height;
        for (int tick = 0; tick < 240; tick += 4) {
            run(&place, 4);
            const totals now = totals_of(&place, made.bodies, PARTS);
            assert_true(now.kinetic_energy < 1.01 * GRAVITY * (start - now.weight_height) + 1);
            for (int i = 0; i < PARTS; i++) {
                assert_holds(&place, made.joints[i]);
            }
        }
        lab_close(&place);
    }
}

static void restore_in_place(lab *place)
{
    static uint8_t bytes[1 << 17];
    size_t size = 0;
    assert_ok(orr_system_save(place->system, bytes, sizeof bytes, &size));
    orr_system_destroy(place->system);
    assert_ok(orr_system_restore(bytes, size, NULL, &place->system, NULL));
}

// Gives a joint that is still there new settings, or removes it.
static orr_status meddle(orr_system *system, const assembly *made, uint64_t *seed)
{
    const orr_joint_id joint = made->joints[random_below(seed, PARTS)];
    orr_joint_def def = random_joint(seed, D3_ZERO, true);
    orr_joint_def old = orr_default_joint(ORR_JOINT_BALL);
    if (orr_joint_get(system, joint, &old) == ORR_NO_SUCH_JOINT) {
        return ORR_OK;
    }
    def.kind = old.kind;
    def.length = 0.5;
    def.restitution = old.restitution;
    return random_below(seed, 6) ? orr_joint_set(system, joint, &def)
                                 : orr_joint_leave(system, joint);
}

// Returns 0 if this machine lacks the kernels.
static uint64_t lively_hash(uint64_t seed, orr_simd simd, bool restores)
{
    lab place = lab_on_earth();
    orr_workspace_def workspace = orr_default_workspace();
    workspace.simd = simd;
    orr_workspace_destroy(place.workspace);
    if (orr_workspace_create(&workspace, &place.workspace, NULL) != ORR_OK) {
        orr_system_destroy(place.system);
        return 0;
    }
    assembly made[2];
    add_ground(&place, 0.5, 0.5);
    assert_ok(build(place.system, seed, true, &made[0]));
    assert_ok(build(place.system, seed + 1000, true, &made[1]));
    for (int tick = 0; tick < 120; tick += 10) {
        run(&place, 10);
        assert_ok(meddle(place.system, made, &seed));
        if (restores) {
            restore_in_place(&place);
        }
    }
    const uint64_t hash = orr_system_hash(place.system);
    lab_close(&place);
    return hash;
}

static void lively_assembly_gives_the_same_bits_on_all_kernels_and_across_restores(void **unused)
{
    (void)unused;
    const orr_simd sets[] = {ORR_SIMD_SSE2, ORR_SIMD_AVX2, ORR_SIMD_NEON};
    for (uint64_t seed = 1; seed <= 8; seed++) {
        const uint64_t scalar = lively_hash(seed, ORR_SIMD_SCALAR, false);
        assert_int_equal(lively_hash(seed, ORR_SIMD_SCALAR, true), scalar);
        for (size_t i = 0; i < sizeof sets / sizeof *sets; i++) {
            const uint64_t hash = lively_hash(seed, sets[i], false);
            assert_true(hash == 0 || hash == scalar);
        }
    }
}

static void *allocate_until_spent(void *user, size_t size, size_t alignment)
{
    return --*(int *)user == 0 ? NULL : aligned_alloc(alignment, size);
}

static void release(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

static void failed_allocation_leaves_a_jointed_system_valid(void **unused)
{
    (void)unused;
    for (int failing = 1, left = 0; left <= 0; failing++) {
        orr_system_def def = orr_default_system(ORR_SYSTEM_RIGID, 1);
        def.allocator = (orr_allocator){allocate_until_spent, release, &left};
        left = 1000;
        lab place = lab_from(def);
        left = failing;
        assembly made = {0};
        uint64_t seed = 5;
        const orr_status built = build(place.system, seed, true, &made);
        assert_true(built == ORR_OK || built == ORR_OUT_OF_MEMORY);
        for (int tick = 0; tick < 12; tick++) {
            const orr_status stepped = orr_system_update(place.system, place.workspace, TICK_S);
            assert_true(stepped == ORR_OK || stepped == ORR_OUT_OF_MEMORY);
            const uint64_t before = orr_system_hash(place.system);
            const orr_status changed = meddle(place.system, &made, &seed);
            assert_true(changed == ORR_OK || orr_system_hash(place.system) == before);
        }
        const uint64_t hash = orr_system_hash(place.system);
        restore_in_place(&place);
        assert_int_equal(orr_system_hash(place.system), hash);
        lab_close(&place);
    }
}

static void assert_not_joined(lab *place, orr_joint_def def, const char *message)
{
    const uint64_t before = orr_system_hash(place->system);
    assert_int_not_equal(orr_joint_enter(place->system, &def, NULL), ORR_OK);
    assert_memory_equal(orr_system_error(place->system), message, strlen(message));
    assert_int_equal(orr_system_hash(place->system), before);
}

static void bad_joint_is_refused_by_the_name_of_its_field(void **unused)
{
    (void)unused;
    lab place = lab_on_earth();
    const orr_body_id body = add(&place, dynamic_at(D3_ZERO), sphere(1));
    assert_not_joined(&place, joint_at(ORR_JOINT_HINGE, body, WORLD, D3_ZERO),
                      "hinge.axis: is needed");
    assert_not_joined(&place, slider_along(body, WORLD, D3_ZERO), "slider.axis: is all zeros");
    orr_joint_def def = joint_at(ORR_JOINT_SIX_DOF, body, WORLD, D3_ZERO);
    def.freedoms[ORR_ABOUT_Y].spring.damping = NAN;
    assert_not_joined(&place, def, "six_dof.about_y.spring.damping: must be finite");
    def.kind = ORR_JOINT_BALL;
    def.cone.max = 4;
    assert_not_joined(&place, def, "ball.cone: must be from 0 to 3.14");
    def.break_force = 0;
    assert_not_joined(&place, def, "break_force: must be above 0");

    def = hinge_at(body, WORLD, D3_ZERO, ALONG_X);
    const orr_joint_id hinge = join(&place, def);
    def.freedom.limit = between(1, -1);
    assert_int_equal(orr_joint_set(place.system, hinge, &def), ORR_INVALID);
    assert_string_equal(orr_system_error(place.system),
                        "hinge.limit.min: is 1, which is above max, -1");
    def = slider_along(body, WORLD, ALONG_X);
    assert_int_equal(orr_joint_set(place.system, hinge, &def), ORR_INVALID);
    assert_ok(orr_joint_leave(place.system, hinge));
    assert_int_equal(orr_joint_set(place.system, hinge, &def), ORR_NO_SUCH_JOINT);
    lab_close(&place);
}

static void planar_hinge_is_a_pin_that_refuses_a_motor(void **unused)
{
    (void)unused;
    lab place = lab_from(orr_default_system(ORR_SYSTEM_PLANAR, 1));
    const orr_body_id body = add(&place, dynamic_at(VEC(1, 0, 0)), box(0.1, 0.1, 0));
    orr_joint_def def = joint_at(ORR_JOINT_HINGE, body, WORLD, D3_ZERO);
    const orr_joint_id pin = join(&place, def);
    run(&place, 30);
    const orr_vec3 centre = state_of(&place, body).position;
    assert_near(d3_length(centre), 1, 1e-4);
    assert_within_share(state_of_joint(&place, pin).speed,
                        -sqrt(-2 * GRAVITY * centre.y / (1 + 0.08 / 12)), 0.005);
    def.freedom.motor.max_force = 1;
    assert_not_joined(&place, def, "hinge.motor: needs a rigid system");
    def.break_force = 1;
    assert_not_joined(&place, def, "break_force: needs a rigid system");
    assert_not_joined(&place, slider_along(body, WORLD, ALONG_X), "slider: needs a rigid system");
    lab_close(&place);
}

static void cable_is_paid_out_in_every_kind_of_system(void **unused)
{
    (void)unused;
    for (orr_system_kind kind = ORR_SYSTEM_RIGID; kind <= ORR_SYSTEM_PARTICLES; kind++) {
        lab place = lab_from(orr_default_system(kind, 1));
        const orr_shape_def shape = kind == ORR_SYSTEM_PLANAR ? box(0.1, 0.1, 0) : sphere(0.1);
        const orr_body_id bob = add(&place, dynamic_at(VEC(0, -1, 0)), shape);
        const orr_joint_id cable = join(&place, joint_at(ORR_JOINT_CABLE, bob, WORLD, D3_ZERO));
        run_until_asleep(&place, 120);
        orr_joint_def def = def_of_joint(&place, cable);
        assert_near(def.length, 1, 1e-6);
        def.length = 2;
        assert_ok(orr_joint_set(place.system, cable, &def));
        run_until_asleep(&place, 240);
        assert_near(state_of_joint(&place, cable).position, 2, 0.001);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passive_assembly_gains_no_energy_and_its_joints_hold),
        cmocka_unit_test(lively_assembly_gives_the_same_bits_on_all_kernels_and_across_restores),
        cmocka_unit_test(failed_allocation_leaves_a_jointed_system_valid),
        cmocka_unit_test(bad_joint_is_refused_by_the_name_of_its_field),
        cmocka_unit_test(planar_hinge_is_a_pin_that_refuses_a_motor),
        cmocka_unit_test(cable_is_paid_out_in_every_kind_of_system),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
