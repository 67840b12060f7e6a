// The minimum of a function of two numbers, by Nelder and Mead's downhill simplex.
#ifndef ORRERY_NUMERICS_SIMPLEX_H
#define ORRERY_NUMERICS_SIMPLEX_H

#include <orrery/numerics.h>

/// Returns whether every edge got under `tolerance`. Either way `*minimum` is the best point found.
bool simplex_minimise(orr_function_2d *function, void *user, const orr_vec2 start[3],
                      double tolerance, uint32_t max_iterations, orr_minimum *minimum);

#endif
