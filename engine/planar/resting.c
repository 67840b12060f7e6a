// The exact forces on resting contacts and joints, held steady over an interval.
//
// Each bond pushes along the mean of how it lies at the two ends of the interval, just hard enough
// to have its gap again at the far end. The rule is the same backwards in time, so what swings or
// slides along a curve neither gains nor loses energy. Where nothing turns it is the closed form.
#include "planar/slice.h"

// How far a bond may turn, or its swing advance, in one interval. Errors go as the square of it.
// It widens as a cluster's work mounts, by this much work for each further turn.
static const double finest_turn = 0.02;
static const double coarsest_turn = 0.4;
static const double work_per_turn = 200;

// A bond that turns by less is straight.
static const double least_turn = 1e-7;

// Slower than this a contact is not sliding, and a bond is not closing.
static const double least_speed_m_s = 1e-5;

// A smaller correction to a row is rounding, and could ask a wedged body for the impossible.
static const double least_correction_m_s = 1e-10;

static const double shortest_interval_s = 1e-5;

// Added to a slip, this many times itself cannot be stopped within an interval.
static const double unstoppable = 1e4;

enum {
    MOST_CORRECTIONS = 4
};

typedef struct interval {
    slice *work;
    double span_s;
    bool follows_curves;
    bool keeps_sliding; ///< To learn how fast each slip slows.
} interval;

void note_sliding(slice *work)
{
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        bond *tie = &work->cluster.bonds.items[i];
        tie->is_sliding =
            fabs(speed_now(work, tie, ROW_SLIDING)) > least_speed_m_s * work->planar->metre;
    }
}

// Stops what the resolver has left closing, all at once and without bounce.
static void settle(slice *work)
{
    cluster *group = &work->cluster;
    bool is_closing = false;
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        const double speed = speed_now(work, tie, ROW_NORMAL);
        tie->is_held = true;
        is_closing |=
            (bond_is_two_way(tie) ? fabs(speed) : -speed) > least_speed_m_s * work->planar->metre;
    }
    if (!is_closing) {
        return;
    }
    note_sliding(work);
    if (lay_rows(work, work->planar->base.impacts.law != ORR_IMPACT_NEWTON)) {
        solve_rows(work);
        if (!group->is_inexact) {
            note_solved_bonds(work);
        }
        for (uint32_t i = 0; i < group->members.count && !group->is_inexact; i++) {
            member *each = &group->members.items[i];
            work->bodies[each->body].velocity =
                d3_add(work->bodies[each->body].velocity, each->gain);
            each->gain = D3_ZERO;
        }
    }
}

// Where a bond's bodies will be and how they will move at the end, if the gains are right.
static void predict(const interval *over, const bond *tie, pose2 poses[2], orr_vec3 velocities[2])
{
    const slice *work = over->work;
    for (int side = 0; side < 2; side++) {
        const planar_body *body = &work->bodies[tie->bodies[side]];
        const member *moved = member_of(work, tie->bodies[side]);
        poses[side] = moved ? moved->end : pose_at(body, work->now_s + over->span_s);
        velocities[side] =
            moved ? d3_add(body->velocity, moved->gain) : velocity_at(body, work->now_s);
    }
}

static void predict_ends(const interval *over)
{
    const cluster *group = &over->work->cluster;
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        const planar_body *body = &over->work->bodies[each->body];
        each->end = pose_moved(
            body->pose, d3_scale(d3_add_scaled(body->velocity, each->gain, 0.5), over->span_s));
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        if (tie->is_held) {
            pose2 poses[2];
            orr_vec3 velocities[2];
            predict(over, tie, poses, velocities);
            tie->end = bond_lie_at(tie, poses);
        }
    }
}

// What a row's speed lacks of saying how the bond will be at the end.
static double correction(const interval *over, const bond *tie, bond_row which,
                         const pivot_row *row)
{
    pose2 poses[2];
    orr_vec3 velocities[2];
    predict(over, tie, poses, velocities);
    const double seen =
        d3_dot(row->jacobian[0], velocities[0]) + d3_dot(row->jacobian[1], velocities[1]);
    const double speed = speed_now(over->work, tie, which);
    if (which != ROW_NORMAL) {
        const bool slides = fabs(speed) > least_speed_m_s * over->work->planar->metre;
        return bond_speed(tie, &tie->end, which, velocities) - seen +
               (over->keeps_sliding && slides ? unstoppable * speed : 0);
    }
    // What is left of an approach is stopped, not turned round. A hair's gap is let close.
    if (bond_is_two_way(tie)) {
        return 2 * (tie->end.gap - tie->now.gap) / over->span_s - speed - seen;
    }
    const double kept = over->follows_curves ? min_double(tie->now.gap, 0) : tie->now.gap;
    return 2 * (tie->end.gap - kept) / over->span_s - min_double(speed, 0) - seen;
}

