// Roots of polynomials with real coefficients, which run from the highest power down.
#ifndef ORRERY_NUMERICS_POLYNOMIAL_H
#define ORRERY_NUMERICS_POLYNOMIAL_H

#include <orrery/numerics.h>

/// Scales by a power of two that centres the magnitudes on 1, away from overflow and underflow.
void polynomial_balance(const double *coefficients, uint32_t degree, double *balanced);

/// As `orr_polynomial_roots`. Returns false if some root is beyond the range of a double.
bool polynomial_roots(const double *coefficients, uint32_t degree, orr_complex *roots);

/// The distinct real roots from `low` to `high`, which may be infinite, in rising order. Returns
/// how many; `roots` has room for `degree`. Leading coefficients may be 0 or tiny. Where the curve
/// touches 0 to within rounding, that is one root.
uint32_t polynomial_real_roots(const double *coefficients, uint32_t degree, double low, double high,
                               double *roots);

#endif
