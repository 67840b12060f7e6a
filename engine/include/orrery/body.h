// Bodies and their shapes: adding, removing, reading and pushing them.
#ifndef ORRERY_BODY_H
#define ORRERY_BODY_H

#include <orrery/base.h>
#include <orrery/character.h>
#include <orrery/geometry.h>

typedef enum orr_shape_kind {
    ORR_SHAPE_SPHERE = 1,    ///< `radius`.
    ORR_SHAPE_BOX = 2,       ///< `half_extents`.
    ORR_SHAPE_CAPSULE = 3,   ///< `radius` and `half_height`, along y; the caps are extra.
    ORR_SHAPE_PLANE = 4,     ///< Solid below its y = 0. Not on a dynamic body.
    ORR_SHAPE_ELLIPSOID = 5, ///< `radii`: the half axes along x, y and z.
    /// A planar system has these three, the box and the plane. It reads only x and y of their
    /// sizes, and weighs each as a slab one metre thick.
    ORR_SHAPE_CIRCLE = 6,  ///< `radius`.
    ORR_SHAPE_OVAL = 7,    ///< `radii`: an ellipse.
    ORR_SHAPE_OUTLINE = 8, ///< `start` and `edges`: a closed run that goes round either way.

    /// The rest are for systems in three dimensions.
    ORR_SHAPE_CYLINDER = 9, ///< `radius` and `half_height`, along y.
    ORR_SHAPE_CONE = 10,    ///< The same: its base is below the origin, and its tip above.
    /// `geometry`. On a dynamic body a mesh stands for its convex hull, and a height field is
    /// refused.
    ORR_SHAPE_GEOMETRY = 11,
} orr_shape_kind;

/// Two shapes pass through each other if either ignores all of the other's layers.
typedef struct orr_filter {
    /// A bit for each layer.
    uint32_t layers, ignores;
} orr_filter;

/// One edge of an outline. It begins where the one before ends, and is given as SVG gives an arc.
typedef struct orr_edge {
    orr_vec2 to;
    /// Both 0 for a straight edge, and equal for a circular one.
    orr_vec2 radii;
    /// From x to the first of those half axes, anticlockwise.
    double angle;
    /// Which of the four arcs with those ends it is: the way that it turns, and whether by more
    /// than half a turn.
    bool clockwise, long_way;
} orr_edge;

/// material.h says how two shapes' surfaces combine.
typedef struct orr_shape_def {
    size_t size;
    orr_shape_kind kind;
    /// The shape's pose within its body.
    orr_vec3 position;
    orr_quat rotation;
    double radius;
    double half_height;
    orr_vec3 half_extents;
    orr_vec3 radii;
    /// ORR_AUTO: 1000 kg per cubic metre.
    double density;
    /// Null: "default", which starts with a friction of 0.6 and the rest at 0. Each of the values
    /// below that is ORR_AUTO comes from it.
    const char *material;
    /// While sliding.
    double friction;
    /// While at rest. If only `friction` is given, it is the same.
    double static_friction;
    /// From 0 to 1.
    double restitution;
    /// The torque that resists a round shape's rolling, and its spinning on the spot, as a share of
    /// the load times its radius.
    double rolling_friction, spinning_friction;
    /// The last edge ends at `start`. They are copied.
    orr_vec2 start;
    const orr_edge *edges;
    size_t edge_count;
    /// The system holds on to it, so the caller may let go.
    orr_geometry *geometry;
    /// With no layers, its default, the body's filter holds.
    orr_filter filter;
    /// It weighs nothing and stops nothing, and reports the shapes that enter and leave it.
    bool sensor;
} orr_shape_def;

static inline orr_shape_def orr_default_shape(orr_shape_kind kind)
{
    orr_shape_def def = {sizeof def, kind,      {0, 0, 0}, {0, 0, 0, 1}, 0,        0,
                         {0, 0, 0},  {0, 0, 0}, ORR_AUTO,  NULL,         ORR_AUTO, ORR_AUTO,
                         ORR_AUTO,   ORR_AUTO,  ORR_AUTO,  {0, 0},       NULL,     0,
                         NULL,       {0, 0},    false};
    return def;
}

/// For a planar system: `angle` radians anticlockwise. Unlike one made with the C library's sine,
/// it has the same bits on every machine.
ORR_API orr_quat orr_rotation_about_z(double angle);

typedef enum orr_motion {
    ORR_MOTION_DYNAMIC = 1,   ///< Moved by forces and contacts.
    ORR_MOTION_STATIC = 2,    ///< Moves only when it is given a new pose.
    ORR_MOTION_KINEMATIC = 3, ///< Moves at its set velocity, whatever is in the way.
} orr_motion;

/// The world's axes, as bits.
typedef enum orr_lock {
    ORR_LOCK_X = 1,
    ORR_LOCK_Y = 2,
    ORR_LOCK_Z = 4,
    ORR_LOCK_ABOUT_X = 8,
    ORR_LOCK_ABOUT_Y = 16,
    ORR_LOCK_ABOUT_Z = 32,
} orr_lock;

