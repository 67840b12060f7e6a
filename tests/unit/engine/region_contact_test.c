// Contacts between flat shapes, against formulas and brute force.
#include "collision/regions.h"
#include "unit/engine/specimen.h"

static const region_limits limits = {.reach = 0.05, .tolerance = 1e-4, .shallow = 4e-3};
static const pose2 origin = {{0, 0}, {1, 0}};
// What a polygon of 150 pieces to an arc can miss by.
static const double drawing_error = 6e-4;

static memory heap;

static pose2 placed(double x, double y, double angle)
{
    return (pose2){{x, y}, turn_by(angle)};
}

static region_contacts collide(orr_shape_def a, orr_shape_def b, pose2 b_at)
{
    region shapes[2];
    region_contacts found;
    assert_true(region_make(&shapes[0], &heap, &a) && region_make(&shapes[1], &heap, &b));
    collide_regions(&shapes[0], origin, &shapes[1], b_at, limits, &found);
    region_release(&shapes[0], &heap);
    region_release(&shapes[1], &heap);
    return found;
}

static void assert_all_face(const region_contacts *found, orr_vec2 normal, double gap)
{
    assert_false(found->is_deep);
    for (uint32_t i = 0; i < found->count; i++) {
        assert_near(d2_length(d2_sub(found->items[i].normal, normal)), 0, 1e-6);
        assert_near(found->items[i].gap, gap, 1e-8);
    }
}

// A dent in one side sends it down the general path.
static const orr_edge dented[] = {{.to = {0.5, -0.5}},
                                  {.to = {0.5, 0.5}},
                                  {.to = {-0.5, 0.5}},
                                  {.to = {-0.5, -0.5}, .radii = {9, 9}, .clockwise = true}};

static orr_shape_def unit_box(int is_dented)
{
    return is_dented ? outline_of((orr_vec2){-0.5, -0.5}, dented, 4)
                     : sized_shape(ORR_SHAPE_BOX, 0.5, 0.5);
}

static void flush_boxes_touch_at_both_ends_along_the_face_normal(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 4000; trial++) {
        const double gap = trial % 5 ? random_between(&seed, -2e-3, 2e-3) : 0;
        const double shift = trial % 3 ? pow(10, random_between(&seed, -16, -3)) : 0;
        const double tilt = trial % 7 ? random_between(&seed, -1e-9, 1e-9) : 0;
        const region_contacts found =
            collide(unit_box(0), unit_box(trial % 2),
                    placed(trial % 4 < 2 ? shift : -shift, 1 + gap, tilt));
        assert_int_equal(found.count, 2);
        assert_all_face(&found, (orr_vec2){0, 1}, gap);
        assert_near(fabs(found.items[0].point.x - found.items[1].point.x), 1, 2e-3);
    }
}

static void box_meets_no_sideways_normal_at_a_seam(void **state)
{
    (void)state;
    for (int trial = 0; trial < 6; trial++) {
        const double gap = (trial % 3 - 1) * limits.tolerance;
        for (int step = -200; step <= 200; step++) {
            const region_contacts found =
                collide(unit_box(0), unit_box(trial % 2), placed(-1 + step * 2e-5, 1 + gap, 0));
            assert_all_face(&found, (orr_vec2){0, 1}, gap);
            assert_true(step < 20 ? found.count > 0 || found.slipping < 5e-3 : found.count > 0);
        }
    }
}

static void tips_that_slide_along_a_floor_meet_head_on(void **state)
{
    (void)state;
    const orr_edge left[] = {{.to = {-1, 0.3}}, {.to = {-1, 0}}, {.to = {0, 0}}};
    const orr_edge right[] = {{.to = {1, 0.3}}, {.to = {1, 0}}, {.to = {0, 0}}};
    for (int lift = -1; lift <= 1; lift++) {
        for (int step = -100; step <= 100; step++) {
            const double x = step * 1e-5;
            const region_contacts found =
                collide(outline_of(D2_ZERO, left, 3), outline_of(D2_ZERO, right, 3),
                        placed(x, lift * limits.tolerance, 0));
            assert_int_equal(found.count, 1);
            // Each is cut where it is two tolerances thick.
            assert_all_face(&found, (orr_vec2){1, 0}, x + 2 * limits.tolerance / 0.3);
        }
    }
}

