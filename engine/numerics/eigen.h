// The principal axes of a symmetric 3 x 3 matrix.
#ifndef ORRERY_NUMERICS_EIGEN_H
#define ORRERY_NUMERICS_EIGEN_H

#include "math/double3.h"

/// The inverse of `dsym_from_principal`. A diagonal matrix gives exactly the identity frame.
void principal_axes(dsym3 matrix, orr_quat *frame, orr_vec3 *values);

#endif
