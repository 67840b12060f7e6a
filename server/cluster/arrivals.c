// Hands a dead node's rooms to the listener, a few at a time and each once.
#include "cluster/registry_state.h"

static void forget(holdings_state *state, size_t index)
{
    state->arrivals[index] = state->arrivals[--state->arrival_count];
}

static size_t find(const holdings_state *state, uint64_t epoch)
{
    size_t index = 0;
    while (index < state->arrival_count && state->arrivals[index].epoch != epoch)
        index++;
    return index;
}

void arrivals_take(redis_registry *self, const redisReply *rooms, uint64_t waiting)
{
    holdings_state *state = &self->holdings;
    const uint64_t now_ms = uv_now(state->timer.loop);
    // By then Redis has given the room to another, or to this node under a new epoch.
    for (size_t i = state->arrival_count; i-- > 0;)
        if (now_ms > state->arrivals[i].deadline_ms)
            forget(state, i);

    state->more_will_arrive = waiting > state->arrival_count;
    for (size_t i = 0; i < reply_count(rooms) && state->arrival_count < MAX_ARRIVALS; i++) {
        registry_room room;
        registry_node node;
        if (!self->listener.arrived || !script_read_room(self, reply_at(rooms, i), &room, &node) ||
            find(state, room.epoch) < state->arrival_count || self->base.knows(&self->base, &room))
            continue;
        state->arrivals[state->arrival_count++] = (arrival){room.epoch, now_ms + self->claim_ms};
        self->listener.arrived(self->listener.user, &room);
    }
}

void arrivals_settle(redis_registry *self, uint64_t epoch)
{
    holdings_state *state = &self->holdings;
    const size_t index = find(state, epoch);
    if (index == state->arrival_count)
        return;
    forget(state, index);
    if (state->more_will_arrive && state->arrival_count <= MAX_ARRIVALS / 2)
        lease_renew(&self->base);
}
