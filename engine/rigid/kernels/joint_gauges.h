// What acts on the free coordinates of a framed joint: springs, motors, limits and friction.
#ifndef ORRERY_RIGID_KERNELS_JOINT_GAUGES_H
#define ORRERY_RIGID_KERNELS_JOINT_GAUGES_H

#include "rigid/kernels/joint_follow.h"

// The square of the angle that a spring may swing through in a substep. That is about 75 Hz, the
// stiffness of a plain ball joint.
#define STIFFEST_SPRING 2.4F

// A motor that makes less headway, in units or radians a second, has stalled.
#define STALLED_SPEED 1e-3F

// One gauge while it is solved.
typedef struct gauge_sweep {
    float *gauge;
    lane position, response, mass;
    lane speed;
    lane added; ///< The impulse of this sweep.
} gauge_sweep;

// A joint while it is solved.
typedef struct joint_sweep {
    lane speed[6]; ///< Of the free coordinates.
    lane impulse[6];
    lane effect[6]; ///< Of the gauges, in this sweep.
} joint_sweep;

MATH_INLINE void set_impulse(gauge_sweep *at, float *column, lane impulse)
{
    const lane change = impulse - lane_load(column);
    lane_store(column, impulse);
    at->speed = at->speed + change * at->response;
    at->added = at->added + change;
}

// A spring in the terms of one substep.
typedef struct substep_spring {
    lane stiffness, damping;
} substep_spring;

// `response` is what turns a force into an acceleration.
MATH_INLINE substep_spring spring_for(const solver *work, lane stiffness, lane damping,
                                      lane response)
{
    const lane h = lane_of(work->h);
    const lane wanted = stiffness * h * h * response;
    const lane share = lane_of(STIFFEST_SPRING) / lane_max(wanted, lane_of(STIFFEST_SPRING));
    return (substep_spring){wanted * share,
                            lane_min(damping * share * h * response, lane_of(1e6F))};
}

// Damping is implicit. The spring looks ahead by a share of a substep that grows with its
// stiffness: a soft one keeps its energy, as it would not under implicit Euler, and a stiff one is
// stable.
MATH_INLINE lane spring_impulse(const solver *work, const gauge_sweep *at, substep_spring spring,
                                lane stretch, lane rest_speed, lane before)
{
    const lane drag = spring.damping + spring.stiffness * spring.stiffness;
    const lane pull = spring.stiffness * stretch * lane_of(1 / work->h) -
                      spring.damping * rest_speed + drag * at->speed;
    return (drag * before - pull * at->mass) / (lane_of(1) + drag);
}

MATH_INLINE void solve_spring(const solver *work, gauge_sweep *at)
{
    float *gauge = at->gauge;
    const substep_spring spring =
        spring_for(work, lane_load(GAUGE(gauge, given.spring.stiffness)),
                   lane_load(GAUGE(gauge, given.spring.damping)),
                   lane_select(is_set(lane_load(GAUGE(gauge, given.spring.per_mass))), lane_of(1),
                               at->response));
    const lane most = lane_load(GAUGE(gauge, given.spring.max_force)) * lane_of(work->h);
    const lane impulse = spring_impulse(
        work, at, spring, at->position - lane_load(GAUGE(gauge, given.spring.target)),
        lane_load(GAUGE(gauge, given.spring.speed)), lane_load(GAUGE(gauge, given.spring_force)));
    set_impulse(at, GAUGE(gauge, given.spring_force), lane_clamp(impulse, -most, most));
}

MATH_INLINE lane_mask limit_is_soft(const float *gauge)
{
    return lane_less(lane_load(GAUGE(gauge, given.limit.stiffness)), lane_of(UNBOUNDED));
}

