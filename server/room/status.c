// Copies a room's status, and writes it as clients are told it.
#include "room/room_private.h"

#define ROOM_STATE(name) ORRERY__V1__ROOM_STATE__ROOM_STATE_##name

static Orrery__V1__RoomState state_of(const room *self)
{
    if (self->paused)
        return ROOM_STATE(PAUSED);
    if (world_idle_until(self->world) > world_tick(self->world))
        return ROOM_STATE(PARKED);
    return self->overloaded_until_ns ? ROOM_STATE(OVERLOADED) : ROOM_STATE(RUNNING);
}

room_status room_get_status(const room *self)
{
    const delayed_status delayed = delay_get_status(self);
    room_status status = {
        .world = world_describe(self->world),
        .has_rules = self->rules != NULL,
        .state = state_of(self),
        .has_ended = self->ended,
        .is_persistent = self->settings.is_persistent,
        .recording = self->recorder.is_recording ? self->recorder.tape : (tape_id){{0}},
        .players = self->seating.player_count,
        .capacity = self->terms->capacity,
        .spectators = self->seating.spectator_count,
        .view_radius = self->terms->view_radius,
        .step_time_us = (uint32_t)(self->mean_step_ns / NS_PER_US),
        .player_joins = self->player_joins,
        .roster_revision = self->roster_revision,
        .overruns = self->overruns,
        .skipped_snapshots = self->audience.skipped_snapshots + delayed.skipped_snapshots,
        .tick = world_tick(self->world),
        .idle_until = room_min(world_idle_until(self->world), held_next_tick(self)),
        .clock = self->clock,
        .delayed = delayed,
    };
    if (self->playback)
        playback_mend_status(self, &status);
    if (self->feed)
        feed_mend_status(self, &status);
    return status;
}

room_status room_status_for(room_status status, Orrery__V1__Role role)
{
    const delayed_status *shown = &status.delayed;
    if (role != ROLE_SPECTATOR || shown->delay_s == 0)
        return status;
    status.state = shown->awake_bodies > 0 ? ROOM_STATE(RUNNING) : ROOM_STATE(PARKED);
    if (shown->paused)
        status.state = ROOM_STATE(PAUSED);
    status.tick = shown->tick;
    status.idle_until = shown->idle_until;
    status.clock = shown->clock;
    status.players = shown->players;
    status.world.bodies = shown->bodies;
    status.world.awake_bodies = shown->awake_bodies;
    // These were not kept, and the present ones would tell what has happened since.
    status.world.impact_impulses = status.world.impact_truncations = 0;
    status.world.fallbacks = (world_fallbacks){0};
    status.overruns = status.step_time_us = 0;
    return status;
}

// A collision costs only a visit to a room that turns out to be full.
void room_hash_players(const room *self, uint64_t *hashes)
{
    for (room_user *user = TAILQ_FIRST(&self->seating.roster); user; user = TAILQ_NEXT(user, link))
        *hashes++ = name_hash(user->name);
}

static uint64_t tick_at(const room_status *status, uint64_t now_ns)
{
    if (status->state != ROOM_STATE(PARKED))
        return status->tick;
    const uint64_t due = tick_clock_tick_at(&status->clock, now_ns);
    return due > status->tick ? room_min(due, status->idle_until) : status->tick;
}

uint64_t room_status_time(const room_status *status, uint64_t now_ns, Orrery__V1__Pong *pong)
{
    const uint64_t tick = tick_at(status, now_ns);
    if (status->state != ROOM_STATE(PAUSED)) {
        const uint64_t due_ns = room_min(tick_clock_due_ns(&status->clock, tick), now_ns);
        pong->has_tick_age_us = true;
        pong->tick_age_us = (uint32_t)room_min((now_ns - due_ns) / NS_PER_US, UINT32_MAX);
    }
    return tick;
}

Orrery__V1__RoomInfo room_status_info(const room_status *status, uint64_t now_ns)
{
    Orrery__V1__RoomInfo info = ORRERY__V1__ROOM_INFO__INIT;
    info.has_system = info.has_tick_rate = info.has_units_per_metre = info.has_state = true;
    info.has_tick = info.has_bodies = info.has_awake_bodies = info.has_players = true;
    info.has_spectators = info.has_step_time_us = info.has_overruns = true;
    info.has_impact_impulses = info.has_impact_truncations = true;
    info.has_collapses = info.has_failed_solves = true;
    info.has_large_islands = info.has_deep_overlaps = true;
    info.system = status->world.system;
    info.tick_rate = status->world.tick_rate;
    info.units_per_metre = status->world.units_per_metre;
    info.state = status->state;
    info.tick = tick_at(status, now_ns);
    info.bodies = status->world.bodies;
    info.awake_bodies = status->world.awake_bodies;
    info.players = status->players;
    info.spectators = status->spectators;
    info.step_time_us = status->step_time_us;
    info.overruns = status->overruns;
    info.impact_impulses = status->world.impact_impulses;
    info.impact_truncations = status->world.impact_truncations;
    info.collapses = status->world.fallbacks.collapses;
    info.failed_solves = status->world.fallbacks.failed_solves;
    info.large_islands = status->world.fallbacks.large_islands;
    info.deep_overlaps = status->world.fallbacks.deep_overlaps;
    info.has_persistent = info.persistent = status->is_persistent;
    info.has_spectator_delay = status->delayed.delay_s > 0;
    info.spectator_delay = status->delayed.delay_s;
    info.has_view_radius = status->view_radius > 0;
    info.view_radius = status->view_radius;
    info.has_capacity = status->capacity > 0;
    info.capacity = status->capacity;
    info.metadata = status->world.metadata.entries;
    info.n_metadata = status->world.metadata.count;
    return info;
}
