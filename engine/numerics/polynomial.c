// All the roots of a polynomial at once, by Aberth's iteration (1973) from Bini's starts (1996).
#include "numerics/polynomial.h"

#include "math/trig.h"

enum {
    // Simple roots take under 20 sweeps; one of multiplicity m takes a few times m.
    MAX_SWEEPS = 500
};

// Turns the starting points off the real axis, from which a conjugate pair could not leave.
static const double start_angle = 0.7;

// Complex numbers are vectors here: d2_rotate is their product.
static double magnitude(orr_vec2 z)
{
    const double larger = max_double(fabs(z.x), fabs(z.y));
    return larger > 0 ? larger * d2_length((orr_vec2){z.x / larger, z.y / larger}) : larger;
}

// Smith's way, which squares nothing and so cannot overflow early.
static orr_vec2 quotient(orr_vec2 a, orr_vec2 b)
{
    if (fabs(b.x) < fabs(b.y)) {
        a = d2_left(a);
        b = d2_left(b);
    }
    const double slope = b.y / b.x;
    const double divisor = b.x + b.y * slope;
    return (orr_vec2){(a.x + a.y * slope) / divisor, (a.y - a.x * slope) / divisor};
}

static orr_vec2 reciprocal(orr_vec2 z)
{
    return quotient((orr_vec2){1, 0}, z);
}

typedef struct sample {
    /// p / p'.
    orr_vec2 newton_step;
    /// The share by which the coefficients must change to make this a root.
    double error;
} sample;

// Outside the unit circle it works in 1 / z, so that no power overflows.
static sample sample_at(const double *c, uint32_t degree, orr_vec2 z)
{
    const bool is_outside = d2_length_squared(z) > 1;
    const orr_vec2 at = is_outside ? reciprocal(z) : z;
    const double radius = magnitude(at);
    orr_vec2 value = D2_ZERO;
    orr_vec2 slope = D2_ZERO;
    double size = 0;
    for (uint32_t i = 0; i <= degree; i++) {
        const double term = c[is_outside ? degree - i : i];
        slope = d2_add(d2_rotate(at, slope), value);
        value = d2_rotate(at, value);
        value.x += term;
        size = size * radius + fabs(term);
    }
    if (is_outside) {
        slope = d2_sub(d2_scale(value, degree), d2_rotate(at, slope));
    }
    const orr_vec2 step = quotient(value, slope);
    return (sample){is_outside ? d2_rotate(z, step) : step, magnitude(value) / size};
}

// These two are straight between powers of two, which is near enough for a start.
static double rough_log2(double value)
{
    int exponent;
    const double fraction = frexp(fabs(value), &exponent);
    return exponent + 2 * fraction - 2;
}

static double rough_exp2(double power)
{
    return ldexp(1 + power - floor(power), (int)floor(power));
}

// Each side of the upper hull of the points (i, log |c[i]|) stands for as many roots as it is
// wide, at the radius that its slope gives.
static void place_starts(const double *c, uint32_t degree, orr_vec2 *z)
{
    for (uint32_t from = 0, to = 0; from < degree; from = to) {
        double steepest = -DBL_MAX;
        for (uint32_t i = from + 1; i <= degree; i++) {
            const double slope = (rough_log2(c[i]) - rough_log2(c[from])) / (i - from);
            if (c[i] != 0 && slope >= steepest) {
                steepest = slope;
                to = i;
            }
        }
        for (uint32_t i = from; i < to; i++) {
            const double turns = (double)(i - from) / (to - from) + (double)from / degree;
            z[i] = d2_scale(turn_of_angle(2 * PI * turns + start_angle), rough_exp2(steepest));
        }
    }
}

// Newton's step, pushed away from the other roots. Returns whether root `i` is as good as it gets.
static bool improve(const double *c, uint32_t degree, orr_vec2 *z, uint32_t i)
{
    const sample here = sample_at(c, degree, z[i]);
    orr_vec2 divisor = {1, 0};
    for (uint32_t j = 0; j < degree; j++) {
        if (j != i) {
            divisor = d2_sub(divisor, quotient(here.newton_step, d2_sub(z[i], z[j])));
        }
    }
    const orr_vec2 next = d2_sub(z[i], quotient(here.newton_step, divisor));
    if (here.error <= 2 * degree * DBL_EPSILON) {
        // Within rounding, a step may lead anywhere.
        if (!(sample_at(c, degree, next).error < here.error)) {
            return true;
        }
        z[i] = next;
        return here.error <= DBL_EPSILON;
    }
    if (isfinite(next.x) && isfinite(next.y)) {
        z[i] = next;
    } else {
        z[i] = d2_rotate(turn_of_angle(start_angle), z[i]);
    }
    return false;
}

static bool converge(const double *c, uint32_t degree, orr_vec2 *z)
{
    bool is_done[ORR_MAX_DEGREE] = {0};
    uint32_t left = degree;
    for (int sweep = 0; sweep < MAX_SWEEPS && left > 0; sweep++) {
        for (uint32_t i = 0; i < degree; i++) {
            if (!is_done[i] && improve(c, degree, z, i)) {
                is_done[i] = true;
                left--;
            }
        }
    }
    return left == 0;
}

// Makes each root real, or the exact conjugate of another, whichever is the nearer.
static void pair_conjugates(orr_vec2 *z, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const orr_vec2 mirrored = {z[i].x, -z[i].y};
        uint32_t nearest = i;
        for (uint32_t j = i + 1; j < count; j++) {
            if (magnitude(d2_sub(z[j], mirrored)) < magnitude(d2_sub(z[nearest], mirrored))) {
                nearest = j;
            }
        }
        if (nearest == i) {
            z[i].y = 0;
        } else {
            z[nearest] = z[++i];
            z[i] = mirrored;
        }
    }
}

static void sort_roots(const orr_vec2 *z, uint32_t count, orr_complex *roots)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t j = i;
        for (; j > 0 &&
               (roots[j - 1].re == z[i].x ? roots[j - 1].im > z[i].y : roots[j - 1].re > z[i].x);
             j--) {
            roots[j] = roots[j - 1];
        }
        roots[j] = (orr_complex){z[i].x, z[i].y};
    }
}

void polynomial_balance(const double *coefficients, uint32_t degree, double *balanced)
{
    double least = DBL_MAX;
    double greatest = DBL_TRUE_MIN;
    for (uint32_t i = 0; i <= degree; i++) {
        least = coefficients[i] != 0 ? min_double(least, fabs(coefficients[i])) : least;
        greatest = max_double(greatest, fabs(coefficients[i]));
    }
    const int shift = -(int)((rough_log2(least) + rough_log2(greatest)) / 2);
    for (uint32_t i = 0; i <= degree; i++) {
        balanced[i] = ldexp(coefficients[i], shift);
    }
}

bool polynomial_roots(const double *coefficients, uint32_t degree, orr_complex *roots)
{
    double c[ORR_MAX_DEGREE + 1];
    orr_vec2 z[ORR_MAX_DEGREE] = {{0}};
    polynomial_balance(coefficients, degree, c);
    uint32_t nonzero = degree;
    while (nonzero > 0 && c[nonzero] == 0) {
        nonzero--;
    }
    place_starts(c, nonzero, z);
    if (!converge(c, nonzero, z)) {
        return false;
    }
    pair_conjugates(z, nonzero);
    sort_roots(z, degree, roots);
    return true;
}
