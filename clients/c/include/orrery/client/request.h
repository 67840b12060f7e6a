// What a client asks of the server.
//
// Each call copies its arguments and returns the request's number, which exactly one reply event
// will carry. It returns 0, and no event follows, if the request cannot be made at all:
// `orr_client_error` then says why. Requests may be made before the handshake has ended, and
// during a drop.
#ifndef ORRERY_CLIENT_REQUEST_H
#define ORRERY_CLIENT_REQUEST_H

#include <orrery/client/core.h>

typedef enum orr_client_request_kind {
    ORR_CLIENT_REQUEST_PING = 1,
    ORR_CLIENT_REQUEST_LIST_ROOMS = 2,
    ORR_CLIENT_REQUEST_CREATE_ROOM = 3,
    ORR_CLIENT_REQUEST_CLOSE_ROOM = 4,
    ORR_CLIENT_REQUEST_JOIN = 5,
    ORR_CLIENT_REQUEST_LEAVE = 6,
    ORR_CLIENT_REQUEST_PAUSE = 7,
    ORR_CLIENT_REQUEST_RESUME = 8,
    ORR_CLIENT_REQUEST_STEP = 9,
    ORR_CLIENT_REQUEST_COMMAND = 10, ///< A spawn, an impulse or any other change to the world.
    ORR_CLIENT_REQUEST_LIST_MATERIALS = 11,
    ORR_CLIENT_REQUEST_CAST_RAY = 12,
    ORR_CLIENT_REQUEST_CAST_SHAPE = 13,
    ORR_CLIENT_REQUEST_OVERLAP = 14,
    ORR_CLIENT_REQUEST_GET_JOINT = 15,
    ORR_CLIENT_REQUEST_GET_GROUND = 16,
    ORR_CLIENT_REQUEST_SET_INTEREST = 17,
    ORR_CLIENT_REQUEST_GAME_MESSAGE = 18,
    ORR_CLIENT_REQUEST_GET_GAME_STATE = 19,
    ORR_CLIENT_REQUEST_SET_RECORDING = 20,
    ORR_CLIENT_REQUEST_LIST_RECORDINGS = 21,
    ORR_CLIENT_REQUEST_DELETE_RECORDING = 22,
    ORR_CLIENT_REQUEST_SEEK = 23,
    ORR_CLIENT_REQUEST_SET_SPEED = 24,
    ORR_CLIENT_REQUEST_DRAIN = 25,
} orr_client_request_kind;

/// Why the last request that returned 0 did, such as a mistake in its JSON with the place.
ORR_CLIENT_API const char *orr_client_error(const orr_client *client);

ORR_CLIENT_API uint64_t orr_client_ping(orr_client *client);

// Rooms.

ORR_CLIENT_API uint64_t orr_client_list_rooms(orr_client *client);

typedef struct orr_client_room_def {
    size_t size;
    const char *name;
    /// The contents of a scene file.
    const void *scene;
    /// 0 if `scene` is a C string.
    size_t scene_bytes;
    /// What `orr_client_error` calls the scene, such as its file's name.
    const char *source;
    /// Hold the room at tick 0 until a resume or a step.
    bool paused;
} orr_client_room_def;

static inline orr_client_room_def orr_default_client_room(const char *name, const void *scene)
{
    orr_client_room_def def = {sizeof def, name, scene, 0, "scene", false};
    return def;
}

ORR_CLIENT_API uint64_t orr_client_create_room(orr_client *client, const orr_client_room_def *def);

ORR_CLIENT_API uint64_t orr_client_close_room(orr_client *client, const char *room);

/// Moves every room off a cluster's `node`, or with null off the one that the client is connected
/// to. The reply comes once it has none left, however long that takes.
ORR_CLIENT_API uint64_t orr_client_drain(orr_client *client, const char *node);

typedef enum orr_client_encoding {
    ORR_CLIENT_ENCODING_PLAIN = 1,   ///< Floats.
    ORR_CLIENT_ENCODING_COMPACT = 2, ///< Far smaller, and rounded to the room's precision.
} orr_client_encoding;

/// The part of a room to be sent.
typedef struct orr_client_interest_def {
    size_t size;
    /// The centre: three numbers, or else a body that it follows. Both may be left empty.
    const double *point;
    orr_client_ref body;
    /// Only bodies within this of the centre are sent; 0 is no limit.
    double radius;
    /// The most that bodies' states may take; 0 is no limit.
    uint32_t bytes_per_second;
} orr_client_interest_def;

static inline orr_client_interest_def orr_default_client_interest(void)
{
    orr_client_interest_def def = {sizeof def, NULL, {0, NULL}, 0, 0};
    return def;
}

typedef struct orr_client_join_def {
    size_t size;
    /// With a template it may be null, for any such room that has a free seat.
    const char *room;
    orr_client_role role;
    /// Snapshots a second, capped at the room's tick rate. With 0 the mirror stays empty.
    uint32_t snapshot_rate;
    /// Whether snapshots carry velocities as well as poses.
    bool velocities;
    /// Whether to be told of contacts, sensors and broken joints. That needs a rate above 0.
    bool events;
    orr_client_encoding encoding;
    /// Null for the whole room.
    const orr_client_interest_def *interest;
    /// Null, or one of the server's templates, from which to make the room if there is none.
    const char *template_name;
} orr_client_join_def;

static inline orr_client_join_def orr_default_client_join(const char *room, orr_client_role role)
{
    orr_client_join_def def = {
        sizeof def, room, role, 30, false, false, ORR_CLIENT_ENCODING_COMPACT, NULL, NULL};
    return def;
}

/// A client is in one room at a time. If the server says to try later, the client does. Later
/// requests wait for the outcome.
ORR_CLIENT_API uint64_t orr_client_join(orr_client *client, const orr_client_join_def *def);

