// Moving rows of bodies between memory and lanes.
#ifndef ORRERY_RIGID_KERNELS_COLUMNS_H
#define ORRERY_RIGID_KERNELS_COLUMNS_H

#include "core/columns.h"
#include "rigid/solver.h"

static const uint32_t consecutive[BATCH_LANES] = {0, 1, 2, 3, 4, 5, 6, 7};

/// Stores the bits of the lanes from `first` on, in a byte for each batch. Lanes come in order.
MATH_INLINE void set_lane_bits(uint8_t *bytes, uint32_t first, uint32_t bits)
{
    const uint32_t earlier = first % BATCH_LANES ? bytes[first / BATCH_LANES] : 0;
    bytes[first / BATCH_LANES] = (uint8_t)(earlier | bits << first % BATCH_LANES);
}

typedef struct lane_pose {
    lane3 position;
    lane reach;
    lane_quat rotation;
} lane_pose;

MATH_INLINE lane_pose gather_poses(const rigid_body *bodies, const uint32_t *slots)
{
    lane c[8];
    lane_gather(c, &bodies->position, sizeof *bodies, slots);
    return (lane_pose){{c[0], c[1], c[2]}, c[3], {c[4], c[5], c[6], c[7]}};
}

/// A `motion_row`, or the velocity row of a `rigid_body`, whose other two floats are `extra`.
typedef struct lane_motion {
    lane3 linear, angular;
    lane extra[2];
} lane_motion;

MATH_INLINE lane_motion gather_strided(const void *rows, size_t stride, const uint32_t *index)
{
    lane c[8];
    lane_gather(c, rows, stride, index);
    return (lane_motion){{c[0], c[1], c[2]}, {c[4], c[5], c[6]}, {c[3], c[7]}};
}

MATH_INLINE void scatter_strided(lane_motion m, void *rows, size_t stride, const uint32_t *index)
{
    const lane c[8] = {m.linear.x,  m.linear.y,  m.linear.z,  m.extra[0],
                       m.angular.x, m.angular.y, m.angular.z, m.extra[1]};
    lane_scatter(c, rows, stride, index);
}

MATH_INLINE lane_motion gather_motions(const motion_row *rows, const uint32_t *index)
{
    return gather_strided(rows, sizeof *rows, index);
}

MATH_INLINE void scatter_motions(lane3 linear, lane3 angular, motion_row *rows,
                                 const uint32_t *index)
{
    scatter_strided((lane_motion){linear, angular, {lane_of(0), lane_of(0)}}, rows, sizeof *rows,
                    index);
}

MATH_INLINE lane_motion gather_body_velocities(const rigid_body *bodies, const uint32_t *slots)
{
    return gather_strided(&bodies->velocity, sizeof *bodies, slots);
}

MATH_INLINE lane3 gather_inverse_moments(const rigid_body *bodies, const uint32_t *slots)
{
    return gather_strided(&bodies->inverse_moments, sizeof *bodies, slots).linear;
}

MATH_INLINE lane middle_of(lane3 v)
{
    return lane_max(lane_min(v.x, v.y), lane_min(lane_max(v.x, v.y), v.z));
}

/// In the body's frame, the axis of its least moment. Its length runs from 0, if the next moment is
/// the same, to 1 for a needle.
MATH_INLINE lane3 long_axis(lane3 inverse_moments)
{
    const lane3 i = inverse_moments;
    const lane middle = middle_of(i);
    const lane length = lane_sqrt(lane_max(
        lane_of(1) - middle * lane_inverse_or_zero(lane_max(i.x, lane_max(i.y, i.z))), lane_of(0)));
    const lane zero = lane_of(0);
    return (lane3){lane_select(lane_less(middle, i.x), length, zero),
                   lane_select(lane_less(middle, i.y), length, zero),
                   lane_select(lane_less(middle, i.z), length, zero)};
}

#endif
