// Recordings of rooms, and the replays and forks that are made from them.
//
// All of it needs a server with storage. Requests are as in request.h.
#ifndef ORRERY_CLIENT_RECORDING_H
#define ORRERY_CLIENT_RECORDING_H

#include <orrery/client/core.h>

/// One stretch of a room's life.
typedef struct orr_client_recording {
    /// Ids sort in order of starting.
    const char *id;
    /// The name that the room had.
    const char *room;
    /// In milliseconds since 1970 UTC.
    uint64_t start_time_ms;
    uint64_t first_tick, last_tick;
    /// What it takes in storage.
    uint64_t size_bytes;
    uint32_t tick_rate;
    /// Whether the room is still adding to it.
    bool live;
} orr_client_recording;

/// How a replay stands. Its room's own ticks never go back, whatever is sought.
typedef struct orr_client_playback {
    /// The tick of the recording that is shown.
    uint64_t tick;
    /// What can be sought. At the last the room pauses, or waits if it is `live`.
    uint64_t first_tick, last_tick;
    /// 1 is as it was recorded.
    double speed;
    /// Whether the recording is still growing.
    bool live;
    /// For people, and only for a while: what damage or retention has left out. Otherwise null.
    const char *skipped;
} orr_client_playback;

/// Starts or ends a recording of the joined room. The reply has the `recording`, if there is one.
ORR_CLIENT_API uint64_t orr_client_set_recording(orr_client *client, bool on);

/// The reply has the `recordings`, the newest first. If it is `truncated`, ask for those `before`
/// the last one's id. That may be null, and so may `room`, for those of every room.
ORR_CLIENT_API uint64_t orr_client_list_recordings(orr_client *client, const char *room,
                                                   const char *before);

/// It must have ended.
ORR_CLIENT_API uint64_t orr_client_delete_recording(orr_client *client, const char *recording);

typedef struct orr_client_recorded_room_def {
    size_t size;
    /// The new room's name, and the id of the recording to make it from.
    const char *name, *recording;
    /// Where to start. Below 0: a replay at the first tick, and a fork at the last.
    int64_t tick;
    /// Hold it there until a resume.
    bool paused;
    /// Of a fork: whether it outlives the server.
    bool persistent;
    /// Of a replay: it closes once it has had no member for this long. Below 0: never.
    double close_when_empty_s;
} orr_client_recorded_room_def;

static inline orr_client_recorded_room_def orr_default_client_recorded_room(const char *name,
                                                                            const char *recording)
{
    orr_client_recorded_room_def def = {sizeof def, name, recording, -1, false, false, -1};
    return def;
}

// The replies to these two are of the kind ORR_CLIENT_REQUEST_CREATE_ROOM.

/// Makes a read-only room that plays the recording. Each of its snapshots has a `playback`.
ORR_CLIENT_API uint64_t orr_client_create_replay(orr_client *client,
                                                 const orr_client_recorded_room_def *def);

/// Makes a live room as the recorded one stood on reaching the tick.
ORR_CLIENT_API uint64_t orr_client_create_fork(orr_client *client,
                                               const orr_client_recorded_room_def *def);

// These are for one who may pause the joined replay.

/// Shows another tick of the recording. The mirror follows by the usual events.
ORR_CLIENT_API uint64_t orr_client_seek(orr_client *client, uint64_t tick);

/// From 1/16 to 16.
ORR_CLIENT_API uint64_t orr_client_set_speed(orr_client *client, double speed);

#endif