// Their arms are thinner than a shallow overlap, so a tip is often that near behind an arm.
static void small_stars_that_only_touch_show_no_overlap(void **state)
{
    (void)state;
    orr_edge edges[10] = {0};
    for (int i = 0; i < 10; i++) {
        edges[i].to = d2_scale(turn_by(PI * (i + 1) / 5), i % 2 ? 0.01 : 0.004);
    }
    const orr_shape_def star = outline_of((orr_vec2){0.01, 0}, edges, 10);
    for (int trial = 0; trial < 200; trial++) {
        double apart = 0.02;
        double gap = 1;
        for (int step = 0; step < 100 && gap > 1e-10; step++) {
            const pose2 at = {d2_scale(turn_by(trial), apart), turn_by(0.37 * trial)};
            gap = collide(star, star, at).distance;
            assert_true(gap > -1e-9);
            apart -= gap;
        }
    }
}

static orr_shape_def bowl(orr_edge edges[4], double x, double y)
{
    edges[0] = (orr_edge){.to = {x, 0}, .radii = {x, y}};
    edges[1] = (orr_edge){.to = {x + 1, -y - 1}};
    edges[2] = (orr_edge){.to = {-x - 1, -y - 1}};
    edges[3] = (orr_edge){.to = {-x, 0}};
    return outline_of(edges[3].to, edges, 4);
}

static void disc_in_a_bowl_has_one_contact_however_close_the_fit(void **state)
{
    (void)state;
    orr_edge edges[4];
    for (int digits = 1; digits < 7; digits++) {
        const double play = pow(10, -digits);
        const orr_vec2 down = turn_by(-1.2);
        const region_contacts found =
            collide(bowl(edges, 1, 1), sized_shape(ORR_SHAPE_CIRCLE, 1 - play, 0),
                    (pose2){d2_scale(down, play), {1, 0}});
        assert_int_equal(found.count, 1);
        assert_all_face(&found, d2_scale(down, -1), 0);
        assert_near(found.items[0].radii[0], -1, 1e-12);
        assert_near(found.items[0].radii[1], 1 - play, 1e-12);
    }
}

static void shape_in_the_middle_of_a_bowl_is_known_to_be_far_from_it(void **state)
{
    (void)state;
    orr_edge edges[4];
    const orr_shape_def hollow = bowl(edges, 5, 5);
    const double from_corner = 4 - sqrt(0.5);
    for (int is_dented = 0; is_dented < 2; is_dented++) {
        const double distances[] = {collide(hollow, unit_box(is_dented), placed(0, -1, 0)).distance,
                                    collide(unit_box(is_dented), hollow, placed(0, 1, 0)).distance};
        assert_near(distances[0], from_corner, 0.25);
        assert_near(distances[1], from_corner, 0.25);
    }
}

// From a point h along its short axis, an oval's farthest is a sqrt(1 + h^2 / (a^2 - b^2)) away.
static void oval_lying_in_a_bowl_has_two_contacts(void **state)
{
    (void)state;
    orr_edge edges[4];
    const double a = 0.5;
    for (int i = 0; i < 50; i++) {
        // The two contacts become one at b = a^2.
        const double b = a * a * (1 - pow(0.9, i + 1));
        const double drop = sqrt((1 / (a * a) - 1) * (a * a - b * b));
        const region_contacts found =
            collide(bowl(edges, 1, 1), sized_shape(ORR_SHAPE_OVAL, a, b), placed(0, -drop, 0));
        assert_int_equal(found.count, 2);
        assert_false(found.is_deep);
        assert_near(found.items[0].gap, 0, 1e-12);
        assert_near(found.items[1].gap, 0, 1e-12);
        assert_near(found.items[0].normal.x, -found.items[1].normal.x, 1e-9);
    }
}

