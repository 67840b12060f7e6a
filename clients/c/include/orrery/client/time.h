// The room's clock, and a player's own character as it will be once the server has heard.
// docs/time.md gives the methods.
//
// While a program calls either function, the client pings four times a second.
#ifndef ORRERY_CLIENT_TIME_H
#define ORRERY_CLIENT_TIME_H

#include <orrery/client/mirror.h>

typedef struct orr_client_time {
    /// Where the room is now, with a fraction. It is an estimate, which may step either way.
    double tick;
    /// The earliest tick that a command sent now will safely be in time for.
    uint64_t command_tick;
    /// 1 for a room that keeps its tick rate, less for an overloaded one, and 0 for a paused one.
    double pace;
    /// The lower quartile of recent pings, which passes over those that a resend held up.
    uint64_t round_trip_us;
    /// How far the render tick aims to stay behind the snapshots as they arrive.
    uint64_t interpolation_delay_us;
    /// The newest snapshot shows every command of this client's up to this request.
    uint64_t applied_request;
} orr_client_time;

/// Null outside a room. The result is valid until the next call.
ORR_CLIENT_API const orr_client_time *orr_client_sync(orr_client *client, uint64_t now_us);

typedef struct orr_client_prediction {
    /// Where to draw it. The rotation is the newest snapshot's.
    orr_client_pose pose;
    double velocity[3];
    /// The moment that this is for, which is ahead of the room.
    double tick;
    bool on_ground;
} orr_client_prediction;

/// Call it in every frame, in place of `orr_client_steer`, with the velocity that the player wants
/// and whether they have just asked for a jump. It sends what has changed, and moves the character
/// without waiting for the server. The replies come as events, like any others. A velocity that is
/// null or not finite is 0.
///
/// Returns null, and sends nothing, if the mirror has no such character. The result is valid until
/// the next call. One character is predicted at a time.
ORR_CLIENT_API const orr_client_prediction *orr_client_drive(orr_client *client,
                                                             orr_client_ref character,
                                                             const double velocity[3], bool jump,
                                                             uint64_t now_us);

#endif
