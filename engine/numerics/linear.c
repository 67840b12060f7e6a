// Gaussian elimination that tolerates singular matrices, and their condition numbers.
#include "numerics/linear.h"

#include <string.h>

#include "numerics/dense.h"

enum {
    WORK_VECTORS = 2,
    // Hager's climb nearly always ends in two.
    MAX_CLIMBS = 5,
};

size_t elimination_memory_size(uint32_t n)
{
    return n * ((1 + WORK_VECTORS) * sizeof(double) + sizeof(row_extent) + 2 * sizeof(uint32_t));
}

static double *row_at(const elimination *e, uint32_t row)
{
    return e->factors + (size_t)row * e->n;
}

static void measure_rows(elimination *e)
{
    for (uint32_t i = 0; i < e->n; i++) {
        const double *row = row_at(e, i);
        row_extent extent = {0, e->n};
        while (extent.end > 0 && row[extent.end - 1] == 0) {
            extent.end--;
        }
        while (extent.first < extent.end && row[extent.first] == 0) {
            extent.first++;
        }
        e->scales[i] = vector_largest(row + extent.first, extent.end - extent.first);
        e->extents[i] = (row_extent){e->n, extent.end};
        e->rows[i] = e->columns[i] = i;
    }
}

static void swap_indices(uint32_t *order, uint32_t a, uint32_t b)
{
    const uint32_t held = order[a];
    order[a] = order[b];
    order[b] = held;
}

static void swap_columns(elimination *e, uint32_t a, uint32_t b)
{
    for (uint32_t i = 0; i < e->n; i++) {
        double *row = row_at(e, i);
        const double held = row[a];
        row[a] = row[b];
        row[b] = held;
    }
    swap_indices(e->columns, a, b);
}

// Brings the best row for `column` to the front of those that are left, and returns one past the
// last of them that has an entry there. Returns 0 if the column is all zeros.
static uint32_t choose_pivot(elimination *e, uint32_t column)
{
    uint32_t best = 0;
    uint32_t end = 0;
    double best_share = 0;
    for (uint32_t i = e->rank; i < e->n; i++) {
        const uint32_t row = e->rows[i];
        const double entry = row_at(e, row)[column];
        if (entry != 0) {
            const double share = fabs(entry) / e->scales[row];
            best = share > best_share ? i : best;
            best_share = max_double(share, best_share);
            end = i + 1;
        }
    }
    if (!(best_share > e->zero_share)) {
        return 0;
    }
    e->least_pivot = min_double(e->least_pivot, best_share);
    swap_indices(e->rows, e->rank, best);
    return end;
}

static void clear_below_pivot(elimination *e, uint32_t rows_end)
{
    const uint32_t k = e->rank;
    const double *pivot = row_at(e, e->rows[k]);
    const uint32_t end = e->extents[e->rows[k]].end;
    for (uint32_t i = k + 1; i < rows_end; i++) {
        double *row = row_at(e, e->rows[i]);
        if (row[k] != 0) {
            row[k] /= pivot[k];
            vector_add_scaled(row + k + 1, pivot + k + 1, -row[k], end - k - 1);
            row_extent *extent = &e->extents[e->rows[i]];
            extent->first = extent->first < k ? extent->first : k;
            extent->end = extent->end > end ? extent->end : end;
        }
    }
}

elimination eliminate(double *matrix, uint32_t n, double zero_share, void *memory)
{
    elimination e = {.n = n, .zero_share = zero_share, .least_pivot = 1};
    e.factors = matrix;
    e.scales = memory;
    e.work = e.scales + n;
    e.extents = (row_extent *)(e.work + WORK_VECTORS * n);
    e.rows = (uint32_t *)(e.extents + n);
    e.columns = e.rows + n;
    measure_rows(&e);
    for (uint32_t column = 0; column < n; column++) {
        const uint32_t rows_end = choose_pivot(&e, column);
        if (rows_end > 0) {
            if (column != e.rank) {
                swap_columns(&e, e.rank, column);
            }
            clear_below_pivot(&e, rows_end);
            e.rank++;
        }
    }
    return e;
}

// The part of a pivot's row that lies in L, or in U to the right of the diagonal.
static row_extent lower_part(const elimination *e, uint32_t k)
{
    const uint32_t first = e->extents[e->rows[k]].first;
    const uint32_t end = k < e->rank ? k : e->rank;
    return (row_extent){first < end ? first : end, end};
}

static row_extent upper_part(const elimination *e, uint32_t k)
{
    const uint32_t end = e->extents[e->rows[k]].end;
    return (row_extent){k + 1, end < e->rank ? end : e->rank};
}

