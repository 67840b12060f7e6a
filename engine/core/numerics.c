// The public numerical methods: roots, minima and linear systems.
#include <orrery/numerics.h>

#include <string.h>

#include "core/checks.h"
#include "math/double2.h"
#include "numerics/bisection.h"
#include "numerics/dense.h"
#include "numerics/linear.h"
#include "numerics/polynomial.h"
#include "numerics/simplex.h"

// Rounding leaves less than this of a row that depends on others, unless those are nearly dependent
// themselves.
static const double default_zero_share = 1e-11;

static void check_numbers(checker *check, const char *list, const double *numbers, size_t count)
{
    check->list = list;
    for (check->index = 0; check->index < count && check->status == ORR_OK; check->index++) {
        check_finite(check, NULL, numbers[check->index]);
    }
    check->list = NULL;
}

static void check_count(checker *check, const char *field, size_t count, size_t limit)
{
    if (count > limit) {
        refuse(check, ORR_OVER_LIMIT, field, "must be at most %zu, got %zu", limit, count);
    }
}

static checker check_polynomial(const double *coefficients, size_t degree, orr_error *error)
{
    checker check = checker_for(error);
    check_count(&check, "degree", degree, ORR_MAX_DEGREE);
    check_numbers(&check, "coefficients", coefficients, degree + 1);
    return check;
}

orr_status orr_polynomial_roots(const double *coefficients, size_t degree, orr_complex *roots,
                                orr_error *error)
{
    checker check = check_polynomial(coefficients, degree, error);
    if (coefficients[0] == 0) {
        refuse(&check, ORR_INVALID, "coefficients[0]", "must not be 0; give a lower degree");
    }
    if (check.status == ORR_OK && !polynomial_roots(coefficients, (uint32_t)degree, roots)) {
        refuse(&check, ORR_NO_ANSWER, "coefficients", "a root is beyond the range of a double");
    }
    return check.status;
}

orr_status orr_polynomial_real_roots(const double *coefficients, size_t degree, double *roots,
                                     size_t *count, orr_error *error)
{
    checker check = check_polynomial(coefficients, degree, error);
    if (check.status == ORR_OK && vector_largest(coefficients, degree + 1) == 0) {
        refuse(&check, ORR_INVALID, "coefficients", "are all 0, so every number is a root");
    }
    if (check.status == ORR_OK) {
        double balanced[ORR_MAX_DEGREE + 1];
        polynomial_balance(coefficients, (uint32_t)degree, balanced);
        *count = polynomial_real_roots(balanced, (uint32_t)degree, -INFINITY, INFINITY, roots);
    }
    return check.status;
}

// A caller's function, with the sign that makes it start above 0.
typedef struct signed_function {
    orr_function_1d *function;
    void *user;
    double sign;
    checker *check;
} signed_function;

// NaN is refused, and given as 0 so that the search ends.
static double signed_value(void *user, double at)
{
    const signed_function *f = user;
    const double value = f->function(f->user, at);
    if (isnan(value)) {
        refuse(f->check, ORR_NOT_FINITE, "function", "gave NaN at %g", at);
        return 0;
    }
    return f->sign * value;
}

orr_status orr_bisect(orr_function_1d *function, void *user, double tolerance, orr_bracket *bracket,
                      orr_error *error)
{
    checker check = checker_for(error);
    check_range(&check, "tolerance", tolerance, 0, DBL_MAX);
    check_finite(&check, "bracket.before", bracket->before);
    check_finite(&check, "bracket.after", bracket->after);
    if (!function) {
        return refuse(&check, ORR_INVALID, "function", "must not be null");
    }
    if (check.status != ORR_OK) {
        return check.status;
    }
    signed_function f = {function, user, 1, &check};
    const double before = signed_value(&f, bracket->before);
    const double after = signed_value(&f, bracket->after);
    orr_bracket found = *bracket;
    if (before == 0 || after == 0) {
        found.before = found.after = before == 0 ? bracket->before : bracket->after;
    } else if ((before > 0) == (after > 0)) {
        refuse(&check, ORR_INVALID, "bracket", "the function has one sign at its ends: %g and %g",
               before, after);
    } else {
        f.sign = before > 0 ? 1 : -1;
        found = bisect(signed_value, &f, found, tolerance, 0);
    }
    if (check.status == ORR_OK) {
        *bracket = found;
    }
    return check.status;
}

orr_status orr_minimise_2d(orr_function_2d *function, void *user, const orr_vec2 start[3],
                           double tolerance, uint32_t max_iterations, orr_minimum *minimum,
                           orr_error *error)
{
    checker check = checker_for(error);
    for (check.list = "start"; check.index < 3; check.index++) {
        check_place(&check, NULL, d2_lift(start[check.index]));
    }
    check.list = NULL;
    check_positive(&check, "tolerance", tolerance, 0, DBL_MAX);
    if (d2_cross(d2_sub(start[1], start[0]), d2_sub(start[2], start[0])) == 0) {
        refuse(&check, ORR_INVALID, "start",
               "the points are in a line, which a search never leaves");
    }
    if (!function) {
        return refuse(&check, ORR_INVALID, "function", "must not be null");
    }
    if (check.status == ORR_OK &&
        !simplex_minimise(function, user, start, tolerance, max_iterations, minimum)) {
        refuse(&check, ORR_NO_ANSWER, NULL, "no minimum was found in %u iterations",
               minimum->iterations);
    }
    return check.status;
}

