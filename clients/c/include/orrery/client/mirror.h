// The joined room as the newest snapshot shows it, and smooth poses between snapshots.
//
// A body stays at one address from the event that adds it to the event that removes it, or until
// the client is out of the room. A joint or a force is valid until the next poll.
#ifndef ORRERY_CLIENT_MIRROR_H
#define ORRERY_CLIENT_MIRROR_H

#include <orrery/client/core.h>
#include <orrery/client/recording.h>

// In these enums, a newer server may send values that are not listed.

typedef enum orr_client_system {
    ORR_CLIENT_SYSTEM_RIGID = 1,
    ORR_CLIENT_SYSTEM_PARTICLES = 2,
    ORR_CLIENT_SYSTEM_PLANAR = 3, ///< Every z is 0, and every rotation is about z.
} orr_client_system;

typedef enum orr_client_room_state {
    ORR_CLIENT_STATE_RUNNING = 1,
    ORR_CLIENT_STATE_PARKED = 2, ///< Everything sleeps; ticks still pass.
    ORR_CLIENT_STATE_PAUSED = 3,
    ORR_CLIENT_STATE_OVERLOADED = 4, ///< Running slower than its tick rate.
} orr_client_room_state;

typedef enum orr_client_motion {
    ORR_CLIENT_MOTION_DYNAMIC = 1,
    ORR_CLIENT_MOTION_STATIC = 2,
    ORR_CLIENT_MOTION_KINEMATIC = 3,
} orr_client_motion;

typedef enum orr_client_shape_kind {
    ORR_CLIENT_SHAPE_UNKNOWN = 0, ///< Newer than this library.
    ORR_CLIENT_SHAPE_SPHERE = 1,
    ORR_CLIENT_SHAPE_BOX = 2,
    ORR_CLIENT_SHAPE_CAPSULE = 3, ///< Along y; the caps are extra to `half_height`.
    ORR_CLIENT_SHAPE_PLANE = 4,   ///< Solid below its y = 0.
    ORR_CLIENT_SHAPE_ELLIPSOID = 5,
    /// These three are flat, as is a planar room's box.
    ORR_CLIENT_SHAPE_CIRCLE = 6,
    ORR_CLIENT_SHAPE_OVAL = 7,
    ORR_CLIENT_SHAPE_OUTLINE = 8,
    ORR_CLIENT_SHAPE_CYLINDER = 9, ///< Along y.
    ORR_CLIENT_SHAPE_CONE = 10,    ///< With its tip at y = `half_height`.
    ORR_CLIENT_SHAPE_HULL = 11,    ///< Of `points`, some of which may lie inside it.
    ORR_CLIENT_SHAPE_MESH = 12,    ///< On a dynamic body, what collides is its hull.
    ORR_CLIENT_SHAPE_HEIGHTFIELD = 13,
} orr_client_shape_kind;

typedef enum orr_client_joint_kind {
    ORR_CLIENT_JOINT_UNKNOWN = 0, ///< Newer than this library.
    ORR_CLIENT_JOINT_BALL = 1,
    ORR_CLIENT_JOINT_ROD = 2,
    ORR_CLIENT_JOINT_CABLE = 3,
    ORR_CLIENT_JOINT_HINGE = 4,
    ORR_CLIENT_JOINT_SLIDER = 5,
    ORR_CLIENT_JOINT_FIXED = 6,
    ORR_CLIENT_JOINT_SIX_DOF = 7,
} orr_client_joint_kind;

typedef enum orr_client_force_kind {
    ORR_CLIENT_FORCE_UNKNOWN = 0, ///< Newer than this library.
    ORR_CLIENT_FORCE_GRAVITY = 1,
    ORR_CLIENT_FORCE_DRAG = 2,
    ORR_CLIENT_FORCE_WIND = 3,
    ORR_CLIENT_FORCE_SPRING = 4,
    ORR_CLIENT_FORCE_BUNGEE = 5,
    ORR_CLIENT_FORCE_BUOYANCY = 6,
} orr_client_force_kind;

/// A room and its statistics, as they stood when the server replied.
typedef struct orr_client_room {
    const char *name;
    orr_client_system system;
    orr_client_room_state state;
    double units_per_metre;
    uint64_t tick;
    /// Steps that ended after the next one was due.
    uint64_t overruns;
    uint32_t tick_rate;
    /// The recent mean time of a step.
    uint32_t step_time_us;
    uint32_t bodies, awake_bodies;
    uint32_t players, spectators;
    /// Impulses that impacts have taken so far, and how many of them lost their bounce.
    uint64_t impact_impulses, impact_truncations;
    /// How often a planar room has given up exactness to keep its work bounded, by cause.
    uint64_t collapses, failed_solves, large_islands, deep_overlaps;
    /// How many players it takes; 0 is no limit.
    uint32_t capacity;
    /// The template that it was made from, or null.
    const char *template_name;
    /// Its scene's.
    const struct orr_client_entry *metadata;
    size_t metadata_count;
    /// Whether it outlives the server.
    bool persistent;
    /// The id of the recording that it is making or, as a replay, playing. Null if there is none.
    const char *recording;
    /// Null unless it is a replay.
    const orr_client_playback *playback;
    /// How far its spectators are held behind.
    double spectator_delay_s;
    /// The name of the cluster's node that runs it, or null.
    const char *node;
} orr_client_room;

