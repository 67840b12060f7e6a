// A cluster's held bonds as rows for the pivoting solver, and the loads that it starts from.
#include "planar/slice.h"

enum {
    WALL_SWEEPS = 16
};

// Drag takes back part of what a bond gives. The floor keeps the rows' matrix well scaled.
static const double least_mobility = 1.0 / 32;

// Past this the solver cannot tell a heavy body from a wall. A fallback takes it to be lighter.
static const double greatest_mass_ratio = 1e6;

// Redundant rows agree only this well once their curves are taken in.
static const double speed_tolerance_m_s = 1e-9;

static double friction_of(const bond *tie, bond_row row)
{
    if (row == ROW_ROLLING) {
        return tie->rolling_radius > 0 ? tie->rolling_friction : 0;
    }
    return tie->is_sliding ? min_double(tie->dynamic_friction, tie->static_friction)
                           : tie->static_friction;
}

static void lay_row(slice *work, bond *tie, bond_row which)
{
    pivot_row *row = &work->rows.items[work->rows.count++];
    tie->rows[which] = work->rows.count;
    *row = (pivot_row){.kind = bond_is_two_way(tie) ? PIVOT_JOINT : PIVOT_CONTACT,
                       .impulse = tie->impulses[which]};
    if (which != ROW_NORMAL) {
        row->kind = PIVOT_FRICTION;
        row->normal = tie->rows[ROW_NORMAL] - 1;
        row->friction = friction_of(tie, which);
    }
    for (int side = 0; side < 2; side++) {
        const planar_body *body = &work->bodies[tie->bodies[side]];
        const member *moved = member_of(work, tie->bodies[side]);
        row->body[side] = moved ? body->flight.member - 1 : PIVOT_NO_BODY;
        row->jacobian[side] = d3_scale(d3_add(bond_jacobian(tie, &tie->now, which, side),
                                              bond_jacobian(tie, &tie->end, which, side)),
                                       0.5);
        row->free_speed += d3_dot(row->jacobian[side], moved ? d3_add(body->velocity, moved->kick)
                                                             : velocity_at(body, work->now_s));
    }
}

static void lay_bodies(slice *work)
{
    const cluster *group = &work->cluster;
    double lightest = 0;
    for (uint32_t i = 0; i < group->members.count && group->pace != PACE_EXACT; i++) {
        lightest = max_double(lightest, work->bodies[group->members.items[i].body].inverse_mass);
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        const planar_body *body = &work->bodies[each->body];
        const double lightening =
            max_double(lightest / (greatest_mass_ratio * body->inverse_mass), 1);
        work->pivot_bodies.items[i] = (pivot_body){
            lightening * body->inverse_mass * max_double(each->mobility, least_mobility),
            lightening * body->inverse_inertia * max_double(each->turning_mobility, least_mobility),
            D3_ZERO};
    }
}

bool lay_rows(slice *work, bool with_friction)
{
    cluster *group = &work->cluster;
    work->rows.count = 0;
    if (!list_reserve(work, &work->rows, (size_t)BOND_ROWS * group->bonds.count) ||
        !list_reserve(work, &work->pivot_bodies, group->members.count)) {
        return false;
    }
    lay_bodies(work);
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        for (bond_row row = ROW_NORMAL; row < BOND_ROWS; row++) {
            tie->rows[row] = 0;
            if (tie->is_held &&
                (row == ROW_NORMAL || (with_friction && friction_of(tie, row) > 0))) {
                lay_row(work, tie, row);
            }
        }
    }
    return true;
}

double row_response(const slice *work, const pivot_row *row)
{
    double response = 0;
    for (int side = 0; side < 2; side++) {
        if (row->body[side] != PIVOT_NO_BODY) {
            const pivot_body *body = &work->pivot_bodies.items[row->body[side]];
            response +=
                d3_dot(row->jacobian[side],
                       response_to(body->inverse_mass, body->inverse_inertia, row->jacobian[side]));
        }
    }
    return response;
}

// Pushes the one movable side of a contact until it no longer closes. Returns whether it had to.
static bool push_off_wall(slice *work, const pivot_row *row)
{
    const int side = row->body[0] == PIVOT_NO_BODY;
    const pivot_body *body = &work->pivot_bodies.items[row->body[side]];
    member *pushed = &work->cluster.members.items[row->body[side]];
    const double speed =
        row->free_speed + d3_dot(row->jacobian[side], d3_sub(pushed->gain, pushed->kick));
    if (speed >= 0) {
        return false;
    }
    pushed->gain = d3_sub_scaled(
        pushed->gain, response_to(body->inverse_mass, body->inverse_inertia, row->jacobian[side]),
        speed / row_response(work, row));
    return true;
}

