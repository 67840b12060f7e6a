// Vectors and matrices of any size: products, residuals and printing. A matrix is stored by rows.
#ifndef ORRERY_NUMERICS_DENSE_H
#define ORRERY_NUMERICS_DENSE_H

#include <orrery/base.h>

#include "math/scalar.h"

/// In two sums, so that each addition need not wait for the last.
MATH_INLINE double vector_dot(const double *a, const double *b, size_t n)
{
    double even = 0;
    double odd = 0;
    size_t i = 0;
    for (; i + 1 < n; i += 2) {
        even += a[i] * b[i];
        odd += a[i + 1] * b[i + 1];
    }
    return i < n ? even + odd + a[i] * b[i] : even + odd;
}

MATH_INLINE void vector_add_scaled(double *restrict to, const double *restrict from, double by,
                                   size_t n)
{
    size_t i = 0;
    for (; i + 1 < n; i += 2) {
        to[i] += from[i] * by;
        to[i + 1] += from[i + 1] * by;
    }
    if (i < n) {
        to[i] += from[i] * by;
    }
}

/// The sum of the magnitudes.
double vector_norm(const double *a, size_t n);

/// The greatest magnitude.
double vector_largest(const double *a, size_t n);

/// Replaces `b` with `matrix` x - b.
void matrix_residual(const double *matrix, const double *x, double *b, uint32_t n);

/// Text in a buffer of `size` bytes. What does not fit is dropped; it always ends with a null.
typedef struct text_buffer {
    char *start;
    size_t size, length;
} text_buffer;

#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
void print_text(text_buffer *to, const char *format, ...);

/// One line: a label, then `count` entries in `order`, which may be null. Zeros are blank.
void print_vector(text_buffer *to, const char *label, const double *entries, const uint32_t *order,
                  uint32_t count);

/// The first `count` rows and columns in those orders, which may be null, aligned under their
/// indices.
void print_matrix(text_buffer *to, const double *matrix, uint32_t n, const uint32_t *rows,
                  const uint32_t *columns, uint32_t count);

#endif
