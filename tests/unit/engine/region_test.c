// One flat shape: its measures, its queries, its checks and its saved form.
#include <string.h>

#include "core/region_archive.h"
#include "geometry/lines.h"
#include "unit/engine/specimen.h"

// What a polygon of 1000 pieces to an arc can miss by.
static const double drawing_error = 3e-5;

static memory heap;
static specimen drawn;

static region next_region(uint64_t *seed)
{
    region shape;
    draw_specimen(seed, &drawn, 1000);
    assert_true(region_make(&shape, &heap, &drawn.def));
    return shape;
}

// Integrates in strips, over the part of the polygon that is under y = level once it is turned.
static void integrate(orr_vec2 turn, double level, double sums[6])
{
    memset(sums, 0, 6 * sizeof *sums);
    for (int i = 0; i < drawn.count; i++) {
        const orr_vec2 a = d2_unrotate(turn, drawn.points[i]);
        const orr_vec2 b = d2_unrotate(turn, point_after(&drawn, i));
        const double low = fmin(a.y, level);
        const double height = fmin(b.y, level) - low;
        for (int k = -1; k <= 1 && height != 0; k += 2) {
            const double y = low + height * (1 + k / sqrt(3)) / 2;
            const double x = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
            const double terms[6] = {x, x * x / 2, x * y, x * x * x / 3, x * y * y, x * x * y / 2};
            for (int n = 0; n < 6; n++) {
                sums[n] += terms[n] * height / 2;
            }
        }
    }
    for (int n = 5; n >= 0; n--) {
        sums[n] *= sums[0] < 0 ? -1 : 1;
    }
}

static void area_and_moments_match_numerical_integration(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 400; trial++) {
        region shape = next_region(&seed);
        double sums[6];
        integrate((orr_vec2){1, 0}, INFINITY, sums);
        const region_area m = region_measure(&shape);
        const orr_vec2 c = m.centroid;
        const double got[6] = {1, c.x, c.y, m.xx + c.x * c.x, m.yy + c.y * c.y, m.xy + c.x * c.y};
        for (int n = 0; n < 6; n++) {
            assert_near(got[n] * m.area, sums[n], 10 * drawing_error * (1 + fabs(sums[n])));
        }
        const orr_vec2 turn = turn_by(random_between(&seed, -PI, PI));
        const double level = random_between(&seed, -1, 1);
        integrate(turn, level, sums);
        const region_area under = region_measure_under(&shape, d2_left(turn), level);
        const orr_vec2 first = d2_unrotate(turn, d2_scale(under.centroid, under.area));
        assert_near(under.area, sums[0], 10 * drawing_error);
        assert_near(first.x, sums[1], 10 * drawing_error);
        assert_near(first.y, sums[2], 10 * drawing_error);
        region_release(&shape, &heap);
    }
    assert_int_equal(heap.held_bytes, 0);
}

static void half_disc_and_thin_lens_have_their_textbook_measures(void **state)
{
    (void)state;
    const orr_edge half[] = {{.to = {-1, 0}, .radii = {0.9995, 0.9995}}, {.to = {1.0001, 0}}};
    orr_shape_def def = outline_of((orr_vec2){1, 0}, half, 2);
    region shape;
    assert_int_equal(outline_status(&def, NULL), ORR_OK);
    assert_true(region_make(&shape, &heap, &def));
    const double rise = 4 / (3 * PI);
    assert_near(region_measure(&shape).area, PI / 2, 1e-14);
    assert_near(region_measure(&shape).centroid.y, rise, 1e-14);
    assert_near(region_measure(&shape).yy, 0.25 - rise * rise, 1e-14);
    region_release(&shape, &heap);
    // So shallow an arc is a parabola.
    const orr_edge lens[] = {{.to = {-1, 0}, .radii = {4e3, 4e3}}, {.to = {1, 0}}};
    def = outline_of((orr_vec2){1, 0}, lens, 2);
    assert_true(region_make(&shape, &heap, &def));
    assert_near(region_measure(&shape).area * 8e3, 4.0 / 3, 1e-6);
    assert_near(region_measure(&shape).centroid.y * 8e3, 0.4, 1e-6);
    assert_near(region_measure(&shape).xx, 0.2, 1e-6);
    region_release(&shape, &heap);
}