typedef struct orr_body_def {
    size_t size;
    orr_motion motion;
    /// Of the body's origin.
    orr_vec3 position;
    orr_quat rotation;
    /// Of the centre of mass.
    orr_vec3 velocity;
    /// Radians a second, in world space.
    orr_vec3 angular_velocity;
    /// ORR_AUTO: from the shapes. Otherwise the shapes' inertia is scaled to match.
    double mass;
    /// Per second: with nothing else acting, speed decays as exp(-damping t).
    double linear_damping, angular_damping;
    /// Keeps the body, and so its island, awake.
    bool never_sleep;
    /// Copied. A dynamic body needs one that weighs, or else a `mass`.
    const orr_shape_def *shapes;
    size_t shape_count;
    /// Yours. It is saved, and comes back in events.
    uint64_t user_data;
    orr_filter filter;
    /// The `orr_lock`s: the ways in which a dynamic body cannot move. Velocities that it is
    /// given lose those parts.
    uint32_t locks;
    /// Multiplies the system's gravity, from -1000 to 1000. Fields and lift are not scaled.
    double gravity_scale;
    /// In the body's frame. With an `x` of ORR_AUTO: from the shapes.
    orr_vec3 centre_of_mass;
    /// About that centre, in the body's axes; copied. Symmetric, with moments above 0.
    /// Null: from the shapes. Like the mass and the centre, it is read only for a dynamic body.
    const orr_mat3 *inertia;
    /// Whether its contacts are reported; see event.h.
    bool contact_events;
    /// Copied. Makes a character of a dynamic body with one capsule, sensors aside.
    const orr_character_def *character;
} orr_body_def;

static inline orr_body_def orr_default_body(void)
{
    orr_body_def def = {sizeof def,
                        ORR_MOTION_DYNAMIC,
                        {0, 0, 0},
                        {0, 0, 0, 1},
                        {0, 0, 0},
                        {0, 0, 0},
                        ORR_AUTO,
                        0,
                        0,
                        false,
                        NULL,
                        0,
                        0,
                        {1, 0},
                        0,
                        1,
                        {ORR_AUTO, 0, 0},
                        NULL,
                        false,
                        NULL};
    return def;
}

/// Adds a body, awake. `body` may be null.
ORR_API orr_status orr_body_enter(orr_system *system, const orr_body_def *def, orr_body_id *body);

/// Removes a body with the joints and forces that name it, and wakes whatever touched it.
ORR_API orr_status orr_body_leave(orr_system *system, orr_body_id body);

/// Replaces a body's shapes, as to resize one or change its surface. `mass` is as in the body's
/// definition. The body keeps its pose, its motion, its joints and any centre of mass or inertia
/// that it was given, and wakes whatever it touched.
ORR_API orr_status orr_body_set_shapes(orr_system *system, orr_body_id body,
                                       const orr_shape_def *shapes, size_t shape_count,
                                       double mass);

/// Each changes the field of that name, and wakes the body and whatever touched it. The filter
/// becomes that of each shape which has none of its own.
ORR_API orr_status orr_body_set_filter(orr_system *system, orr_body_id body, orr_filter filter);
ORR_API orr_status orr_body_set_locks(orr_system *system, orr_body_id body, uint32_t locks);
ORR_API orr_status orr_body_set_gravity_scale(orr_system *system, orr_body_id body, double scale);
ORR_API orr_status orr_body_set_contact_events(orr_system *system, orr_body_id body, bool report);

/// Moves a kinematic body evenly to a pose, where it stops after `duration_s`, or after one step if
/// that is longer. A part that is null stays as it is. Setting its state calls the move off.
/// The step after the one in which it arrives reports it as having fallen asleep.
ORR_API orr_status orr_body_move_to(orr_system *system, orr_body_id body, const orr_vec3 *position,
                                    const orr_quat *rotation, double duration_s);

typedef struct orr_body_state {
    orr_vec3 position;
    orr_quat rotation;
    orr_vec3 velocity;
    orr_vec3 angular_velocity;
    /// The smoothed value that `sleep_threshold` is compared with.
    double current_motion;
    uint64_t user_data;
    /// Never for a static body; for a kinematic one, while it has a velocity.
    bool awake;
} orr_body_state;

ORR_API orr_status orr_body_get_state(orr_system *system, orr_body_id body, orr_body_state *state);

/// Sets those that are not null, and wakes the body and whatever touched it. A new pose is a
/// teleport: nothing on the way is hit.
ORR_API orr_status orr_body_set_state(orr_system *system, orr_body_id body,
                                      const orr_vec3 *position, const orr_quat *rotation,
                                      const orr_vec3 *velocity, const orr_vec3 *angular_velocity);

/// Static and kinematic bodies cannot be pushed: their mass, inverse mass and inertia read as 0.
typedef struct orr_body_mass {
    double mass, inverse_mass;
    /// The centre of mass, in world space.
    orr_vec3 centre;
    /// About the centre of mass, in world axes. In a planar system all but its zz are 0.
    orr_mat3 inertia;
} orr_body_mass;

ORR_API orr_status orr_body_get_mass(orr_system *system, orr_body_id body, orr_body_mass *mass);

/// Adds `impulse` (N s, world space) at `point` (world space) and wakes the body's island.
/// Returns ORR_INVALID unless the body is dynamic, and ORR_OVER_LIMIT if it would move too fast.
ORR_API orr_status orr_body_apply_impulse(orr_system *system, orr_body_id body, orr_vec3 impulse,
                                          orr_vec3 point);

/// The same for `linear` at the centre of mass, together with `angular` (N m s) about it.
ORR_API orr_status orr_body_apply_central_impulse(orr_system *system, orr_body_id body,
                                                  orr_vec3 linear, orr_vec3 angular);

/// Replaces the force (at the centre of mass) and torque that act on a dynamic body in every step,
/// both in world space. Those that are null stay as they are. The body stays awake until both are
/// 0.
ORR_API orr_status orr_body_set_sustained_force(orr_system *system, orr_body_id body,
                                                const orr_vec3 *force, const orr_vec3 *torque);

/// Adds to the body's accumulator for this step only, and wakes it. Call it from a custom force, or
/// between start frame and generate hits. It does nothing to a body that is not dynamic.
ORR_API orr_status orr_body_add_force(orr_system *system, orr_body_id body, orr_vec3 force,
                                      orr_vec3 torque);

#endif
