// Writes a room's status as clients are told it.
#include "room/room.h"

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
    info.tick = status->tick;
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
    if (status->state == ORRERY__V1__ROOM_STATE__ROOM_STATE_PARKED) {
        const uint64_t due = tick_clock_tick_at(&status->clock, now_ns);
        if (due > info.tick)
            info.tick = due < status->idle_until ? due : status->idle_until;
    }
    return info;
}