/// Replaces the join's interest. Null is the whole room.
ORR_CLIENT_API uint64_t orr_client_set_interest(orr_client *client,
                                                const orr_client_interest_def *def);

/// Gives up the seat, which the server would otherwise keep for a while. The reply empties the
/// mirror.
ORR_CLIENT_API uint64_t orr_client_leave(orr_client *client);

/// Asks for the joined room's materials and explicit pairs.
ORR_CLIENT_API uint64_t orr_client_list_materials(orr_client *client);

// Queries of the joined room. The reply has the `hits`.

typedef struct orr_client_query_def {
    size_t size;
    /// In world space. The direction of a cast may have any length but 0.
    double origin[3], direction[3];
    /// Of a cast. Below 0: no limit.
    double max_distance;
    /// Of an overlap. With 0, the server's default.
    uint32_t max_hits;
    /// Whether it sees sensors.
    bool sensors;
    /// A body that it passes over. With an id of 0 and no name, none.
    orr_client_ref ignore;
    /// Null, or names that end with a null: the only layers that it sees, and those to take away.
    const char *const *layers, *const *ignores;
    /// Of a ray: it sees bodies where they were at this tick, such as the render tick. Below 0:
    /// now.
    double tick;
} orr_client_query_def;

/// `direction` may be null for an overlap.
static inline orr_client_query_def orr_default_client_query(const double origin[3],
                                                            const double direction[3])
{
    orr_client_query_def def = {sizeof def, {0}, {0}, -1, 0, false, {0, NULL}, NULL, NULL, -1};
    for (int i = 0; i < 3; i++) {
        def.origin[i] = origin[i];
        def.direction[i] = direction ? direction[i] : 0;
    }
    return def;
}

/// Asks where a ray first enters a shape. It does not see one that it starts inside of.
ORR_CLIENT_API uint64_t orr_client_cast_ray(orr_client *client, const orr_client_query_def *def);

/// Asks what a convex shape first touches as it moves from the origin. It is written as in a scene
/// file, `{"sphere": {"radius": 0.3}}`, and any `position` that it has is from the origin.
ORR_CLIENT_API uint64_t orr_client_cast_shape(orr_client *client, const char *shape_json,
                                              const orr_client_query_def *def);

/// Asks what such a shape overlaps at the origin.
ORR_CLIENT_API uint64_t orr_client_overlap(orr_client *client, const char *shape_json,
                                           const orr_client_query_def *def);

/// Asks what a character stands on. The hit, if there is one, has only a body and a normal.
ORR_CLIENT_API uint64_t orr_client_get_ground(orr_client *client, orr_client_ref character);

/// The reply has the joint's `id` and its `joint_state`.
ORR_CLIENT_API uint64_t orr_client_get_joint(orr_client *client, orr_client_ref joint);

// The joined room's clock. These need an admin's rights.

ORR_CLIENT_API uint64_t orr_client_pause(orr_client *client);
ORR_CLIENT_API uint64_t orr_client_resume(orr_client *client);

/// Advances a paused room by one tick.
ORR_CLIENT_API uint64_t orr_client_step(orr_client *client);

// Commands, for a player or an admin in a room.

/// Aims the next command, and only that, at a tick. If the tick has passed it applies at once.
ORR_CLIENT_API void orr_client_aim_next(orr_client *client, uint64_t tick);

/// Adds a body, written as in a scene file. The reply has its id.
ORR_CLIENT_API uint64_t orr_client_spawn(orr_client *client, const char *body_json);

ORR_CLIENT_API uint64_t orr_client_remove(orr_client *client, orr_client_ref body);

/// Strikes a body with `linear` (N s) at `point` and with `angular` (N m s), all in world space.
/// A null impulse is zero, and a null point is the centre of mass.
ORR_CLIENT_API uint64_t orr_client_impulse(orr_client *client, orr_client_ref body,
                                           const double linear[3], const double point[3],
                                           const double angular[3]);

/// Sets the force (N) and torque (N m) that act in every step from now on. Null leaves one as it
/// is.
ORR_CLIENT_API uint64_t orr_client_set_force(orr_client *client, orr_client_ref body,
                                             const double force[3], const double torque[3]);

/// Teleports a body or sets its velocities. Null leaves a value as it is.
ORR_CLIENT_API uint64_t orr_client_set_state(orr_client *client, orr_client_ref body,
                                             const double position[3], const double rotation[4],
                                             const double velocity[3],
                                             const double angular_velocity[3]);

/// Sets the level velocity that a character keeps to from now on; null leaves it as it is. With
/// `jump` it jumps once, if it stands on something.
ORR_CLIENT_API uint64_t orr_client_steer(orr_client *client, orr_client_ref character,
                                         const double velocity[3], bool jump);

/// Moves a kinematic body evenly to a pose, where it stops. Null leaves a value as it is, and a
/// duration of 0 is one tick.
ORR_CLIENT_API uint64_t orr_client_move_to(orr_client *client, orr_client_ref body,
                                           const double position[3], const double rotation[4],
                                           double duration_s);

/// Drives a hinge or a slider at `speed`, with at most that torque or force; 0 turns its motor off.
/// Below 0 it stays as it is, which for a new motor is no limit.
ORR_CLIENT_API uint64_t orr_client_set_motor(orr_client *client, orr_client_ref joint, double speed,
                                             double max_force);

/// Sends any command, written as in a scene's timeline, where the tick may be left out:
/// `{"impulse": {"body": "crate", "linear": [0, 50, 0]}}`.
ORR_CLIENT_API uint64_t orr_client_command(orr_client *client, const char *command_json);

#endif
