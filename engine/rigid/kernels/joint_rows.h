// A framed joint as the solver holds it.
//
// Its six coordinates are the speeds of a against b along three axes and about three others. The
// locked ones are solved as one block. Limits, motors and springs act on what that leaves free, so
// a door's motor feels the door's inertia about its hinge, and is exact in one sweep.
#ifndef ORRERY_RIGID_KERNELS_JOINT_ROWS_H
#define ORRERY_RIGID_KERNELS_JOINT_ROWS_H

#include "rigid/kernels/sides.h"

#ifdef __GNUC__
#define EACH_COORDINATE(i) _Pragma("GCC unroll 6") for (size_t i = 0; (i) < 6; (i)++)
#else
#define EACH_COORDINATE(i) for (size_t i = 0; (i) < 6; (i)++)
#endif

/// Here the forces of `joint_gauge` are a substep's impulses.
typedef struct gauge_row {
    joint_gauge given;
    float position;
    vec3 direction; ///< Among the three linear coordinates, or the three angular ones.
    float response, mass;
    /// Of a unit impulse: the change in each free speed, and less that in each locked impulse.
    float effect[6];
} gauge_row;

typedef struct joint_end {
    vec3 start_arm;
    quat start_frame;
    /// What the next substep's warm start lacks, because it repeats what the old rows did.
    vec3 velocity_owed, spin_owed;
} joint_end;

typedef struct joint_row {
    sides_row sides;
    /// Bits as in `joint_layout`, of all the lanes together. Only the first lane holds them.
    uint32_t locks, limits, motors, springs, extras;
    vec3 axes[6]; ///< In the world.
    float impulse[6];
    float is_locked[6];
    float bias[6];
    /// Symmetric matrices. The second is the first with its locked coordinates swept: less their
    /// mass among themselves, and among the others the response that is left while they are held.
    float response[21], swept[21];

    joint_end a, b;
    vec3 start_offset; ///< From b's centre to a's.
    float locked_at[6];
    float is_radial[3];
    float counts_turns, is_rail;
    float has_axis_locks; ///< Either body has.
    float twist, turns;
    float max_friction, max_force, max_torque; ///< As impulses.
    vec3 friction;
    float is_whole, is_driving;
    float is_torn; ///< A lock is so far out that it closes at full speed.
    gauge_row gauges[GAUGE_COUNT];
} joint_row;

#define JOINT(row, member) COLUMN(row, joint_row, member)
#define GAUGE(gauge, member) COLUMN(gauge, gauge_row, member)

MATH_INLINE float *gauge_at(float *row, uint32_t gauge)
{
    return JOINT(row, gauges) + gauge * WORDS_IN(gauge_row) * BATCH_LANES;
}

MATH_INLINE uint32_t gauges_in_use(const float *row)
{
    return *indices(JOINT(row, limits)) | *indices(JOINT(row, motors)) |
           *indices(JOINT(row, springs));
}

MATH_INLINE lane_mask is_set(lane flag)
{
    return lane_less(lane_of(0), flag);
}

MATH_INLINE lane lane_clamp(lane value, lane low, lane high)
{
    return lane_min(lane_max(value, low), high);
}

/// Where an entry of a symmetric matrix is kept.
MATH_INLINE size_t entry(size_t i, size_t j)
{
    return i > j ? i * (i + 1) / 2 + j : j * (j + 1) / 2 + i;
}

MATH_INLINE void load_six(const float *first, lane values[6])
{
    EACH_COORDINATE (i) {
        values[i] = load_column(first, i);
    }
}

MATH_INLINE void store_six(float *first, const lane values[6])
{
    EACH_COORDINATE (i) {
        store_column(first, i, values[i]);
    }
}

MATH_INLINE lane3 three_of(const lane *values)
{
    return (lane3){values[0], values[1], values[2]};
}

MATH_INLINE void add_to_three(lane *values, lane3 more)
{
    values[0] = values[0] + more.x;
    values[1] = values[1] + more.y;
    values[2] = values[2] + more.z;
}

/// Row `i` of a matrix times a vector that is 0 but for the three coordinates from `first`.
MATH_INLINE lane times_three(const float *matrix, size_t i, size_t first, lane3 v)
{
    return load_column(matrix, entry(i, first)) * v.x +
           load_column(matrix, entry(i, first + 1)) * v.y +
           load_column(matrix, entry(i, first + 2)) * v.z;
}

MATH_INLINE void times_six(const float *matrix, const lane v[6], lane product[6])
{
    EACH_COORDINATE (i) {
        product[i] =
            times_three(matrix, i, 0, three_of(v)) + times_three(matrix, i, 3, three_of(v + 3));
    }
}

MATH_INLINE lane3 joint_axis(const float *row, size_t coordinate)
{
    return load3(JOINT(row, axes) + 3 * coordinate * BATCH_LANES);
}

/// The force, with a `first` of 0, or the torque, with 3, that has these coordinates.
MATH_INLINE lane3 in_world(const float *row, size_t first, const lane values[6])
{
    const lane3 x = l3_scale(joint_axis(row, first), values[first]);
    const lane3 xy = l3_add_scaled(x, joint_axis(row, first + 1), values[first + 1]);
    return l3_add_scaled(xy, joint_axis(row, first + 2), values[first + 2]);
}

/// What a force at the arm and a torque do to a body's velocity.
MATH_INLINE lane_motion side_response(const float *side, lane3 force, lane3 torque)
{
    return (lane_motion){.linear = l3_mul(side_inverse_masses(side), force),
                         .angular = lsym_apply(side_inverse_inertia(side),
                                               l3_add(l3_cross(side_arm(side), force), torque))};
}

/// Adds an impulse to a's velocity, and takes it from b's.
MATH_INLINE void push_joint(const solver *work, const float *row, const lane_motion *a,
                            const lane_motion *b, const lane impulse[6])
{
    const lane3 force = in_world(row, 0, impulse);
    const lane3 torque = in_world(row, 3, impulse);
    const lane_motion on_a = side_response(SIDE_A(row), force, torque);
    scatter_side(work, SIDE_A(row), l3_add(a->linear, on_a.linear),
                 l3_add(a->angular, on_a.angular));
    const lane_motion on_b = side_response(SIDE_B(row), force, torque);
    scatter_side(work, SIDE_B(row), l3_sub(b->linear, on_b.linear),
                 l3_sub(b->angular, on_b.angular));
}

#endif