static void oval_in_an_oval_bowl_has_the_curvatures_of_both(void **state)
{
    (void)state;
    orr_edge edges[4];
    const region_contacts found =
        collide(bowl(edges, 2, 1), sized_shape(ORR_SHAPE_OVAL, 0.4, 0.2), placed(0, -0.801, 0));
    assert_int_equal(found.count, 1);
    assert_all_face(&found, (orr_vec2){0, 1}, -0.001);
    assert_near(found.items[0].radii[0], -4, 1e-9);
    assert_near(found.items[0].radii[1], 0.8, 1e-9);
}

static void flat_side_rests_on_both_ends_at_any_size(void **state)
{
    (void)state;
    const orr_edge pill[] = {{.to = {1, -1}},
                             {.to = {1, 1}, .radii = {1, 1}},
                             {.to = {-1, 1}},
                             {.to = {-1, -1}, .radii = {1, 1}}};
    const orr_shape_def shapes[] = {
        outline_of(pill[3].to, pill, 4), sized_shape(ORR_SHAPE_BOX, 1e-4, 1e-4),
        sized_shape(ORR_SHAPE_BOX, 5, 1e-4), sized_shape(ORR_SHAPE_BOX, 1e4, 1e4)};
    const double heights[] = {1, 1e-4, 1e-4, 1e4};
    orr_shape_def floors[] = {orr_default_shape(ORR_SHAPE_PLANE),
                              sized_shape(ORR_SHAPE_BOX, 1e5, 1e-4)};
    floors[1].position.y = -1e-4;
    for (int i = 0; i < 8; i++) {
        const region_contacts found =
            collide(floors[i % 2], shapes[i / 2], placed(3, heights[i / 2] - 1e-5, 1e-13));
        assert_int_equal(found.count, 2);
        assert_all_face(&found, (orr_vec2){0, 1}, -1e-5);
    }
}

static specimen drawn[2];

// The least signed distance from a point of either polygon to the other.
static double brute_gap(pose2 b_at)
{
    double least = INFINITY;
    for (int i = 0; i < drawn[0].count; i++) {
        least = fmin(least, specimen_distance(&drawn[1], pose2_to_local(b_at, drawn[0].points[i])));
    }
    for (int i = 0; i < drawn[1].count; i++) {
        least = fmin(least, specimen_distance(&drawn[0], pose2_to_world(b_at, drawn[1].points[i])));
    }
    return least;
}

static double least_gap(const region_contacts *found)
{
    double least = found->slipping;
    for (uint32_t i = 0; i < found->count; i++) {
        least = fmin(least, found->items[i].gap);
    }
    return least;
}

static void assert_on_both(const region shapes[2], pose2 b_at, const region_contacts *found)
{
    for (const region_contact *c = found->items; c < found->items + found->count; c++) {
        const orr_vec2 on_a = d2_add_scaled(c->point, c->normal, -c->gap / 2);
        const orr_vec2 on_b = d2_add_scaled(c->point, c->normal, c->gap / 2);
        const bool is_cut_tip = c->radii[0] + c->radii[1] > 1e99 && !(found->slipping > 1e99);
        edge_point nearest;
        assert_near(region_nearest(&shapes[0], on_a, &nearest), 0, is_cut_tip ? 1e-3 : 6e-5);
        assert_near(region_nearest(&shapes[1], pose2_to_local(b_at, on_b), &nearest), 0,
                    is_cut_tip ? 1e-3 : 6e-5);
        assert_true(c == found->items || c[-1].feature < c->feature);
    }
}

// Brings b in by the distances reported, which would overshoot if any were too long.
static void approach(const region shapes[2], pose2 at, orr_vec2 heading)
{
    region_contacts found;
    for (int step = 0; step < 300; step++) {
        collide_regions(&shapes[0], origin, &shapes[1], at, limits, &found);
        assert_false(found.is_deep);
        assert_true(found.distance > -1e-9);
        assert_on_both(shapes, at, &found);
        if (found.distance < 1e-10) {
            break;
        }
        at.position = d2_add_scaled(at.position, heading, found.distance);
    }
    if (found.distance < 1e-10 && found.slipping > limits.shallow) {
        assert_near(brute_gap(at), 0, drawing_error);
        assert_near(least_gap(&found), 0, 1e-9);
        const region_contact *touch = found.items;
        while (touch->gap > 1e-9) {
            touch++;
        }
        const double depth = 2e-5;
        at.position = d2_add_scaled(at.position, touch->normal, -depth);
        collide_regions(&shapes[0], origin, &shapes[1], at, limits, &found);
        assert_false(found.is_deep);
        assert_near(least_gap(&found), -depth, 0.05 * depth);
    }
}

