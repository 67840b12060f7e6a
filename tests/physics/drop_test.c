// Every kind of shape, dropped on every other at random poses and sizes from 2 cm to 20 m.
#include <string.h>

#include "collision/manifold.h"
#include "core/shape_check.h"
#include "geometry/shared.h"
#include "physics/convex_lab.h"
#include "physics/level_lab.h"

// A shape as collision sees it.
typedef struct piece {
    orr_shape_def def;
    solid solid;
    vec3 centre; ///< Of the solid, in its body.
} piece;

static piece piece_of(orr_shape_def def)
{
    orr_shape_def resolved = def;
    resolve_geometry(&resolved, false);
    def.density = 1000;
    return (piece){def, solid_from_def(&resolved), v3_narrow(resolved.position)};
}

static double draw_size(uint64_t *seed)
{
    return 0.02 * pow(1000, random_between(seed, 0, 1));
}

static pose pose_of(const piece *shape, orr_vec3 position, orr_quat rotation)
{
    const pose body = {v3_narrow(position), quat_narrow(rotation)};
    return (pose){pose_apply(body, shape->centre), body.rotation};
}

static void assert_finite(orr_body_state state)
{
    assert_true(d3_is_finite(state.position) && d3_is_finite(state.velocity) &&
                d3_is_finite(state.angular_velocity) &&
                isfinite(dquat_length_squared(state.rotation)));
}

// Whether the line between two places passes through a solid, and not just by its edge.
static bool passes_through(const solid *shape, pose at, vec3 from, vec3 to)
{
    const solid dot = solid_of_ball(0);
    for (int i = 0; i <= 8; i++) {
        const pose place = {v3_add_scaled(from, v3_sub(to, from), (float)i / 8), QUAT_IDENTITY};
        vec3 normal;
        const float depth = -separation_between(shape, at, &dot, place, &normal);
        if (depth > (shape->kind == SOLID_PLANE ? 0 : 0.5F * solid_thickness(shape))) {
            return true;
        }
    }
    return false;
}

static orr_body_def draw_drop(uint64_t *seed, double spread, double least_height)
{
    orr_body_def def = dynamic_at(random_vector(seed, spread));
    def.position.y = least_height + random_between(seed, 0, 2);
    def.rotation = random_below(seed, 5) ? random_rotation(seed) : DQUAT_IDENTITY;
    def.angular_velocity = random_vector(seed, random_below(seed, 2));
    return def;
}

// The lower shape is fixed above a plane, on which the upper one lands if it rolls off.
static void drop_on_convex(uint64_t seed, int upper_kind, int lower_kind)
{
    const double sizes[2] = {draw_size(&seed), draw_size(&seed)};
    const piece upper = piece_of(random_convex(&seed, upper_kind, sizes[0], 4));
    const piece lower = piece_of(random_convex(&seed, lower_kind, sizes[1], 4));
    lab place = lab_on_earth();
    add(&place, static_at(VEC(0, -sizes[1], 0)), plane());
    orr_body_def def = static_at(D3_ZERO);
    def.rotation = random_below(&seed, 3) ? random_rotation(&seed) : DQUAT_IDENTITY;
    add(&place, def, lower.def);
    const pose fixed = pose_of(&lower, D3_ZERO, def.rotation);

    def = draw_drop(&seed, 0.1 * sizes[1], sizes[0] + sizes[1]);
    const orr_body_id body = add(&place, def, upper.def);
    const double energy = totals_of(&place, &body, 1).kinetic_energy;
    const double weight_height = totals_of(&place, &body, 1).weight_height;
    const double mass = mass_of_shape(&upper.def).mass;
    const double allowance = 0.5 * GRAVITY * weight_height;
    pose last = pose_of(&upper, def.position, def.rotation);
    for (int tick = 0; tick < 300; tick++) {
        run(&place, 1);
        const orr_body_state state = state_of(&place, body);
        assert_finite(state);
        const pose now = pose_of(&upper, state.position, state.rotation);
        // The smaller's centre never goes into the larger.
        if (solid_thickness(&upper.solid) < solid_thickness(&lower.solid)) {
            assert_false(passes_through(&lower.solid, fixed, last.position, now.position));
        } else {
            assert_false(passes_through(&upper.solid, now, fixed.position, fixed.position));
        }
        const totals sum = totals_of(&place, &body, 1);
        assert_true(sum.weight_height / mass > -sizes[1]);
        assert_true(sum.kinetic_energy + GRAVITY * (sum.weight_height - weight_height) <
                    energy + allowance);
        last = now;
    }
    vec3 normal;
    const float gap = separation_between(&lower.solid, fixed, &upper.solid, last, &normal);
    assert_true(gap > -0.002 - 0.1 * solid_thickness(&upper.solid));
    lab_close(&place);
    orr_geometry_release(upper.def.geometry);
    orr_geometry_release(lower.def.geometry);
}

