// Rounds a body's state to the grid. It is inline and has no branches, as every awake body passes
// through it for every snapshot.
#ifndef ORRERY_COMPACT_QUANTISE_H
#define ORRERY_COMPACT_QUANTISE_H

#include "compact/grid.h"
#include "compact/lanes.h"

// Adding 1.5 * 2^52 leaves the nearest whole number in a double's low bits, with no call to libm.
static inline compact_lanes round_to_steps(double x, double y, double z, double w,
                                           double steps_per_unit)
{
    typedef double pair __attribute__((vector_size(16)));
    enum {
        LOW = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    };
    const pair first = (pair){x, y} * steps_per_unit + 0x1.8p52;
    const pair second = (pair){z, w} * steps_per_unit + 0x1.8p52;
    return __builtin_shufflevector((compact_lanes)first, (compact_lanes)second, LOW, LOW + 2,
                                   LOW + 4, LOW + 6);
}

static inline compact_lanes round_vector(const double vector[3], double steps_per_unit)
{
    return round_to_steps(vector[0], vector[1], vector[2], 0, steps_per_unit);
}

static inline compact_lanes greatest_of_lanes(compact_lanes lanes)
{
    compact_lanes other = __builtin_shufflevector(lanes, lanes, 2, 3, 0, 1);
    lanes = lanes_choose(lanes_exceed(lanes, other), lanes, other);
    other = __builtin_shufflevector(lanes, lanes, 1, 0, 3, 2);
    return lanes_choose(lanes_exceed(lanes, other), lanes, other);
}

// Returns which component is left out. That is chosen after rounding, so that a body that trembles
// at a right angle, where two components are equal, keeps one state.
static inline uint32_t round_rotation(const double q[4], double steps_per_unit, int32_t out[4])
{
    const compact_lanes places = {0, 1, 2, 3};
    const compact_lanes all = round_to_steps(q[0], q[1], q[2], q[3], steps_per_unit);
    const compact_lanes sign = lanes_sign(all);
    // The size decides, and then the place; the sign rides along.
    const compact_lanes best =
        greatest_of_lanes(((all ^ sign) - sign) << 3 | places << 1 | all >> 31);
    const compact_lanes largest = best >> 1 & COMPACT_LARGEST_MASK;
    const compact_lanes next = __builtin_shufflevector(all, (compact_lanes){0}, 1, 2, 3, 4);
    const compact_lanes rest = lanes_choose(lanes_exceed(largest, places), all, next);
    const compact_lanes flip = -(best & 1);
    lanes_store(out, (rest ^ flip) - flip);
    return largest[0];
}

/// Leaves the velocities at 0 unless asked.
static inline void compact_quantise(const compact_grid *grid, const compact_body *body,
                                    bool velocities, compact_state *state)
{
    const double *scale = grid->steps_per_unit;
    const compact_lanes none = {0};
    int32_t(*out)[4] = state->vectors;
    state->id = body->id;
    state->form = round_rotation(body->rotation, scale[COMPACT_ROTATION], out[COMPACT_ROTATION]) |
                  (body->awake ? 0 : COMPACT_ASLEEP);
    lanes_store(out[COMPACT_POSITION], round_vector(body->position, scale[COMPACT_POSITION]));
    lanes_store(out[COMPACT_VELOCITY],
                velocities ? round_vector(body->velocity, scale[COMPACT_VELOCITY]) : none);
    lanes_store(out[COMPACT_ANGULAR_VELOCITY],
                velocities ? round_vector(body->angular_velocity, scale[COMPACT_ANGULAR_VELOCITY])
                           : none);
}

#endif
