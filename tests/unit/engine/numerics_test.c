// The numerical methods beyond their reference tables: formulas, edge cases and bad input.
#include <string.h>

#include "math/trig.h"
#include "numerics/bisection.h"
#include "numerics/dense.h"
#include "physics/lab.h"

static void assert_refused(orr_status status, orr_status expected, const orr_error *error,
                           const char *words)
{
    assert_int_equal(status, expected);
    assert_non_null(strstr(error->message, words));
}

static void turns_and_angles_agree_with_the_c_library(void **unused)
{
    (void)unused;
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        const double size = pow(10, i % 12 - 3);
        const double angle = random_between(&seed, -size, size);
        const orr_vec2 turn = turn_of_angle(angle);
        assert_near(turn.x, cos(angle), DBL_EPSILON * fabs(turn.x) + 1e-24);
        assert_near(turn.y, sin(angle), DBL_EPSILON * fabs(turn.y) + 1e-24);
        const double expected = atan2(turn.y, turn.x);
        assert_near(angle_of(turn), expected, 2 * DBL_EPSILON * fabs(expected));
    }
    assert_near(turn_of_angle(PI).y, sin(PI), 1e-31);
    assert_near(d2_length(turn_of_angle(1e300)), 1, DBL_EPSILON);
    assert_near(d2_length(turn_of_angle(-DBL_MAX)), 1, DBL_EPSILON);
    assert_near(angle_of(D2_ZERO), 0, 0);
    assert_near(angle_of((orr_vec2){-2, 0}), PI, 0);
}

static void roots_of_unity_are_found_at_every_degree_and_scale(void **unused)
{
    (void)unused;
    for (size_t degree = 1; degree <= ORR_MAX_DEGREE; degree++) {
        const double scale = pow(1e100, (double)(degree % 7) - 3);
        double c[ORR_MAX_DEGREE + 1] = {scale};
        c[degree] = -scale;
        orr_complex roots[ORR_MAX_DEGREE];
        assert_ok(orr_polynomial_roots(c, degree, roots, NULL));
        for (size_t i = 0; i < degree; i++) {
            // Sorted by real part, they come in conjugate pairs from the left.
            const size_t from_right = (degree - i) / 2;
            const double angle = 2 * PI * (double)from_right / (double)degree;
            assert_near(roots[i].re, cos(angle), 1e-14);
            assert_near(fabs(roots[i].im), sin(angle), 1e-14);
        }
    }
}

static void a_tangent_is_one_real_root_and_leading_zeros_are_ignored(void **unused)
{
    (void)unused;
    const double touching[] = {0, 0, 1, -0.2, 0.01};
    const double nearly_linear[] = {1e-300, 0, 2, -1};
    double roots[4];
    size_t count;
    assert_ok(orr_polynomial_real_roots(touching, 4, roots, &count, NULL));
    assert_int_equal(count, 1);
    assert_near(roots[0], 0.1, 1e-8);
    assert_ok(orr_polynomial_real_roots(nearly_linear, 3, roots, &count, NULL));
    assert_int_equal(count, 1);
    assert_near(roots[0], 0.5, 1e-16);
}

static void bad_polynomials_are_refused(void **unused)
{
    (void)unused;
    orr_error e;
    orr_complex roots[2];
    double real[2];
    size_t count;
    const double zeros[3] = {0};
    assert_refused(orr_polynomial_roots(zeros, 2, roots, &e), ORR_INVALID, &e, "coefficients[0]");
    assert_refused(orr_polynomial_roots(zeros, 65, roots, &e), ORR_OVER_LIMIT, &e, "degree");
    assert_refused(orr_polynomial_real_roots(zeros, 2, real, &count, &e), ORR_INVALID, &e, "all 0");
    assert_refused(orr_polynomial_roots((double[]){1, NAN}, 1, roots, &e), ORR_NOT_FINITE, &e,
                   "coefficients[1]");
    assert_refused(orr_polynomial_roots((double[]){1e-300, 1e300}, 1, roots, &e), ORR_NO_ANSWER, &e,
                   "range");
}

static double height_of_fall(void *user, double time)
{
    return *(const double *)user * (2 - time * time);
}

static void bisection_brackets_the_moment_with_either_sign(void **unused)
{
    (void)unused;
    for (int k = 0; k < 2; k++) {
        double sign = k ? 1 : -1;
        orr_bracket found = {0, 3};
        assert_ok(orr_bisect(height_of_fall, &sign, 0, &found, NULL));
        assert_true(found.before < sqrt(2) && found.after == sqrt(2));
        assert_near(found.before, sqrt(2), DBL_EPSILON);
    }
    double sign = 1;
    const orr_bracket early = bisect(height_of_fall, &sign, (orr_bracket){0, 2}, 0, 0.5);
    assert_true(early.before == 1.25 && early.after == 1.25);
    orr_error e;
    assert_refused(orr_bisect(height_of_fall, &sign, 0, &(orr_bracket){0, 1}, &e), ORR_INVALID, &e,
                   "one sign");
    sign = NAN;
    assert_refused(orr_bisect(height_of_fall, &sign, 0, &(orr_bracket){0, 3}, &e), ORR_NOT_FINITE,
                   &e, "NaN");
}