static double first_crossing(orr_vec2 origin, orr_vec2 direction, orr_vec2 *heading)
{
    double least = INFINITY;
    for (int i = 0; i < drawn.count; i++) {
        const orr_vec2 a = d2_unrotate(direction, d2_sub(drawn.points[i], origin));
        const orr_vec2 b = d2_unrotate(direction, d2_sub(point_after(&drawn, i), origin));
        const double x = a.x + (b.x - a.x) * a.y / (a.y - b.y);
        if ((a.y > 0) != (b.y > 0) && x > 0 && x < least) {
            least = x;
            *heading = direction_of(d2_sub(point_after(&drawn, i), drawn.points[i]), D2_ZERO);
        }
    }
    return least;
}

static void distances_bounds_and_rays_match_a_fine_polygon(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 300; trial++) {
        region shape = next_region(&seed);
        const pose2 at = {{1, 2}, turn_by(trial)};
        double right = -INFINITY;
        double reach = 0;
        for (int i = 0; i < drawn.count; i++) {
            right = fmax(right, pose2_to_world(at, drawn.points[i]).x);
            reach = fmax(reach, d2_length(d2_sub(drawn.points[i], shape.centre)));
        }
        assert_near(region_bounds(&shape, at).high.x, right, drawing_error);
        assert_near(shape.radius, reach, drawing_error);
        assert_near(specimen_distance(&drawn, shape.core), -shape.core_radius, drawing_error);
        for (int i = 0; i < 20; i++) {
            const orr_vec2 point = d2_scale(turn_by(i), random_between(&seed, 0, 2));
            const orr_vec2 direction = turn_by(i + random_between(&seed, 2, 4));
            const double truth = specimen_distance(&drawn, point);
            edge_point nearest;
            assert_near(region_nearest(&shape, point, &nearest), truth, drawing_error);
            assert_true(region_contains(&shape, point) == (truth < 0));
            if (truth > 0) {
                orr_vec2 heading = D2_ZERO;
                orr_vec2 normal = D2_ZERO;
                double distance = INFINITY;
                const double expected = first_crossing(point, direction, &heading);
                assert_true(region_cast_ray(&shape, point, direction, 99, &distance, &normal) ==
                            (expected < 99));
                if (expected < 99) {
                    assert_near((distance - expected) * d2_dot(normal, direction), 0,
                                drawing_error);
                    assert_near(d2_dot(normal, heading), 0, 0.01);
                }
            }
        }
        region_release(&shape, &heap);
    }
}

static bool polygon_crosses_itself(void)
{
    for (int i = 2; i < drawn.count; i++) {
        const orr_segment a = {drawn.points[i], point_after(&drawn, i)};
        for (int k = i == drawn.count - 1; k < i - 1; k++) {
            if (segment_crossing(a, (orr_segment){drawn.points[k], drawn.points[k + 1]}, 0)
                    .exists) {
                return true;
            }
        }
    }
    return false;
}

static void outline_is_refused_when_its_fine_polygon_crosses_itself(void **state)
{
    (void)state;
    uint64_t seed = 3;
    int refused = 0;
    for (int trial = 0; trial < 600; trial++) {
        uint64_t again = seed;
        draw_outline(&seed, &drawn, 100);
        const bool is_refused = outline_status(&drawn.def, NULL) != ORR_OK;
        refused += is_refused;
        if (is_refused != polygon_crosses_itself()) {
            // Sides that cross close to their join show only in a finer drawing.
            draw_outline(&again, &drawn, 1000);
            assert_true(is_refused == polygon_crosses_itself());
        }
    }
    assert_in_range(refused, 100, 500);
}

