// Linear systems and condition numbers against exact arithmetic. The table's header gives the
// columns.
#include <orrery/numerics.h>
#include <string.h>

#include "reference/table.h"
#include "support/test.h"

enum {
    MAX_N = 64
};

typedef struct listed {
    size_t n, rank;
    bool is_solvable;
    orr_condition condition;
    const double *a, *b, *x;
} listed;

static listed listed_in(const double *row)
{
    const size_t n = (size_t)row[0];
    const double *b = row + 5 + n * n;
    return (listed){n, (size_t)row[1], row[2] != 0, {row[3], row[4]}, row + 5, b, b + n};
}

static double largest(const double *numbers, size_t count)
{
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        most = fmax(most, fabs(numbers[i]));
    }
    return most;
}

static const char *check_solution(const listed *s, const double *x)
{
    const double size = largest(s->x, s->n);
    const double rounding = 8 * (double)s->n * DBL_EPSILON;
    for (size_t i = 0; i < s->n; i++) {
        const double *equation = s->a + i * s->n;
        double residual = -s->b[i];
        for (size_t j = 0; j < s->n; j++) {
            residual += equation[j] * x[j];
        }
        if (!(fabs(residual) <= 1e-11 * largest(equation, s->n) * largest(x, s->n))) {
            return "residual";
        }
        if (s->rank == s->n &&
            !(fabs(x[i] - s->x[i]) <= rounding * s->condition.row_scaled * size)) {
            return "solution";
        }
    }
    return NULL;
}

// A row that contradicts the others depends on them, so the rank does not fall without it.
static bool is_dependent(const listed *s, size_t row)
{
    double a[MAX_N * MAX_N];
    double zeros[MAX_N] = {0};
    orr_linear_report report;
    memcpy(a, s->a, s->n * s->n * sizeof *a);
    memset(a + row * s->n, 0, s->n * sizeof *a);
    return orr_linear_solve_in_place(s->n, a, zeros, NULL, &report, NULL) == ORR_OK &&
           report.rank == s->rank;
}

static const char *check_solves(const double *row)
{
    const listed s = listed_in(row);
    double x[MAX_N];
    double a[MAX_N * MAX_N];
    double b[MAX_N];
    memcpy(a, s.a, s.n * s.n * sizeof *a);
    memcpy(b, s.b, s.n * sizeof *b);
    orr_linear_report report;
    const orr_status status = s.is_solvable ? ORR_OK : ORR_NO_ANSWER;
    if (orr_linear_solve(s.n, s.a, s.b, x, NULL, &report, NULL) != status ||
        orr_linear_solve_in_place(s.n, a, b, NULL, NULL, NULL) != status) {
        return "status";
    }
    if (report.rank != s.rank) {
        return "rank";
    }
    if (!s.is_solvable) {
        return report.failing_row < s.n && is_dependent(&s, report.failing_row) ? NULL : "row";
    }
    return memcmp(x, b, s.n * sizeof *x) != 0 ? "solution in place" : check_solution(&s, x);
}

static int regular_rows;
static int close_rows;

static const char *check_condition(const double *row)
{
    const listed s = listed_in(row);
    orr_condition found;
    if (orr_linear_condition(s.n, s.a, NULL, &found, NULL) != ORR_OK) {
        return "status";
    }
    if (s.rank < s.n) {
        return isinf(found.plain) && isinf(found.row_scaled) ? NULL : "singular matrix";
    }
    regular_rows++;
    close_rows +=
        3 * found.plain >= s.condition.plain && 3 * found.row_scaled >= s.condition.row_scaled;
    return found.plain <= s.condition.plain && found.row_scaled <= s.condition.row_scaled
               ? NULL
               : "estimate, above the truth";
}

static size_t length_for(size_t n)
{
    return 5 + n * n + 2 * n;
}

static void solutions_and_ranks_match_the_table(void **unused)
{
    (void)unused;
    check_ragged_table("linear.txt", length_for, check_solves);
}

static void condition_estimates_are_close_lower_bounds(void **unused)
{
    (void)unused;
    check_ragged_table("linear.txt", length_for, check_condition);
    print_message("%d of %d within a factor of 3\n", close_rows, regular_rows);
    assert_true(close_rows >= 0.95 * regular_rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solutions_and_ranks_match_the_table),
        cmocka_unit_test(condition_estimates_are_close_lower_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
