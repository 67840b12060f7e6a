// Bringing a framed joint's rows to where its bodies are, once in each substep.
#ifndef ORRERY_RIGID_KERNELS_JOINT_FOLLOW_H
#define ORRERY_RIGID_KERNELS_JOINT_FOLLOW_H

#include "rigid/joint_angles.h"
#include "rigid/kernels/joint_rows.h"
#include "rigid/kernels/turning.h"

// This share of the trace is added to a response, to keep it positive definite in float.
#define LEAST_RESPONSE_SHARE 1e-6F
// And this where bodies have axis locks, which may all but forbid what the joint demands.
#define LOCKED_RESPONSE_SHARE 1e-3F

// Where a joint is, in its six coordinates and in its gauges.
typedef struct joint_place {
    lane positions[GAUGE_COUNT];
    lane3 directions[GAUGE_COUNT];
    /// Under these, a linear or an angular response is none: the bodies' axis locks leave nothing.
    lane least_response[2];
} joint_place;

// Returns the frame in the world, and how far the centre has moved.
MATH_INLINE lane_pose follow_end(const solver *work, float *side, const float *end)
{
    const uint32_t *ranks = indices(COLUMN(side, side_row, read));
    lane_pose turned = gather_turned(work, ranks);
    refresh_inertia(work, side);
    store3(COLUMN(side, side_row, arm),
           lquat_rotate(turned.rotation, load3(COLUMN(end, joint_end, start_arm))));
    turned.rotation = lquat_mul(turned.rotation, load_quat(COLUMN(end, joint_end, start_frame)));
    return turned;
}

MATH_INLINE void place_travels(float *row, const lane3 axes[3], lane3 gap, joint_place *place)
{
    const lane zero = lane_of(0);
    const lane one = lane_of(1);
    const lane3 travel =
        l3_flush((lane3){l3_dot(axes[0], gap), l3_dot(axes[1], gap), l3_dot(axes[2], gap)});
    place->positions[ORR_ALONG_X] = travel.x;
    place->positions[ORR_ALONG_Y] = travel.y;
    place->positions[ORR_ALONG_Z] = travel.z;
    place->directions[ORR_ALONG_X] = (lane3){one, zero, zero};
    place->directions[ORR_ALONG_Y] = (lane3){zero, one, zero};
    place->directions[ORR_ALONG_Z] = (lane3){zero, zero, one};
    if (gauges_in_use(row) >> GAUGE_DISTANCE & 1) {
        const lane3 is_radial = load3(JOINT(row, is_radial));
        const lane3 radius = l3_mul(travel, is_radial);
        const lane distance = l3_length(radius);
        const lane3 outwards = l3_select(is_set(distance), radius, is_radial);
        place->positions[GAUGE_DISTANCE] = distance;
        place->directions[GAUGE_DISTANCE] =
            l3_scale(outwards, lane_inverse_or_zero(l3_length(outwards)));
    }
}

// If an angle is locked, the angular coordinates are the rates of the three angles. Otherwise they
// are the spins about b's axes, which stay apart however far the joint swings.
MATH_INLINE void place_angles(float *row, const lane3 axes[3], const joint_angles *angles,
                              joint_place *place)
{
    const lane turns =
        turns_after(lane_load(JOINT(row, turns)), lane_load(JOINT(row, twist)), angles->twist) *
        lane_load(JOINT(row, counts_turns));
    lane_store(JOINT(row, turns), turns);
    lane_store(JOINT(row, twist), angles->twist);
    place->positions[ORR_ABOUT_X] = angles->twist + turns * lane_of((float)(2 * PI));
    place->positions[ORR_ABOUT_Y] = angles->cone * angles->cone_axis.y;
    place->positions[ORR_ABOUT_Z] = angles->cone * angles->cone_axis.z;
    place->positions[GAUGE_CONE] = angles->cone;
    place->directions[GAUGE_CONE] = angles->cone_axis;
    const lane3 locked = load3(JOINT(row, is_locked[ORR_ABOUT_X]));
    const lane_mask has_lock = is_set(locked.x + locked.y + locked.z);
    UNROLLED
    for (size_t i = 0; i < 3; i++) {
        const lane3 rate = angles->rates[i];
        const lane3 rate_in_world = l3_add_scaled(
            l3_add_scaled(l3_scale(axes[0], rate.x), axes[1], rate.y), axes[2], rate.z);
        store3(JOINT(row, axes) + 3 * i * BATCH_LANES, axes[i]);
        store3(JOINT(row, axes[3]) + 3 * i * BATCH_LANES,
               l3_select(has_lock, rate_in_world, axes[i]));
        place->directions[ORR_ABOUT_X + i] = l3_select(has_lock, place->directions[i], rate);
    }
}