static void overlap(uint64_t *seed, const region shapes[2])
{
    pose2 at = {d2_scale(turn_by(random_between(seed, 0, 7)), random_between(seed, 0, 2)),
                turn_by(1)};
    region_contacts found;
    collide_regions(&shapes[0], origin, &shapes[1], at, limits, &found);
    const double truth = brute_gap(at);
    if (truth < -3 * limits.shallow) {
        assert_true(found.is_deep);
    } else if (!found.is_deep) {
        assert_true(found.distance < truth + drawing_error || truth < 0);
        assert_true(found.distance > fmin(truth, limits.reach) - drawing_error || truth < 0);
    }
    const bool is_convex = shapes[0].form != REGION_GENERAL && shapes[1].form != REGION_GENERAL;
    if (found.is_deep && is_convex) {
        at.position = d2_add_scaled(at.position, found.way_out.normal, -found.way_out.gap);
        assert_true(brute_gap(at) > -drawing_error);
    }
}

static void gaps_of_random_shapes_match_brute_force(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 1000; trial++) {
        region shapes[2];
        for (int i = 0; i < 2; i++) {
            draw_specimen(&seed, &drawn[i], 150);
            assert_true(region_make(&shapes[i], &heap, &drawn[i].def));
        }
        const orr_vec2 heading = turn_by(trial);
        approach(shapes, (pose2){d2_scale(heading, -12), turn_by(3 * trial)}, heading);
        overlap(&seed, shapes);
        region_release(&shapes[0], &heap);
        region_release(&shapes[1], &heap);
    }
}

static const edge2 *any_corner(uint64_t *seed, region *shape, specimen *from)
{
    for (;;) {
        draw_specimen(seed, from, 150);
        assert_true(region_make(shape, &heap, &from->def));
        const edge2 *edge = &shape->edges[random_below(seed, shape->edge_count)];
        if (shape->form == REGION_POLYGON) {
            return edge;
        }
        region_release(shape, &heap);
    }
}

static void corner_near_a_corner_is_never_overlooked(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (int trial = 0; trial < 400; trial++) {
        region shapes[2];
        const orr_vec2 a = any_corner(&seed, &shapes[0], &drawn[0])->ends[0];
        const orr_vec2 b = any_corner(&seed, &shapes[1], &drawn[1])->ends[0];
        for (int i = 0; i < 500; i++) {
            const orr_vec2 turn = turn_by(random_between(&seed, -PI, PI));
            const orr_vec2 miss = d2_scale(turn_by(i), pow(10, random_between(&seed, -5, -2)));
            const pose2 at = {d2_add(d2_sub(a, d2_rotate(turn, b)), miss), turn};
            region_contacts found;
            collide_regions(&shapes[0], origin, &shapes[1], at, limits, &found);
            if (found.distance > 0) {
                assert_near(found.distance, brute_gap(at), 1e-7 + 1e-6 * found.distance);
                assert_near(least_gap(&found), found.distance, 1e-12);
            } else if (!found.is_deep && found.distance < -5 * limits.tolerance) {
                found.slipping = INFINITY;
                assert_true(least_gap(&found) < found.distance / 2);
            }
        }
        region_release(&shapes[0], &heap);
        region_release(&shapes[1], &heap);
    }
}

static orr_shape_def gear_of(double inner, double outer)
{
    static orr_edge teeth[MOST_EDGES];
    for (int i = 0; i < MOST_EDGES; i++) {
        teeth[i].to = d2_scale(turn_by(2 * PI * (i + 1) / MOST_EDGES), i % 2 ? outer : inner);
    }
    return outline_of((orr_vec2){outer, 0}, teeth, MOST_EDGES);
}

