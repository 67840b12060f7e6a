// What a client tells its caller: replies, changes to the mirror, and the end of the connection.
#ifndef ORRERY_CLIENT_EVENT_H
#define ORRERY_CLIENT_EVENT_H

#include <orrery/client/mirror.h>
#include <orrery/client/request.h>

/// From 1 to 999 these are the protocol's error codes; a newer server may send others.
typedef enum orr_client_status {
    ORR_CLIENT_OK = 0,
    ORR_CLIENT_PROTOCOL = 1,     ///< One side sent bytes that are no message, or out of order.
    ORR_CLIENT_UNSUPPORTED = 2,  ///< The server lacks that version, request or feature.
    ORR_CLIENT_INVALID = 3,      ///< A bad value.
    ORR_CLIENT_LIMIT = 4,        ///< Over a limit, which the message names, or out of memory.
    ORR_CLIENT_RATE_LIMITED = 5, ///< The same request may succeed later.
    ORR_CLIENT_FORBIDDEN = 6,    ///< The client's role or token does not allow it.
    ORR_CLIENT_WRONG_STATE = 7,  ///< Such as a command before a join.
    ORR_CLIENT_NAME_TAKEN = 8,
    ORR_CLIENT_NO_SUCH_ROOM = 9,
    ORR_CLIENT_NO_SUCH_BODY = 10,
    ORR_CLIENT_ROOM_CLOSED = 11,
    ORR_CLIENT_ROOM_FAILED = 12,
    ORR_CLIENT_TIMED_OUT = 13, ///< One side was silent for too long.
    ORR_CLIENT_TOO_SLOW = 14,  ///< The client did not keep up with the server.
    ORR_CLIENT_SHUTTING_DOWN = 15,
    ORR_CLIENT_NO_SUCH_JOINT = 16,
    ORR_CLIENT_NO_SUCH_FORCE = 17,
    ORR_CLIENT_NO_SUCH_SHAPE = 18,
    ORR_CLIENT_NO_SUCH_MATERIAL = 19,
    ORR_CLIENT_NO_SUCH_LAYER = 20,
    ORR_CLIENT_UNAUTHENTICATED = 21, ///< The token is missing, altered or expired.
    ORR_CLIENT_ROOM_FULL = 22,
    ORR_CLIENT_SEAT_LOST = 23, ///< Its grace ran out, or another connection took it.
    ORR_CLIENT_REFUSED = 24,   ///< The room's rules said no.
    ORR_CLIENT_NO_SUCH_TEMPLATE = 25,
    ORR_CLIENT_FORGOTTEN = 26,   ///< The server cannot say whether it has applied, or will.
    ORR_CLIENT_STORAGE = 27,     ///< Storage is failing, or what it holds is damaged.
    ORR_CLIENT_NOT_DURABLE = 28, ///< The request has applied, but a crash now would lose it.
    ORR_CLIENT_NO_SUCH_RECORDING = 29,
    ORR_CLIENT_MOVED = 30,       ///< The room is on another node, whose address is of no use.
    ORR_CLIENT_UNAVAILABLE = 31, ///< The room is between nodes, or the cluster is in trouble.
    /// For a request: no reply came, so it may or may not have applied.
    ORR_CLIENT_CONNECTION_LOST = 1000,
    ORR_CLIENT_UNKNOWN_ERROR = 1001, ///< The server gave no code.
} orr_client_status;

