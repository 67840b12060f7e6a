// What the parts of the pivoting solver share.
//
// Rows are scaled so that a unit impulse gives its own row a unit speed, and masses are folded into
// the Jacobians. Impulses and speeds then share one unit, the root of an energy, and one tolerance.
#ifndef ORRERY_PLANAR_PIVOT_WORK_H
#define ORRERY_PLANAR_PIVOT_WORK_H

#include "math/double3.h"
#include "numerics/linear.h"
#include "planar/pivot.h"

enum {
    MAX_UPDATES = 64
};

#define NO_ROW UINT32_MAX

/// Of the largest impulse: a speed below this may be rounding alone.
#define NOISE_SHARE 1e-13

/// Each gives its row one linear equation.
typedef enum row_state {
    ROW_ACTIVE,  ///< The speed is 0.
    ROW_AT_LOW,  ///< The impulse is at its lower bound,
    ROW_AT_HIGH, ///< or at its upper.
    ROW_HELD,    ///< The impulse cannot change: the row has no room, or is a joint's spare row.
    /// A redundant row keeps its impulse, or its `grip`, for as long as its speed stays 0 unaided.
    ROW_SPARE,
} row_state;

/// The bounds are low - friction x[normal] and high + friction x[normal], for every kind.
typedef struct scaled_row {
    /// A side that cannot move has the body after the last, and a Jacobian of 0.
    uint32_t body[2];
    uint32_t normal;
    /// A contact's friction rows are a list, which starts here and ends with NO_ROW.
    uint32_t next_friction;
    orr_vec3 jacobian[2];
    double free_speed, softness, friction, low, high;
    /// The caller's impulse for a scaled one of 1, and the scaled speed for a caller's of 1.
    double unit;
    /// What is added to the speed at the start of a path, and fades to 0 along it.
    double handicap;
    double speed, tolerance;
    /// A spare friction row's impulse, over its contact's.
    double grip;
    pivot_kind kind;
    row_state state;
} scaled_row;

/// An equation that has replaced another since the last factoring.
typedef struct update {
    uint32_t slot, row;
    row_state state;
    /// One over the new equation's value for the direction that frees the old.
    double inverse_pivot;
} update;

/// A change of state that a step may run into.
typedef struct block {
    uint32_t row;
    row_state state;
    double room, rate;
} block;

/// A point or a direction is one array: the impulses, the share of the handicap that is left, and
/// the bodies' scaled velocities.
typedef struct pivot_work {
    scaled_row *rows;
    uint32_t n, body_count;
    size_t width;
    double *point;
    /// The size of the problem's speeds, and the error that is allowed in an impulse.
    double scale, tolerance;
    /// The size of its speeds as the caller gave them, in which light and heavy bodies are alike.
    double plain_scale;
    pivot_result result;

    /// Each body's rows, as twice the index plus the side; and an order that keeps a band narrow.
    uint32_t *first_side, *sides, *order;
    uint32_t *queue, *marks;

    /// As of the last factoring: each row's state and place in the matrix, and each place's row.
    row_state *factored_states;
    uint32_t *places, *active;
    double *matrix, *vector;
    void *for_elimination;
    elimination factors;

    /// Equations sit in n + 1 slots. Each row has one, and the last slot fixes how far along the
    /// path the point is.
    uint32_t *slots;
    update updates[MAX_UPDATES];
    uint32_t update_count;
    /// One for each update, and then the current one.
    double *directions;
    double *speed_rates;
    block *blocks;
} pivot_work;

MATH_INLINE orr_vec3 *velocities_of(const pivot_work *work, double *point)
{
    return (orr_vec3 *)(point + work->n + 1);
}

/// What a point's impulses add to row `i`'s speed.
MATH_INLINE double response_of(const pivot_work *work, uint32_t i, double *point)
{
    const scaled_row *row = &work->rows[i];
    const orr_vec3 *velocities = velocities_of(work, point);
    return d3_dot(row->jacobian[0], velocities[row->body[0]]) +
           d3_dot(row->jacobian[1], velocities[row->body[1]]) + row->softness * point[i];
}

MATH_INLINE void apply_impulse(const scaled_row *row, double impulse, orr_vec3 *velocities)
{
    for (int side = 0; side < 2; side++) {
        orr_vec3 *velocity = &velocities[row->body[side]];
        *velocity = d3_add_scaled(*velocity, row->jacobian[side], impulse);
    }
}

MATH_INLINE double low_bound(const scaled_row *row, const double *x)
{
    return row->low - row->friction * x[row->normal];
}

MATH_INLINE double high_bound(const scaled_row *row, const double *x)
{
    return row->high + row->friction * x[row->normal];
}

MATH_INLINE double within_bounds(const scaled_row *row, const double *x, double impulse)
{
    return min_double(max_double(impulse, low_bound(row, x)), high_bound(row, x));
}

/// Such a row has no impulse, whatever its speed.
MATH_INLINE bool is_open_friction(const pivot_work *work, const scaled_row *row)
{
    return row->kind == PIVOT_FRICTION && work->rows[row->normal].state == ROW_AT_LOW;
}

// pivot_basis.c

/// Works out a point's velocities from its impulses.
void find_velocities(const pivot_work *work, double *point);

/// Returns the size of the matrix, which holds the active rows' equations.
uint32_t build_matrix(pivot_work *work);

/// Factors the equations of the rows' states. Returns whether they are independent.
bool factor_basis(pivot_work *work);

/// The direction that raises the equation in `slot` by 1 and keeps the others.
double *direction_freeing(pivot_work *work, uint32_t slot);

/// Puts the equation of `row`'s state into `slot`, just after `direction_freeing` it.
void replace_equation(pivot_work *work, uint32_t slot, uint32_t row);

// pivot_order.c

void order_rows(pivot_work *work);

// pivot_start.c

/// Starts a path from the point's impulses. Returns false if no independent set was found.
bool start_from_point(pivot_work *work);

/// Starts one with every contact apart. Each `variant` gives another path; only 0 has spare rows.
bool start_from_nothing(pivot_work *work, uint32_t variant);

/// Moves each impulse to within its bounds, or onto the one that its state names, and works out
/// the speeds, with no handicap.
void settle_point(pivot_work *work);

// pivot_path.c

/// Returns whether it got to the end, with no more than `max_pivots` and the handicap's share
/// never above `max_share`.
bool follow_path(pivot_work *work, uint32_t max_pivots, double max_share);

#endif
