// Applies a snapshot's states, in either encoding, to the mirror's bodies.
#include "mirror_states.h"

#include <string.h>

#include "mirror_faults.h"

// A body that a snapshot leaves out has stood still, unless it was awake and a budget held some
// back.
static pose_sample timed(const room_mirror *mirror, const body_record *record, pose_sample sample,
                         bool awake)
{
    const uint64_t known_tick =
        record->state_tick > mirror->whole_tick ? record->state_tick : mirror->whole_tick;
    if (record->body.awake && known_tick < sample.from_tick) {
        sample.from_tick = known_tick;
        sample.coasts = awake;
    }
    return sample;
}

static bool move_body(room_mirror *mirror, body_record *record, pose_sample sample, bool awake,
                      wire_error *error)
{
    if (mirror->samples_per_body > 0 && record->added_in != mirror->snapshots) {
        if (!record->history) {
            record->history = history_create(mirror->samples_per_body, &record->body.pose);
            if (!record->history)
                return out_of_memory(error);
            mirror->held_bytes += history_size_bytes(mirror->samples_per_body);
        }
        sample = timed(mirror, record, sample, awake);
        history_add(record->history, &sample);
    }
    record->body.pose = sample.pose;
    record->body.awake = awake;
    record->state_tick = sample.tick;
    return within_limit(mirror, error);
}

static void widen(double *to, const float *column, size_t row, size_t width)
{
    for (size_t i = 0; i < width; i++)
        to[i] = column[row * width + i];
}

static bool columns_agree(const Orrery__V1__PlainStates *states)
{
    size_t rows = states->n_ids;
    return states->n_positions == 3 * rows && states->n_rotations == 4 * rows &&
           (states->n_velocities == 0 || states->n_velocities == 3 * rows) &&
           states->n_angular_velocities == states->n_velocities;
}

static bool apply_plain(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                        wire_error *error)
{
    const Orrery__V1__PlainStates *states = snapshot->plain;
    if (!columns_agree(states))
        return wire_fail(error, WIRE_CODE(PROTOCOL), "a snapshot's columns differ in length");

    pose_sample sample = {.from_tick = mirror->tick, .tick = snapshot->tick};
    size_t guess = 0, asleep = 0;
    for (size_t row = 0; row < states->n_ids; row++) {
        uint32_t id = states->ids[row];
        body_record *record = id_table_find_near(&mirror->bodies, id, &guess);
        if (!record || (row > 0 && id <= states->ids[row - 1]))
            return bad_id(error, "the state of body", id, "unannounced or out of order");
        widen(sample.pose.position, states->positions, row, 3);
        widen(sample.pose.rotation, states->rotations, row, 4);
        const bool awake = asleep == states->n_asleep || states->asleep[asleep] != id;
        asleep += !awake;
        if (!move_body(mirror, record, sample, awake, error))
            return false;
        if (states->n_velocities > 0) {
            widen(record->body.velocity, states->velocities, row, 3);
            widen(record->body.angular_velocity, states->angular_velocities, row, 3);
        }
    }
    return asleep == states->n_asleep ||
           bad_id(error, "body", states->asleep[asleep], "asleep without a state");
}

typedef struct compact_target {
    room_mirror *mirror;
    pose_sample sample;
    size_t guess;
} compact_target;

static bool apply_compact_state(void *user, const compact_state *state, wire_error *error)
{
    compact_target *target = user;
    room_mirror *mirror = target->mirror;
    body_record *record = id_table_find_near(&mirror->bodies, state->id, &target->guess);
    if (!record)
        return bad_id(error, "the state of body", state->id, "unannounced");
    compact_body told;
    compact_dequantise(&mirror->grid, state, &told);
    memcpy(target->sample.pose.position, told.position, sizeof told.position);
    memcpy(target->sample.pose.rotation, told.rotation, sizeof told.rotation);
    memcpy(record->body.velocity, told.velocity, sizeof told.velocity);
    memcpy(record->body.angular_velocity, told.angular_velocity, sizeof told.angular_velocity);
    return move_body(mirror, record, target->sample, told.awake, error);
}

static size_t decoder_bytes(const room_mirror *mirror)
{
    return mirror->decoder.table.capacity * compact_track_bytes(&mirror->decoder.table);
}

static bool apply_compact(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                          wire_error *error)
{
    if (snapshot->has_compact && !mirror->has_grid)
        return wire_fail(error, WIRE_CODE(PROTOCOL),
                         "a compact snapshot came, but the join gave no valid precision");
    compact_target target = {mirror, {.from_tick = mirror->tick, .tick = snapshot->tick}, 0};
    const size_t old_bytes = decoder_bytes(mirror);
    const bool decoded = compact_decode(&mirror->decoder, snapshot, mirror->bodies.count,
                                        apply_compact_state, &target, error);
    mirror->held_bytes += decoder_bytes(mirror) - old_bytes;
    return decoded && within_limit(mirror, error);
}

bool mirror_apply_states(room_mirror *mirror, const Orrery__V1__Snapshot *snapshot,
                         wire_error *error)
{
    return (!snapshot->plain || apply_plain(mirror, snapshot, error)) &&
           apply_compact(mirror, snapshot, error);
}
