// The pivoting solver's equations: factored once, and then replaced one at a time in product form.
#include <string.h>

#include "numerics/dense.h"
#include "planar/pivot_work.h"

// A row within a millionth of a radian of the others' span has a pivot this small.
static const double zero_share = 1e-12;

void find_velocities(const pivot_work *work, double *point)
{
    orr_vec3 *velocities = velocities_of(work, point);
    memset(velocities, 0, (work->body_count + 1) * sizeof *velocities);
    for (uint32_t i = 0; i < work->n; i++) {
        if (point[i] != 0) {
            apply_impulse(&work->rows[i], point[i], velocities);
        }
    }
}

// How much of its contact's impulse a row in that state takes.
static double share_of_normal(const scaled_row *row, row_state state)
{
    static const double signs[] = {[ROW_AT_LOW] = -1, [ROW_AT_HIGH] = 1, [ROW_HELD] = 0};
    return state == ROW_SPARE ? row->grip : signs[state] * row->friction;
}

static void add_to_column(pivot_work *work, uint32_t size, uint32_t column, const scaled_row *from,
                          double weight)
{
    for (int end = 0; end < 2; end++) {
        const uint32_t body = from->body[end];
        if (body == work->body_count) {
            continue;
        }
        const orr_vec3 push = d3_scale(from->jacobian[end], weight);
        for (uint32_t k = work->first_side[body]; k < work->first_side[body + 1]; k++) {
            const uint32_t side = work->sides[k];
            const uint32_t place = work->places[side / 2];
            if (place != NO_ROW) {
                work->matrix[place * size + column] +=
                    d3_dot(work->rows[side / 2].jacobian[side % 2], push);
            }
        }
    }
}

uint32_t build_matrix(pivot_work *work)
{
    uint32_t size = 0;
    for (uint32_t k = 0; k < work->n; k++) {
        const uint32_t i = work->order[k];
        work->places[i] = NO_ROW;
        if (work->rows[i].state == ROW_ACTIVE) {
            work->places[i] = size;
            work->active[size++] = i;
        }
    }
    memset(work->matrix, 0, (size_t)size * size * sizeof *work->matrix);
    for (uint32_t i = 0; i < work->n; i++) {
        const scaled_row *row = &work->rows[i];
        const double share = share_of_normal(row, row->state);
        if (row->state == ROW_ACTIVE) {
            add_to_column(work, size, work->places[i], row, 1);
            work->matrix[work->places[i] * (size + 1)] += row->softness;
        } else if (share != 0 && work->places[row->normal] != NO_ROW) {
            // Sliding friction is part of its contact's push, which makes the matrix unsymmetric.
            add_to_column(work, size, work->places[row->normal], row, share);
        }
    }
    return size;
}

bool factor_basis(pivot_work *work)
{
    const uint32_t size = build_matrix(work);
    work->factors = eliminate(work->matrix, size, zero_share, work->for_elimination);
    for (uint32_t i = 0; i < work->n; i++) {
        work->factored_states[i] = work->rows[i].state;
        work->slots[i] = i;
    }
    work->update_count = 0;
    work->result.factorings++;
    return work->factors.rank == size;
}

// The left side of the equation that row `i` has in `state`.
static double equation_value(const pivot_work *work, uint32_t i, row_state state, double *direction)
{
    const scaled_row *row = &work->rows[i];
    return state == ROW_ACTIVE
               ? response_of(work, i, direction) + row->handicap * direction[work->n]
               : direction[i] - share_of_normal(row, state) * direction[row->normal];
}

// Adds to an impulse, and to the friction that slides with it.
static void add_impulse(const pivot_work *work, uint32_t i, double impulse, double *direction)
{
    const scaled_row *rows = work->rows;
    orr_vec3 *velocities = velocities_of(work, direction);
    direction[i] += impulse;
    apply_impulse(&rows[i], impulse, velocities);
    if (rows[i].kind != PIVOT_CONTACT) {
        return;
    }
    for (uint32_t f = rows[i].next_friction; f != NO_ROW; f = rows[f].next_friction) {
        const double share = share_of_normal(&rows[f], work->factored_states[f]);
        if (share != 0) {
            direction[f] += share * impulse;
            apply_impulse(&rows[f], share * impulse, velocities);
        }
    }
}

static void solve_factored(pivot_work *work, uint32_t slot, double *direction)
{
    const uint32_t size = work->factors.n;
    double *b = work->vector;
    memset(direction, 0, work->width * sizeof *direction);
    if (slot == work->n) {
        direction[slot] = 1;
        for (uint32_t k = 0; k < size; k++) {
            b[k] = -work->rows[work->active[k]].handicap;
        }
    } else if (work->places[slot] != NO_ROW) {
        memset(b, 0, size * sizeof *b);
        b[work->places[slot]] = 1;
    } else {
        add_impulse(work, slot, 1, direction);
        for (uint32_t k = 0; k < size; k++) {
            b[k] = -response_of(work, work->active[k], direction);
        }
    }
    elimination_solve(&work->factors, b);
    for (uint32_t k = 0; k < size; k++) {
        add_impulse(work, work->active[k], b[k], direction);
    }
}

double *direction_freeing(pivot_work *work, uint32_t slot)
{
    double *direction = work->directions + work->update_count * work->width;
    solve_factored(work, slot, direction);
    for (uint32_t k = 0; k < work->update_count; k++) {
        const update *u = &work->updates[k];
        const double miss = (u->slot == slot) - equation_value(work, u->row, u->state, direction);
        if (miss != 0) {
            vector_add_scaled(direction, work->directions + k * work->width,
                              miss * u->inverse_pivot, work->width);
        }
    }
    return direction;
}

void replace_equation(pivot_work *work, uint32_t slot, uint32_t row)
{
    const row_state state = work->rows[row].state;
    double *direction = work->directions + work->update_count * work->width;
    work->updates[work->update_count++] =
        (update){slot, row, state, 1 / equation_value(work, row, state, direction)};
    work->slots[row] = slot;
}
