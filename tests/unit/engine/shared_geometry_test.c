// Building, searching and saving meshes and height fields.
#include <stdlib.h>
#include <string.h>

#include "geometry/shared.h"
#include "physics/level_lab.h"
#include "unit/engine/saved.h"

static void assert_refused(const orr_geometry_def *def, orr_status status, const char *start)
{
    orr_geometry *made = NULL;
    orr_error error;
    assert_int_equal(orr_geometry_create(def, &made, &error), status);
    assert_null(made);
    assert_memory_equal(error.message, start, strlen(start));
}

static void bad_input_is_refused_by_name(void **state)
{
    (void)state;
    double points[] = {0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 0, 1};
    uint32_t indices[] = {0, 1, 2, 0, 4, 1};
    orr_geometry_def def = orr_default_geometry(ORR_GEOMETRY_MESH);
    assert_refused(&def, ORR_INVALID, "points: is empty");
    def.points = def.heights = points;
    def.point_count = 4;
    def.indices = indices;
    def.triangle_count = 2;
    assert_refused(&def, ORR_INVALID, "indices[4]: must be below the number of points, 4, got 4");
    def.triangle_count = 1;
    assert_refused(&def, ORR_INVALID, "indices: no triangle has any area");
    points[7] = NAN;
    assert_refused(&def, ORR_NOT_FINITE, "points[7]: must be finite");
    def.kind = ORR_GEOMETRY_HEIGHTFIELD;
    assert_refused(&def, ORR_INVALID, "rows: must be at least 2");
    def.rows = def.columns = 3;
    assert_refused(&def, ORR_NOT_FINITE, "heights[7]: must be finite");
    def.spacing.y = 0;
    assert_refused(&def, ORR_INVALID, "spacing[1]: must be above 0");
    def.rows = SIZE_MAX / 2;
    assert_refused(&def, ORR_OVER_LIMIT, "heights: has");
}

static void repeats_and_lines_are_dropped_and_the_rest_keep_their_numbers(void **state)
{
    (void)state;
    const double points[] = {0, 0, 0, 1, 0, 0, 0, 0, 1, -0.0, 0, 0, 2, 0, 0, 1, 0, 1};
    const uint32_t indices[] = {0, 3, 1, 0, 2, 1, 1, 2, 3, 0, 1, 4, 1, 2, 5};
    orr_geometry *mesh = make_mesh(points, 6, indices, 5);
    facet_hit hit;
    assert_int_equal(orr_geometry_triangle_count(mesh), 2);
    assert_true(geometry_cast_ray(mesh, (vec3){0.9F, 2, 0.9F}, (vec3){0, -1, 0}, 9, &hit));
    assert_int_equal(hit.number, 4);
    assert_true(geometry_cast_ray(mesh, (vec3){0.5F, -2, 0.5F}, (vec3){0, 1, 0}, 9, &hit));
    assert_int_equal(hit.number, 1);
    assert_near(hit.normal.y, -1, 1e-6);
    orr_geometry_release(mesh);
}

static void no_ray_slips_through_an_edge_or_a_corner(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (ground_form form = 0; form < GROUND_FORMS; form++) {
        orr_geometry *ground = make_ground(form, rolling_hills, 41, 0.3);
        for (int i = 0; i < 20000; i++) {
            const double x = (random_below(&seed, 38) - 18.5) * 0.3;
            const double z = (random_below(&seed, 38) - 18.5) * 0.3;
            const double share = i % 2 ? random_between(&seed, 0, 1) : 0;
            const double y = (1 - share) * rolling_hills(x, z) + share * rolling_hills(x + 0.3, z);
            const orr_vec3 back = d3_add(VEC(0, 9, 0), random_vector(&seed, i % 3 * 3));
            facet_hit hit = {0};
            assert_true(geometry_cast_ray(ground,
                                          v3_narrow(d3_add(VEC(x + 0.3 * share, y, z), back)),
                                          v3_narrow(d3_normalise(d3_neg(back))), 100, &hit));
            assert_near(hit.distance, d3_length(back), 1e-4);
        }
        orr_geometry_release(ground);
    }
}

static bool count_visit(void *visits, const facet *each)
{
    ((int *)visits)[each->number]++;
    return true;
}

