// Sine, cosine and arctangent: an exact reduction of the argument, then a Taylor series.
#include "math/trig.h"

// pi / 2 in parts. The first three have 26 bits each, so that their multiples are exact.
static const double quarter_turn_parts[4] = {0x1.921fb5p+0, 0x1.110b46p-26, 0x1.1a6263p-54,
                                             0x1.8a2e03707344ap-81};
static const double greatest_exact_angle = 2e8;

// Sums terms[0] + terms[1] z + terms[2] z^2 ... for an even count, in two chains that overlap.
MATH_INLINE double series(const double *terms, int count, double z)
{
    const double z2 = z * z;
    double even = terms[count - 2];
    double odd = terms[count - 1];
    for (int i = count - 4; i >= 0; i -= 2) {
        even = even * z2 + terms[i];
        odd = odd * z2 + terms[i + 1];
    }
    return even + odd * z;
}

// For x + tail within pi / 4, where tail is what rounding took from x.
MATH_INLINE orr_vec2 small_turn(double x, double tail)
{
    static const double sine_terms[8] = {
        -1.0 / 6,        1.0 / 120,        -1.0 / 5040,          1.0 / 362880,
        -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000};
    static const double cosine_terms[8] = {
        1.0 / 24,        -1.0 / 720,         1.0 / 40320,          -1.0 / 3628800,
        1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000, -1.0 / 6402373705728000};
    const double z = x * x;
    const double rough = 1 - z / 2;
    const double lost = (1 - rough) - z / 2;
    return (orr_vec2){rough + (lost + (z * z * series(cosine_terms, 8, z) - x * tail)),
                      x + (x * z * series(sine_terms, 8, z) + tail * rough)};
}

orr_vec2 turn_of_angle(double angle)
{
    if (fabs(angle) <= PI / 4) {
        return small_turn(angle, 0);
    }
    if (!isfinite(angle)) {
        return (orr_vec2){NAN, NAN};
    }
    // Each pass takes off at least 50 bits, and errs by no more than the angle's own last one.
    while (fabs(angle) > greatest_exact_angle) {
        angle -= floor(angle / (2 * PI)) * (2 * PI);
    }
    const int32_t count = (int32_t)(angle * (2 / PI) + (angle < 0 ? -0.5 : 0.5));
    const double quarters = count;
    const double *parts = quarter_turn_parts;
    const double most = angle - quarters * parts[0] - quarters * parts[1];
    const double rest = quarters * parts[2];
    const double near = most - rest;
    const double lost = (most - near) - rest - quarters * parts[3];
    const double x = near + lost;
    const orr_vec2 turn = small_turn(x, (near - x) + lost);
    const orr_vec2 turned = (uint32_t)count & 1 ? d2_left(turn) : turn;
    return (uint32_t)count & 2 ? d2_scale(turned, -1) : turned;
}

// For a slope from 0 to 1: the angle of an eighth just under it, and a series for the rest.
static double arctangent(double slope)
{
    static const double eighths[9] = {0.0,
                                      0.12435499454676144,
                                      0.24497866312686414,
                                      0.35877067027057225,
                                      0.4636476090008061,
                                      0.5585993153435624,
                                      0.6435011087932844,
                                      0.7188299996216245,
                                      0.7853981633974483};
    static const double terms[8] = {-1.0 / 3,  1.0 / 5,  -1.0 / 7,  1.0 / 9,
                                    -1.0 / 11, 1.0 / 13, -1.0 / 15, 1.0 / 17};
    const int index = (int)(slope * 8);
    const double base = index / 8.0;
    const double x = (slope - base) / (1 + slope * base);
    return eighths[index] + (x + x * (x * x) * series(terms, 8, x * x));
}

double angle_of(orr_vec2 direction)
{
    const double x = fabs(direction.x);
    const double y = fabs(direction.y);
    const double slope = y > x ? x / y : y / x;
    if (!(slope <= 1)) {
        return x == 0 && y == 0 ? 0 : NAN;
    }
    const double pi_tail = 1.2246467991473532e-16;
    double angle = arctangent(slope);
    if (y > x) {
        angle = PI / 2 + (pi_tail / 2 + (direction.x < 0 ? angle : -angle));
    } else if (direction.x < 0) {
        angle = PI + (pi_tail - angle);
    }
    return direction.y < 0 ? -angle : angle;
}
