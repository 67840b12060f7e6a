// Loading framed joints into their rows, and keeping their results for the next step.
#ifndef ORRERY_RIGID_KERNELS_JOINT_PREPARE_H
#define ORRERY_RIGID_KERNELS_JOINT_PREPARE_H

#include "rigid/kernels/joint_follow.h"

#define GATHER_FRAMED(columns, work, places, member)                                               \
    lane_gather(columns, &(work)->framed->member, sizeof(framed_joint), places)

// A lane that does not use what another does goes through the same steps, to no effect.
MATH_INLINE void prepare_bits(const solver *work, const uint32_t *places, float *row)
{
    joint_layout all = {0};
    for (size_t i = 0; i < LANE_COUNT; i++) {
        const joint_layout *each = &work->framed[places[i]].layout;
        all.locks |= each->locks;
        all.limits |= each->limits;
        all.motors |= each->motors;
        all.springs |= each->springs;
        all.extras |= each->extras;
    }
    memcpy(JOINT(row, locks), &all.locks, sizeof all.locks);
    memcpy(JOINT(row, limits), &all.limits, sizeof all.limits);
    memcpy(JOINT(row, motors), &all.motors, sizeof all.motors);
    memcpy(JOINT(row, springs), &all.springs, sizeof all.springs);
    memcpy(JOINT(row, extras), &all.extras, sizeof all.extras);
}

// Returns the body's centre.
MATH_INLINE lane3 prepare_joint_end(const solver *work, const uint32_t *slots, lane3 anchor,
                                    const lane frame[4], float *end)
{
    const lane_pose start = gather_poses(work->bodies, slots);
    store3(COLUMN(end, joint_end, start_arm), lquat_rotate(start.rotation, anchor));
    store_quat(COLUMN(end, joint_end, start_frame),
               lquat_mul(start.rotation, (lane_quat){frame[0], frame[1], frame[2], frame[3]}));
    store3(COLUMN(end, joint_end, velocity_owed), l3_of(V3_ZERO));
    store3(COLUMN(end, joint_end, spin_owed), l3_of(V3_ZERO));
    return start.position;
}

MATH_INLINE void prepare_ends(const solver *work, const float *in, uint32_t sink, float *row)
{
    const uint32_t *slots_a = indices(COLUMN(in, ball_joint, head.bodies[0]));
    const uint32_t *slots_b = indices(COLUMN(in, ball_joint, head.bodies[1]));
    prepare_side(work, slots_a, sink, SIDE_A(row));
    prepare_side(work, slots_b, sink, SIDE_B(row));
    for (size_t i = 0; i < LANE_COUNT; i++) {
        JOINT(row, has_axis_locks)
        [i] = (float)(work->records[slots_a[i]].locks || work->records[slots_b[i]].locks);
    }
    lane frames[8];
    GATHER_FRAMED(frames, work, indices(COLUMN(in, ball_joint, framed)), frame_a);
    const lane3 centre_a = prepare_joint_end(work, slots_a, load3(COLUMN(in, ball_joint, anchor_a)),
                                             frames, JOINT(row, a));
    const lane3 centre_b = prepare_joint_end(work, slots_b, load3(COLUMN(in, ball_joint, anchor_b)),
                                             frames + 4, JOINT(row, b));
    store3(JOINT(row, start_offset), l3_sub(centre_a, centre_b));
}

MATH_INLINE void prepare_layout(const solver *work, const uint32_t *places, float *row)
{
    lane c[8];
    GATHER_FRAMED(c, work, places, layout.is_locked);
    store_six(JOINT(row, is_locked), c);
    lane_store(JOINT(row, counts_turns), c[6]);
    lane_store(JOINT(row, is_rail), c[7]);
    GATHER_FRAMED(c, work, places, layout.locked_at);
    store_six(JOINT(row, locked_at), c);
    GATHER_FRAMED(c, work, places, layout.is_radial);
    store3(JOINT(row, is_radial), three_of(c));
}

// No load breaks a joint that has no strength, even beside one that has.
MATH_INLINE lane endless_if_unbounded(lane strength)
{
    return lane_select(lane_less(strength, lane_of(UNBOUNDED)), strength, lane_of(INFINITY));
}

// Returns the leeway.
MATH_INLINE lane prepare_impulses(const solver *work, const uint32_t *places, float *row)
{
    const lane h = lane_of(work->h);
    lane impulse[8];
    GATHER_FRAMED(impulse, work, places, locked_force);
    EACH_COORDINATE (i) {
        impulse[i] = impulse[i] * h;
    }
    lane_store(JOINT(row, twist), impulse[6]);
    lane_store(JOINT(row, turns), impulse[7]);
    lane c[8];
    GATHER_FRAMED(c, work, places, friction);
    const lane3 friction = l3_scale(three_of(c + 4), h);
    const lane3 most = {c[0], endless_if_unbounded(c[1]), endless_if_unbounded(c[2])};
    store3(JOINT(row, max_friction), l3_scale(most, h));
    store3(JOINT(row, friction), friction);
    add_to_three(impulse + 3, friction);
    store_six(JOINT(row, impulse), impulse);
    lane_store(JOINT(row, is_whole), lane_of(1));
    lane_store(JOINT(row, is_driving), lane_of(0));
    return c[7];
}

