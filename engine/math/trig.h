// Sine, cosine and arctangent in double, from + - * / alone, so that every machine agrees.
#ifndef ORRERY_MATH_TRIG_H
#define ORRERY_MATH_TRIG_H

#include "math/double2.h"

/// The cosine and the sine, to about an ulp for angles up to 1e8 radians. Any finite angle gives a
/// vector of unit length.
orr_vec2 turn_of_angle(double angle);

/// From -pi to pi, like atan2(y, x). Any length will do; that of no length is 0.
double angle_of(orr_vec2 direction);

#endif