// It does not drive into a hard limit, where the two would fight with ever greater forces.
MATH_INLINE void solve_motor(const solver *work, gauge_sweep *at)
{
    float *gauge = at->gauge;
    const lane zero = lane_of(0);
    const lane rate = lane_of(1 / work->h);
    const lane wanted = lane_load(GAUGE(gauge, given.motor.speed));
    const lane allowed = lane_clamp(
        wanted, lane_min(lane_load(GAUGE(gauge, given.limit.min)) - at->position, zero) * rate,
        lane_max(lane_load(GAUGE(gauge, given.limit.max)) - at->position, zero) * rate);
    const lane speed = lane_select(limit_is_soft(gauge), wanted, allowed);
    const lane most = lane_load(GAUGE(gauge, given.motor.max_force)) * lane_of(work->h);
    const lane impulse =
        lane_load(GAUGE(gauge, given.motor_force)) + (speed - at->speed) * at->mass;
    set_impulse(at, GAUGE(gauge, given.motor_force), lane_clamp(impulse, -most, most));
}

// The push of a hard end that is `gap` away, opening at `speed`, which was `before`.
MATH_INLINE lane end_push(const solver *work, const gauge_sweep *at, lane gap, lane speed,
                          lane before, float closing, bool relaxes)
{
    const lane zero = lane_of(0);
    const lane_mask is_apart = lane_less(zero, gap);
    const lane ahead = before - (speed + lane_max(gap, zero) * lane_of(1 / work->h)) * at->mass;
    if (relaxes) {
        // An end that is not reached yet waits for the next substep, or for the impact resolver.
        return lane_select(lane_either(is_set(before), lane_less(gap, lane_of(1e-6F))),
                           lane_max(ahead, zero), zero);
    }
    const lane held =
        lane_max(before, zero) * at->response * lane_of(1 / work->framed_joint.kept_share - 1);
    const lane bias =
        lane_min(-gap * lane_of(work->framed_joint.bias_rate), lane_of(closing) + held);
    const lane soft = (ahead + bias * at->mass) * lane_of(work->framed_joint.kept_share);
    return lane_max(lane_select(is_apart, ahead, soft), zero);
}

MATH_INLINE void solve_limit(const solver *work, gauge_sweep *at, float closing, bool relaxes)
{
    float *gauge = at->gauge;
    const lane zero = lane_of(0);
    const lane before = lane_load(GAUGE(gauge, given.limit_force));
    const lane above_min = at->position - lane_load(GAUGE(gauge, given.limit.min));
    const lane below_max = lane_load(GAUGE(gauge, given.limit.max)) - at->position;
    lane impulse = end_push(work, at, above_min, at->speed, before, closing, relaxes) -
                   end_push(work, at, below_max, -at->speed, -before, closing, relaxes);
    const lane_mask is_soft = limit_is_soft(gauge);
    if (relaxes) {
        impulse = lane_select(is_soft, before, impulse);
    } else if (lane_bits(is_soft)) {
        const substep_spring spring =
            spring_for(work, lane_load(GAUGE(gauge, given.limit.stiffness)),
                       lane_load(GAUGE(gauge, given.limit.damping)), at->response);
        const lane stretch = lane_min(above_min, zero) - lane_min(below_max, zero);
        const lane pull = spring_impulse(work, at, spring, stretch, zero, before);
        // It only pushes inwards, but with no inside, its damper works both ways.
        const lane_mask has_inside = is_set(above_min + below_max);
        const lane inwards = lane_select(lane_less(pull * stretch, zero), pull, zero);
        impulse = lane_select(is_soft, lane_select(has_inside, inwards, pull), impulse);
    }
    // A lane with no ends is here only for its neighbours' sake, and no speed may reach those.
    const lane_mask has_end = lane_less(above_min + below_max, lane_of(1.5F * UNBOUNDED));
    set_impulse(at, GAUGE(gauge, given.limit_force), lane_select(has_end, impulse, zero));
}

// Notes whether a drive towards `wanted` makes headway, however slowly.
MATH_INLINE void note_headway(float *row, const gauge_sweep *at, lane wanted, lane strength)
{
    const lane size = lane_abs(wanted);
    const lane enough = size * lane_min(size * lane_of(0.5F), lane_of(STALLED_SPEED));
    const lane was = lane_load(JOINT(row, is_driving));
    const lane drives = lane_select(is_set(strength), lane_of(1), was);
    lane_store(JOINT(row, is_driving),
               lane_select(lane_less(enough, at->speed * wanted), drives, was));
}

