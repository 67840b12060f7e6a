// The exact impulses of one island: scaling its rows, trying paths, and checking the answer.
#include <string.h>

#include "numerics/dense.h"
#include "planar/pivot_work.h"

enum {
    // More than the rows could touch.
    MAX_BODIES = 2 * PIVOT_MAX_ROWS,
    // A path that ends outside the tolerance goes on from there, with fresh factors.
    MAX_REFINEMENTS = 2,
    COLD_STARTS = 2,
    // Gauss-Seidel updates about this many rows, in no fewer and no more sweeps than these.
    SWEPT_ROWS = 100000,
    LEAST_SWEEPS = 16,
    MOST_SWEEPS = 256,
    PRINTED_ROWS = 8,
};

// Of the problem's scale: how far a path may overstep a bound.
static const double tolerance_share = 1e-10;
// How much of a slip counts towards that scale. It makes no impulse of its own, short of a jam.
static const double slip_share = 1e-4;
// An answer may be out by this many tolerances, or as many times the noise.
static const double accepted_tolerances = 10;

// Of the problem's scale. Joints that repeat each other disagree a little once they have drifted.
static const double spare_joint_share = 1e-3;
// A warm path that has gone this far backwards is unlikely to turn again.
static const double greatest_warm_share = 4;

typedef struct carver {
    char *memory; ///< Null when only measuring.
    size_t size;
} carver;

static void *carve(carver *from, size_t count, size_t item_size)
{
    const size_t at = from->size;
    from->size += (count * item_size + sizeof(double) - 1) / sizeof(double) * sizeof(double);
    return from->memory ? from->memory + at : NULL;
}

static bool is_too_large(const pivot_work *work)
{
    return work->n > PIVOT_MAX_ROWS || work->body_count > MAX_BODIES;
}

static void lay_out(pivot_work *work, carver *from, uint32_t body_count, uint32_t n)
{
    work->n = n;
    work->body_count = body_count;
    work->width = n + 1 + 3 * ((size_t)body_count + 1);
    work->rows = carve(from, n, sizeof(scaled_row));
    work->point = carve(from, work->width, sizeof(double));
    if (is_too_large(work)) {
        return;
    }
    work->first_side = carve(from, body_count + 2, sizeof(uint32_t));
    work->sides = carve(from, 2 * n, sizeof(uint32_t));
    work->order = carve(from, n, sizeof(uint32_t));
    work->queue = carve(from, body_count, sizeof(uint32_t));
    work->marks = carve(from, body_count + 1, sizeof(uint32_t));
    work->factored_states = carve(from, n, sizeof(row_state));
    work->places = carve(from, n, sizeof(uint32_t));
    work->active = carve(from, n, sizeof(uint32_t));
    work->slots = carve(from, n, sizeof(uint32_t));
    work->vector = carve(from, n, sizeof(double));
    work->speed_rates = carve(from, n, sizeof(double));
    work->blocks = carve(from, 2 * n, sizeof(block));
    work->for_elimination = carve(from, 1, elimination_memory_size(n));
    work->matrix = carve(from, (size_t)n * n, sizeof(double));
    work->directions = carve(from, (MAX_UPDATES + 1) * work->width, sizeof(double));
}

size_t pivot_memory_size(uint32_t body_count, uint32_t row_count)
{
    pivot_work work;
    carver whole = {0};
    carver pivoted = {0};
    const uint32_t rows = row_count < PIVOT_MAX_ROWS ? row_count : PIVOT_MAX_ROWS;
    lay_out(&work, &whole, body_count, row_count);
    lay_out(&work, &pivoted, body_count < MAX_BODIES ? body_count : MAX_BODIES, rows);
    return whole.size > pivoted.size ? whole.size : pivoted.size;
}

static void scale_jacobian(const pivot_work *work, const pivot_row *given, const orr_vec3 *weights,
                           scaled_row *row)
{
    double response = given->softness;
    for (int side = 0; side < 2; side++) {
        row->body[side] = given->body[side] == PIVOT_NO_BODY ? work->body_count : given->body[side];
        row->jacobian[side] = d3_mul(given->jacobian[side], weights[row->body[side]]);
        response += d3_length_squared(row->jacobian[side]);
    }
    row->unit = response > 0 ? 1 / sqrt(response) : 0;
    row->jacobian[0] = d3_scale(row->jacobian[0], row->unit);
    row->jacobian[1] = d3_scale(row->jacobian[1], row->unit);
    row->free_speed = given->free_speed * row->unit;
    row->softness = given->softness * row->unit * row->unit;
}

