// Following the solutions of a problem as its handicaps fade to 0.
//
// As in Baraff (1994), impulses move in a straight line until some row must change its state. His
// method drives one row at a time, and can cycle under friction. Here all are driven together, and
// the row that blocks says what moves next, as in Lemke's method (1965), so the path cannot branch.
#include "numerics/dense.h"
#include "planar/pivot_work.h"

enum {
    // By now, working through the updates costs more than factoring anew.
    UPDATES_PER_FACTORING = 24
};

// Impulses that change, in proportion, this much faster than the handicap show that the active
// rows are nearly redundant, and cannot be factored.
static const double steepest_factorable = 1e4;
// Of the problem's scale. A step so long is a jam: impulses that grow for ever and move nothing.
static const double longest_step = 1e10;

/// The equation that is being let go, and which way.
typedef struct driver {
    uint32_t slot;
    double sign;
} driver;

typedef struct block_search {
    block *blocks;
    uint32_t count;
    /// The longest step that takes no row beyond its tolerance.
    double reach;
    /// What rounding may have done to a rate, and to a row's room.
    double noise, blur;
} block_search;

MATH_INLINE void consider(block_search *search, block candidate, double tolerance)
{
    if (candidate.rate > search->noise && candidate.room <= search->reach * candidate.rate) {
        search->reach =
            min_double(search->reach,
                       max_double(candidate.room + tolerance + search->blur, 0) / candidate.rate);
        search->blocks[search->count++] = candidate;
    }
}

static void consider_row(pivot_work *work, uint32_t i, double *direction, double sign,
                         block_search *search)
{
    const scaled_row *row = &work->rows[i];
    const double *x = work->point;
    if (row->state == ROW_ACTIVE) {
        const double rise = sign * direction[i];
        const double narrowing = -sign * row->friction * direction[row->normal];
        work->speed_rates[i] = 0;
        consider(search, (block){i, ROW_AT_LOW, x[i] - low_bound(row, x), narrowing - rise},
                 work->tolerance);
        consider(search, (block){i, ROW_AT_HIGH, high_bound(row, x) - x[i], narrowing + rise},
                 work->tolerance);
        return;
    }
    const double rise =
        sign * (response_of(work, i, direction) + row->handicap * direction[work->n]);
    work->speed_rates[i] = rise;
    if (row->state != ROW_HELD && !is_open_friction(work, row)) {
        const bool must_not_fall = row->state == ROW_SPARE ? rise < 0 : row->state == ROW_AT_LOW;
        const double side = must_not_fall ? 1 : -1;
        consider(search, (block){i, ROW_ACTIVE, side * row->speed, -side * rise}, row->tolerance);
    }
}

// A contact opens only after its friction has let go. The two tie when the friction is 0.
static block friction_first(const pivot_work *work, block found, const double *direction,
                            double sign)
{
    const scaled_row *rows = work->rows;
    if (found.state == ROW_AT_LOW && rows[found.row].kind == PIVOT_CONTACT) {
        for (uint32_t f = rows[found.row].next_friction; f != NO_ROW; f = rows[f].next_friction) {
            if (rows[f].state == ROW_ACTIVE) {
                found.row = f;
                found.state = sign * direction[f] > 0 ? ROW_AT_HIGH : ROW_AT_LOW;
                break;
            }
        }
    }
    return found;
}

// Harris's test (1973): of the rows that block within tolerance of the first, the one that is met
// most squarely. So a redundant row, whose speed changes by rounding alone, never becomes active.
// Row n stands for the end of the path, and NO_ROW for a jam.
static block first_block(pivot_work *work, double *direction, double sign)
{
    const uint32_t n = work->n;
    const block end = {n, ROW_HELD, work->point[n], -sign * direction[n]};
    const double steepness = vector_largest(direction, n);
    block_search search = {work->blocks, 0,
                           min_double(longest_step * work->scale / steepness, DBL_MAX),
                           NOISE_SHARE * steepness, NOISE_SHARE * vector_largest(work->point, n)};
    if (end.rate > 0) {
        search.reach = min_double(search.reach, end.room / end.rate);
    }
    for (uint32_t i = 0; i < n; i++) {
        consider_row(work, i, direction, sign, &search);
    }
    if (end.rate > 0 && end.room / end.rate <= search.reach) {
        return end;
    }
    block best = {.row = NO_ROW};
    for (uint32_t k = 0; k < search.count; k++) {
        const block *b = &search.blocks[k];
        if (b->rate > best.rate && max_double(b->room, 0) / b->rate <= search.reach) {
            best = *b;
        }
    }
    return best.row == NO_ROW ? best : friction_first(work, best, direction, sign);
}

static void advance(pivot_work *work, const double *direction, double sign, double step)
{
    vector_add_scaled(work->point, direction, sign * step, work->n + 1);
    for (uint32_t i = 0; i < work->n; i++) {
        work->rows[i].speed += work->speed_rates[i] * step;
    }
}

// The friction of a contact that has just closed starts against its sliding.
static bool aim_friction(pivot_work *work, uint32_t contact)
{
    scaled_row *rows = work->rows;
    for (uint32_t f = rows[contact].next_friction; f != NO_ROW; f = rows[f].next_friction) {
        const row_state against = rows[f].speed > 0 ? ROW_AT_LOW : ROW_AT_HIGH;
        if (rows[f].state != against && fabs(rows[f].speed) > work->tolerance) {
            if (work->update_count == MAX_UPDATES) {
                return false;
            }
            rows[f].state = against;
            direction_freeing(work, work->slots[f]);
            replace_equation(work, work->slots[f], f);
        }
    }
    return true;
}

// The blocked row's new equation takes the driver's slot, and its old one drives.
static bool change_state(pivot_work *work, block found, driver *drive)
{
    if (work->update_count == MAX_UPDATES) {
        return false;
    }
    scaled_row *row = &work->rows[found.row];
    const bool closes = row->kind == PIVOT_CONTACT && row->state == ROW_AT_LOW;
    const bool falls =
        found.state == ROW_ACTIVE ? work->speed_rates[found.row] > 0 : found.state == ROW_AT_HIGH;
    const driver next = {work->slots[found.row], falls ? -1 : 1};
    row->state = found.state;
    replace_equation(work, drive->slot, found.row);
    *drive = next;
    work->result.pivots++;
    return !closes || aim_friction(work, found.row);
}

static bool is_time_to_factor(const pivot_work *work, const double *direction)
{
    const uint32_t n = work->n;
    return work->update_count >= UPDATES_PER_FACTORING &&
           vector_largest(direction, n) * work->point[n] <
               steepest_factorable * (work->scale + vector_largest(work->point, n)) *
                   fabs(direction[n]);
}

bool follow_path(pivot_work *work, uint32_t max_pivots, double max_share)
{
    const uint32_t n = work->n;
    driver drive = {n, -1};
    for (uint32_t pivots = 0; pivots <= max_pivots; pivots++) {
        double *direction = direction_freeing(work, drive.slot);
        if (is_time_to_factor(work, direction)) {
            drive = (driver){n, drive.sign * direction[n] > 0 ? 1 : -1};
            if (!factor_basis(work)) {
                return false;
            }
            direction = direction_freeing(work, n);
        }
        const block found = first_block(work, direction, drive.sign);
        if (found.row == NO_ROW) {
            return false;
        }
        advance(work, direction, drive.sign, max_double(found.room, 0) / found.rate);
        if (found.row == n) {
            return true;
        }
        if (!(work->point[n] <= max_share) || !change_state(work, found, &drive)) {
            return false;
        }
    }
    return false;
}
