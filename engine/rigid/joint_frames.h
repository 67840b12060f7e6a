// Between a joint as the caller describes it, and its frames and gauges.
#ifndef ORRERY_RIGID_JOINT_FRAMES_H
#define ORRERY_RIGID_JOINT_FRAMES_H

#include "rigid/rigid.h"

/// Whether the ball kernels can solve it.
bool is_plain_ball(const orr_joint_def *def);

/// Fills in the frames of a new joint between these bodies.
void place_frames(const rigid_system *rigid, const uint32_t bodies[2], const orr_joint_def *def,
                  framed_joint *framed);

/// Takes all of the definition that may change. Forces are kept where they still apply.
void tune_joint(const orr_joint_def *def, framed_joint *framed);

/// Works out `layout` from the gauges.
void lay_out_joint(orr_joint_kind kind, framed_joint *framed);

uint32_t class_of_framed(const framed_joint *framed);

/// A joint as its bodies stand, all in the world.
typedef struct joint_stance {
    vec3 arms[2]; ///< From each centre to its own anchor.
    vec3 gap;     ///< From b's anchor to a's.
    quat frames[2];
    float positions[GAUGE_COUNT];
    vec3 directions[GAUGE_COUNT]; ///< Along or about which each gauge grows.
} joint_stance;

/// For a plain ball, `framed` is null.
joint_stance stance_of(const rigid_system *rigid, const ball_joint *ball,
                       const framed_joint *framed);

void rigid_read_joint(const orr_system *system, uint32_t joint, orr_joint_def *def,
                      orr_joint_state *state);

static inline framed_joint *framed_part(const rigid_system *rigid, const ball_joint *ball)
{
    return ball->framed ? &rigid->framed_joints.items[ball->framed] : NULL;
}

static inline bool limit_is_hard(const gauge_limit *limit)
{
    return limit->stiffness >= UNBOUNDED;
}

/// The caller's freedom that a gauge stands for.
static inline uint32_t freedom_of_gauge(uint32_t gauge, uint32_t spin_axis)
{
    return gauge / 3 * 3 + (gauge + spin_axis) % 3;
}

/// A frame with its axes renamed, so that its axis `shift` becomes x.
static inline quat shifted_frame(quat frame, uint32_t shift)
{
    const float half = shift % 3 == 1 ? 0.5F : -0.5F;
    return shift % 3 ? quat_normalise(quat_mul(frame, (quat){half, half, half, 0.5F})) : frame;
}

#endif
