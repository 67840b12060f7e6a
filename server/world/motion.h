// Reads bodies' states from the engine, or from what a mirror has been fed.
#ifndef ORRERY_WORLD_MOTION_H
#define ORRERY_WORLD_MOTION_H

#include <string.h>

#include "world/mirror_private.h"

static inline void world_read_state(const world *self, orr_body_id body, orr_body_state *state)
{
    if (self->mirror)
        *state = self->mirror->slots[body.value].state;
    else
        orr_body_get_state(self->system, body, state);
}

static inline size_t world_awake_count(const world *self)
{
    return self->mirror ? self->mirror->awake_count
                        : orr_system_count(self->system, ORR_COUNT_AWAKE_BODIES);
}

/// `count` is that of them all.
static inline void world_list_awake(const world *self, orr_body_id *bodies, size_t count)
{
    if (!self->mirror)
        orr_system_awake_bodies(self->system, bodies, count);
    else if (count > 0)
        memcpy(bodies, self->mirror->awake, count * sizeof *bodies);
}

#endif