static double rosenbrock(void *user, orr_vec2 p)
{
    (void)user;
    return p.y < -1 ? NAN : 100 * pow(p.y - p.x * p.x, 2) + pow(1 - p.x, 2);
}

static void the_simplex_finds_rosenbrocks_minimum_or_says_that_it_did_not(void **unused)
{
    (void)unused;
    const orr_vec2 start[3] = {{-1.2, 1}, {-1, 1}, {-1.2, -2}};
    orr_minimum found;
    orr_error e;
    assert_ok(orr_minimise_2d(rosenbrock, NULL, start, 1e-9, 1000, &found, NULL));
    assert_near(d2_length(d2_sub(found.point, (orr_vec2){1, 1})), 0, 1e-8);
    assert_in_range(found.iterations, 21, 999);
    assert_refused(orr_minimise_2d(rosenbrock, NULL, start, 1e-9, 20, &found, &e), ORR_NO_ANSWER,
                   &e, "20 iterations");
    const orr_vec2 flat[3] = {{0, 0}, {1, 1}, {2, 2}};
    assert_refused(orr_minimise_2d(rosenbrock, NULL, flat, 1e-9, 20, &found, &e), ORR_INVALID, &e,
                   "in a line");
}

static void *no_memory(void *user, size_t size, size_t alignment)
{
    (void)user, (void)size, (void)alignment;
    return NULL;
}

static void never_called(void *user, void *block, size_t size)
{
    (void)user, (void)block, (void)size;
    fail();
}

static void a_failed_solve_names_its_cause_and_leaves_x_alone(void **unused)
{
    (void)unused;
    const double a[9] = {1, 2, 3, 0, 0, 0, 4, 5, 7};
    const double b[3] = {1, 1e-30, 1};
    double x[3] = {7, 7, 7};
    orr_linear_report report;
    orr_error e;
    assert_refused(orr_linear_solve(3, a, b, x, NULL, &report, &e), ORR_NO_ANSWER, &e, "row 1");
    assert_true(report.rank == 2 && report.failing_row == 1);
    const orr_linear_options starved = {.allocator = {no_memory, never_called, NULL}};
    assert_refused(orr_linear_solve(3, a, b, x, &starved, NULL, &e), ORR_OUT_OF_MEMORY, &e,
                   "memory");
    assert_refused(orr_linear_solve(1, a, &(double){INFINITY}, x, NULL, NULL, &e), ORR_NOT_FINITE,
                   &e, "b[0]");
    assert_refused(orr_linear_solve(5000, a, b, x, NULL, NULL, &e), ORR_OVER_LIMIT, &e, "n:");
    assert_true(x[0] == 7 && x[1] == 7 && x[2] == 7);
}

// The ratio of the diagonal's extremes, which some take for the condition, is 1 here.
static void the_condition_of_a_unit_triangle_grows_as_two_to_the_n(void **unused)
{
    (void)unused;
    double a[20 * 20];
    for (int i = 0; i < 20 * 20; i++) {
        a[i] = (i / 20 == i % 20) - (i / 20 < i % 20);
    }
    orr_condition found;
    assert_ok(orr_linear_condition(20, a, NULL, &found, NULL));
    assert_near(found.plain / (20 * 0x1p19), 1, 1e-6);
}

static void a_matrix_prints_aligned_in_the_given_order_and_is_cut_to_fit(void **unused)
{
    (void)unused;
    const double a[4] = {1, 0, -2.5e-9, 40};
    const uint32_t swapped[2] = {1, 0};
    char buffer[128];
    print_matrix(&(text_buffer){buffer, sizeof buffer, 0}, a, 2, swapped, swapped, 2);
    assert_string_equal(buffer, "                  1          0\n"
                                "       1         40   -2.5e-09\n"
                                "       0                     1\n");
    print_matrix(&(text_buffer){buffer, 20, 0}, a, 2, NULL, NULL, 2);
    assert_string_equal(buffer, "                  0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(turns_and_angles_agree_with_the_c_library),
        cmocka_unit_test(roots_of_unity_are_found_at_every_degree_and_scale),
        cmocka_unit_test(a_tangent_is_one_real_root_and_leading_zeros_are_ignored),
        cmocka_unit_test(bad_polynomials_are_refused),
        cmocka_unit_test(bisection_brackets_the_moment_with_either_sign),
        cmocka_unit_test(the_simplex_finds_rosenbrocks_minimum_or_says_that_it_did_not),
        cmocka_unit_test(a_failed_solve_names_its_cause_and_leaves_x_alone),
        cmocka_unit_test(the_condition_of_a_unit_triangle_grows_as_two_to_the_n),
        cmocka_unit_test(a_matrix_prints_aligned_in_the_given_order_and_is_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
