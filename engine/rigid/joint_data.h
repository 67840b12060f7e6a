// What joints keep from step to step.
//
// Every joint but a plain ball is a frame on each body. Of the six ways in which the two can move
// against each other some are locked, and the others may have a limit, a motor and a spring.
#ifndef ORRERY_RIGID_JOINT_DATA_H
#define ORRERY_RIGID_JOINT_DATA_H

#include "core/graph.h"

enum {
    BALL_JOINTS,   ///< With no limit, friction or breaking force.
    AXIAL_JOINTS,  ///< Framed, with both swings locked: hinges, sliders and welds.
    SWIVEL_JOINTS, ///< All other framed ones. They are apart so that a batch's lanes are alike.
    JOINT_CLASSES,
};

/// What the graph holds of any joint. Anchors are in the bodies' principal frames.
typedef struct ball_joint {
    constraint_head head;
    vec3 anchor_a, anchor_b;
    vec3 force;      ///< On b, in the world.
    uint32_t framed; ///< Its place in `framed_joints`; 0 for a plain ball.
} ball_joint;

/// A gauge is a travel or an angle that a joint measures: the six freedoms, and then these.
enum {
    GAUGE_DISTANCE = ORR_FREEDOM_COUNT,
    GAUGE_CONE,
    GAUGE_COUNT,
};

/// ORR_UNLIMITED, small enough to compute with.
#define UNBOUNDED 1e18F

typedef struct gauge_limit {
    float min, max, stiffness, damping;
} gauge_limit;

typedef struct gauge_motor {
    float speed, max_force;
} gauge_motor;

typedef struct gauge_spring {
    float stiffness, damping, target, speed, max_force, per_mass;
} gauge_spring;

/// Two rows of eight floats, which kernels load whole. Forces are the last step's, on a.
typedef struct joint_gauge {
    gauge_limit limit;
    gauge_motor motor;
    float limit_force, motor_force;

    gauge_spring spring;
    float spring_force, unused;
} joint_gauge;

/// What follows from the settings. Floats that are flags are 0 or 1.
typedef struct joint_layout {
    float is_locked[ORR_FREEDOM_COUNT];
    float counts_turns;
    /// The force on b acts where a's anchor is, as on a rail, and not at b's own.
    float is_rail;

    float locked_at[ORR_FREEDOM_COUNT];
    float unused[2];

    float is_radial[3];                      ///< The distance is measured over these axes.
    uint32_t locks, limits, motors, springs; ///< A bit for each gauge.
    uint32_t extras;
} joint_layout;

enum {
    JOINT_HAS_FRICTION = 1,
    JOINT_CAN_BREAK = 2,
};

/// Rows of eight floats too.
typedef struct framed_joint {
    _Alignas(32) quat frame_a; ///< In the body's principal frame.
    quat frame_b;

    float friction, break_force, break_torque, restitution;
    vec3 friction_torque;
    float leeway; ///< For this slice, on a cable's length.

    float locked_force[ORR_FREEDOM_COUNT];
    float twist, turns; ///< The angle about x, from -pi to pi, and the whole turns besides.

    vec3 torque;                  ///< On a, in the world.
    float has_broken, is_driving; ///< In this slice.
    uint32_t joint;
    /// Only about x can a joint turn without end. So if the caller's y or z is to, the frames are
    /// turned to make that x, and the gauges with them. This is the caller's axis.
    uint32_t spin_axis;
    uint32_t unused;

    joint_layout layout;
    joint_gauge gauges[GAUGE_COUNT];
} framed_joint;

static inline bool gauge_is_linear(uint32_t gauge)
{
    return gauge < ORR_ABOUT_X || gauge == GAUGE_DISTANCE;
}

#endif
