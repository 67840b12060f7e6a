// Narrows bodies' states to floats, and leaves out those that a client would find the same.
#include "room/plain.h"

#include <stdlib.h>
#include <string.h>

typedef struct plain_state {
    uint32_t id, awake;
    float position[3], rotation[4], velocity[3], angular_velocity[3];
} plain_state;

static void narrow_vector(float out[3], orr_vec3 v)
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static plain_state narrow(const world_body *body, bool velocities)
{
    const orr_quat q = body->state.rotation;
    plain_state state = {.id = body->id,
                         .awake = body->state.awake,
                         .rotation = {(float)q.x, (float)q.y, (float)q.z, (float)q.w}};
    narrow_vector(state.position, body->state.position);
    if (velocities) {
        narrow_vector(state.velocity, body->state.velocity);
        narrow_vector(state.angular_velocity, body->state.angular_velocity);
    }
    return state;
}

static Orrery__V1__PlainStates *allocate_columns(size_t bodies, bool velocities, wire_arena *arena)
{
    Orrery__V1__PlainStates *columns = wire_arena_allocate(arena, 1, sizeof *columns);
    uint32_t *ids = wire_arena_allocate(arena, 2 * bodies, sizeof *ids);
    float *floats = wire_arena_allocate(arena, (velocities ? 13 : 7) * bodies, sizeof *floats);
    if (!columns || !ids || !floats)
        return NULL;
    orrery__v1__plain_states__init(columns);
    columns->ids = ids;
    columns->asleep = ids + bodies;
    columns->positions = floats;
    columns->rotations = floats + 3 * bodies;
    if (velocities) {
        columns->velocities = floats + 7 * bodies;
        columns->angular_velocities = floats + 10 * bodies;
    }
    return columns;
}

static void append(float *column, size_t *length, const float *values, size_t count)
{
    memcpy(column + *length, values, count * sizeof *values);
    *length += count;
}

static void add_row(Orrery__V1__PlainStates *to, const plain_state *state)
{
    to->ids[to->n_ids++] = state->id;
    if (!state->awake)
        to->asleep[to->n_asleep++] = state->id;
    append(to->positions, &to->n_positions, state->position, 3);
    append(to->rotations, &to->n_rotations, state->rotation, 4);
    if (to->velocities) {
        append(to->velocities, &to->n_velocities, state->velocity, 3);
        append(to->angular_velocities, &to->n_angular_velocities, state->angular_velocity, 3);
    }
}

static bool same_bits(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(plain_state)) == 0;
}

static bool may_add_again(const Orrery__V1__Snapshot *snapshot)
{
    for (size_t i = 0; i < snapshot->n_removed_bodies; i++)
        if (snapshot->removed_bodies[i]->cause ==
            ORRERY__V1__REMOVAL_CAUSE__REMOVAL_CAUSE_LEFT_VIEW)
            return true;
    return false;
}

bool plain_add_states(plain_baseline *baseline, bool velocities, world_changes *changes,
                      wire_arena *arena)
{
    if (changes->snapshot.keyframe || may_add_again(&changes->snapshot))
        plain_baseline_release(baseline);
    if (changes->body_count == 0)
        return true;
    Orrery__V1__PlainStates *columns = allocate_columns(changes->body_count, velocities, arena);
    plain_state *states = columns ? malloc(changes->body_count * sizeof *states) : NULL;
    if (!states)
        return false;

    // Both lists are in order of id.
    size_t known = 0;
    for (size_t i = 0; i < changes->body_count; i++) {
        states[i] = narrow(&changes->bodies[i], velocities);
        while (known < baseline->count && baseline->states[known].id < states[i].id)
            known++;
        if (known == baseline->count || !same_bits(&baseline->states[known], &states[i]))
            add_row(columns, &states[i]);
    }
    plain_baseline_release(baseline);
    *baseline = (plain_baseline){states, changes->body_count};

    if (columns->n_ids > 0)
        changes->snapshot.plain = columns;
    return true;
}

void plain_baseline_release(plain_baseline *baseline)
{
    free(baseline->states);
    *baseline = (plain_baseline){0};
}
