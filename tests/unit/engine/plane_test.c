// Lines, segments, nearness and ovals, against formulas.
#include "collision/ovals.h"
#include "math/trig.h"
#include "physics/lab.h"

static orr_crossing crossing_of(orr_segment a, orr_segment b, double slack)
{
    orr_crossing found;
    assert_ok(orr_segment_crossing(a, b, slack, &found, NULL));
    return found;
}

static void distance_from_a_line_is_positive_on_its_left(void **unused)
{
    (void)unused;
    double distance;
    orr_error error;
    assert_ok(orr_line_distance((orr_segment){{1, 1}, {4, 5}}, (orr_vec2){-3, 4}, &distance, NULL));
    assert_near(distance, 5, 1e-15);
    assert_ok(orr_line_distance((orr_segment){{0, 0}, {0, 1}}, (orr_vec2){2, 9}, &distance, NULL));
    assert_near(distance, -2, 0);
    assert_int_equal(orr_line_distance((orr_segment){{1, 1}, {1, 1}}, D2_ZERO, &distance, &error),
                     ORR_INVALID);
    assert_string_equal(error.message, "line: its ends are the same, so it has no direction");
}

static void colinearity_does_not_depend_on_the_order_of_the_points(void **unused)
{
    (void)unused;
    const orr_vec2 points[5] = {{0, 0}, {1e-3, 1e-3}, {10, 0}, {0, 0}, {1e-3, 1e-3}};
    for (int first = 0; first < 3; first++) {
        bool loosely;
        bool strictly;
        assert_ok(orr_points_colinear(points + first, 1.01e-3, &loosely, NULL));
        assert_ok(orr_points_colinear(points + first, 0.99e-3, &strictly, NULL));
        assert_true(loosely && !strictly);
    }
}

static void segments_cross_at_the_slightest_angle_but_not_in_parallel(void **unused)
{
    (void)unused;
    const orr_segment level = {{-1, 0}, {3, 0}};
    const orr_crossing found = crossing_of(level, (orr_segment){{-1, -1e-15}, {1, 1e-15}}, 0);
    assert_true(found.exists && found.along_a == 0.25 && found.along_b == 0.5);
    assert_near(d2_length(found.point), 0, 0);
    assert_false(crossing_of(level, (orr_segment){{-1, -1e-17}, {1, 1e-17}}, 1).exists);
    assert_false(crossing_of(level, level, 1).exists);
    assert_false(crossing_of(level, (orr_segment){D2_ZERO, D2_ZERO}, 1).exists);
}

static void slack_joins_tips_whose_boxes_are_apart(void **unused)
{
    (void)unused;
    const orr_segment left = {{-1, 0.01}, {-1e-9, 1e-11}};
    const orr_segment right = {{1e-9, 1e-11}, {1, 0.01}};
    assert_false(crossing_of(left, right, 0.9e-9).exists);
    assert_true(crossing_of(left, right, 1.1e-9).exists);
}

static void nearness_is_the_chord_within_which_the_gap_is_under_the_tolerance(void **unused)
{
    (void)unused;
    // Two radii, and their R.
    const double curved[][3] = {{2, INFINITY, 2}, {3, 6, 2}, {1, -2, 2}, {-INFINITY, 2, 2}};
    const double plain[][2] = {{INFINITY, INFINITY}, {0, 1}, {0, 0}, {1, -1}, {2, -1}, {-1, -1}};
    double nearness;
    for (int i = 0; i < 4; i++) {
        assert_ok(orr_contact_nearness(curved[i][0], curved[i][1], 1e-4, &nearness, NULL));
        assert_near(nearness, 2 * sqrt(2e-4 * curved[i][2]), 1e-16);
    }
    for (int i = 0; i < 6; i++) {
        assert_ok(orr_contact_nearness(plain[i][0], plain[i][1], 1e-4, &nearness, NULL));
        assert_near(nearness, 2e-4, 0);
    }
    assert_int_equal(orr_contact_nearness(NAN, 1, 1e-4, &nearness, NULL), ORR_NOT_FINITE);
}

static posed_oval random_oval(uint64_t *seed)
{
    const double length = pow(10, random_between(seed, -1, 1));
    const double width = length * pow(10, random_between(seed, -3, 0));
    return (posed_oval){{D2_ZERO, turn_of_angle(random_between(seed, -PI, PI))}, {length, width}};
}

static orr_vec2 farthest_along(const posed_oval *oval, orr_vec2 normal)
{
    const orr_vec2 n = d2_unrotate(oval->at.turn, normal);
    const double angle = atan2(oval->radii.y * n.y, oval->radii.x * n.x);
    return d2_rotate(oval->at.turn,
                     (orr_vec2){oval->radii.x * cos(angle), oval->radii.y * sin(angle)});
}

static void ovals_placed_at_a_distance_are_found_there_from_any_guess(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        const posed_oval a = random_oval(&seed);
        posed_oval b = trial % 5 ? random_oval(&seed) : (posed_oval){a.at, D2_ZERO};
        const orr_vec2 normal = turn_of_angle(random_between(&seed, -PI, PI));
        const double share = random_between(&seed, 0, 0.7);
        const double distance = trial % 2 ? pow(share, 9) : -share * pow(a.radii.y, 2) / a.radii.x;
        b.at.position = d2_add_scaled(
            d2_add(farthest_along(&a, normal), farthest_along(&b, normal)), normal, distance);
        const orr_vec2 guess = d2_rotate(turn_of_angle(pow(10, trial % 7 - 6) * 3), normal);
        orr_oval_separation found[2];
        assert_true(ovals_nearest(&a, &b, &found[0]));
        assert_true(ovals_nearest_from(&a, &b, guess, &found[1]));
        for (int k = 0; k < 2; k++) {
            assert_near(found[k].distance, distance, 1e-13);
            assert_near(d2_length(d2_sub(found[k].normal, normal)), 0, 1e-7);
        }
    }
}

static void a_deep_overlap_is_declined(void **unused)
{
    (void)unused;
    const orr_posed_oval a = {D2_ZERO, {2, 1}, 0};
    orr_oval_separation found = {.distance = 7};
    for (int k = 0; k < 4; k++) {
        const orr_posed_oval b = {{0.3 * k, 0.1 * k}, {2, 1}, k};
        assert_int_equal(orr_oval_distance(&a, &b, &found, NULL), ORR_NO_ANSWER);
    }
    orr_error error;
    assert_int_equal(orr_oval_distance(&a, &(orr_posed_oval){{9, 0}, {1, -1}, 0}, &found, &error),
                     ORR_INVALID);
    assert_string_equal(error.message, "b.radii[1]: must be above 0, got -1");
    assert_near(found.distance, 7, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_from_a_line_is_positive_on_its_left),
        cmocka_unit_test(colinearity_does_not_depend_on_the_order_of_the_points),
        cmocka_unit_test(segments_cross_at_the_slightest_angle_but_not_in_parallel),
        cmocka_unit_test(slack_joins_tips_whose_boxes_are_apart),
        cmocka_unit_test(nearness_is_the_chord_within_which_the_gap_is_under_the_tolerance),
        cmocka_unit_test(ovals_placed_at_a_distance_are_found_there_from_any_guess),
        cmocka_unit_test(a_deep_overlap_is_declined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