// Returns the greatest change that it made to the last prediction, as a speed.
static double solve_interval(const interval *over)
{
    slice *work = over->work;
    cluster *group = &work->cluster;
    predict_ends(over);
    if (!lay_rows(work, true)) {
        return 0;
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        const double least =
            least_correction_m_s * work->planar->metre +
            2 * bond_rounding(tie, work->bodies[tie->bodies[1]].pose.position) / over->span_s;
        for (bond_row which = ROW_NORMAL; which < BOND_ROWS; which++) {
            if (tie->rows[which]) {
                pivot_row *row = &work->rows.items[tie->rows[which] - 1];
                const double added = correction(over, tie, which, row);
                row->free_speed += fabs(added) > least ? added : 0;
            }
        }
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        group->members.items[i].last_gain = group->members.items[i].gain;
    }
    solve_rows(work);
    double change = 0;
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        const orr_vec3 by = d3_abs(d3_sub(each->gain, each->last_gain));
        change = max_double(change, by.x + by.y + by.z * work->planar->metre);
    }
    return change;
}

// Takes the longest equal share of the slice's rest that is within `most_s`, unless `exactly`.
static void shorten(interval *over, double most_s, bool exactly)
{
    slice *work = over->work;
    cluster *group = &work->cluster;
    const double rest_s = group->end_s - work->now_s;
    most_s = max_double(most_s, shortest_interval_s);
    const double span_s = exactly ? min_double(most_s, rest_s) : rest_s / ceil(rest_s / most_s);
    const double share = span_s / over->span_s;
    over->span_s = span_s;
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        pull_member(work, each, span_s);
        each->kick = d3_scale(each->pull, span_s);
        each->gain = d3_scale(each->gain, share);
    }
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        for (int row = 0; row < BOND_ROWS; row++) {
            group->bonds.items[i].impulses[row] *= share;
        }
    }
}

// The angle through which a bond's normal or either of its anchors turns in the interval.
static double turn_of_bond(const interval *over, const bond *tie)
{
    const slice *work = over->work;
    double turn = d2_length(d2_sub(tie->end.normal, tie->now.normal));
    for (int side = 0; side < 2; side++) {
        const member *moved = member_of(work, tie->bodies[side]);
        const double spin = velocity_at(&work->bodies[tie->bodies[side]], work->now_s).z;
        if (d2_length_squared(tie->anchors[side]) >
            work->planar->touching * work->planar->touching) {
            turn = max_double(turn, fabs(spin + (moved ? moved->gain.z / 2 : 0)) * over->span_s);
        }
    }
    return turn;
}

// Under load a bond swings its bodies like a pendulum. This is the phase that they gain.
static double swing_of_bond(const interval *over, const bond *tie)
{
    const bool is_round = tie->form == BOND_INSIDE || tie->form == BOND_OUTSIDE;
    const double span = fabs(tie->radii[0] + tie->radii[1] + tie->now.gap);
    double response = 0;
    for (int side = 0; side < 2; side++) {
        const planar_body *body = &over->work->bodies[tie->bodies[side]];
        response += body->inverse_inertia * d2_length(tie->anchors[side]) +
                    (is_round && span > 0 ? body->inverse_mass / span : 0);
    }
    return sqrt(fabs(tie->impulses[ROW_NORMAL]) * over->span_s * response);
}

// The greatest turn or swing of any bond that bears load; 0 if all are straight.
static double greatest_turn(const interval *over)
{
    const cluster *group = &over->work->cluster;
    double greatest = 0;
    predict_ends(over);
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        const bond *tie = &group->bonds.items[i];
        const double turn = tie->is_held ? turn_of_bond(over, tie) : 0;
        if (turn > least_turn) {
            greatest = max_double(greatest, max_double(turn, swing_of_bond(over, tie)));
        }
    }
    return greatest;
}

