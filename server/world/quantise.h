// Hands the engine's states to the `compact` codec.
#ifndef ORRERY_WORLD_QUANTISE_H
#define ORRERY_WORLD_QUANTISE_H

#include "compact/prefetch.h"
#include "compact/quantise.h"
#include "world/world.h"

static inline void world_quantise(const compact_grid *grid, const world_body *body, bool velocities,
                                  compact_state *state)
{
    compact_prefetch_beyond(body);
    const orr_vec3 p = body->state.position;
    const orr_quat q = body->state.rotation;
    const orr_vec3 v = body->state.velocity;
    const orr_vec3 w = body->state.angular_velocity;
    const compact_body copy = {.id = body->id,
                               .awake = body->state.awake,
                               .position = {p.x, p.y, p.z},
                               .rotation = {q.x, q.y, q.z, q.w},
                               .velocity = {v.x, v.y, v.z},
                               .angular_velocity = {w.x, w.y, w.z}};
    compact_quantise(grid, &copy, velocities, state);
}

#endif
