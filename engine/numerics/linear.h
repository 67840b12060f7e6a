// Gaussian elimination that tolerates singular matrices, and their condition numbers.
#ifndef ORRERY_NUMERICS_LINEAR_H
#define ORRERY_NUMERICS_LINEAR_H

#include <orrery/base.h>

/// Outside these columns, a row's factors are 0. So a banded matrix costs only its band.
typedef struct row_extent {
    uint32_t first, end;
} row_extent;

typedef struct elimination {
    uint32_t n, rank;
    /// Rows stay where they were, and columns are moved into their order.
    double *factors;
    /// The row and the column of each pivot. From `rank` on, those that depend on the others: a
    /// column is among them only if it depends on columns to its left.
    uint32_t *rows, *columns;
    double zero_share;
    /// The least pivot, as a share of its row's largest entry.
    double least_pivot;
    /// The largest entry of each row.
    double *scales;
    row_extent *extents;
    double *work;
} elimination;

size_t elimination_memory_size(uint32_t n);

/// Factors the n x n `matrix` in place, with scaled partial pivoting. A pivot no larger than
/// `zero_share` of its row's largest entry is 0. `memory` is aligned for a double.
elimination eliminate(double *matrix, uint32_t n, double zero_share, void *memory);

/// Replaces `b` with a solution and returns n; or leaves it, and returns a row that cannot be met.
uint32_t elimination_solve(const elimination *e, double *b);

/// The 1-norm of a matrix, after each row is divided by its largest entry if `is_row_scaled`.
/// `work` has room for n.
double matrix_norm(const double *matrix, uint32_t n, bool is_row_scaled, double *work);

/// A lower bound on the 1-norm of the inverse; infinite if there is none.
double elimination_inverse_norm(const elimination *e, bool is_row_scaled);

#endif
