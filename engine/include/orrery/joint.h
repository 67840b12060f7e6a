// Joints between two bodies, or between a body and the world. Travels and angles are those of `a`
// against `b`.
#ifndef ORRERY_JOINT_H
#define ORRERY_JOINT_H

#include <orrery/base.h>

/// No bound. A lower one is -ORR_UNLIMITED.
#define ORR_UNLIMITED DBL_MAX

/// A rigid system has them all. A system of particles has rods and cables. A planar system has
/// those, and pins: ball joints and hinges, with no limit, motor or spring.
typedef enum orr_joint_kind {
    ORR_JOINT_BALL = 1,    ///< Holds the bodies together at `anchor`, free to turn.
    ORR_JOINT_ROD = 2,     ///< Keeps its ends `length` apart.
    ORR_JOINT_CABLE = 3,   ///< Keeps its ends at most `length` apart.
    ORR_JOINT_HINGE = 4,   ///< Lets `a` turn about `axis`, through `anchor`.
    ORR_JOINT_SLIDER = 5,  ///< Lets `a` move along `axis`, without turning.
    ORR_JOINT_FIXED = 6,   ///< Holds the bodies as they stand.
    ORR_JOINT_SIX_DOF = 7, ///< Relates a frame on `a` to one on `b`, in the latter's axes.
} orr_joint_kind;

/// The range of a travel or an angle. With hard ends that are equal, it is locked there.
typedef struct orr_limit {
    double min, max;
    /// Of the springs that its ends are. ORR_UNLIMITED: they are hard.
    double stiffness;
    double damping;
} orr_limit;

/// Drives a freedom at `speed`. At a speed of 0 it is a brake.
typedef struct orr_motor {
    double speed;
    double max_force; ///< Or torque. With 0 the motor is off. May be ORR_UNLIMITED.
} orr_motor;

/// Pulls with stiffness (target - position) + damping (speed - velocity).
typedef struct orr_joint_spring {
    double stiffness, damping, target, speed;
    double max_force; ///< Or torque. May be ORR_UNLIMITED.
    bool per_mass;    ///< The pull is an acceleration, whatever the bodies weigh.
} orr_joint_spring;

/// One way in which a joint may move.
typedef struct orr_freedom {
    orr_limit limit;
    orr_motor motor;
    orr_joint_spring spring;
} orr_freedom;

/// The freedoms of a six_dof joint: moving along each axis, twisting about x, and swinging.
typedef enum orr_freedom_index {
    ORR_ALONG_X = 0,
    ORR_ALONG_Y = 1,
    ORR_ALONG_Z = 2,
    ORR_ABOUT_X = 3,
    ORR_ABOUT_Y = 4,
    ORR_ABOUT_Z = 5,
    ORR_FREEDOM_COUNT = 6,
} orr_freedom_index;

/// Points, axes and rotations are in world space, as the bodies stand when the joint enters; an `x`
/// of ORR_AUTO asks for the default. Each kind reads only the fields that name it.
typedef struct orr_joint_def {
    size_t size;
    orr_joint_kind kind;
    /// A null `b` is the world. At least one of the two is dynamic.
    orr_body_id a, b;
    /// Where it holds `b`. A ball or a hinge starts with the origin, and refuses ORR_AUTO. The
    /// default of a rod or cable is the centre of `b`, the only place where a particle can be tied;
    /// of a fixed joint, half way between the centres; of a slider or a six_dof, the centre of `a`.
    orr_vec3 anchor;
    /// Whether the two bodies still collide with each other. By default only a cable's do. Outside
    /// a rigid system, those that overlap when a rod or cable enters, as beads may, never do.
    bool collide;
    /// Of a rod or cable. ORR_AUTO: the distance between its ends when it enters.
    double length;
    /// From 0 to 1: how a cable bounces when it snaps taut.
    double restitution;
    /// Where a rod, a cable or a six_dof holds `a`. For the first two, the default is its centre,
    /// and the only choice for a particle. For a six_dof it is `anchor`.
    orr_vec3 anchor_a;

    /// Of a hinge or a slider; in a planar system, z by default. For a ball, the middle of its
    /// cone, by default towards the centre of `a`.
    orr_vec3 axis;
    /// The axes of a six_dof on `b`, and on `a`, where they are by default the same.
    orr_quat rotation, rotation_a;
    /// Of a hinge or a slider, which starts at 0. A hinge counts whole turns.
    orr_freedom freedom;
    /// Of a six_dof. They start out locked at 0.
    orr_freedom freedoms[ORR_FREEDOM_COUNT];
    /// Of a six_dof: on the distance between the origins, over the axes that have no limit.
    orr_limit distance;
    /// Of a ball or a six_dof: on the angle between the two bodies' axes, or x axes.
    orr_limit cone;
    /// Of a ball: on turning about its axis, and the torque that resists any turning.
    orr_limit twist;
    double friction;
    /// In a rigid system it breaks under more than these, and leaves with an event.
    double break_force, break_torque;
} orr_joint_def;

