// Building hulls, against brute force and the formulas for solids.
#include <stdlib.h>
#include <string.h>

#include "geometry/hull.h"
#include "physics/convex_lab.h"

static hull_outcome build(hull *made, const orr_vec3 *points, size_t count)
{
    memory heap = {0};
    return hull_build(made, &heap, (const double *)points, count);
}

static void release(hull *shape)
{
    memory heap = {.held_bytes = SIZE_MAX / 2};
    hull_release(shape, &heap);
}

// How far the cloud stands out of the hull, along its faces' normals and along random directions.
static double shortfall(const hull *shape, const orr_vec3 *points, size_t count)
{
    uint64_t seed = 1;
    double most = -INFINITY;
    for (uint32_t i = 0; i < shape->face_count + 50; i++) {
        const vec3 way = i < shape->face_count ? shape->faces[i].normal
                                               : v3_narrow(d3_normalise(random_vector(&seed, 1)));
        const double height = v3_dot(way, shape->vertices[hull_farthest_vertex(shape, way)]);
        // Along a face's normal there are ties, which every instruction set must break alike.
        for (uint32_t k = 0; k < hull_farthest_vertex(shape, way); k++) {
            assert_true(v3_dot(way, shape->vertices[k]) < height);
        }
        for (size_t k = 0; k < count; k++) {
            most =
                fmax(most, d3_dot(d3_widen(way), d3_sub(points[k], shape->form.centre)) - height);
        }
    }
    return most;
}

// Faces are flat, convex and anticlockwise, and enclose the same volume as the triangles do.
static void check_faces(const hull *shape, double noise)
{
    double volume = 0;
    assert_int_equal(shape->triangle_count, 2 * shape->vertex_count - 4);
    for (const hull_face *face = shape->faces; face < shape->faces + shape->face_count; face++) {
        const orr_vec3 normal = d3_widen(face->normal);
        assert_true(face->count >= 3 && face->offset > 0);
        for (uint32_t i = 0; i < face->count; i++) {
            orr_vec3 at[3];
            for (uint32_t k = 0; k < 3; k++) {
                at[k] = d3_widen(
                    shape->vertices[shape->corners[face->first + (i + k) % face->count].vertex]);
            }
            const orr_vec3 edge = d3_normalise(d3_sub(at[1], at[0]));
            assert_near(d3_dot(normal, at[0]), face->offset, 3 * noise);
            assert_true(d3_dot(normal, d3_cross(edge, d3_sub(at[2], at[1]))) > -noise);
            volume += d3_dot(normal, d3_cross(at[0], at[1])) * face->offset / 6;
        }
    }
    assert_within_share(volume, shape->form.volume, 0.25);
}

// A point of one of several awkward clouds, within a cube of side 2.
static orr_vec3 draw_point(uint64_t *seed, uint64_t style)
{
    const orr_vec3 p = random_vector(seed, 1);
    const double angle = 2 * PI * random_below(seed, 40) / 40;
    switch (style) {
    case 0:
        return p;
    case 1:
        return d3_normalise(p);
    case 2:
        return d3_scale(VEC(round(3 * p.x), round(3 * p.y), round(3 * p.z)), 1.0 / 3);
    case 3:
        return VEC(cos(angle), round(p.y), sin(angle));
    case 4:
        return d3_scale(p, 1 / d3_greatest(d3_abs(p)));
    default:
        return d3_scale(VEC(cos(angle), -1, sin(angle)), round(2 * fabs(p.y)) / 2);
    }
}

static void a_hull_holds_any_cloud_and_is_restored_bit_for_bit(void **unused)
{
    (void)unused;
    for (uint64_t trial = 0; trial < trial_count(400); trial++) {
        uint64_t seed = trial;
        orr_vec3 points[250];
        const size_t count = 40 + random_below(&seed, 210);
        const double size = 0.01 * pow(1000, random_between(&seed, 0, 1));
        const double thin = pow(1e-3, random_below(&seed, 3) / 2.0);
        const orr_vec3 scale = {size, size * thin, size * (random_below(&seed, 2) ? thin : 1)};
        const orr_quat rotation = random_below(&seed, 2) ? random_rotation(&seed) : DQUAT_IDENTITY;
        const orr_vec3 offset = random_vector(&seed, random_below(&seed, 2) * 1e6);
        const double jitter =
            size * pow(1e-9, random_between(&seed, 0.3, 1)) * random_below(&seed, 2);
        for (size_t i = 0; i < count; i++) {
            const orr_vec3 own =
                dquat_rotate(rotation, d3_mul(scale, draw_point(&seed, trial % 6)));
            points[i] = d3_add(d3_add(own, random_vector(&seed, jitter)), offset);
        }
        hull made;
        assert_int_equal(build(&made, points, count), HULL_BUILT);
        // A sharp edge or tip magnifies what is taken for noise.
        assert_near(shortfall(&made, points, count), 0, size * (thin < 1 ? 0.05 : 1e-3));
        check_faces(&made, 2e-4 * size);

        hull again;
        memory heap = {0};
        assert_int_equal(hull_restore(&again, &heap, made.sources, made.source_count), HULL_BUILT);
        assert_int_equal(again.block_bytes, made.block_bytes);
        assert_memory_equal(again.sources, made.sources, made.block_bytes);
        hull_release(&again, &heap);
        assert_int_equal(heap.held_bytes, 0);
        release(&made);
    }
}

