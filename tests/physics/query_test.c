// The rules of queries: filters, ties, starting in an overlap, far origins, limits and refusals.
#include <stdlib.h>
#include <string.h>

#include "physics/level_lab.h"
#include "physics/planar_lab.h"

static const orr_system_kind kinds[] = {ORR_SYSTEM_RIGID, ORR_SYSTEM_PARTICLES, ORR_SYSTEM_PLANAR};
static const orr_vec3 along_x = {1, 0, 0};
static const orr_vec3 down = {0, -1, 0};

static orr_shape_def at(orr_shape_def shape, orr_vec3 position)
{
    shape.position = position;
    return shape;
}

static orr_query_hit ray(const lab *place, orr_vec3 origin, orr_vec3 direction)
{
    const orr_ray_def def = orr_default_ray(origin, direction);
    orr_query_hit hit;
    assert_ok(orr_system_cast_ray(place->system, &def, &hit));
    return hit;
}

static orr_query_hit cast(const lab *place, orr_shape_def shape, orr_vec3 direction)
{
    const orr_shape_cast_def def = orr_default_shape_cast(&shape, direction);
    orr_query_hit hit;
    assert_ok(orr_system_cast_shape(place->system, &def, &hit));
    return hit;
}

static size_t count_overlaps(const lab *place, orr_shape_def shape, orr_query_filter filter)
{
    orr_overlap_def def = orr_default_overlap(&shape);
    def.filter = filter;
    size_t count;
    assert_ok(orr_system_overlap(place->system, &def, NULL, 0, &count));
    return count;
}

static void one_filter_serves_every_query_in_every_kind_of_system(void **unused)
{
    (void)unused;
    for (size_t k = 0; k < 3; k++) {
        lab place = lab_from(orr_default_system(kinds[k], 1));
        const uint32_t layers[4] = {1, 1, 2, 2 | 4};
        orr_body_id row[4];
        for (int i = 0; i < 4; i++) {
            orr_shape_def shape = box(0.5, 0.5, 0.5);
            shape.sensor = i == 0;
            shape.filter.layers = layers[i];
            row[i] = add(&place, static_at(VEC(2 * i + 2, 0, 0)), shape);
        }
        const orr_query_filter filters[4] = {
            {.sensors = true}, {.sensors = false}, {.ignore = row[1]}, {.ignores = 1 | 2}};
        const orr_shape_def probe = box(0.25, 0.25, 0.25);
        orr_ray_def line = orr_default_ray(D3_ZERO, along_x);
        orr_shape_cast_def sweep = orr_default_shape_cast(&probe, along_x);
        for (int i = 0; i < 4; i++) {
            orr_query_hit hits[2];
            line.filter = sweep.filter = filters[i];
            assert_ok(orr_system_cast_ray(place.system, &line, &hits[0]));
            assert_ok(orr_system_cast_shape(place.system, &sweep, &hits[1]));
            for (int j = 0; j < 2; j++) {
                assert_int_equal(hits[j].body.value, row[i].value);
                assert_near(hits[j].distance, 2 * i + 1.5 - 0.25 * j, 1e-5);
            }
            assert_int_equal(count_overlaps(&place, box(20, 1, 1), filters[i]), 4 - i);
        }
        lab_close(&place);
    }
}

static void shape_that_starts_in_a_floor_hits_it_only_going_deeper(void **unused)
{
    (void)unused;
    for (size_t k = 0; k < 6; k++) {
        lab place = lab_from(orr_default_system(kinds[k % 3], 1));
        add(&place, static_at(D3_ZERO), k < 3 ? plane() : at(box(9, 1, 9), down));
        const orr_shape_def sunk = at(box(0.5, 0.5, 0.5), VEC(0, 0.4, 0));
        const orr_query_hit hit = cast(&place, sunk, VEC(1, -1, 0));
        assert_near(hit.distance, 0, 0);
        assert_near(hit.depth, 0.1, 1e-5);
        assert_near(hit.normal.y, 1, 1e-6);
        assert_int_equal(cast(&place, sunk, along_x).body.value, 0);
        assert_int_equal(cast(&place, sunk, VEC(1, 1, 0)).body.value, 0);
        assert_near(cast(&place, at(sunk, VEC(0, 3.5, 0)), VEC(4, -3, 0)).distance, 5, 1e-5);
        assert_near(ray(&place, D3_ZERO, down).normal.y, 1, 1e-6);
        assert_int_equal(ray(&place, VEC(0, -0.1, 0), down).body.value, 0);
        lab_close(&place);
    }
}