static void assert_refused(const orr_edge *edges, size_t count, const char *text)
{
    const orr_shape_def def = outline_of(D2_ZERO, edges, count);
    orr_error error = {0};
    assert_int_not_equal(outline_status(&def, &error), ORR_OK);
    if (!strstr(error.message, text)) {
        fail_msg("\"%s\" lacks \"%s\"", error.message, text);
    }
}

#define EDGES(...)                                                                                 \
    (const orr_edge[]){__VA_ARGS__}, sizeof((orr_edge[]){__VA_ARGS__}) / sizeof(orr_edge)
#define LINE(x, y)                                                                                 \
    {                                                                                              \
        .to = { x, y }                                                                             \
    }
#define HOLLOW(x, y, a, b)                                                                         \
    {                                                                                              \
        .to = {x, y}, .radii = {a, b}, .clockwise = true                                           \
    }

static void faulty_outline_is_refused_with_its_edges_named(void **state)
{
    (void)state;
    assert_refused(EDGES(LINE(1, 0), LINE(1, 1), LINE(0, 0.1)),
                   "edges[2]: leaves the outline open");
    assert_refused(EDGES(LINE(1, 1), LINE(1, 0), LINE(0, 1), LINE(0, 0)),
                   "edges[2]: crosses edges[0] at [0.5, 0.5]");
    assert_refused(EDGES(LINE(1, 0), LINE(2, 0), LINE(0, 0)), "has no area");
    assert_refused(EDGES(LINE(2, 0), LINE(2, 1), LINE(1, 0), LINE(0, 1), LINE(0, 0)),
                   "touches edges[0]");
    assert_refused(EDGES(LINE(2, 0), LINE(1, 0), LINE(1, 1), LINE(0, 0)), "touches edges[0]");
    assert_refused(EDGES(LINE(2, 0), LINE(2, 1), HOLLOW(0, 1, 1, 1), LINE(0, 0)),
                   "edges[2]: touches edges[0]");
    assert_refused(EDGES(HOLLOW(2, 0, 1, 0.3), LINE(2, 1), HOLLOW(0, 1, 1, 0.7), LINE(0, 0)),
                   "edges[2]: touches edges[0]");
    assert_refused(EDGES(HOLLOW(2, 0, 1, 1), LINE(2, 2), HOLLOW(0, 2, 1, 1), LINE(0, 0)),
                   "edges[2]: touches edges[0]");
    assert_refused(EDGES(HOLLOW(2, 0, 1, 1), {.to = {0, 0}, .radii = {1, 1}}),
                   "edges[1]: touches edges[0]");
    assert_refused(EDGES(HOLLOW(2, 0, 0.99, 0.99), LINE(0, 0)),
                   "edges[0]: its radii are too small");
    assert_refused(EDGES(HOLLOW(0, 0, 1, 1)), "edges[0]: an arc cannot end where it starts");
    assert_refused(EDGES(HOLLOW(2, 0, 1, 0), LINE(0, 0)), "edges[0].radii: must be above 0");
    assert_refused(EDGES(LINE(1, 0), LINE(NAN, 1), LINE(0, 0)), "edges[1].to: must be finite");
}

static void assert_laid_out(const orr_edge *edges, size_t count, uint32_t kept, uint32_t corners)
{
    const orr_shape_def def = outline_of(D2_ZERO, edges, count);
    region shape;
    assert_int_equal(outline_status(&def, NULL), ORR_OK);
    assert_true(region_make(&shape, &heap, &def));
    assert_int_equal(shape.edge_count, kept);
    for (uint32_t i = 0; i < kept; i++) {
        corners -= shape.edges[i].joins[0] == JOIN_CORNER;
    }
    assert_int_equal(corners, 0);
    region_release(&shape, &heap);
}

