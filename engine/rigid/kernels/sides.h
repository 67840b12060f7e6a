// The two bodies of a prepared constraint, and applying an impulse to them.
#ifndef ORRERY_RIGID_KERNELS_SIDES_H
#define ORRERY_RIGID_KERNELS_SIDES_H

#include <string.h>

#include "rigid/kernels/columns.h"
#include "rigid/side_rows.h"

// Few bodies have locks, so this is done lane by lane and out of the way.
static inline void lock_side(const solver *work, const uint32_t *slots, float *side)
{
    for (size_t i = 0; i < LANE_COUNT; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            if (work->records[slots[i]].locks & ORR_LOCK_X << axis) {
                COLUMN(side, side_row, inverse_masses)[axis * BATCH_LANES + i] = 0;
            }
        }
    }
}

/// Fills in all but the arm.
MATH_INLINE void prepare_side(const solver *work, const uint32_t *slots, uint32_t sink, float *side)
{
    uint32_t read[LANE_COUNT];
    uint8_t locks = 0;
    for (size_t i = 0; i < LANE_COUNT; i++) {
        const body_record *record = &work->records[slots[i]];
        const uint32_t write =
            record->motion == ORR_MOTION_DYNAMIC && record->rank ? record->rank : sink;
        read[i] = record->rank;
        locks |= record->locks;
        memcpy(COLUMN(side, side_row, read) + i, &read[i], sizeof write);
        memcpy(COLUMN(side, side_row, write) + i, &write, sizeof write);
    }
    lane c[8];
    lane_gather(c, work->inertia, sizeof *work->inertia, read);
    lane_store(COLUMN(side, side_row, inverse_mass), c[0]);
    store3(COLUMN(side, side_row, inverse_masses), (lane3){c[0], c[0], c[0]});
    if (locks) {
        lock_side(work, slots, side);
    }
    store_sym(COLUMN(side, side_row, inverse_inertia),
              (lane_sym){c[1], c[2], c[3], c[4], c[5], c[6]});
}

MATH_INLINE lane3 side_inverse_masses(const float *side)
{
    return load3(COLUMN(side, side_row, inverse_masses));
}

/// Whatever is locked.
MATH_INLINE lane side_inverse_mass(const float *side)
{
    return lane_load(COLUMN(side, side_row, inverse_mass));
}

/// The mass that a push meets, given its response. Locks can make that nearly 0, and parting two
/// such bodies would shoot them out like a pip from a wedge. So within 10 degrees of a locked axis
/// the mass falls away again.
MATH_INLINE lane pressing_mass(const float *row, lane response)
{
    // That of the heavier body which can move, so that a light locked one still bears it.
    const lane a = side_inverse_mass(SIDE_A(row));
    const lane b = side_inverse_mass(SIDE_B(row));
    const lane heavier = lane_select(lane_less(lane_of(0), lane_min(a, b)), lane_min(a, b), a + b);
    const lane least = heavier * lane_of(0.03F);
    const lane mass = lane_inverse_or_zero(lane_max(response, least));
    return lane_select(lane_less(response, least), mass * response * mass, mass);
}

MATH_INLINE lane_sym side_inverse_inertia(const float *side)
{
    return load_sym(COLUMN(side, side_row, inverse_inertia));
}

MATH_INLINE lane3 side_arm(const float *side)
{
    return load3(COLUMN(side, side_row, arm));
}

MATH_INLINE lane_motion gather_side(const motion_row *rows, const float *side)
{
    return gather_motions(rows, indices(COLUMN(side, side_row, read)));
}

MATH_INLINE void scatter_side(const solver *work, const float *side, lane3 linear, lane3 angular)
{
    scatter_motions(linear, angular, work->velocity, indices(COLUMN(side, side_row, write)));
}

/// Of b's anchor against a's.
MATH_INLINE lane3 relative_motion(const float *row, const lane_motion *a, const lane_motion *b)
{
    return l3_sub(l3_at_arm(b->linear, b->angular, side_arm(SIDE_B(row))),
                  l3_at_arm(a->linear, a->angular, side_arm(SIDE_A(row))));
}

/// Applies `impulse` at b's anchor, with `torque` if `has_torque`, and the opposite to a.
MATH_INLINE void apply_impulse(const solver *work, const float *row, const lane_motion *a,
                               const lane_motion *b, lane3 impulse, lane3 torque, bool has_torque)
{
    lane3 on_a = l3_cross(side_arm(SIDE_A(row)), impulse);
    on_a = has_torque ? l3_add(on_a, torque) : on_a;
    scatter_side(work, SIDE_A(row),
                 l3_sub(a->linear, l3_mul(impulse, side_inverse_masses(SIDE_A(row)))),
                 l3_sub(a->angular, lsym_apply(side_inverse_inertia(SIDE_A(row)), on_a)));
    lane3 on_b = l3_cross(side_arm(SIDE_B(row)), impulse);
    on_b = has_torque ? l3_add(on_b, torque) : on_b;
    scatter_side(work, SIDE_B(row),
                 l3_add(b->linear, l3_mul(impulse, side_inverse_masses(SIDE_B(row)))),
                 l3_add(b->angular, lsym_apply(side_inverse_inertia(SIDE_B(row)), on_b)));
}

#endif