static double dot_over(const double *row, const double *y, row_extent part)
{
    return vector_dot(row + part.first, y + part.first, part.end - part.first);
}

uint32_t elimination_solve(const elimination *e, double *b)
{
    double *y = e->work;
    for (uint32_t k = 0; k < e->n; k++) {
        y[k] = b[e->rows[k]] - dot_over(row_at(e, e->rows[k]), y, lower_part(e, k));
    }
    for (uint32_t k = e->rank; k-- > 0;) {
        const double *row = row_at(e, e->rows[k]);
        y[k] = (y[k] - dot_over(row, y, upper_part(e, k))) / row[k];
    }
    // What is left of a dependent row's b must be no more than its dropped entries could give.
    const double size = e->rank < e->n ? vector_norm(y, e->rank) : 0;
    for (uint32_t k = e->rank; k < e->n; k++) {
        if (fabs(y[k]) > e->zero_share * size * e->scales[e->rows[k]]) {
            return e->rows[k];
        }
    }
    for (uint32_t k = 0; k < e->n; k++) {
        b[e->columns[k]] = k < e->rank ? y[k] : 0;
    }
    return e->n;
}

// At full rank, so that no columns were swapped.
static void solve_transposed(const elimination *e, double *b)
{
    double *y = e->work;
    memcpy(y, b, e->n * sizeof *y);
    for (uint32_t k = 0; k < e->n; k++) {
        const double *row = row_at(e, e->rows[k]);
        const row_extent part = upper_part(e, k);
        y[k] /= row[k];
        vector_add_scaled(y + part.first, row + part.first, -y[k], part.end - part.first);
    }
    for (uint32_t k = e->n; k-- > 0;) {
        const double *row = row_at(e, e->rows[k]);
        const row_extent part = lower_part(e, k);
        vector_add_scaled(y + part.first, row + part.first, -y[k], part.end - part.first);
        b[e->rows[k]] = y[k];
    }
}

double matrix_norm(const double *matrix, uint32_t n, bool is_row_scaled, double *work)
{
    memset(work, 0, n * sizeof *work);
    for (const double *row = matrix; row < matrix + (size_t)n * n; row += n) {
        const double scale = is_row_scaled ? vector_largest(row, n) : 1;
        for (uint32_t j = 0; j < n; j++) {
            work[j] += row[j] == 0 ? 0 : fabs(row[j]) / scale;
        }
    }
    return vector_largest(work, n);
}

static void scale_by_rows(const elimination *e, bool is_row_scaled, double *x)
{
    for (uint32_t i = 0; is_row_scaled && i < e->n; i++) {
        x[i] *= e->scales[i];
    }
}

// Replaces x with the inverse times x, and returns how many times longer that is.
static double stretch(const elimination *e, bool is_row_scaled, double *x)
{
    const double before = vector_norm(x, e->n);
    scale_by_rows(e, is_row_scaled, x);
    elimination_solve(e, x);
    const double after = vector_norm(x, e->n);
    return isnan(after) ? INFINITY : after / before;
}

// Hager (1984): the stretch is convex in x, so follow its gradient from corner to corner of the
// unit ball.
static double climb(const elimination *e, bool is_row_scaled, double *x)
{
    double best = stretch(e, is_row_scaled, x);
    for (int step = 0; step < MAX_CLIMBS; step++) {
        for (uint32_t i = 0; i < e->n; i++) {
            x[i] = x[i] < 0 ? -1 : 1;
        }
        solve_transposed(e, x);
        scale_by_rows(e, is_row_scaled, x);
        uint32_t steepest = 0;
        for (uint32_t i = 1; i < e->n; i++) {
            steepest = fabs(x[i]) > fabs(x[steepest]) ? i : steepest;
        }
        if (step > 0 && !(fabs(x[steepest]) > best)) {
            break;
        }
        memset(x, 0, e->n * sizeof *x);
        x[steepest] = 1;
        best = max_double(best, stretch(e, is_row_scaled, x));
    }
    return best;
}

double elimination_inverse_norm(const elimination *e, bool is_row_scaled)
{
    if (e->rank < e->n) {
        return INFINITY;
    }
    double *x = e->work + e->n;
    for (uint32_t i = 0; i < e->n; i++) {
        x[i] = 1;
    }
    const double from_even = climb(e, is_row_scaled, x);
    // Higham's (1988) alternating ramp catches the matrices that mislead an even start.
    for (uint32_t i = 0; i < e->n; i++) {
        x[i] = (i % 2 ? -1 : 1) * (1 + (double)i / e->n);
    }
    return max_double(from_even, climb(e, is_row_scaled, x));
}
