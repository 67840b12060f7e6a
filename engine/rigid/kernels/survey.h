// The kernels that serve the impact stage: which contacts may bounce, and all of them in world
// space.
#ifndef ORRERY_RIGID_KERNELS_SURVEY_H
#define ORRERY_RIGID_KERNELS_SURVEY_H

#include "rigid/kernels/contact_blocks.h"

MATH_INLINE lane total_force(float *in, size_t points)
{
    lane sum = lane_of(0);
    for (size_t i = 0; i < points; i++) {
        sum = sum + lane_load(COLUMN(lane_point(in, i), contact_point, force));
    }
    return sum;
}

MATH_INLINE uint32_t test_lanes(const rigid_body *bodies, const bounce_test *test, float *in,
                                size_t points)
{
    const lane zero = lane_of(0);
    const uint32_t bouncy =
        lane_bits(lane_less(zero, lane_load(COLUMN(in, contact, surface.restitution))));
    if (!bouncy) {
        return 0;
    }
    const lane reach = gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[0]))).reach +
                       gather_poses(bodies, indices(COLUMN(in, contact, head.bodies[1]))).reach;
    const uint32_t moving = lane_bits(lane_less(lane_of(test->least_speed * test->dt_s), reach));
    if (!moving) {
        return 0;
    }
    const contact_frame frame = frame_in_world(bodies, in);
    const lane_motion a =
        gather_body_velocities(bodies, indices(COLUMN(in, contact, head.bodies[0])));
    const lane_motion b =
        gather_body_velocities(bodies, indices(COLUMN(in, contact, head.bodies[1])));
    const lane3 spin = l3_sub(a.angular, b.angular);
    const lane3 closing = {
        l3_dot(frame.normal, l3_sub(l3_at_arm(a.linear, a.angular, frame.arm_a),
                                    l3_at_arm(b.linear, b.angular, frame.arm_b))),
        l3_dot(spin, frame.tangent), l3_dot(spin, frame.bitangent)};
    const lane dt = lane_of(test->dt_s);
    const lane least = lane_of(test->least_speed) +
                       dt * lane_max(total_force(in, points) * (a.extra[0] + b.extra[0]),
                                     lane_abs(l3_dot(frame.normal, l3_of(test->gravity))));
    const lane3 drift = load3(COLUMN(in, contact, drift));
    uint32_t hits = 0;
    for (size_t i = 0; i < points; i++) {
        const float *point = lane_point(in, i);
        const lane3 place = {lane_of(1), lane_load(COLUMN(point, contact_point, y)),
                             -lane_load(COLUMN(point, contact_point, x))};
        const lane approach = l3_dot(place, closing);
        const lane gap = lane_load(COLUMN(point, contact_point, separation)) + l3_dot(place, drift);
        hits |= lane_bits(lane_less(least, approach)) &
                lane_bits(lane_less(gap, approach * dt + lane_of(test->margin)));
    }
    return hits & bouncy & moving;
}

static void find_bounces(const rigid_body *bodies, const bounce_test *test, const span *run,
                         uint8_t *may_bounce)
{
    for (uint32_t i = 0; i < run->count; i += LANE_COUNT) {
        set_lane_bits(may_bounce, i,
                      test_lanes(bodies, test, lanes_at(run->batches, WORDS_IN(contact), i),
                                 points_in_class(run->class_index)));
    }
}

static void survey_batch(const rigid_body *bodies, float *batch, surveyed_contact *out)
{
    for (uint32_t i = 0; i < BATCH_LANES; i += LANE_COUNT) {
        float *in = batch + i;
        const contact_frame frame = frame_in_world(bodies, in);
        const lane3 drift = load3(COLUMN(in, contact, drift));
        const lane3 rubbing = load3(COLUMN(in, contact, surface));
        // Loads, shuffles and stores leave the bits of the integers as they are.
        const lane rows[4][8] = {{lane_load(COLUMN(in, contact, head.bodies[0])),
                                  lane_load(COLUMN(in, contact, head.bodies[1])), lane_of(0),
                                  lane_of(0), lane_load(COLUMN(in, contact, head.key[0])),
                                  lane_load(COLUMN(in, contact, head.key[1])),
                                  lane_load(COLUMN(in, contact, point_count)),
                                  total_force(in, MANIFOLD_MAX_POINTS)},
                                 {frame.arm_a.x, frame.arm_a.y, frame.arm_a.z, frame.arm_b.x,
                                  frame.arm_b.y, frame.arm_b.z, frame.normal.x, frame.normal.y},
                                 {frame.normal.z, frame.tangent.x, frame.tangent.y, frame.tangent.z,
                                  drift.x, drift.y, drift.z, rubbing.x},
                                 {rubbing.y, rubbing.z, lane_load(COLUMN(in, contact, points[0].x)),
                                  lane_load(COLUMN(in, contact, points[0].y)),
                                  lane_load(COLUMN(in, contact, points[0].separation)), lane_of(0),
                                  lane_of(0), lane_of(0)}};
        UNROLLED for (size_t row = 0; row < 4; row++)
        {
            lane_scatter(rows[row], (float *)&out[i] + 8 * row, sizeof *out, consecutive);
        }
    }
}

#endif