MATH_INLINE void place_joint(const solver *work, float *row, joint_place *place)
{
    const lane_pose a = follow_end(work, SIDE_A(row), JOINT(row, a));
    const lane_pose b = follow_end(work, SIDE_B(row), JOINT(row, b));
    const lane3 arm_b = side_arm(SIDE_B(row));
    const lane3 gap =
        l3_add(l3_add(load3(JOINT(row, start_offset)), l3_sub(side_arm(SIDE_A(row)), arm_b)),
               l3_sub(a.position, b.position));
    store3(COLUMN(SIDE_B(row), side_row, arm),
           l3_add_scaled(arm_b, gap, lane_load(JOINT(row, is_rail))));
    lane3 axes[3];
    lquat_axes(b.rotation, axes);
    const joint_angles angles = angles_between(a.rotation, b.rotation);
    place_travels(row, axes, gap, place);
    place_angles(row, axes, &angles, place);
}

MATH_INLINE void find_response(const float *row, lane k[21])
{
    const lane3 masses = l3_add(side_inverse_masses(SIDE_A(row)), side_inverse_masses(SIDE_B(row)));
    const lane_sym inertia_a = side_inverse_inertia(SIDE_A(row));
    const lane_sym inertia_b = side_inverse_inertia(SIDE_B(row));
    const lane_sym inertia = lsym_add(inertia_a, inertia_b);
    UNROLLED
    for (size_t i = 0; i < 3; i++) {
        const lane3 axis = joint_axis(row, i);
        const lane3 spin_a = lsym_apply(inertia_a, l3_cross(side_arm(SIDE_A(row)), axis));
        const lane3 spin_b = lsym_apply(inertia_b, l3_cross(side_arm(SIDE_B(row)), axis));
        const lane3 speed =
            l3_at_arm(l3_at_arm(l3_mul(masses, axis), spin_a, side_arm(SIDE_A(row))), spin_b,
                      side_arm(SIDE_B(row)));
        const lane3 spin = l3_add(spin_a, spin_b);
        const lane3 by_torque = lsym_apply(inertia, joint_axis(row, i + 3));
        UNROLLED
        for (size_t j = 0; j < 3; j++) {
            k[entry(i, j + 3)] = l3_dot(spin, joint_axis(row, j + 3));
            if (j <= i) {
                k[entry(i, j)] = l3_dot(speed, joint_axis(row, j));
                k[entry(i + 3, j + 3)] = l3_dot(by_torque, joint_axis(row, j + 3));
            }
        }
    }
}

