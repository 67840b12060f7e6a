// Takes checkpoints apart and seals them again. All bytes are in the fixture's arena.
#ifndef ORRERY_TESTS_UNIT_SERVER_CHECKPOINTS_H
#define ORRERY_TESTS_UNIT_SERVER_CHECKPOINTS_H

#include "orrery/storage/v1/world.pb-c.h"
#include "unit/server/world_fixture.h"
#include "world/checkpoint.h"

/// `usual`, times ORRERY_TRIALS if that is set.
uint64_t rounds(uint64_t usual);

wire_bytes pack(const ProtobufCMessage *message);

/// With its geometry inside.
wire_bytes save(world *room);

typedef struct opened_checkpoint {
    Orrery__Storage__V1__WorldCheckpoint *whole;
    Orrery__Storage__V1__WorldState *state;
} opened_checkpoint;

opened_checkpoint open_checkpoint(wire_bytes saved);

/// Packs the state into the whole, and makes the engine's checksum fit.
void close_state(opened_checkpoint self);

/// Packs the whole, and makes its checksum fit.
wire_bytes seal_checkpoint(opened_checkpoint self);

/// As an engine would have saved it whose caches this one cannot read.
wire_bytes of_another_revision(wire_bytes saved);

#endif
