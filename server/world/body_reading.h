// Reads single bodies, for a room's rules.
#ifndef ORRERY_WORLD_BODY_READING_H
#define ORRERY_WORLD_BODY_READING_H

#include "world/world.h"

typedef struct body_reading {
    uint32_t id;
    /// As in `AddedBody`, and without stored geometry.
    Orrery__V1__Body *description;
    orr_body_state state;
    /// 0 unless it is dynamic.
    double mass;
} body_reading;

/// Returns false if there is no such body, or `arena`, where the description goes, ran out.
bool world_read_body(world *self, const Orrery__V1__Ref *ref, wire_arena *arena, body_reading *out);

/// In order. `ids` has room for all of the world's bodies.
void world_list_body_ids(const world *self, uint32_t *ids);

#endif