static void only_true_corners_are_kept(void **state)
{
    (void)state;
    assert_laid_out(EDGES(LINE(1, 0), LINE(1, 0), LINE(2, 0), LINE(0, 1), LINE(-1, 0), LINE(0, 0)),
                    3, 3);
    assert_laid_out(EDGES(HOLLOW(0, 2, 1, 1), LINE(3, 2), HOLLOW(3, 0, 0.5, 1), LINE(0, 0)), 4, 0);
    assert_laid_out(EDGES(HOLLOW(2, 0, 1, 0.5), HOLLOW(0, 0, 1, 0.5)), 2, 0);
    // A ramp that ends in two cusps, exactly and as it might be typed.
    assert_laid_out(EDGES(LINE(1, 0), LINE(1, 1), HOLLOW(0, 0, 1, 1)), 3, 3);
    assert_laid_out(EDGES(LINE(1, 0), LINE(1, 1), HOLLOW(0, 0, 0.9999, 0.9999)), 3, 3);
}

static void saved_region_is_restored_exactly_and_damage_is_survived(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (int trial = 0; trial < 300; trial++) {
        region shape = next_region(&seed);
        uint8_t bytes[1024];
        archive out = {.mode = ARCHIVE_WRITE, .output = bytes, .size = sizeof bytes};
        archive_region(&out, &heap, &shape);
        for (int damage = 0; damage < 8; damage++) {
            region copy = {0};
            archive in = {.mode = ARCHIVE_READ, .input = bytes, .size = out.at};
            archive_region(&in, &heap, &copy);
            assert_true((in.status == ORR_OK) == (copy.edges != NULL));
            if (damage == 0) {
                const region_area measures[2] = {region_measure(&shape), region_measure(&copy)};
                assert_memory_equal(&measures[0], &measures[1], sizeof measures[0]);
            }
            region_release(&copy, &heap);
            const uint32_t bit = random_below(&seed, 8 * (uint32_t)out.at);
            bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        }
        region_release(&shape, &heap);
    }
    assert_int_equal(heap.held_bytes, 0);
}

static void assert_shape_refused(orr_system_kind kind, orr_shape_def shape, const char *text)
{
    const orr_system_def def = orr_default_system(kind, 1);
    orr_system *system = NULL;
    assert_int_equal(orr_system_create(&def, &system, NULL), ORR_OK);
    orr_body_def body = orr_default_body();
    body.shapes = &shape;
    body.shape_count = 1;
    assert_int_not_equal(orr_body_enter(system, &body, NULL), ORR_OK);
    assert_string_equal(orr_system_error(system), text);
    orr_system_destroy(system);
}

static void system_names_the_shape_to_use_instead(void **state)
{
    (void)state;
    assert_shape_refused(ORR_SYSTEM_RIGID, sized_shape(ORR_SHAPE_CIRCLE, 1, 1),
                         "shapes[0].circle: only a planar system has flat shapes; use a sphere");
    assert_shape_refused(ORR_SYSTEM_PLANAR, sized_shape(ORR_SHAPE_SPHERE, 1, 1),
                         "shapes[0].sphere: a planar system has only flat shapes; use a circle");
    static const orr_edge many[MOST_EDGES + 1];
    assert_shape_refused(ORR_SYSTEM_PLANAR, outline_of(D2_ZERO, many, MOST_EDGES + 1),
                         "shapes[0].outline.edges: has 1025, over the limit of 1024 to an outline");
}

// A star with barely curved sides. If its spikes are long, each edge's bounds overlap many others'.
static orr_shape_def curved_star(double inner)
{
    static orr_edge edges[MOST_EDGES];
    for (int i = 0; i < MOST_EDGES; i++) {
        const orr_vec2 to = d2_scale(turn_by(2 * PI * (i + 1) / MOST_EDGES), i % 2 ? 100 : inner);
        edges[i] = (orr_edge){.to = to, .radii = {1e5, 1e5}};
    }
    return outline_of((orr_vec2){100, 0}, edges, MOST_EDGES);
}