typedef enum orr_client_event_kind {
    /// The first handshake is done. `message` is the server's release.
    ORR_CLIENT_EVENT_CONNECTED = 1,
    /// The one answer to `request`. Replies need not come in the order of their requests.
    ORR_CLIENT_EVENT_REPLY = 2,
    /// `body` has appeared, in the snapshot whose own event follows.
    ORR_CLIENT_EVENT_BODY_ADDED = 3,
    /// `body` has gone, in the snapshot whose own event follows. This is the last use of it.
    ORR_CLIENT_EVENT_BODY_REMOVED = 4,
    /// The mirror now shows `tick`.
    ORR_CLIENT_EVENT_SNAPSHOT = 5,
    /// The joined room has ended, or would not have the client back after a drop. The mirror is
    /// empty, and the connection stays open.
    ORR_CLIENT_EVENT_ROOM_CLOSED = 6,
    /// The last event, after every request has had its reply. The mirror keeps its last state.
    ORR_CLIENT_EVENT_DISCONNECTED = 7,
    /// `shape` of `body` has a new geometry or pose, in the snapshot whose own event follows.
    ORR_CLIENT_EVENT_SHAPE_CHANGED = 8,
    /// `body` has a new `colour`, `tag`, `owner` or `shared`, in the snapshot whose own event
    /// follows.
    ORR_CLIENT_EVENT_BODY_CHANGED = 9,

    // These come if the join asked for events, each with its `incident`. They are in the order in
    // which they happened, after the changes of their snapshot and before its own event.

    /// Two shapes touch, and the body of one has `contact_events`.
    ORR_CLIENT_EVENT_CONTACT_BEGAN = 10,
    ORR_CLIENT_EVENT_CONTACT_ENDED = 11,
    /// The second shape overlaps the first, which is a sensor.
    ORR_CLIENT_EVENT_SENSOR_ENTERED = 12,
    ORR_CLIENT_EVENT_SENSOR_LEFT = 13,
    ORR_CLIENT_EVENT_JOINT_BROKE = 14,

    /// The connection is lost, and the client will try to make another. The mirror keeps its state,
    /// and requests wait. Close your own socket, if you have one.
    ORR_CLIENT_EVENT_DROPPED = 15,
    /// Only with your own socket: close any that is open, and connect a new one to `address`.
    ORR_CLIENT_EVENT_DIAL = 16,
    /// The server no longer accepts the token. The client waits for `orr_client_set_token`.
    ORR_CLIENT_EVENT_TOKEN_NEEDED = 17,
    /// The drop is over. The client is back in its room, unless ROOM_CLOSED came just before.
    ORR_CLIENT_EVENT_RECONNECTED = 18,

    // The roster has changed for `user`. Those who were there at the join have no event.
    ORR_CLIENT_EVENT_PLAYER_JOINED = 19,
    ORR_CLIENT_EVENT_PLAYER_LEFT = 20,
    ORR_CLIENT_EVENT_PLAYER_AWAY = 21,
    ORR_CLIENT_EVENT_PLAYER_BACK = 22,

    /// `key` of the game's public state is now `json`, or is gone if that is null, in the snapshot
    /// whose own event follows.
    ORR_CLIENT_EVENT_GAME_STATE_CHANGED = 23,
    /// A game's own message, with its `type` and `json`. `user` sent it, or the rules if null.
    ORR_CLIENT_EVENT_GAME_MESSAGE = 24,

    /// The client has followed its room to another node, and a keyframe comes next. There has been
    /// no DROPPED, unless the move was slow.
    ORR_CLIENT_EVENT_MOVED = 25,
} orr_client_event_kind;

typedef enum orr_client_combine {
    ORR_CLIENT_COMBINE_AVERAGE = 1,
    ORR_CLIENT_COMBINE_MINIMUM = 2,
    ORR_CLIENT_COMBINE_MAXIMUM = 3,
    ORR_CLIENT_COMBINE_MULTIPLY = 4,
    ORR_CLIENT_COMBINE_NO_PREFERENCE = 5,
} orr_client_combine;

/// A material, or an explicit pair of two, with the values that are in force.
typedef struct orr_client_material {
    const char *name;
    /// Null unless it is a pair.
    const char *with;
    double friction, static_friction, restitution, rolling_friction, spinning_friction;
    /// 0 for a pair.
    orr_client_combine friction_combine, restitution_combine;
} orr_client_material;

