// One sweep over framed joints: the locked block, then friction, springs, motors and limits.
#ifndef ORRERY_RIGID_KERNELS_JOINT_SOLVE_H
#define ORRERY_RIGID_KERNELS_JOINT_SOLVE_H

#include "rigid/kernels/joint_gauges.h"
#include "rigid/kernels/joint_prepare.h"

// Less the part of the locked impulses that only answers the gauges' and the friction. Softness
// spares that part, or a small body on a long arm would sag far whenever a motor or a limit held
// it.
MATH_INLINE void find_reactions(float *row, lane reactions[6])
{
    const bool has_friction = *indices(JOINT(row, extras)) & JOINT_HAS_FRICTION;
    EACH_COORDINATE (i) {
        reactions[i] = lane_of(0);
        if (has_friction) {
            reactions[i] = times_three(JOINT(row, swept), i, 3, load3(JOINT(row, friction)));
        }
    }
    for (uint32_t index = 0, left = gauges_in_use(row); left; index++, left >>= 1) {
        if (left & 1) {
            const float *gauge = gauge_at(row, index);
            const lane impulse = gauge_impulse(gauge);
            EACH_COORDINATE (i) {
                reactions[i] = reactions[i] + load_column(GAUGE(gauge, effect), i) * impulse;
            }
        }
    }
}

// Leaves in `joint` the impulse with the locks held, and the speeds that follow.
MATH_INLINE void solve_locks(const solver *work, float *row, bool relaxes, const lane before[6],
                             joint_sweep *joint)
{
    lane error[6];
    lane change[6];
    EACH_COORDINATE (i) {
        error[i] = joint->speed[i] * load_column(JOINT(row, is_locked), i);
        if (!relaxes) {
            error[i] = error[i] + load_column(JOINT(row, bias), i);
        }
    }
    times_six(JOINT(row, swept), error, change);
    if (!relaxes) {
        lane reactions[6];
        find_reactions(row, reactions);
        EACH_COORDINATE (i) {
            change[i] = change[i] - (before[i] + change[i] + reactions[i]) *
                                        lane_of(1 - work->framed_joint.kept_share);
        }
    }
    EACH_COORDINATE (i) {
        joint->impulse[i] = lane_select(is_set(load_column(JOINT(row, is_locked), i)),
                                        before[i] + change[i], before[i]);
        change[i] = joint->impulse[i] - before[i];
        joint->effect[i] = lane_of(0);
    }
    if (gauges_in_use(row) || *indices(JOINT(row, extras)) & JOINT_HAS_FRICTION) {
        lane gained[6];
        times_six(JOINT(row, response), change, gained);
        EACH_COORDINATE (i) {
            joint->speed[i] = joint->speed[i] + gained[i];
        }
    }
}

// What the gauges hold is part of the joint's impulse. If they kept it when that is cut, it would
// come back as a kick each time that their directions turn.
MATH_INLINE void scale_gauge_impulses(float *row, lane share)
{
    for (uint32_t index = 0, left = gauges_in_use(row); left; index++, left >>= 1) {
        if (left & 1) {
            scale_gauge_forces(gauge_at(row, index), share);
        }
    }
}

// The relaxed impulse is the true load. A joint that it breaks gives what it could bear in this
// substep, and nothing after. Returns the share of the impulse that is left.
MATH_INLINE lane test_strength(float *row, bool relaxes, lane impulse[6])
{
    const lane was_whole = lane_load(JOINT(row, is_whole));
    lane share = was_whole;
    if (relaxes) {
        const lane force = lane_load(JOINT(row, max_force));
        const lane torque = lane_load(JOINT(row, max_torque));
        const lane least = lane_of(1e-30F);
        const lane load = lane_max(l3_length(three_of(impulse)) / lane_max(force, least),
                                   l3_length(in_world(row, 3, impulse)) / lane_max(torque, least));
        share = share / lane_max(load, lane_of(1));
        lane_store(JOINT(row, is_whole),
                   lane_select(lane_less(lane_of(1), load), lane_of(0), was_whole));
    }
    EACH_COORDINATE (i) {
        impulse[i] = impulse[i] * share;
    }
    scale_gauge_impulses(row, share);
    return share;
}

MATH_INLINE void pay(const float *end, lane sign, lane_motion *body)
{
    body->linear = l3_add_scaled(body->linear, load3(COLUMN(end, joint_end, velocity_owed)), sign);
    body->angular = l3_add_scaled(body->angular, load3(COLUMN(end, joint_end, spin_owed)), sign);
}

// What a break takes back went in along the old rows and comes out along the new. The difference
// is paid at once, or it would stay as a kick.
MATH_INLINE void pay_for_break(float *end, lane sign, lane share, lane_motion *body)
{
    pay(end, sign * (lane_of(1) - share), body);
    float *velocity = COLUMN(end, joint_end, velocity_owed);
    float *spin = COLUMN(end, joint_end, spin_owed);
    store3(velocity, l3_scale(load3(velocity), share));
    store3(spin, l3_scale(load3(spin), share));
}

MATH_INLINE void read_speeds(float *row, const lane_motion *a, const lane_motion *b,
                             joint_sweep *joint)
{
    const lane3 relative[2] = {l3_neg(relative_motion(row, a, b)), l3_sub(a->angular, b->angular)};
    EACH_COORDINATE (i) {
        joint->speed[i] = l3_dot(joint_axis(row, i), relative[i / 3]);
    }
}

