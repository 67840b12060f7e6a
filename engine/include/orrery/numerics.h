// The numerical methods of the planar system: roots, minima and linear systems. They need no
// system.
//
// A call that fails says why in `error`, which may be null.
#ifndef ORRERY_NUMERICS_H
#define ORRERY_NUMERICS_H

#include <orrery/base.h>

#define ORR_MAX_DEGREE 64

typedef struct orr_complex {
    double re, im;
} orr_complex;

/// All `degree` roots, repeated by multiplicity and sorted by real and then imaginary part. The
/// `degree + 1` coefficients run from the highest power down, and the first is not 0.
ORR_API orr_status orr_polynomial_roots(const double *coefficients, size_t degree,
                                        orr_complex *roots, orr_error *error);

/// The distinct real roots, in rising order; quicker. `roots` has room for `degree`. Leading
/// coefficients may be 0. Where the curve touches 0 to within rounding, that is one root.
ORR_API orr_status orr_polynomial_real_roots(const double *coefficients, size_t degree,
                                             double *roots, size_t *count, orr_error *error);

typedef double orr_function_1d(void *user, double at);

/// Two moments, between which a function changes sign.
typedef struct orr_bracket {
    double before, after;
} orr_bracket;

/// Halves `*bracket` until it is no wider than `tolerance`, or no double lies inside. Each end
/// keeps its sign, so the end at which a gap was open stays one. Both ends meet at an exact 0.
ORR_API orr_status orr_bisect(orr_function_1d *function, void *user, double tolerance,
                              orr_bracket *bracket, orr_error *error);

typedef double orr_function_2d(void *user, orr_vec2 at);

typedef struct orr_minimum {
    orr_vec2 point;
    double value;
    uint32_t iterations;
} orr_minimum;

/// A local minimum, by Nelder and Mead's method from the triangle `start`. It ends when every edge
/// is shorter than `tolerance`. After `max_iterations` it returns ORR_NO_ANSWER, with the best
/// point so far. The function may return infinity or NaN where it is not defined.
ORR_API orr_status orr_minimise_2d(orr_function_2d *function, void *user, const orr_vec2 start[3],
                                   double tolerance, uint32_t max_iterations, orr_minimum *minimum,
                                   orr_error *error);

#define ORR_MAX_UNKNOWNS 4096

/// Null stands for all zeros, which are the defaults.
typedef struct orr_linear_options {
    /// A pivot under this share of its row's largest entry is 0. By default, 1e-11.
    double zero_share;
    orr_allocator allocator;
} orr_linear_options;

typedef struct orr_linear_report {
    size_t rank;
    /// The index of an equation that contradicts the others, or `n` if none does.
    size_t failing_row;
} orr_linear_report;

/// Solves `a` x = `b`, where `a` is n x n, row by row. If there are many solutions it gives one;
/// if none, it returns ORR_NO_ANSWER and leaves `x` alone. Either way it fills `report`, which may
/// be null. `x` may be `b`.
ORR_API orr_status orr_linear_solve(size_t n, const double *a, const double *b, double *x,
                                    const orr_linear_options *options, orr_linear_report *report,
                                    orr_error *error);

/// The same with no copy of the matrix: it destroys `a`, and replaces `b` with the solution.
ORR_API orr_status orr_linear_solve_in_place(size_t n, double *a, double *b,
                                             const orr_linear_options *options,
                                             orr_linear_report *report, orr_error *error);

typedef struct orr_condition {
    /// |A| |A^-1| in the 1-norm.
    double plain;
    /// The same after each row is divided by its largest entry: what limits a solve's accuracy.
    double row_scaled;
} orr_condition;

/// Hager's estimates, which are lower bounds and usually exact. Both are infinite if `a` is
/// singular.
ORR_API orr_status orr_linear_condition(size_t n, const double *a,
                                        const orr_linear_options *options, orr_condition *condition,
                                        orr_error *error);

#endif
