// One body's recent poses, and those in between.
#include "history.h"

#include <math.h>
#include <stdlib.h>

// Closer than this, an arc's sine is mostly rounding, and its chord is as good.
#define SMALL_ARC_COSINE 0.999999
// A body coasts for up to this many times the gap between its last two samples.
#define COASTING_SPANS 2.0

size_t history_size_bytes(uint32_t capacity)
{
    return sizeof(pose_history) + capacity * sizeof(pose_sample);
}

pose_history *history_create(uint32_t capacity, const orr_client_pose *pose)
{
    pose_history *history = malloc(history_size_bytes(capacity));
    if (history) {
        *history = (pose_history){.capacity = capacity, .count = 1};
        history->samples[0] = (pose_sample){.pose = *pose};
    }
    return history;
}

void history_add(pose_history *history, const pose_sample *sample)
{
    history->newest = (history->newest + 1) % history->capacity;
    history->samples[history->newest] = *sample;
    if (history->count < history->capacity)
        history->count++;
}

static double dot(const double a[4], const double b[4])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3];
}

void normalise_rotation(double rotation[4])
{
    double length = sqrt(dot(rotation, rotation));
    bool usable = isnormal(length);
    for (int i = 0; i < 4; i++)
        rotation[i] = usable ? rotation[i] / length : (double)(i == 3);
}

// The rotation follows Shoemake's spherical linear interpolation.
static orr_client_pose blend(const orr_client_pose *from, const orr_client_pose *to, double part)
{
    orr_client_pose pose;
    for (int i = 0; i < 3; i++)
        pose.position[i] = from->position[i] + part * (to->position[i] - from->position[i]);

    double cosine = dot(from->rotation, to->rotation);
    double from_weight = 1 - part, to_weight = part;
    if (fabs(cosine) < SMALL_ARC_COSINE) {
        double arc = acos(fabs(cosine));
        from_weight = sin(from_weight * arc);
        to_weight = sin(to_weight * arc);
    }
    // q and -q are one rotation; the nearer of the two gives the shorter arc.
    to_weight = copysign(to_weight, cosine);
    for (int i = 0; i < 4; i++)
        pose.rotation[i] = from_weight * from->rotation[i] + to_weight * to->rotation[i];
    normalise_rotation(pose.rotation);
    return pose;
}

static const pose_sample *aged(const pose_history *history, uint32_t age)
{
    return &history->samples[(history->newest + history->capacity - age) % history->capacity];
}

// With no news for so long it has stopped, and it goes back to where it was last seen.
static orr_client_pose coast(const pose_sample *earlier, const pose_sample *newest, double tick)
{
    double spans = (tick - (double)newest->tick) / (double)(newest->tick - newest->from_tick);
    double beyond = fmin(spans, 2 * COASTING_SPANS - spans);
    return beyond > 0 ? blend(&earlier->pose, &newest->pose, 1 + beyond) : newest->pose;
}

orr_client_pose history_pose_at(const pose_history *history, double tick)
{
    const pose_sample *later = aged(history, 0);
    if (later->coasts && tick > (double)later->tick)
        return coast(aged(history, 1), later, tick);
    for (uint32_t age = 1; age < history->count && tick < (double)later->tick; age++) {
        const pose_sample *earlier = aged(history, age);
        double elapsed = tick - (double)later->from_tick;
        if (elapsed > 0)
            return blend(&earlier->pose, &later->pose,
                         elapsed / (double)(later->tick - later->from_tick));
        later = earlier;
    }
    return later->pose;
}