// The locks take up what the gauges and the friction have done in this sweep.
MATH_INLINE void answer_gauges(const float *row, joint_sweep *joint)
{
    EACH_COORDINATE (i) {
        joint->impulse[i] =
            joint->impulse[i] - joint->effect[i] * load_column(JOINT(row, is_locked), i);
    }
}

MATH_INLINE void apply_sweep(const solver *work, float *row, const lane_motion *a,
                             const lane_motion *b, const lane before[6], const lane after[6])
{
    lane change[6];
    EACH_COORDINATE (i) {
        change[i] = after[i] - before[i];
    }
    store_six(JOINT(row, impulse), after);
    push_joint(work, row, a, b, change);
}

// A long rail that whirls is always far out in its locks, so those do not count. Nor does a
// distance: a cable that is hauled in does work.
MATH_INLINE lane_mask find_torn(const solver *work, float *row)
{
    lane is_torn = lane_load(JOINT(row, is_torn)) * (lane_of(1) - lane_load(JOINT(row, is_rail)));
    for (uint32_t index = 0; index < ORR_ABOUT_X; index++) {
        if (*indices(JOINT(row, limits)) >> index & 1) {
            const float *gauge = gauge_at(row, index);
            const lane position = lane_load(GAUGE(gauge, position));
            const lane beyond = lane_max(lane_load(GAUGE(gauge, given.limit.min)) - position,
                                         position - lane_load(GAUGE(gauge, given.limit.max)));
            const lane most = lane_of(work->max_pull_speed / work->framed_joint.bias_rate);
            const lane_mask is_spared = lane_either(
                limit_is_soft(gauge), is_set(load_column(JOINT(row, is_locked), index)));
            is_torn = lane_select(lane_less(most, lane_select(is_spared, lane_of(0), beyond)),
                                  lane_of(1), is_torn);
        }
    }
    return is_set(is_torn * lane_load(JOINT(row, is_whole)));
}

// A torn joint gives up its closing speed along the rows that gave it, before they turn. Else some
// would be left across the new rows, and a spinning pair would wind itself up as a skater does.
static void stop_closing(const solver *work, float *row, lane_mask is_torn)
{
    const lane_motion a = gather_side(work->velocity, SIDE_A(row));
    const lane_motion b = gather_side(work->velocity, SIDE_B(row));
    joint_sweep joint;
    lane before[6];
    read_speeds(row, &a, &b, &joint);
    load_six(JOINT(row, impulse), before);
    solve_locks(work, row, true, before, &joint);
    for (uint32_t index = 0; index < ORR_ABOUT_X; index++) {
        if (*indices(JOINT(row, limits)) >> index & 1) {
            gauge_sweep at = start_gauge(gauge_at(row, index), 0, &joint);
            float *limit_force = GAUGE(at.gauge, given.limit_force);
            const lane held = lane_load(limit_force);
            solve_limit(work, &at, 0, true);
            lane_store(limit_force, lane_select(is_torn, lane_load(limit_force), held));
            finish_gauge(&at, 0, &joint);
        }
    }
    answer_gauges(row, &joint);
    EACH_COORDINATE (i) {
        joint.impulse[i] = lane_select(is_torn, joint.impulse[i], before[i]);
    }
    apply_sweep(work, row, &a, &b, before, joint.impulse);
}

static void sweep_joint(const solver *work, float *row, constraint_pass pass)
{
    lane_motion a = gather_side(work->velocity, SIDE_A(row));
    lane_motion b = gather_side(work->velocity, SIDE_B(row));
    if (pass == PASS_SOLVE && work->joint_sweep == 0) {
        pay(JOINT(row, a), lane_of(1), &a);
        pay(JOINT(row, b), lane_of(-1), &b);
    }
    joint_sweep joint;
    lane before[6];
    read_speeds(row, &a, &b, &joint);
    load_six(JOINT(row, impulse), before);
    solve_locks(work, row, pass != PASS_SOLVE, before, &joint);
    if (*indices(JOINT(row, extras)) & JOINT_HAS_FRICTION) {
        solve_friction(row, &joint);
    }
    for (uint32_t gauge = 0, left = gauges_in_use(row); left; gauge++, left >>= 1) {
        if ((left & 1) && gauge_is_linear(gauge)) {
            solve_gauge(work, row, gauge, 0, pass, &joint);
        } else if (left & 1) {
            solve_gauge(work, row, gauge, 3, pass, &joint);
        }
    }
    answer_gauges(row, &joint);
    if (*indices(JOINT(row, extras)) & JOINT_CAN_BREAK) {
        const lane share = test_strength(row, pass != PASS_SOLVE, joint.impulse);
        if (pass != PASS_SOLVE) {
            pay_for_break(JOINT(row, a), lane_of(1), share, &a);
            pay_for_break(JOINT(row, b), lane_of(-1), share, &b);
        }
    }
    apply_sweep(work, row, &a, &b, before, joint.impulse);
}

MATH_INLINE void solve_framed_joints(const solver *work, const span *run, constraint_pass pass)
{
    for (uint32_t at = 0; at < run->count; at += LANE_COUNT) {
        float *row = lanes_at(run->rows, WORDS_IN(joint_row), at);
        if (pass != PASS_SOLVE) {
            const lane_mask is_torn = find_torn(work, row);
            if (lane_bits(is_torn)) {
                stop_closing(work, row, is_torn);
            }
            follow_substep(work, row);
        }
        sweep_joint(work, row, pass);
        if (pass == PASS_LAST_RELAX) {
            keep_results(work, lanes_at(run->batches, WORDS_IN(ball_joint), at), row);
        }
    }
}

#endif
