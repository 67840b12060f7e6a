// Each inertia against numerical integration over the solid.
#include <string.h>

#include "physics/lab.h"

enum {
    CELLS = 600
};

static const double mass = 7;
static const double radius = 0.8;
static const double inner_radius = 0.5;
static const double half_height = 0.6;

// Sums of weight, of r and of r r^T.
typedef struct integral {
    double volume;
    orr_vec3 first;
    dsym3 second;
} integral;

static void add_sample(integral *sum, orr_vec3 point, double weight)
{
    sum->volume += weight;
    sum->first = d3_add_scaled(sum->first, point, weight);
    sum->second = dsym_add(sum->second, dsym_scale(dsym_outer(point), weight));
}

static void assert_tensor(orr_mat3 found, orr_mat3 expected, double share)
{
    const double trace = expected.m[0][0] + expected.m[1][1] + expected.m[2][2];
    for (int i = 0; i < 9; i++) {
        assert_near(found.m[i / 3][i % 3], expected.m[i / 3][i % 3], share * trace);
    }
}

static orr_mat3 tensor_about_origin(const integral *sum, double total_mass)
{
    const dsym3 s = dsym_scale(sum->second, total_mass / sum->volume);
    return dsym_expand((dsym3){s.yy + s.zz, s.xx + s.zz, s.xx + s.yy, -s.xy, -s.xz, -s.yz});
}

static void assert_matches(const orr_inertia *found, const integral *sum, double share)
{
    const orr_vec3 centre = d3_scale(sum->first, 1 / sum->volume);
    integral central = *sum;
    add_sample(&central, centre, -sum->volume);
    central.volume = sum->volume;
    assert_near(d3_length(d3_sub(found->centre, centre)), 0, share);
    assert_tensor(found->tensor, tensor_about_origin(&central, found->mass), share);
    orr_mat3 about_origin;
    assert_ok(orr_inertia_about(found, D3_ZERO, &about_origin, NULL));
    assert_tensor(about_origin, tensor_about_origin(sum, found->mass), share);
}

static void assert_is_solid(const orr_inertia *found, const integral *sum, double share)
{
    assert_within_share(found->mass, mass, 1e-12);
    assert_within_share(found->volume, sum->volume, share);
    assert_matches(found, sum, share);
}

typedef enum profile {
    SPHERE,
    SHELL,
    DOME,
    CYLINDER,
    TUBE,
    CONE,
    CAPSULE,
    PROFILE_COUNT
} profile;

static bool holds(profile kind, double r, double y)
{
    const bool is_between_ends = fabs(y) < half_height;
    const bool inside[PROFILE_COUNT] = {
        [SPHERE] = hypot(r, y) < radius,
        [SHELL] = hypot(r, y) < radius && hypot(r, y) > inner_radius,
        [DOME] = hypot(r, y) < radius && y > 0,
        [CYLINDER] = is_between_ends && r < radius,
        [TUBE] = is_between_ends && r < radius && r > inner_radius,
        [CONE] = is_between_ends && r < radius * (half_height - y) / (2 * half_height),
        [CAPSULE] = hypot(r, fmax(fabs(y) - half_height, 0)) < radius};
    return inside[kind];
}

// Cells of the half plane, each swept round y and stretched. Four points stand for a ring.
static integral integrate_round(profile kind, orr_vec3 stretch)
{
    const double cell = 1.5 / CELLS;
    integral sum = {0};
    for (int row = -CELLS; row < CELLS; row++) {
        for (int column = 0; column < CELLS; column++) {
            const double r = (column + 0.5) * cell;
            const double y = (row + 0.5) * cell;
            const orr_vec3 ring[4] = {{r, y, 0}, {0, y, r}, {-r, y, 0}, {0, y, -r}};
            for (int i = holds(kind, r, y) ? 0 : 4; i < 4; i++) {
                add_sample(&sum, d3_mul(ring[i], stretch),
                           PI / 2 * r * cell * cell * stretch.x * stretch.y * stretch.z);
            }
        }
    }
    return sum;
}

// Gauss's two points on each axis are exact for a box.
static void integrate_box(integral *sum, orr_vec3 half, orr_quat rotation, orr_vec3 centre,
                          double density)
{
    for (int i = 0; i < 8; i++) {
        const orr_vec3 signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        const orr_vec3 point = d3_scale(d3_mul(signs, half), 1 / sqrt(3));
        add_sample(sum, d3_add(centre, dquat_rotate(rotation, point)),
                   density * half.x * half.y * half.z);
    }
}

