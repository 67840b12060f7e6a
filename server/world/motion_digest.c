// Digests how a world's awake bodies stand, cheaply enough to do it after every step.
#include <stdlib.h>
#include <string.h>

#include "world/checkpoint.h"
#include "world/world_private.h"

/// A room with no more bodies awake than this needs no allocation.
#define HANDLES_ON_STACK 512
/// 2^64 over the golden ratio. It is odd, so multiplying by it loses nothing.
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

// A float that was widened has its bits at the top, so they are folded down for the next round.
static uint64_t mix(uint64_t hash, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    hash = (hash ^ bits) * MULTIPLIER;
    return hash ^ hash >> 32;
}

static uint64_t mix_vector(uint64_t hash, orr_vec3 v)
{
    return mix(mix(mix(hash, v.x), v.y), v.z);
}

static uint64_t digest_body(const orr_body_state *state)
{
    const uint64_t id = world_body_id(state->user_data);
    return mix_vector(mix_vector(mix_vector(id, state->position), state->velocity),
                      state->angular_velocity);
}

bool world_digest_motion(world *self, uint32_t *digest)
{
    orr_body_id on_stack[HANDLES_ON_STACK];
    const size_t count = orr_system_count(self->system, ORR_COUNT_AWAKE_BODIES);
    orr_body_id *awake = count <= HANDLES_ON_STACK ? on_stack : malloc(count * sizeof *awake);
    if (!awake)
        return false;
    orr_system_awake_bodies(self->system, awake, count);
    // A sum, since they come in no stated order.
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        orr_body_state state;
        orr_body_get_state(self->system, awake[i], &state);
        sum += digest_body(&state);
    }
    if (awake != on_stack)
        free(awake);
    *digest = (uint32_t)sum;
    return true;
}
