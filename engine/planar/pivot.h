// The exact contact and joint impulses of one island, by pivoting.
//
// With J the rows' Jacobians and x their impulses, the rows' speeds are
//     w = J M^-1 J^T x + softness x + free_speed.
// A solution has each impulse within its bounds, with w = 0 between them, w >= 0 at the lower and
// w <= 0 at the upper. One exists, at any friction, if some motion of the bodies would leave every
// contact's speed at 0 or above and every other row's at 0. Rows that push a wedged body out of
// an overlap may have none.
#ifndef ORRERY_PLANAR_PIVOT_H
#define ORRERY_PLANAR_PIVOT_H

#include <orrery/base.h>

/// For the side of a row that cannot move.
#define PIVOT_NO_BODY UINT32_MAX

enum {
    /// A larger island is iterated instead, in time and memory that are linear in its size.
    PIVOT_MAX_ROWS = 512
};

typedef enum pivot_kind {
    PIVOT_CONTACT,  ///< x >= 0. Also a cable, or a joint's limit.
    PIVOT_JOINT,    ///< Any x.
    PIVOT_FRICTION, ///< |x| <= `friction` times the x of row `normal`. Sliding or rolling.
    PIVOT_BOUNDED,  ///< `low` <= x <= `high`, both finite.
} pivot_kind;

/// Vectors hold x, y and, as z, the turn.
typedef struct pivot_row {
    pivot_kind kind;
    /// Two different bodies.
    uint32_t body[2];
    /// The index of an earlier row, which is a PIVOT_CONTACT.
    uint32_t normal;
    orr_vec3 jacobian[2];
    /// With no impulses at all, less the speed that is wanted.
    double free_speed;
    /// 0 for a rigid row.
    double softness;
    double friction, low, high;
    /// In: the last solution, or 0; it alone gives the set of active rows to try first, so scale a
    /// contact's rows alike. Out: the solution. Of redundant rows, some carry all the load.
    double impulse;
    /// Out: w. A friction row at its bound may yet be at rest: this tells whether it slides.
    double speed;
} pivot_row;

typedef struct pivot_body {
    double inverse_mass, inverse_inertia;
    /// Out: what the impulses add to its velocity.
    orr_vec3 change;
} pivot_body;

typedef struct pivot_problem {
    pivot_body *bodies;
    pivot_row *rows;
    uint32_t body_count, row_count;
    /// An error in a row's speed that does not matter. With 0, rounding alone is allowed for.
    double speed_tolerance;
    /// May be null. Written only for PIVOT_FAILED, as text that is cut to fit.
    char *diagnosis;
    size_t diagnosis_size;
} pivot_problem;

typedef enum pivot_outcome {
    PIVOT_EXACT,
    /// After these two the impulses come from projected Gauss-Seidel: within bounds, but inexact.
    PIVOT_FAILED,
    PIVOT_TOO_LARGE,
} pivot_outcome;

typedef struct pivot_result {
    pivot_outcome outcome;
    uint32_t pivots, factorings;
} pivot_result;

/// Enough for any problem with no more bodies and rows than these. Little of it is touched.
size_t pivot_memory_size(uint32_t body_count, uint32_t row_count);

/// `memory` is aligned for a double, and nothing in it is kept between calls.
pivot_result pivot_solve(const pivot_problem *problem, void *memory);

#endif
