// The kernels that turn the bodies of framed joints in every substep.
//
// Other bodies turn once a step, and their inertia is held meanwhile. That will not do for a wheel
// that makes a quarter turn in a step, and whose axle a joint must hold to a thousandth of that.
#ifndef ORRERY_RIGID_KERNELS_TURNING_H
#define ORRERY_RIGID_KERNELS_TURNING_H

#include "rigid/kernels/bodies.h"
#include "rigid/kernels/sides.h"

MATH_INLINE void store_quat(float *first, lane_quat q)
{
    store3(first, (lane3){q.x, q.y, q.z});
    store_column(first, 3, q.w);
}

MATH_INLINE lane_quat lquat_select(lane_mask mask, lane_quat yes, lane_quat no)
{
    return (lane_quat){lane_select(mask, yes.x, no.x), lane_select(mask, yes.y, no.y),
                       lane_select(mask, yes.z, no.z), lane_select(mask, yes.w, no.w)};
}

/// Its `reach` is 1 for a turner, and else 0.
MATH_INLINE lane_pose gather_turned(const solver *work, const uint32_t *ranks)
{
    lane c[8];
    lane_gather(c, work->turned, sizeof *work->turned, ranks);
    return (lane_pose){{c[0], c[1], c[2]}, c[3], {c[4], c[5], c[6], c[7]}};
}

/// Takes a side's inertia as it has been turned.
MATH_INLINE void refresh_inertia(const solver *work, float *side)
{
    lane c[8];
    lane_gather(c, work->inertia, sizeof *work->inertia, indices(COLUMN(side, side_row, read)));
    store_sym(COLUMN(side, side_row, inverse_inertia),
              (lane_sym){c[1], c[2], c[3], c[4], c[5], c[6]});
}

// The change of spin is no constraint's doing, so the next warm start must not repeat it.
MATH_INLINE void carry_spin(const solver *work, const uint32_t *ranks, lane_motion velocity,
                            lane3 spin)
{
    const lane_motion unconstrained = gather_motions(work->free_velocity, ranks);
    scatter_motions(unconstrained.linear,
                    l3_add(unconstrained.angular, l3_sub(spin, velocity.angular)),
                    work->free_velocity, ranks);
    scatter_motions(velocity.linear, spin, work->velocity, ranks);
}

MATH_INLINE void turn_inertia(const solver *work, const uint32_t *ranks, lane_mask tumbles,
                              lane_sym turned)
{
    const lane parts[6] = {turned.xx, turned.yy, turned.zz, turned.xy, turned.xz, turned.yz};
    lane c[8];
    lane_gather(c, work->inertia, sizeof *work->inertia, ranks);
    for (size_t i = 0; i < 6; i++) {
        c[i + 1] = lane_select(tumbles, parts[i], c[i + 1]);
    }
    lane_scatter(c, work->inertia, sizeof *work->inertia, ranks);
}

static void turn_bodies(const solver *work, uint32_t first, uint32_t end)
{
    for (uint32_t at = first; at < end; at += LANE_COUNT) {
        float *row = lanes_at(work->turners, WORDS_IN(turner), at);
        const uint32_t *ranks = indices(COLUMN(row, turner, rank));
        const lane_motion velocity = gather_motions(work->velocity, ranks);
        lane3 spin = limited(velocity.angular, 4 * (float)MAX_ANGULAR_SPEED);
        const lane3 turn = l3_flush(l3_scale(spin, lane_of(work->h)));
        const lane_quat before = load_quat(COLUMN(row, turner, rotation));
        lane_quat q = lquat_normalise(lquat_mul(lquat_from_turn(turn), before));

        const lane3 i = load3(COLUMN(row, turner, inverse_moments));
        const lane_mask tumbles = lane_less(lane_of(0), i.x);
        if (lane_bits(tumbles)) {
            q = lquat_select(tumbles, tumble(before, i, turn, work->h, &spin), q);
            carry_spin(
                work, ranks, velocity,
                l3_select(lane_less(lane_of(0), i.x * lane_load(COLUMN(row, turner, is_untied))),
                          spin, velocity.angular));
            turn_inertia(work, ranks, tumbles, lsym_from_principal(q, i));
        }
        const lane_motion moved = gather_motions(work->moved, ranks);
        const lane_quat since = lquat_mul(q, lquat_inverse(load_quat(COLUMN(row, turner, start))));
        const lane c[8] = {moved.linear.x, moved.linear.y, moved.linear.z, lane_of(1),
                           since.x,        since.y,        since.z,        since.w};
        lane_scatter(c, work->turned, sizeof *work->turned, ranks);
        store_quat(COLUMN(row, turner, rotation), q);
        store3(COLUMN(row, turner, turn), moved.angular);
    }
}

#endif