static void gear_of_the_most_edges_rests_a_box_on_one_tooth(void **state)
{
    (void)state;
    const orr_shape_def gear = gear_of(199, 200);
    assert_int_equal(outline_status(&gear, NULL), ORR_OK);
    const region_contacts found = collide(gear, unit_box(0), placed(0.1, 200.498, 0));
    assert_int_equal(found.count, 1);
    assert_all_face(&found, (orr_vec2){0, 1}, -0.002);
}

static void search_of_two_tangled_gears_is_cut_short_and_says_what_it_cost(void **state)
{
    (void)state;
    const orr_shape_def gear = gear_of(0.2, 1);
    const region_contacts found = collide(gear, gear, placed(0.1, 0, 1));
    assert_true(found.is_deep);
    assert_in_range(found.effort, 100, MOST_EDGES);
    assert_int_equal(collide(unit_box(0), unit_box(0), placed(0, 1, 0)).effort, 1);
}

static void comb_with_more_teeth_than_contacts_stands_on_its_outermost(void **state)
{
    (void)state;
    enum {
        TEETH = 200,
        EDGES = 2 * TEETH + 1
    };
    orr_edge edges[EDGES] = {[EDGES - 2] = {.to = {TEETH - 1, 2}}, [EDGES - 1] = {.to = {0, 2}}};
    for (int i = 0; i < EDGES - 2; i++) {
        edges[i].to = (orr_vec2){i / 2.0, i % 2};
    }
    for (int lean = -1; lean <= 1; lean++) {
        const region_contacts found =
            collide(orr_default_shape(ORR_SHAPE_PLANE), outline_of((orr_vec2){0, 2}, edges, EDGES),
                    placed(0, 0, lean * 1e-8));
        double left = INFINITY;
        double right = -INFINITY;
        for (uint32_t i = 0; i < found.count; i++) {
            left = fmin(left, found.items[i].point.x);
            right = fmax(right, found.items[i].point.x);
        }
        assert_int_equal(found.count, MOST_REGION_CONTACTS);
        assert_near(left, 0, 1e-9);
        assert_near(right, TEETH - 1, 1e-9);
        assert_near(found.slipping, 0, 1e-5);
    }
}

static void shape_inside_or_across_another_is_deep(void **state)
{
    (void)state;
    assert_true(collide(unit_box(1), unit_box(1), origin).is_deep);
    assert_true(collide(unit_box(1), unit_box(0), placed(0, 0.7, 0)).is_deep);
    assert_true(collide(unit_box(1), sized_shape(ORR_SHAPE_BOX, 9, 1e-4), placed(5, 0, 0)).is_deep);
    const region_contacts found =
        collide(unit_box(1), sized_shape(ORR_SHAPE_OVAL, 0.1, 0.05), placed(0, 0.3, 0));
    assert_true(found.is_deep);
    assert_near(found.way_out.normal.y, 1, 1e-12);
    assert_near(found.way_out.gap, -0.25, 1e-12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flush_boxes_touch_at_both_ends_along_the_face_normal),
        cmocka_unit_test(box_meets_no_sideways_normal_at_a_seam),
        cmocka_unit_test(tips_that_slide_along_a_floor_meet_head_on),
        cmocka_unit_test(small_stars_that_only_touch_show_no_overlap),
        cmocka_unit_test(disc_in_a_bowl_has_one_contact_however_close_the_fit),
        cmocka_unit_test(shape_in_the_middle_of_a_bowl_is_known_to_be_far_from_it),
        cmocka_unit_test(oval_lying_in_a_bowl_has_two_contacts),
        cmocka_unit_test(oval_in_an_oval_bowl_has_the_curvatures_of_both),
        cmocka_unit_test(flat_side_rests_on_both_ends_at_any_size),
        cmocka_unit_test(gaps_of_random_shapes_match_brute_force),
        cmocka_unit_test(corner_near_a_corner_is_never_overlooked),
        cmocka_unit_test(gear_of_the_most_edges_rests_a_box_on_one_tooth),
        cmocka_unit_test(search_of_two_tangled_gears_is_cut_short_and_says_what_it_cost),
        cmocka_unit_test(comb_with_more_teeth_than_contacts_stands_on_its_outermost),
        cmocka_unit_test(shape_inside_or_across_another_is_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
