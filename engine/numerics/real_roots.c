// The real roots of a polynomial. Between two roots of its derivative it has at most one, so each
// derivative's roots bracket those of the one before.
#include <string.h>

#include "math/scalar.h"
#include "numerics/polynomial.h"

enum {
    // Enough to halve the range of exponents, and then every bit, at every other step.
    MAX_STEPS = 200
};

typedef struct height {
    double value, slope;
} height;

// The value is exactly 0 where rounding could have given it either sign.
static height height_at(const double *c, uint32_t degree, double x)
{
    height at = {c[0], 0};
    double rounding = fabs(c[0]) / 2;
    for (uint32_t i = 1; i <= degree; i++) {
        at.slope = at.slope * x + at.value;
        at.value = at.value * x + c[i];
        rounding = rounding * fabs(x) + fabs(at.value);
    }
    at.value = fabs(at.value) < DBL_EPSILON * min_double(rounding, DBL_MAX) ? 0 : at.value;
    return at;
}

// Halves a bracket's width, or its orders of magnitude if it spans many.
static double split(double low, double high)
{
    if (low < 0 && high > 0) {
        return 0;
    }
    const double outer = max_double(fabs(low), fabs(high));
    const double inner = max_double(min_double(fabs(low), fabs(high)), outer * DBL_EPSILON);
    return outer > 16 * inner ? copysign(sqrt(inner) * sqrt(outer), low + high)
                              : low / 2 + high / 2;
}

// Newton's method, while it stays in the bracket and its steps shrink quickly.
static double root_between(const double *c, uint32_t degree, double low, double high, bool rises)
{
    double x = split(low, high);
    double last_move = INFINITY;
    for (int step = 0; step < MAX_STEPS; step++) {
        const height at = height_at(c, degree, x);
        if (at.value == 0) {
            break;
        }
        *((at.value > 0) == rises ? &high : &low) = x;
        double next = x - at.value / at.slope;
        if (next == x && isfinite(at.slope)) {
            break;
        }
        if (!(next > low && next < high && fabs(next - x) < 0.4 * last_move)) {
            next = split(low, high);
        }
        if (next == x) {
            break;
        }
        last_move = fabs(next - x);
        x = next;
    }
    return x;
}

// `knots` are the range's ends, with the derivative's roots between them.
static uint32_t roots_among(const double *c, uint32_t degree, const double *knots,
                            uint32_t knot_count, double *roots)
{
    uint32_t count = 0;
    double before = 0;
    for (uint32_t i = 0; i < knot_count && count < degree; i++) {
        const double value = height_at(c, degree, knots[i]).value;
        if (value == 0 && (i == 0 || before != 0)) {
            roots[count++] = knots[i];
        } else if (i > 0 && before != 0 && (value > 0) != (before > 0)) {
            roots[count++] = root_between(c, degree, knots[i - 1], knots[i], value > 0);
        }
        before = value;
    }
    return count;
}

uint32_t polynomial_real_roots(const double *coefficients, uint32_t degree, double low, double high,
                               double *roots)
{
    for (; degree > 0 && coefficients[0] == 0; degree--) {
        coefficients++;
    }
    // Twice Cauchy's bound, so that the sign there is beyond doubt.
    double largest = 0;
    for (uint32_t i = 0; i <= degree; i++) {
        largest = max_double(largest, fabs(coefficients[i]));
    }
    const double bound = min_double(4 * (largest / fabs(coefficients[0])), DBL_MAX);
    double knots[ORR_MAX_DEGREE + 2];
    knots[0] = max_double(low, -bound);
    high = min_double(high, bound);
    uint32_t count = 0;
    for (uint32_t order = 1; order <= degree && knots[0] <= high; order++) {
        // The derivative of that degree, over a factorial.
        double derivative[ORR_MAX_DEGREE + 1];
        double binomial = 1;
        for (uint32_t power = 0; power <= order; power++) {
            derivative[order - power] = coefficients[order - power] * binomial;
            binomial = binomial * (degree - order + power + 1) / (power + 1);
        }
        memcpy(knots + 1, roots, count * sizeof *roots);
        knots[count + 1] = high;
        count = roots_among(derivative, order, knots, count + 2, roots);
    }
    return count;
}
