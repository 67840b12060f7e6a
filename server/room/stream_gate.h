// How a connection tells its room, across threads, whether it can take another snapshot.
#ifndef ORRERY_ROOM_STREAM_GATE_H
#define ORRERY_ROOM_STREAM_GATE_H

#include <stdatomic.h>
#include <stdbool.h>

enum {
    GATE_OPEN,
    GATE_SHUT,
    GATE_AWAITED
};

/// All zeros is open.
typedef struct stream_gate {
    atomic_int state;
} stream_gate;

/// For the connection.
static inline void stream_gate_shut(stream_gate *self)
{
    int expected = GATE_OPEN;
    atomic_compare_exchange_strong(&self->state, &expected, GATE_SHUT);
}

/// For the connection. Returns true if the room is waiting for this, and has to be woken.
static inline bool stream_gate_open(stream_gate *self)
{
    return atomic_load(&self->state) != GATE_OPEN &&
           atomic_exchange(&self->state, GATE_OPEN) == GATE_AWAITED;
}

/// For the room. With `wake`, a gate that is shut gives the room a turn when it opens.
static inline bool stream_gate_is_open(stream_gate *self, bool wake)
{
    int state = atomic_load(&self->state);
    if (wake && state == GATE_SHUT)
        atomic_compare_exchange_strong(&self->state, &state, GATE_AWAITED);
    return state == GATE_OPEN;
}

#endif