MATH_INLINE void pad_response(const solver *work, const float *row, lane k[21], joint_place *place)
{
    const lane has_axis_locks = lane_load(JOINT(row, has_axis_locks));
    const lane angular = k[entry(3, 3)] + k[entry(4, 4)] + k[entry(5, 5)];
    // A body that can only turn would otherwise be held fast by an arm that is mere rounding.
    const lane linear = k[entry(0, 0)] + k[entry(1, 1)] + k[entry(2, 2)] +
                        has_axis_locks * angular * lane_of(work->short_arm * work->short_arm);
    const lane traces[2] = {linear, angular};
    const lane share =
        lane_of(LEAST_RESPONSE_SHARE) + has_axis_locks * lane_of(LOCKED_RESPONSE_SHARE);
    EACH_COORDINATE (i) {
        k[entry(i, i)] = k[entry(i, i)] + traces[i / 3] * share;
    }
    const lane least = (share + lane_of(8 * LEAST_RESPONSE_SHARE)) * has_axis_locks;
    for (size_t half = 0; half < 2; half++) {
        place->least_response[half] = traces[half] * least + lane_of(1e-20F);
    }
}

MATH_INLINE lane inverse_above(lane value, lane least)
{
    return lane_select(lane_less(least, value), lane_of(1) / lane_max(value, least), lane_of(0));
}

// The sweep operator (Goodnight, 1979), in the lanes where the coordinate is locked. One that
// repeats others, or that the bodies cannot move in, is left with no mass.
MATH_INLINE void sweep_coordinate(lane k[21], size_t pivot, lane_mask is_locked, lane least)
{
    const lane mass =
        lane_select(is_locked, inverse_above(k[entry(pivot, pivot)], least), lane_of(0));
    lane scaled[6];
    EACH_COORDINATE (i) {
        scaled[i] = k[entry(i, pivot)] * mass;
        EACH_COORDINATE (j) {
            if (j <= i && i != pivot && j != pivot) {
                k[entry(i, j)] = k[entry(i, j)] - scaled[i] * k[entry(j, pivot)];
            }
        }
    }
    scaled[pivot] = -mass;
    EACH_COORDINATE (i) {
        k[entry(i, pivot)] = lane_select(is_locked, scaled[i], k[entry(i, pivot)]);
    }
}

MATH_INLINE void set_matrices(const solver *work, float *row, joint_place *place)
{
    lane k[21];
    find_response(row, k);
    pad_response(work, row, k, place);
    for (size_t i = 0; i < 21; i++) {
        store_column(JOINT(row, response), i, k[i]);
    }
    EACH_COORDINATE (pivot) {
        if (*indices(JOINT(row, locks)) >> pivot & 1) {
            sweep_coordinate(k, pivot, is_set(load_column(JOINT(row, is_locked), pivot)),
                             place->least_response[pivot / 3]);
        }
    }
    for (size_t i = 0; i < 21; i++) {
        store_column(JOINT(row, swept), i, k[i]);
    }
}

MATH_INLINE lane gauge_impulse(const float *gauge)
{
    return lane_load(GAUGE(gauge, given.limit_force)) + lane_load(GAUGE(gauge, given.motor_force)) +
           lane_load(GAUGE(gauge, given.spring_force));
}

// `first` is that of its three coordinates. Its share of `impulse` turns with its direction.
MATH_INLINE void follow_gauge(float *row, uint32_t index, size_t first, const joint_place *place,
                              lane impulse[6])
{
    float *gauge = gauge_at(row, index);
    const lane3 whole = place->directions[index];
    const lane3 direction =
        l3_sub(whole, l3_mul(whole, load3(JOINT(row, is_locked) + first * BATCH_LANES)));
    add_to_three(impulse + first,
                 l3_scale(l3_sub(direction, load3(GAUGE(gauge, direction))), gauge_impulse(gauge)));
    lane effect[6];
    EACH_COORDINATE (i) {
        effect[i] = times_three(JOINT(row, swept), i, first, direction);
    }
    const lane response = l3_dot(direction, three_of(effect + first));
    store_six(GAUGE(gauge, effect), effect);
    store3(GAUGE(gauge, direction), direction);
    lane_store(GAUGE(gauge, position), place->positions[index]);
    lane_store(GAUGE(gauge, response), response);
    // A cone that is exceeded mostly in a locked swing waits for the lock: it has no leverage.
    const lane_mask has_leverage = lane_less(lane_of(0.1F), l3_length_squared(direction));
    const lane mass = inverse_above(response, place->least_response[first / 3]);
    lane_store(GAUGE(gauge, mass), lane_select(has_leverage, mass, lane_of(0)));
}