static void walk_visits_once_each_triangle_that_brute_force_finds(void **state)
{
    (void)state;
    enum {
        COUNT = 3000
    };
    static orr_vec3 points[3 * COUNT];
    static uint32_t indices[3 * COUNT];
    static aabb boxes[COUNT];
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        const double size = 0.01 * pow(1000, random_between(&seed, 0, 1));
        points[i] =
            i % 3 ? d3_add(points[i - 1], random_vector(&seed, size)) : random_vector(&seed, size);
        indices[i] = i;
        const aabb point = {v3_narrow(points[i]), v3_narrow(points[i])};
        boxes[i / 3] = i % 3 ? aabb_union(boxes[i / 3], point) : point;
    }
    orr_geometry *mesh = make_mesh((const double *)points, (size_t)3 * COUNT, indices, COUNT);
    for (int trial = 0; trial < 200; trial++) {
        const aabb box = aabb_around(v3_narrow(random_vector(&seed, 4)),
                                     v3_abs(v3_narrow(random_vector(&seed, 1))));
        int visits[COUNT] = {0};
        geometry_walk(mesh, box, count_visit, visits);
        for (int i = 0; i < COUNT; i++) {
            assert_int_equal(visits[i], aabb_overlap(&boxes[i], &box));
        }
    }
    orr_geometry_release(mesh);
}

static size_t save_level(saved *file, int uses)
{
    lab place = lab_on_earth();
    for (ground_form form = 0; form < GROUND_SOUP; form++) {
        orr_geometry *ground = make_ground(form, rolling_hills, 12, 1);
        for (int i = 0; i < uses; i++) {
            add(&place, static_at(VEC(20 * i, 0, 20 * form)), shape_of(ground));
        }
        orr_geometry_release(ground);
        add_geometry(&place, dynamic_at(VEC(0, 0.6, 20 * form)),
                     make_block(ORR_GEOMETRY_MESH, VEC(1, 0.2, 1)), 0.6);
    }
    run(&place, 30);
    assert_ok(orr_system_save(place.system, file->bytes, sizeof file->bytes, &file->size));
    lab_close(&place);
    return file->size;
}

static void save_holds_a_geometry_once_however_often_it_is_used(void **state)
{
    (void)state;
    static saved file;
    const size_t once = save_level(&file, 1);
    const size_t bytes_of_indices = (size_t)2 * 12 * 12 * 3 * sizeof(uint32_t);
    assert_true(save_level(&file, 3) - once < bytes_of_indices);
}

static void changed_word_of_a_saved_level_is_refused_or_steps_safely(void **state)
{
    (void)state;
    static saved original;
    static saved file;
    save_level(&original, 1);
    uint64_t seed = 3;
    int refused = 0;
    lab place = lab_on_earth();
    for (int trial = 0; trial < 600; trial++) {
        file = original;
        file.bytes[12 + random_below(&seed, (uint32_t)file.size - 20)] ^=
            (uint8_t)(1 << random_below(&seed, 8));
        seal(&file);
        orr_system *system = NULL;
        const orr_status status = orr_system_restore(file.bytes, file.size, NULL, &system, NULL);
        assert_true(status == ORR_OK || status == ORR_BAD_SAVE);
        refused += status != ORR_OK;
        for (int tick = 0; system && tick < 3; tick++) {
            (void)orr_system_update(system, place.workspace, TICK_S);
        }
        orr_system_destroy(system);
    }
    assert_true(refused > 0);
    lab_close(&place);
}

typedef struct budget {
    int blocks_left;
    size_t held_bytes;
} budget;

static void *spend(void *user, size_t size, size_t alignment)
{
    budget *left = user;
    if (left->blocks_left-- == 0) {
        return NULL;
    }
    left->held_bytes += size;
    return aligned_alloc(alignment, size);
}

static void refund(void *user, void *block, size_t size)
{
    ((budget *)user)->held_bytes -= size;
    free(block);
}

static void restore_that_runs_out_of_memory_keeps_nothing(void **state)
{
    (void)state;
    static saved file;
    save_level(&file, 2);
    orr_status status = ORR_OUT_OF_MEMORY;
    for (int blocks = 0; status == ORR_OUT_OF_MEMORY; blocks++) {
        budget left = {blocks, 0};
        orr_system *system = NULL;
        status = orr_system_restore(file.bytes, file.size, &(orr_allocator){spend, refund, &left},
                                    &system, NULL);
        orr_system_destroy(system);
        assert_int_equal(left.held_bytes, 0);
    }
    assert_ok(status);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_input_is_refused_by_name),
        cmocka_unit_test(repeats_and_lines_are_dropped_and_the_rest_keep_their_numbers),
        cmocka_unit_test(no_ray_slips_through_an_edge_or_a_corner),
        cmocka_unit_test(walk_visits_once_each_triangle_that_brute_force_finds),
        cmocka_unit_test(save_holds_a_geometry_once_however_often_it_is_used),
        cmocka_unit_test(changed_word_of_a_saved_level_is_refused_or_steps_safely),
        cmocka_unit_test(restore_that_runs_out_of_memory_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