static void no_convex_shape_falls_through_another(void **unused)
{
    (void)unused;
    for (uint64_t i = 0; i < trial_count(UINT64_C(15) * CONVEX_KINDS * CONVEX_KINDS); i++) {
        drop_on_convex(i, (int)(i % CONVEX_KINDS), (int)(i / CONVEX_KINDS % CONVEX_KINDS));
    }
}

// The ground is a bowl, with hills in it, whose cells are of any size too.
static double bumpy_bowl(double x, double z)
{
    return 0.02 * (x * x + z * z) + 0.5 * rolling_hills(3 * x, 3 * z);
}

static orr_geometry *make_bowl(ground_form form, double cell)
{
    enum {
        CELLS = 24,
        SIDE = CELLS + 1
    };
    double heights[SIDE * SIDE];
    double points[SIDE * SIDE][3];
    uint32_t indices[CELLS * CELLS][6];
    for (uint32_t row = 0, at = 0; row < SIDE; row++) {
        for (uint32_t column = 0; column < SIDE; column++, at++) {
            points[at][0] = cell * (column - CELLS / 2.0);
            points[at][1] = heights[at] =
                cell * bumpy_bowl(column - CELLS / 2.0, row - CELLS / 2.0);
            points[at][2] = cell * (row - CELLS / 2.0);
            if (row < CELLS && column < CELLS) {
                const uint32_t two[6] = {at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1};
                memcpy(indices[row * CELLS + column], two, sizeof two);
            }
        }
    }
    if (form == GROUND_MESH) {
        return make_mesh(points[0], (size_t)SIDE * SIDE, indices[0], (size_t)2 * CELLS * CELLS);
    }
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_HEIGHTFIELD);
    def.heights = heights;
    def.rows = def.columns = SIDE;
    def.spacing = (orr_vec2){cell, cell};
    orr_geometry *made;
    assert_ok(orr_geometry_create(&def, &made, NULL));
    return made;
}

// The centre of mass may leave over the rim, but while it is within that, there is ground below it.
static void drop_on_triangles(uint64_t seed, int kind, ground_form form)
{
    const double size = draw_size(&seed);
    const double cell = fmax(draw_size(&seed), size / 8);
    const piece upper = piece_of(random_convex(&seed, kind, size, 4));
    const double mass = mass_of_shape(&upper.def).mass;
    lab place = lab_on_earth();
    orr_geometry *ground = make_bowl(form, cell);
    add(&place, static_at(D3_ZERO), shape_of(ground));
    const orr_body_id body = add(&place, draw_drop(&seed, 2 * cell, size + cell), upper.def);
    for (int tick = 0; tick < 240; tick++) {
        run(&place, 1);
        const orr_body_state state = state_of(&place, body);
        assert_finite(state);
        vec3 centre = pose_of(&upper, state.position, state.rotation).position;
        centre.y = (float)(totals_of(&place, &body, 1).weight_height / mass);
        if (fmaxf(fabsf(centre.x), fabsf(centre.z)) > 11 * cell) {
            break;
        }
        facet_hit hit;
        assert_true(geometry_cast_ray(ground, centre, (vec3){0, -1, 0}, 1000, &hit));
    }
    lab_close(&place);
    orr_geometry_release(ground);
    orr_geometry_release(upper.def.geometry);
}

static void no_convex_shape_falls_through_a_mesh_or_a_height_field(void **unused)
{
    (void)unused;
    for (uint64_t i = 0; i < trial_count(UINT64_C(40) * CONVEX_KINDS); i++) {
        drop_on_triangles(i, (int)(i % CONVEX_KINDS), i % 2 ? GROUND_MESH : GROUND_HEIGHTFIELD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_convex_shape_falls_through_another),
        cmocka_unit_test(no_convex_shape_falls_through_a_mesh_or_a_height_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
