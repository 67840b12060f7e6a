// The kernels for ball joints. Unlike a contact's, a joint's arms turn with each substep.
//
// Inertia stays as it was when the step began. For a slender body that is not enough: a torque at
// right angles to the turned arm has a part along the old long axis, about which the body turns a
// thousand times more easily, and a rope would spin itself to pieces. So spin about that axis is
// carried along with it. With e the axis, scaled by slenderness, and d how far it has moved, the
// true spin is w + d (e . w), and a torque t acts as t + e (d . t). Other bodies have e = 0,
// and so do turners, whose inertia follows them.
#ifndef ORRERY_RIGID_KERNELS_BALLS_H
#define ORRERY_RIGID_KERNELS_BALLS_H

#include "rigid/kernels/turning.h"

typedef struct ball_end {
    vec3 start_arm;
    /// What the next substep's warm start lacks, because it repeats torques made with the old arm.
    vec3 spin_owed;
    vec3 long_axis, axis_drift;
} ball_end;

typedef struct ball_row {
    sides_row sides;
    vec3 start_offset; ///< From a's centre to b's.
    sym3 mass;
    vec3 bias; ///< The speed at which the anchors should close, towards a's.
    vec3 impulse;
    float slenderness; ///< 0 unless either body is slender, or a turner.
    ball_end a, b;
} ball_row;

// One body's share of a row. Where no lane is slender, the terms for that are skipped: they are 0.
typedef struct ball_side {
    float *side, *end;
    bool is_slender;
} ball_side;

MATH_INLINE lane3 torque_at(ball_side at, lane3 impulse)
{
    const lane3 torque = l3_cross(side_arm(at.side), impulse);
    if (!at.is_slender) {
        return torque;
    }
    return l3_add_scaled(torque, load3(COLUMN(at.end, ball_end, long_axis)),
                         l3_dot(load3(COLUMN(at.end, ball_end, axis_drift)), torque));
}

MATH_INLINE lane3 anchor_velocity(ball_side at, const lane_motion *body)
{
    lane3 spin = body->angular;
    if (at.is_slender) {
        spin = l3_add_scaled(spin, load3(COLUMN(at.end, ball_end, axis_drift)),
                             l3_dot(load3(COLUMN(at.end, ball_end, long_axis)), spin));
    }
    return l3_at_arm(body->linear, spin, side_arm(at.side));
}

MATH_INLINE lane_sym anchor_response(ball_side at)
{
    lane_sym inertia = side_inverse_inertia(at.side);
    if (at.is_slender) {
        const lane3 e = load3(COLUMN(at.end, ball_end, long_axis));
        const lane3 d = load3(COLUMN(at.end, ball_end, axis_drift));
        const lane3 give = lsym_apply(inertia, e);
        const lane3 u = l3_add_scaled(give, d, l3_dot(e, give) * lane_of(0.5F));
        const lane3 same = l3_mul(d, u);
        inertia = lsym_add(inertia, (lane_sym){same.x + same.x, same.y + same.y, same.z + same.z,
                                               d.x * u.y + d.y * u.x, d.x * u.z + d.z * u.x,
                                               d.y * u.z + d.z * u.y});
    }
    const lane3 masses = side_inverse_masses(at.side);
    lane_sym response = lsym_point_response(lane_of(-0.0F), inertia, side_arm(at.side));
    response.xx = masses.x + response.xx;
    response.yy = masses.y + response.yy;
    response.zz = masses.z + response.zz;
    return response;
}

MATH_INLINE void push_anchor(const solver *work, ball_side at, const lane_motion *body,
                             lane3 impulse)
{
    scatter_side(
        work, at.side, l3_add(body->linear, l3_mul(impulse, side_inverse_masses(at.side))),
        l3_add(body->angular, lsym_apply(side_inverse_inertia(at.side), torque_at(at, impulse))));
}

MATH_INLINE void set_mass_and_bias(const solver *work, float *row, ball_side a, ball_side b,
                                   lane3 offset)
{
    lane_sym response = lsym_add(anchor_response(a), anchor_response(b));
    // Keeps the matrix positive definite: in an empty lane, and for a tiny body on a long arm.
    const lane least = (response.xx + response.yy + response.zz) * lane_of(1e-6F) + lane_of(1e-30F);
    response.xx = response.xx + least;
    response.yy = response.yy + least;
    response.zz = response.zz + least;
    store_sym(COLUMN(row, ball_row, mass), lsym_inverse(response));
    const lane3 bias = l3_scale(l3_add(offset, l3_sub(side_arm(b.side), side_arm(a.side))),
                                lane_of(work->joint.bias_rate));
    lane share = lane_of(1);
    if (lane_bits(lane_less(lane_of(work->max_pull_speed * work->max_pull_speed),
                            l3_length_squared(bias)))) {
        // Some of the bias only makes up for what softness takes from the impulse; that is no
        // speed.
        const lane held = l3_length(lsym_apply(response, load3(COLUMN(row, ball_row, impulse))));
        const lane most =
            lane_of(work->max_pull_speed) + held * lane_of(1 / work->joint.kept_share - 1);
        share = lane_select(lane_less(most * most, l3_length_squared(bias)),
                            most * lane_inverse_or_zero(l3_length(bias)), share);
    }
    store3(COLUMN(row, ball_row, bias), l3_scale(bias, share));
}

