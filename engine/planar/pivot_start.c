// Where a path starts: a set of independent active rows, and the handicaps that make it a solution.
#include <string.h>

#include "planar/pivot_work.h"

enum {
    MAX_THINNINGS = 8,
    // The two ends of a face are listed together: with rolling friction, this many rows apart.
    TWIN_REACH = 3,
};

// An impulse this near its bound, as a share of the room between the two, was put there. It may
// have been kept as a float since.
static const double bound_share = 1e-6;
// Two rows whose Jacobians differ by less than the root of this are one row, twice.
static const double twin_difference_squared = 1e-9;
// With every pivot above this, the condition number is not worth estimating.
static const double doubtful_pivot = 1e-6;
// Beyond this, a solve keeps too few digits to tell which row blocks first.
static const double greatest_condition = 1e11;
// Of the problem's scale. Rows that start with no room would all tie for the first pivot.
static const double least_room_share = 1e-2;

void settle_point(pivot_work *work)
{
    double *x = work->point;
    for (uint32_t i = 0; i < work->n; i++) {
        const scaled_row *row = &work->rows[i];
        if (row->state == ROW_AT_LOW) {
            x[i] = low_bound(row, x);
        } else if (row->state == ROW_AT_HIGH) {
            x[i] = high_bound(row, x);
        } else {
            x[i] = within_bounds(row, x, x[i]);
        }
    }
    find_velocities(work, x);
    for (uint32_t i = 0; i < work->n; i++) {
        work->rows[i].speed = response_of(work, i, x) + work->rows[i].free_speed;
    }
}

static row_state state_at(const scaled_row *row, const double *x, double impulse)
{
    if (row->low == row->high && row->friction == 0) {
        return ROW_HELD;
    }
    const double low = low_bound(row, x);
    const double high = high_bound(row, x);
    const double margin = isinf(high) ? 0 : bound_share * (high - low);
    if (impulse <= low + margin) {
        return ROW_AT_LOW;
    }
    return impulse >= high - margin ? ROW_AT_HIGH : ROW_ACTIVE;
}

static void make_spare(pivot_work *work, uint32_t i)
{
    scaled_row *row = &work->rows[i];
    const double *x = work->point;
    row->state = row->kind == PIVOT_JOINT ? ROW_HELD : ROW_SPARE;
    row->grip = row->kind == PIVOT_FRICTION && x[row->normal] > 0 ? x[i] / x[row->normal] : 0;
}

// The row to do without if the condition estimate says that the set is all but redundant.
static uint32_t weakest_row(const pivot_work *work)
{
    const elimination *e = &work->factors;
    uint32_t weakest = NO_ROW;
    double least = doubtful_pivot;
    for (uint32_t k = 0; k < e->n && e->least_pivot < doubtful_pivot; k++) {
        const double pivot = fabs(e->factors[e->rows[k] * e->n + k]);
        if (pivot < least && work->rows[work->active[k]].kind != PIVOT_JOINT) {
            least = pivot;
            weakest = work->active[k];
        }
    }
    // Scaled rows give the matrix itself a norm near 1.
    return weakest != NO_ROW && elimination_inverse_norm(e, false) > greatest_condition ? weakest
                                                                                        : NO_ROW;
}

// Sets rows aside until those left are independent. The path brings back any that are needed.
static bool thin_active_rows(pivot_work *work)
{
    const elimination *e = &work->factors;
    for (int round = 0; round < MAX_THINNINGS; round++) {
        if (factor_basis(work)) {
            const uint32_t weakest = weakest_row(work);
            if (weakest == NO_ROW) {
                return true;
            }
            make_spare(work, weakest);
        }
        for (uint32_t k = e->rank; k < e->n; k++) {
            // With sliding friction, the spare equation may be another row than the spare impulse.
            const uint32_t equation = work->active[e->rows[k]];
            const bool blames_equation = round % 2 && work->rows[equation].kind != PIVOT_JOINT;
            make_spare(work, blames_equation ? equation : work->active[e->columns[k]]);
        }
    }
    return false;
}

