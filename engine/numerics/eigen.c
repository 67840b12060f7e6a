// The principal axes of a symmetric 3 x 3 matrix, by Jacobi's rotations.
#include "numerics/eigen.h"

// Convergence is quadratic: a dozen rotations reach rounding error.
enum {
    MAX_ROTATIONS = 32
};

// The tangent of half the angle that clears `coupling` between two diagonal entries.
static double half_tangent(double first, double second, double coupling)
{
    const double cotangent = (first - second) / (2 * coupling);
    const double tangent =
        (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    return tangent / (1 + sqrt(1 + tangent * tangent));
}

void principal_axes(dsym3 matrix, orr_quat *frame, orr_vec3 *values)
{
    const double negligible = 1e-14 * (fabs(matrix.xx) + fabs(matrix.yy) + fabs(matrix.zz));
    dsym3 m = matrix;
    *frame = DQUAT_IDENTITY;
    for (int i = 0; i < MAX_ROTATIONS; i++) {
        const double largest = max_double(fabs(m.yz), max_double(fabs(m.xz), fabs(m.xy)));
        if (largest <= negligible) {
            break;
        }
        orr_quat turn = DQUAT_IDENTITY;
        if (largest == fabs(m.yz)) {
            turn.x = half_tangent(m.yy, m.zz, m.yz);
        } else if (largest == fabs(m.xz)) {
            turn.y = half_tangent(m.zz, m.xx, m.xz);
        } else {
            turn.z = half_tangent(m.xx, m.yy, m.xy);
        }
        *frame = dquat_normalise(dquat_mul(*frame, turn));
        m = dsym_seen_from(*frame, matrix);
    }
    *values = (orr_vec3){m.xx, m.yy, m.zz};
}
