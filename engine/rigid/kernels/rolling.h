// The kernel for rolling and spinning friction: torques that are bounded by a contact's load.
#ifndef ORRERY_RIGID_KERNELS_ROLLING_H
#define ORRERY_RIGID_KERNELS_ROLLING_H

#include "rigid/kernels/contact_blocks.h"

/// Follows the row of a contact with two points.
typedef struct rolling_row {
    float rolling_arm, spinning_arm;
    float mass;
    vec3 impulse; ///< About the two tangents and the normal.
} rolling_row;

#define ROLLING_ROW_WORDS (CONTACT_ROW_WORDS(2) + WORDS_IN(rolling_row))

MATH_INLINE float *rolling_of(float *row)
{
    return row + CONTACT_ROW_WORDS(2) * BATCH_LANES;
}

MATH_INLINE void apply_rolling(const solver *work, const float *row, const lane_motion *a,
                               const lane_motion *b, lane3 impulse)
{
    const lane zero = lane_of(0);
    apply_blocks(work, row, a, b, (lane3){zero, impulse.x, impulse.y},
                 (lane3){zero, zero, impulse.z}, 2, true);
}

static void prepare_rolling(const solver *work, const float *in, float *row)
{
    float *rolling = rolling_of(row);
    const lane_sym inertia =
        lsym_add(side_inverse_inertia(SIDE_A(row)), side_inverse_inertia(SIDE_B(row)));
    // One mass for all three axes, no more than the least; Gershgorin's circles bound it.
    const lane3 off = {lane_abs(inertia.yz), lane_abs(inertia.xz), lane_abs(inertia.xy)};
    const lane lightest =
        lane_max(inertia.xx + off.y + off.z,
                 lane_max(inertia.yy + off.x + off.z, inertia.zz + off.x + off.y));
    const lane3 impulse = l3_scale(load3(COLUMN(in, contact, rolling.torque)), lane_of(work->h));
    lane_store(COLUMN(rolling, rolling_row, rolling_arm),
               lane_load(COLUMN(in, contact, rolling.rolling_arm)));
    lane_store(COLUMN(rolling, rolling_row, spinning_arm),
               lane_load(COLUMN(in, contact, rolling.spinning_arm)));
    lane_store(COLUMN(rolling, rolling_row, mass), lane_inverse_or_zero(lightest));
    store3(COLUMN(rolling, rolling_row, impulse), impulse);
    const lane_motion a = gather_side(work->velocity, SIDE_A(row));
    const lane_motion b = gather_side(work->velocity, SIDE_B(row));
    apply_rolling(work, row, &a, &b, impulse);
}

static void resist_rolling(const solver *work, float *row)
{
    float *rolling = rolling_of(row);
    const lane_motion a = gather_side(work->velocity, SIDE_A(row));
    const lane_motion b = gather_side(work->velocity, SIDE_B(row));
    const contact_motion speeds = motion_at_contact(row, &a, &b);
    const lane load = lane_load(COLUMN(row_point(row, 2, 0), point_row, impulse)) +
                      lane_load(COLUMN(row_point(row, 2, 1), point_row, impulse));
    const lane3 before = load3(COLUMN(rolling, rolling_row, impulse));
    lane3 after =
        l3_sub_scaled(before, (lane3){speeds.pressing.y, speeds.pressing.z, speeds.rubbing.z},
                      lane_load(COLUMN(rolling, rolling_row, mass)));
    const lane share =
        share_within(after.x, after.y, load * lane_load(COLUMN(rolling, rolling_row, rolling_arm)));
    const lane most = load * lane_load(COLUMN(rolling, rolling_row, spinning_arm));
    after = (lane3){after.x * share, after.y * share, lane_max(lane_min(after.z, most), -most)};
    store3(COLUMN(rolling, rolling_row, impulse), after);
    apply_rolling(work, row, &a, &b, l3_sub(after, before));
}

static void keep_rolling_torque(const solver *work, float *row, float *in)
{
    const lane3 impulse = load3(COLUMN(rolling_of(row), rolling_row, impulse));
    store3(COLUMN(in, contact, rolling.torque), l3_flush(l3_scale(impulse, lane_of(1 / work->h))));
}

#endif