MATH_INLINE void scale_column(float *column, lane by)
{
    lane_store(column, lane_load(column) * by);
}

MATH_INLINE void scale_gauge_forces(float *gauge, lane by)
{
    scale_column(GAUGE(gauge, given.limit_force), by);
    scale_column(GAUGE(gauge, given.motor_force), by);
    scale_column(GAUGE(gauge, given.spring_force), by);
}

MATH_INLINE void prepare_gauge(const solver *work, const uint32_t *places, uint32_t index,
                               float *row)
{
    float *gauge = gauge_at(row, index);
    const size_t rows = *indices(JOINT(row, springs)) >> index & 1 ? 2 : 1;
    lane_store(GAUGE(gauge, given.spring_force), lane_of(0));
    for (size_t part = 0; part < rows; part++) {
        lane c[8];
        lane_gather(c, (const float *)&work->framed->gauges[index] + 8 * part, sizeof(framed_joint),
                    places);
        for (size_t i = 0; i < 8; i++) {
            store_column(gauge, 8 * part + i, c[i]);
        }
    }
    scale_gauge_forces(gauge, lane_of(work->h));
    // From no direction to its own, its impulse comes into the joint's.
    store3(GAUGE(gauge, direction), l3_of(V3_ZERO));
}

static void prepare_framed_joints(const solver *work, const span *run)
{
    for (uint32_t at = 0; at < run->count; at += LANE_COUNT) {
        const float *in = lanes_at(run->batches, WORDS_IN(ball_joint), at);
        const uint32_t *places = indices(COLUMN(in, ball_joint, framed));
        float *row = lanes_at(run->rows, WORDS_IN(joint_row), at);
        prepare_bits(work, places, row);
        prepare_ends(work, in, run->sink, row);
        prepare_layout(work, places, row);
        const lane leeway = prepare_impulses(work, places, row);
        for (uint32_t gauge = 0, left = gauges_in_use(row); left; gauge++, left >>= 1) {
            if (left & 1) {
                prepare_gauge(work, places, gauge, row);
            }
        }
        if (gauges_in_use(row) >> GAUGE_DISTANCE & 1) {
            float *length = GAUGE(gauge_at(row, GAUGE_DISTANCE), given.limit.max);
            lane_store(length, lane_load(length) + leeway);
        }
        follow_joint(work, row);
        lane impulse[6];
        load_six(JOINT(row, impulse), impulse);
        const lane_motion a = gather_side(work->velocity, SIDE_A(row));
        const lane_motion b = gather_side(work->velocity, SIDE_B(row));
        push_joint(work, row, &a, &b, impulse);
    }
}

// Writes one float of each lane's joint. `first` is that float of joint 0, which is left alone.
static void keep(float *first, const uint32_t *places, lane values)
{
    _Alignas(32) float each[LANE_COUNT];
    lane_store(each, lane_flush(values));
    for (size_t i = 0; i < LANE_COUNT && places[i]; i++) {
        first[places[i] * WORDS_IN(framed_joint)] = each[i];
    }
}

MATH_INLINE void keep3(vec3 *first, const uint32_t *places, lane3 values)
{
    keep(&first->x, places, values.x);
    keep(&first->y, places, values.y);
    keep(&first->z, places, values.z);
}

static void keep_results(const solver *work, float *in, float *row)
{
    const uint32_t *places = indices(COLUMN(in, ball_joint, framed));
    const lane rate = lane_of(1 / work->h);
    framed_joint *first = work->framed;
    lane force[6];
    EACH_COORDINATE (i) {
        force[i] = load_column(JOINT(row, impulse), i) * rate;
        if (*indices(JOINT(row, locks)) >> i & 1) {
            keep(&first->locked_force[i], places, force[i] * load_column(JOINT(row, is_locked), i));
        }
    }
    for (uint32_t index = 0, left = gauges_in_use(row); left; index++, left >>= 1) {
        const float *gauge = gauge_at(row, index);
        joint_gauge *kept = &first->gauges[index];
        if (left & 1) {
            keep(&kept->limit_force, places, lane_load(GAUGE(gauge, given.limit_force)) * rate);
            keep(&kept->motor_force, places, lane_load(GAUGE(gauge, given.motor_force)) * rate);
            keep(&kept->spring_force, places, lane_load(GAUGE(gauge, given.spring_force)) * rate);
        }
    }
    store3(COLUMN(in, ball_joint, force), l3_flush(l3_neg(in_world(row, 0, force))));
    keep3(&first->torque, places, in_world(row, 3, force));
    keep3(&first->friction_torque, places, l3_scale(load3(JOINT(row, friction)), rate));
    keep(&first->twist, places, lane_load(JOINT(row, twist)));
    keep(&first->turns, places, lane_load(JOINT(row, turns)));
    keep(&first->has_broken, places, lane_of(1) - lane_load(JOINT(row, is_whole)));
    keep(&first->is_driving, places, lane_load(JOINT(row, is_driving)));
}

#endif
