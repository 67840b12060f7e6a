// The public forms of what a server reports. Names still belong to the message.
#include "reports.h"

#include "shape_copy.h"

orr_client_material material_from_message(const Orrery__V1__Material *from)
{
    return (orr_client_material){
        .name = from->name ? from->name : "",
        .with = from->with,
        .friction = from->friction,
        .static_friction = from->static_friction,
        .restitution = from->restitution,
        .rolling_friction = from->rolling_friction,
        .spinning_friction = from->spinning_friction,
        .friction_combine = (orr_client_combine)from->friction_combine,
        .restitution_combine = (orr_client_combine)from->restitution_combine,
    };
}

orr_client_hit hit_from_message(const Orrery__V1__QueryHit *from)
{
    orr_client_hit hit = {.body = from->body,
                          .shape = from->shape,
                          .body_name = from->body_name,
                          .distance = from->distance,
                          .depth = from->depth,
                          .triangle = from->has_triangle ? (int64_t)from->triangle : -1};
    copy_numbers(hit.point, 3, from->point, from->n_point);
    copy_numbers(hit.normal, 3, from->normal, from->n_normal);
    return hit;
}

orr_client_joint_state joint_state_from_message(const Orrery__V1__JointState *from)
{
    orr_client_joint_state state = {.position = from->position, .speed = from->speed};
    copy_numbers(state.offset, 3, from->offset, from->n_offset);
    copy_numbers(state.angles, 3, from->angles, from->n_angles);
    copy_numbers(state.force, 3, from->force, from->n_force);
    copy_numbers(state.torque, 3, from->torque, from->n_torque);
    return state;
}

orr_client_incident incident_from_message(const Orrery__V1__Event *from)
{
    orr_client_incident incident = {.body_a = from->body_a,
                                    .shape_a = from->shape_a,
                                    .body_b = from->body_b,
                                    .shape_b = from->shape_b,
                                    .joint = from->joint,
                                    .ongoing = !from->has_tick,
                                    .impulse = from->impulse};
    copy_numbers(incident.point, 3, from->point, from->n_point);
    copy_numbers(incident.normal, 3, from->normal, from->n_normal);
    return incident;
}

orr_client_room room_from_info(const Orrery__V1__RoomInfo *info)
{
    return (orr_client_room){
        .name = info->name ? info->name : "",
        .system = (orr_client_system)info->system,
        .state = (orr_client_room_state)info->state,
        .units_per_metre = info->has_units_per_metre ? info->units_per_metre : 1,
        .tick = info->tick,
        .overruns = info->overruns,
        .tick_rate = info->tick_rate,
        .step_time_us = info->step_time_us,
        .bodies = info->bodies,
        .awake_bodies = info->awake_bodies,
        .players = info->players,
        .spectators = info->spectators,
        .impact_impulses = info->impact_impulses,
        .impact_truncations = info->impact_truncations,
        .collapses = info->collapses,
        .failed_solves = info->failed_solves,
        .large_islands = info->large_islands,
        .deep_overlaps = info->deep_overlaps,
        .persistent = info->persistent,
        .spectator_delay_s = info->spectator_delay,
    };
}

orr_client_recording recording_from_info(const Orrery__V1__RecordingInfo *info)
{
    return (orr_client_recording){
        .id = info->id ? info->id : "",
        .room = info->room ? info->room : "",
        .start_time_ms = info->start_time_ms,
        .first_tick = info->first_tick,
        .last_tick = info->last_tick,
        .size_bytes = info->bytes,
        .tick_rate = info->tick_rate,
        .live = info->live,
    };
}

orr_client_playback playback_from_message(const Orrery__V1__Playback *from)
{
    return (orr_client_playback){from->tick,  from->first_tick, from->last_tick,
                                 from->speed, from->live,       from->skipped};
}
