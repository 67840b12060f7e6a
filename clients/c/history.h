// One body's recent poses, and those in between.
#ifndef ORRERY_CLIENT_HISTORY_H
#define ORRERY_CLIENT_HISTORY_H

#include <orrery/client/mirror.h>

/// The body kept the pose of the sample before until `from_tick`, and had `pose` at `tick`.
/// Snapshots leave out a body at rest, so without `from_tick` one that wakes would seem to have
/// been creeping all along.
typedef struct pose_sample {
    uint64_t from_tick, tick;
    orr_client_pose pose;
    /// A byte budget has been passing the body over, so its next sample may come after it is drawn.
    bool coasts;
} pose_sample;

typedef struct pose_history {
    uint32_t capacity, count, newest;
    pose_sample samples[];
} pose_history;

size_t history_size_bytes(uint32_t capacity);

/// Starts from a pose that the body has always had. Returns null if memory is out. Use `free`.
pose_history *history_create(uint32_t capacity, const orr_client_pose *pose);

/// When it is full, the oldest sample goes.
void history_add(pose_history *history, const pose_sample *sample);

orr_client_pose history_pose_at(const pose_history *history, double tick);

/// Scales a quaternion to length 1. One with no length becomes no rotation.
void normalise_rotation(double rotation[4]);

#endif