static void outline_with_too_many_curves_near_each_other_is_refused(void **state)
{
    (void)state;
    const orr_shape_def stubby = curved_star(99);
    assert_int_equal(outline_status(&stubby, NULL), ORR_OK);
    const orr_shape_def spiky = curved_star(50);
    assert_int_equal(outline_status(&spiky, NULL), ORR_OVER_LIMIT);
}

static void body_takes_sixteen_outlines_of_the_most_edges_and_no_more(void **state)
{
    (void)state;
    const orr_system_def def = orr_default_system(ORR_SYSTEM_PLANAR, 1);
    orr_system *system = NULL;
    assert_int_equal(orr_system_create(&def, &system, NULL), ORR_OK);
    orr_shape_def shapes[17];
    for (int i = 0; i < 17; i++) {
        shapes[i] = curved_star(99);
    }
    orr_body_def body = orr_default_body();
    body.shapes = shapes;
    body.shape_count = 17;
    assert_int_equal(orr_body_enter(system, &body, NULL), ORR_OVER_LIMIT);
    assert_string_equal(orr_system_error(system),
                        "shapes[16].outline.edges: over the limit of 16384 to a body");
    body.shape_count = 16;
    assert_int_equal(orr_body_enter(system, &body, NULL), ORR_OK);
    orr_system_destroy(system);
}

static void flat_body_weighs_as_a_slab_one_metre_thick(void **state)
{
    (void)state;
    const orr_system_def def = orr_default_system(ORR_SYSTEM_PLANAR, 100);
    orr_system *system = NULL;
    assert_int_equal(orr_system_create(&def, &system, NULL), ORR_OK);
    const orr_edge sides[] = {LINE(0, 40), LINE(30, 0), LINE(0, 0)};
    const orr_shape_def shapes[] = {outline_of(D2_ZERO, sides, 3),
                                    sized_shape(ORR_SHAPE_OVAL, 30, 40),
                                    sized_shape(ORR_SHAPE_BOX, 30, 40)};
    const double masses_kg[] = {60, 120 * PI, 480};
    const double gyrations[] = {2500.0 / 18, 2500.0 / 4, 2500.0 / 3};
    for (int i = 0; i < 3; i++) {
        orr_body_def body = orr_default_body();
        body.shapes = &shapes[i];
        body.shape_count = 1;
        orr_body_id id;
        orr_body_mass mass;
        assert_int_equal(orr_body_enter(system, &body, &id), ORR_OK);
        assert_int_equal(orr_body_get_mass(system, id, &mass), ORR_OK);
        assert_near(mass.mass, masses_kg[i], 1e-9);
        assert_near(mass.centre.x, i == 0 ? 10 : 0, 1e-9);
        assert_near(mass.inertia.m[2][2] / mass.mass, gyrations[i], 1e-9);
    }
    orr_system_destroy(system);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(area_and_moments_match_numerical_integration),
        cmocka_unit_test(half_disc_and_thin_lens_have_their_textbook_measures),
        cmocka_unit_test(distances_bounds_and_rays_match_a_fine_polygon),
        cmocka_unit_test(outline_is_refused_when_its_fine_polygon_crosses_itself),
        cmocka_unit_test(faulty_outline_is_refused_with_its_edges_named),
        cmocka_unit_test(only_true_corners_are_kept),
        cmocka_unit_test(saved_region_is_restored_exactly_and_damage_is_survived),
        cmocka_unit_test(outline_with_too_many_curves_near_each_other_is_refused),
        cmocka_unit_test(body_takes_sixteen_outlines_of_the_most_edges_and_no_more),
        cmocka_unit_test(flat_body_weighs_as_a_slab_one_metre_thick),
        cmocka_unit_test(system_names_the_shape_to_use_instead),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
