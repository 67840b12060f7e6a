// The ways in which applying a snapshot fails.
#ifndef ORRERY_CLIENT_MIRROR_FAULTS_H
#define ORRERY_CLIENT_MIRROR_FAULTS_H

#include <inttypes.h>

#include "room_mirror.h"

static inline bool out_of_memory(wire_error *error)
{
    return wire_fail(error, WIRE_CODE(LIMIT), "out of memory for the room's mirror");
}

static inline bool bad_id(wire_error *error, const char *what, uint32_t id, const char *fault)
{
    return wire_fail(error, WIRE_CODE(PROTOCOL), "a snapshot has %s %" PRIu32 " %s", what, id,
                     fault);
}

static inline bool within_limit(const room_mirror *mirror, wire_error *error)
{
    return mirror->held_bytes <= mirror->limit_bytes ||
           wire_fail(error, WIRE_CODE(LIMIT), "the room needs more than memory_limit_bytes, %zu",
                     mirror->limit_bytes);
}

#endif