/// A place on a shape that a query found. An overlap finds only the shape.
typedef struct orr_client_hit {
    uint32_t body, shape;
    /// Null if it has none.
    const char *body_name;
    double distance;
    /// In world space, with the unit vector out of the shape there.
    double point[3], normal[3];
    /// Of a mesh or a height field, counted from 0; otherwise -1.
    int64_t triangle;
    /// Of a shape that is cast from within another: how far along the normal it is from being free.
    double depth;
} orr_client_hit;

/// Something that happened in a step. What it names may have gone since.
typedef struct orr_client_incident {
    /// A broken joint has no shapes, and a `body_b` of 0 if it held the world.
    uint32_t body_a, shape_a, body_b, shape_b, joint;
    /// It began before the join, or during a drop. It is told so that each end has a beginning, and
    /// has no place.
    bool ongoing;
    /// Of a contact that began: where, and the unit vector along which it pushed the first body.
    double point[3], normal[3];
    double impulse;
} orr_client_incident;

/// How a joint stands, and what it bore in the last step.
typedef struct orr_client_joint_state {
    /// A hinge's angle, a slider's travel, or the distance between the ends of a rod or cable.
    double position;
    /// How fast that changes.
    double speed;
    /// Of its frame on `a` in its frame on `b`. The angles are the twist about x, and two swings.
    double offset[3], angles[3];
    /// On `a`, in world space.
    double force[3], torque[3];
} orr_client_joint_state;

/// A field that does not apply to the event is zero.
typedef struct orr_client_event {
    orr_client_event_kind kind;
    /// Why a request was refused, or a room or the connection ended.
    orr_client_status status;
    /// The same for people: the place and the cause. Never null.
    const char *message;
    /// The tick that a snapshot shows, at which a request applied, or that an incident led to.
    uint64_t tick;

    // For a reply.
    uint64_t request;
    orr_client_request_kind request_kind;
    /// Of what a command added.
    uint32_t id;
    /// From sending the request to receiving the reply.
    uint64_t round_trip_us;
    /// For a ping: the server's clock, from an unstated start.
    uint64_t server_time_us;
    /// For a list of rooms, in order of name.
    const orr_client_room *const *rooms;
    size_t room_count;
    /// With those: the templates that a join may name.
    const char *const *templates;
    size_t template_count;
    /// For the game's state, in order of key. Values are JSON.
    const orr_client_entry *entries;
    size_t entry_count;
    /// For a list of materials: each of them, and then each pair.
    const orr_client_material *const *materials;
    size_t material_count;
    /// For a query. A cast has the nearest or none, and an overlap's are in order of shape.
    const orr_client_hit *const *hits;
    size_t hit_count;
    /// Whether an overlap found more than `max_hits`, or there are older recordings.
    bool truncated;
    const orr_client_joint_state *joint_state;
    /// For people: where a scene or a command was taken other than as it was written.
    const char *const *warnings;
    size_t warning_count;

    // For a snapshot.
    /// Its size on the wire.
    size_t size_bytes;
    bool paused;

    // For a body.
    /// Whether it was removed for leaving the scene's bounds.
    bool left_bounds;
    /// Whether it only left the area of interest, and so may be added again.
    bool left_view;
    const orr_client_body *body;
    const orr_client_shape *shape;

    const orr_client_incident *incident;

    // For the roster, the game's state and its messages.
    const char *user, *key, *type, *json;

    /// For a reply: the id of the recording that was started or ended.
    const char *recording;
    /// For a list of recordings.
    const orr_client_recording *const *recordings;
    size_t recording_count;
    /// For a snapshot of a replay.
    const orr_client_playback *playback;

    /// For DIAL: a node's "host:port" or "[v6]:port", or null for where you first connected.
    const char *address;
} orr_client_event;

/// Returns the next event, valid until the next poll, or null if there is none yet. The mirror
/// changes only in here. Poll until null after receiving, and a few times a second in any case:
/// that is when keep-alives and acknowledgements join the output and time-outs are noticed.
ORR_CLIENT_API const orr_client_event *orr_client_poll(orr_client *client, uint64_t now_us);

#endif