static void a_noisy_lattice_far_away_becomes_a_box_with_the_inertia_of_one(void **unused)
{
    (void)unused;
    for (uint64_t seed = 0, trial = 0; trial < 20; trial++) {
        const orr_quat rotation = random_rotation(&seed);
        const orr_vec3 centre = {1e7, -3e6, 5};
        orr_vec3 points[5000];
        for (size_t i = 0; i < 5000; i++) {
            const size_t node[3] = {i % 7, i / 7 % 7, i / 49 % 7};
            const orr_vec3 own = {(double)node[0] / 3 - 1, (double)node[1] * 2 / 3 - 2,
                                  (double)node[2] - 3};
            points[i] =
                d3_add(centre, d3_add(dquat_rotate(rotation, own), random_vector(&seed, 1e-5)));
        }
        hull made;
        assert_int_equal(build(&made, points, 5000), HULL_BUILT);
        assert_int_equal(made.vertex_count, 8);
        assert_int_equal(made.face_count, 6);
        assert_near(made.form.volume, 48, 0.01);
        assert_near(made.inner_radius, 1, 1e-4);
        assert_near(d3_length(d3_sub(made.form.centre, centre)), 0, 1e-4);
        const dsym3 spread = dsym_seen_from(rotation, made.form.spread);
        assert_near(spread.xx, 1.0 / 3, 1e-4);
        assert_near(spread.zz, 9.0 / 3, 1e-4);
        assert_near(spread.xy, 0, 1e-4);
        release(&made);
    }
}

static void a_ball_of_very_many_points_keeps_its_shape(void **unused)
{
    (void)unused;
    const size_t count = 300000;
    orr_vec3 *points = malloc(count * sizeof *points);
    assert_non_null(points);
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        points[i] = draw_point(&seed, 1);
    }
    hull made;
    assert_int_equal(build(&made, points, count), HULL_BUILT);
    assert_in_range(made.vertex_count, 250, HULL_MAX_VERTICES);
    assert_near(made.form.volume / (4 * PI / 3), 0.985, 0.015);
    assert_near(made.inner_radius, 0.99, 0.01);
    release(&made);
    free(points);
}

static void clouds_that_enclose_nothing_are_refused(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    const orr_quat rotation = random_rotation(&seed);
    const orr_vec3 scales[] = {
        {1, 0, 1}, {1, 1e-6, 1}, {1, 0, 0}, {0, 0, 0}, {1e-300, 1e-300, 1e-300}};
    orr_vec3 points[100];
    hull made;
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        for (size_t k = 0; k < 100; k++) {
            points[k] = dquat_rotate(rotation, d3_mul(scales[i], random_vector(&seed, 1)));
        }
        assert_int_equal(build(&made, points, 100), HULL_FLAT);
    }
    assert_non_null(strstr(hull_refusal(HULL_FLAT), "flat"));
    assert_int_equal(build(&made, points, 3), HULL_TOO_FEW_POINTS);
    points[50].y = 1e300;
    assert_int_equal(build(&made, points, 100), HULL_TOO_LARGE);
    points[50].y = NAN;
    assert_int_equal(build(&made, points, 100), HULL_NOT_FINITE);
}

static void assert_refused(lab *place, orr_shape_def shape, const char *text)
{
    orr_body_def def = dynamic_at(D3_ZERO);
    orr_body_id body;
    def.shapes = &shape;
    def.shape_count = 1;
    assert_int_equal(orr_body_enter(place->system, &def, &body), ORR_INVALID);
    assert_non_null(strstr(orr_system_error(place->system), text));
    orr_geometry_release(shape.geometry);
}

static void shapes_of_no_size_are_refused_by_name(void **unused)
{
    (void)unused;
    const orr_vec3 speck[] = {{0, 0, 0}, {1e-5, 0, 0}, {0, 1e-5, 0}, {0, 0, 1e-5}};
    lab place = lab_on_earth();
    assert_refused(&place, cylinder(1, 0), "shapes[0].cylinder.half_height");
    assert_refused(&place, cone(-1, 1), "shapes[0].cone.radius");
    assert_refused(&place, hull_shape(speck, 4), "shapes[0].hull: is too thin");
    assert_refused(&place, orr_default_shape(ORR_SHAPE_GEOMETRY), "shapes[0].geometry: is null");
    lab_close(&place);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hull_holds_any_cloud_and_is_restored_bit_for_bit),
        cmocka_unit_test(a_noisy_lattice_far_away_becomes_a_box_with_the_inertia_of_one),
        cmocka_unit_test(a_ball_of_very_many_points_keeps_its_shape),
        cmocka_unit_test(clouds_that_enclose_nothing_are_refused),
        cmocka_unit_test(shapes_of_no_size_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
