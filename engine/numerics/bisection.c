// Finding the moment at which a function changes sign, by halving.
#include "numerics/bisection.h"

#include "math/scalar.h"

orr_bracket bisect(orr_function_1d *gap, void *user, orr_bracket bracket, double width,
                   double near_enough)
{
    // Doubles run out after 2,100 halvings at most.
    while (fabs(bracket.after - bracket.before) > width) {
        const double middle = bracket.before / 2 + bracket.after / 2;
        if (middle == bracket.before || middle == bracket.after || !isfinite(middle)) {
            break;
        }
        const double value = gap(user, middle);
        if (value > near_enough) {
            bracket.before = middle;
        } else if (value >= 0) {
            return (orr_bracket){middle, middle};
        } else {
            bracket.after = middle;
        }
    }
    return bracket;
}