static void shapes_slide_over_the_seams_of_a_floor_to_a_wall(void **unused)
{
    (void)unused;
    for (int form = 0; form < 4; form++) {
        const bool is_flat = form == 3;
        lab place = is_flat ? planar_lab(0) : lab_in_space();
        if (form < 2) {
            add_geometry(&place, static_at(D3_ZERO),
                         make_ground((ground_form)form, level_ground, 30, 1), 0.5);
        }
        for (int i = 0; i < 12 && form >= 2; i++) {
            add(&place, static_at(VEC(i, -0.5, 0)), box(0.5, 0.5, 5));
        }
        add(&place, static_at(VEC(11, 1, 0)), box(0.5, 1, 5));
        const orr_shape_def sliders[2] = {box(0.5, 0.5, 0.5), is_flat ? circle(0.5) : sphere(0.5)};
        for (int i = 0; i < 2; i++) {
            assert_near(cast(&place, at(sliders[i], VEC(0, 0.5, 0)), along_x).distance, 10, 1e-4);
        }
        lab_close(&place);
    }
}

static void flat_shapes_fit_in_a_bowl_and_meet_its_hollow_side(void **unused)
{
    (void)unused;
    lab place = planar_lab(0);
    add_bowl(&place, 2, 0, 0);
    uint64_t seed = 1;
    for (int trial = 0; trial < 200; trial++) {
        const double radius = random_between(&seed, 0.05, 0.5);
        const double x = random_between(&seed, -1.4, 1.4);
        const double y = -sqrt((2 - radius) * (2 - radius) - x * x);
        assert_near(cast(&place, at(circle(radius), XY(x, 5)), down).distance, 5 - y, 1e-6);
        const orr_query_filter all = {0};
        assert_int_equal(count_overlaps(&place, at(circle(radius), XY(x, y + 0.001)), all), 0);
        assert_int_equal(count_overlaps(&place, at(circle(radius), XY(x, y - 0.001)), all), 1);
    }
    lab_close(&place);
}

static void height_field_is_solid_below_and_a_mesh_is_a_sheet(void **unused)
{
    (void)unused;
    for (ground_form form = GROUND_MESH; form <= GROUND_HEIGHTFIELD; form++) {
        lab place = lab_in_space();
        add_geometry(&place, static_at(D3_ZERO), make_ground(form, level_ground, 4, 1), 0.5);
        const orr_shape_def buried = at(sphere(0.1), VEC(0.2, -0.3, 0.1));
        const bool is_mesh = form == GROUND_MESH;
        assert_int_equal(ray(&place, buried.position, d3_neg(down)).body.value != 0, is_mesh);
        assert_int_equal(cast(&place, buried, d3_neg(down)).body.value != 0, is_mesh);
        assert_int_equal(count_overlaps(&place, buried, (orr_query_filter){0}), !is_mesh);
        lab_close(&place);
    }
}

static void small_things_are_hit_exactly_from_far_away(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    add(&place, static_at(VEC(0, 1, 0)), sphere(0.125));
    add_geometry(&place, static_at(D3_ZERO), make_ground(GROUND_MESH, level_ground, 4, 1), 0.5);
    const double far = 5e6;
    assert_near(ray(&place, VEC(0.1, far, 0), down).distance, far - 1.075, 1e-6);
    assert_near(ray(&place, VEC(1.1, far, 0), down).distance, far, 1e-5);
    assert_near(cast(&place, at(sphere(0.125), VEC(0.15, far, 0)), down).distance, far - 1.2, 1e-5);
    assert_near(cast(&place, at(sphere(0.125), VEC(1, far, 0)), down).distance, far - 0.125, 1e-5);
    lab_close(&place);
}

static void ties_go_to_the_earliest_body_however_the_tree_grew(void **unused)
{
    (void)unused;
    for (size_t k = 0; k < 3; k++) {
        lab place = lab_from(orr_default_system(kinds[k], 1));
        const orr_shape_def cube = box(0.5, 0.5, 0.5);
        orr_body_id bodies[40];
        for (int i = 0; i < 40; i++) {
            bodies[i] = add(&place, static_at(VEC(3, 0, 0)), cube);
            run(&place, i % 7 == 0);
        }
        for (int i = 0; i < 39; i++) {
            assert_int_equal(ray(&place, D3_ZERO, along_x).body.value, bodies[i].value);
            assert_int_equal(cast(&place, cube, along_x).body.value, bodies[i].value);
            const orr_shape_def within = at(cube, VEC(3, 0, 0));
            const orr_overlap_def def = orr_default_overlap(&within);
            orr_overlap found[2];
            size_t count;
            assert_ok(orr_system_overlap(place.system, &def, found, 2, &count));
            assert_int_equal(count, 40 - i);
            assert_int_equal(found[0].body.value, bodies[i].value);
            assert_int_equal(found[1].body.value, bodies[i + 1].value);
            assert_ok(orr_body_leave(place.system, bodies[i]));
        }
        lab_close(&place);
    }
}