// `first` is that of the gauge's three coordinates.
MATH_INLINE gauge_sweep start_gauge(float *gauge, size_t first, const joint_sweep *joint)
{
    const lane3 speed = l3_add(three_of(joint->speed + first), three_of(joint->effect + first));
    return (gauge_sweep){gauge,
                         lane_load(GAUGE(gauge, position)),
                         lane_load(GAUGE(gauge, response)),
                         lane_load(GAUGE(gauge, mass)),
                         l3_dot(load3(GAUGE(gauge, direction)), speed),
                         lane_of(0)};
}

MATH_INLINE void finish_gauge(const gauge_sweep *at, size_t first, joint_sweep *joint)
{
    add_to_three(joint->impulse + first, l3_scale(load3(GAUGE(at->gauge, direction)), at->added));
    EACH_COORDINATE (i) {
        joint->effect[i] = joint->effect[i] + load_column(GAUGE(at->gauge, effect), i) * at->added;
    }
}

MATH_INLINE void solve_gauge(const solver *work, float *row, uint32_t index, size_t first,
                             constraint_pass pass, joint_sweep *joint)
{
    float *gauge = gauge_at(row, index);
    const bool has_spring = *indices(JOINT(row, springs)) >> index & 1;
    const bool has_motor = *indices(JOINT(row, motors)) >> index & 1;
    gauge_sweep at = start_gauge(gauge, first, joint);
    if (has_spring && pass == PASS_SOLVE) {
        solve_spring(work, &at);
    }
    if (has_motor) {
        solve_motor(work, &at);
    }
    if (*indices(JOINT(row, limits)) >> index & 1) {
        solve_limit(work, &at, closing_speed(work, first == 0), pass != PASS_SOLVE);
    }
    if (has_motor && pass == PASS_LAST_RELAX) {
        note_headway(row, &at, lane_load(GAUGE(gauge, given.motor.speed)),
                     lane_load(GAUGE(gauge, given.motor.max_force)));
    }
    if (has_spring && pass == PASS_LAST_RELAX) {
        note_headway(row, &at, lane_load(GAUGE(gauge, given.spring.speed)),
                     lane_load(GAUGE(gauge, given.spring.damping)));
    }
    finish_gauge(&at, first, joint);
}

// A ball's friction sticks if it can. If not, it acts as the viscous torque of the same size, which
// opposes the spin that is left, whatever the shape of the bodies' inertia.
MATH_INLINE void solve_friction(float *row, joint_sweep *joint)
{
    const float *w = JOINT(row, swept);
    const lane most = lane_load(JOINT(row, max_friction));
    const lane3 before = load3(JOINT(row, friction));
    const lane3 spin = three_of(joint->speed + 3);
    const lane tiny = lane_of(1e-12F);
    lane_sym response = {load_column(w, entry(3, 3)), load_column(w, entry(4, 4)),
                         load_column(w, entry(5, 5)), load_column(w, entry(3, 4)),
                         load_column(w, entry(3, 5)), load_column(w, entry(4, 5))};
    const lane3 to_undo = l3_sub(lsym_apply(response, before), spin);
    const lane zero = lane_of(0);
    response = lsym_add(response, (lane_sym){tiny, tiny, tiny, zero, zero, zero});
    const lane3 sticking = lsym_apply(lsym_inverse(response), to_undo);
    const lane slip = l3_length(spin) / lane_max(most, tiny);
    const lane3 viscous = lsym_apply(
        lsym_inverse(lsym_add(response, (lane_sym){slip, slip, slip, zero, zero, zero})), to_undo);
    const lane3 sliding = l3_scale(viscous, most * lane_inverse_or_zero(l3_length(viscous)));
    const lane3 after =
        l3_select(is_set(most), l3_select(lane_less(l3_length(sticking), most), sticking, sliding),
                  l3_of(V3_ZERO));
    const lane3 change = l3_sub(after, before);
    store3(JOINT(row, friction), after);
    add_to_three(joint->impulse + 3, change);
    EACH_COORDINATE (i) {
        joint->effect[i] = times_three(w, i, 3, change);
    }
}

#endif