// Returns the body's centre, and adds to `*slenderness`.
MATH_INLINE lane3 prepare_end(const solver *work, const uint32_t *slots, lane3 anchor, ball_side at,
                              lane *slenderness)
{
    const lane_pose start = gather_poses(work->bodies, slots);
    const lane3 arm = lquat_rotate(start.rotation, anchor);
    lane3 axis = long_axis(gather_inverse_moments(work->bodies, slots));
    // Locks leave a row of its inertia empty, and nothing to carry.
    const lane_sym inertia = side_inverse_inertia(at.side);
    lane carries =
        lane_select(lane_less(lane_of(0), lane_min(inertia.xx, lane_min(inertia.yy, inertia.zz))),
                    lane_of(1), lane_of(0));
    if (work->turner_count) {
        const lane is_turner = gather_turned(work, indices(COLUMN(at.side, side_row, read))).reach;
        carries = carries - carries * is_turner;
        *slenderness = *slenderness + is_turner;
    }
    axis = l3_scale(axis, carries);
    *slenderness = *slenderness + (axis.x + axis.y + axis.z);
    store3(COLUMN(at.side, side_row, arm), arm);
    store3(COLUMN(at.end, ball_end, start_arm), arm);
    store3(COLUMN(at.end, ball_end, spin_owed), l3_of(V3_ZERO));
    store3(COLUMN(at.end, ball_end, long_axis), lquat_rotate(start.rotation, axis));
    store3(COLUMN(at.end, ball_end, axis_drift), l3_of(V3_ZERO));
    return start.position;
}

static void prepare_balls(const solver *work, const span *run)
{
    for (uint32_t at = 0; at < run->count; at += LANE_COUNT) {
        const float *in = lanes_at(run->batches, WORDS_IN(ball_joint), at);
        float *row = lanes_at(run->rows, WORDS_IN(ball_row), at);
        const uint32_t *slots_a = indices(COLUMN(in, ball_joint, head.bodies[0]));
        const uint32_t *slots_b = indices(COLUMN(in, ball_joint, head.bodies[1]));
        // No axis has drifted yet.
        const ball_side a = {SIDE_A(row), COLUMN(row, ball_row, a), false};
        const ball_side b = {SIDE_B(row), COLUMN(row, ball_row, b), false};
        prepare_side(work, slots_a, run->sink, a.side);
        prepare_side(work, slots_b, run->sink, b.side);
        lane slenderness = lane_of(0);
        const lane3 centre_a =
            prepare_end(work, slots_a, load3(COLUMN(in, ball_joint, anchor_a)), a, &slenderness);
        const lane3 centre_b =
            prepare_end(work, slots_b, load3(COLUMN(in, ball_joint, anchor_b)), b, &slenderness);
        const lane3 impulse = l3_scale(load3(COLUMN(in, ball_joint, force)), lane_of(work->h));
        lane_store(COLUMN(row, ball_row, slenderness), slenderness);
        store3(COLUMN(row, ball_row, start_offset), l3_sub(centre_b, centre_a));
        store3(COLUMN(row, ball_row, impulse), impulse);
        set_mass_and_bias(work, row, a, b, l3_sub(centre_b, centre_a));
        const lane_motion body_a = gather_side(work->velocity, a.side);
        const lane_motion body_b = gather_side(work->velocity, b.side);
        apply_impulse(work, row, &body_a, &body_b, impulse, impulse, false);
    }
}

// The same as `follow_body`, once that has set the arm, in the lanes where the body is a turner.
static void follow_turner(const solver *work, ball_side at, lane3 impulse, lane3 old_torque)
{
    const lane_pose turned = gather_turned(work, indices(COLUMN(at.side, side_row, read)));
    const lane_mask is_turner = lane_less(lane_of(0), turned.reach);
    const lane3 old_spin = lsym_apply(side_inverse_inertia(at.side), old_torque);
    const lane3 arm = lquat_rotate(turned.rotation, load3(COLUMN(at.end, ball_end, start_arm)));
    refresh_inertia(work, at.side);
    const lane3 spin = lsym_apply(side_inverse_inertia(at.side), l3_cross(arm, impulse));
    float *owed = COLUMN(at.end, ball_end, spin_owed);
    store3(COLUMN(at.side, side_row, arm), l3_select(is_turner, arm, side_arm(at.side)));
    store3(owed, l3_select(is_turner, l3_sub(spin, old_spin), load3(owed)));
}