static void each_solid_matches_its_integral(void **unused)
{
    (void)unused;
    orr_inertia found[PROFILE_COUNT];
    assert_ok(orr_inertia_of_sphere(mass, radius, &found[SPHERE], NULL));
    assert_ok(orr_inertia_of_shell(mass, radius, inner_radius, &found[SHELL], NULL));
    assert_ok(orr_inertia_of_dome(mass, radius, &found[DOME], NULL));
    assert_ok(orr_inertia_of_cylinder(mass, radius, half_height, &found[CYLINDER], NULL));
    assert_ok(orr_inertia_of_tube(mass, radius, inner_radius, half_height, &found[TUBE], NULL));
    assert_ok(orr_inertia_of_cone(mass, radius, half_height, &found[CONE], NULL));
    assert_ok(orr_inertia_of_capsule(mass, radius, half_height, &found[CAPSULE], NULL));
    for (int kind = 0; kind < PROFILE_COUNT; kind++) {
        const integral sum = integrate_round((profile)kind, VEC(1, 1, 1));
        assert_is_solid(&found[kind], &sum, 3e-4);
    }
    const orr_vec3 sizes = {0.5, 2, 1.25};
    integral sum = integrate_round(SPHERE, d3_scale(sizes, 1 / radius));
    assert_ok(orr_inertia_of_ellipsoid(mass, sizes, found, NULL));
    assert_is_solid(found, &sum, 3e-4);

    sum = (integral){0};
    integrate_box(&sum, sizes, DQUAT_IDENTITY, D3_ZERO, 1);
    assert_ok(orr_inertia_of_box(mass, sizes, found, NULL));
    assert_is_solid(found, &sum, 1e-14);
}

static void thin_walls_and_flat_solids_have_their_textbook_limits(void **unused)
{
    (void)unused;
    orr_inertia found;
    assert_ok(orr_inertia_of_shell(3, 2, 2, &found, NULL));
    assert_near(found.tensor.m[0][0], 2.0 / 3 * 3 * 4, 1e-14);
    assert_ok(orr_inertia_of_tube(3, 2, 2, 0, &found, NULL));
    assert_near(found.tensor.m[1][1], 3 * 4, 1e-14);
    assert_near(found.tensor.m[0][0], 3 * 4 / 2.0, 1e-14);
    assert_true(found.volume == 0);
}

static void turned_moved_and_combined_parts_match_the_integral_of_the_whole(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    orr_inertia whole = {0};
    integral sum = {0};
    for (int i = 0; i < 20; i++) {
        const orr_vec3 half = d3_add(VEC(1, 1, 1), random_vector(&seed, 0.9));
        const orr_quat turn = random_rotation(&seed);
        const orr_vec3 offset = random_vector(&seed, 3);
        const double density = random_between(&seed, 1, 5);
        orr_inertia part;
        assert_ok(orr_inertia_of_box(8 * half.x * half.y * half.z * density, half, &part, NULL));
        assert_ok(orr_inertia_shift(&part, offset, NULL));
        assert_ok(orr_inertia_combine(&whole, &part, NULL));
        integrate_box(&sum, half, DQUAT_IDENTITY, offset, density);
        assert_matches(&whole, &sum, 1e-13);

        integral turned = {0};
        integrate_box(&turned, half, turn, dquat_rotate(turn, offset), density);
        assert_ok(orr_inertia_rotate(&part, turn, NULL));
        assert_matches(&part, &turned, 1e-12);
        assert_ok(orr_inertia_combine(&whole, &part, NULL));
        integrate_box(&sum, half, turn, dquat_rotate(turn, offset), density);
    }
    assert_within_share(whole.mass, sum.volume, 1e-13);
}

static void point_masses_match_their_sum(void **unused)
{
    (void)unused;
    uint64_t seed = 2;
    double masses[9];
    orr_vec3 positions[9];
    integral sum = {0};
    for (int i = 0; i < 9; i++) {
        masses[i] = random_between(&seed, 0.1, 4);
        positions[i] = random_vector(&seed, 2);
        add_sample(&sum, positions[i], masses[i]);
    }
    orr_inertia found;
    assert_ok(orr_inertia_of_points(masses, positions, 9, &found, NULL));
    assert_within_share(found.mass, sum.volume, 1e-14);
    assert_matches(&found, &sum, 1e-14);
}

static const uint32_t box_indices[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                         2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};

static void box_corners(orr_vec3 half, orr_quat rotation, orr_vec3 centre, orr_vec3 corners[8])
{
    for (int i = 0; i < 8; i++) {
        const orr_vec3 signs = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        corners[i] = d3_add(centre, dquat_rotate(rotation, d3_mul(signs, half)));
    }
}

