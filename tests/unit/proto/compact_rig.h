// Both ends of a `compact` stream, and what its client has been told.
#ifndef ORRERY_TESTS_UNIT_PROTO_COMPACT_RIG_H
#define ORRERY_TESTS_UNIT_PROTO_COMPACT_RIG_H

#include <stdlib.h>

#include "compact/decoder.h"
#include "compact/encoder.h"
#include "compact/quantise.h"
#include "support/test.h"

enum {
    RIG_IDS = 128
};

typedef struct rig {
    compact_grid grid;
    compact_encoder encoder;
    compact_decoder decoder;
    /// By id, modulo RIG_IDS.
    compact_body told[RIG_IDS];
    /// Of the last snapshot, with its frame in `arena`.
    Orrery__V1__Snapshot snapshot;
    wire_arena arena;
    size_t told_count;
} rig;

/// `precision` may be null.
static inline void rig_start(rig *self, const Orrery__V1__Precision *precision, bool velocities)
{
    *self = (rig){.encoder.table.velocities = velocities, .arena.limit_bytes = SIZE_MAX};
    Orrery__V1__Precision settled;
    wire_error error;
    assert_true(
        compact_settle_precision(precision, (compact_reach){1, 4000, 1000}, &settled, &error));
    assert_true(compact_grid_init(&self->grid, &settled));
}

static inline bool rig_note_state(void *user, const compact_state *state, wire_error *error)
{
    (void)error;
    rig *self = user;
    compact_dequantise(&self->grid, state, &self->told[state->id % RIG_IDS]);
    self->told_count++;
    return true;
}

/// Starts a snapshot, which the caller may add to.
static inline Orrery__V1__Snapshot *rig_begin(rig *self, uint64_t tick)
{
    wire_arena_release(&self->arena);
    orrery__v1__snapshot__init(&self->snapshot);
    self->snapshot.tick = tick;
    return &self->snapshot;
}

static inline void rig_encode(rig *self, const compact_body *bodies, size_t count)
{
    compact_state states[RIG_IDS];
    for (size_t i = 0; i < count; i++)
        compact_quantise(&self->grid, &bodies[i], self->encoder.table.velocities, &states[i]);
    assert_true(compact_encode(&self->encoder, states, count, &self->arena, &self->snapshot));
}

static inline void rig_decode(rig *self, const Orrery__V1__Snapshot *snapshot)
{
    wire_error error;
    self->told_count = 0;
    if (!compact_decode(&self->decoder, snapshot, RIG_IDS, rig_note_state, self, &error))
        fail_msg("%s", error.message);
}

/// Returns the size of the frame.
static inline size_t rig_send(rig *self, uint64_t tick, const compact_body *bodies, size_t count)
{
    rig_begin(self, tick);
    rig_encode(self, bodies, count);
    rig_decode(self, &self->snapshot);
    return self->snapshot.compact.len;
}

static inline void rig_release(rig *self)
{
    compact_encoder_release(&self->encoder);
    compact_decoder_release(&self->decoder);
    wire_arena_release(&self->arena);
}

static inline compact_body body_at(uint32_t id, double x, double y, double z)
{
    return (compact_body){.id = id, .awake = true, .position = {x, y, z}, .rotation[3] = 1};
}

/// `axis` need not have length 1.
static inline void turn_to(compact_body *body, const double axis[3], double angle)
{
    const double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    for (int i = 0; i < 3; i++)
        body->rotation[i] = axis[i] / length * sin(angle / 2);
    body->rotation[3] = cos(angle / 2);
}

#endif