// Moves the arm to where its body now is, and returns how far the centre has moved. The impulse so
// far keeps its old torque in this substep: giving it the new one at once would be an implicit
// step, and would damp a pendulum.
MATH_INLINE lane3 follow_body(const solver *work, ball_side at, lane3 impulse)
{
    const lane_motion moved = gather_side(work->moved, at.side);
    const lane3 old_torque = torque_at(at, impulse);
    lane3 arm = load3(COLUMN(at.end, ball_end, start_arm));
    lane_quat swing;
    if (at.is_slender) {
        const lane3 axis = load3(COLUMN(at.end, ball_end, long_axis));
        const lane3 roll = l3_scale(axis, l3_dot(axis, moved.angular));
        swing = lquat_from_turn(l3_sub(moved.angular, roll));
        arm = lquat_rotate(lquat_from_turn(roll), arm);
        store3(COLUMN(at.end, ball_end, axis_drift), l3_sub(lquat_rotate(swing, axis), axis));
    } else {
        swing = lquat_from_turn(moved.angular);
    }
    store3(COLUMN(at.side, side_row, arm), lquat_rotate(swing, arm));
    store3(COLUMN(at.end, ball_end, spin_owed),
           lsym_apply(side_inverse_inertia(at.side), l3_sub(torque_at(at, impulse), old_torque)));
    if (at.is_slender && work->turner_count) {
        follow_turner(work, at, impulse, old_torque);
    }
    return moved.linear;
}

MATH_INLINE void pay_owed_spin(ball_side at, lane_motion *body)
{
    body->angular = l3_add(body->angular, load3(COLUMN(at.end, ball_end, spin_owed)));
}

// Returns the impulse so far.
MATH_INLINE lane3 solve_ball_lanes(const solver *work, float *row, constraint_pass pass,
                                   bool is_slender)
{
    const ball_side a = {SIDE_A(row), COLUMN(row, ball_row, a), is_slender};
    const ball_side b = {SIDE_B(row), COLUMN(row, ball_row, b), is_slender};
    const lane3 before = load3(COLUMN(row, ball_row, impulse));
    if (pass != PASS_SOLVE) {
        const lane3 moved_a = follow_body(work, a, l3_neg(before));
        const lane3 moved_b = follow_body(work, b, before);
        set_mass_and_bias(
            work, row, a, b,
            l3_add(load3(COLUMN(row, ball_row, start_offset)), l3_sub(moved_b, moved_a)));
    }
    lane_motion body_a = gather_side(work->velocity, a.side);
    lane_motion body_b = gather_side(work->velocity, b.side);
    if (pass == PASS_SOLVE && work->joint_sweep == 0) {
        pay_owed_spin(a, &body_a);
        pay_owed_spin(b, &body_b);
    }
    lane3 speed = l3_sub(anchor_velocity(b, &body_b), anchor_velocity(a, &body_a));
    if (pass == PASS_SOLVE) {
        speed = l3_add(speed, load3(COLUMN(row, ball_row, bias)));
    }
    lane3 after = l3_sub(before, lsym_apply(load_sym(COLUMN(row, ball_row, mass)), speed));
    if (pass == PASS_SOLVE) {
        after = l3_scale(after, lane_of(work->joint.kept_share));
    }
    store3(COLUMN(row, ball_row, impulse), after);
    push_anchor(work, a, &body_a, l3_sub(before, after));
    push_anchor(work, b, &body_b, l3_sub(after, before));
    return after;
}

MATH_INLINE void solve_balls(const solver *shared, const span *run, constraint_pass pass)
{
    // A copy, which the compiler knows that stores to rows cannot change.
    const solver work = *shared;
    for (uint32_t at = 0, count = run->count; at < count; at += LANE_COUNT) {
        float *row = lanes_at(run->rows, WORDS_IN(ball_row), at);
        lane3 impulse;
        if (lane_bits(lane_less(lane_of(0), lane_load(COLUMN(row, ball_row, slenderness))))) {
            impulse = solve_ball_lanes(&work, row, pass, true);
        } else {
            impulse = solve_ball_lanes(&work, row, pass, false);
        }
        if (pass == PASS_LAST_RELAX) {
            float *in = lanes_at(run->batches, WORDS_IN(ball_joint), at);
            store3(COLUMN(in, ball_joint, force), l3_flush(l3_scale(impulse, lane_of(1 / work.h))));
        }
    }
}

#endif