static void a_mesh_with_a_cavity_matches_its_integral_however_it_is_wound_or_welded(void **unused)
{
    (void)unused;
    const orr_vec3 halves[2] = {{2, 3, 4}, {0.5, 1, 0.3}};
    const orr_vec3 centres[2] = {{5, -2, 1}, {5.3, -2.2, 1.4}};
    uint64_t seed = 3;
    orr_vec3 vertices[16];
    uint32_t indices[72];
    integral sum = {0};
    for (uint32_t part = 0; part < 2; part++) {
        const orr_quat turn = random_rotation(&seed);
        box_corners(halves[part], turn, centres[part], &vertices[8 * part]);
        integrate_box(&sum, halves[part], turn, centres[part], part ? -1 : 1);
        for (uint32_t i = 0; i < 36; i++) {
            indices[36 * part + i] = 8 * part + box_indices[part ? 35 - i : i];
        }
    }
    orr_inertia found;
    assert_ok(orr_inertia_of_mesh(mass, vertices, 16, indices, 72, &found, NULL));
    assert_is_solid(&found, &sum, 1e-13);

    // Each triangle has vertices of its own, wound the other way, and a million units off.
    orr_vec3 loose[72];
    for (uint32_t i = 0; i < 72; i++) {
        loose[i] = d3_add(vertices[indices[i]], VEC(1e6, 0, 0));
        indices[i] = 71 - i;
    }
    assert_ok(orr_inertia_of_mesh(mass, loose, 72, indices, 72, &found, NULL));
    assert_ok(orr_inertia_shift(&found, VEC(-1e6, 0, 0), NULL));
    assert_is_solid(&found, &sum, 1e-9);
}

static void assert_mesh_refused(const orr_vec3 *vertices, const uint32_t *indices, size_t count,
                                const char *start)
{
    orr_inertia untouched = {.mass = 1};
    orr_error error;
    assert_int_not_equal(orr_inertia_of_mesh(mass, vertices, 8, indices, count, &untouched, &error),
                         ORR_OK);
    error.message[strlen(start)] = '\0';
    assert_string_equal(error.message, start);
    assert_true(untouched.mass == 1);
}

static void a_bad_mesh_is_refused_by_name(void **unused)
{
    (void)unused;
    orr_vec3 corners[8];
    uint32_t indices[36];
    box_corners(VEC(1, 2, 3), DQUAT_IDENTITY, D3_ZERO, corners);
    memcpy(indices, box_indices, sizeof indices);
    assert_mesh_refused(corners, indices, 0, "indices: is empty");
    assert_mesh_refused(NULL, indices, 36, "vertices: is null");
    assert_mesh_refused(corners, indices, 35, "indices: has 35, which is not three to a triangle");
    assert_mesh_refused(corners, indices, 33, "indices: the mesh is open");
    // A sheet with two sides, and a sliver that leaves it open.
    const uint32_t sheet[9] = {0, 1, 2, 2, 1, 0, 5, 6, 7};
    assert_mesh_refused(corners, sheet, 6, "vertices: the mesh encloses no volume");
    assert_mesh_refused(corners, sheet, 9,
                        "indices: the mesh is open, or wound both ways: nothing runs back along "
                        "the edge of triangle 2 from vertex ");
    indices[1] = 1;
    indices[2] = 2;
    assert_mesh_refused(corners, indices, 36, "indices: the mesh is open, or wound both ways");
    indices[20] = 8;
    assert_mesh_refused(corners, indices, 36, "indices[20]: is 8, but there are only 8 vertices");
    corners[3].y = NAN;
    assert_mesh_refused(corners, box_indices, 36, "vertices[3]: must be finite, got NaN");
}

static void bad_sizes_and_masses_are_refused_by_name(void **unused)
{
    (void)unused;
    orr_inertia found = {0};
    orr_error error;
    assert_int_equal(orr_inertia_of_tube(1, 2, 3, 1, &found, &error), ORR_INVALID);
    assert_string_equal(error.message, "inner_radius: must be from 0 to 2, got 3");
    assert_int_equal(orr_inertia_of_dome(0, 1, &found, &error), ORR_INVALID);
    assert_string_equal(error.message, "mass: must be above 0, got 0");
    assert_int_equal(orr_inertia_of_box(1, VEC(1, 1, INFINITY), &found, &error), ORR_NOT_FINITE);
    assert_string_equal(error.message, "half_extents[2]: must be finite, got infinity");
    const double masses[2] = {1, -1};
    const orr_vec3 positions[2] = {{0, 0, 0}, {1, 0, 0}};
    assert_int_equal(orr_inertia_of_points(masses, positions, 2, &found, &error), ORR_INVALID);
    assert_string_equal(error.message, "masses[1]: must be above 0, got -1");
    const orr_inertia lopsided = {.mass = 1, .tensor = {{{1, 0.5, 0}, {0, 1, 0}, {0, 0, 1}}}};
    assert_int_equal(orr_inertia_combine(&found, &lopsided, &error), ORR_INVALID);
    assert_string_equal(error.message, "part: its tensor is not symmetric");
    assert_true(found.mass == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_solid_matches_its_integral),
        cmocka_unit_test(thin_walls_and_flat_solids_have_their_textbook_limits),
        cmocka_unit_test(turned_moved_and_combined_parts_match_the_integral_of_the_whole),
        cmocka_unit_test(point_masses_match_their_sum),
        cmocka_unit_test(a_mesh_with_a_cavity_matches_its_integral_however_it_is_wound_or_welded),
        cmocka_unit_test(a_bad_mesh_is_refused_by_name),
        cmocka_unit_test(bad_sizes_and_masses_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
