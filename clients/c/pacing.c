// Order statistics, and a tick that follows another gently.
#include "pacing.h"

#include <math.h>
#include <stdlib.h>

#define LEAST_FULL_PACE 0.95
// Motion that is a tenth too fast or too slow is hard to see.
#define MOST_SLEW 0.1
// A small error shrinks by a factor of e in this time.
#define SETTLING_S 0.5
// Slewing would take seconds to mend more than this.
#define FAR_S 0.25

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, ascending);
    return values[(size_t)(share * (double)(count - 1) + 0.5)];
}

double settled_pace(double measured)
{
    return measured >= LEAST_FULL_PACE ? 1 : fmax(measured, 0);
}

double follow(double tick, double target, double elapsed_s, double ticks_per_s)
{
    const double advance = fmax(elapsed_s, 0) * ticks_per_s;
    const double error = target - (tick + advance);
    if (fabs(error) >= FAR_S * ticks_per_s)
        return fmax(tick, target);
    const double correction = fabs(error) * fmin(advance / (SETTLING_S * ticks_per_s), 1);
    return tick + advance + copysign(fmin(correction, MOST_SLEW * advance), error);
}