// One call's settings and memory.
typedef struct linear_job {
    checker check;
    uint32_t n;
    double zero_share;
    memory source;
    size_t size;
    /// One block. `copy` holds the matrix, if that was asked for.
    double *vector, *copy;
    void *for_elimination;
} linear_job;

// `b` may be null. Returns whether the job can go on, and must then be ended.
static bool start_job(linear_job *job, size_t n, const double *a, const double *b, bool copies,
                      const orr_linear_options *options)
{
    const orr_linear_options given = options ? *options : (orr_linear_options){0};
    check_count(&job->check, "n", n, ORR_MAX_UNKNOWNS);
    check_range(&job->check, "options.zero_share", given.zero_share, 0, 0.5);
    if (!given.allocator.allocate != !given.allocator.release) {
        refuse(&job->check, ORR_INVALID, "options.allocator", "needs both functions, or neither");
    }
    check_numbers(&job->check, "a", a, n * n);
    check_numbers(&job->check, "b", b, b ? n : 0);
    if (job->check.status != ORR_OK) {
        return false;
    }
    const size_t copied = copies ? n * n : 0;
    job->n = (uint32_t)n;
    job->zero_share = given.zero_share > 0 ? given.zero_share : default_zero_share;
    job->source.allocator = given.allocator;
    job->size = (n + 1 + copied) * sizeof(double) + elimination_memory_size(job->n);
    job->vector = memory_take_raw(&job->source, job->size);
    if (!job->vector) {
        refuse_for_memory(&job->check);
        return false;
    }
    job->copy = job->vector + n + 1;
    job->for_elimination = job->copy + copied;
    if (copied > 0) {
        memcpy(job->copy, a, copied * sizeof *a);
    }
    return true;
}

static orr_status end_job(linear_job *job)
{
    memory_give(&job->source, job->vector, job->size);
    return job->check.status;
}

static orr_status solve(linear_job *job, double *a, const double *b, double *x,
                        orr_linear_report *report)
{
    const elimination e = eliminate(a, job->n, job->zero_share, job->for_elimination);
    for (uint32_t i = 0; i < e.n; i++) {
        job->vector[i] = b[i];
    }
    const uint32_t failing = elimination_solve(&e, job->vector);
    if (report) {
        *report = (orr_linear_report){e.rank, failing};
    }
    if (failing < e.n) {
        refuse(&job->check, ORR_NO_ANSWER, NULL, "row %u contradicts the others", failing);
    } else if (!isfinite(vector_norm(job->vector, e.n))) {
        refuse(&job->check, ORR_OVER_LIMIT, "x", "is beyond the range of a double");
    }
    for (uint32_t i = 0; i < e.n && job->check.status == ORR_OK; i++) {
        x[i] = job->vector[i];
    }
    return end_job(job);
}

orr_status orr_linear_solve(size_t n, const double *a, const double *b, double *x,
                            const orr_linear_options *options, orr_linear_report *report,
                            orr_error *error)
{
    linear_job job = {.check = checker_for(error)};
    return start_job(&job, n, a, b, true, options) ? solve(&job, job.copy, b, x, report)
                                                   : job.check.status;
}

orr_status orr_linear_solve_in_place(size_t n, double *a, double *b,
                                     const orr_linear_options *options, orr_linear_report *report,
                                     orr_error *error)
{
    linear_job job = {.check = checker_for(error)};
    return start_job(&job, n, a, b, false, options) ? solve(&job, a, b, b, report)
                                                    : job.check.status;
}

orr_status orr_linear_condition(size_t n, const double *a, const orr_linear_options *options,
                                orr_condition *condition, orr_error *error)
{
    linear_job job = {.check = checker_for(error)};
    if (!start_job(&job, n, a, NULL, true, options)) {
        return job.check.status;
    }
    const elimination e = eliminate(job.copy, job.n, job.zero_share, job.for_elimination);
    *condition = (orr_condition){INFINITY, INFINITY};
    if (e.rank == n) {
        const double plain =
            matrix_norm(a, e.n, false, job.vector) * elimination_inverse_norm(&e, false);
        const double scaled =
            matrix_norm(a, e.n, true, job.vector) * elimination_inverse_norm(&e, true);
        // Less what rounding may have added, so that they stay lower bounds.
        const double excess = min_double(1 + 4 * e.n * DBL_EPSILON * scaled, 2);
        *condition = (orr_condition){max_double(plain / excess, 1), max_double(scaled / excess, 1)};
    }
    return end_job(&job);
}