/// No limit, no motor and no spring.
static inline orr_freedom orr_default_freedom(void)
{
    orr_freedom freedom = {{-ORR_UNLIMITED, ORR_UNLIMITED, ORR_UNLIMITED, 0},
                           {0, 0},
                           {0, 0, 0, 0, ORR_UNLIMITED, false}};
    return freedom;
}

static inline orr_joint_def orr_default_joint(orr_joint_kind kind)
{
    const double anchor_x = kind == ORR_JOINT_BALL || kind == ORR_JOINT_HINGE ? 0 : ORR_AUTO;
    const orr_freedom loose = orr_default_freedom();
    const orr_freedom locked = {{0, 0, ORR_UNLIMITED, 0}, loose.motor, loose.spring};
    orr_joint_def def = {sizeof def,
                         kind,
                         {0},
                         {0},
                         {anchor_x, 0, 0},
                         kind == ORR_JOINT_CABLE,
                         ORR_AUTO,
                         0,
                         {ORR_AUTO, 0, 0},
                         {ORR_AUTO, 0, 0},
                         {0, 0, 0, 1},
                         {ORR_AUTO, 0, 0, 0},
                         loose,
                         {locked, locked, locked, locked, locked, locked},
                         loose.limit,
                         loose.limit,
                         loose.limit,
                         0,
                         ORR_UNLIMITED,
                         ORR_UNLIMITED};
    return def;
}

typedef struct orr_joint_state {
    /// A hinge's angle, a slider's travel, or the distance between the ends of a rod or cable. A
    /// planar hinge has a speed, but keeps no angle.
    double position, speed;
    /// In a rigid system, as a six_dof measures them, with an `axis` as x. A ball that was given no
    /// axis, limit, friction or strength keeps none.
    double positions[ORR_FREEDOM_COUNT];
    /// What it did to `a` at the end of the last step, in world space, the torque about its anchor.
    /// Only a rigid system reports them.
    orr_vec3 force, torque;
} orr_joint_state;

/// Adds a joint and wakes its bodies. `joint` may be null.
ORR_API orr_status orr_joint_enter(orr_system *system, const orr_joint_def *def,
                                   orr_joint_id *joint);

/// Removes a joint and wakes its bodies.
ORR_API orr_status orr_joint_leave(orr_system *system, orr_joint_id joint);

/// Fills in `def`, which comes from `orr_default_joint` of any kind, with anchors and axes where
/// they are now.
ORR_API orr_status orr_joint_get(orr_system *system, orr_joint_id joint, orr_joint_def *def);

/// Changes limits, motors, springs, friction, length, restitution, strength and `collide`, and
/// wakes the bodies if any differs. `kind` must be the joint's own; other fields are not read.
ORR_API orr_status orr_joint_set(orr_system *system, orr_joint_id joint, const orr_joint_def *def);

ORR_API orr_status orr_joint_get_state(orr_system *system, orr_joint_id joint,
                                       orr_joint_state *state);

#endif
