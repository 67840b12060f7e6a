// The helpers of checkpoints.h.
#include "unit/server/checkpoints.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/archive.h"
#include "wire/decode.h"

// Of the engine's save.
enum {
    REVISION_OFFSET = 8,
    CHECKSUM_BYTES = 8,
    STRANGE_CACHE_BYTES = 64,
};

uint64_t rounds(uint64_t usual)
{
    const char *factor = getenv("ORRERY_TRIALS");
    return factor ? usual * strtoull(factor, NULL, 10) : usual;
}

static uint8_t *allocate(size_t size)
{
    uint8_t *bytes = wire_arena_allocate(&the.arena, size, 1);
    assert_non_null(bytes);
    return bytes;
}

wire_bytes pack(const ProtobufCMessage *message)
{
    uint8_t *bytes = allocate(protobuf_c_message_get_packed_size(message));
    return (wire_bytes){bytes, protobuf_c_message_pack(message, bytes)};
}

wire_bytes save(world *room)
{
    world_checkpoint saved;
    if (!world_save(room, WORLD_GEOMETRY_INSIDE, &saved, &the.error))
        fail_msg("%s", the.error.message);
    const wire_bytes copy = {memcpy(allocate(saved.size), saved.data, saved.size), saved.size};
    world_checkpoint_release(&saved);
    return copy;
}

static void *unpack(const ProtobufCMessageDescriptor *descriptor, wire_bytes bytes)
{
    ProtobufCMessage *message = NULL;
    assert_int_equal(wire_decode(descriptor, bytes, WIRE_STRICT, &the.arena, &message, &the.error),
                     WIRE_DECODED);
    return message;
}

opened_checkpoint open_checkpoint(wire_bytes saved)
{
    Orrery__Storage__V1__WorldCheckpoint *whole =
        unpack(&orrery__storage__v1__world_checkpoint__descriptor, saved);
    return (opened_checkpoint){whole, unpack(&orrery__storage__v1__world_state__descriptor,
                                             (wire_bytes){whole->state.data, whole->state.len})};
}

void close_state(opened_checkpoint self)
{
    const size_t size = self.state->system.len - CHECKSUM_BYTES;
    const uint64_t checksum = archive_checksum(self.state->system.data, size);
    for (size_t i = 0; i < CHECKSUM_BYTES; i++)
        self.state->system.data[size + i] = (uint8_t)(checksum >> (8 * i));
    const wire_bytes state = pack(&self.state->base);
    self.whole->state = (ProtobufCBinaryData){state.size, (uint8_t *)state.data};
}

wire_bytes seal_checkpoint(opened_checkpoint self)
{
    self.whole->checksum =
        XXH3_64bits_withSeed(self.whole->state.data, self.whole->state.len, self.whole->tick);
    return pack(&self.whole->base);
}

// The caches come last and have a word at least, which is spoilt, and more that follow it.
wire_bytes of_another_revision(wire_bytes saved)
{
    const opened_checkpoint opened = open_checkpoint(saved);
    const ProtobufCBinaryData old = opened.state->system;
    const size_t size = old.len + STRANGE_CACHE_BYTES;
    uint8_t *bytes = memset(allocate(size), 0xff, size);
    memcpy(bytes, old.data, old.len - CHECKSUM_BYTES - 4);
    bytes[REVISION_OFFSET + 3] ^= 0x40;
    opened.whole->simulation_revision ^= 0x40000000;
    opened.state->system = (ProtobufCBinaryData){size, bytes};
    close_state(opened);
    return seal_checkpoint(opened);
}