MATH_INLINE void set_biases(const solver *work, float *row, const joint_place *place,
                            const lane impulse[6])
{
    lane bias[6];
    lane is_torn = lane_of(0);
    EACH_COORDINATE (i) {
        bias[i] = (place->positions[i] - load_column(JOINT(row, locked_at), i)) *
                  load_column(JOINT(row, is_locked), i) * lane_of(work->framed_joint.bias_rate);
        is_torn = lane_select(lane_less(lane_of(closing_speed(work, i < 3)), lane_abs(bias[i])),
                              lane_of(1), is_torn);
    }
    lane_store(JOINT(row, is_torn), is_torn);
    if (lane_bits(is_set(is_torn))) {
        // Some of the bias only makes up for what softness takes from the impulse; that is no
        // speed.
        lane held[6];
        times_six(JOINT(row, response), impulse, held);
        EACH_COORDINATE (i) {
            const lane most = lane_of(closing_speed(work, i < 3)) +
                              lane_abs(held[i]) * lane_of(1 / work->framed_joint.kept_share - 1);
            bias[i] = lane_clamp(bias[i], -most, most);
        }
    }
    store_six(JOINT(row, bias), bias);
}

// Sets all that depends on where the bodies are.
static void follow_joint(const solver *work, float *row)
{
    joint_place place;
    lane impulse[6];
    place_joint(work, row, &place);
    set_matrices(work, row, &place);
    load_six(JOINT(row, impulse), impulse);
    for (uint32_t gauge = 0, left = gauges_in_use(row); left; gauge++, left >>= 1) {
        if ((left & 1) && gauge_is_linear(gauge)) {
            follow_gauge(row, gauge, 0, &place, impulse);
        } else if (left & 1) {
            follow_gauge(row, gauge, 3, &place, impulse);
        }
    }
    store_six(JOINT(row, impulse), impulse);
    set_biases(work, row, &place, impulse);
}

MATH_INLINE void owe(float *end, const lane_motion *before, lane_motion after)
{
    store3(COLUMN(end, joint_end, velocity_owed), l3_sub(after.linear, before->linear));
    store3(COLUMN(end, joint_end, spin_owed), l3_sub(after.angular, before->angular));
}

// Follows the bodies through a substep. A locked impulse stays as it was in the world, however fast
// b spins. As with a ball joint, it keeps its old effect until the next substep.
static void follow_substep(const solver *work, float *row)
{
    lane impulse[6];
    load_six(JOINT(row, impulse), impulse);
    const lane3 force = in_world(row, 0, impulse);
    const lane3 torque = in_world(row, 3, impulse);
    const lane_motion on_a = side_response(SIDE_A(row), force, torque);
    const lane_motion on_b = side_response(SIDE_B(row), force, torque);
    follow_joint(work, row);
    load_six(JOINT(row, impulse), impulse);
    const lane3 lost[2] = {l3_sub(force, in_world(row, 0, impulse)),
                           l3_sub(torque, in_world(row, 3, impulse))};
    EACH_COORDINATE (i) {
        const lane3 axis = joint_axis(row, i);
        const lane part = l3_dot(axis, lost[i / 3]) * load_column(JOINT(row, is_locked), i);
        impulse[i] = impulse[i] + part / lane_max(l3_dot(axis, axis), lane_of(1));
    }
    store_six(JOINT(row, impulse), impulse);
    const lane3 new_force = in_world(row, 0, impulse);
    const lane3 new_torque = in_world(row, 3, impulse);
    owe(JOINT(row, a), &on_a, side_response(SIDE_A(row), new_force, new_torque));
    owe(JOINT(row, b), &on_b, side_response(SIDE_B(row), new_force, new_torque));
}

#endif