/// This struct never grows.
typedef struct orr_client_pose {
    double position[3];
    double rotation[4];
} orr_client_pose;

typedef struct orr_client_body {
    /// A body that leaves the view comes back with the same one. No other takes it, unless a crash
    /// of the server has undone this body's spawn.
    uint32_t id;
    orr_client_motion motion;
    /// Null if it has none, as for shapes and joints.
    const char *name;
    size_t shape_count;
    /// The tick of the first snapshot that held it.
    uint64_t first_tick;
    orr_client_pose pose;
    /// Zero unless the join asked for velocities.
    double velocity[3], angular_velocity[3];
    bool awake;
    /// Whether it can be steered.
    bool is_character;
    /// "#rrggbb", and the text that it was given for clients. Each is null if it has none, and
    /// valid until the body changes.
    const char *colour, *tag;
    /// The user who may act on it as a player, or null. It is valid as long as those.
    const char *owner;
    /// Whether every player may push it.
    bool shared;
} orr_client_body;

/// One edge of an outline, given as SVG gives an arc. This struct never grows.
typedef struct orr_client_edge {
    double from[2], to[2];
    /// Both 0 for a straight edge, and equal for a circular one.
    double radii[2];
    /// From x to the first of those half axes, anticlockwise.
    double angle;
    /// The way that it turns, and whether by more than half a turn.
    bool clockwise, long_way;
} orr_client_edge;

typedef struct orr_client_shape {
    uint32_t id;
    orr_client_shape_kind kind;
    const char *name;
    /// Within its body.
    orr_client_pose pose;
    /// Those that its kind does not have are zero.
    double radius, half_height, half_extents[3], radii[3];
    /// Of a height field: between its columns, and between its rows.
    double spacing[2];
    /// It stops nothing.
    bool sensor;

    // These arrays are valid until the shape changes.
    /// Of an outline, in order around it.
    const orr_client_edge *edges;
    size_t edge_count;
    /// Of a hull or a mesh: three numbers each.
    const double *points;
    size_t point_count;
    /// Of a mesh: three for each triangle, all below `point_count`, anticlockwise from outside.
    const uint32_t *indices;
    size_t triangle_count;
    /// Of a height field, which is centred on its origin. A row runs along x, and rows along z.
    const double *heights;
    size_t rows, columns;
} orr_client_shape;

typedef struct orr_client_joint {
    uint32_t id;
    orr_client_joint_kind kind;
    const char *name;
    /// `body_b` is 0 for the world.
    uint32_t body_a, body_b;
    /// Each in its own body's frame.
    double anchor_a[3], anchor_b[3];
    /// Of a rod or cable.
    double length;
    /// The axes at each anchor, given in the same way. x is that of a hinge, a slider or a cone.
    double rotation_a[4], rotation_b[4];
    /// The range of a hinge, a slider or a ball's twist. An end that is open is infinite.
    double min, max;
    /// Of a hinge or a slider. A force of 0 is no motor, and one with no limit is infinite.
    double motor_speed, motor_max_force;
} orr_client_joint;

/// What it takes to draw a force. Fields that its kind does not have are zero.
typedef struct orr_client_force {
    uint32_t id;
    orr_client_force_kind kind;
    const char *name;
    /// The ends of a spring or bungee, where a `body_b` of 0 is the world. Another kind acts on
    /// `body_a` alone, or on every body if that is 0.
    uint32_t body_a, body_b;
    /// Each in its own body's frame.
    double anchor_a[3], anchor_b[3];
    double rest_length;
    /// Of gravity.
    double acceleration[3];
    /// Of the air or the liquid.
    double velocity[3];
    /// The height of the liquid's surface.
    double level;
    /// Where it acts, in world space, or null for everywhere.
    const orr_client_shape *region;
} orr_client_force;

/// The room as it stood at the join, or null if the client is in none.
ORR_CLIENT_API const orr_client_room *orr_client_joined_room(const orr_client *client);

// Look-ups return null if there is no such thing. Indices run in order of id.

ORR_CLIENT_API size_t orr_client_body_count(const orr_client *client);
ORR_CLIENT_API const orr_client_body *orr_client_body_at(const orr_client *client, size_t index);

/// By id this is a binary search; by name it looks at every body, so keep the result.
ORR_CLIENT_API const orr_client_body *orr_client_find_body(const orr_client *client,
                                                           orr_client_ref body);

ORR_CLIENT_API const orr_client_shape *orr_client_shape_at(const orr_client_body *body,
                                                           size_t index);

ORR_CLIENT_API size_t orr_client_joint_count(const orr_client *client);
ORR_CLIENT_API const orr_client_joint *orr_client_joint_at(const orr_client *client, size_t index);

ORR_CLIENT_API size_t orr_client_force_count(const orr_client *client);
ORR_CLIENT_API const orr_client_force *orr_client_force_at(const orr_client *client, size_t index);

/// The fractional tick to draw now: the server's estimated tick less the interpolation delay. It
/// never passes the newest snapshot, and never goes back unless the room does.
ORR_CLIENT_API double orr_client_render_tick(orr_client *client, uint64_t now_us);

/// The body's pose at a render tick: along a straight line, and the shorter arc, between the
/// snapshots on either side. Outside those that are kept, it is the nearest one's. A body that a
/// byte budget passes over coasts on from its newest.
ORR_CLIENT_API orr_client_pose orr_client_interpolate(const orr_client_body *body, double tick);

#endif