static void assert_cast_refused(const lab *place, orr_shape_def shape, orr_vec3 direction,
                                orr_status status, const char *words)
{
    const orr_shape_cast_def def = orr_default_shape_cast(&shape, direction);
    orr_query_hit hit;
    assert_int_equal(orr_system_cast_shape(place->system, &def, &hit), status);
    assert_non_null(strstr(orr_system_error(place->system), words));
}

static void bad_or_boundless_casts_are_refused_by_name(void **unused)
{
    (void)unused;
    lab place = lab_in_space();
    orr_geometry *field = make_ground(GROUND_HEIGHTFIELD, level_ground, 200, 1);
    assert_cast_refused(&place, shape_of(field), down, ORR_INVALID, "height");
    add_geometry(&place, static_at(D3_ZERO), field, 0.5);
    assert_cast_refused(&place, sphere(-1), down, ORR_INVALID, "sphere.radius: must be above 0");
    assert_cast_refused(&place, plane(), down, ORR_INVALID, "plane: is endless");
    assert_cast_refused(&place, circle(1), down, ORR_INVALID, "circle");
    assert_cast_refused(&place, sphere(1), D3_ZERO, ORR_INVALID, "direction: is all zeros");
    assert_cast_refused(&place, at(sphere(1), VEC(NAN, 0, 0)), down, ORR_NOT_FINITE, "position");
    assert_cast_refused(&place, at(box(150, 1, 150), VEC(0, 5, 0)), down, ORR_OVER_LIMIT, "65536");
    lab_close(&place);
}

static void *allocate_if_allowed(void *user, size_t size, size_t alignment)
{
    int *allowance = user;
    return (*allowance)-- > 0 ? aligned_alloc(alignment, size) : NULL;
}

static void release(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

static void query_that_runs_out_of_memory_can_be_asked_again(void **unused)
{
    (void)unused;
    for (size_t k = 0; k < 3; k++) {
        int allowance = INT32_MAX;
        orr_system_def def = orr_default_system(kinds[k], 1);
        def.allocator = (orr_allocator){allocate_if_allowed, release, &allowance};
        lab place = lab_from(def);
        for (int i = 0; i < 50; i++) {
            const orr_body_id body =
                add(&place, dynamic_at(VEC(i, 9, 0)), k == 2 ? circle(0.4) : sphere(0.4));
            assert_ok(orr_body_set_state(place.system, body, &VEC(i, 0, 0), NULL, NULL, NULL));
        }
        const orr_shape_def all = box(60, 1, 1);
        const orr_overlap_def overlap = orr_default_overlap(&all);
        size_t count = 0;
        orr_status status = ORR_OUT_OF_MEMORY;
        for (int tries = 0; status == ORR_OUT_OF_MEMORY; tries++) {
            allowance = tries;
            status = orr_system_overlap(place.system, &overlap, NULL, 0, &count);
            assert_true(tries > 0 || status == ORR_OUT_OF_MEMORY);
        }
        assert_ok(status);
        assert_int_equal(count, 50);
        lab_close(&place);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_filter_serves_every_query_in_every_kind_of_system),
        cmocka_unit_test(shape_that_starts_in_a_floor_hits_it_only_going_deeper),
        cmocka_unit_test(shapes_slide_over_the_seams_of_a_floor_to_a_wall),
        cmocka_unit_test(flat_shapes_fit_in_a_bowl_and_meet_its_hollow_side),
        cmocka_unit_test(height_field_is_solid_below_and_a_mesh_is_a_sheet),
        cmocka_unit_test(small_things_are_hit_exactly_from_far_away),
        cmocka_unit_test(ties_go_to_the_earliest_body_however_the_tree_grew),
        cmocka_unit_test(bad_or_boundless_casts_are_refused_by_name),
        cmocka_unit_test(query_that_runs_out_of_memory_can_be_asked_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
