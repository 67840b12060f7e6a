// One set of kernels. The build compiles this file once for each instruction set, naming the set
// in PARTICLE_KERNEL_SET.
#include "particles/strand_kernel.h"

// Two boxes that are apart on the same side at the start and at the end are apart throughout. So
// boxes that travel together never meet, however fast they go.
MATH_INLINE lane clearance_along(const float *a, const float *b)
{
    const lane above = lane_min(
        lane_of(*COLUMN(a, moving_box, start.low)) - lane_load(COLUMN(b, moving_box, start.high)),
        lane_of(*COLUMN(a, moving_box, end.low)) - lane_load(COLUMN(b, moving_box, end.high)));
    const lane below = lane_min(
        lane_load(COLUMN(b, moving_box, start.low)) - lane_of(*COLUMN(a, moving_box, start.high)),
        lane_load(COLUMN(b, moving_box, end.low)) - lane_of(*COLUMN(a, moving_box, end.high)));
    return lane_max(above, below);
}

static uint64_t find_meetings(const float *a, const float *b)
{
    uint64_t meetings = 0;
    for (size_t i = 0; i < BATCH_LANES; i++) {
        for (size_t k = 0; k < BATCH_LANES; k += LANE_COUNT) {
            lane clearance = clearance_along(a + i, b + k);
            for (size_t axis = 1; axis < 3; axis++) {
                const size_t column = axis * BATCH_LANES;
                clearance = lane_max(clearance, clearance_along(a + column + i, b + column + k));
            }
            meetings |= (uint64_t)lane_bits(lane_less(clearance, lane_of(0)))
                        << (i * BATCH_LANES + k);
        }
    }
    return meetings;
}

const particle_kernels PARTICLE_KERNEL_SET = {solve_strands, find_meetings};