// A row that can move nothing is left with both bounds at 0.
static void scale_bounds(pivot_work *work, const pivot_row *given, uint32_t i)
{
    scaled_row *row = &work->rows[i];
    row->kind = given->kind;
    row->state = ROW_ACTIVE;
    row->normal = i;
    row->next_friction = NO_ROW;
    row->friction = row->grip = row->low = row->high = 0;
    if (row->unit == 0) {
        return;
    }
    if (row->kind == PIVOT_BOUNDED) {
        row->low = given->low / row->unit;
        row->high = given->high / row->unit;
    } else if (row->kind != PIVOT_FRICTION) {
        row->low = row->kind == PIVOT_JOINT ? -INFINITY : 0;
        row->high = INFINITY;
    } else if (given->friction * work->rows[given->normal].unit > 0) {
        scaled_row *contact = &work->rows[given->normal];
        row->normal = given->normal;
        row->friction = given->friction * contact->unit / row->unit;
        row->next_friction = contact->next_friction;
        contact->next_friction = i;
    }
}

static void load_impulses(pivot_work *work, const pivot_problem *problem)
{
    for (uint32_t i = 0; i < work->n; i++) {
        const scaled_row *row = &work->rows[i];
        const double impulse = problem->rows[i].impulse / row->unit;
        work->point[i] = within_bounds(row, work->point, isfinite(impulse) ? impulse : 0);
    }
}

static void load(pivot_work *work, const pivot_problem *problem)
{
    memset(work->point, 0, work->width * sizeof *work->point);
    orr_vec3 *weights = velocities_of(work, work->point);
    for (uint32_t i = 0; i < work->body_count; i++) {
        const double linear = sqrt(problem->bodies[i].inverse_mass);
        weights[i] = (orr_vec3){linear, linear, sqrt(problem->bodies[i].inverse_inertia)};
    }
    work->scale = work->plain_scale = 0;
    for (uint32_t i = 0; i < work->n; i++) {
        scaled_row *row = &work->rows[i];
        scale_jacobian(work, &problem->rows[i], weights, row);
        scale_bounds(work, &problem->rows[i], i);
        // A contact that is far apart sets no scale.
        const double weight = row->kind == PIVOT_FRICTION ? slip_share : 1;
        const double speed =
            row->kind == PIVOT_CONTACT ? -row->free_speed : weight * fabs(row->free_speed);
        const double need = max_double(speed, max_double(row->low, -row->high));
        if (need > 0) {
            work->scale = max_double(work->scale, need);
            work->plain_scale = max_double(work->plain_scale, need / row->unit);
        }
    }
    work->tolerance = tolerance_share * work->scale;
    for (uint32_t i = 0; i < work->n; i++) {
        scaled_row *row = &work->rows[i];
        row->tolerance = max_double(work->tolerance, problem->speed_tolerance * row->unit);
    }
}

// Returns a row whose speed breaks the rule for its impulse by more than so many tolerances, or
// NO_ROW.
static uint32_t find_wrong_row(pivot_work *work, double tolerances)
{
    settle_point(work);
    const double *x = work->point;
    const double noise = NOISE_SHARE * vector_largest(x, work->n);
    for (uint32_t i = 0; i < work->n; i++) {
        const scaled_row *row = &work->rows[i];
        const double allowed = tolerances * (row->tolerance + noise) +
                               (row->state == ROW_HELD ? spare_joint_share * work->scale : 0);
        if (!(row->speed >= -allowed || x[i] == high_bound(row, x)) ||
            !(row->speed <= allowed || x[i] == low_bound(row, x)) || !isfinite(row->speed)) {
            return i;
        }
    }
    return NO_ROW;
}

static bool follow_warm_path(pivot_work *work)
{
    return start_from_point(work) && follow_path(work, 2 * work->n + 16, greatest_warm_share);
}

static bool refine(pivot_work *work)
{
    for (int round = 0; find_wrong_row(work, accepted_tolerances) != NO_ROW; round++) {
        if (round == MAX_REFINEMENTS || !follow_warm_path(work)) {
            return false;
        }
    }
    return true;
}