// From 1 to 2, and unlike for any two rows, so that a symmetric pile's contacts do not tie.
static double tie_breaker(uint32_t row, uint32_t variant)
{
    const uint32_t golden = 2654435769U;
    return 1 + (uint32_t)((row + 1) * (2 * variant + 1) * golden) * 0x1p-32;
}

static void give_handicaps(pivot_work *work, double room_share, uint32_t variant)
{
    for (uint32_t i = 0; i < work->n; i++) {
        scaled_row *row = &work->rows[i];
        const double side = row->state == ROW_AT_HIGH ? -1 : 1;
        const double least_room = room_share * work->plain_scale * row->unit;
        double speed = row->speed;
        if (row->state == ROW_HELD || is_open_friction(work, row)) {
            row->handicap = 0;
            continue;
        }
        if (row->state == ROW_ACTIVE || row->state == ROW_SPARE) {
            speed = 0;
        } else if (side * speed < least_room) {
            speed = side * max_double(fabs(speed), least_room) * tie_breaker(i, variant);
        }
        row->handicap = speed - row->speed;
        row->speed = speed;
    }
    work->point[work->n] = 1;
}

static bool are_twins(const scaled_row *a, const scaled_row *b)
{
    return a->body[0] == b->body[0] && a->body[1] == b->body[1] &&
           d3_length_squared(d3_sub(a->jacobian[0], b->jacobian[0])) +
                   d3_length_squared(d3_sub(a->jacobian[1], b->jacobian[1])) <
               twin_difference_squared;
}

// Pivoting leaves the friction at the two ends of a face pulling against each other, at their
// bounds, where the least change needs a pivot. Shared by load, both have room.
static void share_with_twin(pivot_work *work, uint32_t i)
{
    double *x = work->point;
    const double room = high_bound(&work->rows[i], x);
    for (uint32_t j = i > TWIN_REACH ? i - TWIN_REACH : 0; j < i && room > 0; j++) {
        scaled_row *twin = &work->rows[j];
        const double twin_room = high_bound(twin, x);
        if (twin->kind == PIVOT_FRICTION && twin_room > 0 && are_twins(twin, &work->rows[i])) {
            const double used = (x[i] + x[j]) / (room + twin_room);
            if (fabs(used) < 1 - 2 * bound_share) {
                x[i] = used * room;
                x[j] = used * twin_room;
                twin->state = ROW_ACTIVE;
                make_spare(work, i);
            }
            return;
        }
    }
}

static bool choose_states(pivot_work *work, bool spares_open_friction)
{
    double *x = work->point;
    for (uint32_t i = 0; i < work->n; i++) {
        scaled_row *row = &work->rows[i];
        x[i] = within_bounds(row, x, x[i]);
        row->state = state_at(row, x, x[i]);
        // Else the two ends of a resting face would start with friction that pulls them apart.
        if (spares_open_friction && is_open_friction(work, row)) {
            make_spare(work, i);
        } else if (row->kind == PIVOT_FRICTION) {
            share_with_twin(work, i);
        }
    }
    const bool is_independent = thin_active_rows(work);
    settle_point(work);
    return is_independent;
}

bool start_from_point(pivot_work *work)
{
    const bool is_independent = choose_states(work, true);
    give_handicaps(work, least_room_share, 0);
    return is_independent;
}

// Lemke's start. With a handicap on every contact, the path cannot come back to where it began.
bool start_from_nothing(pivot_work *work, uint32_t variant)
{
    memset(work->point, 0, work->n * sizeof *work->point);
    const bool is_independent = choose_states(work, variant == 0);
    give_handicaps(work, 1, variant);
    for (uint32_t i = 0; i < work->n; i++) {
        scaled_row *row = &work->rows[i];
        if (row->state == ROW_AT_LOW && row->kind == PIVOT_CONTACT && row->handicap == 0) {
            row->handicap = work->plain_scale * row->unit * tie_breaker(i, variant);
            row->speed += row->handicap;
        }
    }
    return is_independent;
}
