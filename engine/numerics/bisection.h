// Finding the moment at which a function changes sign, by halving.
#ifndef ORRERY_NUMERICS_BISECTION_H
#define ORRERY_NUMERICS_BISECTION_H

#include <orrery/numerics.h>

/// `gap` is taken to be above 0 at `before` and below it at `after`, and stays so: neither end is
/// evaluated. Ends once the bracket is no wider than `width`, or no double lies inside. Both ends
/// meet at the first moment tried whose gap is from 0 to `near_enough`.
orr_bracket bisect(orr_function_1d *gap, void *user, orr_bracket bracket, double width,
                   double near_enough);

#endif