static bool solve_exactly(pivot_work *work, const pivot_problem *problem)
{
    // With nothing to resist, the impulses are 0. At rest, they are what they were.
    if (work->scale > 0) {
        load_impulses(work, problem);
    }
    if (find_wrong_row(work, 1) == NO_ROW) {
        return true;
    }
    order_rows(work);
    if (vector_largest(work->point, work->n) > 0 && follow_warm_path(work) && refine(work)) {
        return true;
    }
    for (uint32_t variant = 0; variant < COLD_STARTS; variant++) {
        if (start_from_nothing(work, variant) && follow_path(work, 4 * work->n + 16, INFINITY) &&
            refine(work)) {
            return true;
        }
    }
    return false;
}

// Of the matrix it shows the last pivots, among which are any rows that depend on others.
static void diagnose(pivot_work *work, const pivot_problem *problem)
{
    text_buffer to = {problem->diagnosis, problem->diagnosis ? problem->diagnosis_size : 0, 0};
    const uint32_t wrong = find_wrong_row(work, accepted_tolerances);
    factor_basis(work);
    const elimination *e = &work->factors;
    print_text(&to, "no contact forces for %u rows on %u bodies, after %u pivots\n", work->n,
               work->body_count, work->result.pivots);
    if (wrong != NO_ROW) {
        print_text(&to, "row %u is left with a speed of %.3g\n", wrong,
                   work->rows[wrong].speed / work->rows[wrong].unit);
    }
    print_text(&to, "%u active rows have rank %u and a condition of about %.3g\n", e->n, e->rank,
               elimination_inverse_norm(e, false));
    const uint32_t size = build_matrix(work);
    const uint32_t shown = size < PRINTED_ROWS ? size : PRINTED_ROWS;
    const uint32_t *rows = e->rows + size - shown;
    const uint32_t *columns = e->columns + size - shown;
    double *impulses = work->vector;
    double *residuals = work->speed_rates;
    for (uint32_t k = 0; k < size; k++) {
        impulses[k] = work->point[work->active[k]];
        residuals[k] = -work->rows[work->active[k]].free_speed;
    }
    matrix_residual(work->matrix, impulses, residuals, size);
    print_text(&to, "the last %u pivots, scaled:\n", shown);
    print_matrix(&to, work->matrix, size, rows, columns, shown);
    print_vector(&to, "x", impulses, columns, shown);
    print_vector(&to, "A x + b", residuals, columns, shown);
}

// Projected Gauss-Seidel, from the caller's impulses.
static void iterate(pivot_work *work, const pivot_problem *problem)
{
    double *x = work->point;
    load_impulses(work, problem);
    find_velocities(work, x);
    double largest_change = INFINITY;
    for (uint32_t sweep = 0; sweep < MOST_SWEEPS && largest_change > work->tolerance &&
                             (sweep < LEAST_SWEEPS || sweep * (size_t)work->n < SWEPT_ROWS);
         sweep++) {
        largest_change = 0;
        for (uint32_t i = 0; i < work->n; i++) {
            const scaled_row *row = &work->rows[i];
            const double speed = response_of(work, i, x) + row->free_speed;
            const double impulse = within_bounds(row, x, x[i] - speed);
            apply_impulse(row, impulse - x[i], velocities_of(work, x));
            largest_change = max_double(largest_change, fabs(impulse - x[i]));
            x[i] = impulse;
        }
    }
}

static void store(const pivot_work *work, const pivot_problem *problem)
{
    const orr_vec3 *velocities = velocities_of(work, work->point);
    for (uint32_t i = 0; i < work->body_count; i++) {
        pivot_body *body = &problem->bodies[i];
        const double linear = sqrt(body->inverse_mass);
        body->change =
            d3_mul(velocities[i], (orr_vec3){linear, linear, sqrt(body->inverse_inertia)});
    }
    for (uint32_t i = 0; i < work->n; i++) {
        const double unit = work->rows[i].unit;
        pivot_row *row = &problem->rows[i];
        row->impulse = work->point[i] * unit;
        row->speed = row->free_speed + (unit > 0 ? response_of(work, i, work->point) / unit : 0);
    }
}

pivot_result pivot_solve(const pivot_problem *problem, void *memory)
{
    pivot_work work;
    lay_out(&work, &(carver){memory, 0}, problem->body_count, problem->row_count);
    work.result = (pivot_result){PIVOT_EXACT, 0, 0};
    load(&work, problem);
    if (is_too_large(&work)) {
        work.result.outcome = PIVOT_TOO_LARGE;
    } else if (!solve_exactly(&work, problem)) {
        work.result.outcome = PIVOT_FAILED;
        diagnose(&work, problem);
    }
    if (work.result.outcome != PIVOT_EXACT) {
        iterate(&work, problem);
    }
    store(&work, problem);
    return work.result;
}