void keep_out_of_walls(slice *work)
{
    const body_record *records = work->planar->base.bodies.items;
    bool has_pushed = true;
    for (int sweep = 0; sweep < WALL_SWEEPS && has_pushed; sweep++) {
        has_pushed = false;
        for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
            const bond *tie = &work->cluster.bonds.items[i];
            if (tie->is_held && tie->kind == BOND_CONTACT &&
                records[tie->bodies[0]].motion == ORR_MOTION_STATIC) {
                has_pushed |= push_off_wall(work, &work->rows.items[tie->rows[ROW_NORMAL] - 1]);
            }
        }
    }
}

// If nothing closes, no impulse at all is the solution.
static bool is_solved_already(slice *work)
{
    for (uint32_t i = 0; i < work->rows.count; i++) {
        const pivot_row *row = &work->rows.items[i];
        if (row->kind == PIVOT_JOINT ? row->free_speed != 0
                                     : row->kind == PIVOT_CONTACT && row->free_speed < 0) {
            return false;
        }
    }
    for (uint32_t i = 0; i < work->rows.count; i++) {
        work->rows.items[i].impulse = 0;
        work->rows.items[i].speed = work->rows.items[i].free_speed;
    }
    return true;
}

static void pivot(slice *work)
{
    planar_system *planar = work->planar;
    const pivot_problem problem = {.bodies = work->pivot_bodies.items,
                                   .rows = work->rows.items,
                                   .body_count = work->cluster.members.count,
                                   .row_count = work->rows.count,
                                   .speed_tolerance = speed_tolerance_m_s * planar->metre,
                                   .diagnosis = planar->diagnosis,
                                   .diagnosis_size = sizeof planar->diagnosis};
    if (!list_reserve(work, &work->pivot_memory,
                      pivot_memory_size(problem.body_count, problem.row_count))) {
        return;
    }
    const pivot_result result = pivot_solve(&problem, work->pivot_memory.items);
    planar->base.fallbacks.failed_solves += result.outcome == PIVOT_FAILED;
    planar->base.fallbacks.large_islands += result.outcome == PIVOT_TOO_LARGE;
    work->cluster.is_inexact = result.outcome != PIVOT_EXACT;
    const double passes = 1 + result.pivots / 8.0 + (work->cluster.is_inexact ? 8 : 0);
    work->work += passes * problem.row_count;
}

void solve_rows(slice *work)
{
    cluster *group = &work->cluster;
    group->is_inexact = false;
    if (!is_solved_already(work)) {
        pivot(work);
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        each->gain = d3_add(each->kick, work->pivot_bodies.items[i].change);
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        for (int row = 0; row < BOND_ROWS; row++) {
            tie->impulses[row] = tie->rows[row] ? work->rows.items[tie->rows[row] - 1].impulse : 0;
        }
    }
}

// The later of two dynamic bodies, so that a plate does not have to remember all that is on it.
static planar_body *keeper_of(const slice *work, const bond *tie)
{
    const planar_body *second = &work->bodies[tie->bodies[1]];
    return &work->bodies[tie->bodies[second->inverse_mass > 0]];
}

static const remembered_load *load_of_bond(const slice *work, const bond *tie)
{
    const planar_body *keeper = keeper_of(work, tie);
    for (uint32_t i = 0; i < keeper->load_count; i++) {
        if (keeper->loads[i].key == tie->key) {
            return &keeper->loads[i];
        }
    }
    return NULL;
}

bool bore_load(const slice *work, const bond *tie)
{
    return load_of_bond(work, tie) != NULL;
}

void recall_loads(slice *work, double span_s)
{
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        bond *tie = &work->cluster.bonds.items[i];
        const remembered_load *load = tie->was_loaded ? load_of_bond(work, tie) : NULL;
        for (int row = 0; row < BOND_ROWS; row++) {
            tie->impulses[row] = load ? load->forces[row] * span_s : 0;
        }
    }
}

void remember_loads(slice *work, double span_s)
{
    const cluster *group = &work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        work->bodies[group->members.items[i].body].load_count = 0;
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        planar_body *keeper = keeper_of(work, tie);
        if (bond_bears_load(tie) && keeper->flight.member &&
            keeper->load_count < MOST_REMEMBERED_LOADS) {
            remembered_load *load = &keeper->loads[keeper->load_count++];
            load->key = tie->key;
            for (int row = 0; row < BOND_ROWS; row++) {
                load->forces[row] = tie->impulses[row] / span_s;
            }
        }
    }
}
