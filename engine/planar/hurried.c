// Holding a cluster whose impacts come too thick to be taken one by one.
//
// Forces act as one kick, and one solve stops every gap from closing further than it can, as in
// Stewart and Trinkle's time stepping (1996). The bodies then go straight, so a later impact needs
// no new forces. It can lose energy but not gain it.
#include "planar/slice.h"

// Going straight, a body strays from a bond that turns. These limit how far.
static const double greatest_turn = 0.25;
static const double shortest_interval_s = 1.0 / 500;
static const double jointed_interval_s = 1.0 / 240;

static double interval_of(const slice *work)
{
    const double rest_s = work->cluster.end_s - work->now_s;
    double rate = 0;
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        if (tie->kind != BOND_CONTACT) {
            rate = max_double(rate, 1 / jointed_interval_s);
            for (int side = 0; side < 2; side++) {
                rate = max_double(rate,
                                  fabs(work->bodies[tie->bodies[side]].velocity.z) / greatest_turn);
            }
        }
    }
    const double count = ceil(rest_s * min_double(rate, 1 / shortest_interval_s) * (1 - 1e-6));
    return rest_s / max_double(count, 1);
}

// Returns the mean time for which forces act. A body that nothing holds keeps its parabola.
static double kick_members(slice *work, double span_s)
{
    cluster *group = &work->cluster;
    const double until_s = work->now_s + span_s;
    double sum_s = 0;
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        flight *way = &work->bodies[each->body].flight;
        const double owed_s = until_s - max_double(way->kicked_until_s, work->now_s);
        each->kick = D3_ZERO;
        if (owed_s <= 0) {
            continue;
        }
        pull_member(work, each, owed_s);
        if (each->is_held || way->kicked_until_s > work->now_s) {
            each->kick = d3_scale(each->pull, owed_s);
            way->kicked_until_s = until_s;
        } else {
            way->acceleration = each->pull;
        }
        sum_s += owed_s;
    }
    return sum_s / group->members.count;
}

static void solve_gaps(slice *work, double span_s)
{
    if (!lay_rows(work, true)) {
        return;
    }
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        if (tie->is_held && !bond_is_two_way(tie)) {
            work->rows.items[tie->rows[ROW_NORMAL] - 1].free_speed +=
                max_double(tie->now.gap, 0) / span_s;
        }
    }
    solve_rows(work);
    if (work->cluster.is_inexact) {
        keep_out_of_walls(work);
    }
}

double hold_in_a_hurry(slice *work)
{
    cluster *group = &work->cluster;
    const double span_s = interval_of(work);
    const double until_s = interval_end(work, span_s);
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        tie->end = tie->now;
        tie->is_held = bond_is_two_way(tie) || group->pace == PACE_DULL ||
                       speed_now(work, tie, ROW_NORMAL) <= 2 * hurried_speed(work);
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        group->members.items[i].gain = D3_ZERO;
    }
    note_held_members(work);
    note_sliding(work);
    const double kicked_s = kick_members(work, until_s - work->now_s);
    const bool bears_weight = kicked_s > span_s / 2;
    recall_loads(work, bears_weight ? span_s : 0);
    solve_gaps(work, span_s);
    note_solved_bonds(work);
    if (bears_weight) {
        remember_loads(work, span_s);
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        planar_body *body = &work->bodies[group->members.items[i].body];
        body->velocity = d3_add(body->velocity, group->members.items[i].gain);
    }
    return until_s;
}
