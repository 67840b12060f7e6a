// Scalar helpers. Minimum and maximum compare and select, as every instruction set can.
#ifndef ORRERY_MATH_SCALAR_H
#define ORRERY_MATH_SCALAR_H

#include <float.h>
#include <math.h>

#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 16
#error "Determinism needs float arithmetic in float precision; on 32-bit x86, use -mfpmath=sse."
#endif
#ifdef __FAST_MATH__
#error "Determinism does not survive -ffast-math."
#endif

// Under AddressSanitizer, kernels with everything inlined take minutes to compile.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define MATH_IS_SANITIZED
#endif
#endif
#if defined(__GNUC__) && !defined(MATH_IS_SANITIZED) && !defined(__SANITIZE_ADDRESS__)
#define MATH_INLINE static inline __attribute__((always_inline))
#else
#define MATH_INLINE static inline
#endif

#define PI 3.14159265358979323846

/// In radians: the most that `from_turn` makes a rotation of.
#define GREATEST_TURN 50.5

MATH_INLINE float min_float(float a, float b)
{
    return a < b ? a : b;
}

MATH_INLINE float max_float(float a, float b)
{
    return a > b ? a : b;
}

MATH_INLINE float clamp_float(float value, float low, float high)
{
    return min_float(max_float(value, low), high);
}

/// 1 for zero, of either sign.
MATH_INLINE float sign_float(float value)
{
    return value < 0 ? -1.0F : 1.0F;
}

MATH_INLINE double min_double(double a, double b)
{
    return a < b ? a : b;
}

MATH_INLINE double max_double(double a, double b)
{
    return a > b ? a : b;
}

MATH_INLINE double clamp_double(double value, double low, double high)
{
    return min_double(max_double(value, low), high);
}

#endif