// The share of the interval after which the first slip is over, as the rows were last solved.
static double share_to_first_stop(const interval *over)
{
    const slice *work = over->work;
    const double least = least_speed_m_s * work->planar->metre;
    double share = 2;
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        const bond *tie = &work->cluster.bonds.items[i];
        for (bond_row which = ROW_SLIDING; which < BOND_ROWS && bond_bears_load(tie); which++) {
            const double slip = tie->rows[which] ? speed_now(work, tie, which) : 0;
            if (fabs(slip) > least) {
                const double left = work->rows.items[tie->rows[which] - 1].speed / slip -
                                    (over->keeps_sliding ? unstoppable : 0);
                share = left < 1e-6 ? min_double(share, 1 / (1 - left)) : share;
            }
        }
    }
    return share;
}

// Ends the interval where friction ends a slip, so that a body stops at the right place.
static void end_at_first_stop(interval *over)
{
    if (share_to_first_stop(over) > 1.5) {
        return;
    }
    over->keeps_sliding = true;
    solve_interval(over);
    const double share = over->work->cluster.is_inexact ? 1 : share_to_first_stop(over);
    over->keeps_sliding = false;
    if (share < 1) {
        shorten(over, share * over->span_s, true);
    }
    solve_interval(over);
}

// A contact that static friction cannot hold rubs by the dynamic from the start.
static bool break_loose(slice *work)
{
    bool any = false;
    for (uint32_t i = 0; i < work->cluster.bonds.count; i++) {
        bond *tie = &work->cluster.bonds.items[i];
        if (tie->rows[ROW_SLIDING] && !tie->is_sliding && bond_bears_load(tie) &&
            tie->dynamic_friction < tie->static_friction &&
            fabs(work->rows.items[tie->rows[ROW_SLIDING] - 1].speed) >
                least_speed_m_s * work->planar->metre) {
            tie->is_sliding = true;
            any = true;
        }
    }
    return any;
}

static void follow_curves(interval *over)
{
    slice *work = over->work;
    const double allowed = min_double(
        finest_turn * (1 + (work->cluster.work + 8.0 * work->rows.count) / work_per_turn),
        coarsest_turn);
    double turn = greatest_turn(over);
    // A turn of a radian or more is measured short, so look again.
    for (int i = 0; i < MOST_CORRECTIONS && turn > allowed * (i ? 2 : 1); i++) {
        shorten(over, over->span_s * allowed / turn, false);
        solve_interval(over);
        turn = greatest_turn(over);
    }
    end_at_first_stop(over);
    for (int i = 0; i < MOST_CORRECTIONS && turn > 0 && !work->cluster.is_inexact; i++) {
        if (solve_interval(over) * turn < least_correction_m_s * work->planar->metre) {
            break;
        }
    }
}

double hold_exactly(slice *work, bool follows_curves)
{
    cluster *group = &work->cluster;
    interval over = {work, group->end_s - work->now_s, follows_curves, false};
    settle(work);
    bool holds_any = false;
    for (uint32_t i = 0; i < group->bonds.count; i++) {
        bond *tie = &group->bonds.items[i];
        tie->is_held =
            bond_is_two_way(tie) || speed_now(work, tie, ROW_NORMAL) <= resting_speed(work, tie);
        holds_any |= tie->is_held;
    }
    for (uint32_t i = 0; i < group->members.count; i++) {
        member *each = &group->members.items[i];
        // Drag depends on the velocity, which a bond may just have changed.
        if (group->bonds.count > 0 || group->end_s < work->end_s) {
            pull_member(work, each, over.span_s);
        }
        each->kick = d3_scale(each->pull, over.span_s);
        each->gain = holds_any ? D3_ZERO : each->kick;
    }
    if (holds_any && !group->is_inexact) {
        note_sliding(work);
        recall_loads(work, over.span_s);
        solve_interval(&over);
        if (break_loose(work)) {
            solve_interval(&over);
        }
        if (follows_curves) {
            follow_curves(&over);
        }
    }
    if (group->is_inexact) {
        return 0;
    }
    remember_loads(work, over.span_s);
    note_solved_bonds(work);
    for (uint32_t i = 0; i < group->members.count; i++) {
        const member *each = &group->members.items[i];
        work->bodies[each->body].flight.acceleration = d3_scale(each->gain, 1 / over.span_s);
    }
    return over.span_s;
}
